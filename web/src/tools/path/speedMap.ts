import { clamp, dampFactor, type Point, planDistance } from "../../lib/math";
import type { Animal, Vec3 } from "../../net/protocol";
import { FAST, gearSpeeds, MEDIUM, SLOW } from "./gears";

// Hand speeds in px a second on a laptop, so that a gait needs the same speed at any zoom.
const MEDIUM_HAND = 330;
const FAST_HAND = 850;
const LAPTOP = 850; // px: the square root of the stage's area on a laptop
const STEP = 3; // px; any less is a tremor
const SMOOTHING = 0.07; // half-life of the hand's speed, in seconds
export const PAUSE = 0.4; // seconds of stillness that make the animal stop
const STOP_TIME = 0.5; // seconds that stopping and starting take, added to a pause
const CREEP = 40; // px a second, under which a late event is a pause rather than a slow machine

export interface PathSample {
  seconds: number; // on the animal's clock
  ground: Vec3;
  activity: string;
}

/** Turns a hand's speed on the screen into the animal's speed on the ground. */
export class SpeedMap {
  private speed: number | null = null;
  private readonly size: number;
  last: PathSample;

  constructor(
    private readonly animal: Pick<Animal, "gears">,
    stageArea: number,
    private at: Point,
    private stamp: number,
    ground: Vec3,
  ) {
    this.size = clamp(Math.sqrt(stageArea) / LAPTOP, 0.75, 1.4);
    this.last = { seconds: 0, ground, activity: animal.gears[SLOW].gait };
  }

  /** Seconds for which the hand has been still. It is 0 until the first move. */
  stillFor(now: number): number {
    return this.speed === null ? 0 : (now - this.stamp) / 1000;
  }

  /** The samples that a pointer event adds. `stamp` is the event's own, in ms. */
  follow(at: Point, stamp: number, ground: Vec3): PathSample[] {
    const pixels = Math.hypot(at.x - this.at.x, at.y - this.at.y) / this.size;
    if (pixels < STEP) return [];
    const seconds = Math.max((stamp - this.stamp) / 1000, 1e-4);
    const hand = pixels / seconds;
    const added = hand < CREEP ? this.rest(stamp) : [];
    const from = this.speed ?? Math.min(hand, MEDIUM_HAND);
    this.speed = from + (hand - from) * dampFactor(seconds, SMOOTHING);
    const gear = this.speed < MEDIUM_HAND ? SLOW : this.speed < FAST_HAND ? MEDIUM : FAST;
    this.last = {
      seconds:
        this.last.seconds + planDistance(ground, this.last.ground) / this.speedFor(this.speed),
      ground,
      activity: this.animal.gears[gear].gait,
    };
    [this.at, this.stamp] = [at, stamp];
    return [...added, this.last];
  }

  /** The pause, if there has been one up to now. */
  rest(now: number): PathSample[] {
    const seconds = this.stillFor(now);
    if (seconds < PAUSE) return [];
    this.last = {
      ...this.last,
      seconds: this.last.seconds + seconds + STOP_TIME,
      activity: "stand",
    };
    return [this.last];
  }

  /** Maps hand speed to m/s. It is steep between gears, so the gait drawn is the gait played. */
  private speedFor(hand: number): number {
    const { medium, fast } = gearSpeeds(this.animal);
    const knots = [
      [0, 0.25 * medium],
      [0.3 * MEDIUM_HAND, 0.5 * medium],
      [0.95 * MEDIUM_HAND, 0.78 * medium],
      [1.05 * MEDIUM_HAND, 1.18 * medium],
      [0.95 * FAST_HAND, 0.8 * fast],
      [1.05 * FAST_HAND, 1.25 * fast],
      [2.5 * FAST_HAND, 1.7 * fast],
    ];
    const next = knots.findIndex(([speed]) => speed > hand);
    if (next < 0) return knots[knots.length - 1][1];
    const [[x0, y0], [x1, y1]] = [knots[next - 1], knots[next]];
    return y0 + ((y1 - y0) * (hand - x0)) / (x1 - x0);
  }
}
