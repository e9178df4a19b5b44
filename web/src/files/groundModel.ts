import { batch, signal } from "@preact/signals";
import { hideToast, showToast } from "../lib/toasts";
import { type Picked, request, uploadRequest } from "../net/http";
import type { GroundChoice } from "../net/protocol";
import { trackEdit } from "../state/edits";
import { select } from "../state/selection";
import { mode, setWorkspace } from "../state/store";
import { confirmed } from "../ui/Dialog";
import { holdsModel, modelChoice } from "./animalModel";

/** The name of the ground that is being read. */
export const readingGround = signal<string | null>(null);
/** Whether the Room tool shows the ground's settings, while nothing else is selected. */
export const isGroundPanelShown = signal(true);

/** Makes a model or a heightmap the take's ground, in place of the room. */
export async function loadGroundFiles(picked: Picked, model = ""): Promise<void> {
  batch(() => {
    setWorkspace("animate");
    [mode.value, modelChoice.value, isGroundPanelShown.value] = ["room", null, true];
    readingGround.value = model || picked.name || "the ground";
    select(null);
    hideToast();
  });
  const [url, init] = uploadRequest("/api/ground", picked, {
    model,
    name: picked.name || "Ground",
  });
  const refuse = (text: string) => showToast(`${text} Nothing was changed.`, "problem");
  const outcome: GroundChoice | undefined = await (
    await trackEdit(request(url, init, refuse))
  )?.json();
  readingGround.value = null;
  if (outcome?.note) showToast(outcome.note);
  if (!outcome?.models?.length) return;
  modelChoice.value = { models: outcome.models, load: (name) => loadGroundFiles(picked, name) };
}

function isOnly(suffix: RegExp, { files }: Picked): boolean {
  return files.length === 1 && suffix.test(files[0][0]);
}

export const isPicture = (picked: Picked) => isOnly(/\.png$/i, picked);

/** Whether files could be a ground: a model, a zip or a heightmap. */
export function canBeGround(picked: Picked): boolean {
  return holdsModel(picked) || isPicture(picked) || isOnly(/\.zip$/i, picked);
}

/** A picture can only be a heightmap, but may have been dropped by mistake. */
export async function offerHeightmap(picked: Picked): Promise<void> {
  const agreed = await confirmed({
    title: "Use this picture as the ground?",
    text: "Its light parts become hills and its dark parts valleys, in place of the room.",
    agree: "Use it as the ground",
    refuse: "Cancel",
  });
  if (agreed) await loadGroundFiles(picked);
}
