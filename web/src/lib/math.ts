export const DEGREE = Math.PI / 180;

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** Wraps an angle to within half a period of zero. */
export function wrapAngle(angle: number, period = 2 * Math.PI): number {
  return angle - period * Math.round(angle / period);
}

/** Exponential smoothing: the share of a gap that closes in `seconds`, given a half-life. */
export function dampFactor(seconds: number, halfLife: number): number {
  return 1 - 0.5 ** (seconds / halfLife);
}

/** CSS pixels from the top left of the stage. */
export interface Point {
  x: number;
  y: number;
}

type Vec3 = [number, number, number];

export const ZERO: Vec3 = [0, 0, 0];

export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (a: Vec3, by: number): Vec3 => [a[0] * by, a[1] * by, a[2] * by];
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (a: Vec3): number => Math.hypot(...a);
export const distance = (a: Vec3, b: Vec3): number => length(subtract(a, b));
export const lerp = (a: Vec3, b: Vec3, share: number): Vec3 => add(a, scale(subtract(b, a), share));
export const normalize = (a: Vec3): Vec3 => scale(a, 1 / (length(a) || 1));
export const clampLength = (a: Vec3, most: number): Vec3 => scale(a, Math.min(1, most / length(a)));

export function cross(a: Vec3, b: Vec3): Vec3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** Rotates from an animal's left, up and forward to the stage's axes. Negate `heading` to undo. */
export function rotateY([left, up, forward]: Vec3, heading: number): Vec3 {
  const [sin, cos] = [Math.sin(heading), Math.cos(heading)];
  return [left * cos + forward * sin, up, forward * cos - left * sin];
}

/** The distance between two points, as seen from above. */
export function planDistance([x0, , z0]: Vec3, [x1, , z1]: Vec3): number {
  return Math.hypot(x1 - x0, z1 - z0);
}
