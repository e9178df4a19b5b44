// In a stand-alone headset's browser, the controller is the wand instead of the page's own keys.
import { batch, signal } from "@preact/signals";
import type { Reading } from "../protocol";
import {
  explainXrError,
  requestXrSession,
  type XrSupport,
  xrSupport,
} from "../wands/headset/asking";
import type { Wand } from "../wands/hub";
import { link, status } from "./link";
import { isTracking, trouble } from "./tracking";
import { act, camera, jump, menu, pad, setPose } from "./wand";

const BUTTONS = { act, camera, menu, jump };
// Android's Chrome offers VR for a cardboard viewer, which has no controller.
const IS_PHONE = /Mobile/.test(navigator.userAgent) && !/\bVR\b/.test(navigator.userAgent);

/** Null unless this browser is in a headset. */
export const headset = signal<XrSupport | null>(null);
xrSupport().then((found) => (headset.value = found.lack || IS_PHONE ? null : found));

/** Call it from a click. It lasts until the session ends. */
export async function startXrController(): Promise<void> {
  trouble.value = "";
  try {
    // Only a headset downloads the code that draws.
    const [{ runXrSession }, { DesktopMode }] = await Promise.all([
      import("../wands/headset/session"),
      import("../wands/headset/desk"),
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

/** Only changes are passed on, so a button that is held through a dropout stays let go. */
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
