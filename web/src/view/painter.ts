import {
  Box2,
  LinearSRGBColorSpace,
  Mesh,
  type PerspectiveCamera,
  PlaneGeometry,
  Vector2,
  type Vector3,
  WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { common, shader } from "./light";
import { BEST, type Grade, Pacing } from "./pacing";
import type { Scenery } from "./scenery";
import copy from "./shaders/copy.glsl?raw";

const SETTLE = 250; // ms of stillness after which the picture is drawn at its best
const DOZE = 1500; // ms without input after which a slow machine breathes at fewer frames
const DOZING_FRAME = 90; // ms

/**
 * Puts the scenery on the canvas with as little work as it can. With no GPU, smoothing edges
 * doubles the cost of a pixel. So while all else is still, only a patch about the animal is
 * drawn; and while all is moving, only that patch is smoothed.
 */
export class Painter {
  private readonly renderer: WebGLRenderer;
  private readonly pacing: Pacing;
  private readonly smooth = new WebGLRenderTarget(1, 1, { samples: 4, resolveDepthBuffer: false });
  private readonly copier = new Mesh(
    new PlaneGeometry(2, 2),
    shader(copy, { map: { value: this.smooth.texture } }, { depthTest: false }),
  );
  private lastPatch = new Box2();
  private isRough = false;
  private run = 0; // whole pictures in quick succession
  private readonly times = { tick: 0, whole: 0, drawn: 0, input: 0 };

  /** Throws if the browser has no WebGL 2. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly scenery: Scenery,
    private readonly camera: PerspectiveCamera,
    signal: AbortSignal,
  ) {
    const context = canvas.getContext("webgl2", {
      alpha: false,
      antialias: false,
      preserveDrawingBuffer: true,
    });
    if (!context) throw new Error("This browser has no WebGL 2.");
    this.renderer = new WebGLRenderer({ canvas, context });
    this.renderer.autoClear = false;
    this.renderer.outputColorSpace = LinearSRGBColorSpace; // the shaders give screen colours
    this.copier.frustumCulled = false;
    const details = context.getExtension("WEBGL_debug_renderer_info");
    const name = context.getParameter(details?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER);
    this.pacing = new Pacing(/llvmpipe|swiftshader|software|basic render/i.test(name));
    for (const type of ["pointermove", "wheel", "keydown"]) {
      const wake = (event: Event) => (this.times.input = event.timeStamp);
      addEventListener(type, wake, { signal, passive: true });
    }
    signal.addEventListener("abort", () => this.renderer.dispose());
  }

  /** Draw what is out of date, on a canvas of `size` CSS pixels. Returns whether it drew. */
  paint(clock: number, size: Vector2, about: Vector3): boolean {
    const { times, pacing, scenery } = this;
    const wasWhole = times.whole === times.tick;
    if (wasWhole && this.run > 1) pacing.record(clock - times.tick);
    times.tick = clock;
    if (!wasWhole && clock - times.whole > SETTLE) this.run = 0;
    let grade: Grade | null = null; // of a whole picture
    if (scenery.stale === "all") {
      times.whole = clock;
      grade = this.run++ ? pacing.grade : BEST;
    } else if (this.isRough && !this.run) {
      grade = BEST;
    } else {
      const isDozing = !pacing.grade.smooth && clock - times.input > DOZE;
      if (scenery.stale === "nothing") return false;
      if (isDozing && clock - times.drawn < DOZING_FRAME) return false;
    }

    scenery.prepare(this.renderer, about);
    if (grade) this.resize(size, grade);
    const all = new Box2(new Vector2(), new Vector2(this.canvas.width, this.canvas.height));
    const patch = this.patch(scenery.moving(), all);
    if (!grade) {
      this.drawSmoothly(patch.clone().union(this.lastPatch));
    } else if (grade.smooth) {
      this.drawSmoothly(all);
    } else {
      scenery.withoutAnimal(() => this.drawAll());
      this.drawSmoothly(patch);
    }
    if (grade) this.isRough = grade !== BEST;
    [this.lastPatch, times.drawn, scenery.stale] = [patch, clock, "nothing"];
    return true;
  }

  private resize(size: Vector2, { ratio }: Grade): void {
    const { x, y } = size.clone().multiplyScalar(Math.min(devicePixelRatio, ratio)).ceil();
    if (x !== this.canvas.width || y !== this.canvas.height) this.renderer.setSize(x, y, false);
    this.smooth.setSize(x, y);
  }

  /** The pixels that hold some points, counted from the bottom left. */
  private patch(points: Vector3[], all: Box2): Box2 {
    const patch = new Box2();
    for (const point of points) {
      const seen = point.clone().applyMatrix4(this.camera.matrixWorldInverse);
      if (seen.z > -this.camera.near) return all;
      const { x, y } = seen.applyMatrix4(this.camera.projectionMatrix);
      patch.expandByPoint(new Vector2(x + 1, y + 1).multiply(all.max).divideScalar(2).round());
    }
    return patch.expandByScalar(3).intersect(all);
  }

  private drawAll(): void {
    this.renderer.setClearColor(common.backdrop.value);
    this.renderer.clear();
    this.renderer.render(this.scenery, this.camera);
  }

  private drawSmoothly(patch: Box2): void {
    const { renderer, camera, smooth } = this;
    const [{ x, y }, { x: width, y: height }] = [patch.min, patch.getSize(new Vector2())];
    if (!width || !height) return;
    // Narrowing the camera to the patch leaves out the models that are not in it.
    const { aspect } = camera;
    camera.setViewOffset(smooth.width, smooth.height, x, smooth.height - y - height, width, height);
    camera.aspect = aspect;
    camera.updateProjectionMatrix();
    smooth.scissor.copy(smooth.viewport.set(x, y, width, height));
    smooth.scissorTest = true;
    renderer.setRenderTarget(smooth);
    this.drawAll();
    camera.clearViewOffset();

    renderer.setRenderTarget(null);
    renderer.setScissor(x, y, width, height);
    renderer.setScissorTest(true);
    renderer.render(this.copier, camera);
    renderer.setScissorTest(false);
  }
}
