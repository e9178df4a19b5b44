import { batch, effect, signal } from "@preact/signals";
import { everyFrame } from "../lib/frameLoop";
import { clamp } from "../lib/math";
import { connection, on, send } from "../net/socket";
import { frame, MAX_DURATION, state, workspace } from "./store";

const IN_FLIGHT = 2; // frame requests in flight at once; any more would be stale
const IDLE_LAP = 600; // seconds after which the idle animation starts over

/** The playhead, in seconds. It changes with every frame, so read it sparingly in components. */
export const time = signal(0);
export const playing = signal(false);
export const looping = signal(false);
export const rate = signal(1);
/** Whether an animal with no path goes round the room, to show its gaits. */
export const onLaps = signal(false);

/** Seconds of idle animation shown after the take's end, or null before the end. */
let idle: number | null = 0;
let awaited = 0;
let lastAsked = "";
let lastTick = 0;

/** Adds the wand's state to each frame request, while a clip or a live path is being made. */
export interface FrameDriver {
  /** Called before each frame is asked for, with the page's clock in ms. */
  beforeFrame(now: number): { hand: number | null; grip: number | null; time?: number };
}
let frameDriver: FrameDriver | null = null;

export function setFrameDriver(next: FrameDriver | null): void {
  frameDriver = next;
}

export function isAtEnd(): boolean {
  return !playing.value && time.value >= (state.value?.duration ?? 0) - 1e-6;
}

export function seek(seconds: number): void {
  const duration = state.value?.duration ?? 0;
  time.value = clamp(seconds, 0, duration);
  idle = seconds >= duration ? 0 : null;
}

export function play(from?: number): void {
  batch(() => {
    if (from !== undefined) seek(from);
    else if (isAtEnd()) seek(0);
    playing.value = true;
  });
}

export function pause(): void {
  playing.value = false;
}

/** The instant on show, which is past the playhead while the animal stands at the end. */
export function shownTime(): number {
  return Math.min(time.value + (idle ?? 0), MAX_DURATION);
}

function advance(seconds: number, duration: number): void {
  if (!playing.value) {
    if (idle !== null) idle = (idle + seconds) % IDLE_LAP;
    return;
  }
  const next = time.value + seconds * rate.value;
  if (next >= duration && looping.value && duration > 0) seek(next % duration);
  else seek(next);
  if (time.value >= duration) pause();
}

function tick(now: number): void {
  // A hidden page gets no frames, and carries on from where it was.
  const seconds = Math.min((now - lastTick) / 1000, 0.5);
  lastTick = now;
  if (connection.value !== "ready" || !state.value || workspace.value !== "animate") return;
  const driven = frameDriver?.beforeFrame(now);
  if (driven?.time === undefined) advance(seconds, state.value.duration);
  else [time.value, idle] = [Math.min(driven.time, MAX_DURATION), null];

  const { hand, grip } = driven ?? {};
  const look = { type: "look", time: shownTime(), hand, grip, laps: onLaps.value } as const;
  const asking = `${state.value.revision} ${look.time} ${hand} ${grip} ${look.laps}`;
  if (awaited < IN_FLIGHT && asking !== lastAsked && send(look)) {
    awaited += 1;
    lastAsked = asking;
  }
}

export function startPlayback(): void {
  let opened: number | null = null;
  on("frame", (reply) => {
    awaited = Math.max(awaited - 1, 0);
    frame.value = reply;
  });
  on("problem", () => {
    awaited = 0;
  });
  on("state", (take) => {
    if (take.opened !== opened) play(0);
    else if (time.value >= take.duration) seek(take.duration);
    else idle = null;
    opened = take.opened;
  });
  effect(() => {
    if (connection.value === "lost") [awaited, lastAsked] = [0, ""];
  });
  everyFrame(tick);
}
