import { computed } from "@preact/signals";
import { PerspectiveCamera, Plane, Ray, Vector2, Vector3 } from "three";
import { shownTime, time } from "../core/playback";
import { frame, state } from "../core/store";
import type { Frame, Vec3 } from "../protocol";
import { Director } from "./director";
import { blockOn, heightAt } from "./ground";
import { common } from "./light";
import { Painter } from "./painter";
import { Scenery } from "./scenery";
import { FOV, SPREAD } from "./shots";
import { steer } from "./steering";
import { cameraMode, type Point, type Sketch, type View } from "./view";

const SLACK = 7; // px by which a pointer may miss the animal
const STIR = 0.2; // px that the camera must move to be worth drawing again
const FURTHEST = 2.5; // times the camera's distance, of floor that can be drawn on

/** Draws the scenery from where the director says, and maps between the picture and the stage. */
export class Stage implements View {
  private readonly camera = new PerspectiveCamera(FOV);
  private readonly scenery: Scenery;
  private readonly painter: Painter;
  private readonly size = new Vector2(1, 1);
  private readonly director = new Director(this.size, () => this.scenery.extremes());
  private readonly listeners = new Set<() => void>();
  private readonly target = new Vector3();
  /** A take has been opened but not yet framed. This frame is still the last take's. */
  private opening: { stale: Frame | null } | null = null;
  private last = { clock: 0, time: 0 };

  /** It runs until `signal` is aborted. Throws if the browser has no WebGL 2. */
  constructor(
    readonly canvas: HTMLCanvasElement,
    signal: AbortSignal,
  ) {
    this.scenery = new Scenery(signal);
    this.painter = new Painter(canvas, this.scenery, this.camera, signal);
    steer(this, this.director, signal);
    canvas.addEventListener("webglcontextrestored", () => this.scenery.forget(), { signal });
    const resizing = new ResizeObserver(() => this.measure());
    resizing.observe(canvas);
    const stops = [
      () => resizing.disconnect(),
      cameraMode.subscribe((mode) => this.director.choose(mode)),
      computed(() => state.value?.opened).subscribe(() => {
        this.opening = { stale: frame.peek() };
      }),
    ];
    for (const stop of stops) signal.addEventListener("abort", stop);
    const loop = (clock: number) => {
      if (signal.aborted) return;
      requestAnimationFrame(loop);
      this.tick(clock);
    };
    requestAnimationFrame(loop);
  }

  groundAt(at: Point): Vec3 {
    const ray = this.rayAt(at);
    const blocks = state.peek()?.blocks ?? [];
    const hit = blockOn(ray, blocks);
    // A little way in, so that a point on a block's wall is under its top.
    const inside = hit && ray.at(hit.distance + 1e-3 * common.unit.value, new Vector3());
    const [x, , z] = inside ? inside.toArray() : this.levelAt(at, 0);
    return [x, heightAt(blocks, x, z), z];
  }

  levelAt(at: Point, height: number): Vec3 {
    const { origin, direction } = this.rayAt(at);
    const furthest = Math.max(FURTHEST * this.director.shot.distance, 30 * common.unit.value);
    const reach = (height - origin.y) / direction.y;
    const distance = reach > 0 ? Math.min(reach, furthest) : furthest;
    return origin.addScaledVector(direction, distance).setY(height).toArray();
  }

  jointAt(at: Point): number | null {
    return this.scenery.figure?.hull.jointAt(at, this.camera, this.size, SLACK) ?? null;
  }

  propAt(at: Point): number | "post" | null {
    const ray = this.rayAt(at);
    const hit = blockOn(ray, state.peek()?.blocks ?? []);
    const post = this.scenery.furniture.postOn(ray);
    return post !== null && post < (hit?.distance ?? Infinity) ? "post" : (hit?.block ?? null);
  }

