import { signal } from "@preact/signals";
import {
  add,
  distance,
  normalize,
  type Point,
  planDistance,
  scale,
  subtract,
} from "../../lib/math";
import { showToast } from "../../lib/toasts";
import type { Animal, Join, State, Vec3 } from "../../net/protocol";
import { Stroke } from "../../state/edits";
import { nearestGear } from "../../state/gaits";
import { play, rate } from "../../state/playback";
import { pointOf } from "../../state/route";
import { select } from "../../state/selection";
import { state } from "../../state/store";
import { coalesced } from "../../ui/pointer";
import { heightAt } from "../../viewport/terrain";
import { stagePoint, type View } from "../../viewport/view";
import { FAST, MEDIUM } from "./gears";
import { PAUSE, type PathSample, SpeedMap } from "./speedMap";
import { Straightener } from "./straightener";

export const SHORTEST = 0.8; // hip heights: the shortest drawn or steered path that is kept
const RUN_IN = 0.4; // seconds of the last path that are played before the next

/** How the next stroke follows the last path. */
export const join = signal<Join>("blend");

/** Play a new path that starts at some seconds into the take. The next one will continue it. */
export function playNewPath(start: number): void {
  rate.value = 1;
  play(join.value === "blend" ? start - RUN_IN : start);
  join.value = "blend";
}

const SNAP = 2.5; // hip heights from the last path's end, within which a stroke starts there
const BRAKING = 3; // hip heights in which the fast gear comes to a stop
const MEANT = 3; // hip heights drawn fast, beyond which the user meant the fast gait
const LAST_PAUSE = 0.8; // seconds; a shorter pause before the release is not kept

/** The tip of the line being drawn, and the jumps and pauses marked on it so far. */
export const pen = signal<{
  at: Vec3;
  activity: string;
  still: number;
  marks: PathSample[];
} | null>(null);

/** Records a path from one drag on the floor. */
export class DrawnPath {
  private stroke: Stroke;
  private readonly speedMap: SpeedMap;
  private readonly straightener: Straightener;
  /** The end of the last path, if the line is linked to it from afar. */
  private readonly link: PathSample[] = [];
  private line: PathSample[] = [];
  private readonly timer = setInterval(() => this.show(), 100);
  /** The pauses and jumps, each at the index of a sample. */
  private readonly marks: { index: number; activity: "stand" | "jump" }[] = [];
  private leaving: Vec3 | null = null;
  // Metres of line: in all, drawn fast, and up to the end of the last fast part.
  private drawn = 0;
  private drawnFast = 0;
  private slowedAt = -Infinity;

  constructor(
    private readonly stage: View,
    private readonly animal: Animal,
    take: State,
    press: PointerEvent,
  ) {
    const at = stagePoint(press);
    let start = stage.groundAt(at);
    const end = join.value === "blend" ? take.paths.at(-1)?.points.at(-1)?.position : undefined;
    const place = take.paths.length ? end : pointOf(take.route, 0);
    if (place && distance(place, start) < SNAP * animal.hip_height) start = this.leaving = place;
    else if (end) this.link.push({ seconds: 0, ground: end, activity: "stand" });
    const area = stage.canvas.clientWidth * stage.canvas.clientHeight;
    this.speedMap = new SpeedMap(animal, area, at, press.timeStamp, start);
    this.stroke = new Stroke({ kind: "path", join: join.value });
    this.straightener = new Straightener(
      (x, z, level) => heightAt(take.blocks, x, z, level),
      animal.hip_height,
    );
    const { last } = this.speedMap;
    this.keep(end && !this.leaving ? { ...last, activity: "stand" } : last, at);
    this.line = this.straightener.line();
    select(null);
  }

