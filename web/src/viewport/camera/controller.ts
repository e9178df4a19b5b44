import { Vector3 } from "three";
import { clamp, dampFactor, wrapAngle } from "../../lib/math";
import type { BlockSpec, Frame } from "../../net/protocol";
import { sharedUniforms } from "../render/materials";
import { blockHeightAt, floorHeight } from "../terrain";
import { type CameraMode, type Chase, cameraMode } from "../view";
import { FollowTarget } from "./followTarget";
import { CameraPresets, DOWN, HOME } from "./presets";
import {
  axes,
  CameraTransition,
  copyShot,
  eyeOf,
  overshoot,
  panOver,
  reducedMotion,
  type Shot,
  safeArea,
  shotIncluding,
  TAN_HALF_FOV,
  type ViewportSize,
} from "./shots";

const LOWEST = 0.03; // radians of pitch
const FLANK = 1.25; // radians from the nose at which a paw and what it reaches for are both seen
const CHASE = { pitch: 0.42, portraits: 2, lead: 1.6 }; // in close-up and camera distances
const RANGE = [2, 2000]; // hip heights from the camera to its target

interface Viewpoint {
  mode: CameraMode;
  setting: Shot;
}

/**
 * Decides where the camera is. Each mode has a setting: Orbit's and Top's are shots of the stage;
 * Follow's and Side's are measured from the animal's place and heading.
 */
export class CameraController {
  shot: Shot = { target: new Vector3(), ...HOME, distance: 1 };
  blocks: readonly BlockSpec[] = [];
  readonly presets: CameraPresets;
  private readonly followTarget = new FollowTarget();
  private mode: CameraMode = cameraMode.peek();
  private setting = copyShot(this.shot);
  private orbit = copyShot(this.shot); // as Orbit was left
  private readonly transition = new CameraTransition();
  private held = false;
  private close = false;
  // The viewpoints to restore when each temporary use of the camera ends.
  private beforeCloseUp: Viewpoint | null = null;
  private beforeRoom: (Viewpoint & { orbit: Shot }) | null = null;
  private beforeReveal: Shot | null = null;
  private beforeChase: (Viewpoint & { how: Chase }) | null = null;
  private isRoomMode = false;
  private aside = 0; // how far a following camera aims beside the animal, over its distance
  private keepInViewFor = 0; // seconds for which a fixed camera still pans after the animal

  /** `size` is the viewport's. `route` and `furniture` return the points that bound each. */
  constructor(
    private readonly size: ViewportSize,
    route: () => Vector3[],
    furniture: () => Vector3[],
  ) {
    this.presets = new CameraPresets(size, this.followTarget.centre, route, furniture);
  }

  get follows(): boolean {
    return this.mode === "follow" || this.mode === "side" || (this.mode === "top" && this.close);
  }

  /** Start close on the animal, and glide out to its path or to a floor to draw on. */
  open(frame: Frame, isEmpty: boolean): void {
    this.followTarget.start(frame);
    this.orbit = this.presets.initialShot(isEmpty);
    [this.beforeRoom, this.beforeReveal, this.isRoomMode] = [null, null, false];
    if (this.beforeCloseUp) this.beforeCloseUp = { mode: "orbit", setting: copyShot(this.orbit) };
    this.setting = this.settingFor(this.mode);
    const distance = 1.1 * this.presets.closeUpDistance();
    this.shot = {
      target: this.followTarget.centre.clone(),
      yaw: frame.heading + 0.7,
      pitch: 0.22,
      distance,
    };
    // A ground that is too large to draw on from afar is shown whole first.
    const whole = this.presets.overGround();
    if (whole && whole.distance > this.orbit.distance) this.shot = whole;
    this.transition.stop();
    this.transition.start(this.shot, this.shot === whole ? 3 : 1.7);
  }

  /** Moves with an animal that a resized ground has moved. */
  centreOn(frame: Frame): void {
    const moved = new Vector3(...frame.centre).sub(this.followTarget.centre);
    this.followTarget.start(frame);
    const views = [{ mode: this.mode, setting: this.setting }, this.beforeRoom];
    const fixed = views.map((each) => each?.mode === "orbit" && each.setting);
    for (const shot of new Set([this.orbit, ...fixed])) if (shot) shot.target.add(moved);
  }

  choose(mode: CameraMode): void {
    if (mode === this.mode) return;
    this.beforeCloseUp = this.beforeRoom = null;
    this.enter(mode, this.settingFor(mode));
  }

  closeUp(close: boolean): void {
    if (close === this.close) return;
    if (close) this.showRoom(false);
    this.chase(null);
    this.close = close;
    const before = this.beforeCloseUp;
    this.beforeCloseUp = close
      ? { mode: this.mode, setting: copyShot(this.beforeReveal ?? this.setting) }
      : null;
    const mode = this.mode === "side" ? "side" : "follow";
    if (close) this.enter(mode, this.settingFor(mode));
    else if (before) this.enter(before.mode, before.setting);
    else if (this.mode !== "orbit") this.enter(this.mode, this.settingFor(this.mode));
  }

