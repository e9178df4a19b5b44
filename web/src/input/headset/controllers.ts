import { Quaternion, Vector3 } from "three";
import type { Reading } from "../../net/protocol";

// Button indices in WebXR's standard mapping. Not every controller has A and B.
const [TRIGGER, SQUEEZE, TOUCHPAD, STICK, A, B] = [0, 1, 2, 3, 4, 5];
const DEAD = 0.2; // the dead zone, as a share of a stick's travel
const BLINK = 400; // ms out of sight that are not yet a dropout
const SWAP = 8; // frames that presses are ignored after a change of hand, while filters settle
const PULSE = 25; // ms

/** A controller in one frame, in the room's axes. */
export interface Controller extends Pick<Reading, "act" | "camera" | "menu"> {
  source: XRInputSource;
  /** The palm. */
  position: Vector3;
  /** The pointing ray's orientation, along -Z. The grip's own axes point elsewhere. */
  orientation: Quaternion;
  /** False if neither the controller nor the headset tracks position. */
  hasPosition: boolean;
  jump: boolean;
  pad: [number, number] | null;
}

/** Follows both hands. The wand is the one whose trigger or menu button was last pressed. */
export class Controllers {
  all: Controller[] = [];
  /** The controller that is the wand, or null while it is not tracked. */
  wand: Controller | null = null;
  /** Whether the wand has been untracked for long enough to count as a dropout. */
  isLost = true;
  private readonly tracked = new WeakSet<XRInputSource>();
  private chosen: XRHandedness = "right";
  private settling = 0;
  private seen = -Infinity;

  update(frame: XRFrame, room: XRReferenceSpace, now: number): void {
    const { inputSources, visibilityState } = frame.session;
    // While the system's menu is open, button presses belong to it.
    const sources = visibilityState === "visible" ? [...inputSources] : [];
    this.all = sources.flatMap((source) => this.read(source, frame, room) ?? []);
    const own = this.all.find(({ source }) => source.handedness === this.chosen);
    this.isLost = !own && now - this.seen > BLINK;
    const isFree = own ? !own.act && !own.menu && !this.settling : this.isLost && !this.wand;
    const pressed = isFree && this.all.find(({ act, menu }) => act || menu);
    this.wand = pressed || own || (this.seen < 0 && this.all[0]) || null;
    if (!this.wand) return;
    const isSwapped = this.wand.source.handedness !== this.chosen;
    this.settling = isSwapped ? SWAP : Math.max(this.settling - 1, 0);
    if (this.settling) this.wand = { ...this.wand, act: false, menu: false };
    [this.chosen, this.seen, this.isLost] = [this.wand.source.handedness, now, false];
  }

  /** A haptic pulse with a strength from 0 to 1, if the controller supports it. */
  pulse(strength: number): void {
    const [motor] = this.wand?.source.gamepad?.hapticActuators ?? [];
    Promise.resolve(motor?.pulse?.(strength, PULSE)).catch(() => undefined);
  }

  private read(source: XRInputSource, frame: XRFrame, room: XRReferenceSpace): Controller | null {
    const { gamepad, gripSpace, targetRaySpace } = source;
    const grip = gripSpace && frame.getPose(gripSpace, room);
    const ray = frame.getPose(targetRaySpace, room);
    if (!gamepad || !grip || !ray) return null;
    if (!grip.emulatedPosition) this.tracked.add(source);
    else if (this.tracked.has(source)) return null; // out of the cameras' sight, and drifting
    const isDown = (button: number) => !!gamepad.buttons[button]?.pressed;
    const { x, y, z, w } = ray.transform.orientation;
    const pads = [2, 0].map((axis): [number, number] => [
      gamepad.axes[axis] ?? 0,
      -(gamepad.axes[axis + 1] ?? 0),
    ]);
    return {
      source,
      position: new Vector3().copy(grip.transform.position),
      orientation: new Quaternion(x, y, z, w),
      // Emulators flag every controller's position as emulated, so a tracked head also counts.
      hasPosition: !grip.emulatedPosition || !frame.getViewerPose(room)?.emulatedPosition,
      act: isDown(TRIGGER),
      camera: isDown(SQUEEZE),
      menu: [A, STICK, TOUCHPAD].some(isDown),
      jump: isDown(B),
      pad: pads.find((pad) => Math.hypot(...pad) > DEAD) ?? null,
    };
  }
}

export function readingOf(controller: Controller, stamp: number): Reading {
  const { position, orientation, hasPosition, act, camera, menu, jump, pad } = controller;
  const { x, y, z, w } = orientation;
  const place = hasPosition ? position.toArray() : null;
  return { stamp, position: place, orientation: [x, y, z, w], act, camera, menu, jump, pad };
}

/** What is printed on a controller's two face buttons. */
export function faceButtons({ source }: Controller): { menu: string; jump: string | null } {
  if ((source.gamepad?.buttons.length ?? 0) <= B) return { menu: "Pad", jump: null };
  return source.handedness === "left" ? { menu: "X", jump: "Y" } : { menu: "A", jump: "B" };
}
