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

/** The connected gamepads. A browser reveals one only after a button has been pressed. */
export const gamepads = signal<Array<{ name: string; isStandard: boolean }>>([]);

/** Using a wand closes the Wands dialog, since the performer may be far from the mouse. */
export const isWandsDialogOpen = signal(false);

/** Whether a dialog other than Wands is open. Wands may not change the take behind one. */
export function isOtherDialogOpen(): boolean {
  return !isWandsDialogOpen.value && !!document.querySelector("dialog[open]");
}
