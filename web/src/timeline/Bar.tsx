import type { ComponentChildren } from "preact";
import { settled } from "../state/edits";
import { playing, time } from "../state/playback";
import { MAX_DURATION } from "../state/store";
import { drag } from "../ui/pointer";
import { box, holdScale, reveal, secondsIn } from "./scale";

const NARROWEST = 10; // px
const ROOMY = 40; // px from which the ends can be pulled without selecting it first
const PULL = 6; // px within which an end snaps to the playhead
const NUDGE = 0.1; // seconds for each arrow key press; with Shift it is one second

export type Grip = "whole" | "start" | "end";

interface BarProps {
  label: string;
  look: string;
  start: number;
  end: number;
  selected: boolean;
  /** The ends that can be pulled. */
  ends: ReadonlyArray<"start" | "end">;
  onSelect: () => void;
  /** Shift a grip by some seconds from where this render has it. */
  onShift: (grip: Grip, seconds: number) => void;
  children: ComponentChildren;
}

/** Handlers that shift something in time, by a drag or by the arrow keys. */
export function shifting(onSelect: () => void, onShift: (seconds: number, byKey: boolean) => void) {
  return {
    onPointerDown(press: PointerEvent) {
      if (press.button !== 0 || !press.isPrimary) return;
      onSelect();
      holdScale(true);
      drag(press, {
        move: ({ clientX }) => onShift(secondsIn(clientX - press.clientX), false),
        end: () => settled().then(() => holdScale(false)),
      });
    },
    onKeyDown(event: KeyboardEvent) {
      // The page deletes what is selected, which must be what has the focus.
      if (event.key === "Delete" || event.key === "Backspace") onSelect();
      const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!way || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      onSelect();
      onShift(way * (event.shiftKey ? 1 : NUDGE), true);
    },
  };
}

/** A stretch of time that can be selected, moved and resized, by pointer or by arrow keys. */
export function Bar(props: BarProps) {
  const { label, look, start, end, selected, ends, onSelect, onShift } = props;
  // What is selected stays in the page when out of sight, to keep the keyboard's focus.
  const place = box(start, end) ?? (selected ? { left: -100, width: 0 } : null);
  if (!place) return null;

  function snapped(grip: Grip, seconds: number): number {
    if (playing.value) return seconds;
    const edges = { whole: [start, end], start: [start], end: [end] }[grip];
    const gaps = edges.map((edge) => time.value - edge);
    return gaps.find((gap) => Math.abs(gap - seconds) < secondsIn(PULL)) ?? seconds;
  }

  const handlers = (grip: Grip) =>
    shifting(onSelect, (seconds, byKey) => {
      onShift(grip, byKey ? seconds : snapped(grip, seconds));
      if (byKey && (grip !== "whole" || !box(start, end)))
        reveal((grip === "end" ? end : start) + seconds);
    });

  const narrow = place.width < ROOMY;
  return (
    <div
      class={`time-bar ${look} ${selected ? "selected" : ""} ${narrow ? "narrow" : ""}`}
      style={{ left: `${place.left}px`, width: `${Math.max(place.width, NARROWEST)}px` }}
    >
      <button
        type="button"
        class="time-bar-body"
        aria-label={label}
        aria-pressed={selected}
        style={{ textIndent: `${7 - Math.min(place.left, 0)}px` }}
        onClick={onSelect}
        {...handlers("whole")}
      >
        {props.children}
      </button>
      {(selected || !narrow) &&
        ends.map((grip) => {
          const at = grip === "start" ? start : end;
          return (
            <div
              key={grip}
              class={`time-bar-grip ${grip}`}
              role="slider"
              tabIndex={selected ? 0 : -1}
              aria-label={`${grip === "start" ? "Start" : "End"} of ${label}`}
              aria-valuemax={MAX_DURATION}
              aria-valuenow={Number(at.toFixed(2))}
              {...handlers(grip)}
            />
          );
        })}
    </div>
  );
}
