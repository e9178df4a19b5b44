import { signal } from "@preact/signals";
import { performer } from "../acting/pointing";
import { hold } from "../acting/tools";
import { chooseMode } from "../app/Rail";
import { link } from "../core/connection";
import { mode } from "../core/store";
import { workspace } from "../core/workspace";
import type { Reading, WandKind } from "../protocol";
import { type View, view } from "../view/view";
import { Acting } from "./acting";
import { Grab } from "./camera";
import { recentrings, runCommand } from "./commands";
import { isDialogOpen, isElsewhere } from "./dialog";
import { Clutch, headingOf } from "./motion";
import { Picking } from "./picking";
import { type Pose, Tracking } from "./tracking";
import { Walking } from "./walking";

const PLAY = 0.2; // metres that a wand at rest is shown to stray

export interface Device {
  /** A wand that comes back under the same id takes the place of its old handle. */
  id: string;
  name: string;
  kind: WandKind;
  /**
   * Its readings are already in the stage's metres and axes, as from a headset that stands in the
   * playroom. They are then used one to one, and the camera button is left to the device.
   */
  onStage?: boolean;
  /** What its act, camera and menu buttons are called, such as "Trigger". */
  buttons?: readonly [string, string, string];
}

type Buttons = Pick<Pose, "act" | "camera" | "menu" | "jump">;

/** The wand that was used last, unless the pointer has been since. */
export const inHand = signal<Wielder | null>(null);
/** What that wand's held button is doing. */
export const doing = signal<"drawing" | "recording" | "camera" | "menu" | null>(null);

/** Turns one wand's readings into what its three buttons do. */
export class Wielder {
  pose: Pose | null = null;
  heading = 0; // the way that the performer faces in the room
  idle: Clutch | null = null; // the hand's motion since it came to rest, to show it by
  acting: Acting | null = null;
  walking: Walking | null = null;
  private tracking: Tracking;
  private held: Buttons;
  private lag = 0;
  private centred: number | null; // the recentrings that it has followed; null before its first
  private rest: Pose | null = null; // for the next part in hand
  private recording: Acting | "wanted" | null = null;
  private grab: Grab | null = null;
  private picking: Picking | null = null;

  /** A button that was held as its `forerunner` dropped out does nothing until it is let go. */
  constructor(
    readonly device: Device,
    forerunner?: Wielder,
  ) {
    this.tracking = new Tracking(device.onStage);
    this.held = forerunner?.held ?? { act: false, camera: false, menu: false, jump: false };
    // A tracker's axes were set up with its room. A phone's heading means nothing.
    this.centred = device.kind === "phone" ? null : recentrings.peek();
  }

  get isPressed(): boolean {
    return !!(this.walking || this.recording || this.grab || this.picking);
  }

  /** Whether the reading was of any use. `arrival` is on the page's clock. */
  read(reading: Reading, arrival: number): boolean {
    const pose = this.tracking.next(reading, arrival);
    if (pose === "reset") {
      this.drop();
      return this.read(reading, arrival);
    }
    if (!pose) return false;
    const [stage, before, isFirst] = [view.value, this.held, !this.pose];
    // Within a recording, the samples keep the device's own spacing.
    if (isFirst || !this.acting?.performer.isBusy) this.lag = this.tracking.clock.lag;
    this.pose = this.held = pose;
    if (!stage || link.value !== "ready" || workspace.value !== "animate") {
      this.finish();
      return true;
    }
    if (isFirst && !inHand.value) inHand.value = this;
    const isDue = this.centred === null ? pose.orientation : this.centred !== recentrings.value;
    if (isDue && !this.isPressed) this.recentre(pose);
    this.idle ??= new Clutch(pose);
    this.idle.follow(pose, this.heading);
    this.idle.leash(PLAY);

    this.follow(stage, pose);
    this.release(pose);
    const pressed = (name: keyof Buttons) => pose[name] && !before[name];
    if (this.walking && (pressed("jump") || pressed("menu"))) this.walking.jump();
    else if (this.recording && pressed("menu")) this.finish(false);
    else if (!doing.value) {
      const button = (["act", "menu", "camera"] as const).find(pressed);
      if (button) this.press(button, stage, pose);
    } else if (this.picking && (pressed("act") || pressed("camera"))) this.finish();
    this.act(stage, pose);
    return true;
  }

