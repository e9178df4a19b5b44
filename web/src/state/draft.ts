/**
 * Drags, sliders and held arrow keys. What one press does is previewed while it is held, and is
 * made as one edit when it is let go. Escape, Undo or a cancelled touch drops it.
 */

import { signal } from "@preact/signals";
import type { Edit } from "../net/protocol";
import { ask } from "../net/socket";
import { trackEdit } from "./edits";

const NUDGES = /^(Arrow|Page|Home$|End$)/;

/** The pointer's id or the key's code, of the press that is held. */
let press: number | string | null = null;
let isOpen = false; // the press has been previewed
let isDropped = false;
let waiting: Edit | null = null;
let inFlight = 0;
const shown = signal<{ owner: object; subject: unknown; value: unknown } | null>(null);

/** Previews an edit to the take as it was before the press. With no press held, it commits. */
export function preview(edit: Edit): void {
  if (isDropped) return;
  [isOpen, waiting] = [true, edit];
  // Only one preview is in flight at a time, and a newer one replaces any that is waiting.
  if (!inFlight) send();
  if (press === null) finish(true);
}

/** Cancels the preview and ignores the rest of the press. Returns whether there was one. */
export function dropDraft(): boolean {
  if (!isOpen) return false;
  finish(false);
  [isDropped, shown.value] = [true, null];
  return true;
}

async function send(): Promise<void> {
  const edit = waiting;
  if (!edit) return;
  waiting = null;
  inFlight += 1;
  await ask({ type: "preview", edit });
  inFlight -= 1;
  if (!inFlight) send();
}

async function finish(keep: boolean): Promise<void> {
  if (!isOpen) return;
  if (keep) send();
  [isOpen, waiting] = [false, null];
  const last = shown.value;
  await trackEdit(ask({ type: "release", keep }));
  if (shown.value === last) shown.value = null;
}

function hold(next: typeof press, keep = true): void {
  finish(keep);
  [press, isDropped] = [next, false];
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.key === "Escape" && dropDraft()) {
    event.preventDefault();
    event.stopPropagation();
  }
  const isDragging = typeof press === "number" && (isOpen || isDropped);
  if (NUDGES.test(event.key) && event.code !== press && !isDragging) hold(event.code);
}

addEventListener("pointerdown", (event) => event.isPrimary && hold(event.pointerId), true);
addEventListener("pointerup", (event) => event.pointerId === press && hold(null), true);
addEventListener("pointercancel", (event) => event.pointerId === press && hold(null, false), true);
addEventListener("keydown", onKeyDown, true);
addEventListener("keyup", (event) => event.code === press && hold(null), true);
addEventListener("blur", () => hold(null));

/** The local value of something being dragged, shown until the server has caught up. */
export interface Draft<T> {
  of(subject: unknown): T | null;
  move(subject: unknown, value: T, edit: Edit): void;
}

export function draft<T>(): Draft<T> {
  const owner: Draft<T> = {
    of(subject) {
      const now = shown.value;
      return now?.owner === owner && now.subject === subject ? (now.value as T) : null;
    },
    move(subject, value, edit) {
      if (!isDropped) shown.value = { owner, subject, value };
      preview(edit);
    },
  };
  return owner;
}
