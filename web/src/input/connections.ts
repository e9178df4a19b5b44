import { signal } from "@preact/signals";
import { showToast } from "../lib/toasts";
import type { Reading } from "../net/protocol";
import type { Device } from "../state/devices";
import { WandController } from "./wandController";

const TICK = 250; // ms
// Ticks of silence that make a dropout. A stalled page runs no ticks, so it causes no dropout.
const SILENCE = 8;

export interface Wand {
  /** Takes a reading, stamped on any steady clock. Send two a second while a button is held. */
  read(reading: Reading): void;
  /** Reports a dropout. The recording so far is kept, and the next reading reconnects the wand. */
  lost(): void;
  close(): void;
}

/** Every wand that is connected, or has dropped out and may come back. */
export const wands = signal<Array<Device & { isLost: boolean }>>([]);

const open = new Map<string, { controller: WandController; stop(): void }>();

function tellOfDropout(name: string): void {
  showToast(`${name} dropped out. What it recorded is kept.`);
}

export function connectWand(device: Device): Wand & Pick<WandController, "command"> {
  const old = open.get(device.id);
  old?.stop();
  const controller = new WandController(device, old?.controller);
  let isLost: boolean | null = null;
  let silent = 0;

  const others = () => wands.peek().filter(({ id }) => id !== device.id);
  const list = (now: boolean) => {
    if (now !== isLost) wands.value = [...others(), { ...device, isLost: now }];
    isLost = now;
  };
  const lose = () => {
    if (controller.drop()) tellOfDropout(device.name);
    list(true);
  };
  const watchdog = setInterval(() => {
    if (++silent >= SILENCE && controller.isPressed) lose();
  }, TICK);
  const stop = () => {
    clearInterval(watchdog);
    controller.drop();
    open.delete(device.id);
  };
  const isOpen = () => open.get(device.id)?.controller === controller;

  open.set(device.id, { controller, stop });
  list(false);
  return {
    read(reading) {
      if (!isOpen() || !controller.read(reading, performance.now())) return;
      silent = 0;
      list(false);
    },
    command(id) {
      if (isOpen()) controller.command(id);
    },
    lost() {
      if (isOpen()) lose();
    },
    close() {
      if (!isOpen()) return;
      stop();
      wands.value = others();
    },
  };
}
