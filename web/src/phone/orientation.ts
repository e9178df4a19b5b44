import { signal } from "@preact/signals";
import type { Quat } from "../net/protocol";
import { status } from "./link";
import { jump, pad, setPose } from "./wand";
import { isTracking } from "./xr";

const WAIT = 1200; // ms for a first event
const FLICK = { degrees: 25, ms: 200 };

/** "on" while the phone's orientation aims the wand; otherwise the reason that it does not. */
export const aimState = signal<"waiting" | "on" | "off" | "ask" | "insecure" | "denied" | "none">(
  "waiting",
);

type Asking = { requestPermission?: () => Promise<string> };
const sensor = (): Asking | undefined => window.DeviceOrientationEvent as Asking | undefined;

export function startAiming(): void {
  if (!isSecureContext) {
    aimState.value = "insecure";
    return;
  }
  listen();
  expectEvents(sensor()?.requestPermission ? "ask" : "none");
}

/** Asks for the motion sensors. Safari allows this only during a tap. */
export async function askToAim(): Promise<void> {
  const answer = await sensor()
    ?.requestPermission?.()
    .catch(() => "denied");
  aimState.value = answer === "denied" ? "denied" : "waiting";
  listen();
  expectEvents("none");
}

export function toggleAiming(): void {
  aimState.value = aimState.value === "on" ? "off" : "on";
  if (aimState.value === "off") setPose(null, null);
}

function listen(): void {
  removeEventListener("deviceorientation", hear);
  addEventListener("deviceorientation", hear);
}

function hear({ alpha, beta, gamma, timeStamp }: DeviceOrientationEvent): void {
  if (beta === null || gamma === null || aimState.peek() === "off") return;
  aimState.value = "on";
  if (isTracking.peek()) return;
  setPose(null, inRoom(alpha ?? 0, beta, gamma));
  watchForFlick(timeStamp, beta);
}

let tilts: Array<{ time: number; tilt: number }> = [];

/** A thumb that is steering cannot reach the Jump key, so a flick of the wrist presses it. */
function watchForFlick(time: number, tilt: number): void {
  tilts.push({ time, tilt });
  // Events come only with a change, so a tilt holds until the next.
  while (tilts.length > 1 && time - tilts[1].time > FLICK.ms) tilts.shift();
  if (!pad.peek() || !status.peek()?.drawing) return;
  if (tilts.every((each) => tilt - each.tilt < FLICK.degrees)) return;
  tilts = [{ time, tilt }];
  jump.value = true;
  jump.value = false;
}

/** If no event comes soon, finds out why. Chrome reports blocked sensors only when queried. */
function expectEvents(otherwise: "ask" | "none"): void {
  setTimeout(async () => {
    const query = { name: "gyroscope" as PermissionName };
    const leave = await navigator.permissions?.query(query).catch(() => null);
    if (aimState.value === "waiting")
      aimState.value = leave?.state === "denied" ? "denied" : otherwise;
  }, WAIT);
}

/** Converts Z-X'-Y'' degrees, with Z up, to a wand that points along the phone's top edge. */
function inRoom(alpha: number, beta: number, gamma: number): Quat {
  const halves = [alpha, beta, gamma].map((degrees) => (degrees * Math.PI) / 360);
  const [[ca, cb, cg], [sa, sb, sg]] = [halves.map(Math.cos), halves.map(Math.sin)];
  const east = ca * sb * cg - sa * cb * sg;
  const north = ca * cb * sg + sa * sb * cg;
  const up = sa * cb * cg + ca * sb * sg;
  return [east, up, -north, ca * cb * cg - sa * sb * sg];
}
