import { computed, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { formatTime } from "../lib/format";
import { playing, time } from "../state/playback";
import { drag } from "../ui/pointer";
import { from, holdScale, secondsIn, span, timeAt, width, xOf } from "./scale";
import { duration, FRAME, isLocked, step, stopAt } from "./Transport";

const APART = 72; // px between numbers, at least
/** Seconds between numbers, and the parts that ticks cut them into. */
const STEPS = [
  [0.1, 2],
  [0.2, 2],
  [0.5, 5],
  [1, 4],
  [2, 4],
  [5, 5],
  [10, 5],
  [30, 3],
  [60, 4],
  [120, 4],
  [300, 5],
  [600, 5],
] as const;
const KEYS: Record<string, number> = { ArrowUp: FRAME, ArrowDown: -FRAME, PageUp: 5, PageDown: -5 };

// The playhead for screen readers, rounded while playing so that they do not announce every frame.
const spoken = computed(() => Number(time.value.toFixed(playing.value ? 0 : 3)));
const spokenText = computed(() => `${spoken.value} seconds`);

function scrub(press: PointerEvent): void {
  if (press.button !== 0 || isLocked.value) return;
  const { left } = (press.currentTarget as HTMLElement).getBoundingClientRect();
  const move = (event: PointerEvent) => stopAt(timeAt(event.clientX - left));
  holdScale(true);
  move(press);
  drag(press, { move, end: () => holdScale(false) });
}

/** Left, Right, Home and End are the page's own shortcuts. */
function nudge(event: KeyboardEvent): void {
  const seconds = KEYS[event.key];
  if (!seconds || isLocked.value) return;
  event.preventDefault();
  step(seconds);
}

export function Ruler() {
  const [every, parts] = STEPS.find(([each]) => each >= secondsIn(APART)) ?? [1200, 4];
  const tick = every / parts;
  const numbers = [];
  let ticks = "";
  for (let n = Math.ceil(from.value / tick); n * tick <= from.value + span.value; n++) {
    const x = Math.round(xOf(n * tick)) + 0.5;
    ticks += `M${x} 22v${n % parts ? -3 : -15}`;
    if (n % parts || x > width.value - 36) continue;
    numbers.push(
      <text key={n} x={x + 5} y={15}>
        {formatTime(n * tick, every < 1 ? 1 : 0)}
      </text>,
    );
  }
  return (
    <div
      class="ruler"
      role="slider"
      tabIndex={0}
      aria-label="Playhead"
      aria-disabled={isLocked.value}
      aria-valuemin={0}
      aria-valuemax={duration.value}
      aria-valuenow={spoken}
      aria-valuetext={spokenText}
      onPointerDown={scrub}
      onKeyDown={nudge}
    >
      <svg aria-hidden="true">
        <path d={ticks} />
        {numbers}
      </svg>
    </div>
  );
}

export function Playhead() {
  const element = useRef<HTMLDivElement>(null);
  useSignalEffect(() => {
    const x = xOf(time.value);
    const style = element.current?.style;
    if (!style) return;
    style.visibility = x < -1 || x > width.value + 1 ? "hidden" : "";
    style.transform = `translateX(${x}px)`;
  });
  return <div ref={element} class="playhead" />;
}
