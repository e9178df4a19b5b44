import { BufferAttribute, Color, Group, Matrix4, type SkinnedMesh, Sphere, Vector3 } from "three";
import type { Animal, BlockSpec, Frame } from "../protocol";
import { SkeletonOverlay } from "./bones";
import { ProxyMesh } from "./hull";
import { disposeObject, meshesOf } from "./light";

/** The animal on the stage. Its model has no bone axes, so a Frame applies to it as it is. */
export class AnimalModel extends Group {
  readonly proxy: ProxyMesh;
  readonly bones: SkeletonOverlay;
  /** Where each joint is now. */
  readonly joints: Vector3[];
  /** Metres from its middle to its furthest part, at rest. */
  readonly radius: number;
  private readonly reach = new Sphere();
  private readonly skins: SkinnedMesh[];
  private readonly offsets: Vector3[];
  private readonly moves: Matrix4[];

  constructor(model: Group, animal: Animal) {
    super();
    this.skins = meshesOf(model) as SkinnedMesh[];
    for (const skin of this.skins) {
      skin.boundingSphere = this.reach; // its own would be that of the first pose
      const blank = (width: number) =>
        new BufferAttribute(
          new Float32Array(width * skin.geometry.attributes.position.count),
          width,
        );
      skin.geometry.setAttribute("glow", blank(1)).setAttribute("limb", blank(4));
    }
    this.offsets = this.skins[0].skeleton.bones.map((bone) => bone.position.clone());
    this.moves = this.offsets.map(() => new Matrix4());
    this.joints = this.offsets.map(() => new Vector3());
    this.proxy = new ProxyMesh(this.skins, animal.hip_height);
    this.proxy.pose(this.moves, []);
    this.radius = this.proxy.bounds.getSize(new Vector3()).length() / 2;
    this.bones = new SkeletonOverlay(animal.joints, animal.hip_height);
    this.add(model, this.bones);
  }

  pose({ rotations, shifts }: Frame, blocks: readonly BlockSpec[]): void {
    const { bones, boneInverses } = this.skins[0].skeleton;
    if (rotations.length !== 4 * bones.length) return; // of the animal before this one
    bones.forEach((bone, joint) => {
      bone.quaternion.fromArray(rotations, 4 * joint).normalize();
      bone.position.fromArray(shifts, 3 * joint).add(this.offsets[joint]);
    });
    this.updateMatrixWorld();
    bones.forEach((bone, joint) => {
      this.joints[joint].setFromMatrixPosition(bone.matrixWorld);
      this.moves[joint].multiplyMatrices(bone.matrixWorld, boneInverses[joint]);
    });
    this.proxy.pose(this.moves, blocks);
    this.proxy.bounds.getBoundingSphere(this.reach).radius *= 1.1;
  }

  highlight(joints: readonly number[]): void {
    this.spread(
      "glow",
      this.joints.map((_, joint) => (joints.includes(joint) ? [1] : null)),
    );
  }

  /** Colour each joint's skin. One with no colour keeps its coat. */
  mark(colours: ReadonlyArray<string | null>): void {
    this.spread(
      "limb",
      colours.map((each) => (each ? [...new Color(each).toArray(), 1] : null)),
    );
  }

  discard(): void {
    this.skins[0].skeleton.dispose();
    disposeObject(this.proxy.mesh);
    disposeObject(this);
  }

  /** Set an attribute of the skin from a value for each joint, blended by the skin's weights. */
  private spread(name: string, values: ReadonlyArray<number[] | null>): void {
    for (const { geometry } of this.skins) {
      const { skinIndex, skinWeight, [name]: target } = geometry.attributes;
      const { array, itemSize, count } = target;
      array.fill(0);
      for (let vertex = 0; vertex < count; vertex++) {
        for (let slot = 0; slot < 4; slot++) {
          const value = values[skinIndex.getComponent(vertex, slot)];
          if (!value) continue;
          const weight = skinWeight.getComponent(vertex, slot);
          for (let n = 0; n < itemSize; n++) array[vertex * itemSize + n] += weight * value[n];
        }
      }
      target.needsUpdate = true;
    }
  }
}
