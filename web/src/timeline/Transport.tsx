import { computed } from "@preact/signals";
import { formatTime } from "../lib/format";
import { looping, pause, play, playing, rate, seek, time } from "../state/playback";
import { type Shortcut, shortcut } from "../state/shortcuts";
import { recording, state } from "../state/store";
import { Button, Choice } from "../ui/controls";
import { LOOP, PAUSE, PLAY, STEP_BACK, STEP_ON, TO_START } from "../ui/icons";
import { reveal } from "./scale";

export const FRAME = 1 / 60; // seconds, as in an export

export const duration = computed(() => state.value?.duration ?? 0);
export const isEmpty = computed(() => {
  const take = state.value;
  return (
    !take || [take.paths, take.layers, take.actions, take.looks].every(({ length }) => !length)
  );
});
export const isLocked = computed(() => isEmpty.value || recording.value !== null);

function togglePlay(): void {
  if (playing.value) pause();
  else play();
  if (playing.value) reveal(time.value);
}

function toStart(): void {
  seek(0);
  reveal(0);
}

function toggleLoop(): void {
  looping.value = !looping.value;
}

export function stopAt(seconds: number): void {
  pause();
  seek(seconds);
}

/** Step by some seconds, to a whole frame. */
export function step(seconds: number): void {
  stopAt(Math.round((time.value + seconds) / FRAME) * FRAME);
}

function playbackKey(
  keys: Shortcut["keys"],
  label: string,
  act: () => void,
  repeats = false,
): void {
  const run = () => {
    if (!isLocked.value) act();
  };
  shortcut({ keys, group: "Play", label, run, repeats });
}

playbackKey(["Space"], "Play or pause", togglePlay);
playbackKey(["ArrowLeft"], "Back a frame", () => step(-FRAME), true);
playbackKey(["ArrowRight"], "On a frame", () => step(FRAME), true);
playbackKey(["Shift+ArrowLeft"], "Back a second", () => step(-1), true);
playbackKey(["Shift+ArrowRight"], "On a second", () => step(1), true);
playbackKey(["Home"], "To the start", toStart);
playbackKey(["End"], "To the end", () => stopAt(duration.value));
playbackKey(["L"], "Loop", toggleLoop);

const RATES = [
  [1, "1×", "Full speed"],
  [0.5, "½", "Half speed"],
  [0.25, "¼", "Quarter speed"],
] as const;

// These signals update their own text nodes, so the component does not render on each frame.
const blank = computed(() => isEmpty.value && !recording.value);
const now = computed(() => formatTime(blank.value ? 0 : time.value, 2));
const total = computed(() => formatTime(duration.value, duration.value < 60 ? 1 : 0));

export function Transport() {
  const moving = playing.value && !isEmpty.value;
  return (
    <fieldset class="transport" aria-label="Playback" disabled={isLocked.value}>
      <div class="transport-keys">
        <Button label="To start" icon={TO_START} bare onClick={toStart} />
        <Button label="Step back" icon={STEP_BACK} bare onClick={() => step(-FRAME)} />
        <span class="transport-play">
          <Button
            label={moving ? "Pause" : "Play"}
            tip={moving ? "Pause (Space)" : "Play (Space)"}
            icon={moving ? PAUSE : PLAY}
            bare
            onClick={togglePlay}
          />
        </span>
        <Button label="Step on" icon={STEP_ON} bare onClick={() => step(FRAME)} />
        <Button
          label="Loop"
          tip="Loop (L)"
          icon={LOOP}
          bare
          pressed={looping.value}
          onClick={toggleLoop}
        />
      </div>
      <div class="transport-time">
        <span role="timer" aria-label="Time">
          <b>{now}</b> {!isEmpty.value && <span class="soft">/ {total}</span>}
        </span>
        <Choice
          label="Playback speed"
          value={rate.value}
          options={RATES}
          onChange={(chosen) => (rate.value = chosen)}
        />
      </div>
    </fieldset>
  );
}
