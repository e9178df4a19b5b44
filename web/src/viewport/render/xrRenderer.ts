import type { Camera, Object3D, Vector3, WebGLRenderer } from "three";
import type { StageScene } from "../scene";
import type { XrView } from "../view";
import { sharedUniforms } from "./materials";

const PIXEL = 0.0012; // radians, about what a headset resolves
const LEAST_REACH = 20; // metres of clear floor, which a standing person expects

/** Draws the scene in a headset, with the headset's own WebGL context. */
export class XrRenderer implements XrView {
  private readonly haze = sharedUniforms.haze.value.clone();

  /** `props` are added to the scene until `end`. */
  constructor(
    private readonly scene: StageScene,
    private readonly props: Object3D,
    private readonly onEnd: () => void,
  ) {
    scene.add(props);
    scene.invalidate(); // the shadows were drawn by another renderer
  }

  get radius(): number {
    return this.scene.animalModel?.radius ?? sharedUniforms.unit.value;
  }

  jointNear(point: Vector3, reach: number, isWanted: (joint: number) => boolean): number | null {
    return this.scene.animalModel?.proxy.jointNear(point, reach, isWanted) ?? null;
  }

  draw(renderer: WebGLRenderer, camera: Camera, eye: Vector3): void {
    const { scene } = this;
    const reach = Math.max(60 * sharedUniforms.unit.value, LEAST_REACH);
    sharedUniforms.haze.value.set(eye.x, eye.z, reach);
    sharedUniforms.pixel.value = PIXEL;
    scene.takeSketchChanges();
    scene.furniture.fadePost(eye, null, Infinity);
    // Shadows are drawn once, and not through the headset's cameras.
    const eyes = renderer.getRenderTarget();
    renderer.xr.enabled = false;
    scene.prepare(renderer, eye);
    renderer.xr.enabled = true;
    renderer.setRenderTarget(eyes);
    renderer.setClearColor(sharedUniforms.backdrop.value);
    renderer.clear();
    renderer.render(scene, camera);
  }

  end(): void {
    this.props.removeFromParent();
    sharedUniforms.haze.value.copy(this.haze);
    this.scene.invalidate();
    this.onEnd();
  }
}
