import { Box3, MathUtils, Vector2, Vector3 } from "three";
import { wrapAngle } from "../../lib/math";
import { uiScale } from "../../ui/size";

export const FOV = 29; // the vertical field of view, in degrees
export const TAN_HALF_FOV = Math.tan(MathUtils.degToRad(FOV / 2));

/** A camera's pose as an orbit round its target. A yaw of 0 is on the +Z side. */
export interface Shot {
  target: Vector3;
  yaw: number;
  pitch: number;
  distance: number;
}

/** CSS pixels at the top and the foot of the stage that controls may cover. */
const COVERED = { top: 64, foot: 124 };
const MARGIN = 32; // px round what is brought into sight, for its handles

/** The stage's size in CSS pixels, and how many of them cards take up at its edges. */
export class ViewportSize extends Vector2 {
  cards = { left: 0, right: 0, top: 0 };

  get aspect(): number {
    return this.x / this.y;
  }
}

/** The extents of the view that controls leave clear, as tangents of angles from its centre. */
export function safeArea(size: ViewportSize) {
  const reach = (covered: number) =>
    TAN_HALF_FOV * Math.max(1 - (2 * covered * uiScale.peek()) / size.y, 0.4);
  const side = (covered: number) => (TAN_HALF_FOV * Math.max(size.x - 2 * covered, 1)) / size.y;
  const { left, right, top } = size.cards;
  return {
    up: reach(Math.max(COVERED.top, top)),
    down: reach(COVERED.foot),
    left: side(left),
    right: side(right),
  };
}

export function copyShot(shot: Shot): Shot {
  return { ...shot, target: shot.target.clone() };
}

/** Unit vectors to the picture's right, to its top, and towards the camera. */
export function axes({ yaw, pitch }: Pick<Shot, "yaw" | "pitch">) {
  const back = new Vector3().setFromSphericalCoords(1, Math.PI / 2 - pitch, yaw);
  const right = new Vector3(Math.cos(yaw), 0, -Math.sin(yaw));
  return { right, up: back.clone().cross(right), back };
}

export function eyeOf(shot: Shot): Vector3 {
  return axes(shot).back.multiplyScalar(shot.distance).add(shot.target);
}

/** Interpolates two shots. Target and distance move together, so what both show stays in view. */
function lerpShot(from: Shot, to: Shot, share: number): Shot {
  return {
    target: from.target.clone().lerp(to.target, share),
    yaw: from.yaw + wrapAngle(to.yaw - from.yaw) * share,
    pitch: MathUtils.lerp(from.pitch, to.pitch, share),
    distance: MathUtils.lerp(from.distance, to.distance, share),
  };
}

/** Move a shot over the floor as a drag would, by shares of the picture's height. */
export function panOver(shot: Shot, across: number, down: number): void {
  const { target, yaw, pitch, distance } = shot;
  const height = 2 * TAN_HALF_FOV * distance;
  const back = new Vector3(Math.sin(yaw), 0, Math.cos(yaw));
  target.addScaledVector(axes(shot).right, -across * height);
  target.addScaledVector(back, (-down * height) / Math.max(Math.sin(pitch), 0.3));
}

/** The nearest shot from an angle that holds some points, with a margin for the controls. */
export function fit(
  points: readonly Vector3[],
  angle: Pick<Shot, "yaw" | "pitch">,
  size: ViewportSize,
): Shot {
  const { right, up, back } = axes(angle);
  const middle = new Box3().setFromPoints([...points]).getCenter(new Vector3());
  // Each edge of the picture is a plane, slid inwards until it touches a point.
  const squeeze = (axis: Vector3, low: number, high: number) => {
    let [below, above] = [-Infinity, -Infinity];
    for (const point of points) {
      const arm = point.clone().sub(middle);
      below = Math.max(below, low * arm.dot(back) - arm.dot(axis));
      above = Math.max(above, high * arm.dot(back) + arm.dot(axis));
    }
    return {
      distance: (below + above) / (low + high),
      shift: (above * low - below * high) / (low + high),
    };
  };
  const clear = safeArea(size);
  const across = squeeze(right, 0.88 * clear.left, 0.88 * clear.right);
  const upright = squeeze(up, 0.92 * clear.down, 0.92 * clear.up);
  const target = middle.clone().addScaledVector(right, across.shift);
  target.addScaledVector(up, upright.shift);
  // Slide along the line of sight, back to the height of the points.
  const slide = (middle.y - target.y) / Math.max(back.y, 0.2);
  const distance = Math.max(across.distance, upright.distance) - slide;
  return {
    yaw: angle.yaw,
    pitch: angle.pitch,
    target: target.addScaledVector(back, slide),
    distance,
  };
}

