import { signal } from "@preact/signals";
import type { Camera, Object3D, Ray, Vector3, WebGLRenderer } from "three";
import type { Point } from "../lib/math";
import type { Vec3 } from "../net/protocol";

export type CameraMode = "orbit" | "follow" | "side" | "top";

/** A trailing camera swings round behind the animal as it moves. A steady one never turns. */
export type Chase = "trailing" | "steady";

/** A line that is still being drawn. Each point has the activity whose colour it takes. */
export interface Sketch {
  points: Vec3[];
  activities: string[];
}

/** The 3D stage, as the tools see it. It shows `animal`, `state` and `frame` by itself. */
export interface View {
  readonly canvas: HTMLCanvasElement;

  /**
   * The floor, the top of a block, or what shows of the take's ground. Near and above the horizon,
   * the furthest useful floor.
   */
  groundAt(at: Point): Vec3;
  /** The line of sight through a pixel. */
  rayAt(at: Point): Ray;
  /** The point at a height, ignoring blocks. */
  levelAt(at: Point, height: number): Vec3;
  /** The joint whose skin is there, or within a few pixels. */
  jointAt(at: Point): number | null;
  /** The id of the block at a pixel, or "post". */
  propAt(at: Point): number | "post" | null;
  /** The point of the plane that faces the camera and passes through another. */
  inViewPlane(at: Point, through: Vec3): Vec3;
  /** A point's place on the screen, or null if it is behind the camera. */
  project(point: Vec3): Point | null;
  /** The unit vector from a point to the camera. */
  towardsCamera(from: Vec3): Vec3;

  showSketch(sketch: Sketch | null): void;
  /** Tint the skin of these joints. */
  highlight(joints: readonly number[]): void;
  /** While held, the camera keeps still in every mode, so that a drag lands where it is aimed. */
  holdCamera(held: boolean): void;
  /** Glide in and follow the animal so that it is large enough to act with; or glide back. */
  closeUp(close: boolean): void;
  /** Follow the animal while it is steered or led; null goes back. */
  chase(how: Chase | null): void;
  /** The heading on the stage that is straight up the picture. */
  bearing(): number;
  /** Bring a camera that follows round to the animal's left (1) or right (-1). */
  showSide(side: 1 | -1): void;
  /** Orbits the camera by radians of yaw and pitch. */
  turnCamera(yaw: number, pitch: number, glides?: boolean): void;
  /** Multiply the camera's distance. */
  zoom(factor: number, glides?: boolean): void;
  frameAll(): void;
  /** Bring the whole of what is selected into clear view. */
  revealSelection(): void;
  /** Calls `listener` after each frame is drawn, to move overlays. Returns a function to stop. */
  onDrawn(listener: () => void): () => void;
  /** Hands the scene to a headset, with `props` added to it. */
  enterXr(props: Object3D): XrView;
}

/** The stage, as a headset sees it. The page's own canvas is not drawn until `end` is called. */
export interface XrView {
  /** Metres from the animal's middle to its furthest part. */
  readonly radius: number;
  /** The wanted joint whose skin is nearest to a point, within `reach` metres. */
  jointNear(point: Vector3, reach: number, isWanted: (joint: number) => boolean): number | null;
  /** Draw both eyes, for a head that is at `eye` on the stage. */
  draw(renderer: WebGLRenderer, camera: Camera, eye: Vector3): void;
  end(): void;
}

export const view = signal<View | null>(null);
export const cameraMode = signal<CameraMode>("orbit");
export const isInXr = signal(false);
export const skeletonShown = signal(false);

export function stagePoint(event: { clientX: number; clientY: number }): Point {
  const box = view.value?.canvas.getBoundingClientRect();
  return { x: event.clientX - (box?.left ?? 0), y: event.clientY - (box?.top ?? 0) };
}
