/** Places on the take's route, and the times at which the animal is at them. */

import { clamp, distance, dot, lerp, subtract } from "../lib/math";
import type { PathState, Route, State, Vec3 } from "../net/protocol";

const STILL = 3e-4; // metres: a few times the rounding of a route's points
// When a spot is looked for, these are added to the metres between it and a place on the route.
const PER_METRE_ALONG = 0.1; // for being further along the path than expected, or less far
const FACING_AWAY = 1; // hip heights, for facing the opposite way
const NOT_STANDING = 0.5; // hip heights, for moving where the animal used to stand

export function pointOf(route: Route, index: number): Vec3 {
  const first = 3 * clamp(index, 0, route.headings.length - 1);
  return [route.points[first], route.points[first + 1], route.points[first + 2]];
}

/** The ground under the animal at a time. */
export function routeAt(route: Route, seconds: number): Vec3 {
  const index = seconds / route.step;
  const low = Math.floor(index);
  return lerp(pointOf(route, low), pointOf(route, low + 1), index - low);
}

export function headingAt({ headings, step }: Route, seconds: number): number {
  return headings[clamp(Math.round(seconds / step), 0, headings.length - 1)];
}

/** Whether the take cuts between two of the route's points, so that no line joins them. */
export function isCut({ route, cuts }: State, from: number, to: number): boolean {
  return cuts.some((time) => from - 0.01 <= time / route.step && time / route.step <= to + 0.01);
}

/** When the animal comes to where it is at a time, and when it leaves. */
function stayAround({ route, duration }: State, seconds: number): [number, number] {
  const [here, count] = [routeAt(route, seconds), route.headings.length];
  const isHere = (index: number) => distance(pointOf(route, index), here) < STILL;
  let last = Math.min(Math.floor(seconds / route.step), count - 1);
  let first = last + 1;
  while (first > 0 && isHere(first - 1)) first--;
  while (last + 1 < count && isHere(last + 1)) last++;
  const leaves = last === count - 1 ? duration : last * route.step;
  return [Math.min(first * route.step, seconds), Math.max(leaves, seconds)];
}

/** The seconds that are a path's: the link that leads to it, itself, and any stop at its end. */
export function spanOf(take: State, index: number): [number, number] {
  const begins = (at: number) => {
    const [before, path] = [take.paths[at - 1], take.paths[at]];
    if (!before || !path) return before ? take.duration : 0;
    if (path.join === "separate") return path.start;
    return Math.min(stayAround(take, before.end)[1], path.start);
  };
  return [begins(index), begins(index + 1)];
}

export function pathAt(take: State, seconds: number): PathState | undefined {
  return take.paths.find((_, index) => seconds < spanOf(take, index)[1]) ?? take.paths.at(-1);
}

/**
 * A place on a path. It has no time, since most edits change when the animal gets there. The
 * heading and the share tell apart the passes of a route that comes to one place twice.
 */
export interface Spot {
  position: Vec3;
  heading: number;
  /** Of the path's length, with its link. */
  share: number;
  /** Seconds for which the animal has stood there. */
  wait: number;
}

/** The steps between the route's points on a path, and the metres that they add up to. */
function stepsOf(take: State, path: PathState) {
  const { route } = take;
  const [start, end] = spanOf(take, take.paths.indexOf(path));
  const steps = [];
  let length = 0;
  for (let index = Math.floor(start / route.step); index * route.step < end; index++) {
    if (isCut(take, index, index + 1)) continue;
    const [from, to] = [pointOf(route, index), pointOf(route, index + 1)];
    steps.push({ time: index * route.step, from, to, along: length });
    length += distance(from, to);
  }
  return { steps, length, start, end };
}

export function spotAt(take: State, path: PathState, seconds: number): Spot {
  const { steps, length } = stepsOf(take, path);
  return {
    position: routeAt(take.route, seconds),
    heading: headingAt(take.route, seconds),
    share: (steps.findLast(({ time }) => time <= seconds)?.along ?? 0) / (length || 1),
    wait: seconds - stayAround(take, seconds)[0],
  };
}

/** When the animal is at a spot, or nearest to it if the path has been bent away from it. */
export function timeOf(take: State, path: PathState, spot: Spot, hipHeight: number): number {
  const { route } = take;
  const { steps, length, start, end } = stepsOf(take, path);
  let best = { cost: Infinity, seconds: start };
  for (const { time, from, to, along } of steps) {
    const way = subtract(to, from);
    const share = clamp(dot(subtract(spot.position, from), way) / (dot(way, way) || 1), 0, 1);
    const turn = (1 - Math.cos(headingAt(route, time) - spot.heading)) / 2;
    const hasLeft = spot.wait > route.step && distance(from, to) >= STILL;
    const cost =
      distance(lerp(from, to, share), spot.position) +
      PER_METRE_ALONG * Math.abs(along + share * distance(from, to) - spot.share * length) +
      hipHeight * (FACING_AWAY * turn + (hasLeft ? NOT_STANDING : 0));
    if (cost < best.cost) best = { cost, seconds: time + share * route.step };
  }
  const [arrives, leaves] = stayAround(take, best.seconds);
  return clamp(Math.min(arrives + spot.wait, leaves), start, end);
}
