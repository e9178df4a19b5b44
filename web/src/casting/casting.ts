import { batch, signal } from "@preact/signals";
import { address, on } from "../core/connection";
import { trackEdit } from "../core/editing";
import { play } from "../core/playback";
import { select } from "../core/selection";
import { mode } from "../core/store";
import { hideToast, showToast } from "../core/toasts";
import { setWorkspace } from "../core/workspace";
import { request, uploadRequest } from "../files/api";
import { confirmed } from "../files/Confirm";
import type { Picked } from "../files/picking";
import type { AnimalOrder, PinPart, Recast } from "../protocol";
import { limbsColoured } from "./limbs";

/** What the server is busy with, in words. */
export const busyWith = signal<string | null>(null);
/** Why the last change was refused. It stays until the take changes, since it may take some reading. */
export const refused = signal<string | null>(null);
/** What else changed in the take when the animal with this key came. */
export const sideEffects = signal<{ key?: string; notes: string[] }>({ notes: [] });
/** Whether the room and the paths keep in proportion to the animal. */
export const resizesTake = signal(true);
/** The part that the next click on the animal points out. */
export const limbToPick = signal<PinPart["part"] | null>(null);
/** Files that hold several models, one of which is to be chosen. */
export const modelChoice = signal<{ picked: Picked; models: string[] } | null>(null);

function showAnimal(): void {
  batch(() => {
    setWorkspace("animate");
    mode.value = "animal";
    select(null);
  });
}

let queue: Promise<unknown> = Promise.resolve();

/** Changes are made in turn, so that no control need be disabled, and lose the focus, meanwhile. */
function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const done = trackEdit(queue.then(work));
  queue = done.catch(() => {});
  return done;
}

/** `loss` says which edits to the animal's map stood in the way. */
async function attempt(words: string, url: string, init: RequestInit) {
  hideToast();
  [busyWith.value, refused.value, limbToPick.value] = [words, null, null];
  let loss = "";
  const response = await request(url, init, (text, question) => {
    if (question === "edited") loss = text;
    else if (mode.value === "animal") refused.value = text;
    else showToast(text, "problem");
  });
  const outcome: Recast | null = (await response?.json()) ?? null;
  busyWith.value = null;
  if (outcome?.key) sideEffects.value = { key: outcome.key, notes: outcome.notes ?? [] };
  return { outcome, loss };
}

on("state", () => {
  refused.value = null;
});

/** Use a model, a map, or both. */
export async function loadAnimalFiles(picked: Picked, model = ""): Promise<void> {
  modelChoice.value = null;
  showAnimal();
  const query = { model, name: picked.name || "Model", ...(resizesTake.value && { resize: "" }) };
  const words = `Reading ${model || picked.name || "the model"}…`;
  const [url, init] = uploadRequest("/api/animal/files", picked, query);
  const { outcome } = await inTurn(() => attempt(words, url, init));
  if (outcome?.models?.length) modelChoice.value = { picked, models: outcome.models };
  else if (outcome) {
    limbsColoured.value = true;
    play(0);
  }
}

export async function editAnimal(change: AnimalOrder["change"], discard = false): Promise<void> {
  const order: AnimalOrder = { resize: resizesTake.value, discard, change };
  const [url, init] = [address("/api/animal"), { method: "POST", body: JSON.stringify(order) }];
  const { outcome, loss } = await inTurn(() => attempt("Fitting the animal…", url, init));
  const question = { title: "Replace part of the map?", agree: "Replace", refuse: "Keep the map" };
  if (loss && (await confirmed({ ...question, text: loss }))) return editAnimal(change, true);
  // The animal keeps still for the next correction.
  if (outcome && change.op !== "pin") play(0);
}
