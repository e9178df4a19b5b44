import type { Performer } from "../acting/performer";
import { type Kind, TOOLS } from "../acting/tools";
import { add, length, scale, subtract, ZERO } from "../core/vectors";
import type { Vec3 } from "../protocol";
import type { View } from "../view/view";
import { pullOf } from "./mapping";
import { Clutch, pointing } from "./motion";
import { screenOf } from "./screen";
import type { Pose } from "./tracking";

const AIMED: Kind[] = ["head", "tail", "joint"];
const LEASH = 0.7; // metres from its resting place, beyond which a hand has walked off
const STIR = 0.12; // share of a tool's range by which a wand moves to take the part from a pointer

/** A wand's hold on one part of the animal. */
export class Acting {
  private clutch: Clutch;
  private grabbed: Pose | null = null; // where a wand that is on the stage took hold
  hasPart = false;

  constructor(
    readonly performer: Performer,
    private readonly stage: View,
    private readonly onStage: boolean,
    rest: Pose,
  ) {
    this.clutch = new Clutch(rest);
  }

  /** False if this wand does not have the part, and has not moved enough to want it. */
  follow(pose: Pose, heading: number, isOut: boolean, insists: boolean): boolean {
    const { hand, held, isBusy } = this.performer;
    if (this.hasPart && hand.wielded?.by !== this) {
      [this.hasPart, this.clutch] = [false, new Clutch(pose)];
    }
    const motion = this.clutch.follow(pose, heading, isOut);
    if (!isBusy) this.clutch.leash(LEASH);
    const aims = AIMED.includes(held.kind);
    const range = TOOLS[held.kind].sweep * this.performer.beast.hip_height;
    const pull = this.onStage ? null : pullOf(motion, pose, aims, screenOf(this.stage));
    const stirs = !hand.wielded && !!pull && length(pull) > STIR;
    this.hasPart ||= (insists || stirs) && !(isBusy && (hand.present || hand.wielded));
    if (!this.hasPart) return false;
    hand.present = false; // or a pointer left on the stage would get the part at a dropout

    if (pull) hand.wielded = { by: this, offset: scale(pull, range), roll: motion.roll };
    else {
      const back = scale(this.grabbed?.orientation ? pointing(this.grabbed.orientation) : ZERO, -1);
      const offset = this.reach(pose, aims ? range : 0);
      hand.wielded = { by: this, offset, roll: this.grabbed ? motion.roll : 0, back };
    }
    return true;
  }

  /** Keep the pull under a stamp of the page's clock. */
  sample(stamp: number): void {
    this.performer.catchUp(stamp);
    this.performer.sample(stamp);
  }

  restAt(pose: Pose): void {
    this.clutch = new Clutch(pose);
  }

  /** A wand that is on the stage pulls only from where its button goes down. */
  grab(pose: Pose): void {
    if (this.onStage) [this.grabbed, this.clutch] = [pose, new Clutch(pose)];
  }

  press(stamp: number): void {
    this.performer.record(stamp);
    this.performer.isHeld = true;
  }

  release(stamp: number, keep = true): void {
    this.grabbed = null;
    this.performer.isHeld = false;
    this.performer.stop(keep, stamp);
  }

  /** Let go of the part, which goes back to rest. A recording ends at `stamp`. */
  leave(stamp: number): void {
    if (this.performer.hand.wielded?.by !== this) return;
    this.release(stamp);
    this.performer.hand.wielded = null;
  }

  /** Metre for metre from where it took hold, and as if the part were a lever's length ahead. */
  private reach({ position, orientation }: Pose, lever: number): Vec3 {
    const from = this.grabbed;
    const moved = position && from?.position ? subtract(position, from.position) : ZERO;
    if (!orientation || !from?.orientation) return moved;
    return add(moved, scale(subtract(pointing(orientation), pointing(from.orientation)), lever));
  }
}
