import { computed, signal, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { formatTime } from "../lib/format";
import { playing, time } from "../state/playback";
import { select } from "../state/selection";
import { recording, state } from "../state/store";
import { Button } from "../ui/controls";
import { ENLARGE, FOLD, ZOOM_IN, ZOOM_OUT } from "../ui/icons";
import { drag } from "../ui/pointer";
import { useResize } from "../ui/size";
import { CueButtons, Flags, hasCueRow, Looks } from "./Cues";
import { GaitLane } from "./GaitLane";
import { Layers, rowHeight } from "./Layers";
import * as scale from "./scale";
import { from, holdScale, secondsIn, span, timeAt, width, xOf } from "./scale";
import { duration, FRAME, isEmpty, isLocked, step, stopAt, Transport } from "./Transport";

const SIZES = ["folded", "usual", "tall"] as const;
const size = signal(1);

function SizeButtons() {
  const zoom = (factor: number) => {
    const middle = scale.timeAt(scale.width.value / 2);
    scale.zoom(factor, scale.isOnShow(time.value) ? time.value : middle);
  };
  return (
    <div class="timeline-sizing">
      <Button
        label="Enlarge timeline"
        icon={ENLARGE}
        bare
        disabled={size.value === SIZES.length - 1}
        onClick={() => size.value++}
      />
      <Button
        label="Fold timeline"
        icon={FOLD}
        bare
        disabled={size.value === 0}
        onClick={() => size.value--}
      />
      <Button
        label="Stretch time"
        tip="Zoom in on the timeline"
        icon={ZOOM_IN}
        bare
        disabled={isEmpty.value || !scale.canZoomIn.value}
        onClick={() => zoom(2)}
      />
      <Button
        label="Squeeze time"
        tip="Zoom out of the timeline"
        icon={ZOOM_OUT}
        bare
        disabled={!scale.canZoomOut.value}
        onClick={() => zoom(0.5)}
      />
    </div>
  );
}

function Scroller() {
  if (!scale.canZoomOut.value) return null;
  const [extent, span] = [scale.extent.value, scale.span.value];
  return (
    <input
      type="range"
      class="timeline-scroller"
      aria-label="Scroll timeline"
      aria-valuetext={`From ${formatTime(scale.from.value, 1)}`}
      min={0}
      max={extent - span}
      step="any"
      value={scale.from.value}
      style={{ "--thumb": `${Math.max((span / extent) * scale.width.value, 36)}px` }}
      onInput={(event) => scale.scrollTo(event.currentTarget.valueAsNumber)}
    />
  );
}

/** A pinch zooms, as does the wheel above the rows. Sideways, or with Shift, it scrolls. */
function turnWheel(event: WheelEvent, lanes: HTMLElement): void {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
  const pinch = event.ctrlKey || event.metaKey;
  if (!pinch && (event.shiftKey || Math.abs(dx) > Math.abs(dy))) {
    scale.scrollTo(scale.timeAt(dx || dy));
  } else if (pinch || lanes.contains(event.target as Node)) {
    const about = scale.timeAt(event.clientX - lanes.getBoundingClientRect().left);
    // A pinch comes in many small steps, and a wheel in a few large ones.
    const amount = pinch && Math.abs(dy) < 40 ? dy * 4 : dy;
    if (!isEmpty.value) scale.zoom(Math.exp(-amount / 300), about);
  } else return;
  event.preventDefault();
}

/** Dragging an empty lane scrolls the timeline, and clicking it clears the selection. */
function slide(press: PointerEvent): void {
  if (press.button !== 0 || !(press.target as Element).matches(".lane, .footfalls, .footfalls *"))
    return;
  const began = scale.from.value;
  drag(press, {
    move(event) {
      scale.scrollTo(began - scale.secondsIn(event.clientX - press.clientX));
    },
    end: (dragged) => dragged || select(null),
  });
}

export function Timeline() {
  const lanes = useRef<HTMLDivElement>(null);
  useResize(lanes, ({ width }) => (scale.width.value = Math.max(width, 1)));
  const take = state.value;
  const live = recording.value !== null;
  const blank = !take || (isEmpty.value && !live);
  const cued = !blank && hasCueRow(take);
  const looks = [SIZES[size.value], live && "recording", blank && "blank", cued && "cued"];
  return (
    <section
      class={`timeline ${looks.filter(Boolean).join(" ")}`}
      aria-label="Timeline"
      style={{ "--row": `${rowHeight.value}px`, "--lanes": `${scale.width.value}px` }}
      onWheel={(event) => lanes.current && turnWheel(event, lanes.current)}
      onPointerDown={slide}
    >
      <Transport />
      {cued && <CueButtons />}
      <div ref={lanes} class="timeline-strips">
        {!blank && <Ruler />}
        {!blank && <GaitLane take={take} />}
        {cued && <Looks take={take} />}
        {!blank && <Flags take={take} />}
      </div>
      <Layers />
      {blank && <p class="timeline-hint">Your paths and acting will line up here.</p>}
      {!blank && !live && take.layers.length === 0 && (
        <p class="timeline-hint">Each body part that you act gets a row here.</p>
      )}
      {!blank && <Playhead />}
      <Scroller />
      <SizeButtons />
    </section>
  );
}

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

function Ruler() {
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

function Playhead() {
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
