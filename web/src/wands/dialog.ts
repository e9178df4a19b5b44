import { signal } from "@preact/signals";

/** Using a wand closes the Wands dialog, since its owner may be far from the mouse. */
export const isDialogOpen = signal(false);
