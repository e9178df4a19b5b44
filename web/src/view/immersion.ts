import type { Camera, Object3D, Vector3, WebGLRenderer } from "three";
import { common } from "./light";
import type { Scenery } from "./scenery";

const PIXEL = 0.0012; // radians, about what a headset resolves
const LEAST_REACH = 20; // metres of clear floor, which a standing person expects

/** The scenery, lent to a headset. The stage's own picture waits until it is given back. */
export class Immersion {
  private readonly haze = common.haze.value.clone();

  /** `props` are shown among the scenery. */
  constructor(
    private readonly scenery: Scenery,
    private readonly props: Object3D,
    private readonly onEnd: () => void,
  ) {
    scenery.add(props);
    scenery.forget(); // the shadows were drawn by another renderer
  }

  /** Metres from the animal's middle to its furthest part. */
  get radius(): number {
    return this.scenery.figure?.radius ?? common.unit.value;
  }

  /** The joint whose skin is nearest to a point, of those that are wanted and within `reach`. */
  jointNear(point: Vector3, reach: number, isWanted: (joint: number) => boolean): number | null {
    return this.scenery.figure?.hull.jointNear(point, reach, isWanted) ?? null;
  }

  /** Draw both eyes, for a head that is at `eye` on the stage. */
  draw(renderer: WebGLRenderer, camera: Camera, eye: Vector3): void {
    const { scenery } = this;
    const reach = Math.max(60 * common.unit.value, LEAST_REACH);
    common.haze.value.set(eye.x, eye.z, reach);
    common.pixel.value = PIXEL;
    scenery.takeScribble();
    scenery.furniture.fadePost(eye, null, Infinity);
    // Shadows are drawn once, and not through the headset's cameras.
    const eyes = renderer.getRenderTarget();
    renderer.xr.enabled = false;
    scenery.prepare(renderer, eye);
    renderer.xr.enabled = true;
    renderer.setRenderTarget(eyes);
    renderer.setClearColor(common.backdrop.value);
    renderer.clear();
    renderer.render(scenery, camera);
  }

  end(): void {
    this.props.removeFromParent();
    common.haze.value.copy(this.haze);
    this.scenery.forget();
    this.onEnd();
  }
}
