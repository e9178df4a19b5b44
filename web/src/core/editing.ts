import type { Done, Edit } from "../protocol";
import { ask } from "./connection";

const underWay = new Set<Promise<unknown>>();
const commits = new Set<() => void>();

/** Count some work among the edits that `settled` waits for. */
export function asEdit<T>(work: Promise<T>): Promise<T> {
  underWay.add(work);
  return work.finally(() => underWay.delete(work));
}

/** Have `settled` make an edit that has been typed and not yet entered. Returns its undoing. */
export function offerCommit(commit: () => void): () => void {
  commits.add(commit);
  return () => commits.delete(commit);
}

/** Resolves once `state` shows every edit that this page has made so far. */
export async function settled(): Promise<void> {
  for (const commit of commits) commit();
  await Promise.allSettled(underWay);
}

/** Make one edit, which undoes as one. */
export function change(edit: Edit): Promise<Done | null> {
  return asEdit(ask({ type: "change", edit }));
}
