import { signal } from "@preact/signals";
import { type Box3, BufferGeometry, DoubleSide, type Mesh, Ray, Vector3 } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { MeshBVH } from "three-mesh-bvh";
import type { Vec3 } from "../net/protocol";

const OUTLINE_DEPTH = 6; // halvings of the mesh
const HAIR = 1e-6; // of its longest side, which covers the rounding of its 32-bit corners

export interface SurfaceHit {
  point: Vector3;
  /** On the side that the ray came from, whichever way the triangle faces. */
  normal: Vector3;
  distance: number;
}

/** Indexes the triangles of some meshes, which have no transforms of their own. */
export function indexed(meshes: readonly Mesh[]): MeshBVH {
  const shapes = meshes.map(({ geometry }) =>
    new BufferGeometry()
      .setAttribute("position", geometry.attributes.position)
      .setIndex(geometry.index),
  );
  return new MeshBVH(mergeGeometries(shapes));
}

/** Casts rays at a ground, in metres. Its model's longest side is 1, so any scale can share it. */
export class GroundSurface {
  readonly size: number;

  constructor(
    private readonly tree: MeshBVH,
    readonly bounds: Box3,
  ) {
    this.size = Math.max(...bounds.getSize(new Vector3()));
  }

  /** Every surface on a ray, up to `far` metres along it, the nearest first. */
  hits(ray: Ray, far = Infinity): SurfaceHit[] {
    const found = this.tree.raycast(this.local(ray), DoubleSide, 0, far / this.size);
    const hits = found.map(({ distance, face }) => {
      const normal = face?.normal.clone() ?? ray.direction.clone();
      if (normal.dot(ray.direction) > 0) normal.negate();
      const metres = distance * this.size;
      return { normal, distance: metres, point: ray.at(metres, new Vector3()) };
    });
    return hits.sort((one, other) => one.distance - other.distance);
  }

  /** The height of the first surface at or under a level, or else of the endless floor. */
  below(x: number, z: number, level: number): number {
    const top = Math.min(level, this.bounds.max.y + 1e-3 * this.size);
    return Math.max(top - this.gap(new Vector3(x, top, z), -1), this.bounds.min.y);
  }

  /** The height of the first surface over a level, or Infinity. */
  above(x: number, z: number, level: number): number {
    return level + this.gap(new Vector3(x, level, z), 1);
  }

  /** The height of the surface that is nearest to a level, or else of the endless floor. */
  nearest(x: number, z: number, level: number): number {
    const from = new Vector3(x, level + HAIR * this.size, z);
    const [down, up] = [this.gap(from, -1), this.gap(from, 1)];
    return Math.max(up < down ? from.y + up : from.y - down, this.bounds.min.y);
  }

  /** Whether any surface lies between two points. */
  separates(one: Vec3, other: Vec3): boolean {
    const [from, to] = [new Vector3(...one), new Vector3(...other)];
    const far = from.distanceTo(to) / this.size;
    return (
      far > 0 && !!this.tree.raycastFirst(this.local(new Ray(from).lookAt(to)), DoubleSide, 0, far)
    );
  }

  /** Points that bound it more closely than its box: the corners of the boxes of its parts. */
  outline(): Vector3[] {
    const points: Vector3[] = [];
    this.tree.shapecast({
      intersectsBounds: ({ min, max }, isLeaf, _, depth) => {
        if (depth < OUTLINE_DEPTH && !isLeaf) return true;
        for (const x of [min.x, max.x]) {
          for (const z of [min.z, max.z])
            points.push(new Vector3(x, min.y, z), new Vector3(x, max.y, z));
        }
        return false;
      },
    });
    return points.map((point) => point.multiplyScalar(this.size).add(this.bounds.min));
  }

  private gap(from: Vector3, up: 1 | -1): number {
    const ray = this.local(new Ray(from, new Vector3(0, up, 0)));
    return (this.tree.raycastFirst(ray, DoubleSide)?.distance ?? Infinity) * this.size;
  }

  private local({ origin, direction }: Ray): Ray {
    return new Ray(origin.clone().sub(this.bounds.min).divideScalar(this.size), direction);
  }
}

/** The ground that is on show. It is null if the take has none, and while it loads. */
export const surface = signal<GroundSurface | null>(null);