/** The pan over the floor that brings a point within a `share` of the safe area. */
export function overshoot(shot: Shot, point: Vector3, size: ViewportSize, share: number): Vector3 {
  const { right, up, back } = axes(shot);
  const ahead = new Vector3(-Math.sin(shot.yaw), 0, -Math.cos(shot.yaw));
  const arm = point.clone().sub(eyeOf(shot));
  const clear = safeArea(size);
  const slide = new Vector3();
  for (const side of [-1, 1]) {
    const edge = share * (side < 0 ? clear.down : clear.up);
    const outwards = up.clone().multiplyScalar(side).addScaledVector(back, edge);
    const rate = outwards.dot(ahead);
    // No sliding brings a point down from an edge that is above the horizon.
    if (arm.dot(outwards) > 0 && side * rate > 0.05) {
      slide.addScaledVector(ahead, arm.dot(outwards) / rate);
    }
  }
  arm.sub(slide);
  const room = Math.max(-arm.dot(back), 0) * share;
  const across = arm.dot(right);
  return slide.addScaledVector(
    right,
    across - MathUtils.clamp(across, -room * clear.left, room * clear.right),
  );
}

/** The shot panned, and pulled back if it must be, by the least that shows all the points. */
export function shotIncluding(shot: Shot, points: readonly Vector3[], size: ViewportSize): Shot {
  const { right, up, back } = axes(shot);
  const eye = eyeOf(shot);
  const arms = points.map((point) => point.clone().sub(eye));
  const clear = safeArea(size);
  const margin = (2 * TAN_HALF_FOV * MARGIN) / size.y;
  const play = (axis: Vector3, low: number, high: number) => {
    const least = Math.max(...arms.map((arm) => arm.dot(axis) + high * arm.dot(back)));
    const most = Math.min(...arms.map((arm) => arm.dot(axis) - low * arm.dot(back)));
    return {
      retreat: (least - most) / (low + high),
      shift: (retreat: number) => MathUtils.clamp(0, least - high * retreat, most + low * retreat),
    };
  };
  const across = play(right, clear.left - margin, clear.right - margin);
  const upright = play(up, clear.down, clear.up - margin);
  const retreat = Math.max(across.retreat, upright.retreat, 0);
  const target = shot.target.clone().addScaledVector(right, across.shift(retreat));
  target.addScaledVector(up, upright.shift(retreat));
  // Slide along the line of sight, back to the height that it looked at.
  const slide = Math.min((shot.target.y - target.y) / Math.max(back.y, 0.2), shot.distance / 2);
  target.addScaledVector(back, slide);
  return { ...shot, target, distance: shot.distance + retreat - slide };
}

/** The share of some points that a shot has in its picture. */
export function shareSeen(shot: Shot, points: readonly Vector3[], size: ViewportSize): number {
  const { right, up, back } = axes(shot);
  const seen = points.filter((point) => {
    const arm = point.clone().sub(eyeOf(shot));
    const reach = -TAN_HALF_FOV * arm.dot(back);
    return Math.abs(arm.dot(up)) < reach && Math.abs(arm.dot(right)) < (reach * size.x) / size.y;
  });
  return seen.length / points.length;
}

const TRANSITION_TIME = 0.7; // seconds
const LONGEST_STEP = 0.25; // seconds, so that a slow frame does not skip it

export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** Eases a camera from where it was to a goal that may be moving. With reduced motion, it cuts. */
export class CameraTransition {
  private underWay: { from: Shot; seconds: number; elapsed: number } | null = null;

  start(from: Shot, seconds = TRANSITION_TIME): void {
    if (reducedMotion.matches) return;
    // A short transition that interrupts another starts at speed, so a held key does not stall.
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
