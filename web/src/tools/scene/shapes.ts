import { clamp } from "../../lib/math";
import type { BlockSpec, PostSpec, Vec3 } from "../../net/protocol";
import { corners, farHeight } from "../../viewport/terrain";

/** A place or a direction on the floor, in metres. */
export interface Spot {
  x: number;
  z: number;
}

/** The unit vector of a heading, which is measured from +Z about +Y. */
function ahead(heading: number): Spot {
  return { x: Math.sin(heading), z: Math.cos(heading) };
}

export function stepped(from: Spot, heading: number, metres: number): Spot {
  const way = ahead(heading);
  return { x: from.x + way.x * metres, z: from.z + way.z * metres };
}

/** How far one spot lies beyond another, along a heading. */
export function beyond(spot: Spot, from: Spot, heading: number): number {
  const way = ahead(heading);
  return (spot.x - from.x) * way.x + (spot.z - from.z) * way.z;
}

export function bearing(from: Spot, to: Spot): number {
  return Math.atan2(to.x - from.x, to.z - from.z);
}

export const QUARTER = Math.PI / 2;
export const raised = ({ x, z }: Spot, height: number): Vec3 => [x, height, z];
export const flattened = ([x, , z]: Vec3): Spot => ({ x, z });

/** Sides go round from the far end, which faces along the block's heading. */
export const SIDES = [0, 1, 2, 3] as const;
export type Side = (typeof SIDES)[number];

export interface Edge extends Spot {
  side: Side;
  /** The heading that points out of the block. */
  facing: number;
  half: number;
  /** The height of its midpoint. */
  height: number;
  level: boolean;
}

export const isRamp = (block: BlockSpec) => farHeight(block) !== block.height;
export const highSide = (block: BlockSpec): Side => (farHeight(block) >= block.height ? 0 : 2);
export const lowSide = (block: BlockSpec): Side => (highSide(block) === 0 ? 2 : 0);
/** The size that a side changes when it is pulled. */
export const sizeOf = (side: Side) => (side % 2 ? "width" : "length");

export function edgeOf(block: BlockSpec, side: Side): Edge {
  const facing = block.heading + side * QUARTER;
  const middle = (block.height + farHeight(block)) / 2;
  return {
    ...stepped(block, facing, block[sizeOf(side)] / 2),
    side,
    facing,
    half: (side % 2 ? block.length : block.width) / 2,
    height: [farHeight(block), middle, block.height, middle][side],
    level: side % 2 === 0 || !isRamp(block),
  };
}

export const edgesOf = (block: BlockSpec) => SIDES.map((side) => edgeOf(block, side));

export function covers(block: BlockSpec, spot: Spot, margin = 0): boolean {
  return (
    Math.abs(beyond(spot, block, block.heading)) <= block.length / 2 + margin &&
    Math.abs(beyond(spot, block, block.heading + QUARTER)) <= block.width / 2 + margin
  );
}

export function topAt(block: BlockSpec, spot: Spot): number {
  const share = beyond(spot, block, block.heading) / block.length + 0.5;
  return block.height + (farHeight(block) - block.height) * share;
}

/** Two blocks are apart if one has an edge that all of the other lies beyond. */
export function overlap(one: BlockSpec, other: BlockSpec, margin: number): boolean {
  const parts = (a: BlockSpec, b: BlockSpec) => {
    const spots = corners(b).map(flattened);
    return edgesOf(a).some((edge) => spots.every((at) => beyond(at, edge, edge.facing) > margin));
  };
  return !parts(one, other) && !parts(other, one);
}

/** The block with one side moved to give a new size. The opposite side stays. */
export function resized(block: BlockSpec, side: Side, size: number): BlockSpec {
  const growth = size - block[sizeOf(side)];
  const middle = stepped(block, block.heading + side * QUARTER, growth / 2);
  return { ...block, ...middle, [sizeOf(side)]: size };
}

/** The block with a new height for one end of a ramp, or for the whole of a platform. */
export function withHeight(block: BlockSpec, side: Side, height: number): BlockSpec {
  if (!isRamp(block)) return { ...block, height, far_height: null };
  return side === 0 ? { ...block, far_height: height } : { ...block, height };
}

/** The block with all of its top raised, or lowered as far as the engine's least height of 0. */
export function shifted(block: BlockSpec, rise: number): BlockSpec {
  const by = Math.max(rise, -Math.min(block.height, farHeight(block)));
  const far_height = isRamp(block) ? farHeight(block) + by : null;
  return { ...block, height: block.height + by, far_height };
}

/** The post at a new height. Its arm and string scale with it, within the engine's limits. */
export function postOfHeight(post: PostSpec, height: number): PostSpec {
  const share = (metres: number, most: number) => height * clamp(metres / post.height, 0.151, most);
  return { ...post, height, arm: share(post.arm, 2.99), string: share(post.string, 0.899) };
}

/** The floor that a post and its bird take up. */
export function footprint(post: PostSpec): BlockSpec {
  const width = post.height / 2;
  return {
    ...stepped(post, post.heading, post.arm / 2),
    length: post.arm + width,
    width,
    height: post.height,
    far_height: null,
    heading: post.heading,
  };
}
