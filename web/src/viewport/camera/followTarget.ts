import { MathUtils, Vector3 } from "three";
import { dampFactor, wrapAngle } from "../../lib/math";
import type { BlockSpec, Frame } from "../../net/protocol";
import { sharedUniforms } from "../render/materials";
import { heightAt } from "../terrain";
import type { Shot } from "./shots";

interface FollowOptions {
  /** Whether the playhead has moved. */
  isRunning: boolean;
  /** Whether the camera keeps to the animal's side, and so must turn with it promptly. */
  isBeside: boolean;
  /** Metres by which the anchor may trail the animal. */
  maxLag: number;
}

/** The animal's position and heading, smoothed for a following camera. */
export class FollowTarget {
  readonly centre = new Vector3();
  readonly anchor = new Vector3(); // the centre, smoothed
  bearing = 0; // the heading, smoothed
  private readonly velocity = new Vector3(); // metres a second, smoothed
  private heading = 0;
  private extraPitch = 0; // pitch that is added to see over a block

  start(frame: Frame): void {
    this.anchor.copy(this.centre.fromArray(frame.centre));
    this.bearing = this.heading = frame.heading;
    this.velocity.set(0, 0, 0);
  }

  /** Catch up with the heading at once. */
  face(): void {
    this.bearing = this.heading;
  }

  /** Advances by some seconds. Returns how far a following camera is carried, in metres. */
  advance(seconds: number, frame: Frame, { isRunning, isBeside, maxLag }: FollowOptions): Vector3 {
    const unit = sharedUniforms.unit.value;
    const step = new Vector3(...frame.centre).sub(this.centre);
    this.centre.add(step);
    this.heading = frame.heading;
    const isCut = step.length() > (2 + 40 * seconds) * unit;
    if (isCut) {
      this.velocity.set(0, 0, 0);
      this.extraPitch = 0;
      if (isBeside) this.face();
    } else if (seconds > 0) {
      // Feeding the velocity forward lets the correction be slow without the camera lagging.
      const speed = step.setY(0).multiplyScalar(isRunning ? 1 / seconds : 0);
      this.velocity.lerp(speed, dampFactor(seconds, isRunning ? 0.15 : 0.04));
    }
    const carried = isCut ? step : this.velocity.clone().multiplyScalar(seconds);
    const lag = this.anchor.clone().add(carried).sub(this.centre);
    // A dead zone keeps breathing and swaying from moving the camera.
    lag.setLength(
      lag.length() - Math.max(lag.length() - 0.08 * unit, 0) * dampFactor(seconds, 0.25),
    );
    this.anchor.addVectors(this.centre, lag.clampLength(0, maxLag));
    const off = wrapAngle(this.heading - this.bearing);
    const turn = off - MathUtils.clamp(off, -0.04, 0.04);
    this.bearing += (turn + Math.sign(turn) * 0.03) * dampFactor(seconds, isBeside ? 0.4 : 1.2);
    return carried;
  }

  /** The pitch to add to a shot, easing up until no block or hill hides the animal. */
  rise(seconds: number, shot: Shot, blocks: readonly BlockSpec[]): number {
    const [unit, { centre }] = [sharedUniforms.unit.value, this];
    let [needed, wall] = [0, centre.y];
    for (let reach = 1.5 * unit; reach < Math.min(shot.distance, 30 * unit); reach += unit / 2) {
      const [x, z] = [Math.sin(shot.yaw) * reach, Math.cos(shot.yaw) * reach];
      // This climbs a mesh's slopes but not its walls, which are cut away instead.
      wall = heightAt(blocks, centre.x + x, centre.z + z, wall + 0.7 * unit);
      needed = Math.max(needed, Math.atan2(wall + 0.5 * unit - centre.y, reach) - shot.pitch);
    }
    const risen = this.extraPitch + (needed - this.extraPitch) * dampFactor(seconds, 0.15);
    this.extraPitch =
      needed > this.extraPitch ? risen : Math.max(needed, this.extraPitch - 0.3 * seconds);
    return this.extraPitch;
  }
}
