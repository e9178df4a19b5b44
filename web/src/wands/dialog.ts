import { signal } from "@preact/signals";

/** Using a wand closes the Wands dialog, since its owner may be far from the mouse. */
export const isDialogOpen = signal(false);

/** Whether some other dialog is open, such as Export, behind which no wand may change the take. */
export function isElsewhere(): boolean {
  return !isDialogOpen.value && !!document.querySelector("dialog[open]");
}
