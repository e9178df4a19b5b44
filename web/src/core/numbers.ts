export const MAX_DURATION = 3600; // seconds in a take
export const RECORDING_LIMIT = MAX_DURATION - 10; // seconds into the take at which recording must stop
export const DEGREE = Math.PI / 180;

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** What is left of an angle after the nearest whole number of periods. */
export function wrapAngle(angle: number, period = 2 * Math.PI): number {
  return angle - period * Math.round(angle / period);
}

/** Such as 1:07.25. */
export function formatTime(seconds: number, decimals: number): string {
  const rounded = Number(seconds.toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${Math.floor(rounded / 60)}:${rest}`;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** The share of a gap that is closed in some seconds. */
export function dampFactor(seconds: number, halfLife: number): number {
  return 1 - 0.5 ** (seconds / halfLife);
}
