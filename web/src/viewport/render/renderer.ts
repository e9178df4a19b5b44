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
import type { StageScene } from "../scene";
import { shader, sharedUniforms } from "./materials";
import copy from "./shaders/copy.glsl?raw";

/** A quality level for frames in which everything moves. A still frame is always drawn at BEST. */
interface Quality {
  /** Whether the whole frame is antialiased, or only the region round the animal. */
  smooth: boolean;
  /** The most pixels drawn to each CSS pixel. */
  ratio: number;
  /** The frame time above which the next level down is used. Resolution is lowered last. */
  maxFrameMs: number;
}

const QUALITIES: Quality[] = [
  { smooth: true, ratio: 2, maxFrameMs: 36 },
  { smooth: true, ratio: 1.4, maxFrameMs: 36 },
  { smooth: false, ratio: 1, maxFrameMs: 90 },
  { smooth: false, ratio: 0.75, maxFrameMs: 140 },
  { smooth: false, ratio: 0.55, maxFrameMs: Infinity },
];
const NO_GPU = 2; // the best level that is tried with software rendering
const SAMPLE = 9; // frames whose median time is judged

const BEST = QUALITIES[0];

/** Chooses a quality level from how long frames take. */
class AdaptiveQuality {
  private level: number;
  private readonly best: number;
  private intervals: number[] = [];
  private easy = 0; // samples in a row with time to spare
  private needed = 4; // easy samples needed before a better level is tried

  constructor(isSoftware: boolean) {
    this.level = this.best = isSoftware ? NO_GPU : 0;
  }

  get quality(): Quality {
    return QUALITIES[this.level];
  }

  /** Records the ms that a full redraw took. */
  record(interval: number): void {
    if (this.intervals.push(interval) < SAMPLE) return;
    const median = this.intervals.sort((a, b) => a - b)[SAMPLE >> 1];
    this.intervals = [];
    const hasRoom = this.level > this.best && median < 0.55 * QUALITIES[this.level - 1].maxFrameMs;
    this.easy = hasRoom ? this.easy + 1 : 0;
    if (median > this.quality.maxFrameMs) {
      this.level += 1;
    } else if (this.easy >= this.needed) {
      // Each try waits longer than the last, so it cannot flicker between two levels.
      [this.level, this.easy, this.needed] = [this.level - 1, 0, 3 * this.needed];
    }
  }
}

const SETTLE = { ms: 300, ticks: 4 }; // the stillness before a redraw at the best quality
const FEWEST = 5e5; // pixels in the smallest buffer; fewer would blur it and save next to nothing
const IDLE_AFTER = 1500; // ms without input, after which a slow machine draws fewer frames
const IDLE_INTERVAL = { ms: 80, ticks: 2 }; // between those frames
const MARGIN = 12; // CSS pixels round a patch, to cover the width of a line

/** A time in ms and in browser frames. Both are counted, since frames may be slow. */
interface FrameTime {
  ms: number;
  ticks: number;
}

/**
 * Draws the scene with as little work as it can. Without a GPU, antialiasing doubles the cost of a
 * pixel. So while all else is still, only a patch round the animal is redrawn; and while everything
 * moves, only that patch is antialiased.
 */
export class Renderer {
  private readonly renderer: WebGLRenderer;
  private readonly adaptive: AdaptiveQuality;
  private readonly smooth = new WebGLRenderTarget(1, 1, { samples: 4, resolveDepthBuffer: false });
  private readonly copier = new Mesh(
    new PlaneGeometry(2, 2),
    shader(copy, { map: { value: this.smooth.texture } }, { depthTest: false }),
  );
  private lastPatch = new Box2();
  private isRough = false;
  private run = 0; // full redraws in quick succession
  private now: FrameTime = { ms: 0, ticks: 0 };
  private whole = this.now; // the time of the last full redraw
  private posed = this.now; // the time at which the animal was last drawn
  private input = 0; // ms at the last input

