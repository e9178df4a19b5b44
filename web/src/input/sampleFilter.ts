import { add, clamp, subtract, ZERO } from "../lib/math";
import type { Quat, Reading, Vec3 } from "../net/protocol";

const WINDOW = 2000; // ms; the least delay is taken over the last one to two of these windows
const AHEAD = 5000; // ms by which a device's clock may outrun the page's between two readings
const BEHIND = 2000; // ms back, beyond which a stamp is from another clock rather than late
const RESET_PROOF = 3; // readings in a row that show that a clock has been reset

/** Puts a device's stamps in order, and lines its clock up with the page's. */
export class ClockSync {
  private last: { stamp: number; arrival: number } | null = null;
  private strays: number[] = [];
  private lags = { before: Infinity, now: Infinity, since: 0 };

  /** The ms to add to a stamp to get the page's clock: the least delay of any recent reading. */
  get lag(): number {
    return Math.min(this.lags.before, this.lags.now);
  }

  /** Classifies a stamp against the last good one. `arrival` is in ms on the page's clock. */
  admit(stamp: number, arrival: number): "next" | "same" | "stale" | "reset" {
    const { last } = this;
    const gap = last ? stamp - last.stamp : 1;
    const isStray = last && (gap < -BEHIND || gap > arrival - last.arrival + AHEAD);
    if (isStray) {
      const step = stamp - (this.strays.at(-1) ?? Infinity);
      this.strays = step > 0 && step < AHEAD ? [...this.strays, stamp] : [stamp];
      if (this.strays.length < RESET_PROOF) return "stale";
      this.lags = { before: Infinity, now: Infinity, since: arrival };
    } else if (gap <= 0) return gap ? "stale" : "same";

    if (arrival - this.lags.since > WINDOW) {
      this.lags = { before: this.lags.now, now: Infinity, since: arrival };
    }
    this.lags.now = Math.min(this.lags.now, arrival - stamp);
    [this.last, this.strays] = [{ stamp, arrival }, []];
    return isStray ? "reset" : "next";
  }
}

const SPEED_CUTOFF = 2; // Hz
const JUMP_PROOF = 3; // readings for which an outlier is rejected before it is accepted

function gap(a: readonly number[], b: readonly number[]): number {
  return Math.hypot(...a.map((value, axis) => value - b[axis]));
}

function towards<T extends number[]>(from: T, to: T, cutoff: number, seconds: number): T {
  const share = 1 - Math.exp(-2 * Math.PI * cutoff * seconds);
  return from.map((value, axis) => value + share * (to[axis] - value)) as T;
}

/** The One Euro filter: a low pass that opens with speed, to be steady at rest and prompt in motion. */
class OneEuro<T extends number[]> {
  private state: { raw: T; value: T; velocity: T } | null = null;

  /** The cutoff is `resting` Hz, plus `opening` Hz for each unit a second of speed. */
  constructor(
    private readonly resting: number,
    private readonly opening: number,
  ) {}

  next(raw: T, seconds: number): T {
    const { state } = this;
    if (!state) this.state = { raw, value: raw, velocity: raw.map(() => 0) as T };
    else if (seconds > 0) {
      const rate = raw.map((value, axis) => (value - state.raw[axis]) / seconds) as T;
      const velocity = towards(state.velocity, rate, SPEED_CUTOFF, seconds);
      const cutoff = this.resting + this.opening * Math.hypot(...velocity);
      this.state = { raw, velocity, value: towards(state.value, raw, cutoff, seconds) };
    }
    return this.state?.value ?? raw;
  }
}

/** Rejects a jump that no hand could make, as when a tracker confuses its markers. */
class OutlierGate<T extends number[]> {
  last: T | null = null;
  private doubts = 0;

  /** The largest accepted step is `slack`, plus `speed` times the seconds since the last value. */
  constructor(
    private readonly slack: number,
    private readonly speed: number,
  ) {}