  /** Run one of the menu's commands. A part that it puts in hand is left alone at `rest`. */
  command(id: string, rest = this.pose): void {
    if (!this.device.onStage && isElsewhere()) return;
    [this.rest, isDialogOpen.value] = [rest, false];
    runCommand(id);
  }

  /** The device has gone. Whether it was recording, which is kept. */
  drop(): boolean {
    const wasRecording = !!this.walking || !!(this.acting?.hasPart && this.acting.performer.isBusy);
    this.acting?.leave(this.stamp);
    this.finish();
    this.pose = this.idle = this.acting = this.rest = null;
    this.tracking = new Tracking(this.device.onStage);
    if (inHand.peek() === this) inHand.value = null;
    return wasRecording;
  }

  /** The latest pose's, on the page's clock. */
  private get stamp(): number {
    return (this.pose?.stamp ?? 0) + this.lag;
  }

  private recentre(pose: Pose): void {
    if (pose.orientation && !this.device.onStage) this.heading = headingOf(pose.orientation);
    this.centred = recentrings.value;
    this.idle = this.rest = null;
    this.acting?.restAt(pose);
  }

  private follow(stage: View, pose: Pose): void {
    this.walking?.follow(pose);
    this.grab?.follow(pose, this.heading);
    this.picking?.follow(pose);
    // The reading that lets go is a recording's last sample.
    if (this.recording && !pose.act) this.act(stage, pose);
  }

  private release(pose: Pose): void {
    const { grab, picking, walking, recording } = this;
    const button = grab ? pose.camera : picking ? pose.menu : pose.act;
    // A stroke can also be ended from the keyboard, or by the take's end.
    const isOver = walking?.isOver || (recording instanceof Acting && !recording.performer.isBusy);
    if (button && !isOver) return;
    this.finish();
    grab?.release(pose);
    const command = picking?.command(pose);
    if (!picking || !command) return;
    this.command(command, picking.opened);
    if (command === "recentre") this.recentre(picking.opened);
  }

  private press(button: "act" | "camera" | "menu", stage: View, pose: Pose): void {
    if (this.device.onStage ? button === "camera" : isElsewhere()) return;
    inHand.value = this;
    isDialogOpen.value = false;
    if (button === "camera") [this.grab, doing.value] = [new Grab(stage, pose), button];
    else if (button === "menu") {
      [this.picking, doing.value] = [
        new Picking(this.device.id, pose, this.device.onStage),
        button,
      ];
    } else if (mode.value === "act") [this.recording, doing.value] = ["wanted", "recording"];
    else {
      chooseMode("draw");
      this.walking = new Walking(stage, this.device, pose, this.heading);
      doing.value = "drawing";
    }
  }

  /** Move the part in hand, if there is one. A tool that was just chosen takes a moment to come. */
  private act(stage: View, pose: Pose): void {
    const own = mode.value === "act" && performer.value?.held === hold.value && performer.value;
    if (!own) {
      if (mode.value !== "act") this.rest = null;
      return;
    }
    const isNew = this.acting?.performer !== own;
    // A wand that lies idle must not get a part that was chosen with the pointer or the keys.
    const chose = isNew && !!this.rest;
    if (!this.acting || isNew) {
      this.acting = new Acting(own, stage, !!this.device.onStage, this.rest ?? pose);
    }
    this.rest = null;
    const starts = this.recording === "wanted";
    if (starts) this.acting.grab(pose);
    // The part waits while the menu is open, and the hand then goes back to where it was.
    if (this.picking) return;
    const isOut = pose.camera && !this.device.onStage;
    const hadPart = this.acting.hasPart;
    const hasPart = this.acting.follow(pose, this.heading, isOut, starts || chose);
    if (hasPart && !hadPart && !doing.value) inHand.value = this;
    if (hasPart && starts) {
      this.acting.press(this.stamp);
      this.recording = this.acting;
    }
    if (hasPart) this.acting.sample(this.stamp);
  }

  /** End whatever a held button is doing. */
  private finish(keep = true): void {
    if (!this.isPressed) return;
    if (this.recording instanceof Acting) this.recording.release(this.stamp, keep);
    this.walking?.end(keep);
    this.picking?.close();
    if (this.walking) this.idle = null;
    this.walking = this.recording = this.grab = this.picking = doing.value = null;
  }
}
