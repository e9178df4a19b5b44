/** The blocks and the post, and what can be done to them. */

import { clamp } from "../../lib/math";
import type { BlockSpec, Edit, PostSpec } from "../../net/protocol";
import { blockOf, selection, type Target } from "../../state/selection";
import { animal, state } from "../../state/store";
import { surface } from "../../viewport/groundSurface";
import { footOf } from "../../viewport/terrain";
import {
  edgeOf,
  highSide,
  isRamp,
  lowSide,
  postOfHeight,
  resized,
  type Side,
  type Spot,
  shifted,
  withHeight,
} from "./shapes";
import { docked, snappedHeading, snappedHeight, stretched } from "./snap";

export type Block = { id: number; spec: BlockSpec };
export type Post = { id: "post"; spec: PostSpec };
export type Prop = Block | Post;

export const hip = () => animal.value?.hip_height ?? 1;

/** Limits on sizes, in hip heights. */
export const SMALLEST = 0.5;
export const LOWEST = 0.1;
export const POST_HEIGHTS = [1.5, 6] as const;
const LARGEST = 400;
const LEVEL = 0.02; // hip heights within which two floors are level

/** The share of a key's step within which it snaps. Over half, so no neighbour is skipped. */
export const HALF_STEP = 0.51;

/** Converts hip heights to metres, within the engine's limits for a post's height. */
export const postHeight = (hips: number) => clamp(hips * hip(), 0.05, 20);

export function propOf(id: Prop["id"] | null): Prop | null {
  const take = state.value;
  if (id === null || !take) return null;
  if (id === "post") return take.post && { id, spec: take.post };
  const spec = blockOf(take, id);
  return spec ? { id, spec } : null;
}

export function selectedProp(): Prop | null {
  const chosen = selection.value;
  return propOf(chosen?.kind === "block" ? chosen.id : chosen?.kind === "post" ? "post" : null);
}

export function selectionOf(id: Prop["id"]): Target {
  return id === "post" ? { kind: "post" } : { kind: "block", id };
}

export function editOf({ id, spec }: Prop): Edit {
  return id === "post" ? { op: "set_post", spec } : { op: "edit_block", block: id, spec };
}

export function nameOf({ id, spec }: Prop): string {
  return id === "post" ? "post" : isRamp(spec) ? "ramp" : "platform";
}

export function neighbours(prop: Prop): BlockSpec[] {
  const take = state.value;
  return take?.blocks.filter((_, index) => take.block_ids[index] !== prop.id) ?? [];
}

/** A block's neighbours, except ramps that rise with it, whose height it would snap back to. */
function unmoved(block: Block): BlockSpec[] {
  const saved = state.value && blockOf(state.value, block.id);
  if (!saved || isRamp(saved)) return neighbours(block);
  const follows = (other: BlockSpec) =>
    isRamp(other) && [other.height, other.far_height].includes(saved.height);
  return neighbours(block).filter((other) => !follows(other));
}

/** The height of a post, a platform, or a ramp's high end. */
export function heightOf({ id, spec }: Prop): number {
  return id === "post" ? spec.height : edgeOf(spec, highSide(spec)).height;
}

// Each of these snaps to any neighbour within `reach`.

export function moved(prop: Prop, to: Spot, reach: number): Prop {
  if (prop.id === "post") return { id: prop.id, spec: { ...prop.spec, ...to } };
  const spec = docked({ ...prop.spec, ...to }, neighbours(prop), reach);
  return { id: prop.id, spec: stoodOnGround(spec, footOf(prop.spec)) };
}

/** A block that was made to stand at a level, moved up or down to the ground's nearest floor. */
export function stoodOnGround(spec: BlockSpec, level: number): BlockSpec {
  const { x, z } = isRamp(spec) ? edgeOf(spec, lowSide(spec)) : spec;
  const [ground, top] = [surface.peek(), edgeOf(spec, highSide(spec)).height];
  if (!ground) return spec;
  // A floor often runs on under the stairs that stand on it.
  const rise = Math.max(ground.nearest(x, z, level), ground.below(x, z, top)) - level;
  // Heights that match a neighbour's stay exact on a level floor.
  return Math.abs(rise) < LEVEL * hip() ? spec : shifted(spec, rise);
}

export function turned<P extends Prop>(prop: P, heading: number, reach: number): P {
  const spec = { ...prop.spec, heading: snappedHeading(heading, neighbours(prop), reach) };
  return { ...prop, spec };
}

export function pulled(block: Block, side: Side, size: number, reach: number): Block {
  const spec = resized(block.spec, side, clamp(size, SMALLEST * hip(), LARGEST * hip()));
  return { id: block.id, spec: stretched(spec, side, neighbours(block), reach) };
}

export function lifted(prop: Prop, height: number, reach: number): Prop {
  if (prop.id === "post") {
    const [least, most] = POST_HEIGHTS.map(postHeight);
    return { id: prop.id, spec: postOfHeight(prop.spec, clamp(height, least, most)) };
  }
  const { id, spec } = prop;
  const foot = Math.max(footOf(spec), 0);
  const least = LOWEST * hip() + (isRamp(spec) ? edgeOf(spec, lowSide(spec)).height : foot);
  const wanted = clamp(snappedHeight(height, unmoved(prop), reach), least, foot + LARGEST * hip());
  return { id, spec: withHeight(spec, highSide(spec), wanted) };
}
