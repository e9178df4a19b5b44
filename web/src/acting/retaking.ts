import { signal } from "@preact/signals";
import { state } from "../core/store";
import type { Animal } from "../protocol";
import { type HeldPart, targetOf } from "./tools";

const SAME = 0.05; // seconds between two starts

/** Whether recording a part again from the same moment replaces the last attempt, or adds to it. */
export const replaces = signal(true);

/** The id of the latest clip of this part that starts at this time, and is not silenced. */
export function lastAttempt(held: HeldPart, rig: Animal, start: number): number | null {
  const { tool, leg, joint } = targetOf(held, rig);
  const layers = state.value?.layers ?? [];
  const soloing = layers.some(({ solo }) => solo);
  const clips = layers
    .filter((each) => each.tool === tool && each.leg === leg && each.joint === joint)
    .filter(({ mute, solo, weight }) => !mute && solo === soloing && weight > 0)
    .flatMap((each) => each.clips);
  return clips.findLast((clip) => Math.abs(clip.start - start) < SAME)?.id ?? null;
}
