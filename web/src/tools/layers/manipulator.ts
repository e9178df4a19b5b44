import { signal } from "@preact/signals";
import {
  add,
  clamp,
  clampLength,
  cross,
  dampFactor,
  distance,
  lerp,
  normalize,
  type Point,
  rotateY,
  scale,
  subtract,
  ZERO,
} from "../../lib/math";
import type { Animal, Frame, Vec3 } from "../../net/protocol";
import { ARROWS } from "../../ui/pointer";
import type { View } from "../../viewport/view";
import { type HeldPart, jointOf, TOOLS, type ToolKind } from "./bodyParts";

// Half-lives in seconds.
const GRIP_HALF_LIFE = 0.3; // of the grip's position, which filters out the gait's swing
const KEY_HALF_LIFE = 0.12; // of a pull by the arrow keys
const POINTER_HALF_LIFE = 0.07; // of the pointer's weight, as it enters or leaves the stage

const TWIST = 1.2; // radians, at most
const KEY_REACH = 140; // px
// Aim assist ranges, in hip heights from the bird: full at the first, and none past the second.
const POINTED_AT = [0.5, 1.2];
const IN_REACH = [2.2, 3];

/** Hip heights away from the camera, and radians of roll. */
export const depth = signal(0);
export const twist = signal(0);

export function adjustDepthAndTwist(deeper: number, rolled: number): void {
  depth.value = clamp(depth.value + deeper, -1.5, 1.5);
  twist.value = clamp(twist.value + rolled, -TWIST, TWIST);
}

/** A real wand's pull, which stands in for the pointer's. */
export interface WandPull {
  by: object;
  offset: Vec3; // metres on the stage
  roll: number; // radians, anticlockwise to the performer
  /** The direction towards a performer who stands on the stage. It replaces the camera's. */
  back?: Vec3;
}

/** Works out the pull on the held part. A pointer pulls in the plane that faces the camera. */
export class Manipulator {
  private at: Point | null = null;
  private slip: Point = { x: 0, y: 0 }; // travel that went into depth and twist instead
  private shifting = false;
  private presence = 0;
  private frame: Frame | null = null;
  private grip: Vec3 | null = null; // in the animal's axes
  private fixed: Vec3 | null = null; // on the stage
  private lean: Point = { x: 0, y: 0 }; // px that the arrow keys have pulled
  readonly keys = new Set<string>();
  present = false;
  wandPull: WandPull | null = null;

  constructor(
    private readonly stage: View,
    private readonly held: HeldPart,
    private readonly rig: Animal,
  ) {
    depth.value = twist.value = 0;
  }

  point(at: Point, shifting: boolean): void {
    if (shifting && this.at && this.present) {
      const [dx, dy] = [at.x - this.at.x, at.y - this.at.y];
      this.slip = { x: this.slip.x + dx, y: this.slip.y + dy };
      const facing = this.pullAxes(this.stage.towardsCamera(this.anchor()))[2] > 0 ? -1 : 1;
      adjustDepthAndTwist(-dy / 150, (facing * dx) / 150);
    }
    [this.at, this.shifting, this.present, this.wandPull] = [at, shifting, true, null];
  }

  /** Updates the smoothed grip, pointer weight and key pull. Call it once a frame. */
  settle(frame: Frame | null, seconds: number): void {
    this.presence +=
      (Number(this.present) - this.presence) * dampFactor(seconds, POINTER_HALF_LIFE);
    const kept = this.shifting ? 1 : 1 - dampFactor(seconds, POINTER_HALF_LIFE);
    this.slip = { x: this.slip.x * kept, y: this.slip.y * kept };
    const [x, y] = [0, 1].map((axis) =>
      [...this.keys].reduce((sum, key) => sum + ARROWS[key][axis], 0),
    );
    const share = dampFactor(seconds, KEY_HALF_LIFE);
    this.lean.x += (KEY_REACH * x - this.lean.x) * share;
    this.lean.y += (KEY_REACH * y - this.lean.y) * share;
    if (!frame?.grip) return;
    const grip = rotateY(subtract(frame.grip, frame.centre), -frame.heading);
    this.grip = lerp(this.grip ?? grip, grip, dampFactor(seconds, GRIP_HALF_LIFE));
    this.frame = frame;
  }

  /** A pinned paw is pulled from where it is now, however the animal moves on. */
  pin(): void {
    this.fixed = this.isPinned ? (this.frame?.grip ?? null) : null;
  }

  get isReady(): boolean {
    return this.frame !== null;
  }

  /** The part's position with no pull. */
  anchor(): Vec3 {
    const { frame, grip, fixed } = this;
    return fixed ?? (frame && grip ? add(frame.centre, rotateY(grip, frame.heading)) : ZERO);
  }

  /** Where the part is being pulled to. */
  target(): Vec3 {
    const pulled = this.wandPull ? this.byWand(this.wandPull) : this.byPointer();
    return add(pulled, scale(this.stage.towardsCamera(pulled), -depth.value * this.rig.hip_height));
  }

  private byWand({ offset, back }: WandPull): Vec3 {
    const anchor = this.anchor();
    const pulled = add(anchor, offset);
    const seen = back ? null : this.stage.project(pulled);
    return seen ? this.aim(seen, anchor, pulled) : pulled;
  }

  private byPointer(): Vec3 {
    const { at, slip, lean, stage } = this;
    const anchor = this.anchor();
    const aimed = at ? this.aim({ x: at.x - slip.x, y: at.y - slip.y }, anchor) : anchor;
    const seen = stage.project(anchor);
    const leant = seen ? this.aim({ x: seen.x + lean.x, y: seen.y + lean.y }, anchor) : anchor;
    return lerp(leant, aimed, this.presence);
  }

  wand(): [...Vec3, ...Vec3] {
    const [anchor, { wandPull }] = [this.anchor(), this];
    const back = this.pullAxes(wandPull?.back ?? this.stage.towardsCamera(anchor));
    // A twist is about the animal's length, so from behind it looks the other way round.
    const roll = (wandPull?.roll ?? 0) * Math.tanh(8 * (back[2] + 0.3));
    return wandFor(this.held, this.rig, {
      offset: scale(this.pullAxes(subtract(this.target(), anchor)), 1 / this.rig.hip_height),
      towardsCamera: wandPull?.back ? ZERO : back,
      twist: clamp(twist.value + roll, -TWIST, TWIST),
    });
  }

  /** Aim assist: a paw aimed at the bird takes the bird's depth, so that an apparent hit is one. */
  private aim(at: Point, anchor: Vec3, through = anchor): Vec3 {
    const level = this.stage.inViewPlane(at, through);
    const bird = this.held.kind === "paw" ? this.frame?.bird?.position : undefined;
    if (!bird) return level;
    const beside = this.stage.inViewPlane(at, bird);
    const within = (point: Vec3, [near, far]: number[]) =>
      clamp((far - distance(point, bird) / this.rig.hip_height) / (far - near), 0, 1);
    return lerp(level, beside, within(beside, POINTED_AT) * within(anchor, IN_REACH));
  }

  private get isPinned(): boolean {
    return this.held.kind === "paw" && this.held.pinned;
  }

  private pullAxes(vector: Vec3): Vec3 {
    return this.isPinned ? vector : rotateY(vector, -(this.frame?.heading ?? 0));
  }
}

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
function wandFor(held: HeldPart, rig: Animal, pull: Pull): [...Vec3, ...Vec3] {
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
