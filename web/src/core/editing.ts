import type { Done, Edit } from "../protocol";
import { ask } from "./connection";
import { state } from "./store";

/** Make one edit, which undoes as one. */
export function change(edit: Edit): Promise<Done | null> {
  return ask({ type: "change", revision: state.value?.revision ?? 0, edit });
}

/** A drag. Each move is an edit to the take as it was when the drag began. */
export interface Gesture {
  move(edit: Edit): void;
  /** Resolves once `state` shows the last move. */
  end(): Promise<void>;
}

let gestures = 0;

export function gesture(): Gesture {
  const number = ++gestures;
  const revision = state.value?.revision ?? 0;
  let newest: Edit | null = null;
  let sending: Promise<void> | null = null;

  // One edit is on its way at a time, and the newest overtakes any that waited.
  async function drain(): Promise<void> {
    while (newest) {
      const edit = newest;
      newest = null;
      await ask({ type: "change", revision, edit, gesture: number });
    }
    sending = null;
  }

  return {
    move(edit) {
      newest = edit;
      sending ??= drain();
    },
    end: () => sending ?? Promise.resolve(),
  };
}