  /** Returns the value to use. If a lasting jump is now accepted, `leaptFrom` is the old value. */
  next(value: T, seconds: number): { value: T; leaptFrom: T | null } {
    const { last } = this;
    const leaps = last && gap(value, last) > this.slack + this.speed * seconds;
    if (leaps && ++this.doubts <= JUMP_PROOF) return { value: last, leaptFrom: null };
    [this.last, this.doubts] = [value, 0];
    return { value, leaptFrom: leaps ? last : null };
  }
}

const FURTHEST = 10_000; // metres
const BUTTONS = ["act", "camera", "menu", "jump"] as const;

/** A reading that has been checked and filtered. Its stamp is still on the device's clock. */
export type Pose = Required<Reading>;

function areNumbers(values: unknown, count: number): boolean {
  return Array.isArray(values) && values.length === count && values.every(Number.isFinite);
}

function isSound({ stamp, position, orientation, pad }: Reading): boolean {
  return (
    Number.isFinite(stamp) &&
    (!position || (areNumbers(position, 3) && Math.hypot(...position) < FURTHEST)) &&
    (!orientation ||
      (areNumbers(orientation, 4) && Math.abs(Math.hypot(...orientation) - 1) < 0.5)) &&
    (!pad || areNumbers(pad, 2))
  );
}

function normalised(turn: Quat, near: Quat | null): Quat {
  const agrees = !near || turn.reduce((sum, part, axis) => sum + part * near[axis], 0) >= 0;
  const size = Math.hypot(...turn) * (agrees ? 1 : -1);
  return turn.map((part) => part / size) as Quat;
}

/** Checks and filters one unbroken run of a device's readings. */
export class SampleFilter {
  readonly clock = new ClockSync();
  private last: Pose | null = null;
  private readonly places = new OutlierGate<Vec3>(0.5, 10);
  private readonly turns = new OutlierGate<Quat>(0.8, 12); // a quaternion moves at half the angle's rate
  private readonly place = new OneEuro<Vec3>(1, 25);
  private readonly turn = new OneEuro<Quat>(1, 14);
  private shift = ZERO;

  /** Unless positions are `absolute`, a lasting jump is subtracted so that motion stays smooth. */
  constructor(private readonly absolute = false) {}

  /** Returns null for an unusable reading. After "reset", the device needs a new SampleFilter. */
  next(reading: Reading, arrival: number): Pose | "reset" | null {
    if (!isSound(reading)) return null;
    const { last } = this;
    const order = this.clock.admit(reading.stamp, arrival);
    if (order === "reset") return order;
    // A button may change between two measurements, under the stamp of the first.
    const isNews = BUTTONS.some((name) => !!reading[name] !== last?.[name]);
    if (order === "stale" || (order === "same" && !isNews)) return null;

    const seconds = (reading.stamp - (last ?? reading).stamp) / 1000;
    // A wand that loses tracking in the middle of a stroke keeps its last pose.
    const kept = reading.act && last?.act ? last : null;
    const { position, orientation, pad } = reading;
    this.last = {
      stamp: reading.stamp,
      position: position ? this.placed(position, seconds) : (kept?.position ?? null),
      orientation: orientation ? this.turned(orientation, seconds) : (kept?.orientation ?? null),
      pad: pad ? [clamp(pad[0], -1, 1), clamp(pad[1], -1, 1)] : null,
      act: !!reading.act,
      camera: !!reading.camera,
      menu: !!reading.menu,
      jump: !!reading.jump,
    };
    return this.last;
  }

  private placed(position: Vec3, seconds: number): Vec3 {
    const { value, leaptFrom } = this.places.next(position, seconds);
    if (leaptFrom && !this.absolute) this.shift = add(this.shift, subtract(leaptFrom, value));
    return this.place.next(add(value, this.shift), seconds);
  }

  private turned(orientation: Quat, seconds: number): Quat {
    const { value } = this.turns.next(normalised(orientation, this.turns.last), seconds);
    return normalised(this.turn.next(value, seconds), null);
  }
}