  /** Follows a steered animal. The yaw is kept at first, so that the stick's directions hold. */
  chase(how: Chase | null): void {
    const { beforeChase } = this;
    this.beforeChase = how && {
      mode: this.mode,
      setting: copyShot(this.setting),
      ...beforeChase,
      how,
    };
    if (how && !beforeChase) {
      const { target } = this.presets.followShot("follow", 0, true);
      const yaw = this.shot.yaw - this.followTarget.bearing;
      const distance = CHASE.portraits * this.presets.closeUpDistance();
      this.enter("follow", { target, yaw, pitch: CHASE.pitch, distance });
    } else if (beforeChase && !how && this.mode === "follow") {
      const isLost = beforeChase.mode === "orbit" && !this.presets.holdsRoute(beforeChase.setting);
      this.enter(beforeChase.mode, isLost ? this.presets.initialShot(false) : beforeChase.setting);
    }
  }

  /** Frames the furniture for the Room tool if little is in view, and goes back afterwards. */
  showRoom(arranging: boolean): void {
    if (arranging === this.isRoomMode || this.close || this.held) return;
    this.isRoomMode = arranging;
    const away = this.beforeRoom;
    this.beforeRoom = null;
    if (away) {
      this.enter(away.mode, away.setting);
      if (away.mode !== "orbit") this.orbit = away.orbit;
    } else if (arranging && this.presets.outline) {
      const whole = this.presets.overGround();
      if (whole) this.leaveFor(() => this.enter("orbit", whole));
    } else if (arranging) {
      const seen = this.presets.furnitureSeen(this.goal());
      if (seen < (this.follows ? 0.7 : 0.4)) {
        const yaw = this.follows ? HOME.yaw : this.shot.yaw;
        this.leaveFor(() => this.frameAll(yaw));
      }
    }
  }

  /** Pans, and pulls back or `closesIn`, until some points are clear of the controls. */
  reveal(points: readonly Vector3[], closesIn = false): void {
    const from = this.goal();
    const near = closesIn ? this.presets.nearTo(points, from) : from;
    const to = shotIncluding(near, points, this.size);
    if (eyeOf(to).distanceTo(eyeOf(from)) < 1e-3 * from.distance) return;
    if (this.follows) this.leaveFor(() => this.enter("orbit", copyShot(to)));
    else if (!this.isRoomMode) this.beforeReveal ??= from;
    this.setting = to;
    this.transition.start(this.shot);
  }

  /** Undo `reveal`, unless the camera has been steered since. */
  comeBack(): void {
    if (!this.beforeReveal) return;
    [this.setting, this.beforeReveal] = [this.beforeReveal, null];
    this.transition.start(this.shot);
  }

  /** Keep the camera where `reveal` put it. */
  stay(): void {
    this.beforeReveal = null;
  }

  showSide(side: 1 | -1): void {
    if (!this.follows || this.mode === "top") return;
    this.setting.yaw = side * (this.mode === "side" ? Math.PI / 2 : FLANK);
    this.transition.start(this.shot);
  }

  /** Freezes the camera. An interrupted transition resumes afterwards, so it always arrives. */
  hold(held: boolean): void {
    if (held === this.held) return;
    this.held = held;
    if (held) this.transition.stop();
    else this.transition.start(this.shot);
  }

  frameAll(yaw = this.shot.yaw): void {
    const mode = this.mode === "top" && !this.close ? "top" : "orbit";
    const angle = { yaw, pitch: Math.max(this.shot.pitch, HOME.pitch) };
    this.beforeCloseUp = this.beforeRoom = null;
    this.enter(mode, this.presets.overview(mode === "top" ? this.setting : angle));
  }

  /** Orbits by radians. Side and Top are fixed angles, so this leaves those modes. */
  turn(yaw: number, pitch: number, glides = false): void {
    if (this.held) return;
    this.stay();
    if (this.mode === "side" || this.mode === "top") {
      if (this.mode === "top" && this.close) this.setting.yaw -= this.followTarget.bearing;
      this.mode = this.follows ? "follow" : "orbit";
      cameraMode.value = this.mode;
    }
    this.setting.yaw += yaw;
    this.setting.pitch = clamp(this.setting.pitch + pitch, LOWEST, DOWN);
    if (glides) this.transition.start(this.shot, 0.2);
  }

  /** Turn about the vertical alone, which any camera may do. */
  twist(yaw: number): void {
    if (!this.held) this.setting.yaw += yaw;
  }

  /** Multiply the distance. A fixed camera closes on a point, or else on the animal if it can. */
  zoom(factor: number, towards?: Vector3, glides = !towards): void {
    if (this.held) return;
    this.stay();
    const { setting } = this;
    const [least, most] = RANGE.map((hips) => hips * sharedUniforms.unit.value);
    const scale = clamp(setting.distance * factor, least, most) / setting.distance;
    const isSeen = overshoot(setting, this.followTarget.centre, this.size, 1.2).lengthSq() === 0;
    const point = towards ?? (isSeen ? this.followTarget.centre : setting.target);
    if (!this.follows)
      setting.target.lerp(point, 1 - scale).max({ x: -Infinity, y: floorHeight(), z: -Infinity });
    setting.distance *= scale;
    if (glides) this.transition.start(this.shot, 0.25);
  }

