import { signal } from "@preact/signals";
import {
  BackSide,
  BufferAttribute,
  type BufferGeometry,
  Color,
  CylinderGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  MeshBasicMaterial,
  Object3D,
  type SkinnedMesh,
  Sphere,
  SphereGeometry,
  Vector3,
} from "three";
import type { Animal, BlockSpec, Frame, JointInfo, Limb } from "../../net/protocol";
import { disposeObject, meshesOf, screenColour } from "../render/materials";
import { UP } from "../terrain";
import { ProxyMesh } from "./proxyMesh";

/** Whether the Animal tool colours the limbs on the skin. */
export const limbsColoured = signal(true);

/** Left legs are cool and right ones warm, with the front pair lighter than the hind. */
export const LIMBS: Record<Limb, { label: string; noun: string; colour: string }> = {
  spine: { label: "Spine", noun: "spine", colour: "#35b083" },
  head: { label: "Head", noun: "head", colour: "#f291c8" },
  tail: { label: "Tail", noun: "tail", colour: "#8a55d6" },
  LF: { label: "Left front", noun: "left front leg", colour: "#62c8f5" },
  LH: { label: "Left hind", noun: "left hind leg", colour: "#1f5fd0" },
  RF: { label: "Right front", noun: "right front leg", colour: "#f7c531" },
  RH: { label: "Right hind", noun: "right hind leg", colour: "#dc3f2a" },
};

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
      skin.boundingSphere = this.reach; // three.js would keep the first pose's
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
    if (rotations.length !== 4 * bones.length) return; // a frame for the previous animal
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

const THICKNESS = 0.022; // hip heights
const RIM = 1.5; // how much wider a bone's pale rim is than the bone

/** Bones and joints, drawn through the skin. */
class SkeletonOverlay extends Group {
  private readonly bones: InstancedMesh[];
  private readonly jointBalls: InstancedMesh[];

  constructor(
    private readonly joints: readonly JointInfo[],
    private readonly unit: number,
  ) {
    super();
    const layer = (geometry: BufferGeometry, colour: string) => {
      const color = screenColour(colour);
      const settings = { color, depthTest: false, transparent: true, side: BackSide };
      const mesh = new InstancedMesh(geometry, new MeshBasicMaterial(settings), joints.length);
      mesh.frustumCulled = false;
      mesh.renderOrder = this.children.length;
      this.add(mesh);
      return mesh;
    };
    const bone = (width: number) =>
      new CylinderGeometry(width - 0.55, width, 1, 6).translate(0, 0.5, 0);
    this.bones = [layer(bone(RIM), "#fffaf2"), layer(bone(1), "#274b73")];
    this.jointBalls = [
      layer(new SphereGeometry(1.45, 10, 6), "#274b73"),
      layer(new SphereGeometry(0.9, 10, 6), "#fffaf2"),
    ];
  }

  pose(positions: readonly Vector3[]): void {
    const piece = new Object3D();
    const put = (meshes: InstancedMesh[], index: number) => {
      piece.updateMatrix();
      for (const mesh of meshes) {
        mesh.setMatrixAt(index, piece.matrix);
        mesh.instanceMatrix.needsUpdate = true;
      }
    };
    // A root joint on the ground is not part of the body, so it is not drawn.
    const isReal = (joint: JointInfo | undefined) =>
      !!joint && (joint.parent >= 0 || joint.rest[1] > 0.1 * this.unit);
    this.joints.forEach((joint, index) => {
      const from = positions[Math.max(joint.parent, 0)];
      const run = positions[index].clone().sub(from);
      const width = THICKNESS * this.unit;
      piece.position.copy(from);
      piece.scale
        .set(width, run.length(), width)
        .multiplyScalar(+isReal(this.joints[joint.parent]));
      piece.quaternion.setFromUnitVectors(UP, run.normalize());
      put(this.bones, index);
      piece.position.copy(positions[index]);
      piece.scale.setScalar(isReal(joint) ? width : 0);
      put(this.jointBalls, index);
    });
  }
}
