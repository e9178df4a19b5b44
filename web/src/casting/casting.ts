import { batch, signal } from "@preact/signals";
import { address } from "../core/connection";
import { play } from "../core/playback";
import { mode, select, state } from "../core/store";
import { dismiss, tell } from "../core/toasts";
import { enter } from "../core/workspace";
import { parcel, request } from "../files/api";
import type { Picked } from "../files/picking";
import type { AnimalOrder, PinPart, Recast } from "../protocol";
import { coloured } from "./limbs";

/** What the server is busy with, in words. */
export const working = signal<string | null>(null);
/** Why the last change was refused. It stays until the next, since it may take some reading. */
export const refused = signal<string | null>(null);
/** What else changed in the take when the animal with this key came. */
export const aftermath = signal<{ key?: string; notes: string[] }>({ notes: [] });
/** Whether the room and the paths keep in proportion to the animal. */
export const resizing = signal(true);
/** The part that the next click on the animal points out. */
export const sought = signal<PinPart["part"] | null>(null);
/** Files that hold several models, one of which is to be chosen. */
export const several = signal<{ picked: Picked; models: string[] } | null>(null);

function showAnimal(): void {
  batch(() => {
    enter("animate");
    mode.value = "animal";
    select(null);
  });
}

async function attempt(words: string, url: string, init: RequestInit): Promise<Recast | null> {
  if (working.value) {
    tell("The last change to the animal is not finished yet. Try again in a moment.");
    return null;
  }
  dismiss();
  [working.value, refused.value, sought.value] = [words, null, null];
  const response = await request(url, init, (text) => {
    if (mode.value === "animal") refused.value = text;
    else tell(text, "problem");
  });
  const outcome: Recast | null = (await response?.json()) ?? null;
  working.value = null;
  if (outcome?.key) aftermath.value = { key: outcome.key, notes: outcome.notes ?? [] };
  return outcome;
}

/** Use a model, a map, or both. */
export async function bring(picked: Picked, model = ""): Promise<void> {
  several.value = null;
  showAnimal();
  const query = { model, name: picked.name || "Model", ...(resizing.value && { resize: "" }) };
  const words = `Reading ${model || picked.name || "the model"}…`;
  const outcome = await attempt(words, ...parcel("/api/animal/files", picked, query));
  if (outcome?.models?.length) several.value = { picked, models: outcome.models };
  else if (outcome) {
    coloured.value = true;
    play(0);
  }
}

export async function alter(change: AnimalOrder["change"]): Promise<void> {
  const order: AnimalOrder = {
    revision: state.value?.revision ?? 0,
    resize: resizing.value,
    change,
  };
  const init = { method: "POST", body: JSON.stringify(order) };
  const outcome = await attempt("Fitting the animal…", address("/api/animal"), init);
  // The animal keeps still for the next correction.
  if (outcome && change.op !== "pin") play(0);
}
