// WebXR on the phone's page: AR position tracking, and a stand-alone headset's controller.
import { batch, effect, signal } from "@preact/signals";
import type { Wand } from "../input/connections";
import {
  explainXrError,
  requestXrSession,
  type XrSupport,
  xrSupport,
} from "../input/headset/support";
import type { Reading } from "../net/protocol";
import { link, status } from "./link";
import { key } from "./pairing";
import { act, camera, jump, menu, pad, setPose } from "./wand";

export const canTrack = signal(false);
export const isTracking = signal(false);
/** Why the phone has no position, or empty. */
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

/** Starts or ends AR tracking, with the page over the camera's picture. Call it during a tap. */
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
  // The browser clears the overlay root's background, so the root is the tinted element's parent.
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

// In a stand-alone headset's browser, the controller is the wand instead of the page's own keys.

const BUTTONS = { act, camera, menu, jump };
// Android's Chrome offers VR for a cardboard viewer, which has no controller.
const IS_PHONE = /Mobile/.test(navigator.userAgent) && !/\bVR\b/.test(navigator.userAgent);

/** Null unless this browser is in a headset. */
export const headset = signal<XrSupport | null>(null);
xrSupport().then((found) => (headset.value = found.lack || IS_PHONE ? null : found));

/** Uses the XR controller as the wand until the session ends. Call it during a click. */
export async function startXrController(): Promise<void> {
  trouble.value = "";
  try {
    // Only a headset downloads the code that draws.
    const [{ runXrSession }, { DesktopMode }] = await Promise.all([
      import("../input/headset/session"),
      import("../input/headset/desktopMode"),
    ]);
    const session = await requestXrSession(!!headset.value?.seesThrough);
    isTracking.value = true;
    const heard = () => (link.value === "live" ? status.value : null);
    await runXrSession(session, (room) => new DesktopMode(room, relayed(), heard));
  } catch (error) {
    trouble.value = explainXrError(error);
  }
  isTracking.value = false;
}

/** Passes on only changes, so that a button held through a dropout stays released. */
function relayed(): Wand {
  let last: Reading | null = null;
  const lost = () => {
    batch(() => {
      for (const button of Object.values(BUTTONS)) button.value = false;
      pad.value = null;
    });
    setPose(null, null);
  };
  return {
    read(reading) {
      setPose(reading.position, reading.orientation);
      batch(() => {
        for (const name of ["act", "camera", "menu", "jump"] as const) {
          if (reading[name] !== last?.[name]) BUTTONS[name].value = !!reading[name];
        }
        pad.value = reading.pad ?? null;
      });
      last = reading;
    },
    lost,
    close: lost,
  };
}
