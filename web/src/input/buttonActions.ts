import { signal } from "@preact/signals";
import { add, length, scale, subtract, ZERO } from "../lib/math";
import type { Vec3 } from "../net/protocol";
import type { Device } from "../state/devices";
import { TOOLS, type ToolKind } from "../tools/layers/bodyParts";
import type { Recorder } from "../tools/layers/recorder";
import { type LivePath, livePath, livePathStart, startLivePath } from "../tools/path/livePath";
import { cameraMode, type View } from "../viewport/view";
import { commands } from "./commands";
import {
  Clutch,
  entryAt,
  forwardOf,
  headingOf,
  menuPlace,
  motionSince,
  pullOf,
  roomToStage,
  type ScreenAxes,
  screenAxesOf,
  stickOf,
} from "./motion";
import type { Pose } from "./sampleFilter";

/** Metres of path for each metre that a wand is carried. */
export const roomScale = signal(1);

/** Records a path while the act button is held. A wand with no position steers it instead. */
export class PathDrag {
  /** The wand's place on the stage. Its y is the rise above the height at which it began. */
  tip: Vec3 | null = null;
  private readonly path: LivePath | null;
  private readonly clutch: Clutch;
  private readonly screen: ScreenAxes; // fixed at the start, so camera moves do not bend the path
  private readonly start = livePathStart().ground;
  private readonly scale = roomScale.value;
  private stamp: number; // of the path's end, on the page's clock
  private last: Pose;

  constructor(
    stage: View,
    private readonly device: Device,
    private readonly first: Pose,
    private readonly heading: number,
  ) {
    this.screen = screenAxesOf(stage);
    this.path = startLivePath(first.position ? "walk" : "stick");
    this.clutch = new Clutch(first);
    [this.stamp, this.last] = [performance.now(), first];
    this.follow(first);
  }

  get isOver(): boolean {
    return !this.path || livePath.value !== this.path;
  }

  /** Adds a pose. While the camera button is held, neither movement nor time is recorded. */
  follow(pose: Pose): void {
    const { path, first, device } = this;
    const isLifted = pose.camera && !device.onStage;
    const motion = this.clutch.follow(pose, this.heading, isLifted);
    if (!isLifted) this.stamp += pose.stamp - this.last.stamp;
    this.last = pose;
    if (!first.position || !pose.position) {
      // A phone's tilt is ignored, since the thumb on its pad tilts it all the time.
      path?.push(pose.pad ?? (device.kind === "phone" || isLifted ? null : stickOf(motion)));
    } else if (!isLifted) {
      const [across, up, back] = motion.move;
      const way = scale(roomToStage([across, 0, back], this.screen), this.scale);
      const [x, , z] = device.onStage ? pose.position : add(this.start, way);
      this.tip = [x, up, z];
      // Height is not scaled, so that the W gesture keeps the size that the hand gave it.
      path?.walk(this.stamp, [x, first.position[1] + up, z]);
    }
  }

  jump(): void {
    this.path?.jump();
  }

  end(keep: boolean): void {
    this.path?.finish(keep);
  }
}

const AIMED: ToolKind[] = ["head", "tail", "joint"];
const MAX_REST_DISTANCE = 0.7; // metres; beyond this, the rest pose is dragged along with the hand
const TAKEOVER = 0.12; // share of a tool's range that a wand moves to take over from the pointer

/** Moves one body part with a wand. */
export class PartDrag {
  private clutch: Clutch;
  private grabbed: Pose | null = null; // the pose of an on-stage wand when its button went down
  hasPart = false;

  constructor(
    readonly recorder: Recorder,
    private readonly stage: View,
    private readonly onStage: boolean,
    rest: Pose,
  ) {
    this.clutch = new Clutch(rest);
  }

  /** Applies a pose. Returns false if this wand neither has the part nor moved enough for it. */
  follow(pose: Pose, heading: number, isOut: boolean, insists: boolean): boolean {
    const { manipulator, held, isBusy } = this.recorder;
    if (this.hasPart && manipulator.wandPull?.by !== this) {
      [this.hasPart, this.clutch] = [false, new Clutch(pose)];
    }
    const motion = this.clutch.follow(pose, heading, isOut);
    if (!isBusy) this.clutch.leash(MAX_REST_DISTANCE);
    const aims = AIMED.includes(held.kind);
    const range = TOOLS[held.kind].sweep * this.recorder.rig.hip_height;
    const pull = this.onStage ? null : pullOf(motion, pose, aims, screenAxesOf(this.stage));
    const stirs = !manipulator.wandPull && !!pull && length(pull) > TAKEOVER;
    this.hasPart ||=
      (insists || stirs) && !(isBusy && (manipulator.present || manipulator.wandPull));
    if (!this.hasPart) return false;
    manipulator.present = false; // or an idle pointer would take the part at a dropout

    if (pull) manipulator.wandPull = { by: this, offset: scale(pull, range), roll: motion.roll };
    else {
      const back = scale(
        this.grabbed?.orientation ? forwardOf(this.grabbed.orientation) : ZERO,
        -1,
      );
      const offset = this.reach(pose, aims ? range : 0);
      manipulator.wandPull = { by: this, offset, roll: this.grabbed ? motion.roll : 0, back };
    }
    return true;
  }

