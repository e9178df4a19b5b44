import { cameraMode, type View } from "../view/view";
import { motionSince } from "./motion";
import type { Pose } from "./tracking";

// Radians of orbit for a metre of hand, for a radian of wrist, and for a second of full stick.
const ORBIT = { move: 4, aim: 2, pad: [2.4, 1.1] };
const ZOOM = { move: 3, roll: 0.9 }; // the distance's logarithm, for a metre and for a radian
const CAMERA_TAP = { ms: 300, radians: 0.12 };

/** Radians round and over the animal that a stick or a pad turns the stage in some seconds. */
export function orbitBy(pad: readonly number[], seconds: number): number[] {
  return pad.map((push, axis) => ORBIT.pad[axis] * push * seconds);
}

/** The camera button, held: the wand turns the stage as a drag does, and draws it closer. */
export class CameraDrag {
  private travel = 0;
  private readonly since: number;

  constructor(
    private readonly stage: View,
    private last: Pose,
  ) {
    this.since = last.stamp;
  }

  follow(pose: Pose, heading: number): void {
    const { move, aim, roll } = motionSince(this.last, pose, heading);
    const seconds = Math.min((pose.stamp - this.last.stamp) / 1000, 0.5);
    const [across, up] = pose.pad
      ? orbitBy(pose.pad, seconds)
      : [0, 1].map((axis) => ORBIT.move * move[axis] + ORBIT.aim * aim[axis]);
    // With no place to pull it from, it is turned clockwise like a lens.
    const further = pose.position ? -ZOOM.move * move[2] : pose.pad ? 0 : ZOOM.roll * roll;
    this.last = pose;
    this.travel += Math.hypot(across, up, further);
    if (across || up) this.stage.turnCamera(-across, -up);
    if (further) this.stage.zoom(Math.exp(further), false);
  }

  /** A tap changes between the whole take and following the animal. */
  release({ stamp }: Pose): void {
    if (stamp - this.since > CAMERA_TAP.ms || this.travel > CAMERA_TAP.radians) return;
    if (cameraMode.value === "follow") this.stage.frameAll();
    else cameraMode.value = "follow";
  }
}
