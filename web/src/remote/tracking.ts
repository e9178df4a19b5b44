// Where the browser has AR, its camera gives the phone a place in the room as well as an aim.
import { effect, signal } from "@preact/signals";
import { key } from "./pairing";
import { setPose } from "./wand";

export const canTrack = signal(false);
export const isTracking = signal(false);
/** What keeps the phone from knowing its place, if anything does. */
export const trouble = signal("");

const SEARCHING = "Finding the room. Move the phone slowly, with its camera on a lit floor.";
const REFUSED = "The browser would not start AR. Allow it the camera, or use the touch pad.";

let session: XRSession | null = null;

navigator.xr?.isSessionSupported("immersive-ar").then(
  (yes) => (canTrack.value = yes),
  () => {},
);

effect(() => {
  if (!key.value) session?.end();
});

/** Call it from a tap. The page stays on the screen, over the camera's picture. */
export async function toggleTracking(): Promise<void> {
  try {
    if (session) await session.end();
    else await begin();
  } catch {
    await session?.end().catch(() => {});
    trouble.value = REFUSED;
  }
}

async function begin(): Promise<void> {
  // A browser clears its overlay's background, so that is the element round the one with a tint.
  const root = document.getElementById("app") as Element;
  const options = { requiredFeatures: ["dom-overlay"], domOverlay: { root } };
  const begun = await (navigator.xr as XRSystem).requestSession("immersive-ar", options);
  session = begun;
  begun.addEventListener("end", () => {
    session = null;
    isTracking.value = false;
    trouble.value = "";
    setPose(null, null);
  });
  // Nothing is drawn, but a session with no layer gets no frames.
  const gl = document.createElement("canvas").getContext("webgl2", { xrCompatible: true });
  await begun.updateRenderState({
    baseLayer: new XRWebGLLayer(begun, gl as WebGL2RenderingContext),
  });
  const room = await begun.requestReferenceSpace("local");
  isTracking.value = true;

  begun.requestAnimationFrame(function follow(_, frame) {
    if (session !== begun) return;
    begun.requestAnimationFrame(follow);
    const pose = frame.getViewerPose(room);
    const isSure = !!pose && !pose.emulatedPosition;
    trouble.value = isSure ? "" : SEARCHING;
    if (!isSure) return; // the wand rests where it was last seen
    const { position: p, orientation: q } = pose.transform;
    setPose([p.x, p.y, p.z], [q.x, q.y, q.z, q.w]);
  });
}
