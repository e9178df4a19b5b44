import { signal } from "@preact/signals";
import { followAdvice } from "../../files/animalModel";
import { CURVE_OPTIONS, curveSetting, openedCurve, openFile } from "../../files/document";
import { capitalise } from "../../lib/format";
import { hideToast, showToast, toast } from "../../lib/toasts";
import type { Join, State } from "../../net/protocol";
import { on } from "../../net/socket";
import { isAiming } from "../../state/cues";
import { gamepads } from "../../state/devices";
import { activityColour, gearGaits } from "../../state/gaits";
import { selection } from "../../state/selection";
import { mode, state } from "../../state/store";
import { Button, Choice } from "../../ui/controls";
import { DEVICES, NOTE } from "../../ui/icons";
import { Note, type Option } from "../../ui/messages";
import { view } from "../../viewport/view";
import { join, pen } from "./drawnPath";
import { steerByKeys } from "./keyboardInput";
import { driver, IDLE_TIMEOUT, type LivePath, livePath } from "./livePath";

const HINTS: Record<string, string> = {
  path: "Drag the points to reshape it",
  jump: "Drag its handle up to jump higher, or its ring along the path",
  action: "Drag its label along the path, or its bar in the timeline",
  mark: "Drag its flag in the timeline to change the time",
  look: "Drag its bar in the timeline, or pull the bar's ends",
};
const HANDS = ["slowly", "briskly", "fast"]; // for each gear

export function DrawBar() {
  const take = state.value;
  if (!take || !view.value) return null;
  if (livePath.value) return <SteerBar path={livePath.value} />;
  if (isAiming.value) return <p class="hint beside urgent">Click the point to look at</p>;
  if (!take.paths.length && !pen.value) return <FirstHint />;
  if (selection.value) {
    const hint = HINTS[selection.value.kind];
    return hint ? <p class="hint beside">{hint}</p> : null;
  }
  return (
    <>
      <p class="hint">
        {pen.value ? (
          <>
            Hold still to pause · <kbd>J</kbd> to jump
          </>
        ) : (
          "Draw on · Click the path to change it · Click the animal to act"
        )}
      </p>
      <div class={`bar card ${pen.value ? "passive" : ""}`}>
        <Legend />
        {take.paths.length > 0 && (
          <Choice<Join>
            label="The next line"
            value={join.value}
            options={[
              ["blend", "Continue", "The next line carries on from the last path"],
              ["separate", "New path", "The next line starts somewhere else, after a cut"],
            ]}
            onChange={(value) => (join.value = value)}
          />
        )}
        <SteerButton />
        <Notes take={take} />
      </div>
    </>
  );
}

function FirstHint() {
  return (
    <div class="first-hint card">
      <svg viewBox="0 0 96 40" width="96" height="40" aria-hidden="true">
        <path pathLength={1} d="M6 30C22 2 34 6 44 20S70 40 90 10" />
      </svg>
      <div>
        <strong>Drag on the floor to draw a path</strong>
        <Legend />
      </div>
      <div class="steer-offer">
        <SteerButton />
      </div>
    </div>
  );
}

function Legend() {
  return (
    <ul class="legend" aria-label="Drawing speed sets the gait">
      {gearGaits.value.map((gait, gear) => (
        <li key={gear}>
          <i style={{ background: activityColour(gait) }} />
          {capitalise(gait)} <span class="soft">{HANDS[gear]}</span>
        </li>
      ))}
    </ul>
  );
}

const PUSH_WORDS = ["light", "firm", "full"]; // for each gear

/** The Draw bar's button that starts steering, or a hint if a gamepad is connected. */
function SteerButton() {
  const hasPad = gamepads.value.some(({ isStandard }) => isStandard);
  return hasPad ? (
    <span class="steer-pad">
      <kbd>Left stick</kbd> steers · <kbd>A</kbd> jumps · <kbd>Y</kbd> tools
    </span>
  ) : (
    <Button
      label="Steer"
      tip="Steer the animal live, with the keys (W) or a gamepad's stick"
      icon={DEVICES.gamepad}
      onClick={steerByKeys}
    />
  );
}

