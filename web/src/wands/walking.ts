import { signal } from "@preact/signals";
import { add, scale } from "../core/vectors";
import { type LivePath, livePath, livePathStart, startLivePath } from "../paths/steering";
import type { Vec3 } from "../protocol";
import type { View } from "../view/view";
import { roomToStage, type ScreenAxes, stickOf } from "./mapping";
import { Clutch } from "./motion";
import { screenAxesOf } from "./screen";
import type { Pose } from "./tracking";
import type { Device } from "./wielder";

/** Metres of path for each metre that a wand is carried. */
export const roomScale = signal(1);

/** A path, recorded while the act button is held: under the wand if it has a place, or steered. */
export class PathDrag {
  /** Where the wand leads the animal on the stage, and how far it is over its first height. */
  tip: Vec3 | null = null;
  private readonly path: LivePath | null;
  private readonly clutch: Clutch;
  private readonly screen: ScreenAxes; // as it was at first, so that a camera that moves bends nothing
  private readonly start = livePathStart().ground;
  private readonly scale = roomScale.value;
  private stamp: number; // of the path's end, on the page's clock
  private last: Pose;

  constructor(
    stage: View,
    private readonly device: Device,
    private readonly first: Pose,
    private readonly heading: number,
  ) {
    this.screen = screenAxesOf(stage);
    this.path = startLivePath(first.position ? "walk" : "stick");
    this.clutch = new Clutch(first);
    [this.stamp, this.last] = [performance.now(), first];
    this.follow(first);
  }

  get isOver(): boolean {
    return !this.path || livePath.value !== this.path;
  }

  /** The camera button lifts the pen: neither the hand's travel nor its time counts. */
  follow(pose: Pose): void {
    const { path, first, device } = this;
    const isLifted = pose.camera && !device.onStage;
    const motion = this.clutch.follow(pose, this.heading, isLifted);
    if (!isLifted) this.stamp += pose.stamp - this.last.stamp;
    this.last = pose;
    if (!first.position || !pose.position) {
      // A phone is tilted all the time by the thumb on its pad.
      path?.push(pose.pad ?? (device.kind === "phone" || isLifted ? null : stickOf(motion)));
    } else if (!isLifted) {
      const [across, up, back] = motion.move;
      const way = scale(roomToStage([across, 0, back], this.screen), this.scale);
      const [x, , z] = device.onStage ? pose.position : add(this.start, way);
      this.tip = [x, up, z];
      // A W is as large as the hand made it, whatever the scale.
      path?.walk(this.stamp, [x, first.position[1] + up, z]);
    }
  }

  jump(): void {
    this.path?.jump();
  }

  end(keep: boolean): void {
    this.path?.finish(keep);
  }
}
