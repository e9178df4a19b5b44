import { signal } from "@preact/signals";
import { showToast } from "../lib/toasts";
import type { Reading } from "../net/protocol";
import { connection } from "../net/socket";
import { type Device, isOtherDialogOpen, isWandsDialogOpen } from "../state/devices";
import { mode, workspace } from "../state/store";
import { heldPart } from "../tools/layers/bodyParts";
import { recorder } from "../tools/layers/pointerInput";
import { chooseMode } from "../tools/Toolbar";
import { type View, view } from "../viewport/view";
import { CameraDrag, MenuPick, PartDrag, PathDrag } from "./buttonActions";
import { recentreCount, runCommand } from "./commands";
import { Clutch, headingOf } from "./motion";
import { type Pose, SampleFilter } from "./sampleFilter";

const PLAY = 0.2; // metres by which an idle wand is drawn away from its rest position, at most

type Buttons = Pick<Pose, "act" | "camera" | "menu" | "jump">;

/** The wand that was used last, or null if the pointer has been used since. */
export const activeWand = signal<WandController | null>(null);
/** What that wand's held button is doing. */
export const wandActivity = signal<"drawing" | "recording" | "camera" | "menu" | null>(null);

/** Turns one wand's readings into what its three buttons do. */
export class WandController {
  pose: Pose | null = null;
  heading = 0; // the way that the performer faces in the room
  idle: Clutch | null = null; // the hand's motion from rest, for drawing the wand
  partDrag: PartDrag | null = null;
  pathDrag: PathDrag | null = null;
  private filter: SampleFilter;
  private held: Buttons;
  private lag = 0;
  private centred: number | null; // the last `recentreCount` applied; null before the first
  private rest: Pose | null = null; // the rest pose for the next part that is held
  private recording: PartDrag | "wanted" | null = null;
  private cameraDrag: CameraDrag | null = null;
  private menuPick: MenuPick | null = null;

  /** A button that was down as the `previous` controller dropped out is ignored until released. */
  constructor(
    readonly device: Device,
    previous?: WandController,
  ) {
    this.filter = new SampleFilter(device.onStage);
    this.held = previous?.held ?? { act: false, camera: false, menu: false, jump: false };
    // A tracker's axes are calibrated to its room, but a phone's heading is arbitrary.
    this.centred = device.kind === "phone" ? null : recentreCount.peek();
  }

  get isPressed(): boolean {
    return !!(this.pathDrag || this.recording || this.cameraDrag || this.menuPick);
  }

  /** Applies a reading, and returns whether it was usable. `arrival` is on the page's clock. */
  read(reading: Reading, arrival: number): boolean {
    const pose = this.filter.next(reading, arrival);
    if (pose === "reset") {
      if (this.drop()) showToast(`${this.device.name} lost its place. What it recorded is kept.`);
      return this.read(reading, arrival);
    }
    if (!pose) return false;
    const [stage, before, isFirst] = [view.value, this.held, !this.pose];
    // Within a recording, the samples keep the device's own spacing.
    if (isFirst || !this.partDrag?.recorder.isBusy) this.lag = this.filter.clock.lag;
    this.pose = this.held = pose;
    if (!stage || connection.value !== "ready" || workspace.value !== "animate") {
      this.finish();
      return true;
    }
    if (isFirst && !activeWand.value) activeWand.value = this;
    const isDue = this.centred === null ? pose.orientation : this.centred !== recentreCount.value;
    if (isDue && !this.isPressed) this.recentre(pose);
    this.idle ??= new Clutch(pose);
    this.idle.follow(pose, this.heading);
    this.idle.leash(PLAY);

    this.follow(stage, pose);
    this.release(pose);
    const pressed = (name: keyof Buttons) => pose[name] && !before[name];
    if (this.pathDrag && (pressed("jump") || pressed("menu"))) this.pathDrag.jump();
    else if (this.recording && pressed("menu")) this.finish(false);
    else if (!wandActivity.value) {
      const button = (["act", "menu", "camera"] as const).find(pressed);
      if (button) this.press(button, stage, pose);
    } else if (this.menuPick && (pressed("act") || pressed("camera"))) this.finish();
    this.act(stage, pose);
    return true;
  }

  /** Runs a menu command. If it selects a body part, `rest` becomes the wand's rest pose. */
  command(id: string, rest = this.pose): void {
    if (!this.device.onStage && isOtherDialogOpen()) return;
    [this.rest, isWandsDialogOpen.value] = [rest, false];
    runCommand(id);
  }

