import { capitalise } from "../lib/format";
import { clamp } from "../lib/math";
import type { State } from "../net/protocol";
import { activityColour } from "../state/gaits";
import { time } from "../state/playback";
import { selection } from "../state/selection";

export type Span = [start: number, end: number];

const FINEST = 0.015; // share of the take: a shorter stretch is too thin to click

const inward = (start: number, end: number): Span => [
  Math.ceil(100 * start) / 100,
  Math.floor(100 * end) / 100,
];

/** The selected clip, or else the gait at the playhead, or else the longest one. */
export function likelySpan(take: State): Span {
  const chosen = selection.peek();
  if (chosen?.kind === "clip") {
    const { start, duration } = chosen.clip;
    return inward(start, Math.min(start + duration, take.duration));
  }
  const gaits = take.gaits.filter(({ name }) => name !== "stand" && name !== "jump");
  const here = gaits.find(({ start, end }) => start <= time.peek() && time.peek() < end);
  const [longest] = gaits.sort((a, b) => b.end - b.start - (a.end - a.start));
  const { start, end } = here ?? longest ?? { start: 0, end: take.duration };
  return inward(start, end);
}

interface Props {
  take: State;
  span: Span;
  onChange: (span: Span) => void;
}

/** A stretch of the take: click one of its gaits, or type the times. */
export function SpanField({ take, span, onChange }: Props) {
  const place = (start: number, end: number) => ({
    left: `${(100 * start) / take.duration}%`,
    width: `${(100 * Math.max(end - start, 0)) / take.duration}%`,
  });
  const field = (label: string, index: 0 | 1) => (
    <label class="field">
      {label}
      <input
        type="number"
        min={0}
        max={take.duration}
        step="any"
        value={span[index]}
        onChange={({ currentTarget: { valueAsNumber } }) => {
          const seconds = clamp(valueAsNumber || 0, 0, take.duration);
          onChange(index ? [span[0], seconds] : [seconds, span[1]]);
        }}
      />
    </label>
  );
  return (
    <div class="export-span">
      {field("From (s)", 0)}
      {field("To (s)", 1)}
      <fieldset aria-label="Parts of the take">
        {take.gaits
          .filter(({ start, end }) => end - start > FINEST * take.duration)
          .map(({ name, start, end }) => {
            const words = `${capitalise(name)}, ${start.toFixed(1)} to ${end.toFixed(1)} s`;
            return (
              <button
                key={start}
                type="button"
                title={words}
                aria-label={words}
                style={{ ...place(start, end), background: activityColour(name) }}
                onClick={() => onChange(inward(start, end))}
              />
            );
          })}
        <i style={place(...span)} />
      </fieldset>
    </div>
  );
}
