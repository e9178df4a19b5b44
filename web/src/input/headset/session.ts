import {
  Group,
  LinearSRGBColorSpace,
  PerspectiveCamera,
  Quaternion,
  Vector3,
  WebGLRenderer,
} from "three";
import { Controllers } from "./controllers";

/** One frame of an XR session. Positions are in the real room, from a point on its floor. */
export interface XrFrame {
  /** In ms on the page's clock. */
  stamp: number;
  head: { position: Vector3; orientation: Quaternion };
  controllers: Controllers;
  renderer: WebGLRenderer;
  camera: PerspectiveCamera;
  /** Whether the real room shows through what is left undrawn. */
  isSeeThrough: boolean;
}

/** One use of an XR session: standing on the stage, or being a wand for the screen. */
export interface XrMode {
  frame(moment: XrFrame): void;
  /** Poses have stopped, or no longer follow on from the last. */
  interrupt(isRecentred: boolean): void;
  end(): void;
}

let shared: WebGLRenderer | undefined;

/** A separate WebGL context, as the stage's has no antialiasing and may be on another GPU. */
function headsetRenderer(): WebGLRenderer {
  if (shared && !shared.getContext().isContextLost()) return shared;
  shared = new WebGLRenderer({ antialias: true, alpha: true });
  shared.autoClear = false;
  shared.outputColorSpace = LinearSRGBColorSpace; // shaders and signs give screen colours
  shared.xr.enabled = true;
  shared.xr.setFoveation(0.3); // any more would blur the sign on a hand that is held low
  return shared;
}

/** Show a granted session until it ends. `begin` is given the room, which holds the camera. */
export async function runXrSession(
  session: XRSession,
  begin: (room: Group) => XrMode,
): Promise<void> {
  const ended = new Promise((resolve) => session.addEventListener("end", resolve));
  let xrMode: XrMode | undefined;
  try {
    const renderer = headsetRenderer();
    await renderer.xr.setSession(session);
    const space = renderer.xr.getReferenceSpace() as XRReferenceSpace;
    const camera = new PerspectiveCamera(90, 1, 0.03, 300);
    const controllers = new Controllers();
    const isSeeThrough = (session.environmentBlendMode ?? "opaque") !== "opaque";
    xrMode = begin(new Group().add(camera));
    space.addEventListener("reset", () => xrMode?.interrupt(true));
    session.addEventListener("visibilitychange", () => {
      if (session.visibilityState !== "visible") xrMode?.interrupt(false);
    });
    renderer.xr.setAnimationLoop((time, frame) => {
      const viewer = frame.getViewerPose(space)?.transform;
      if (!viewer) return xrMode?.interrupt(false);
      // Some browsers give the time at which the frame will be seen.
      const stamp = Math.min(time, performance.now());
      const { x, y, z, w } = viewer.orientation;
      const position = new Vector3().copy(viewer.position);
      const head = { position, orientation: new Quaternion(x, y, z, w) };
      controllers.update(frame, space, stamp);
      xrMode?.frame({ stamp, head, controllers, renderer, camera, isSeeThrough });
    });
    await ended;
  } catch (error) {
    await session.end().catch(() => undefined);
    throw error;
  } finally {
    shared?.xr.setAnimationLoop(null);
    xrMode?.end();
  }
}
