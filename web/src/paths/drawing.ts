import { signal } from "@preact/signals";
import { nearestGear } from "../core/gaits";
import { select } from "../core/selection";
import { state } from "../core/store";
import { coalesced, Stroke } from "../core/stroke";
import { tell } from "../core/toasts";
import { add, distance, scale, subtract, unit, ZERO } from "../core/vectors";
import type { Animal, State, Vec3 } from "../protocol";
import { onStage } from "../ui/dragging";
import type { Sketch, View } from "../view/view";
import { join, playNewPath, SHORTEST } from "./finishing";
import { FAST, MEDIUM } from "./gears";
import { PAUSE, type Paced, Pacer } from "./pacing";

const SNAP = 2.5; // hip heights from the last path's end, within which a stroke starts there
const BRAKING = 3; // hip heights in which the fast gear comes to a stop
const MEANT = 3; // hip heights of line drawn fast, beyond which that was no accident
const LAST_PAUSE = 0.8; // seconds; any less is only the hand getting ready to let go

/** The tip of the line being drawn, and the jumps and pauses marked on it so far. */
export const pen = signal<{ at: Vec3; activity: string; still: number; marks: Paced[] } | null>(
  null,
);

/** One drag on the floor, from the moment that it is more than a click. */
export class Drawing {
  private readonly stroke: Stroke;
  private readonly pacer: Pacer;
  private readonly sketch: Sketch = { points: [], activities: [] };
  private readonly timer = setInterval(() => this.show(), 100);
  private marks: Paced[] = [];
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
    const at = onStage(press);
    let start = stage.groundAt(at);
    const end = join.value === "blend" ? take.paths.at(-1)?.points.at(-1)?.position : undefined;
    const place = take.paths.length ? end : ZERO;
    if (place && distance(place, start) < SNAP * animal.hip_height) start = this.leaving = place;
    else if (end) this.trace({ seconds: 0, ground: end, activity: "stand" });
    const area = stage.canvas.clientWidth * stage.canvas.clientHeight;
    this.pacer = new Pacer(animal, area, at, press.timeStamp, start);
    this.stroke = new Stroke({ kind: "path", join: join.value });
    this.keep(end && !this.leaving ? { ...this.pacer.last, activity: "stand" } : this.pacer.last);
    select(null);
  }

  move(event: PointerEvent): void {
    for (const each of coalesced(event)) {
      const at = onStage(each);
      let ground = this.stage.groundAt(at);
      // A hand that starts on the animal's back points at the floor behind it.
      if (this.leaving && distance(this.leaving, ground) < SNAP * this.animal.hip_height) {
        ground = this.leaving;
      } else this.leaving = null;
      for (const paced of this.pacer.follow(at, each.timeStamp, ground)) {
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
    this.stroke.jump(this.pacer.last.seconds);
    this.marks = [...this.marks, { ...this.pacer.last, activity: "jump" }];
    this.show();
  }

  async finish(keep: boolean, released = performance.now()): Promise<void> {
    clearInterval(this.timer);
    pen.value = null;
    const long = this.drawn >= SHORTEST * this.animal.hip_height;
    if (keep && !long) tell("Drag further to draw a path.");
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
      tell(`There was no room to reach a ${gait}. Try a longer, straighter sweep.`);
    }
    playNewPath(done.time);
  }

  /** End with the pause that the hand is holding, or with room to pull up from the fast gear. */
  private close(released: number): void {
    const { pacer, animal, sketch } = this;
    const { seconds, ground } = pacer.last;
    const runOut = BRAKING * animal.hip_height - (this.drawn - this.slowedAt);
    const behind = sketch.points.findLast((point) => distance(point, ground) > animal.hip_height);
    const stillFor = pacer.stillFor(released);
    if (runOut > 0 && behind && stillFor < PAUSE) {
      const [x, , z] = subtract(ground, behind);
      const rest = add(ground, scale(unit([x, 0, z]), runOut));
      const arrival = seconds + runOut / animal.gears[FAST].speed_from;
      this.keep({ seconds: arrival, ground: rest, activity: animal.gears[MEDIUM].gait });
    } else if (stillFor > LAST_PAUSE)
      this.keep({ seconds: seconds + stillFor, ground, activity: "stand" });
  }

  private keep(paced: Paced): void {
    this.stroke.add([paced.seconds, ...paced.ground, 0, 0, 0]);
    this.trace(paced);
  }

  private trace({ ground, activity }: Paced): void {
    this.sketch.points.push(ground);
    this.sketch.activities.push(activity);
  }

  private show(): void {
    const still = this.pacer.stillFor(performance.now());
    const { ground, activity } = this.pacer.last;
    const marks = this.marks;
    pen.value = { at: ground, activity: still > PAUSE ? "stand" : activity, still, marks };
  }
}
