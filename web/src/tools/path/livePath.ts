import { computed, signal } from "@preact/signals";
import { everyFrame } from "../../lib/frameLoop";
import { planDistance } from "../../lib/math";
import { showToast, toast } from "../../lib/toasts";
import type { Animal, State, Vec3 } from "../../net/protocol";
import { connection } from "../../net/socket";
import { Stroke } from "../../state/edits";
import { type FrameDriver, pause, seek, setFrameDriver } from "../../state/playback";
import { select } from "../../state/selection";
import { animal, frame, mode, RECORDING_LIMIT, state, workspace } from "../../state/store";
import { surface } from "../../viewport/groundSurface";
import { type Sketch, type View, view } from "../../viewport/view";
import { join, pen, playNewPath, SHORTEST } from "./drawnPath";
import { gearSpeeds, PUSHES } from "./gears";
import { Lookout, type Obstacle } from "./lookout";
import { SteerTarget, type StickInput } from "./steerTarget";

const STEP = 1000 / 60; // ms between the samples of a stick's path
const STALL = 500; // ms without a frame, after which the stick is treated as released
const TRACED = 0.2; // hip heights between the points of the line on the floor
const TRAIL = 300; // points of that line that are kept
const TOP = 2.4; // Froude time units from pressing the button to the top of the jump
const SETTLED = 9.5; // time units before moving off; any fewer turn a standing jump into a run
const EDGE_CLEARANCE = 2.2; // hip heights from an edge that cannot be jumped, at which the animal pulls up
const STANDING = 0.1; // of the medium gear's speed, under which the animal is shown as standing
const CLIMBED = 1.5; // hip heights above a storey within which a walked wand steps onto a surface
const GLANCE = 45; // ms between looks at what is ahead
const RETOLD = 500; // ms of free going, after which a hold-up is told of again
const LEASH = 7; // hip heights by which the animal may be left behind...
const LAG = 0.6; // ...beyond the way that is gone in these seconds
const HELD_UP: Record<Obstacle | "lost", string> = {
  lost: "The animal has not got this far. Wait for it, or steer back.",
  edge: "That edge is too high to jump. Go round, or add a ramp.",
  wall: "Something is in the way. Steer round it.",
};

/** A stick or a touch pad steers the animal. A wand that is walked about leads it. */
export type Guide = "stick" | "walk";

/** The path that is being recorded live. There is one at most. */
export const livePath = signal<LivePath | null>(null);

let isEnding = false; // the next path starts where this one ends, which is not yet known

/** Begin a live path. Gives null if one is being made already, or the Draw tool is not ready. */
export function startLivePath(guide: Guide): LivePath | null {
  const [stage, rig, take] = [view.value, animal.value, state.value];
  const isBusy = livePath.value || isEnding || pen.value;
  if (!stage || !rig || !take || isBusy || !canSteer()) return null;
  if (take.ground && !surface.value) return null;
  livePath.value = new LivePath(guide, stage, rig, take);
  return livePath.value;
}

export function canSteer(): boolean {
  return mode.value === "draw" && workspace.value === "animate" && connection.value === "ready";
}

function whyNot(): string {
  if (connection.value !== "ready") return "the studio stopped answering";
  return workspace.value === "animate" ? "another tool was chosen" : "Sprites was opened";
}

/** Says why steering ended by itself, with any toast that the ending led to, once it can be read. */
function tellOfEnd(why: string, more: string | undefined): void {
  const tell = () => showToast(`Steering ended because ${why}. ${more ?? ""}`.trim());
  if (document.hidden) document.addEventListener("visibilitychange", tell, { once: true });
  else tell();
}

/** Where a live path starts, which is at the end of the last path. */
export function livePathStart(): { ground: Vec3; heading: number } {
  const [x = 0, y = 0, z = 0] = state.value?.route.points.slice(-3) ?? [];
  return { ground: [x, y, z], heading: state.value?.route.headings.at(-1) ?? 0 };
}

/** Records a path in real time, while the animal follows it and the camera follows the animal. */
export class LivePath implements FrameDriver {
  /** What the animal is being asked to do: a gait, "stand" or "jump". */
  readonly activity = signal("stand");
  /** Seconds for which a stick's animal has stood, once it has set off. */
  stillFor = 0;
  /** Whole seconds until standing ends the path, once that is near. Otherwise 0. */
  readonly endsIn = signal(0);
  private readonly stroke: Stroke;
  private readonly target: SteerTarget;
  private readonly lookout: Lookout;
  private readonly sketch: Sketch = { points: [], activities: [] };
  private readonly since = performance.now();
  private readonly listening = new AbortController();
  private reached = 0; // ms of the stroke that have been sampled
  private traced = 0; // ms at which the line on the floor last grew
  private stick: StickInput | null = null;
  private landing = 0; // ms of the stroke until which a jump blocks steering
  private onTheSpot = false;
  private hasJumped = false;
  private looked: {
    at: number;
    wanted: number;
    way: number | keyof typeof HELD_UP;
    steepness: number;
  } | null = null;
  private told: { why: string; at: number } | null = null;
  private level: number; // the height of the ground under the target
  private drawn = 0; // metres
  private isOver = false;

