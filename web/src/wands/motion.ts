import { add, cross, dot, normalize, rotateY, scale, subtract, ZERO } from "../core/vectors";
import type { Quat, Vec3 } from "../protocol";
import type { Pose } from "./tracking";

const STEEP = 0.25; // of a wand's length seen from above, under which its tip shows no heading

/** What a hand has done since some pose, as it looks to its owner. */
export interface Motion {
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

/** Follows a hand from its resting pose. While it is let out, the hand moves and nothing follows. */
export class Clutch {
  motion = STILL;
  private banked = STILL;

  constructor(private rest: Pose) {}

  follow(pose: Pose, heading: number, isOut = false): Motion {
    // A wand may find its place, or lose it, part of the way through.
    const differs =
      !pose.position !== !this.rest.position || !pose.orientation !== !this.rest.orientation;
    if (isOut || differs) {
      const move = pose.position ? this.motion.move : ZERO;
      [this.rest, this.banked] = [pose, { ...(pose.orientation ? this.motion : STILL), move }];
    }
    this.motion = combined(this.banked, motionSince(this.rest, pose, heading));
    return this.motion;
  }

  /** Bring the resting place along, if the hand has gone further from it than some metres. */
  leash(metres: number): void {
    const { move } = this.motion;
    const excess = 1 - metres / Math.hypot(...move);
    if (excess > 0) this.banked = combined(this.banked, { ...STILL, move: scale(move, -excess) });
  }
}
