import type { Begin, Done, Edit, Sample } from "../net/protocol";
import { ask, send } from "../net/socket";

const pendingEdits = new Set<Promise<unknown>>();
const commits = new Set<() => void>();

/** Adds some work to the pending edits that `settled` waits for. */
export function trackEdit<T>(work: Promise<T>): Promise<T> {
  pendingEdits.add(work);
  return work.finally(() => pendingEdits.delete(work));
}

/** Registers a field's `commit`, which `settled` calls. Returns a function to unregister it. */
export function offerCommit(commit: () => void): () => void {
  commits.add(commit);
  return () => commits.delete(commit);
}

/** Resolves once `state` shows every edit that this page has made so far. */
export async function settled(): Promise<void> {
  for (const commit of commits) commit();
  await Promise.allSettled(pendingEdits);
}

/** Makes an edit, as one step of Undo. */
export function change(edit: Edit): Promise<Done | null> {
  return trackEdit(ask({ type: "change", edit }));
}

const BATCH = 2000; // samples in a message, which keeps it well under the size limit

/** Streams wand samples to the server, which keeps them even if this page closes. */
export class Stroke {
  private samples: Sample[] = [];
  private jumps: number[] = [];

  constructor(stroke: Begin["stroke"]) {
    send({ type: "begin", stroke });
  }

  add(sample: Sample): void {
    this.samples.push(sample);
  }

  jump(seconds: number): void {
    this.jumps.push(seconds);
  }

  flush(): void {
    while (this.samples.length || this.jumps.length) {
      send({ type: "wand", samples: this.samples.splice(0, BATCH), jumps: this.jumps.splice(0) });
    }
  }

  end(keep: boolean): Promise<Done | null> {
    this.flush();
    return trackEdit(ask({ type: "end", keep }));
  }
}
