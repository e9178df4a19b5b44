import type { Done, Edit } from "../protocol";
import { ask } from "./connection";

const pendingEdits = new Set<Promise<unknown>>();
const commits = new Set<() => void>();

/** Count some work among the edits that `settled` waits for. */
export function trackEdit<T>(work: Promise<T>): Promise<T> {
  pendingEdits.add(work);
  return work.finally(() => pendingEdits.delete(work));
}

/** Have `settled` make an edit that has been typed and not yet entered. Returns its undoing. */
export function offerCommit(commit: () => void): () => void {
  commits.add(commit);
  return () => commits.delete(commit);
}

/** Resolves once `state` shows every edit that this page has made so far. */
export async function settled(): Promise<void> {
  for (const commit of commits) commit();
  await Promise.allSettled(pendingEdits);
}

/** Make one edit, which undoes as one. */
export function change(edit: Edit): Promise<Done | null> {
  return trackEdit(ask({ type: "change", edit }));
}