  /** Throws if the browser has no WebGL 2. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly scene: StageScene,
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
    this.renderer.setClearColor(sharedUniforms.backdrop.value);
    this.renderer.clear(); // or it would be black until the engine is ready
    this.copier.frustumCulled = false;
    const details = context.getExtension("WEBGL_debug_renderer_info");
    const name = context.getParameter(details?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER);
    this.adaptive = new AdaptiveQuality(/llvmpipe|swiftshader|software|basic render/i.test(name));
    for (const type of ["pointermove", "wheel", "keydown"]) {
      const wake = (event: Event) => (this.input = event.timeStamp);
      addEventListener(type, wake, { signal, passive: true });
    }
    signal.addEventListener("abort", () => this.renderer.dispose());
  }

  /** Draw what is out of date, on a canvas of `size` CSS pixels. Returns whether it drew. */
  render(clock: number, size: Vector2, about: Vector3): boolean {
    const { adaptive, scene } = this;
    if (this.whole === this.now && this.run > 1) adaptive.record(clock - this.now.ms);
    this.now = { ms: clock, ticks: this.now.ticks + 1 };
    if (this.hasPassed(SETTLE, this.whole)) this.run = 0;
    const sketchChanges = scene.takeSketchChanges();

    if (scene.stale === "all") {
      // A single change is not worth a visible change of resolution.
      const ratio = this.run++ < 2 ? BEST.ratio : adaptive.quality.ratio;
      this.drawWhole(size, about, { ...adaptive.quality, ratio });
    } else if (this.isRough && !this.run && !scene.isSketching) {
      this.drawWhole(size, about, BEST);
    } else {
      const isIdle = scene.isSketching || clock - this.input > IDLE_AFTER;
      const isThrottled =
        !adaptive.quality.smooth && isIdle && !this.hasPassed(IDLE_INTERVAL, this.posed);
      const isPosing = scene.stale === "pose" && !isThrottled;
      if (!isPosing && !sketchChanges.length) return false;
      const patch = this.patch(sketchChanges, size);
      // A patch that cuts across the animal would show two poses at once.
      if (isPosing || patch.intersectsBox(this.lastPatch)) {
        this.drawSmoothly(this.lastPatch.clone().union(this.posePatch(size, about)));
      }
      this.drawSmoothly(patch);
    }
    return true;
  }

  private hasPassed(wait: FrameTime, since: FrameTime): boolean {
    return this.now.ms - since.ms >= wait.ms && this.now.ticks - since.ticks >= wait.ticks;
  }

  private drawWhole(size: Vector2, about: Vector3, quality: Quality): void {
    this.resize(size, quality);
    const patch = this.posePatch(size, about);
    if (!quality.smooth) this.scene.withoutAnimal(() => this.drawAll());
    this.drawSmoothly(quality.smooth ? this.all() : patch);
    this.isRough = !quality.smooth || quality.ratio < Math.min(devicePixelRatio, BEST.ratio);
    if (quality !== BEST) this.whole = this.now;
  }

  /** Get ready to draw the latest pose, and return the patch that holds it. */
  private posePatch(size: Vector2, about: Vector3): Box2 {
    this.scene.prepare(this.renderer, about);
    [this.scene.stale, this.posed] = ["nothing", this.now];
    this.lastPatch = this.patch(this.scene.movedPoints(), size);
    return this.lastPatch;
  }

  private all(): Box2 {
    return new Box2(new Vector2(), new Vector2(this.canvas.width, this.canvas.height));
  }

  private resize(size: Vector2, { ratio }: Quality): void {
    const least = Math.min(Math.sqrt(FEWEST / (size.x * size.y)), 1);
    const scale = Math.min(devicePixelRatio, Math.max(ratio, least));
    const { x, y } = size.clone().multiplyScalar(scale).ceil();
    if (x !== this.canvas.width || y !== this.canvas.height) this.renderer.setSize(x, y, false);
    this.smooth.setSize(x, y);
  }

  /** The pixels that hold some points, counted from the bottom left. */
  private patch(points: Vector3[], size: Vector2): Box2 {
    const [patch, all] = [new Box2(), this.all()];
    for (const point of points) {
      const seen = point.clone().applyMatrix4(this.camera.matrixWorldInverse);
      if (seen.z > -this.camera.near) return all;
      const { x, y } = seen.applyMatrix4(this.camera.projectionMatrix);
      patch.expandByPoint(new Vector2(x + 1, y + 1).multiply(all.max).divideScalar(2).round());
    }
    return patch.expandByScalar(Math.ceil((MARGIN * all.max.y) / size.y)).intersect(all);
  }

  private drawAll(): void {
    this.renderer.setClearColor(sharedUniforms.backdrop.value);
    this.renderer.clear();
    this.renderer.render(this.scene, this.camera);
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
