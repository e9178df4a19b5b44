/** A way to draw a picture that is all moving. One that is still is always drawn at its best. */
export interface Quality {
  /** Whether every edge is smoothed, or only those about the animal. */
  smooth: boolean;
  /** The most pixels drawn to each CSS pixel. */
  ratio: number;
  /** The ms between frames past which the next grade is better. Blur is the last resort. */
  maxFrameMs: number;
}

const QUALITIES: Quality[] = [
  { smooth: true, ratio: 2, maxFrameMs: 36 },
  { smooth: true, ratio: 1.4, maxFrameMs: 36 },
  { smooth: false, ratio: 1, maxFrameMs: 90 },
  { smooth: false, ratio: 0.75, maxFrameMs: 140 },
  { smooth: false, ratio: 0.55, maxFrameMs: Infinity },
];
const NO_GPU = 2; // the best grade that is tried in software
const SAMPLE = 9; // frames that are judged together

export const BEST = QUALITIES[0];

/** Chooses a grade from how long frames take. */
export class AdaptiveQuality {
  private level: number;
  private readonly best: number;
  private intervals: number[] = [];
  private easy = 0; // samples in a row with time to spare
  private needed = 4; // of those, before a better grade is tried

  constructor(isSoftware: boolean) {
    this.level = this.best = isSoftware ? NO_GPU : 0;
  }

  get quality(): Quality {
    return QUALITIES[this.level];
  }

  /** Count the ms that a whole, moving picture took. */
  record(interval: number): void {
    if (this.intervals.push(interval) < SAMPLE) return;
    const median = this.intervals.sort((a, b) => a - b)[SAMPLE >> 1];
    this.intervals = [];
    const hasRoom = this.level > this.best && median < 0.55 * QUALITIES[this.level - 1].maxFrameMs;
    this.easy = hasRoom ? this.easy + 1 : 0;
    if (median > this.quality.maxFrameMs) {
      this.level += 1;
    } else if (this.easy >= this.needed) {
      // Each try waits longer than the last, so it cannot flicker between two grades.
      [this.level, this.easy, this.needed] = [this.level - 1, 0, 3 * this.needed];
    }
  }
}
