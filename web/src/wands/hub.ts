import { signal } from "@preact/signals";
import type { Reading, WandKind } from "../protocol";

export type { Reading };

export interface Device {
  /** A wand that comes back under the same id takes the place of its old handle. */
  id: string;
  name: string;
  kind: WandKind;
  /**
   * Its readings are already in the stage's metres and axes, as from a headset that stands in the
   * playroom. They are then used one to one, and the camera button is left to the device.
   */
  onStage?: boolean;
}

export interface Wand {
  /** Its stamp is on the page's clock. Send one at least twice a second while a button is held. */
  read(reading: Reading): void;
  /** It has dropped out. What it was recording is kept, and the next reading revives it. */
  lost(): void;
  close(): void;
}

/** Every wand that is connected, or has dropped out and may come back. */
export const wands = signal<Array<Device & { isLost: boolean }>>([]);

/** The open radial menu: whose it is, and the place in `commands` that is pointed at. */
export const menu = signal<{ wand: string; chosen: number | null } | null>(null);

export function connectWand(device: Device): Wand {
  const others = () => wands.peek().filter(({ id }) => id !== device.id);
  const list = (isLost: boolean) => {
    if (wands.peek().find(({ id }) => id === device.id)?.isLost === isLost) return;
    wands.value = [...others(), { ...device, isLost }];
  };
  list(false);
  return {
    read: () => list(false),
    lost: () => list(true),
    close() {
      wands.value = others();
    },
  };
}