/** Takes the Draw bar's place while a path is steered. A wand shows its own buttons. */
function SteerBar({ path }: { path: LivePath }) {
  const by = driver.value;
  if (!by) return null;
  return (
    <>
      <p class="hint">
        {path.endsIn.value ? (
          `Standing still: the path ends in ${path.endsIn.value} s, unless you move`
        ) : by === "keys" ? (
          <>
            <kbd>W</kbd> <kbd>A</kbd> <kbd>S</kbd> <kbd>D</kbd> or arrows steer · <kbd>Space</kbd>{" "}
            jumps · <kbd>Enter</kbd> finishes
          </>
        ) : (
          <>
            The push sets the gait · <kbd>A</kbd> jumps · <kbd>B</kbd> finishes
          </>
        )}
      </p>
      <div class="bar card">
        <ul class="legend steer-gaits" aria-label="Gait">
          {gearGaits.value.map((gait, gear) => (
            <li key={gear} aria-current={gait === path.activity.value}>
              <i style={{ background: activityColour(gait) }} />
              {capitalise(gait)}{" "}
              {by === "keys" ? <kbd>{gear + 1}</kbd> : <span class="soft">{PUSH_WORDS[gear]}</span>}
            </li>
          ))}
        </ul>
        <Button
          label="Finish"
          look="primary"
          tip={`Keep the path. Standing for ${IDLE_TIMEOUT} seconds also does`}
          onClick={() => path.finish()}
        />
      </div>
    </>
  );
}

const ANIMAL_OPTIONS: readonly Option[] = ["height", "parts"];
const isOpen = signal(false);

// Open the notes on a newly read curve, so that mistakes are seen before work is built on it.
openedCurve.subscribe((curve) => {
  isOpen.value = !!curve;
  if (curve) hideToast(); // it may repeat the first note
});

// Toast each new note, except on slowing down, which happens to most hand-drawn lines.
const gist = (note: string) => note.replace(/[\d.]+/g, "");
let told = new Set<string>();
let toasted = "";
on("state", ({ notes }) => {
  // The Animal tool has a card for the notes on an animal.
  const isShown = mode.value === "animal" || (isOpen.value && mode.value === "draw");
  const fresh = isShown ? [] : notes.filter((note) => !told.has(gist(note)));
  // A mark shows for itself that it is out of reach.
  const news = fresh.find((note) => !/^(Slowed down|The mark at)/.test(note));
  told = new Set(notes.map(gist));
  // A note that is on show follows the take, and goes when it is no longer true.
  const isStale = toast.value?.text === toasted && !notes.includes(toasted);
  const next = news ?? (isStale ? notes.find((note) => gist(note) === gist(toasted)) : undefined);
  if (next) {
    toasted = next;
    showToast(next);
  } else if (isStale) hideToast();
});

function apply(option: Option, value: string): void {
  const curve = openedCurve.value;
  if (ANIMAL_OPTIONS.includes(option)) followAdvice(option, value);
  else if (curve) openFile(curve.picked, { ...curve.how, ...curveSetting(option, value) });
}

/** Lists what was repaired or guessed, and where the animal could not do what was asked. */
function Notes({ take: { notes, remedies } }: { take: State }) {
  if (!notes.length) return null;
  const offers = [...ANIMAL_OPTIONS, ...(openedCurve.value ? CURVE_OPTIONS : [])];
  return (
    <div class="notes">
      <Button
        label="Notes"
        tip="What was mended, and where the animal could not do just what was drawn"
        icon={NOTE}
        pressed={isOpen.value}
        onClick={() => (isOpen.value = !isOpen.value)}
      />
      {isOpen.value && (
        <ul class="card">
          {notes.map((text) => (
            <li key={text}>
              <Note {...{ text, remedies, offers, apply }} />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
