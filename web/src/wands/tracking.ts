import { clamp } from "../core/numbers";
import { add, subtract, ZERO } from "../core/vectors";
import type { Quat, Reading, Vec3 } from "../protocol";
import { ClockSync } from "./clock";
import { OneEuro, OutlierGate } from "./filtering";

const FURTHEST = 10_000; // metres
const BUTTONS = ["act", "camera", "menu", "jump"] as const;

/** A reading that has been checked and filtered. Its stamp is still on the device's clock. */
export type Pose = Required<Reading>;

function areNumbers(values: unknown, count: number): boolean {
  return Array.isArray(values) && values.length === count && values.every(Number.isFinite);
}

function isSound({ stamp, position, orientation, pad }: Reading): boolean {
  return (
    Number.isFinite(stamp) &&
    (!position || (areNumbers(position, 3) && Math.hypot(...position) < FURTHEST)) &&
    (!orientation ||
      (areNumbers(orientation, 4) && Math.abs(Math.hypot(...orientation) - 1) < 0.5)) &&
    (!pad || areNumbers(pad, 2))
  );
}

function normalised(turn: Quat, near: Quat | null): Quat {
  const agrees = !near || turn.reduce((sum, part, axis) => sum + part * near[axis], 0) >= 0;
  const size = Math.hypot(...turn) * (agrees ? 1 : -1);
  return turn.map((part) => part / size) as Quat;
}

/** From one unbroken run of a device's readings to poses. */
export class SampleFilter {
  readonly clock = new ClockSync();
  private last: Pose | null = null;
  private readonly places = new OutlierGate<Vec3>(0.5, 10);
  private readonly turns = new OutlierGate<Quat>(0.8, 12); // a quaternion moves at half the angle's rate
  private readonly place = new OneEuro<Vec3>(1, 25);
  private readonly turn = new OneEuro<Quat>(1, 14);
  private shift = ZERO;

  /** Unless places are `absolute`, one that leaps for good carries on from where it was. */
  constructor(private readonly absolute = false) {}

  /** Null for a reading that is of no use. After "reset", the device needs a new Tracking. */
  next(reading: Reading, arrival: number): Pose | "reset" | null {
    if (!isSound(reading)) return null;
    const { last } = this;
    const order = this.clock.admit(reading.stamp, arrival);
    if (order === "reset") return order;
    // A button may change between two measurements, under the stamp of the first.
    const isNews = BUTTONS.some((name) => !!reading[name] !== last?.[name]);
    if (order === "stale" || (order === "same" && !isNews)) return null;

    const seconds = (reading.stamp - (last ?? reading).stamp) / 1000;
    // A wand that loses sight of the room in mid-stroke stays where it was.
    const kept = reading.act && last?.act ? last : null;
    const { position, orientation, pad } = reading;
    this.last = {
      stamp: reading.stamp,
      position: position ? this.placed(position, seconds) : (kept?.position ?? null),
      orientation: orientation ? this.turned(orientation, seconds) : (kept?.orientation ?? null),
      pad: pad ? [clamp(pad[0], -1, 1), clamp(pad[1], -1, 1)] : null,
      act: !!reading.act,
      camera: !!reading.camera,
      menu: !!reading.menu,
      jump: !!reading.jump,
    };
    return this.last;
  }

  private placed(position: Vec3, seconds: number): Vec3 {
    const { value, leaptFrom } = this.places.next(position, seconds);
    if (leaptFrom && !this.absolute) this.shift = add(this.shift, subtract(leaptFrom, value));
    return this.place.next(add(value, this.shift), seconds);
  }

  private turned(orientation: Quat, seconds: number): Quat {
    const { value } = this.turns.next(normalised(orientation, this.turns.last), seconds);
    return normalised(this.turn.next(value, seconds), null);
  }
}
