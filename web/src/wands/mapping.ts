import { add, cross, scale, ZERO } from "../core/vectors";
import type { Vec3 } from "../protocol";
import type { Motion } from "./motion";
import type { Pose } from "./tracking";

// What takes a tool through its range.
const ARM = 0.3; // metres
const WRIST = 0.6; // the sine of 37°
const THUMB = 0.85; // of a pad
// What reaches the menu's ring from its middle.
const FLICK = { move: 0.05, aim: 0.17, pad: 0.45 };
const STICKY = 0.15; // share of an entry by which the hand may stray into the next

/** The picture's right and up, as unit vectors on the stage. */
export interface ScreenAxes {
  right: Vec3;
  up: Vec3;
}

/** From right, up and back in the room to the stage. Up stays up, however steep the camera. */
export function roomToStage([across, up, back]: Vec3, { right }: ScreenAxes): Vec3 {
  return add(add(scale(right, across), [0, up, 0]), scale(cross(right, [0, 1, 0]), back));
}

/**
 * The pull on a part, in the stage's axes and in shares of its tool's range. Pointing and the pad
 * pull across the picture. Pointing counts only if the part `aims`, or the wand has no place.
 */
export function pullOf(motion: Motion, pose: Pose, aims: boolean, screen: ScreenAxes): Vec3 {
  const share = aims || !pose.position ? 1 / WRIST : 0;
  const [x, y] = motion.aim.map((aim, axis) => share * aim + (pose.pad?.[axis] ?? 0) / THUMB);
  const flat = add(scale(screen.right, x), scale(screen.up, y));
  return add(flat, pose.position ? roomToStage(scale(motion.move, 1 / ARM), screen) : ZERO);
}

/** Where a hand is in the radial menu: right and up, with the ring from 1 outwards. */
export function menuPlace({ move, aim }: Motion, pad: Pose["pad"]): [number, number] {
  const along = (axis: number) =>
    pad ? pad[axis] / FLICK.pad : move[axis] / FLICK.move + aim[axis] / FLICK.aim;
  return [along(0), along(1)];
}

/** The entry at a place, of `count` that run clockwise from the top. Null in the middle. */
export function entryAt(
  [x, y]: [number, number],
  count: number,
  last: number | null,
): number | null {
  if (Math.hypot(x, y) < (last === null ? 1 : 0.7)) return null;
  const round = (count * Math.atan2(x, y)) / (2 * Math.PI) + count;
  const astray = last === null ? 1 : Math.abs(((round - last + count / 2) % count) - count / 2);
  return astray < 0.5 + STICKY ? last : Math.round(round) % count;
}

/** A wand with neither a place nor a pad is tipped like a stick: down to go ahead. */
export function stickOf({ aim: [across, up] }: Motion): [number, number] {
  return [across / WRIST, -up / WRIST];
}
