const WINDOW = 2000; // ms over which the quickest arrival is remembered, once or twice over
const AHEAD = 5000; // ms by which a device's clock may outrun the page's between two readings
const BEHIND = 2000; // ms back, beyond which a stamp is from another clock rather than late
const RESET_PROOF = 3; // readings in a row that show that a clock has been reset

/** Puts a device's stamps in order, and lines its clock up with the page's. */
export class ClockSync {
  private last: { stamp: number; arrival: number } | null = null;
  private strays: number[] = [];
  private lags = { before: Infinity, now: Infinity, since: 0 };

  /** What to add to a stamp for the page's clock: the least delay that any has come with lately. */
  get lag(): number {
    return Math.min(this.lags.before, this.lags.now);
  }

  /** How a stamp stands to the last good one. `arrival` is on the page's clock. */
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
