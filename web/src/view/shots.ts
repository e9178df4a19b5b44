import { Box3, MathUtils, Vector3 } from "three";
import type { Point } from "./view";

export const FOV = 29; // degrees, from the top of the picture to its foot
export const SPREAD = Math.tan(MathUtils.degToRad(FOV / 2));

/** Where a camera is, as seen from what it looks at. A yaw of 0 is on the +Z side. */
export interface Shot {
  target: Vector3;
  yaw: number;
  pitch: number;
  distance: number;
}

/** CSS pixels at the top and the foot of the stage that controls may cover. */
const COVERED = { top: 64, foot: 124 };

/** How far the clear part of a picture reaches from its middle, for each metre of depth. */
export function clearing(size: Point) {
  const reach = (covered: number) => SPREAD * Math.max(1 - (2 * covered) / size.y, 0.4);
  return { up: reach(COVERED.top), down: reach(COVERED.foot), side: (SPREAD * size.x) / size.y };
}

export function copy(shot: Shot): Shot {
  return { ...shot, target: shot.target.clone() };
}

/** The same angle, between -π and π. */
export function wrap(angle: number): number {
  return MathUtils.euclideanModulo(angle + Math.PI, 2 * Math.PI) - Math.PI;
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

/** The target moves in step with the distance, which keeps what both shots hold in the picture. */
export function between(from: Shot, to: Shot, share: number): Shot {
  return {
    target: from.target.clone().lerp(to.target, share),
    yaw: from.yaw + wrap(to.yaw - from.yaw) * share,
    pitch: MathUtils.lerp(from.pitch, to.pitch, share),
    distance: MathUtils.lerp(from.distance, to.distance, share),
  };
}

/** The nearest shot from an angle that holds some points, with a margin for the controls. */
export function fit(
  points: readonly Vector3[],
  angle: Pick<Shot, "yaw" | "pitch">,
  size: Point,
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
  const clear = clearing(size);
  const across = squeeze(right, 0.88 * clear.side, 0.88 * clear.side);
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

/** How far the shot must slide over the floor to have a point within a share of its clear part. */
export function overshoot(shot: Shot, point: Vector3, size: Point, share: number): Vector3 {
  const { right, up, back } = axes(shot);
  const ahead = new Vector3(-Math.sin(shot.yaw), 0, -Math.cos(shot.yaw));
  const arm = point.clone().sub(eyeOf(shot));
  const clear = clearing(size);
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
  const room = Math.max(-arm.dot(back), 0) * share * clear.side;
  const across = arm.dot(right);
  return slide.addScaledVector(right, across - MathUtils.clamp(across, -room, room));
}
