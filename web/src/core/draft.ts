import { signal } from "@preact/signals";
import type { Edit } from "../protocol";
import { type Gesture, gesture } from "./editing";

/** What a drag has made of something, shown until the server has caught up. */
export interface Draft<T> {
  of(subject: string): T | null;
  move(subject: string, value: T, edit: Edit): void;
  end(): Promise<void>;
}

export function draft<T>(): Draft<T> {
  const shown = signal<{ subject: string; value: T } | null>(null);
  let open: { purpose: string; gesture: Gesture } | null = null;
  let turn = 0;
  return {
    of: (subject) => (shown.value?.subject === subject ? shown.value.value : null),
    move(subject, value, edit) {
      // A key that is pressed again before the server answers carries on the same gesture.
      const purpose = `${subject} ${Object.keys(edit)}`;
      if (open?.purpose !== purpose) open = { purpose, gesture: gesture() };
      turn += 1;
      shown.value = { subject, value };
      open.gesture.move(edit);
    },
    async end() {
      const mine = ++turn;
      await open?.gesture.end();
      if (mine === turn) [open, shown.value] = [null, null];
    },
  };
}