  constructor(
    readonly guide: Guide,
    private readonly stage: View,
    private readonly rig: Animal,
    private readonly take: State,
  ) {
    const { ground, heading } = livePathStart();
    this.level = ground[1];
    this.target = new SteerTarget(rig, ground, heading);
    this.lookout = new Lookout(rig, take.blocks, surface.peek());
    const gestures = guide === "walk";
    this.stroke = new Stroke({ kind: "path", join: join.value, gestures, live: true });
    if (guide === "stick") this.keep(0, ground);
    const { signal } = this.listening;
    document.addEventListener("visibilitychange", () => this.finish(true, "this tab was hidden"), {
      signal,
    });
    for (const each of [mode, workspace, connection]) {
      const stop = each.subscribe(() => canSteer() || this.finish(true, whyNot()));
      signal.addEventListener("abort", stop);
    }
    select(null);
    pause();
    setFrameDriver(this);
    stage.chase(guide === "stick" ? "trailing" : "steady");
  }

  /** Where the stick is now: right and up on the screen, each from -1 to 1. */
  push(pad: readonly [number, number] | null): void {
    this.catchUp(performance.now());
    const push = pad ? Math.min(Math.hypot(...pad), 1) : 0;
    const heading = pad ? this.stage.bearing() - Math.atan2(...pad) : 0;
    this.stick = push >= PUSHES.slow ? { heading, push } : null;
  }

  /** Where a walked wand is on the stage, with its height. `stamp` is ms on the page's clock. */
  walk(stamp: number, position: Vec3): void {
    if (this.isOver) return;
    this.reached = Math.max(stamp - this.since, this.reached);
    const [x, , z] = position;
    this.level = this.lookout.heightAt(x, z, this.level + CLIMBED * this.rig.hip_height);
    this.keep(this.reached, position);
  }

  jump(): void {
    if (!this.rig.jumps) {
      showToast("This kind of animal never jumps.");
      return;
    }
    this.catchUp(performance.now());
    if (this.isOver || this.reached < this.landing) return;
    const timeUnit = 1000 * this.target.timeScale;
    this.onTheSpot = this.guide === "stick" && !this.target.speed && !this.stick;
    this.stroke.jump((this.reached + TOP * timeUnit) / 1000);
    this.landing =
      this.reached + (this.onTheSpot ? SETTLED * timeUnit : 1000 * this.target.jumpDuration);
    this.hasJumped = true;
  }

  beforeFrame(now: number) {
    this.catchUp(now);
    const hand = Math.max(now - this.since, this.reached) / 1000;
    const time = this.take.duration + hand;
    this.stroke.flush();
    if (time >= RECORDING_LIMIT) this.finish(true, "a take can be no longer than an hour");
    return { hand, grip: null, time };
  }

  /**
   * End the path, and play it back if it is kept. Any later call does nothing. `why` is told to the
   * user, who did not ask for it to end.
   */
  async finish(keep = true, why?: string): Promise<void> {
    if (this.isOver) return;
    this.catchUp(performance.now());
    this.stick = null;
    while (this.guide === "stick" && (this.target.speed || this.reached < this.landing))
      this.step();
    this.isOver = true;
    this.listening.abort();
    livePath.value = null;
    if (mode.value !== "act") setFrameDriver(null);
    const isLong = this.hasJumped || this.drawn >= SHORTEST * this.rig.hip_height;
    const shown = toast.peek();
    if (keep && !isLong) showToast("Go further to make a path.");
    isEnding = true;
    const done = await this.stroke.end(keep && isLong);
    isEnding = false;
    const news = toast.peek() === shown ? undefined : toast.peek()?.text;
    if (why) tellOfEnd(why, news ?? (done?.time == null ? undefined : "The path is kept."));
    if (!pen.value) this.stage.showSketch(null);
    this.stage.chase(null);
    if (done?.time == null) return seek(this.take.duration);
    playNewPath(done.time);
  }

  /** Advances the target to a time on the page's clock, in fixed steps whatever the frame rate. */
  private catchUp(now: number): void {
    if (this.guide !== "stick" || this.isOver) return;
    const believed = this.reached + STALL;
    while (this.reached + STEP <= now - this.since) {
      if (this.reached > believed) this.stick = null;
      this.step();
    }
  }

