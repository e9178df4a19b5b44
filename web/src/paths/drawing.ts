import { signal } from "@preact/signals";
import { play, rate } from "../core/playback";
import { select } from "../core/store";
import { coalesced, Stroke } from "../core/stroke";
import { tell } from "../core/toasts";
import { distance } from "../core/vectors";
import type { Animal, Join, State, Vec3 } from "../protocol";
import { onStage } from "../ui/dragging";
import type { Sketch, View } from "../view/view";
import { PAUSE, type Paced, Pacer } from "./pacing";

const SHORTEST = 0.8; // hip heights in a path
const SNAP = 2.5; // hip heights from the last path's end, within which a stroke starts there
const RUN_IN = 0.4; // seconds of the last path that are played before the next

/** How the next stroke follows the last path. */
export const join = signal<Join>("blend");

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
  private drawn = 0; // metres

  constructor(
    private readonly stage: View,
    private readonly animal: Animal,
    take: State,
    press: PointerEvent,
  ) {
    const at = onStage(press);
    let start = stage.groundAt(at);
    const end = join.value === "blend" ? take.paths.at(-1)?.points.at(-1)?.position : undefined;
    if (end && distance(end, start) < SNAP * animal.hip_height) start = this.leaving = end;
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
        this.drawn += distance(paced.ground, this.sketch.points.at(-1) ?? paced.ground);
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

  async finish(keep: boolean): Promise<void> {
    clearInterval(this.timer);
    pen.value = null;
    const long = this.drawn >= SHORTEST * this.animal.hip_height;
    if (keep && !long) tell("Drag further to draw a path.");
    const done = await this.stroke.end(keep && long);
    if (!pen.value) this.stage.showSketch(null);
    if (done?.time == null) return;
    rate.value = 1;
    play(join.value === "blend" ? done.time - RUN_IN : done.time);
    join.value = "blend";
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