  move(event: PointerEvent): void {
    for (const each of coalesced(event)) {
      const at = stagePoint(each);
      let ground = this.stage.groundAt(at);
      // A drag that starts on the animal's back points at the floor behind it, so hold the start.
      if (this.leaving && distance(this.leaving, ground) < SNAP * this.animal.hip_height) {
        ground = this.leaving;
      } else this.leaving = null;
      let before = this.speedMap.last.ground;
      for (const paced of this.speedMap.follow(at, each.timeStamp, ground)) {
        if (paced.activity === "stand") {
          this.marks.push({ index: this.straightener.count, activity: "stand" });
        }
        const step = planDistance(paced.ground, before);
        before = paced.ground;
        this.drawn += step;
        if (paced.activity === this.animal.gears[FAST].gait)
          [this.drawnFast, this.slowedAt] = [this.drawnFast + step, this.drawn];
        this.keep(paced, at);
      }
    }
    this.stroke.flush();
    this.line = this.straightener.line();
    const shown = [...this.link, ...this.line];
    this.stage.showSketch({
      points: shown.map(({ ground }) => ground),
      activities: shown.map(({ activity }) => activity),
    });
    this.show();
  }

  jump(): void {
    this.stroke.jump(this.speedMap.last.seconds);
    this.marks.push({ index: this.line.length - 1, activity: "jump" });
    this.show();
  }

  async finish(keep: boolean, released = performance.now()): Promise<void> {
    clearInterval(this.timer);
    pen.value = null;
    const long = this.drawn >= SHORTEST * this.animal.hip_height;
    if (keep && !long) showToast("Drag further to draw a path.");
    if (keep && long && this.straightener.hasMoved) this.resend();
    this.close(released);
    const done = await this.stroke.end(keep && long);
    if (!pen.value) this.stage.showSketch(null);
    if (done?.time == null) return;
    const { time } = done;
    const isFast = state.value?.gaits.some(
      ({ name, end }) => nearestGear(name) === FAST && end > time,
    );
    if (!done.note && !isFast && this.drawnFast > MEANT * this.animal.hip_height) {
      const { gait } = this.animal.gears[FAST];
      showToast(`There was no room to reach a ${gait}. Try a longer, straighter sweep.`);
    }
    playNewPath(done.time);
  }

  /** Samples are sent as they are picked, so that none can be lost. This sends the final line. */
  private resend(): void {
    this.stroke.end(false);
    this.stroke = new Stroke({ kind: "path", join: join.value });
    for (const sample of this.line) this.send(sample);
    for (const { index, activity } of this.marks) {
      if (activity === "jump") this.stroke.jump(this.line[index].seconds);
    }
  }

  /** Ends with the pause that is being held, or adds the distance needed to brake from top gear. */
  private close(released: number): void {
    const { speedMap, animal, line } = this;
    const { seconds, ground } = line[line.length - 1];
    const runOut = BRAKING * animal.hip_height - (this.drawn - this.slowedAt);
    const behind = line.findLast((each) => planDistance(each.ground, ground) > animal.hip_height);
    const stillFor = speedMap.stillFor(released);
    if (runOut > 0 && behind && stillFor < PAUSE) {
      const [x, , z] = subtract(ground, behind.ground);
      const rest = add(ground, scale(normalize([x, 0, z]), runOut));
      const arrival = seconds + runOut / animal.gears[FAST].speed_from;
      this.send({ seconds: arrival, ground: rest, activity: animal.gears[MEDIUM].gait });
    } else if (stillFor > LAST_PAUSE)
      this.send({ seconds: seconds + stillFor, ground, activity: "stand" });
  }

  private keep(paced: PathSample, at: Point): void {
    this.send(paced);
    this.straightener.add(paced, at, this.stage.rayAt(at));
  }

  private send({ seconds, ground }: PathSample): void {
    this.stroke.add([seconds, ...ground, 0, 0, 0]);
  }

  private show(): void {
    const still = this.speedMap.stillFor(performance.now());
    const { ground, activity } = this.speedMap.last;
    const marks = this.marks.map(({ index, activity }) => ({ ...this.line[index], activity }));
    pen.value = { at: ground, activity: still > PAUSE ? "stand" : activity, still, marks };
  }
}
