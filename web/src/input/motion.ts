import { add, cross, dot, normalize, rotateY, scale, subtract, ZERO } from "../lib/math";
import type { Quat, Vec3 } from "../net/protocol";
import type { View } from "../viewport/view";
import type { Pose } from "./sampleFilter";

const STEEP = 0.25; // horizontal length of the unit direction, under which a wand counts as upright

/** A hand's motion since an earlier pose, in the performer's axes. */
interface Motion {
  /** Metres right, up and back towards the body. */
  move: Vec3;
  /** How far right and up it points: the sines of the angles. */
  aim: [number, number];
  /** Radians, anticlockwise. */
  roll: number;
}

const STILL: Motion = { move: ZERO, aim: [0, 0], roll: 0 };

function rotated([x, y, z, w]: Quat, vector: Vec3): Vec3 {
  const twice = scale(cross([x, y, z], vector), 2);
  return add(add(vector, scale(twice, w)), cross([x, y, z], twice));
}

export function forwardOf(orientation: Quat): Vec3 {
  return rotated(orientation, [0, 0, -1]);
}

/** Radians to the left of the room's -Z. A wand that is upright faces away from its top side. */
export function headingOf(orientation: Quat): number {
  const tip = forwardOf(orientation);
  const isSteep = Math.hypot(tip[0], tip[2]) < STEEP;
  const [x, , z] = isSteep ? scale(rotated(orientation, [0, 1, 0]), -tip[1]) : tip;
  return Math.atan2(-x, -z);
}

/** `heading` is the way that the hand's owner faces. */
export function motionSince(from: Pose, to: Pose, heading: number): Motion {
  const move =
    from.position && to.position ? rotateY(subtract(to.position, from.position), -heading) : ZERO;
  const [before, after] = [from.orientation, to.orientation];
  if (!before || !after) return { ...STILL, move };
  // Right and up are the room's, so it makes no difference how the wand is rolled in the hand.
  const [was, tip] = [forwardOf(before), forwardOf(after)];
  const right = rotateY([1, 0, 0], headingOf(before));
  const up = normalize(cross(right, was));
  const swing = subtract(tip, was);
  const [side, top] = [rotated(before, [1, 0, 0]), rotated(before, [0, 1, 0])];
  const [newSide, newTop] = [rotated(after, [1, 0, 0]), rotated(after, [0, 1, 0])];
  const sine = dot(newSide, top) - dot(newTop, side);
  const roll = Math.atan2(sine, dot(newSide, side) + dot(newTop, top));
  return { move, aim: [dot(swing, right), dot(swing, up)], roll };
}

function combined(a: Motion, b: Motion): Motion {
  const aim: Motion["aim"] = [a.aim[0] + b.aim[0], a.aim[1] + b.aim[1]];
  return { move: add(a.move, b.move), aim, roll: a.roll + b.roll };
}

/** Tracks motion from a rest pose. While the clutch is out, the hand moves without effect. */
export class Clutch {
  motion = STILL;
  private banked = STILL;

  constructor(private rest: Pose) {}

  follow(pose: Pose, heading: number, isOut = false): Motion {
    // A wand may gain or lose position or orientation tracking part of the way through.
    const differs =
      !pose.position !== !this.rest.position || !pose.orientation !== !this.rest.orientation;
    if (isOut || differs) {
      const move = pose.position ? this.motion.move : ZERO;
      [this.rest, this.banked] = [pose, { ...(pose.orientation ? this.motion : STILL), move }];
    }
    this.motion = combined(this.banked, motionSince(this.rest, pose, heading));
    return this.motion;
  }

  /** Drags the rest pose along, so that the hand is never more than `metres` from it. */
  leash(metres: number): void {
    const { move } = this.motion;
    const excess = 1 - metres / Math.hypot(...move);
    if (excess > 0) this.banked = combined(this.banked, { ...STILL, move: scale(move, -excess) });
  }
}

// The movement of each kind that spans a tool's range.
const ARM = 0.3; // metres
const WRIST = 0.6; // the sine of 37°
const THUMB = 0.85; // share of a pad's radius
// The movement of each kind that reaches the menu's ring from its middle.
const FLICK = { move: 0.05, aim: 0.17, pad: 0.45 };
const STICKY = 0.15; // hysteresis: the share of an entry by which the hand may stray into the next

/** The picture's right and up, as unit vectors on the stage. */
export interface ScreenAxes {
  right: Vec3;
  up: Vec3;
}

/** Converts right, up and back in the real room to the stage's axes. Up ignores camera pitch. */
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

/** Maps the tilt of a wand with no position or pad to a stick. Tipping it down goes forward. */
export function stickOf({ aim: [across, up] }: Motion): [number, number] {
  return [across / WRIST, -up / WRIST];
}

/** The screen's axes on the stage, for the current camera. */
export function screenAxesOf(stage: View): ScreenAxes {
  const middle = { x: stage.canvas.clientWidth / 2, y: stage.canvas.clientHeight / 2 };
  const ahead = stage.groundAt(middle);
  const at = (x: number, y: number): Vec3 =>
    stage.inViewPlane({ x: middle.x + x, y: middle.y + y }, ahead);
  return {
    right: normalize(subtract(at(1, 0), at(0, 0))),
    up: normalize(subtract(at(0, -1), at(0, 0))),
  };
}
