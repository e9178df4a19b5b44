import { signal } from "@preact/signals";
import {
  Box3,
  type BufferGeometry,
  DoubleSide,
  Group,
  Mesh,
  OrthographicCamera,
  Raycaster,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Point } from "../../lib/math";
import type { Vec3 } from "../../net/protocol";
import { address } from "../../net/socket";
import { disposeObject, meshesOf, shader } from "../../viewport/render/materials";
import sheer from "./sheer.glsl?raw";

/** The direction to the camera. From above it leans a hair, which keeps the nose to the left. */
const SIDES = {
  right: [-1, 0, 0],
  left: [1, 0, 0],
  front: [0, 0, 1],
  top: [1e-5, 1, 0],
} satisfies Record<string, Vec3>;
export type Side = keyof typeof SIDES;

const DISTANCE = 3; // to the camera, in lengths of the mesh
const MARGIN = { x: 28, y: 56 }; // px round the mesh
const LIMB = 0.16; // the thickest that a limb is, in lengths of the mesh
const SAME_SURFACE = 1e-5;

/**
 * A bare mesh, see-through, in the space of `FittedJoints`. The view has no perspective, so that
 * a joint which is put over a spot is exactly in line with it.
 */
export class MeshView {
  /** The side that it is seen from, unless the user has turned it. */
  readonly side = signal<Side | null>("left");
  /** Counts the changes to what is seen, for whatever is drawn over it. */
  readonly changes = signal(0);
  private readonly camera = new OrthographicCamera(-1, 1, 1, -1, 0, 2 * DISTANCE);
  private readonly scene = new Scene();
  private readonly body = new Group();
  private readonly renderer: WebGLRenderer;
  private readonly controls: OrbitControls;
  private readonly box = new Box3(new Vector3(-0.5, -0.5, -0.5), new Vector3(0.5, 0.5, 0.5));
  private size = { width: 1, height: 1 };
  private drawing = 0;

  /** Throws if the browser has no WebGL 2. */
  constructor(canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.scene.add(this.body);
    this.controls = new OrbitControls(this.camera, canvas);
    Object.assign(this.controls, { zoomToCursor: true, minZoom: 30, maxZoom: 30_000 });
    this.controls.addEventListener("change", () => this.redraw());
  }

  async load(key: string): Promise<void> {
    const { scene } = await new GLTFLoader().loadAsync(address("/models/mesh.glb", { key }));
    for (const { geometry } of meshesOf(scene)) this.body.add(...layers(geometry));
    this.box.setFromObject(this.body);
    this.lookFrom(this.side.peek() ?? "left");
  }

  /** Shows the whole mesh from a side. The camera's zoom is the pixels in a length of the mesh. */
  lookFrom(side: Side): void {
    const { camera, controls, size } = this;
    controls.target.set(0, 0, 0);
    camera.position.fromArray(SIDES[side]).multiplyScalar(DISTANCE);
    controls.update();
    const seen = this.box
      .getSize(new Vector3())
      .applyQuaternion(camera.quaternion.clone().invert());
    camera.zoom = Math.max(
      Math.min(
        (size.width - 2 * MARGIN.x) / Math.abs(seen.x),
        (size.height - 2 * MARGIN.y) / Math.abs(seen.y),
      ),
      controls.minZoom,
    );
    this.redraw();
  }

  /** A drag of a joint must not turn the view, though a second finger may still pinch it. */
  allowTurning(isAllowed: boolean): void {
    this.controls.enableRotate = isAllowed;
  }

  resize(size: { width: number; height: number }): void {
    const [x, y] = [size.width / 2, size.height / 2];
    if (!x || !y) return;
    this.size = size;
    Object.assign(this.camera, { left: -x, right: x, top: y, bottom: -y });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(size.width, size.height, false);
    const side = this.side.peek();
    if (side) this.lookFrom(side);
    else this.redraw();
  }

  /** A point's pixel, and how much nearer to the camera it is than the middle of the mesh. */
  project(point: Vec3): Point & { near: number } {
    const { x, y } = new Vector3(...point).project(this.camera);
    const near = -this.sight().dot(new Vector3(...point));
    return { x: ((1 + x) / 2) * this.size.width, y: ((1 - y) / 2) * this.size.height, near };
  }

  /** The shift in the plane of the view that covers some pixels to the right and down. */
  shiftFor(right: number, down: number): Vec3 {
    const shift = new Vector3(right, -down, 0).divideScalar(this.camera.zoom);
    return shift.applyQuaternion(this.camera.quaternion).toArray();
  }

  /**
   * A point that was placed from the side, moved across the body to the middle of the limb that it
   * is on. One in the trunk, such as a hip, keeps its depth.
   */
  centred(point: Vec3, twin: Vec3): Vec3 {
    const side = this.side.peek();
    if (side !== "left" && side !== "right") return point;
    const [x, y, z] = point;
    const ray = new Raycaster(new Vector3(-1, y, z), new Vector3(1, 0, 0));
    const walls = ray
      .intersectObjects(this.body.children.filter(({ renderOrder }) => !renderOrder))
      .map((hit) => hit.point.x)
      .filter((each, n, all) => !n || each - all[n - 1] > SAME_SURFACE);
    if (walls.length % 2) return point; // a hole, so that inside cannot be told from outside
    for (let n = 0; n < walls.length; n += 2) {
      const [from, to] = [walls[n], walls[n + 1]];
      const [middle, width] = [(from + to) / 2, to - from];
      // Two legs that touch are one limb to the ray, and its middle lies between their joints.
      const isOwn = twin === point || 3 * Math.abs(middle - x) < Math.abs(middle - twin[0]);
      if (width < LIMB && Math.abs(middle - x) < width && isOwn) return [middle, y, z];
    }
    return point;
  }

  dispose(): void {
    cancelAnimationFrame(this.drawing);
    this.drawing = -1; // a mesh that arrives late is not drawn
    this.controls.dispose();
    disposeObject(this.body);
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }

  private sight(): Vector3 {
    return this.camera.getWorldDirection(new Vector3());
  }

  private redraw(): void {
    this.camera.updateProjectionMatrix();
    this.camera.updateMatrixWorld();
    const isFrom = (side: Side) => this.sight().dot(new Vector3(...SIDES[side])) < -0.99999;
    this.side.value = (Object.keys(SIDES) as Side[]).find(isFrom) ?? null;
    this.changes.value = this.changes.peek() + 1;
    this.drawing ||= requestAnimationFrame(() => {
      this.drawing = 0;
      this.renderer.render(this.scene, this.camera);
    });
  }
}

/** The one that is on show, while joints are adjusted. */
export const meshView = signal<MeshView | null>(null);

/** Every surface faintly, so that the far legs show; then the nearest one, so that it has form. */
function layers(geometry: BufferGeometry): Mesh[] {
  geometry.computeVertexNormals();
  const passes = [
    { opacity: 0.3, depthTest: false, depthWrite: false },
    { opacity: 0, colorWrite: false },
    { opacity: 0.6, depthWrite: false },
  ];
  return passes.map(({ opacity, ...depth }, order) => {
    const settings = { side: DoubleSide, transparent: true, forceSinglePass: true, ...depth };
    const mesh = new Mesh(geometry, shader(sheer, { opacity: { value: opacity } }, settings));
    mesh.renderOrder = order;
    return mesh;
  });
}
