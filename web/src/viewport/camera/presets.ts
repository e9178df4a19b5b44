import { Box3, MathUtils, Vector3 } from "three";
import { hiddenShare } from "../cutaway";
import type { GroundSurface } from "../groundSurface";
import { sharedUniforms } from "../render/materials";
import {
  axes,
  fit,
  type Shot,
  shareSeen,
  shotIncluding,
  TAN_HALF_FOV,
  type ViewportSize,
} from "./shots";

export const DOWN = Math.PI / 2 - 1e-3;
export const HOME = { yaw: 1.15, pitch: 0.5 };
const INDOORS = 0.85; // radians of pitch, from which little floor is behind walls
const FURTHEST = 3.5; // times the playroom's first shot; from further the animal is a speck
const WIDEST = 12; // the same for a look at the whole of a ground

/** Composes the standard shots of the animal, its path and the room. */
export class CameraPresets {
  /** How far the animal reaches from its middle, in hip heights. */
  radius = 1.5;
  /** Points that bound the take's ground, if it has one. */
  outline: Vector3[] | null = null;
  private angle: Pick<Shot, "yaw" | "pitch"> = HOME;

  /** `centre` is the animal's. `route` and `furniture` return the points that bound each. */
  constructor(
    private readonly size: ViewportSize,
    private readonly centre: Vector3,
    private readonly route: () => Vector3[],
    private readonly furniture: () => Vector3[],
  ) {}

  /** Sets the shots for a ground, from the side that hides least round an animal at `foot`. */
  survey(ground: GroundSurface | null, foot: Vector3): void {
    [this.outline, this.angle] = [ground?.outline() ?? null, HOME];
    if (!ground) return;
    const yaws = [0, 1, 3, 2].map((quarters) => HOME.yaw - (quarters * Math.PI) / 2);
    const hidden = yaws.map((yaw) =>
      hiddenShare(ground, foot, axes({ ...HOME, yaw }).back.multiplyScalar(ground.size)),
    );
    const least = Math.min(...hidden);
    this.angle = { yaw: yaws[hidden.indexOf(least)], pitch: least > 0.4 ? INDOORS : HOME.pitch };
  }

  /** The distance at which the animal is about half as tall as the picture. */
  closeUpDistance(): number {
    return (
      (this.radius * sharedUniforms.unit.value * Math.max(1.27, 1.35 / this.size.aspect)) /
      TAN_HALF_FOV
    );
  }

  /** The first shot of a take: its path, or some floor to draw on if it has none. */
  initialShot(isEmpty: boolean): Shot {
    const shot = isEmpty ? (this.outline ? this.overGround() : this.home()) : this.overPath();
    const furthest = FURTHEST * this.home().distance;
    if (shot && shot.distance <= furthest) return shot;
    return { ...this.angle, target: this.centre.clone(), distance: furthest / 1.5 };
  }

  /** The whole of the take's ground, unless it has none, or one that would dwarf the animal. */
  overGround(): Shot | null {
    const points = this.outline && [...this.around(), ...this.outline];
    const whole = points && fit(points, this.angle, this.size);
    return whole && whole.distance < WIDEST * this.home().distance ? whole : null;
  }

  /** A shot relative to the animal, for a camera that is now `off` radians from its nose. */
  followShot(mode: "follow" | "side", off: number, close: boolean): Shot {
    const side = off < 0 ? -1 : 1;
    const distance = this.closeUpDistance() * (close ? 1 : 1.4);
    const target = new Vector3(0, (close ? 0.5 : 0.2) * sharedUniforms.unit.value, 0);
    if (mode === "side") return { target, yaw: (side * Math.PI) / 2, pitch: 0.08, distance };
    const quarter = Math.abs(off) > 2.3 ? 2.05 : MathUtils.clamp(Math.abs(off), 0.8, 1);
    return { target, yaw: side * quarter, pitch: close ? 0.24 : 0.36, distance };
  }

  /** A shot that is brought near enough to work on some points, if it is further off. */
  nearTo(points: readonly Vector3[], shot: Shot): Shot {
    const distance = 0.8 * this.home().distance;
    if (shot.distance <= distance) return shot;
    return {
      ...shot,
      distance,
      target: new Box3().setFromPoints([...points]).getCenter(new Vector3()),
    };
  }

  /** Everything from overhead, at the quarter turn nearest to `yaw`. */
  topShot(yaw: number): Shot {
    return this.overview({ yaw: Math.round(yaw / (Math.PI / 2)) * (Math.PI / 2), pitch: DOWN });
  }

  overview(angle: Pick<Shot, "yaw" | "pitch">): Shot {
    return fit([...this.around(), ...this.route(), ...this.furniture()], angle, this.size);
  }

  holdsRoute(shot: Shot): boolean {
    return shareSeen(shot, this.route(), this.size) > 0.9;
  }

  /** The share of the furniture that a shot has in its picture. */
  furnitureSeen(shot: Shot): number {
    return shareSeen(shot, this.furniture(), this.size);
  }

  private home(): Shot {
    const [unit, { aspect }] = [sharedUniforms.unit.value, this.size];
    const halfWidth = Math.min(7.5 + 2.8 * aspect, 13.8); // hip heights of floor
    const distance = (unit * Math.max(halfWidth / aspect, 6)) / TAN_HALF_FOV;
    return { target: new Vector3(1.8, 0, 2.2).multiplyScalar(unit), ...HOME, distance };
  }

  /** A shot of the path and the animal, with floor to draw on round even a short path. */
  private overPath(): Shot {
    const points = [...this.around(), ...this.route()];
    const fitted = fit(points, this.angle, this.size);
    const distance = 0.8 * this.home().distance;
    if (fitted.distance > distance) return fitted;
    const target = new Box3().setFromPoints(points).getCenter(new Vector3());
    return shotIncluding({ target, ...this.angle, distance }, points, this.size);
  }

  /** The corners of a square of floor round the animal. */
  private around(): Vector3[] {
    const reach = 2 * this.radius * sharedUniforms.unit.value;
    return [-reach, reach].flatMap((x) =>
      [-reach, reach].map((z) => new Vector3(x, 0, z).add(this.centre)),
    );
  }
}
