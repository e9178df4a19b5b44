import { MathUtils, Vector3 } from "three";
import { closing, wrapped } from "../core/numbers";
import type { BlockSpec, Frame } from "../protocol";
import { heightAt } from "./ground";
import { common } from "./light";
import type { Shot } from "./shots";

interface Following {
  /** Whether the playhead has moved. */
  isRunning: boolean;
  /** Whether the camera keeps to the animal's side, and so must turn with it promptly. */
  isBeside: boolean;
  /** Metres by which the anchor may trail the animal. */
  leash: number;
}

/** The animal's place and heading, smoothed so that a camera can be hung from them. */
export class Tracker {
  readonly centre = new Vector3();
  readonly anchor = new Vector3(); // the centre, smoothed
  bearing = 0; // the heading, smoothed
  private readonly drift = new Vector3(); // metres a second, smoothed
  private heading = 0;
  private crane = 0; // pitch that is added to see over a block

  start(frame: Frame): void {
    this.anchor.copy(this.centre.fromArray(frame.centre));
    this.bearing = this.heading = frame.heading;
    this.drift.set(0, 0, 0);
  }

  /** Catch up with the heading at once. */
  face(): void {
    this.bearing = this.heading;
  }

  /** Move on by some seconds. Gives how far that carries a camera that travels along. */
  advance(seconds: number, frame: Frame, { isRunning, isBeside, leash }: Following): Vector3 {
    const unit = common.unit.value;
    const step = new Vector3(...frame.centre).sub(this.centre);
    this.centre.add(step);
    this.heading = frame.heading;
    const isCut = step.length() > (2 + 40 * seconds) * unit;
    if (isCut) {
      this.drift.set(0, 0, 0);
      this.crane = 0;
      if (isBeside) this.face();
    } else if (seconds > 0) {
      // Moving with the animal's speed, it can be slow to correct and still not lag.
      const speed = step.setY(0).multiplyScalar(isRunning ? 1 / seconds : 0);
      this.drift.lerp(speed, closing(seconds, isRunning ? 0.15 : 0.04));
    }
    const carried = isCut ? step : this.drift.clone().multiplyScalar(seconds);
    const lag = this.anchor.clone().add(carried).sub(this.centre);
    // Breathing and swaying on the spot do not move it.
    lag.setLength(lag.length() - Math.max(lag.length() - 0.08 * unit, 0) * closing(seconds, 0.25));
    this.anchor.addVectors(this.centre, lag.clampLength(0, leash));
    const off = wrapped(this.heading - this.bearing);
    const turn = off - MathUtils.clamp(off, -0.04, 0.04);
    this.bearing += (turn + Math.sign(turn) * 0.03) * closing(seconds, isBeside ? 0.4 : 1.2);
    return carried;
  }

  /** The pitch to add to a shot, easing up until no block is between it and the animal. */
  rise(seconds: number, shot: Shot, blocks: readonly BlockSpec[]): number {
    const [unit, { centre }] = [common.unit.value, this];
    let needed = 0;
    for (let reach = 1.5 * unit; reach < Math.min(shot.distance, 30 * unit); reach += unit / 2) {
      const [x, z] = [Math.sin(shot.yaw) * reach, Math.cos(shot.yaw) * reach];
      const wall = heightAt(blocks, centre.x + x, centre.z + z);
      needed = Math.max(needed, Math.atan2(wall + 0.5 * unit - centre.y, reach) - shot.pitch);
    }
    const risen = this.crane + (needed - this.crane) * closing(seconds, 0.15);
    this.crane = needed > this.crane ? risen : Math.max(needed, this.crane - 0.3 * seconds);
    return this.crane;
  }
}
