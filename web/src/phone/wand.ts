import { effect, signal } from "@preact/signals";
import type { Quat, Reading, Vec3 } from "../net/protocol";
import { command, link, now, send, status } from "./link";

// In ms.
const CLOSEST = 8; // between readings, unless a button has changed
const HEARTBEAT = 50;

export const act = signal(false);
export const camera = signal(false);
export const menu = signal(false);
export const jump = signal(false);
export const pad = signal<[number, number] | null>(null);

const source = signal<"room" | "aim" | null>(null);
let pose: Pick<Reading, "position" | "orientation"> = { position: null, orientation: null };
let stamp = 0;

export function setPose(position: Vec3 | null, orientation: Quat | null): void {
  pose = { position, orientation };
  read(CLOSEST);
  source.value = position ? "room" : orientation ? "aim" : null;
}

export function startWand(): void {
  let wasActing = false;
  effect(() => {
    // The studio starts no recording while the camera is held, and a latch is easily forgotten.
    if (act.value && !wasActing) camera.value = false;
    wasActing = act.value;
    [camera.value, menu.value, jump.value]; // read, so that a change in any of them is sent
    read(0);
  });
  effect(() => read(pad.value ? CLOSEST : 0));
  setInterval(() => read(HEARTBEAT / 2), HEARTBEAT);

  // Each source of poses has its own forward axis, so recentre when the source changes.
  let centred = source.peek();
  effect(() => {
    if (source.value === centred || link.value !== "live" || !status.value) return;
    centred = source.value;
    read(0);
    if (centred) command("recentre");
  });

  // Release a latched button when its recording ends, or it would start another.
  let wasRecording = false;
  effect(() => {
    const isRecording = status.value?.recording ?? false;
    if (link.value !== "live" || !status.value) letGo();
    else if (wasRecording && !isRecording) act.value = false;
    wasRecording = isRecording;
  });
  document.addEventListener("visibilitychange", letGo);
}

function letGo(): void {
  act.value = camera.value = menu.value = jump.value = false;
}

function read(gap: number): void {
  if (gap && now() - stamp < gap) return;
  stamp = Math.max(now(), stamp + 0.1); // a browser's clock may be as coarse as 1 ms
  const buttons = { act: act.peek(), camera: camera.peek(), jump: jump.peek(), menu: menu.peek() };
  send({ stamp, ...pose, ...buttons, pad: pad.peek() });
}