  /** Handles a dropout. Returns whether the wand was recording, and keeps that recording. */
  drop(): boolean {
    const wasRecording =
      !!this.pathDrag || !!(this.partDrag?.hasPart && this.partDrag.recorder.isBusy);
    this.partDrag?.leave(this.stamp);
    this.finish();
    this.pose = this.idle = this.partDrag = this.rest = null;
    this.filter = new SampleFilter(this.device.onStage);
    if (activeWand.peek() === this) activeWand.value = null;
    return wasRecording;
  }

  /** The latest pose's time, in ms on the page's clock. */
  private get stamp(): number {
    return (this.pose?.stamp ?? 0) + this.lag;
  }

  private recentre(pose: Pose): void {
    if (pose.orientation && !this.device.onStage) this.heading = headingOf(pose.orientation);
    this.centred = recentreCount.value;
    this.idle = this.rest = null;
    this.partDrag?.restAt(pose);
  }

  private follow(stage: View, pose: Pose): void {
    this.pathDrag?.follow(pose);
    this.cameraDrag?.follow(pose, this.heading);
    this.menuPick?.follow(pose);
    // The reading that lets go is a recording's last sample.
    if (this.recording && !pose.act) this.act(stage, pose);
  }

  private release(pose: Pose): void {
    const { cameraDrag, menuPick, pathDrag, recording } = this;
    const button = cameraDrag ? pose.camera : menuPick ? pose.menu : pose.act;
    // A stroke can also be ended from the keyboard, or by the take's end.
    const isOver =
      pathDrag?.isOver || (recording instanceof PartDrag && !recording.recorder.isBusy);
    if (button && !isOver) return;
    this.finish();
    cameraDrag?.release(pose);
    const command = menuPick?.command(pose);
    if (!menuPick || !command) return;
    this.command(command, menuPick.opened);
    if (command === "recentre") this.recentre(menuPick.opened);
  }

  private press(button: "act" | "camera" | "menu", stage: View, pose: Pose): void {
    if (this.device.onStage ? button === "camera" : isOtherDialogOpen()) return;
    activeWand.value = this;
    isWandsDialogOpen.value = false;
    if (button === "camera")
      [this.cameraDrag, wandActivity.value] = [new CameraDrag(stage, pose), button];
    else if (button === "menu") {
      [this.menuPick, wandActivity.value] = [
        new MenuPick(this.device.id, pose, this.device.onStage),
        button,
      ];
    } else if (mode.value === "act") [this.recording, wandActivity.value] = ["wanted", "recording"];
    else {
      chooseMode("draw");
      this.pathDrag = new PathDrag(stage, this.device, pose, this.heading);
      wandActivity.value = "drawing";
    }
  }

  /** Moves the held part, if any. A tool that was just chosen has no recorder until it mounts. */
  private act(stage: View, pose: Pose): void {
    const own = mode.value === "act" && recorder.value?.held === heldPart.value && recorder.value;
    if (!own) {
      if (mode.value !== "act") this.rest = null;
      return;
    }
    const isNew = this.partDrag?.recorder !== own;
    // A wand that lies idle must not get a part that was chosen with the pointer or the keys.
    const chose = isNew && !!this.rest;
    if (!this.partDrag || isNew) {
      this.partDrag = new PartDrag(own, stage, !!this.device.onStage, this.rest ?? pose);
    }
    this.rest = null;
    const starts = this.recording === "wanted";
    if (starts) this.partDrag.grab(pose);
    // The part waits while the menu is open, and the hand then goes back to where it was.
    if (this.menuPick) return;
    const isOut = pose.camera && !this.device.onStage;
    const hadPart = this.partDrag.hasPart;
    const hasPart = this.partDrag.follow(pose, this.heading, isOut, starts || chose);
    if (hasPart && !hadPart && !wandActivity.value) activeWand.value = this;
    if (hasPart && starts) {
      this.partDrag.press(this.stamp);
      this.recording = this.partDrag;
    }
    if (hasPart) this.partDrag.sample(this.stamp);
  }

  /** End whatever a held button is doing. */
  private finish(keep = true): void {
    if (!this.isPressed) return;
    if (this.recording instanceof PartDrag) this.recording.release(this.stamp, keep);
    this.pathDrag?.end(keep);
    this.menuPick?.close();
    if (this.pathDrag) this.idle = null;
    this.pathDrag = this.recording = this.cameraDrag = this.menuPick = wandActivity.value = null;
  }
}
