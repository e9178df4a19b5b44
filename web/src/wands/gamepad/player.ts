import { depth, twist } from "../../acting/hand";
import { chooseMode } from "../../app/Rail";
import { dampFactor } from "../../core/numbers";
import { pause, seek, time } from "../../core/playback";
import { mode, recording } from "../../core/store";
import { workspace } from "../../core/workspace";
import { pathDrivenBy } from "../../paths/driving";
import { livePath } from "../../paths/steering";
import { type View, view } from "../../view/view";
import { orbitBy } from "../camera";
import { runCommand } from "../commands";
import { isOtherDialogOpen, isWandsDialogOpen } from "../dialog";
import { connectWand, tellOfDropout, type Wand } from "../hub";
import { type Button, type Controls, LET_GO } from "./controls";

const ZOOM = 1.2; // the change in the distance's logarithm, in a second of pushing
const SCRUB = 3; // seconds of the take, likewise
const DEEPEST = 1.2; // hip heights, at a trigger's full pull
const ROLL = 1; // radians, while a bumper is held
const ROLL_HALF_LIFE = 0.12; // its half-life in seconds

/** What one gamepad's controls do. It steers by itself, and is a wand for everything else. */
export class GamepadInput {
  private readonly wand: Wand;
  private stamp: number | null = null;
  private roll = 0;
  /** The stick steers only once it has been let go since it last did something else. */
  private isFree = false;
  private hadPath = false;

  /** The press that shows a gamepad to the page is in `last`, and so does nothing more. */
  constructor(
    id: string,
    private readonly name: string,
    private last: Controls,
  ) {
    this.wand = connectWand({ id, name, kind: "gamepad", buttons: ["A", "X", "Y"] });
  }

  read(controls: Controls, stamp: number): void {
    const [stage, last] = [view.value, this.last];
    const seconds = Math.min((stamp - (this.stamp ?? stamp)) / 1000, 0.25);
    const isAway = workspace.value !== "animate" || isOtherDialogOpen();
    const now = isAway ? LET_GO : controls;
    const pressed = (button: Button) => now.held.has(button) && !last.held.has(button);
    [this.last, this.stamp] = [controls, stamp];

    const isSteering = !!pathDrivenBy("gamepad");
    const [camera, menu] = (["x", "y"] as const).map((each) => now.held.has(each) && !isSteering);
    const act = now.held.has("a") && mode.value === "act";
    const pad = camera || menu || mode.value === "act" ? now.left : null;
    this.wand.read({ stamp, position: null, orientation: null, act, camera, menu, pad });
    if (!stage) return;

    this.steer(now, pressed, camera || menu || mode.value !== "draw");
    if (mode.value === "act") this.reach(now, last, seconds);
    look(stage, now, seconds);
    if (livePath.value || recording.value) return;
    if (pressed("b") && !isSteering) chooseMode("draw");
    if (pressed("start")) runCommand("play");
    if (pressed("back")) runCommand("undo");
    if (between(now, "left", "right")) {
      pause();
      seek(time.value + SCRUB * seconds * between(now, "left", "right"));
    }
  }

  /** It has been unplugged. What it was recording is kept. */
  lose(): void {
    const path = pathDrivenBy("gamepad");
    path?.finish();
    if (path) tellOfDropout(this.name);
    if (mode.value === "act" && (this.roll || this.last.triggers)) depth.value = twist.value = 0;
    this.wand.lost();
  }

  private steer(now: Controls, pressed: (button: Button) => boolean, isTaken: boolean): void {
    if (isTaken || (this.hadPath && !pathDrivenBy("gamepad"))) this.isFree = false;
    else if (!now.left) this.isFree = true;
    const begins = this.isFree && (!!now.left || pressed("a"));
    if (begins) isWandsDialogOpen.value = false;
    const path = pathDrivenBy("gamepad", begins);
    this.hadPath = !!path;
    path?.push(now.left);
    if (pressed("a")) path?.jump();
    if (pressed("b") || pressed("y") || pressed("start")) path?.finish();
    else if (pressed("back")) path?.finish(false);
  }

  /** While they are left alone, the wheel and the sliders keep their say. */
  private reach(now: Controls, last: Controls, seconds: number): void {
    if (now.triggers !== last.triggers) depth.value = DEEPEST * now.triggers;
    const wanted = ROLL * between(now, "leftBumper", "rightBumper");
    if (wanted === this.roll) return;
    this.roll += (wanted - this.roll) * dampFactor(seconds, ROLL_HALF_LIFE);
    if (Math.abs(wanted - this.roll) < 1e-3) this.roll = wanted;
    twist.value = this.roll;
  }
}

function between({ held }: Controls, less: Button, more: Button): number {
  return Number(held.has(more)) - Number(held.has(less));
}

function look(stage: View, now: Controls, seconds: number): void {
  const [across, up] = orbitBy(now.right ?? [0, 0], seconds);
  if (now.right) stage.turnCamera(-across, -up);
  const further = between(now, "up", "down");
  if (further) stage.zoom(Math.exp(ZOOM * further * seconds), false);
}