  /** Pans over the floor, by shares of the viewport's height. The camera stops following. */
  pan(across: number, down: number): void {
    if (this.held) return;
    this.stay();
    if (this.follows) {
      [this.mode, this.setting] = ["orbit", copyShot(this.shot)];
      this.transition.stop();
      cameraMode.value = this.mode;
    }
    panOver(this.setting, across, down);
    this.keepInViewFor = 0;
  }

  /** Move on by some seconds. `isRunning` is whether the playhead has moved. */
  advance(seconds: number, frame: Frame, isRunning: boolean): void {
    const maxLag = 0.3 * TAN_HALF_FOV * this.shot.distance * Math.min(this.size.aspect, 1);
    const isBeside = this.mode === "side";
    const { bearing } = this.followTarget;
    const carried = this.followTarget.advance(seconds, frame, {
      isRunning,
      isBeside,
      maxLag,
    });
    if (this.beforeChase && this.mode === "follow") {
      // Ignore the animal's turning, or holding the stick back would make both go in circles.
      const across = this.beforeChase.how === "trailing" ? carried.dot(axes(this.shot).right) : 0;
      this.setting.yaw +=
        bearing - this.followTarget.bearing - across / (CHASE.lead * this.shot.distance);
    }
    if (this.follows) this.transition.carry(carried);
    this.keepInViewFor =
      isRunning && !this.isRoomMode ? 1.5 : Math.max(this.keepInViewFor - seconds, 0);
    if (this.held) return;
    const goal = this.follows ? this.followingShot(seconds) : this.fixedShot(seconds);
    this.shot = this.transition.towards(goal, seconds);
  }

  /** The camera's position, raised clear of blocks and the floor. */
  eye(): Vector3 {
    const eye = eyeOf(this.shot);
    const under = Math.max(blockHeightAt(this.blocks, eye.x, eye.z), floorHeight());
    return eye.setY(Math.max(eye.y, under + 0.4 * sharedUniforms.unit.value));
  }

  /** The current setting as a shot in the stage's axes. */
  private goal(): Shot {
    const goal = copyShot(this.setting);
    if (!this.follows) return goal;
    if (this.mode !== "top") goal.yaw += this.followTarget.bearing;
    goal.target
      .add(this.followTarget.anchor)
      .addScaledVector(axes(goal).right, this.aside * goal.distance);
    return goal;
  }

  private leaveFor(move: () => void): void {
    const away = { mode: this.mode, setting: copyShot(this.setting), orbit: copyShot(this.orbit) };
    move();
    if (this.isRoomMode) this.beforeRoom = away;
  }

  private followingShot(seconds: number): Shot {
    const clear = safeArea(this.size);
    const under =
      (this.presets.radius * sharedUniforms.unit.value) / this.setting.distance - clear.right;
    const aside = clamp(under, 0, Math.max(clear.left - clear.right, 0) / 2);
    this.aside += (aside - this.aside) * (reducedMotion.matches ? 1 : dampFactor(seconds, 0.15));
    const goal = this.goal();
    goal.pitch = Math.min(goal.pitch + this.followTarget.rise(seconds, goal, this.blocks), DOWN);
    return goal;
  }

  private fixedShot(seconds: number): Shot {
    const { setting } = this;
    if (this.keepInViewFor > 0) {
      const outside = (share: number) =>
        overshoot(setting, this.followTarget.centre, this.size, share);
      // Panning alone would leave the camera on one storey while the animal climbs to another.
      if (this.presets.outline && outside(0.8).lengthSq()) {
        const climbed = this.followTarget.centre.y - setting.target.y;
        setting.target.y += climbed * dampFactor(seconds, 0.4);
      }
      setting.target.addScaledVector(outside(0.93), dampFactor(seconds, 0.12));
      setting.target.add(outside(1.1));
    }
    return copyShot(setting);
  }

  private enter(mode: CameraMode, setting: Shot): void {
    this.stay();
    if (this.mode === "orbit") this.orbit = this.setting;
    [this.mode, this.setting] = [mode, setting];
    if (!this.follows)
      setting.target.add(overshoot(setting, this.followTarget.centre, this.size, 0.93));
    cameraMode.value = mode;
    this.transition.start(this.shot);
  }

  private settingFor(mode: CameraMode): Shot {
    if (mode === "orbit") return copyShot(this.orbit);
    if (mode === "top") {
      const close = { target: new Vector3(), distance: 1.3 * this.presets.closeUpDistance() };
      return { ...this.presets.topShot(this.orbit.yaw), ...(this.close && close) };
    }
    this.followTarget.face();
    return this.presets.followShot(
      mode,
      wrapAngle(this.shot.yaw - this.followTarget.bearing),
      this.close,
    );
  }
}
