import type { Recorder } from "../acting/performer";
import { TOOLS, type ToolKind } from "../acting/tools";
import { add, length, scale, subtract, ZERO } from "../core/vectors";
import type { Vec3 } from "../protocol";
import type { View } from "../view/view";
import { pullOf } from "./mapping";
import { Clutch, forwardOf } from "./motion";
import { screenAxesOf } from "./screen";
import type { Pose } from "./tracking";

const AIMED: ToolKind[] = ["head", "tail", "joint"];
const MAX_REST_DISTANCE = 0.7; // metres from its resting place, beyond which a hand has walked off
const TAKEOVER = 0.12; // share of a tool's range by which a wand moves to take the part from a pointer

/** A wand's hold on one part of the animal. */
export class PartDrag {
  private clutch: Clutch;
  private grabbed: Pose | null = null; // where a wand that is on the stage took hold
  hasPart = false;

  constructor(
    readonly recorder: Recorder,
    private readonly stage: View,
    private readonly onStage: boolean,
    rest: Pose,
  ) {
    this.clutch = new Clutch(rest);
  }

  /** False if this wand does not have the part, and has not moved enough to want it. */
  follow(pose: Pose, heading: number, isOut: boolean, insists: boolean): boolean {
    const { manipulator, held, isBusy } = this.recorder;
    if (this.hasPart && manipulator.wandPull?.by !== this) {
      [this.hasPart, this.clutch] = [false, new Clutch(pose)];
    }
    const motion = this.clutch.follow(pose, heading, isOut);
    if (!isBusy) this.clutch.leash(MAX_REST_DISTANCE);
    const aims = AIMED.includes(held.kind);
    const range = TOOLS[held.kind].sweep * this.recorder.rig.hip_height;
    const pull = this.onStage ? null : pullOf(motion, pose, aims, screenAxesOf(this.stage));
    const stirs = !manipulator.wandPull && !!pull && length(pull) > TAKEOVER;
    this.hasPart ||=
      (insists || stirs) && !(isBusy && (manipulator.present || manipulator.wandPull));
    if (!this.hasPart) return false;
    manipulator.present = false; // or a pointer left on the stage would get the part at a dropout

    if (pull) manipulator.wandPull = { by: this, offset: scale(pull, range), roll: motion.roll };
    else {
      const back = scale(
        this.grabbed?.orientation ? forwardOf(this.grabbed.orientation) : ZERO,
        -1,
      );
      const offset = this.reach(pose, aims ? range : 0);
      manipulator.wandPull = { by: this, offset, roll: this.grabbed ? motion.roll : 0, back };
    }
    return true;
  }

  /** Keep the pull under a stamp of the page's clock. */
  sample(stamp: number): void {
    this.recorder.catchUp(stamp);
    this.recorder.sample(stamp);
  }

  restAt(pose: Pose): void {
    this.clutch = new Clutch(pose);
  }

  /** A wand that is on the stage pulls only from where its button goes down. */
  grab(pose: Pose): void {
    if (this.onStage) [this.grabbed, this.clutch] = [pose, new Clutch(pose)];
  }

  press(stamp: number): void {
    this.recorder.record(stamp);
    this.recorder.isHeld = true;
  }

  release(stamp: number, keep = true): void {
    this.grabbed = null;
    this.recorder.isHeld = false;
    this.recorder.stop(keep, stamp);
  }

  /** Let go of the part, which goes back to rest. A recording ends at `stamp`. */
  leave(stamp: number): void {
    if (this.recorder.manipulator.wandPull?.by !== this) return;
    this.release(stamp);
    this.recorder.manipulator.wandPull = null;
  }

  /** Metre for metre from where it took hold, and as if the part were a lever's length ahead. */
  private reach({ position, orientation }: Pose, lever: number): Vec3 {
    const from = this.grabbed;
    const moved = position && from?.position ? subtract(position, from.position) : ZERO;
    if (!orientation || !from?.orientation) return moved;
    return add(moved, scale(subtract(forwardOf(orientation), forwardOf(from.orientation)), lever));
  }
}
