import { computed } from "@preact/signals";
import { looping, pause, play, playing, seek, time } from "../core/playback";
import { type Shortcut, shortcut } from "../core/shortcuts";
import { recording, state } from "../core/store";
import { reveal } from "./scale";

export const FRAME = 1 / 60; // seconds, as in an export

export const duration = computed(() => state.value?.duration ?? 0);
export const isEmpty = computed(() => {
  const take = state.value;
  return !take || take.paths.length + take.layers.length + take.actions.length === 0;
});
export const isLocked = computed(() => isEmpty.value || recording.value !== null);

export function togglePlay(): void {
  if (playing.value) pause();
  else play();
  if (playing.value) reveal(time.value);
}

export function toStart(): void {
  seek(0);
  reveal(0);
}

export function toggleLoop(): void {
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
