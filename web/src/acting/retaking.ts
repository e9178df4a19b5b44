import { signal } from "@preact/signals";
import { ask } from "../core/connection";
import { change } from "../core/editing";
import { state } from "../core/store";
import type { Animal, RemoveClip } from "../protocol";
import { type Hold, targetOf } from "./tools";

const SAME = 0.05; // seconds between two starts

/** Whether recording a part again from the same moment replaces the last attempt, or adds to it. */
export const replaces = signal(true);

/** The edit that removes the latest clip of this part that starts at this time. */
export function lastAttempt(held: Hold, beast: Animal, start: number): RemoveClip | null {
  const { tool, leg, joint } = targetOf(held, beast);
  const found = state.value?.layers.flatMap((each, layer) => {
    const clip = each.clips.findLastIndex((one) => Math.abs(one.start - start) < SAME);
    const alike = each.tool === tool && each.leg === leg && each.joint === joint && !each.mute;
    return alike && clip >= 0 ? [{ op: "remove_clip", layer, clip } as const] : [];
  });
  return found?.at(-1) ?? null;
}

/** Take the last attempt out of the way. Gives what puts it back, if nothing has changed since. */
export function clearAttempt(held: Hold, beast: Animal, start: number): () => Promise<void> {
  const edit = replaces.value ? lastAttempt(held, beast, start) : null;
  const cleared = edit && change(edit).then((done) => done && state.value?.revision);
  return async () => {
    if (cleared && (await cleared) === state.value?.revision) await ask({ type: "undo" });
  };
}
