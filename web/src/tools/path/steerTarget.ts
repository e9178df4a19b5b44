import { clamp, wrapAngle } from "../../lib/math";
import type { Animal, Vec3 } from "../../net/protocol";
import { gearSpeeds, PUSHES } from "./gears";

const GRAVITY = 9.81;
// Accelerations are in g, and SPIN in radians per Froude time unit. All are within the planner's
// limits, so it keeps the timing that was steered.
const SPEED_UP = 0.33;
const BRAKE = 0.38;
const TRACTION = 0.5;
const SPIN = 0.45;
// The planner moves a jump that is too near a turn or a stop. STRAIGHT and LANDED are in Froude
// time units, and RUN_OUT is in hip heights.
const STRAIGHT = 5;
const LANDED = 4.4;
const RUN_OUT = 0.9;
const SLOWEST_JUMP = 0.55; // hip heights per Froude time unit
const STAIR_SPEED = 0.4; // hip heights per Froude time unit
const TURN_EASE = 0.09; // seconds: the time constant of the end of a turn

/** Where a stick asks to go: a heading on the stage, and how hard, up to 1. */
export interface StickInput {
  heading: number;
  push: number;
  /** From 0 on easy ground, to 1 on stairs. */
  steepness?: number;
}

/** The point that a stick steers. It speeds up, brakes and turns only as an animal can. */
export class SteerTarget {
  speed = 0; // metres a second
  readonly timeScale: number; // seconds in a Froude time unit

  constructor(
    private readonly animal: Pick<Animal, "hip_height" | "gears">,
    public at: Vec3,
    private heading: number,
  ) {
    this.timeScale = Math.sqrt(animal.hip_height / GRAVITY);
  }

  /** Advances by a small time step. With no stick input, it brakes. */
  step(seconds: number, stick: StickInput | null): void {
    const off = stick ? wrapAngle(stick.heading - this.heading) : 0;
    // It slows for a sharp turn, or it would swing wide of where the stick points.
    const cornering =
      gearSpeeds(this.animal).medium * (0.6 + 6 * Math.max(Math.cos(0.68 * off), 0) ** 3);
    const climbing =
      (STAIR_SPEED * this.animal.hip_height) / this.timeScale / (stick?.steepness ?? 0);
    const wanted = stick ? Math.min(this.speedFor(stick.push), cornering, climbing) : 0;
    const most = GRAVITY * seconds;
    this.speed += clamp(wanted - this.speed, -BRAKE * most, SPEED_UP * most);
    // It cannot turn on the spot, since a path's only heading is its direction of travel.
    const tightest = this.speed / (0.6 * this.animal.hip_height);
    const spin = Math.min(SPIN / this.timeScale, (TRACTION * GRAVITY) / this.speed, tightest);
    this.heading += clamp(off / TURN_EASE, -spin, spin) * seconds;
    this.coast(seconds);
  }

  /** Stops dead at a place. It may then set off along another heading, without turning to it. */
  halt(at: Vec3, heading = this.heading): void {
    [this.at, this.speed, this.heading] = [at, 0, heading];
  }

  /** The metres that it would travel if it braked now. */
  get stoppingDistance(): number {
    return this.speed ** 2 / (2 * BRAKE * GRAVITY);
  }

  /** Seconds from asking for a jump until it can be steered again. */
  get jumpDuration(): number {
    const unit = this.animal.hip_height;
    return Math.max(
      LANDED * this.timeScale + (RUN_OUT * unit) / this.jumpSpeed,
      STRAIGHT * this.timeScale,
    );
  }

  /** Carry straight on through a running jump. */
  leap(seconds: number): void {
    this.speed = Math.min(this.speed + SPEED_UP * GRAVITY * seconds, this.jumpSpeed);
    this.coast(seconds);
  }

  private get jumpSpeed(): number {
    return Math.max(this.speed, (SLOWEST_JUMP * this.animal.hip_height) / this.timeScale);
  }

  private coast(seconds: number): void {
    const [[x, y, z], way] = [this.at, this.speed * seconds];
    this.at = [x + way * Math.sin(this.heading), y, z + way * Math.cos(this.heading)];
  }

  /** Maps a push to m/s. It skips the speeds between two gaits, at which either might be chosen. */
  private speedFor(push: number): number {
    const { medium, fast } = gearSpeeds(this.animal);
    const across = (from: number, to: number, low: number, high: number) =>
      low + (high - low) * clamp((push - from) / (to - from), 0, 1);
    if (push < PUSHES.medium)
      return across(PUSHES.slow, PUSHES.medium, 0.4 * medium, 0.78 * medium);
    if (push < PUSHES.fast) return across(PUSHES.medium, PUSHES.fast, 1.2 * medium, 0.8 * fast);
    return 1.3 * fast;
  }
}
