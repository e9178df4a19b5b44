import { signal } from "@preact/signals";
import { add, distance, normalize, scale, subtract, ZERO } from "../../lib/math";
import { showToast } from "../../lib/toasts";
import type { Animal, Join, State, Vec3 } from "../../net/protocol";
import { Stroke } from "../../state/edits";
import { nearestGear } from "../../state/gaits";
import { play, rate } from "../../state/playback";
import { select } from "../../state/selection";
import { state } from "../../state/store";
import { coalesced } from "../../ui/pointer";
import { type Sketch, stagePoint, type View } from "../../viewport/view";
import { FAST, MEDIUM } from "./gears";
import { PAUSE, type PathSample, SpeedMap } from "./speedMap";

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
  private readonly stroke: Stroke;
  private readonly speedMap: SpeedMap;
  private readonly sketch: Sketch = { points: [], activities: [] };
  private readonly timer = setInterval(() => this.show(), 100);
  private marks: PathSample[] = [];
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
    const place = take.paths.length ? end : ZERO;
    if (place && distance(place, start) < SNAP * animal.hip_height) start = this.leaving = place;
    else if (end) this.trace({ seconds: 0, ground: end, activity: "stand" });
    const area = stage.canvas.clientWidth * stage.canvas.clientHeight;
    this.speedMap = new SpeedMap(animal, area, at, press.timeStamp, start);
    this.stroke = new Stroke({ kind: "path", join: join.value });
    this.keep(
      end && !this.leaving ? { ...this.speedMap.last, activity: "stand" } : this.speedMap.last,
    );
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
      for (const paced of this.speedMap.follow(at, each.timeStamp, ground)) {
        if (paced.activity === "stand") this.marks = [...this.marks, paced];
        const step = distance(paced.ground, this.sketch.points.at(-1) ?? paced.ground);
        this.drawn += step;
        if (paced.activity === this.animal.gears[FAST].gait)
          [this.drawnFast, this.slowedAt] = [this.drawnFast + step, this.drawn];
        this.keep(paced);
      }
    }
    this.stroke.flush();
    this.stage.showSketch(this.sketch);
    this.show();
  }

  jump(): void {
    this.stroke.jump(this.speedMap.last.seconds);
    this.marks = [...this.marks, { ...this.speedMap.last, activity: "jump" }];
    this.show();
  }

  async finish(keep: boolean, released = performance.now()): Promise<void> {
    clearInterval(this.timer);
    pen.value = null;
    const long = this.drawn >= SHORTEST * this.animal.hip_height;
    if (keep && !long) showToast("Drag further to draw a path.");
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

  /** Ends with the pause that is being held, or adds the distance needed to brake from top gear. */
  private close(released: number): void {
    const { speedMap, animal, sketch } = this;
    const { seconds, ground } = speedMap.last;
    const runOut = BRAKING * animal.hip_height - (this.drawn - this.slowedAt);
    const behind = sketch.points.findLast((point) => distance(point, ground) > animal.hip_height);
    const stillFor = speedMap.stillFor(released);
    if (runOut > 0 && behind && stillFor < PAUSE) {
      const [x, , z] = subtract(ground, behind);
      const rest = add(ground, scale(normalize([x, 0, z]), runOut));
      const arrival = seconds + runOut / animal.gears[FAST].speed_from;
      this.keep({ seconds: arrival, ground: rest, activity: animal.gears[MEDIUM].gait });
    } else if (stillFor > LAST_PAUSE)
      this.keep({ seconds: seconds + stillFor, ground, activity: "stand" });
  }

  private keep(paced: PathSample): void {
    this.stroke.add([paced.seconds, ...paced.ground, 0, 0, 0]);
    this.trace(paced);
  }

  private trace({ ground, activity }: PathSample): void {
    this.sketch.points.push(ground);
    this.sketch.activities.push(activity);
  }

  private show(): void {
    const still = this.speedMap.stillFor(performance.now());
    const { ground, activity } = this.speedMap.last;
    const marks = this.marks;
    pen.value = { at: ground, activity: still > PAUSE ? "stand" : activity, still, marks };
  }
}
