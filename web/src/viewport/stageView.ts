import { computed } from "@preact/signals";
import { type Object3D, PerspectiveCamera, Plane, Ray, Sphere, Vector3 } from "three";
import { everyFrame } from "../lib/frameLoop";
import type { Point } from "../lib/math";
import type { Frame, Vec3 } from "../net/protocol";
import { onLaps, shownTime, time } from "../state/playback";
import { type Selection, selected, selection } from "../state/selection";
import { animal, frame, mode, state, workspace } from "../state/store";
import { CameraController } from "./camera/controller";
import { listenForOrbit } from "./camera/orbitInput";
import { FOV, TAN_HALF_FOV, ViewportSize } from "./camera/shots";
import { type GroundSurface, type SurfaceHit, surface } from "./groundSurface";
import { routeAbout } from "./objects/trail";
import { sharedUniforms } from "./render/materials";
import { Renderer } from "./render/renderer";
import { XrRenderer } from "./render/xrRenderer";
import { StageScene } from "./scene";
import { blockExtremes, boxCorners, floorHeight, footOf, heightAt, raycastBlocks } from "./terrain";
import { type Chase, cameraMode, isInXr, type Sketch, type View } from "./view";

const SLACK = 7; // px by which a pointer may miss the animal
const MIN_CAMERA_MOVE = 0.2; // px that the camera must move to be worth drawing again
const NARROWEST = 340; // the least px between two cards in which something is framed
const FURTHEST = 2.5; // how far away the floor can be drawn on, in camera distances
const HAZE = { room: 60, ground: 240 }; // hip heights that are in sight, at least
const REFRAMED = 1.9; // times larger or smaller that a ground must get, to be framed again
const WALL = 0.4; // the upward part of a normal under which a face is too steep to stand on

/** Runs the camera and the renderer, and converts between screen and stage coordinates. */
export class StageView implements View {
  private readonly camera = new PerspectiveCamera(FOV);
  private readonly scene: StageScene;
  private readonly renderer: Renderer;
  private readonly size = new ViewportSize(1, 1);
  private readonly controller = new CameraController(
    this.size,
    () => this.scene.routeExtremes(),
    () => [...this.scene.furniture.extremes(), ...(surface.peek()?.outline() ?? [])],
  );
  private readonly listeners = new Set<() => void>();
  private readonly target = new Vector3();
  /** Set from opening a take until it is framed. `stale` is the previous take's last frame. */
  private opening: { stale: Frame | null } | null = null;
  /** A pending reveal of the selection: only what a card has "hidden", or the "whole" of it. */
  private revealing: "hidden" | "whole" | null = null;
  /** The ground that the camera was last set for. */
  private framed: { key?: string; size?: number; ground: GroundSurface | null } = { ground: null };
  /** The tip of the line that is being drawn. */
  private tip: Vec3 | undefined;
  private isChasing = false;
  private isPressed = false;
  private last = { clock: 0, time: 0 };

