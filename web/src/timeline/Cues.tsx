/** Marks, as flags on the ruler, and looks, as bars in a lane of their own. */

import { capitalise, formatMoment } from "../lib/format";
import { clamp } from "../lib/math";
import type { LookState, MarkState, State } from "../net/protocol";
import { addLook, addMark, isOutOfReach, LOOK_TIP, MARK_TIP, targetName } from "../state/cues";
import { draft } from "../state/draft";
import { time } from "../state/playback";
import { isSelected, select } from "../state/selection";
import { MAX_DURATION, recording, state } from "../state/store";
import { Button } from "../ui/controls";
import { EYE_OPEN, FLAG, Icon, WARNING } from "../ui/icons";
import { Bar, type Grip, shifting } from "./Bar";
import { box, fitsName, isOnShow, pixels, reveal, secondsIn, width, xOf } from "./scale";
import { isLocked } from "./Transport";

const FLAG_WIDTH = 80; // px; nearer than this to the right edge, a flag flies the other way
const [COARSE, FINE] = [0.05, 0.01]; // seconds to which a dragged flag is rounded
const SHORTEST = 0.2; // seconds of a look

/** The first mark or look is added from a path's menu, so only a take with no path needs the row. */
export function hasCueRow({ marks, looks, paths, layers, actions }: State): boolean {
  const standsStill = !paths.length && layers.length + actions.length > 0;
  return standsStill || marks.length + looks.length > 0;
}

export function CueButtons() {
  return (
    <fieldset class="cue-buttons" aria-label="Add at the playhead" disabled={isLocked.value}>
      <Button
        label="Be here at…"
        tip={`${MARK_TIP}. It goes at the playhead`}
        icon={FLAG}
        look="plain"
        disabled={!state.value?.paths.length}
        onClick={() => addMark(time.value)}
      />
      <Button
        label="Look at…"
        tip={`${LOOK_TIP}. It starts at the playhead`}
        icon={EYE_OPEN}
        look="plain"
        onClick={() => addLook(time.value)}
      />
    </fieldset>
  );
}

const draggedMark = draft<number>();

function Flag({ saved, number }: { saved: MarkState; number: number }) {
  const { id } = saved;
  const due = draggedMark.of(id) ?? saved.due;
  const [selected, missed] = [isSelected(id), isOutOfReach(saved)];
  const gap = missed && box(Math.min(due, saved.time), Math.max(due, saved.time));
  const choose = () => select({ kind: "mark", id });

  function shift(seconds: number, byKey: boolean): void {
    const step = byKey || secondsIn(10) < COARSE ? FINE : COARSE;
    const next = clamp(Math.round((due + seconds) / step) * step, 0, MAX_DURATION);
    draggedMark.move(id, next, { op: "edit_mark", mark: id, due: next });
    if (byKey) reveal(next);
  }

  const flipped = xOf(due) > width.value - FLAG_WIDTH;
  return (
    <>
      {gap && <div class="flag-gap" style={pixels(gap)} />}
      {(selected || isOnShow(due)) && (
        <button
          type="button"
          class={`flag ${missed ? "missed" : ""} ${flipped ? "flipped" : ""}`}
          aria-label={`Mark ${number}${missed ? ", out of reach" : ""}`}
          aria-pressed={selected}
          title="Drag to change when the animal is at this mark"
          style={{ left: `${xOf(due)}px` }}
          onClick={choose}
          {...shifting(choose, shift)}
        >
          <Icon path={missed ? WARNING : FLAG} size={13} />
          {formatMoment(due)}
        </button>
      )}
    </>
  );
}

export function Flags({ take }: { take: State }) {
  return (
    <fieldset class="flags" aria-label="Marks" inert={recording.value !== null}>
      {take.marks.map((saved, index) => (
        <Flag key={saved.id} saved={saved} number={index + 1} />
      ))}
    </fieldset>
  );
}

const draggedLook = draft<LookState>();

function Look({ saved, name }: { saved: LookState; name: string }) {
  const { id } = saved;
  const shown = draggedLook.of(id) ?? saved;
  const { start, end } = shown;

  function shift(grip: Grip, seconds: number): void {
    const slack = Math.max(end - start - SHORTEST, 0);
    const least = grip === "end" ? -slack : -start;
    const by = clamp(seconds, least, grip === "start" ? slack : MAX_DURATION - end);
    const changes = {
      ...(grip !== "end" && { start: start + by }),
      ...(grip !== "start" && { end: end + by }),
    };
    draggedLook.move(id, { ...shown, ...changes }, { op: "edit_look", look: id, ...changes });
  }

  return (
    <Bar
      {...{ start, end }}
      label={`Look at ${name}`}
      look={saved.position ? "look" : "look lost"}
      ends={["start", "end"]}
      selected={isSelected(id)}
      onSelect={() => select({ kind: "look", id })}
      onShift={shift}
    >
      <Icon path={EYE_OPEN} size={14} />
      {fitsName(box(start, end), `__ ${name}`) && capitalise(name)}
    </Bar>
  );
}

export function Looks({ take }: { take: State }) {
  return (
    <fieldset class="looks lane" aria-label="Looks" inert={recording.value !== null}>
      {take.looks.map((saved) => (
        <Look key={saved.id} saved={saved} name={targetName(take, saved)} />
      ))}
    </fieldset>
  );
}