  private step(): void {
    const { target } = this;
    const [isJumping, from] = [this.reached < this.landing, target.at];
    const stick = this.steered();
    if (!isJumping) target.step(STEP / 1000, stick);
    else if (!this.onTheSpot) target.leap(STEP / 1000);
    this.reached += STEP;
    // A turn or a jump can carry it into what the stick does not point at.
    const [x, , z] = target.at;
    const met = this.lookout.step([from[0], this.level, from[2]], x, z);
    const isOverGap =
      met === "edge" && isJumping && this.lookout.heightAt(x, z, this.level) < this.level;
    if (typeof met === "number") this.level = target.speed ? met : this.level;
    else if (!isOverGap) {
      target.halt(from, stick?.heading);
      this.tell(met);
    } else if (this.reached >= this.landing) this.level = this.lookout.heightAt(x, z, this.level);
    const hasBegun = this.drawn > 0 || this.hasJumped;
    this.stillFor = target.speed || isJumping || !hasBegun ? 0 : this.stillFor + STEP / 1000;
    this.activity.value = isJumping ? "jump" : this.gaitAt(target.speed);
    // On a ground, the height tells the planner which storey was taken.
    this.keep(this.reached, [target.at[0], this.take.ground ? this.level : from[1], target.at[2]]);
  }

  /** The stick, turned aside from what is in the way. It is null if the animal must brake. */
  private steered(): StickInput | null {
    const { stick, target, rig, lookout } = this;
    if (!stick) {
      this.looked = null;
      return null;
    }
    if (!this.looked || this.reached >= this.looked.at + GLANCE) {
      const from: Vec3 = [target.at[0], this.level, target.at[2]];
      const sight = target.stoppingDistance + EDGE_CLEARANCE * rig.hip_height;
      const way = this.isLost(stick.heading) ? "lost" : lookout.steer(from, stick.heading, sight);
      const isClear = typeof way === "number";
      if (!isClear) this.tell(way);
      const steepness = isClear ? lookout.steepness(from, way, sight) : 0;
      this.looked = { at: this.reached, wanted: stick.heading, way, steepness };
    }
    const { way, wanted, steepness } = this.looked;
    if (typeof way !== "number") return null;
    return { ...stick, heading: stick.heading + way - wanted, steepness };
  }

  /** Says what holds the animal up, once for as long as it goes on doing so. */
  private tell(why: keyof typeof HELD_UP): void {
    if (why !== this.told?.why || this.reached > this.told.at + RETOLD) showToast(HELD_UP[why]);
    this.told = { why, at: this.reached };
  }

  /** Whether this heading leads on, away from an animal that a ground has kept far behind. */
  private isLost(heading: number): boolean {
    const [{ at, speed }, shown] = [this.target, frame.peek()];
    if (!this.take.ground || !shown || shown.time < this.take.duration) return false;
    const age = Math.max(this.take.duration + this.reached / 1000 - shown.time, 0);
    const [x, z] = [at[0] - shown.centre[0], at[2] - shown.centre[2]];
    const isFar = Math.hypot(x, z) > LEASH * this.rig.hip_height + speed * (age + LAG);
    return isFar && x * Math.sin(heading) + z * Math.cos(heading) > 0;
  }

  private gaitAt(speed: number): string {
    const gear = this.rig.gears.findLast(({ speed_from }) => speed >= speed_from);
    return gear && speed >= STANDING * gearSpeeds(this.rig).medium ? gear.gait : "stand";
  }

  private keep(ms: number, [x, y, z]: Vec3): void {
    this.stroke.add([ms / 1000, x, y, z, 0, 0, 0]);
    const ground: Vec3 = [x, this.take.ground ? this.level : 0, z];
    const last = this.sketch.points.at(-1);
    const way = last ? planDistance(last, ground) : 0;
    if (last && way < TRACED * this.rig.hip_height) return;
    if (this.guide === "walk")
      this.activity.value = this.gaitAt((1000 * way) / (ms - this.traced || 1));
    [this.drawn, this.traced] = [this.drawn + way, ms];
    // Only the end of the line is shown, so that the cost of a frame does not grow with it.
    if (this.sketch.points.length >= TRAIL)
      for (const each of Object.values(this.sketch)) each.shift();
    this.sketch.points.push(ground);
    this.sketch.activities.push(this.activity.peek());
    this.stage.showSketch(this.sketch);
  }
}

/** Seconds of standing that end a path. */
export const IDLE_TIMEOUT = 4;
const COUNTDOWN = 3; // the last of those seconds, which are counted down

export type Driver = "keys" | "gamepad";

const lastDriven = signal<{ by: Driver; path: LivePath } | null>(null);

/** The keys or gamepad, if one is steering. Such a path ends after standing for IDLE_TIMEOUT. */
export const driver = computed(() =>
  lastDriven.value && lastDriven.value.path === livePath.value ? lastDriven.value.by : null,
);

/** The path that a driver is steering. With `begins`, one is begun if it can be. */
export function pathDrivenBy(by: Driver, begins = false): LivePath | null {
  const path = begins && startLivePath("stick");
  if (path) lastDriven.value = { by, path };
  return driver.value === by ? livePath.value : null;
}

everyFrame(() => {
  const path = livePath.value;
  if (!driver.value || !path) return;
  const left = IDLE_TIMEOUT - path.stillFor;
  path.endsIn.value = left > COUNTDOWN ? 0 : Math.ceil(left);
  if (left <= 0) path.finish(true, `the animal stood still for ${IDLE_TIMEOUT} seconds`);
});
