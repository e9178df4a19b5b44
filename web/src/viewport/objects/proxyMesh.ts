import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  type Camera,
  Matrix4,
  Mesh,
  type SkinnedMesh,
  Triangle,
  Vector3,
} from "three";
import type { Point } from "../../lib/math";
import type { BlockSpec } from "../../net/protocol";
import { surface } from "../groundSurface";
import { heightAt } from "../terrain";

const CELL = 0.08; // hip heights of skin that are merged into one vertex
const PROBE = 0.25; // hip heights of skin that share one ray down to a mesh

interface Vertex {
  rest: Vector3;
  merged: number;
  joints: number[];
  weights: number[];
  /** The joint that moves it most. */
  owner: number;
}

/** A decimated copy of the skin, skinned on the CPU. It is used for shadows and picking. */
export class ProxyMesh {
  readonly mesh = new Mesh(new BufferGeometry());
  readonly bounds = new Box3();
  private readonly vertices: Vertex[] = [];
  private readonly triangles: number[] = [];
  private readonly points: BufferAttribute;
  private readonly grounds: BufferAttribute;

  constructor(
    skins: SkinnedMesh[],
    private readonly unit: number,
  ) {
    const cells = new Map<string, number>();
    for (const { geometry } of skins) {
      const { position, skinIndex, skinWeight } = geometry.attributes;
      const merged = Array.from({ length: position.count }, (_, index) => {
        const rest = new Vector3().fromBufferAttribute(position, index);
        const [joints, weights] = [skinIndex, skinWeight].map((values) =>
          [0, 1, 2, 3].map((slot) => values.getComponent(index, slot)),
        );
        // Merging only within a joint keeps two legs that touch from being webbed together.
        const owner = joints[weights.indexOf(Math.max(...weights))];
        const cell = `${owner} ${rest.toArray().map((each) => Math.floor(each / (CELL * unit)))}`;
        const found = cells.get(cell);
        if (found === undefined) {
          cells.set(cell, this.vertices.length);
          return this.vertices.push({ rest, merged: 1, joints, weights, owner }) - 1;
        }
        const vertex = this.vertices[found];
        vertex.rest.lerp(rest, 1 / ++vertex.merged);
        return found;
      });
      const corners = geometry.index?.array ?? [];
      for (let first = 0; first < corners.length; first += 3) {
        const [a, b, c] = [0, 1, 2].map((corner) => merged[corners[first + corner]]);
        if (a !== b && b !== c && c !== a) this.triangles.push(a, b, c);
      }
    }
    this.points = new BufferAttribute(new Float32Array(3 * this.vertices.length), 3);
    this.grounds = new BufferAttribute(new Float32Array(this.vertices.length), 1);
    this.mesh.geometry.setAttribute("position", this.points).setAttribute("ground", this.grounds);
    this.mesh.geometry.setIndex(this.triangles);
    this.mesh.frustumCulled = false;
  }

  /** Skins the mesh. `moves` are the joints' skinning matrices. */
  pose(moves: Matrix4[], blocks: readonly BlockSpec[]): void {
    const [point, part] = [new Vector3(), new Vector3()];
    const groundUnder = this.groundFinder(blocks);
    this.bounds.makeEmpty();
    this.vertices.forEach(({ rest, joints, weights }, index) => {
      point.set(0, 0, 0);
      for (let slot = 0; slot < 4; slot++) {
        if (!weights[slot]) continue;
        point.addScaledVector(part.copy(rest).applyMatrix4(moves[joints[slot]]), weights[slot]);
      }
      this.points.setXYZ(index, point.x, point.y, point.z);
      this.grounds.setX(index, groundUnder(point));
      this.bounds.expandByPoint(point);
    });
    this.points.needsUpdate = this.grounds.needsUpdate = true;
  }

  private groundFinder(blocks: readonly BlockSpec[]): (point: Vector3) => number {
    if (!surface.peek()) return ({ x, z }) => heightAt(blocks, x, z);
    const [size, known] = [PROBE * this.unit, new Map<string, number>()];
    return ({ x, y, z }) => {
      const cell = `${Math.floor(x / size)} ${Math.floor(y / size)} ${Math.floor(z / size)}`;
      const height = known.get(cell) ?? heightAt(blocks, x, z, y + size);
      known.set(cell, height);
      return height;
    };
  }

  /** The wanted joint whose skin is nearest to a point, within `reach` metres. */
  jointNear(point: Vector3, reach: number, isWanted: (joint: number) => boolean): number | null {
    if (this.bounds.distanceToPoint(point) > reach) return null;
    const skin = new Vector3();
    let best = { gap: reach, joint: null as number | null };
    this.vertices.forEach(({ owner }, index) => {
      const gap = skin.fromBufferAttribute(this.points, index).distanceTo(point);
      if (gap < best.gap && isWanted(owner)) best = { gap, joint: owner };
    });
    return best.joint;
  }

  /** The joint whose skin is foremost at a pixel, or else nearest to it within `slack` pixels. */
  jointAt(at: Point, camera: Camera, size: Point, slack: number): number | null {
    const toClip = new Matrix4().multiplyMatrices(
      camera.projectionMatrix,
      camera.matrixWorldInverse,
    );
    const depths: number[] = [];
    const seen = this.vertices.map((_, index) => {
      const { x, y, z } = new Vector3()
        .fromBufferAttribute(this.points, index)
        .applyMatrix4(toClip);
      depths.push(z);
      return new Vector3(((1 + x) / 2) * size.x - at.x, ((1 - y) / 2) * size.y - at.y, 0);
    });
    const [face, origin, nearest] = [new Triangle(), new Vector3(), new Vector3()];
    let best = { gap: slack, depth: Infinity, joint: null as number | null };
    for (let first = 0; first < this.triangles.length; first += 3) {
      const a = seen[this.triangles[first]];
      const b = seen[this.triangles[first + 1]];
      const c = seen[this.triangles[first + 2]];
      if (Math.min(a.x, b.x, c.x) > slack || Math.max(a.x, b.x, c.x) < -slack) continue;
      if (Math.min(a.y, b.y, c.y) > slack || Math.max(a.y, b.y, c.y) < -slack) continue;
      const gap = Math.round(face.set(a, b, c).closestPointToPoint(origin, nearest).length());
      const [corner] = this.triangles
        .slice(first, first + 3)
        .sort((one, other) => seen[one].lengthSq() - seen[other].lengthSq());
      const depth = depths[corner];
      if (Math.abs(depth) < 1 && (gap < best.gap || (gap === best.gap && depth < best.depth))) {
        best = { gap, depth, joint: this.vertices[corner].owner };
      }
    }
    return best.joint;
  }
}