  /** It runs until `signal` is aborted. Throws if the browser has no WebGL 2. */
  constructor(
    readonly canvas: HTMLCanvasElement,
    signal: AbortSignal,
  ) {
    this.scene = new StageScene(signal);
    this.renderer = new Renderer(canvas, this.scene, this.camera, signal);
    listenForOrbit(this, this.controller, signal);
    canvas.addEventListener("webglcontextrestored", () => this.scene.invalidate(), { signal });
    for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const) {
      const note = (event: PointerEvent) => (this.isPressed = event.buttons > 0);
      addEventListener(type, note, { signal, capture: true });
    }
    const resizing = new ResizeObserver(() => this.measure());
    resizing.observe(canvas);
    const stops = [
      () => resizing.disconnect(),
      cameraMode.subscribe((mode) => this.controller.choose(mode)),
      selected.subscribe(() => {
        this.revealing = "hidden";
      }),
      computed(() => state.value?.opened).subscribe(() => {
        this.opening = { stale: frame.peek() };
      }),
      // An animal of another size needs a new initial shot.
      computed(() => animal.value?.hip_height.toPrecision(2)).subscribe(() => {
        this.opening = { stale: frame.peek() };
      }),
      mode.subscribe(() => {
        this.revealing ??= "hidden";
      }),
      everyFrame((clock) => workspace.peek() === "animate" && !isInXr.peek() && this.tick(clock)),
    ];
    for (const stop of stops) signal.addEventListener("abort", stop);
  }

  groundAt(at: Point): Vec3 {
    const ray = this.rayAt(at);
    const blocks = state.peek()?.blocks ?? [];
    const hit = raycastBlocks(ray, blocks);
    const eye = this.camera.position;
    const seen = surface
      .peek()
      ?.hits(ray, hit?.distance)
      .find(
        ({ point, distance }) =>
          distance > this.camera.near && !this.scene.ground.cutaway.removes(point, eye),
      );
    if (seen) return standingPlace(seen);
    // Step just inside, so that a hit on a block's wall gives the height of its top.
    const inside = hit && ray.at(hit.distance + 1e-3 * sharedUniforms.unit.value, new Vector3());
    const [x, , z] = inside ? inside.toArray() : this.levelAt(at, floorHeight());
    return [x, heightAt(blocks, x, z, floorHeight()), z];
  }

  levelAt(at: Point, height: number): Vec3 {
    const { origin, direction } = this.rayAt(at);
    const furthest = Math.max(
      FURTHEST * this.controller.shot.distance,
      30 * sharedUniforms.unit.value,
    );
    const reach = (height - origin.y) / direction.y;
    const distance = reach > 0 ? Math.min(reach, furthest) : furthest;
    return origin.addScaledVector(direction, distance).setY(height).toArray();
  }

  jointAt(at: Point): number | null {
    return this.scene.animalModel?.proxy.jointAt(at, this.camera, this.size, SLACK) ?? null;
  }

  propAt(at: Point): number | "post" | null {
    const ray = this.rayAt(at);
    const take = state.peek();
    const hit = raycastBlocks(ray, take?.blocks ?? []);
    const post = this.scene.furniture.postOn(ray);
    if (post !== null && post < (hit?.distance ?? Infinity)) return "post";
    return take && hit ? take.block_ids[hit.block] : null;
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

  showSketch(sketch: Sketch | null): void {
    if (sketch) this.controller.stay();
    this.tip = sketch?.points.at(-1);
    this.scene.showSketch(sketch);
  }

  highlight(joints: readonly number[]): void {
    this.scene.highlight(joints);
  }

  holdCamera(held: boolean): void {
    this.controller.hold(held);
  }

  closeUp(close: boolean): void {
    this.controller.closeUp(close);
  }

  chase(how: Chase | null): void {
    this.isChasing = !!how;
    this.controller.chase(how);
  }

  bearing(): number {
    return this.controller.shot.yaw + Math.PI;
  }

  showSide(side: 1 | -1): void {
    this.controller.showSide(side);
  }

  turnCamera(yaw: number, pitch: number, glides?: boolean): void {
    this.controller.turn(yaw, pitch, glides);
  }

  zoom(factor: number, glides?: boolean): void {
    this.controller.zoom(factor, undefined, glides);
  }

  frameAll(): void {
    this.controller.frameAll();
  }

  revealSelection(): void {
    this.revealing = "whole";
  }

  onDrawn(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  enterXr(props: Object3D): XrRenderer {
    isInXr.value = true;
    return new XrRenderer(this.scene, props, () => {
      isInXr.value = false;
      this.measure();
    });
  }

  rayAt({ x, y }: Point): Ray {
    const far = new Vector3((2 * x) / this.size.x - 1, 1 - (2 * y) / this.size.y, 0.5);
    const origin = this.camera.position.clone();
    return new Ray(origin, far.unproject(this.camera).sub(origin).normalize());
  }

  private measure(): void {
    this.size.x = Math.max(this.canvas.clientWidth, 1);
    this.size.y = Math.max(this.canvas.clientHeight, 1);
    this.camera.aspect = this.size.x / this.size.y;
    sharedUniforms.pixel.value = (2 * TAN_HALF_FOV) / this.size.y;
    this.camera.updateProjectionMatrix();
    this.scene.stale = "all";
    this.revealing ??= "hidden";
  }

  /** Moves the camera only if a card hides the animal or the selection, and keeps what it shows. */
  private avoidCards(body: Vector3[]): void {
    const [chosen, isWhole] = [selection.peek(), this.revealing === "whole"];
    this.revealing = null;
    const [panel, lesson] = [cardOver(this.canvas, ".panel"), cardOver(this.canvas, ".lesson")];
    const hasRoom = panel && lesson && panel.left - lesson.right > NARROWEST;
    this.size.cards = {
      left: hasRoom ? lesson.right : 0,
      top: panel && lesson && !hasRoom ? lesson.foot : 0,
      right: panel ? this.size.x - panel.left : 0,
    };
    if (!chosen || !panel) {
      this.controller.comeBack();
      return;
    }
    const { heart, rest } = selectionPoints(chosen, this.scene.furniture.postExtremes());
    // A following camera avoids the panel by itself. Only the Room tool takes it off the animal.
    if (this.controller.follows && mode.peek() !== "room") return;
    const place = (point: Vector3) => this.project(point.toArray()) ?? { x: -1, y: -1 };
    const isShown = (point: Vector3) => {
      const { x, y } = place(point);
      return x > 0 && y > 0 && x < this.size.x && y < this.size.y;
    };
    const needed = isWhole ? rest : "layer" in chosen ? body : heart;
    const points = [...needed, ...[...rest, ...body].filter(isShown)];
    const isHidden = (point: Vector3) =>
      !isShown(point) || [panel, lesson].some((card) => card?.hides(place(point)));
    // In a view of a whole ground, a new block's handles would lie on top of one another.
    if (isWhole && surface.peek()) this.controller.reveal(rest, true);
    else if (isWhole || points.some(isHidden)) this.controller.reveal(points);
  }

  private tick(clock: number): void {
    const [take, pose, { animalModel }] = [state.peek(), frame.peek(), this.scene];
    const seconds = Math.min((clock - this.last.clock) / 1000, 0.5);
    const isRunning = time.peek() !== this.last.time || onLaps.peek();
    this.last = { clock, time: time.peek() };
    if (!take || !pose || !animalModel) return;
    this.controller.blocks = take.blocks;
    this.controller.presets.radius = animalModel.radius / sharedUniforms.unit.value;
    const [ground, start] = [surface.peek(), new Vector3().fromArray(take.route.points)];
    if (take.ground && !ground) return;
    // While its size is dragged the camera keeps its distance, so that it is the ground that grows.
    if (ground && this.isPressed) this.framed.size = ground.size;
    const growth = ground && this.framed.size ? ground.size / this.framed.size : 1;
    const isResized = Math.max(growth, 1 / growth) > REFRAMED;
    if (isResized || take.ground?.key !== this.framed.key) this.opening ??= { stale: null };
    if (this.opening) {
      // A new ground moves an animal that has no path, and its pose may be yet to come.
      if (!take.paths.length && ground && !onLaps.peek() && !isAt(pose, start)) return;
      if (pose === this.opening.stale || Math.abs(pose.time - shownTime()) > 2) return;
      this.opening = null;
      this.framed = { key: take.ground?.key, size: ground?.size, ground };
      if (ground) this.avoidCards([]);
      this.controller.presets.survey(ground, new Vector3(...pose.centre));
      this.controller.open(pose, !take.paths.length);
    }
    if (ground !== this.framed.ground && (take.paths.length || isAt(pose, start))) {
      this.framed.ground = ground;
      this.controller.presets.outline = ground?.outline() ?? null;
      if (!take.paths.length) this.controller.centreOn(pose);
    }
    this.controller.showRoom(mode.peek() === "room");
    if (this.revealing && !this.isPressed) this.avoidCards(boxCorners(animalModel.proxy.bounds));
    this.controller.advance(seconds, pose, isRunning);
    this.aim();
    const followed = this.controller.follows && mode.peek() !== "room";
    const ball = followed ? new Sphere(new Vector3(...pose.centre), animalModel.radius) : null;
    if (this.scene.furniture.fadePost(this.camera.position, ball, seconds)) {
      this.scene.stale = "all";
    }
    const focus = new Vector3(...((!this.isChasing && this.tip) || pose.centre));
    if (ground && this.scene.ground.cutaway.advance(ground, this.camera.position, focus, seconds)) {
      this.scene.stale = "all";
    }
    if (!this.renderer.render(clock, this.size, this.target)) return;
    for (const listener of this.listeners) listener();
  }

  /** Applies the controller's shot to the camera, if the move is large enough to see. */
  private aim(): void {
    const { camera } = this;
    const [eye, { target, distance }] = [this.controller.eye(), this.controller.shot];
    const move = Math.max(eye.distanceTo(camera.position), target.distanceTo(this.target));
    if (move < MIN_CAMERA_MOVE * sharedUniforms.pixel.value * distance) return;
    const reach = Math.max(
      HAZE[surface.peek() ? "ground" : "room"] * sharedUniforms.unit.value,
      3 * distance,
    );
    sharedUniforms.haze.value.set(target.x, target.z, reach);
    camera.position.copy(eye);
    camera.lookAt(this.target.copy(target));
    camera.near = distance / 20;
    camera.far = distance + 1.5 * reach;
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    this.scene.stale = "all";
  }
}

function isAt({ centre }: Frame, place: Vector3): boolean {
  return place.distanceTo(new Vector3(...centre)) < sharedUniforms.unit.value;
}

/** The point that was hit. For a riser it is the step above, and for a wall the floor at its foot. */
function standingPlace({ point, normal }: SurfaceHit): Vec3 {
  if (normal.y > WALL) return point.toArray();
  const [blocks, unit] = [state.peek()?.blocks ?? [], sharedUniforms.unit.value];
  const beside = (hips: number, level: number): Vec3 => {
    const { x, z } = point.clone().addScaledVector(normal, hips * unit);
    return [x, heightAt(blocks, x, z, level), z];
  };
  const step = beside(-0.05, point.y + 2 * unit);
  return step[1] >= point.y ? step : beside(0.05, point.y);
}

const NEAR = 16; // px from a card within which a handle would be partly under it

/** A card's edges, in the stage's pixels. Null if there is no such card over it. */
function cardOver(canvas: HTMLElement, selector: ".panel" | ".lesson") {
  const card = canvas.parentElement?.querySelector(selector)?.getBoundingClientRect();
  const { left, top } = canvas.getBoundingClientRect();
  if (!card || card.bottom <= top) return null;
  const edges = { left: card.left - left, right: card.right - left, foot: card.bottom - top };
  const hides = ({ x, y }: Point) =>
    x > edges.left - NEAR && x < edges.right + NEAR && y < edges.foot + NEAR;
  return { ...edges, hides };
}

/** Points that bound the selection. Those in `heart` must be visible, and `rest` should be. */
function selectionPoints(chosen: Selection, post: Vector3[]) {
  const take = state.peek();
  const sights = { heart: [] as Vector3[], rest: [] as Vector3[] };
  if (!take) return sights;
  if (chosen.kind === "path") {
    sights.rest = chosen.path.points.map(({ position }) => new Vector3(...position));
    sights.heart = routeAbout(take, chosen.time, 0);
  } else if (chosen.kind === "jump") {
    const { position, height } = chosen.jump;
    sights.heart = [0, height].map((y) => new Vector3(0, y, 0).add(new Vector3(...position)));
  } else if (chosen.kind === "action") {
    sights.heart = [new Vector3(...chosen.action.position)];
  } else if (chosen.kind === "mark") {
    sights.heart = [new Vector3(...chosen.mark.position)];
  } else if (chosen.kind === "look") {
    const { position, start } = chosen.look;
    sights.heart = [...routeAbout(take, start, 0), ...(position ? [new Vector3(...position)] : [])];
  } else if (chosen.kind === "block") {
    sights.rest = blockExtremes(chosen.block, footOf(chosen.block));
  } else if (chosen.kind === "post") {
    sights.rest = post;
  }
  return sights;
}
