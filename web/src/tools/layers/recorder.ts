import { signal } from "@preact/signals";
import { showToast } from "../../lib/toasts";
import type { ActStroke, Animal, State } from "../../net/protocol";
import { isOtherDialogOpen } from "../../state/devices";
import { Stroke } from "../../state/edits";
import {
  type FrameDriver,
  isAtEnd,
  looping,
  pause,
  play,
  playing,
  rate,
  seek,
  shownTime,
  time,
} from "../../state/playback";
import { frame, RECORDING_LIMIT, recording, state } from "../../state/store";
import { gripOf, type HeldPart, nameOf, TOOLS, targetOf } from "./bodyParts";
import type { Manipulator } from "./manipulator";

const COUNT = 3;
const COUNT_INTERVAL = 450; // ms for each number of the count-in
const IN_TRANSIT = 25; // ms by which samples of a still pointer are backdated, as events come late
const WELL_INSIDE = 2.5; // seconds from the take's end; a recording begun earlier stops at the end
const STILL = 0.004; // metres and radians of wand motion, under which nothing was acted
const TOO_SHORT = "Keep holding to record, and let go to stop.";
const UNMOVED = "Nothing moved, so nothing was kept. Move over the stage while it records.";
const SHORTEST = 0.25; // seconds of real time in the shortest recording that is kept
const LONGEST_TRY = 600; // seconds, after which a rehearsal starts over
const FOLLOW_THROUGH = 0.7; // seconds played back after a new clip

/** "trying" moves the animal and keeps nothing. "reviewing" plays a new clip with the wand off. */
export const phase = signal<"trying" | "counting" | "recording" | "reviewing">("trying");
export const count = signal(COUNT);
export const countsIn = signal(true);
/** Whether recording at the take's end goes back to its start. Null uses the tool's default. */
export const fromStart = signal<boolean | null>(null);

export function startsOver(held: HeldPart): boolean {
  return fromStart.value ?? !TOOLS[held.kind].standing;
}

/** Seconds in one loop. It excludes the clips' ease-out, or each loop would lengthen the next. */
function lapOf({ duration, route, actions, layers }: State): number {
  const ends = [
    (route.headings.length - 1) * route.step,
    ...actions.map((action) => action.time + action.duration),
    ...layers.flatMap(({ clips }) => clips.map((clip) => clip.start + clip.duration)),
  ];
  return Math.min(Math.max(...ends), duration);
}

interface OpenStroke {
  stroke: Stroke;
  since: number; // ms on the page's clock
  start: number; // seconds into the take
  rate: number;
  moved: boolean;
}

/** Runs one held part through trying, the count-in, recording and review. */
export class Recorder implements FrameDriver {
  private open: OpenStroke | null = null;
  private lastFrame = 0;
  private sampled = false;
  private stamp = 0;
  private counted = 0; // ms at which the count-in ends
  private first = 0; // where the recording began, in the take
  private wrap: number | null = null; // where a looping take goes back to 0
  private hasWrapped = false;
  private end = Infinity; // of the take, if the recording began well inside it
  private reviewUntil = Infinity;
  private replaced: number | null = null; // the clip that this is a retake of
  /** Whether a button or key is being held. Only then does recording go on past the take's end. */
  isHeld = false;

  constructor(
    readonly manipulator: Manipulator,
    readonly held: HeldPart,
    readonly rig: Animal,
  ) {
    phase.value = "trying";
  }

  get isBusy(): boolean {
    return phase.value === "counting" || phase.value === "recording";
  }

  /** Where a recording would begin now. */
  get start(): number {
    if (phase.value === "reviewing") return this.first;
    return isAtEnd() && startsOver(this.held) ? 0 : time.value;
  }

  /** Records the current pull, with the timestamp of the event that caused it. */
  sample(stamp: number): void {
    const { open } = this;
    [this.sampled, this.stamp] = [true, stamp];
    if (!open) return;
    const wand = this.manipulator.wand();
    open.stroke.add([Math.max((stamp - open.since) / 1000, 1e-3), ...wand]);
    open.moved ||= Math.hypot(...wand) > STILL;
  }

  /** Ends the count-in if it is due. A burst of readings may cross its end between two frames. */
  catchUp(stamp: number): void {
    if (phase.value === "counting" && stamp >= this.counted) this.countDown(stamp);
  }

  beforeFrame(now: number) {
    const shown = frame.value;
    this.manipulator.settle(
      this.lastFrame ? shown : null,
      Math.min((now - this.lastFrame) / 1000, 0.5),
    );
    this.lastFrame = now;
    // A pointer cannot act from behind a dialog.
    if (this.isBusy && !this.manipulator.wandPull && isOtherDialogOpen()) this.stop();
    if (phase.value === "reviewing") this.review();
    if (phase.value === "counting") this.countDown(now);
    if (phase.value === "recording") this.keepTime(now);
    if (phase.value === "trying") this.rehearse(now);

    // A wand that is not heard from may only be late, so it is not taken to be still.
    if (!this.sampled && !this.manipulator.wandPull)
      this.sample(Math.max(now - IN_TRANSIT, this.stamp));
    this.sampled = false;
    const [open, grip] = [this.open, gripOf(this.held, this.rig)];
    if (!open) return { hand: null, grip };
    open.stroke.flush();
    const hand = Math.max((now - open.since) / 1000, 0);
    const time = phase.value === "recording" ? this.reached(open, now) : undefined;
    return { hand, grip, time };
  }

