/** A quality level for frames in which everything moves. A still frame is always drawn at BEST. */
export interface Quality {
  /** Whether the whole frame is antialiased, or only the region round the animal. */
  smooth: boolean;
  /** The most pixels drawn to each CSS pixel. */
  ratio: number;
  /** The frame time above which the next level down is used. Resolution is lowered last. */
  maxFrameMs: number;
}

const QUALITIES: Quality[] = [
  { smooth: true, ratio: 2, maxFrameMs: 36 },
  { smooth: true, ratio: 1.4, maxFrameMs: 36 },
  { smooth: false, ratio: 1, maxFrameMs: 90 },
  { smooth: false, ratio: 0.75, maxFrameMs: 140 },
  { smooth: false, ratio: 0.55, maxFrameMs: Infinity },
];
const NO_GPU = 2; // the best level that is tried with software rendering
const SAMPLE = 9; // frames whose median time is judged

export const BEST = QUALITIES[0];

/** Chooses a quality level from how long frames take. */
export class AdaptiveQuality {
  private level: number;
  private readonly best: number;
  private intervals: number[] = [];
  private easy = 0; // samples in a row with time to spare
  private needed = 4; // easy samples needed before a better level is tried

  constructor(isSoftware: boolean) {
    this.level = this.best = isSoftware ? NO_GPU : 0;
  }

  get quality(): Quality {
    return QUALITIES[this.level];
  }

  /** Records the ms that a full redraw took. */
  record(interval: number): void {
    if (this.intervals.push(interval) < SAMPLE) return;
    const median = this.intervals.sort((a, b) => a - b)[SAMPLE >> 1];
    this.intervals = [];
    const hasRoom = this.level > this.best && median < 0.55 * QUALITIES[this.level - 1].maxFrameMs;
    this.easy = hasRoom ? this.easy + 1 : 0;
    if (median > this.quality.maxFrameMs) {
      this.level += 1;
    } else if (this.easy >= this.needed) {
      // Each try waits longer than the last, so it cannot flicker between two levels.
      [this.level, this.easy, this.needed] = [this.level - 1, 0, 3 * this.needed];
    }
  }
}
