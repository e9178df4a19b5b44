/** Gizmos: what a drag or an arrow key does with each handle. */

import { clamp, type Point } from "../../lib/math";
import type { Vec3 } from "../../net/protocol";
import { state } from "../../state/store";
import { corners, heightAt } from "../../viewport/terrain";
import type { View } from "../../viewport/view";
import {
  type Block,
  HALF_STEP,
  heightOf,
  hip,
  lifted,
  moved,
  nameOf,
  type Prop,
  pulled,
  turned,
} from "./props";
import {
  bearing,
  beyond,
  edgeOf,
  flattened,
  highSide,
  isRamp,
  QUARTER,
  raised,
  SIDES,
  type Side,
  sizeOf,
  stepped,
  topAt,
} from "./shapes";

const SNAP_DISTANCE = 14; // px within which things snap
const TURN = Math.PI / 12; // radians for each arrow key press
const SNAP_ANGLE = 0.07; // radians
const STRIDE = 0.25; // hip heights for each arrow key press

export interface Gizmo {
  kind: "move" | "turn" | "raise" | "side";
  label: string;
  at: Vec3;
  dragged(from: Point, to: Point): Prop;
  /** `way` is an arrow's direction on the screen. */
  nudged(way: Point, steps: number): Prop;
}

/** How a point moves on the screen for each metre towards another. */
function motion(stage: View, from: Vec3, to: Vec3): Point {
  const metres = Math.hypot(...to.map((value, axis) => value - from[axis]));
  const [a, b] = [stage.project(from), stage.project(to)];
  return a && b ? { x: (b.x - a.x) / metres, y: (b.y - a.y) / metres } : { x: 0, y: 0 };
}

function motionAlong(stage: View, at: Vec3, heading: number): Point {
  return motion(stage, at, raised(stepped(flattened(at), heading, hip() / 10), at[1]));
}

function pixelsPerMetre(stage: View, at: Vec3): number {
  const ways = [0, QUARTER].map((heading) => motionAlong(stage, at, heading));
  return Math.max(...ways.map(({ x, y }) => Math.hypot(x, y)), 1e-3);
}

function reachAt(stage: View, at: Vec3): number {
  return clamp(SNAP_DISTANCE / pixelsPerMetre(stage, at), 0.1 * hip(), 1.5 * hip());
}

const level = (stage: View, point: Point, at: Vec3) => flattened(stage.levelAt(point, at[1]));
/** The sign of a key's change: up and right increase a value. */
const more = (way: Point) => way.x - way.y;

export function moveGizmo(stage: View, prop: Prop, at: Vec3): Gizmo {
  const { spec } = prop;
  return {
    kind: "move",
    label: `Move ${nameOf(prop)}`,
    at,
    dragged(from, to) {
      const [a, b] = [level(stage, from, at), level(stage, to, at)];
      const spot = { x: spec.x + b.x - a.x, z: spec.z + b.z - a.z };
      return moved(prop, spot, reachAt(stage, raised(spot, at[1])));
    },
    nudged(way, steps) {
      // Along whichever of its own sides points most nearly that way.
      const [right] = SIDES.map((side) => spec.heading + side * QUARTER).sort(
        (a, b) => motionAlong(stage, at, b).x - motionAlong(stage, at, a).x,
      );
      const heading = right + Math.atan2(-way.y, way.x);
      return moved(
        prop,
        stepped(spec, heading, steps * STRIDE * hip()),
        HALF_STEP * STRIDE * hip(),
      );
    },
  };
}

function rotateGizmo(stage: View, prop: Prop, at: Vec3): Gizmo {
  const { spec } = prop;
  const angle = (point: Point) => bearing(spec, level(stage, point, at));
  return {
    kind: "turn",
    label: `Turn ${nameOf(prop)}`,
    at,
    dragged: (from, to) => turned(prop, spec.heading + angle(to) - angle(from), SNAP_ANGLE),
    nudged: (way, steps) => turned(prop, spec.heading - more(way) * steps * TURN, HALF_STEP * TURN),
  };
}

function heightGizmo(stage: View, prop: Prop, at: Vec3): Gizmo {
  const step = (STRIDE / 2) * hip();
  return {
    kind: "raise",
    label: `Raise ${nameOf(prop)}`,
    at,
    dragged(from, to) {
      // From overhead, height hardly shows, but dragging up must still raise it.
      const upright = -motion(stage, at, [at[0], at[1] + step, at[2]]).y;
      const scale = Math.max(upright, 0.6 * pixelsPerMetre(stage, at));
      return lifted(prop, heightOf(prop) + (from.y - to.y) / scale, SNAP_DISTANCE / 2 / scale);
    },
    nudged: (way, steps) =>
      lifted(prop, heightOf(prop) + more(way) * steps * step, HALF_STEP * step),
  };
}

function resizeGizmo(stage: View, block: Block, side: Side): Gizmo {
  const edge = edgeOf(block.spec, side);
  const at = raised(edge, edge.height);
  const size = block.spec[sizeOf(side)];
  const names = ["far end", "left side", "near end", "right side"];
  const rampEnd = side === highSide(block.spec) ? "high end" : "low end";
  const name = isRamp(block.spec) && side % 2 === 0 ? rampEnd : names[side];
  return {
    kind: "side",
    label: `Resize ${nameOf(block)}: ${name}`,
    at,
    dragged(from, to) {
      const growth = beyond(level(stage, to, at), level(stage, from, at), edge.facing);
      return pulled(block, side, size + growth, reachAt(stage, at));
    },
    nudged(way, steps) {
      const out = motionAlong(stage, at, edge.facing);
      const sign = Math.sign(out.x * way.x + out.y * way.y);
      return pulled(block, side, size + sign * steps * STRIDE * hip(), HALF_STEP * STRIDE * hip());
    },
  };
}

/** The ground under a post, or the middle of a block's top. */
export function baseOf({ id, spec }: Prop): Vec3 {
  return raised(
    spec,
    id === "post" ? heightAt(state.value?.blocks ?? [], spec.x, spec.z) : topAt(spec, spec),
  );
}

export function gizmosOf(stage: View, prop: Prop): Gizmo[] {
  const base = baseOf(prop);
  if (prop.id === "post") {
    const { heading, arm, height } = prop.spec;
    return [
      moveGizmo(stage, prop, base),
      rotateGizmo(
        stage,
        prop,
        raised(stepped(prop.spec, heading, arm + height / 2), base[1] + height),
      ),
      heightGizmo(stage, prop, raised(prop.spec, base[1] + height)),
    ];
  }
  // Opposite corners keep these two clear of each other from most angles.
  const tops = corners(prop.spec);
  const [high, low] = highSide(prop.spec) === 0 ? [tops[0], tops[2]] : [tops[2], tops[0]];
  return [
    moveGizmo(stage, prop, base),
    rotateGizmo(stage, prop, low),
    heightGizmo(stage, prop, high),
    ...SIDES.map((side) => resizeGizmo(stage, prop, side)),
  ];
}
