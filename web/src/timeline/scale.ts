import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { clamp } from "../lib/math";
import { playing, time } from "../state/playback";
import { recording, state } from "../state/store";

const SHORTEST = 4; // seconds that the scale shows of even the briefest take
const CLOSEST = 1; // seconds across, zoomed right in
const SPARE = 1.04; // the extent over the take's length, so that the last clip's end can be dragged
const GROWTH = 1.5; // factor by which the extent grows when a recording nears its end
const GLIDE = 260; // ms over which the extent eases to a new value

/** Pixels across the lanes. */
export const width = signal(1);
/** Seconds that can be scrolled through. */
export const extent = signal(SHORTEST);
const zoomed = signal<{ from: number; span: number } | null>(null);
const held = signal(false);

/** The seconds on show. */
export const span = computed(() => Math.min(zoomed.value?.span ?? Infinity, extent.value));
export const from = computed(() => clamp(zoomed.value?.from ?? 0, 0, extent.value - span.value));
export const canZoomIn = computed(() => span.value > CLOSEST);
export const canZoomOut = computed(() => span.value < extent.value);

export function xOf(seconds: number): number {
  return ((seconds - from.value) / span.value) * width.value;
}

export function secondsIn(pixels: number): number {
  return (pixels / width.value) * span.value;
}

export function timeAt(x: number): number {
  return from.value + secondsIn(x);
}

export interface Box {
  left: number;
  width: number;
}

/** The pixels of a stretch of time, cut off just outside the lanes. Null if none are on show. */
export function box(start: number, end: number): Box | null {
  const left = Math.max(xOf(start), -20);
  const right = Math.min(xOf(end), width.value + 20);
  return right < left ? null : { left, width: right - left };
}

export function pixels({ left, width }: Box) {
  return { left: `${left}px`, width: `${width}px` };
}

export function fitsName(place: Box | null, name: string): boolean {
  return (place?.width ?? 0) > 7.5 * name.length + 12;
}

export function scrollTo(seconds: number): void {
  if (canZoomOut.value) zoomed.value = { from: seconds, span: span.value };
}

/** Zoom in by a factor, keeping a moment where it is. */
export function zoom(factor: number, about: number): void {
  if (held.value) return;
  const next = Math.max(span.value / factor, CLOSEST);
  const share = clamp((about - from.value) / span.value, 0, 1);
  zoomed.value = next >= extent.value - 1e-6 ? null : { from: about - share * next, span: next };
}

export function isOnShow(seconds: number): boolean {
  return seconds >= from.value && seconds <= from.value + span.value;
}

export function reveal(seconds: number): void {
  if (!isOnShow(seconds)) scrollTo(seconds - 0.1 * span.value);
}

/** While held, the scale keeps still, so that what is dragged stays under the pointer. */
export function holdScale(hold: boolean): void {
  held.value = hold;
}

const fitted = computed(() => {
  const { layers = [], looks = [], marks = [], duration = 0 } = state.value ?? {};
  const ends = [
    ...layers.flatMap(({ clips }) => clips.map((clip) => clip.start + clip.duration)),
    ...looks.map(({ end }) => end),
    ...marks.map(({ due }) => due),
  ];
  return ends.reduce((last, end) => Math.max(last, end), Math.max(duration, SHORTEST)) * SPARE;
});

/** The extent that a recording has needed so far. */
const grown = signal(0);
const wanted = computed(() => Math.max(fitted.value, grown.value));
const opened = computed(() => state.value?.opened);

effect(() => {
  if (!recording.value) grown.value = 0;
  else if (time.value > 0.97 * wanted.peek()) grown.value = time.value * GROWTH;
});

effect(() => {
  if (opened.value === undefined) return;
  batch(() => {
    zoomed.value = null;
    extent.value = wanted.peek();
  });
});

effect(() => {
  if (held.value) return undefined;
  const [start, goal, began] = [extent.peek(), wanted.value, performance.now()];
  const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  let next = requestAnimationFrame(function glide() {
    const left = calm ? 0 : Math.max(1 - (performance.now() - began) / GLIDE, 0);
    extent.value = goal + (start - goal) * left ** 3;
    if (left > 0 && start !== goal) next = requestAnimationFrame(glide);
  });
  return () => cancelAnimationFrame(next);
});

// Scroll when the playhead leaves the view, unless the user has scrolled away during playback.
let before = 0;
effect(() => {
  const now = time.value;
  untracked(() => {
    const followed = isOnShow(before) || !playing.value || Math.abs(now - before) > 1;
    if (!held.value && (followed || recording.value)) reveal(now);
  });
  before = now;
});
