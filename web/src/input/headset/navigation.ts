import { type Group, MathUtils, Vector3 } from "three";
import { UP } from "../../viewport/terrain";
import type { Controller } from "./controllers";
import type { XrFrame } from "./session";

const HIGHEST = 1.2; // metres by which the playroom can be lifted
const SLACK = 0.15; // metres that a grab must rise or fall before it lifts anything
const GLIDE = 1.2; // metres a second
const SNAP = Math.PI / 6; // radians of snap turn; a smooth turn causes motion sickness
const FLICK = 0.7; // share of the stick's travel that makes a snap turn

/** Moves the real room about the stage, so that a small room can reach all of a large playroom. */
export class XrNavigation {
  private grab: { source: XRInputSource; held: Vector3; height: number; lift: number } | null =
    null;
  private isFlicked = false;
  private last = Infinity;

  constructor(private readonly room: Group) {}

  onStage(point: Vector3): Vector3 {
    return point.clone().applyQuaternion(this.room.quaternion).add(this.room.position);
  }

  /** Stand so that `target` is straight ahead, `distance` away, on a bearing of `yaw` from it. */
  face({ head }: XrFrame, target: Vector3, yaw: number, distance: number): void {
    // Use the head's right axis, which stays level when the user looks down.
    const right = new Vector3(1, 0, 0).applyQuaternion(head.orientation);
    this.room.quaternion.setFromAxisAngle(UP, yaw - Math.atan2(-right.z, right.x));
    this.slide(head.position, new Vector3(0, 0, distance).applyAxisAngle(UP, yaw).add(target));
    this.grab = null;
  }

  /** While recording it only slides, since a turn or a lift would look like a gesture. */
  move({ head, controllers, stamp }: XrFrame, isRecording: boolean): void {
    const seconds = MathUtils.clamp((stamp - this.last) / 1000, 0, 0.1);
    this.last = stamp;
    const squeezed = controllers.all.filter(({ camera }) => camera);
    const hand = squeezed.find(({ source }) => source === this.grab?.source) ?? squeezed[0];
    if (hand) {
      this.pull(hand, isRecording);
      return;
    }
    this.grab = null;
    // A controller that has no position steers the animal with its stick.
    const stick = controllers.all.find(({ pad, menu, hasPosition }) => pad && !menu && hasPosition);
    const [across, ahead] = stick?.pad ?? [0, 0];
    const isFlicked = Math.abs(across) > (this.isFlicked ? FLICK / 2 : FLICK);
    const here = this.onStage(head.position);
    if (isFlicked && !this.isFlicked && !isRecording) {
      this.room.rotateY(-Math.sign(across) * SNAP);
    } else if (Math.abs(ahead) > Math.abs(across)) {
      const right = new Vector3(1, 0, 0).applyQuaternion(head.orientation);
      const front = UP.clone().cross(right.applyQuaternion(this.room.quaternion)).normalize();
      here.addScaledVector(front, ahead * GLIDE * seconds);
    }
    this.isFlicked = isFlicked;
    this.slide(head.position, here);
  }

  private pull({ source, position }: Controller, isRecording: boolean): void {
    if (this.grab?.source !== source) {
      const lift = -this.room.position.y;
      this.grab = { source, held: this.onStage(position), height: position.y, lift };
    }
    this.slide(position, this.grab.held);
    if (isRecording) {
      Object.assign(this.grab, { height: position.y, lift: -this.room.position.y });
      return;
    }
    const risen = position.y - this.grab.height;
    const lift = this.grab.lift + risen - MathUtils.clamp(risen, -SLACK, SLACK);
    this.room.position.y = -MathUtils.clamp(lift, 0, HIGHEST);
  }

  /** Move the room over the floor until one of its points is above a place on the stage. */
  private slide(point: Vector3, place: Vector3): void {
    this.room.position.add(place.clone().sub(this.onStage(point)).setY(0));
  }
}
