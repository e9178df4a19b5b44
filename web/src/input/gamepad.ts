import { clamp, dampFactor } from "../lib/math";
import { showToast } from "../lib/toasts";
import { gamepads, isOtherDialogOpen, isWandsDialogOpen } from "../state/devices";
import { pause, seek, time } from "../state/playback";
import { mode, recording, workspace } from "../state/store";
import { depth, twist } from "../tools/layers/manipulator";
import { livePath, pathDrivenBy } from "../tools/path/livePath";
import { chooseMode } from "../tools/Toolbar";
import { type View, view } from "../viewport/view";
import { orbitBy } from "./buttonActions";
import { runCommand } from "./commands";
import { connectWand, type Wand } from "./connections";

// Shares of a stick's travel. Worn sticks rest off centre, and few reach their rim all round.
const DEAD = 0.18;
const RIM = 0.95;
const SLACK = 0.06; // the dead zone at each end of a trigger's travel

/** In the order of the standard mapping. The names are an Xbox pad's. */
const BUTTONS = [
  ...["a", "b", "x", "y", "leftBumper", "rightBumper", "leftTrigger", "rightTrigger"],
  ...["back", "start", "leftClick", "rightClick", "up", "down", "left", "right"],
] as const;

type Button = (typeof BUTTONS)[number];
type Stick = [right: number, up: number] | null;

interface Controls {
  left: Stick;
  right: Stick;
  /** The right trigger minus the left, from -1 to 1. */
  triggers: number;
  held: ReadonlySet<Button>;
}

const LET_GO: Controls = { left: null, right: null, triggers: 0, held: new Set() };

function controlsOf({ axes, buttons }: Gamepad): Controls {
  const pulled = (name: Button) => {
    const value = buttons[BUTTONS.indexOf(name)]?.value || 0;
    return clamp((value - SLACK) / (1 - SLACK), 0, 1);
  };
  return {
    left: stickOf(axes[0], axes[1]),
    right: stickOf(axes[2], axes[3]),
    triggers: pulled("rightTrigger") - pulled("leftTrigger"),
    held: new Set(BUTTONS.filter((_, index) => buttons[index]?.pressed)),
  };
}

/** Applies a radial dead zone, which keeps the direction. The push grows from 0 at its edge. */
function stickOf(across: number, down: number): Stick {
  const travel = Math.hypot(across, down);
  if (!Number.isFinite(travel) || travel <= DEAD) return null;
  const gain = Math.min((travel - DEAD) / (RIM - DEAD), 1) / travel;
  return [clamp(across * gain, -1, 1), clamp(-down * gain, -1, 1)];
}

const ZOOM = 1.2; // change in the camera's log distance, per second
const SCRUB = 3; // seconds of the take scrubbed per second
const DEEPEST = 1.2; // hip heights, at a trigger's full pull
const ROLL = 1; // radians, while a bumper is held
const ROLL_HALF_LIFE = 0.12; // seconds

/** Applies one gamepad's controls. It steers paths directly, and acts as a wand otherwise. */
class GamepadInput {
  private readonly wand: Wand;
  private stamp: number | null = null;
  private roll = 0;
  /** Whether the stick may steer. After any other use, it must first return to the centre. */
  private isFree = false;
  private hadPath = false;

  /** `last` holds the press that revealed the gamepad to the page, so that press is ignored. */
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

  /** Handles unplugging. The recording so far is kept. */
  lose(): void {
    const path = pathDrivenBy("gamepad");
    path?.finish(true, `${this.name} was unplugged`);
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

  /** Sets depth and twist. Idle triggers and bumpers leave the wheel's values alone. */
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

const POLL = 12; // ms; frames can be too far apart to catch a tap

// A gamepad without the standard mapping has unknown axes and buttons, so its entry is null.
const inputs = new Map<string, GamepadInput | null>();
let timer = 0;

/** The gamepad's name, without the driver and vendor ids that browsers add. */
function nameOf({ id }: Gamepad): string {
  const name = id.replace(/^[\da-f]{1,4}-[\da-f]{1,4}-|\s*\(.*\)\s*$/gi, "").trim();
  return name.slice(0, 60) || "Gamepad";
}

function poll(): void {
  const pads = navigator.getGamepads().filter((pad): pad is Gamepad => !!pad?.connected);
  const found = new Map(pads.map((pad) => [`gamepad ${pad.index} ${pad.id}`, pad]));
  let hasChanged = false;
  for (const [id, input] of inputs) {
    if (found.has(id)) continue;
    input?.lose();
    hasChanged = inputs.delete(id);
  }
  for (const [id, pad] of found) {
    if (!inputs.has(id)) {
      const isStandard = pad.mapping === "standard";
      inputs.set(id, isStandard ? new GamepadInput(id, nameOf(pad), controlsOf(pad)) : null);
      if (!isStandard) showToast(`${nameOf(pad)} has no standard layout here. See Wands for help.`);
      hasChanged = true;
    }
    // Every visible window receives the gamepad, but only the focused one should respond.
    inputs.get(id)?.read(document.hasFocus() ? controlsOf(pad) : LET_GO, performance.now());
  }
  if (!hasChanged) return;
  gamepads.value = pads.map((pad) => ({
    name: nameOf(pad),
    isStandard: pad.mapping === "standard",
  }));
  clearInterval(timer);
  if (pads.length) timer = setInterval(poll, POLL);
}

addEventListener("gamepadconnected", poll);
addEventListener("gamepaddisconnected", poll);
