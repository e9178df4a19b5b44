import { MathUtils, type Vector3 } from "three";
import { copyShot, lerpShot, type Shot } from "./shots";

const TRANSITION_TIME = 0.7; // seconds
const LONGEST_STEP = 0.25; // seconds, so that a slow frame does not skip it

export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** Eases a camera from where it was to a goal that may be moving. With reduced motion, it cuts. */
export class CameraTransition {
  private underWay: { from: Shot; seconds: number; elapsed: number } | null = null;

  start(from: Shot, seconds = TRANSITION_TIME): void {
    if (reducedMotion.matches) return;
    // A brief one that interrupts another starts at speed, so that a held key does not stall.
    const elapsed = this.underWay && seconds < TRANSITION_TIME ? 0.3 * seconds : 0;
    this.underWay = { from: copyShot(from), seconds, elapsed };
  }

  stop(): void {
    this.underWay = null;
  }

  /** Move its start along with an animal that is being followed. */
  carry(by: Vector3): void {
    this.underWay?.from.target.add(by);
  }

  /** The shot some seconds later. */
  towards(goal: Shot, seconds: number): Shot {
    const glide = this.underWay;
    if (!glide) return goal;
    glide.elapsed += Math.min(seconds, LONGEST_STEP);
    if (glide.elapsed < glide.seconds) {
      return lerpShot(glide.from, goal, MathUtils.smootherstep(glide.elapsed, 0, glide.seconds));
    }
    this.stop();
    return goal;
  }
}