  /** Records the current pull. `stamp` is in ms on the page's clock. */
  sample(stamp: number): void {
    this.recorder.catchUp(stamp);
    this.recorder.sample(stamp);
  }

  restAt(pose: Pose): void {
    this.clutch = new Clutch(pose);
  }

  /** A wand that is on the stage pulls only from where its button goes down. */
  grab(pose: Pose): void {
    if (this.onStage) [this.grabbed, this.clutch] = [pose, new Clutch(pose)];
  }

  press(stamp: number): void {
    this.recorder.record(stamp);
    this.recorder.isHeld = true;
  }

  release(stamp: number, keep = true): void {
    this.grabbed = null;
    this.recorder.isHeld = false;
    this.recorder.stop(keep, stamp);
  }

  /** Let go of the part, which goes back to rest. A recording ends at `stamp`. */
  leave(stamp: number): void {
    if (this.recorder.manipulator.wandPull?.by !== this) return;
    this.release(stamp);
    this.recorder.manipulator.wandPull = null;
  }

  /** The offset in metres since the grab: the wand's travel, plus its turn times `lever`. */
  private reach({ position, orientation }: Pose, lever: number): Vec3 {
    const from = this.grabbed;
    const moved = position && from?.position ? subtract(position, from.position) : ZERO;
    if (!orientation || !from?.orientation) return moved;
    return add(moved, scale(subtract(forwardOf(orientation), forwardOf(from.orientation)), lever));
  }
}

// Radians of orbit for a metre of hand, for a radian of wrist, and for a second of full stick.
const ORBIT = { move: 4, aim: 2, pad: [2.4, 1.1] };
const ZOOM = { move: 3, roll: 0.9 }; // change in log distance, per metre and per radian
const CAMERA_TAP = { ms: 300, radians: 0.12 };

/** The radians of yaw and pitch by which a stick or a pad orbits the camera in some seconds. */
export function orbitBy(pad: readonly number[], seconds: number): number[] {
  return pad.map((push, axis) => ORBIT.pad[axis] * push * seconds);
}

/** Orbits and zooms the camera with a wand, while the camera button is held. */
export class CameraDrag {
  private travel = 0;
  private readonly since: number;

  constructor(
    private readonly stage: View,
    private last: Pose,
  ) {
    this.since = last.stamp;
  }

  follow(pose: Pose, heading: number): void {
    const { move, aim, roll } = motionSince(this.last, pose, heading);
    const seconds = Math.min((pose.stamp - this.last.stamp) / 1000, 0.5);
    const [across, up] = pose.pad
      ? orbitBy(pose.pad, seconds)
      : [0, 1].map((axis) => ORBIT.move * move[axis] + ORBIT.aim * aim[axis]);
    // A wand with no position zooms by rolling, as one turns a lens.
    const further = pose.position ? -ZOOM.move * move[2] : pose.pad ? 0 : ZOOM.roll * roll;
    this.last = pose;
    this.travel += Math.hypot(across, up, further);
    if (across || up) this.stage.turnCamera(-across, -up);
    if (further) this.stage.zoom(Math.exp(further), false);
  }

  /** A tap switches between framing the whole take and following the animal. */
  release({ stamp }: Pose): void {
    if (stamp - this.since > CAMERA_TAP.ms || this.travel > CAMERA_TAP.radians) return;
    if (cameraMode.value === "follow") this.stage.frameAll();
    else cameraMode.value = "follow";
  }
}

const MENU_TAP = 500; // ms

/** The open radial menu: its wand's id, the chosen index in `commands`, and the hand's place. */
export const menu = signal<{ wand: string; chosen: number | null; at: [number, number] } | null>(
  null,
);

/** Chooses from the radial menu with a wand, while the menu button is held. */
export class MenuPick {
  private chosen: number | null = null;
  private hasStrayed = false;
  private byPad = false;

  /** An `onStage` wand reports its tip's place on the menu as its pad. */
  constructor(
    private readonly wand: string,
    readonly opened: Pose,
    private readonly onStage = false,
  ) {
    this.follow(opened);
  }

  follow(pose: Pose): void {
    const { opened } = this;
    const pad = pose.pad && Math.hypot(...pose.pad) > 0.2 ? pose.pad : null;
    this.byPad ||= !!pad || this.onStage;
    const heading = opened.orientation ? headingOf(opened.orientation) : 0;
    const at = menuPlace(motionSince(opened, pose, heading), this.byPad ? (pad ?? [0, 0]) : null);
    const entry = entryAt(at, commands.value.length, this.chosen);
    // A stick springs back as it is let go, often just before the button is.
    this.chosen = this.byPad && !this.onStage ? (entry ?? this.chosen) : entry;
    this.hasStrayed ||= entry !== null;
    menu.value = { wand: this.wand, chosen: this.chosen, at };
  }

  /** The command that letting go now asks for. A tap recentres. */
  command({ stamp }: Pose): string | null {
    if (this.chosen !== null) return commands.value[this.chosen].id;
    const isTap = !this.hasStrayed && stamp - this.opened.stamp < MENU_TAP;
    return isTap && !this.onStage ? "recentre" : null;
  }

  close(): void {
    menu.value = null;
  }
}
