import { signal } from "@preact/signals";
import type { WandKind } from "../net/protocol";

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
  /** What its act, camera and menu buttons are called, such as "Trigger". */
  buttons?: readonly [string, string, string];
}

/** Those that are plugged in. A browser shows one only after it has been touched. */
export const gamepads = signal<Array<{ name: string; isStandard: boolean }>>([]);

/** Using a wand closes the Wands dialog, since its owner may be far from the mouse. */
export const isWandsDialogOpen = signal(false);

/** Whether some other dialog is open, such as Export, behind which no wand may change the take. */
export function isOtherDialogOpen(): boolean {
  return !isWandsDialogOpen.value && !!document.querySelector("dialog[open]");
}
