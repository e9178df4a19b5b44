import {
  ANIMAL_FILES,
  busyWith,
  modelChoice,
  refused,
  refusedFiles,
  sideEffects,
} from "../../files/animalModel";
import { type Picked, request, uploadRequest } from "../../net/http";
import type { Animal, Recast } from "../../net/protocol";
import { address } from "../../net/socket";
import { trackEdit } from "../../state/edits";
import { play } from "../../state/playback";
import { Button, Checkbox } from "../../ui/controls";
import { pick } from "../../ui/filePicker";

async function send(url: string, init: RequestInit): Promise<Recast | null> {
  [busyWith.value, refused.value, refusedFiles.value] = ["Reading the animations…", null, null];
  const response = await request(url, init, (text) => (refused.value = text));
  const outcome: Recast | null = (await response?.json()) ?? null;
  busyWith.value = null;
  if (outcome?.key) {
    sideEffects.value = { key: outcome.key, notes: outcome.notes ?? [] };
    play(0);
  }
  return outcome;
}

function switchTo(use: "own" | "none"): void {
  trackEdit(send(address("/api/animal/clips", { use }), { method: "POST" }));
}

async function borrow(picked: Picked, model = ""): Promise<void> {
  modelChoice.value = null;
  const query = { model, name: picked.name || "Animations", clips: "" };
  const outcome = await trackEdit(send(...uploadRequest("/api/animal/files", picked, query)));
  if (outcome?.models?.length) {
    modelChoice.value = { models: outcome.models, load: (name) => borrow(picked, name) };
  }
}

/** Whether the animal moves by an artist's animations: its model's own, or those in another file. */
export function ClipsSwitch({ rig }: { rig: Animal }) {
  const { own, file, in_use } = rig.animations;
  const count = own === 1 ? "animation" : `${own} animations`;
  return (
    <div class="animal-clips">
      {own || file ? (
        <Checkbox
          label={file ? `Use the animations of ${file}` : `Use its ${count}`}
          look="row"
          tip="Walks and runs become its gaits. The others become actions, under More…"
          value={in_use}
          onChange={(value) => switchTo(value ? "own" : "none")}
        />
      ) : (
        <span class="soft">Borrow animations</span>
      )}
      <Button
        label={own || file ? "Other…" : "From a file…"}
        look="plain"
        tip="Use the animations of another animal, or a file of animations made for this one"
        onClick={() => pick("several", ANIMAL_FILES, borrow)}
      />
    </div>
  );
}
