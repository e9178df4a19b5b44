import { Box3, Ray, Vector3 } from "three";
import { add, rotateY } from "../lib/math";
import type { BlockSpec, Vec3 } from "../net/protocol";
import { surface } from "./groundSurface";

export const UP = new Vector3(0, 1, 0);

export function farHeight(block: BlockSpec): number {
  return block.far_height ?? block.height;
}

/** The height of the endless floor. */
export function floorHeight(): number {
  return surface.peek()?.bounds.min.y ?? 0;
}

/** The height of the ground. Where a mesh has several storeys, it is the first under `level`. */
export function heightAt(
  blocks: readonly BlockSpec[],
  x: number,
  z: number,
  level = Infinity,
): number {
  return Math.max(surface.peek()?.below(x, z, level) ?? 0, blockHeightAt(blocks, x, z));
}

/** The height of the floor that a block stands on: that under its middle, or a ramp's low end. */
export function footOf(block: BlockSpec): number {
  const [ground, rise] = [surface.peek(), farHeight(block) - block.height];
  if (!ground) return 0;
  const along = (-Math.sign(rise) * block.length) / 2;
  const [x, z] = [
    block.x + along * Math.sin(block.heading),
    block.z + along * Math.cos(block.heading),
  ];
  const low = Math.min(block.height, farHeight(block));
  return rise ? ground.nearest(x, z, low) : ground.below(x, z, low);
}

/** The height of the highest block at a place, or -Infinity. */
export function blockHeightAt(blocks: readonly BlockSpec[], x: number, z: number): number {
  let highest = -Infinity;
  for (const block of blocks) {
    const [dx, dz] = [x - block.x, z - block.z];
    if (Math.abs(dx) + Math.abs(dz) > block.length + block.width) continue;
    const [sin, cos] = [Math.sin(block.heading), Math.cos(block.heading)];
    const along = (dx * sin + dz * cos) / block.length;
    const across = (dx * cos - dz * sin) / block.width;
    if (Math.max(Math.abs(along), Math.abs(across)) > 0.5 + 1e-9) continue;
    highest = Math.max(highest, block.height + (farHeight(block) - block.height) * (along + 0.5));
  }
  return highest;
}

/** Points that bound a block which stands at the height `foot`. */
export function blockExtremes(block: BlockSpec, foot: number): Vector3[] {
  return corners(block).flatMap(([x, top, z]) => [top, foot].map((y) => new Vector3(x, y, z)));
}

/** The corners of a block's top, in order round it. */
export function corners(block: BlockSpec): Vec3[] {
  return [1, -1].flatMap((end) =>
    [-end, end].map((side) => {
      const height = end < 0 ? block.height : farHeight(block);
      const offset: Vec3 = [(side * block.width) / 2, height, (end * block.length) / 2];
      return add([block.x, 0, block.z], rotateY(offset, block.heading));
    }),
  );
}

export function boxCorners({ min, max }: Box3): Vector3[] {
  return [min.x, max.x].flatMap((x) =>
    [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new Vector3(x, y, z))),
  );
}

/** The first block that a ray meets, and how far along the ray that is. */
export function raycastBlocks(ray: Ray, blocks: readonly BlockSpec[]) {
  let first: { block: number; distance: number } | null = null;
  for (const [block, spec] of blocks.entries()) {
    const distance = intersectBlock(ray, spec);
    if (distance !== null && distance < (first?.distance ?? Infinity)) first = { block, distance };
  }
  return first;
}

/** The distance along a ray to a block, or null. A ramp is sheared into a box for the test. */
function intersectBlock(ray: Ray, block: BlockSpec): number | null {
  const local = new Ray(ray.origin.clone().sub({ ...block, y: 0 }), ray.direction.clone());
  const slope = (farHeight(block) - block.height) / block.length;
  for (const each of [local.origin, local.direction]) {
    each.applyAxisAngle(UP, -block.heading);
    each.y -= slope * each.z;
  }
  const middle = (block.height + farHeight(block)) / 2;
  const corner = new Vector3(block.width / 2, middle, block.length / 2);
  const hit = local.intersectBox(new Box3(corner.clone().negate(), corner), new Vector3());
  if (!hit || hit.y + slope * hit.z < -1e-6) return null;
  return hit.distanceTo(local.origin) / local.direction.length();
}
