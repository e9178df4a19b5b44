/**
 * Takes the parallax out of a line that is drawn across things of different heights.
 *
 * Seen at a slant, the point under the pointer comes nearer on top of a platform, and leaps away at
 * its far edge, so a straight drag would zigzag. So only the ends, corners and pauses of a drag are
 * taken as they were picked. Between them the pointer is read at an evenly changing height, and the
 * line is then laid on the ground.
 */

import { Line3, Plane, type Ray, Vector3 } from "three";
import { type Point, planDistance } from "../../lib/math";
import type { Vec3 } from "../../net/protocol";
import type { PathSample } from "./speedMap";

const WOBBLE = 14; // px by which a hand strays from a line that it means to be straight
const BOW = 0.03; // and the share of that line's length by which it bows
const GRAZING = 0.1; // the sine of a ray's slope under which it cannot be read on a level
// Hip heights:
const SAME = 0.3; // within which two heights are one surface
const STEP = 1.5; // the most that a line climbs onto something which was not pointed at
const STOREY = 4; // the least that it drops through a surface, to one that was

/** The height of the first surface at or under a level. */
export type HeightAt = (x: number, z: number, level: number) => number;

interface Picked extends PathSample {
  at: Point;
  ray: Ray;
}

export class Straightener {
  /** Whether any sample has been moved from where it was picked. */
  hasMoved = false;
  private readonly picks: Picked[] = [];
  /** The finished samples, up to the last corner. */
  private readonly settled: PathSample[] = [];

  constructor(
    private readonly heightAt: HeightAt,
    private readonly hip: number,
  ) {}

  /** The number of samples so far. */
  get count(): number {
    return this.picks.length;
  }

  /** Adds what the pointer picked at a pixel, whose line of sight is `ray`. */
  add(sample: PathSample, at: Point, ray: Ray): void {
    const last = this.picks.at(-1);
    this.picks.push({ ...sample, at, ray });
    if (!last) return void this.settled.push(sample);
    const newest = this.picks.length - 1;
    if (sample.ground === last.ground) {
      this.settle(newest - 1);
      this.settle(newest);
    } else this.settle(this.corner() ?? 0);
  }

  /** One sample for each that was added, at the speed that it was drawn with. */
  line(): PathSample[] {
    return [...this.settled, ...this.stretch(this.picks.length - 1)];
  }

  private settle(last: number): void {
    for (const sample of this.stretch(last)) this.settled.push(sample);
  }

  /** The sample since the last corner at which the drag bends most, if it is not straight. */
  private corner(): number | null {
    const first = this.settled.length - 1;
    const pixels = this.picks.slice(first).map(({ at }) => new Vector3(at.x, at.y));
    const [chord, foot] = [new Line3(pixels[0], pixels[pixels.length - 1]), new Vector3()];
    let furthest = { stray: WOBBLE + BOW * chord.distance(), index: null as number | null };
    pixels.forEach((pixel, index) => {
      const stray = chord.closestPointToPoint(pixel, true, foot).distanceTo(pixel);
      if (stray > furthest.stray) furthest = { stray, index: first + index };
    });
    return furthest.index;
  }

  /** The samples after the last corner, up to and with the one at `last`. */
  private stretch(last: number): PathSample[] {
    const picks = this.picks.slice(this.settled.length - 1, last + 1);
    if (picks.length < 2) return [];
    const isLevel = picks.every(({ ground }) => Math.abs(ground[1] - picks[0].ground[1]) < 1e-6);
    const places = isLevel ? picks.map(({ ground }) => ground) : this.laid(picks);
    this.hasMoved ||= !isLevel;
    let { seconds } = this.settled[this.settled.length - 1];
    return picks.slice(1).map(({ activity, ground, seconds: picked }, before) => {
      const drawn = planDistance(picks[before].ground, ground);
      const stretched = drawn ? planDistance(places[before], places[before + 1]) / drawn : 1;
      seconds += (picked - picks[before].seconds) * stretched;
      return { seconds, ground: places[before + 1], activity };
    });
  }

  private laid(picks: Picked[]): Vec3[] {
    const last = picks.length - 1;
    const [from, to] = [0, last].map((end) => new Vector3(...picks[end].ground));
    const read = picks.map(({ ray }) => readBeside(ray, from, to));
    // An end that was snapped, or picked on a wall, is off its ray. That is spread over the rest.
    const [early, late] = [from.clone().sub(read[0]), to.clone().sub(read[last])];
    const pixelsTo = ({ at }: Picked) => Math.hypot(at.x - picks[0].at.x, at.y - picks[0].at.y);
    let level = from.y;
    return picks.map((pick, index) => {
      if (index === 0 || index === last) return pick.ground;
      const share = Math.min(pixelsTo(pick) / (pixelsTo(picks[last]) || 1), 1);
      const { x, z } = read[index].add(early.clone().lerp(late, share));
      level = this.storeyAt(x, z, level, pick.ground[1]);
      return [x, level, z];
    });
  }

  /** The surface that is walked on to from `level`, unless another here was `pointed` at. */
  private storeyAt(x: number, z: number, level: number, pointed: number): number {
    const walked = this.heightAt(x, z, level + STEP * this.hip);
    const meant = this.heightAt(x, z, pointed + SAME * this.hip);
    const isThere = Math.abs(meant - pointed) < STEP * this.hip;
    return isThere && (meant > walked || meant < walked - STOREY * this.hip) ? meant : walked;
  }
}

/** Where a ray is at the height at which it passes the straight line between two points. */
function readBeside(ray: Ray, from: Vector3, to: Vector3): Vector3 {
  const beside = new Vector3();
  ray.distanceSqToSegment(from, to, undefined, beside);
  if (Math.abs(ray.direction.y) < GRAZING) return beside;
  return ray.intersectPlane(new Plane(new Vector3(0, 1, 0), -beside.y), new Vector3()) ?? beside;
}
