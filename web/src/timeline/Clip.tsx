import { clamp } from "../lib/math";
import type { ClipState, EditClip } from "../net/protocol";
import { draft } from "../state/draft";
import { isSelected, select } from "../state/selection";
import { MAX_DURATION } from "../state/store";
import { Bar, type Grip } from "./Bar";
import { box, pixels, secondsIn, timeAt, xOf } from "./scale";
import { duration } from "./Transport";

const SHORTEST = 0.1; // seconds of the take
const GRAIN = 2; // px between the sketch's points
const dragged = draft<ClipState>();

/** The changes to a clip when a grip moves. A trim is shared equally among the repeats. */
function shifted(clip: ClipState, grip: Grip, seconds: number): Partial<ClipState> {
  const { start, duration, length, trim } = clip;
  const pace = clip.speed / clip.loops; // seconds of trim for each second of the take
  const slack = Math.max(duration - SHORTEST, 0);
  const room = Math.max(MAX_DURATION - start - duration, 0);
  if (grip === "whole") return { start: start + clamp(seconds, -start, room) };
  if (grip === "end") {
    const end = trim[1] + clamp(seconds, -slack, room) * pace;
    return { trim: [trim[0], Math.min(end, length)] };
  }
  const by = clamp(seconds, -Math.min(trim[0] / pace, start), slack);
  return { start: start + by, trim: [Math.max(trim[0] + by * pace, 0), trim[1]] };
}

/** The wand's movement as it plays, and a mark where each repeat begins. */
function Sketch({ clip }: { clip: ClipState }) {
  const place = box(clip.start, clip.start + clip.duration);
  if (!place || place.width < 8 * GRAIN || clip.sketch.length < 2) return null;
  const { sketch, trim } = clip;
  const lap = clip.duration / clip.loops;
  const tall = Math.min(clip.gain, 1.15);
  // Repeats that are too short to see are drawn wider, rather than as noise.
  const drawnLap = clip.loops > 1 ? Math.max(lap, secondsIn(6 * GRAIN)) : lap;
  const points = [];
  for (let x = 0; x <= place.width; x += GRAIN) {
    const share = (Math.max(timeAt(place.left + x) - clip.start, 0) / drawnLap) % 1;
    const at = ((trim[0] + share * (trim[1] - trim[0])) / clip.length) * (sketch.length - 1);
    const n = Math.min(Math.floor(at), sketch.length - 2);
    const value = sketch[n] + (sketch[n + 1] - sketch[n]) * (at - n);
    points.push(`${x},${(-7 * tall * value).toFixed(1)}`);
  }
  let marks = "";
  const first = Math.max(Math.ceil((timeAt(0) - clip.start) / lap), 1);
  for (let n = first; lap > secondsIn(16) && n < clip.loops; n++) {
    const x = xOf(clip.start + n * lap) - place.left;
    if (x > place.width) break;
    marks += `M${x} -20v40`;
  }
  return (
    <svg class="sketch" aria-hidden="true">
      <path d={marks} />
      <polyline points={points.join(" ")} />
    </svg>
  );
}

interface ClipProps {
  label: string;
  saved: ClipState;
}

export function Clip({ label, saved }: ClipProps) {
  const { id } = saved;
  const shown = dragged.of(id) ?? saved;
  const end = shown.start + shown.duration;
  const holding = shown.hold ? box(end, duration.value) : null;

  function shift(grip: Grip, seconds: number): void {
    const changes = shifted(shown, grip, seconds);
    const next = { ...shown, ...changes };
    next.duration = ((next.trim[1] - next.trim[0]) / next.speed) * next.loops;
    const edit: EditClip = { op: "edit_clip", clip: id, ...changes };
    dragged.move(id, next, edit);
  }

  return (
    <>
      {holding && <div class="holding" style={pixels(holding)} />}
      <Bar
        label={label}
        look="clip"
        start={shown.start}
        end={end}
        ends={["start", "end"]}
        selected={isSelected(id)}
        onSelect={() => select({ kind: "clip", id })}
        onShift={shift}
      >
        <Sketch clip={shown} />
      </Bar>
    </>
  );
}
