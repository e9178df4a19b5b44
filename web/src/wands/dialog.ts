import { signal } from "@preact/signals";

/** Using a wand closes the Wands dialog, since its owner may be far from the mouse. */
export const isWandsDialogOpen = signal(false);

/** Whether some other dialog is open, such as Export, behind which no wand may change the take. */
export function isOtherDialogOpen(): boolean {
  return !isWandsDialogOpen.value && !!document.querySelector("dialog[open]");
}
