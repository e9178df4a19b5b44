import {
  BackSide,
  type BufferGeometry,
  CylinderGeometry,
  Group,
  InstancedMesh,
  MeshBasicMaterial,
  Object3D,
  SphereGeometry,
  type Vector3,
} from "three";
import type { JointInfo } from "../protocol";
import { UP } from "./ground";
import { screenColour } from "./light";

const THICKNESS = 0.022; // hip heights
const RIM = 1.5; // how much wider a bone's pale rim is than the bone

/** Bones and joints, drawn through the skin. */
export class SkeletonOverlay extends Group {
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
    // A root that lies on the ground carries the body, but is no part of it.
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