  inViewPlane(at: Point, through: Vec3): Vec3 {
    const facing = this.camera.getWorldDirection(new Vector3());
    const plane = new Plane().setFromNormalAndCoplanarPoint(facing, new Vector3(...through));
    return this.rayAt(at).intersectPlane(plane, new Vector3())?.toArray() ?? through;
  }

  project(point: Vec3): Point | null {
    const seen = new Vector3(...point).applyMatrix4(this.camera.matrixWorldInverse);
    if (seen.z >= 0) return null;
    const { x, y } = seen.applyMatrix4(this.camera.projectionMatrix);
    return { x: ((1 + x) / 2) * this.size.x, y: ((1 - y) / 2) * this.size.y };
  }

  towardsCamera(from: Vec3): Vec3 {
    return new Vector3(...from).sub(this.camera.position).negate().normalize().toArray();
  }

  jointPosition(joint: number): Vec3 {
    return this.scenery.figure?.joints[joint]?.toArray() ?? frame.peek()?.centre ?? [0, 0, 0];
  }

  showSketch(sketch: Sketch | null): void {
    this.scenery.showSketch(sketch);
  }

  highlight(joints: readonly number[]): void {
    this.scenery.highlight(joints);
  }

  holdCamera(held: boolean): void {
    this.director.hold(held);
  }

  closeUp(close: boolean): void {
    this.director.closeUp(close);
  }

  showSide(side: 1 | -1): void {
    this.director.showSide(side);
  }

  turnCamera(yaw: number, pitch: number, glides?: boolean): void {
    this.director.turn(yaw, pitch, glides);
  }

  zoom(factor: number): void {
    this.director.zoom(factor);
  }

  frameAll(): void {
    this.director.frameAll();
  }

  onDrawn(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private rayAt({ x, y }: Point): Ray {
    const far = new Vector3((2 * x) / this.size.x - 1, 1 - (2 * y) / this.size.y, 0.5);
    const origin = this.camera.position.clone();
    return new Ray(origin, far.unproject(this.camera).sub(origin).normalize());
  }

  private measure(): void {
    this.size.x = Math.max(this.canvas.clientWidth, 1);
    this.size.y = Math.max(this.canvas.clientHeight, 1);
    this.camera.aspect = this.size.x / this.size.y;
    common.pixel.value = (2 * SPREAD) / this.size.y;
    this.camera.updateProjectionMatrix();
    this.scenery.stale = "all";
  }

  private tick(clock: number): void {
    const [take, pose, { figure }] = [state.peek(), frame.peek(), this.scenery];
    const seconds = Math.min((clock - this.last.clock) / 1000, 0.5);
    const isRunning = time.peek() !== this.last.time;
    this.last = { clock, time: time.peek() };
    if (!take || !pose || !figure) return;
    this.director.blocks = take.blocks;
    this.director.radius = figure.radius / common.unit.value;
    if (this.opening) {
      if (pose === this.opening.stale || Math.abs(pose.time - shownTime()) > 2) return;
      this.opening = null;
      this.director.open(pose, !take.paths.length);
    }
    this.director.advance(seconds, pose, isRunning);
    this.aim();
    if (!this.painter.paint(clock, this.size, this.target)) return;
    for (const listener of this.listeners) listener();
  }

  /** Put the camera where the director says, if that is enough of a move to be seen. */
  private aim(): void {
    const { camera } = this;
    const [eye, { target, distance }] = [this.director.eye(), this.director.shot];
    const move = Math.max(eye.distanceTo(camera.position), target.distanceTo(this.target));
    if (move < STIR * common.pixel.value * distance) return;
    const reach = Math.max(60 * common.unit.value, 3 * distance);
    common.haze.value.set(target.x, target.z, reach);
    camera.position.copy(eye);
    camera.lookAt(this.target.copy(target));
    camera.near = distance / 20;
    camera.far = distance + 1.5 * reach;
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    this.scenery.stale = "all";
  }
}
