const SPEED_CUTOFF = 2; // Hz
const JUMP_PROOF = 3; // readings after which a leap is believed

function gap(a: readonly number[], b: readonly number[]): number {
  return Math.hypot(...a.map((value, axis) => value - b[axis]));
}

function towards<T extends number[]>(from: T, to: T, cutoff: number, seconds: number): T {
  const share = 1 - Math.exp(-2 * Math.PI * cutoff * seconds);
  return from.map((value, axis) => value + share * (to[axis] - value)) as T;
}

/** The One Euro filter: a low pass that opens with speed, to be steady at rest and prompt in motion. */
export class OneEuro<T extends number[]> {
  private state: { raw: T; value: T; velocity: T } | null = null;

  /** The cutoff is `resting` Hz, and `opening` more for each unit a second. */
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

/** Holds back a leap that no hand could make, such as when a tracker mistakes its markers. */
export class OutlierGate<T extends number[]> {
  last: T | null = null;
  private doubts = 0;

  /** A step may be `slack`, and `speed` more for each second. */
  constructor(
    private readonly slack: number,
    private readonly speed: number,
  ) {}

  /** The value to use; and, if a leap has lasted and is now believed, the value before it. */
  next(value: T, seconds: number): { value: T; leaptFrom: T | null } {
    const { last } = this;
    const leaps = last && gap(value, last) > this.slack + this.speed * seconds;
    if (leaps && ++this.doubts <= JUMP_PROOF) return { value: last, leaptFrom: null };
    [this.last, this.doubts] = [value, 0];
    return { value, leaptFrom: leaps ? last : null };
  }
}
