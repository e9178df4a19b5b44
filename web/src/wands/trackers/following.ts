import { signal } from "@preact/signals";
import { address, on } from "../../core/connection";
import { post } from "../../files/api";
import type { TrackerOrder, TrackerStatus } from "../../protocol";
import { recalled, remember, type Setup, setupOf, urlOf } from "./setup";

export const setup = signal(recalled());
/** Null while no tracker is followed. */
export const tracker = signal<TrackerStatus | null>(null);
export const connecting = signal(false);
export const refusal = signal("");

on("tracker", (status) => (tracker.value = status.state === "off" ? null : status));

export function change(changes: Partial<Setup>): void {
  setup.value = { ...setup.value, ...changes };
  refusal.value = "";
  remember(setup.value);
}

async function order(body: TrackerOrder): Promise<void> {
  connecting.value = true;
  refusal.value = "";
  refusal.value = (await post(address("/api/tracker"), JSON.stringify(body)))?.text ?? "";
  connecting.value = false;
}

export const follow = () => order({ url: urlOf(setup.value) });

/** Follow again with changes. It starts from the URL in use, which another tab may have given. */
export function amend(changes: Partial<Setup>): Promise<void> {
  change({ ...setupOf(tracker.value?.url ?? "", setup.value), ...changes });
  return follow();
}

export const disconnect = () => order({ url: null });
