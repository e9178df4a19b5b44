/** WebXR detection and session requests, kept apart from the modules that load three.js. */

export interface XrSupport {
  /** Why no session can begin, or null if one can. */
  lack: string | null;
  seesThrough: boolean;
}

export async function xrSupport(): Promise<XrSupport> {
  const has = (mode: XRSessionMode) => navigator.xr?.isSessionSupported(mode).catch(() => false);
  const [isFound, seesThrough] = await Promise.all([has("immersive-vr"), has("immersive-ar")]);
  const lack = navigator.xr
    ? "No headset was found. Connect one, and start its software."
    : "This browser has no WebXR. Use Chrome, Edge or the headset's own browser.";
  return { lack: isFound ? null : lack, seesThrough: !!seesThrough };
}

/** Requests an XR session. Browsers allow this only during a click. */
export function requestXrSession(seesThrough: boolean): Promise<XRSession> {
  const mode = seesThrough ? "immersive-ar" : "immersive-vr";
  return (navigator.xr as XRSystem).requestSession(mode, { requiredFeatures: ["local-floor"] });
}

/** Why a session did not begin, and what to do. */
export function explainXrError(error: unknown): string {
  const reasons: Record<string, string> = {
    NotSupportedError: "The headset could not start. Wake it, set up its floor, and try again.",
    SecurityError: "The browser was not allowed to use the headset. Allow it, and try again.",
    InvalidStateError: "Another page is using the headset. Leave that one, and try again.",
  };
  const { name, message } = error instanceof Error ? error : new Error(String(error));
  return (
    reasons[name === "NotAllowedError" ? "SecurityError" : name] ??
    `The headset could not start: ${message}`
  );
}