  record(now = performance.now()): void {
    if (this.isBusy) return;
    this.first = this.start;
    pause();
    seek(this.first);
    this.replaced = replaces.value ? lastAttempt(this.held, this.rig, this.first) : null;
    this.hasWrapped = false;
    this.counted = now + (countsIn.value ? COUNT * COUNT_INTERVAL : 0);
    phase.value = "counting";
    recording.value = { name: nameOf(this.held, this.rig), start: this.first };
    this.begin("rehearse", this.first, now);
  }

  /** Stops the count-in or the recording. A recording is kept if it is `wanted` and not empty. */
  async stop(wanted = true, now = performance.now()): Promise<void> {
    const { open } = this;
    if (!this.isBusy || !open) return;
    const seconds = (now - open.since) / 1000;
    const isLong = phase.value === "recording" && seconds >= SHORTEST;
    const keep = wanted && isLong && open.moved;
    if (wanted && !keep) showToast(isLong ? UNMOVED : TOO_SHORT);
    this.sample(now);
    [this.open, this.reviewUntil, recording.value] = [null, Infinity, null];
    pause();
    phase.value = "reviewing";
    const isKept = (await open.stroke.end(keep)) && keep;
    if (phase.value !== "reviewing") return;
    seek(this.first);
    if (isKept) {
      play();
      const end = this.hasWrapped ? (state.value?.duration ?? 0) : this.reached(open, now);
      this.reviewUntil = end + FOLLOW_THROUGH;
    } else phase.value = "trying";
  }

  /** Releases the part. A recording in progress is kept. */
  leave(): void {
    this.stop();
    this.open?.stroke.end(false);
    if (phase.value === "reviewing" && this.reviewUntil < Infinity) this.rewind();
    this.open = null;
    phase.value = "trying";
  }

  private begin(kind: "rehearse" | "record", start: number, since: number): void {
    this.sample(since); // beginning one stroke ends the last
    this.open?.stroke.flush();
    const spec: ActStroke = {
      kind,
      start,
      rate: rate.value,
      until: this.wrap ?? RECORDING_LIMIT,
      wraps: this.wrap !== null && start >= SHORTEST,
      replaces: this.isBusy ? this.replaced : null,
      ...targetOf(this.held, this.rig),
    };
    this.open = { stroke: new Stroke(spec), since, start, rate: spec.rate, moved: false };
    // A clip is an offset from its first sample, so that sample is the rest pose.
    this.open.stroke.add([0, 0, 0, 0, 0, 0, 0]);
    this.manipulator.pin();
    this.sample(since);
  }

  private rehearse(now: number): void {
    const { open, held } = this;
    const moved = held.pinned && open && Math.abs(time.value - open.start) > 0.5;
    const stale = !open || moved || now - open.since > 1000 * LONGEST_TRY;
    if (stale && this.manipulator.isReady)
      this.begin("rehearse", Math.min(time.value, shownTime()), now);
  }

  private countDown(now: number): void {
    count.value = Math.min(Math.ceil((this.counted - now) / COUNT_INTERVAL), COUNT);
    if (now < this.counted) return;
    const duration = state.value?.duration ?? 0;
    this.end = this.first < duration - WELL_INSIDE ? duration : Infinity;
    const lap = state.value ? lapOf(state.value) : 0;
    this.wrap = looping.value && this.first < lap - 1 ? lap : null;
    this.begin("record", this.first, this.manipulator.wandPull ? this.counted : now);
    playing.value = true;
    phase.value = "recording";
  }

  /** Seconds into the take, at a time on the page's clock. */
  private reached({ start, since, rate }: OpenStroke, now: number): number {
    const lap = this.hasWrapped ? (this.wrap ?? 0) : 0;
    return Math.max(start + (Math.max(now - since, 0) / 1000) * rate - lap, 0);
  }

  /** A looping take is recorded once round: to its end, and on from 0 to where it began. */
  private keepTime(now: number): void {
    const { open, wrap, first } = this;
    if (!open) return;
    const reached = this.reached(open, now);
    if (this.hasWrapped) {
      if (reached >= first) this.stop();
    } else if (wrap !== null && reached >= wrap && first >= SHORTEST) {
      this.hasWrapped = true;
      this.manipulator.pin();
      recording.value = { name: nameOf(this.held, this.rig), start: 0 };
    } else if (reached >= (wrap ?? RECORDING_LIMIT) || (reached >= this.end && !this.isHeld))
      this.stop();
  }

  private review(): void {
    if (this.reviewUntil === Infinity) return;
    const over = time.value >= this.reviewUntil || isAtEnd();
    if (over && !looping.value) this.rewind();
    if (over || !playing.value || time.value < this.first) phase.value = "trying";
  }

  /** Back to where the clip began, ready for the next layer over the same stretch. */
  private rewind(): void {
    pause();
    seek(this.first);
  }
}

const SAME = 0.05; // seconds within which two clips count as starting together

/** Whether recording a part again from the same moment replaces the last attempt, or adds to it. */
export const replaces = signal(true);

/** The id of the latest clip of this part that starts at this time, and is not silenced. */
export function lastAttempt(held: HeldPart, rig: Animal, start: number): number | null {
  const { tool, leg, joint } = targetOf(held, rig);
  const layers = state.value?.layers ?? [];
  const soloing = layers.some(({ solo }) => solo);
  const clips = layers
    .filter((each) => each.tool === tool && each.leg === leg && each.joint === joint)
    .filter(({ mute, solo, weight }) => !mute && solo === soloing && weight > 0)
    .flatMap((each) => each.clips);
  return clips.findLast((clip) => Math.abs(clip.start - start) < SAME)?.id ?? null;
}
