/** What drawn and steered paths have in common as they end. */

import { signal } from "@preact/signals";
import { play, rate } from "../core/playback";
import type { Join } from "../protocol";

export const SHORTEST = 0.8; // hip heights in a path
const RUN_IN = 0.4; // seconds of the last path that are played before the next

/** How the next stroke follows the last path. */
export const join = signal<Join>("blend");

/** Play a new path that starts at some seconds into the take. The next one will continue it. */
export function playNewPath(start: number): void {
  rate.value = 1;
  play(join.value === "blend" ? start - RUN_IN : start);
  join.value = "blend";
}
