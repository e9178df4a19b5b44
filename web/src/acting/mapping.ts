import { add, clampLength, cross, normalize, scale, subtract, ZERO } from "../core/vectors";
import type { Animal, Vec3 } from "../protocol";
import { type HeldPart, jointOf, TOOLS, type ToolKind } from "./tools";

const REACH = 0.4; // metres of wand that make one sweep of a tool
const MOST = 1.6; // sweeps, beyond which the engine has saturated anyway
const MOST_TURN = 1.3; // radians

/** A pull on a part. Vectors are in the tool's axes, and `offset` is in hip heights. */
export interface Pull {
  offset: Vec3;
  towardsCamera: Vec3;
  twist: number; // radians
}

/**
 * A head cannot go back through its neck, nor a tail far over the back. A pull along the body swings
 * them round instead, to the side given by `round`, so that a side view is as lively as any other.
 */
const AIMS: Partial<Record<ToolKind, (sweeps: Vec3, round: number) => Vec3>> = {
  head: ([left, up, forward], round) => [left + 1.2 * Math.max(-forward, 0) * round, up, 0],
  tail: ([left, up, forward], round) => [left - 0.7 * forward * round, up, 1.4 * forward],
};

/** The wand's position and rotation vector that make the held part go where it is pulled. */
export function wandFor(held: HeldPart, rig: Animal, pull: Pull): [...Vec3, ...Vec3] {
  const sweeps = clampLength(scale(pull.offset, 1 / TOOLS[held.kind].sweep), MOST);
  if (held.kind === "joint") {
    const bone = boneOf(jointOf(held, rig), rig);
    return [...ZERO, ...clampLength(add(cross(bone, sweeps), scale(bone, pull.twist)), MOST_TURN)];
  }
  // Seen from behind, a pull towards the rear already leans away from the camera's side.
  const [side, , front] = pull.towardsCamera;
  const move = AIMS[held.kind]?.(sweeps, side * Math.tanh(4 * (front + 0.45))) ?? sweeps;
  return [...scale(move, REACH), 0, 0, pull.twist];
}

/** The way that a joint's bone points at rest. */
function boneOf(joint: number, { joints }: Animal): Vec3 {
  const { rest, parent } = joints[joint];
  const children = joints.filter((each) => each.parent === joint);
  const arms = children.map((child) => subtract(child.rest, rest));
  return normalize(
    arms.length ? arms.reduce(add) : subtract(rest, joints[Math.max(parent, 0)].rest),
  );
}
