/** Adds blocks and the post, on free floor. */

import { clamp } from "../../lib/math";
import { showToast } from "../../lib/toasts";
import type { BlockSpec, State, Vec3 } from "../../net/protocol";
import { change } from "../../state/edits";
import { select } from "../../state/selection";
import { frame, state } from "../../state/store";
import { type GroundSurface, surface } from "../../viewport/groundSurface";
import { corners, footOf } from "../../viewport/terrain";
import { type View, view } from "../../viewport/view";
import { hip, postHeight, stoodOnGround } from "./props";
import {
  covers,
  edgeOf,
  flattened,
  footprint,
  highSide,
  isRamp,
  overlap,
  QUARTER,
  raised,
  type Spot,
  shifted,
  stepped,
} from "./shapes";

const CLEAR = 0.8; // hip heights left round a new thing
const SUNK = 0.5; // hip heights by which a floor may be under y = 0, where a block's heights start
const ROUTE_SAMPLES = 600;
/** Pixels of the stage that the bars and the panel may cover. */
const COVERED = { left: 24, top: 60, right: 290, bottom: 80 };

const standing = (): Vec3 => frame.value?.centre ?? [0, 0, 0];

/** The height of the floor that new things are put on, which is the animal's. */
function storey(): number {
  const [x, y, z] = standing();
  return surface.peek()?.nearest(x, z, y) ?? 0;
}

/** Yields places in rings round the middle of the picture, or on a ground round the animal. */
function* spots(stage: View): Generator<Spot> {
  const { clientWidth, clientHeight } = stage.canvas;
  const x = (COVERED.left + clientWidth - COVERED.right) / 2;
  const middle = flattened(
    surface.peek() ? standing() : stage.levelAt({ x, y: clientHeight * 0.55 }, 0),
  );
  for (let ring = 0; ring < 24; ring++) {
    const count = clamp(6 * ring, 1, 32);
    const radius = ring * (1 + ring / 16) * hip();
    for (let n = 0; n < count; n++) yield stepped(middle, (2 * Math.PI * n) / count, radius);
  }
}

function isBehindSomething(stage: View, shape: BlockSpec): boolean {
  return corners(shape).some(([x, , z]) => {
    const seen = stage.project([x, footOf(shape), z]);
    return !seen || stage.propAt(seen) !== null;
  });
}

/** How badly a block suits a ground, for being behind a wall, or on uneven or another floor. */
function misfit(ground: GroundSurface, shape: BlockSpec): number {
  const [foot, unit] = [footOf(shape), hip()];
  if (foot < -SUNK * unit) return 60;
  const [tops, middle] = [corners(shape), raised(shape, foot + unit)];
  const rim = tops.map((top) => raised(flattened(top), middle[1]));
  const eye = raised(flattened(standing()), storey() + unit);
  const walled = rim.filter((corner, n) =>
    [middle, rim[(n + 1) % 4]].some((to) => ground.separates(corner, to)),
  );
  const uneven = tops.map(
    ([x, , z]) => Math.abs(ground.below(x, z, foot + 2 * unit) - foot) / unit,
  );
  const apart = 10 * +ground.separates(eye, middle) + Math.abs(foot - storey()) / unit;
  return 6 * walled.length + Math.floor(4 * Math.min(Math.max(...uneven), 4) + apart);
}

/** The place that best avoids other props, and then the picture's edges and the path. */
function freeFloor(take: State, stage: View, shapeAt: (spot: Spot) => BlockSpec): Spot {
  const things = take.post ? [...take.blocks, footprint(take.post)] : take.blocks;
  const { points } = take.route;
  const stride = 3 * Math.ceil(points.length / 3 / ROUTE_SAMPLES);
  const route: Spot[] = [];
  for (let n = 0; n < points.length; n += stride) route.push({ x: points[n], z: points[n + 2] });
  const [animal, ground] = [flattened(standing()), surface.peek()];
  const { clientWidth, clientHeight } = stage.canvas;

  let best = { cost: Infinity, spot: animal };
  for (const spot of spots(stage)) {
    const shape = shapeAt(spot);
    const hidden = corners(shape).filter(([x, y, z]) =>
      [y, footOf(shape)].some((height) => {
        const seen = stage.project([x, height, z]);
        if (!seen || seen.x < COVERED.left || seen.y < COVERED.top) return true;
        return seen.x > clientWidth - COVERED.right || seen.y > clientHeight - COVERED.bottom;
      }),
    );
    let cost = 2 * hidden.length;
    if (cost < best.cost && things.some((each) => overlap(shape, each, CLEAR * hip()))) cost += 20;
    if (covers(shape, animal, 2 * CLEAR * hip())) cost += 20;
    if (cost < best.cost && route.some((each) => covers(shape, each, CLEAR * hip()))) cost += 3;
    if (cost < best.cost && isBehindSomething(stage, shape)) cost += 1;
    if (cost < best.cost && ground) cost += misfit(ground, shape);
    if (cost < best.cost) best = { cost, spot };
    if (cost === 0) break;
  }
  return best.spot;
}

export async function addBlock(kind: "ramp" | "platform"): Promise<void> {
  const [take, stage] = [state.value, view.value];
  if (!take || !stage || (take.ground && !surface.value)) return;
  if (storey() < -SUNK * hip()) {
    showToast(
      `A ${kind} cannot go below height 0, where the animal is. Raise the ground in its file.`,
    );
    return;
  }
  // Match the height and heading of the latest block that the new one could join.
  const partner = take.blocks.findLast((block) => isRamp(block) !== (kind === "ramp"));
  const height =
    (partner && edgeOf(partner, highSide(partner)).height - footOf(partner)) || 1.2 * hip();
  const heading = partner?.heading ?? QUARTER;
  const size =
    kind === "ramp"
      ? {
          length: Math.max(4 * height, 3 * hip()),
          width: 3.5 * hip(),
          height: 0,
          far_height: height,
        }
      : { length: 4.5 * hip(), width: 4.5 * hip(), height, far_height: null };
  const level = Math.max(storey(), 0);
  const shapeAt = (spot: Spot) =>
    stoodOnGround(shifted({ ...spot, ...size, heading }, level), level);
  const spec = shapeAt(freeFloor(take, stage, shapeAt));
  const done = await change({ op: "add_block", spec });
  if (!done?.added) return;
  select({ kind: "block", id: done.added });
  stage.revealSelection();
}

export async function addPost(): Promise<void> {
  const [take, stage] = [state.value, view.value];
  if (!take || !stage) return;
  const height = postHeight(2.7);
  const size = { heading: QUARTER, height, arm: 0.6 * height, string: 0.56 * height };
  const spot = freeFloor(take, stage, (at) => footprint({ ...at, ...size }));
  if (!(await change({ op: "set_post", spec: { ...spot, ...size } }))) return;
  select({ kind: "post" });
  stage.revealSelection();
}
