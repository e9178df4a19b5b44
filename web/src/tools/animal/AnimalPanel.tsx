import { useState } from "preact/hooks";
import {
  busyWith,
  editAnimal,
  loadAnimalFiles,
  modelChoice,
  refused,
  resizesTake,
  sideEffects,
} from "../../files/animalModel";
import { capitalise } from "../../lib/format";
import { saveLink } from "../../net/http";
import type { Animal } from "../../net/protocol";
import { address } from "../../net/socket";
import { animal, mode } from "../../state/store";
import { Button, Checkbox, Field, Panel } from "../../ui/controls";
import { Dialog } from "../../ui/Dialog";
import { pick } from "../../ui/filePicker";
import { CLOSE, UPLOAD } from "../../ui/icons";

const ACCEPTED = ".glb,.gltf,.zip,.bin,.json,image/*";

export function AnimalPanel() {
  const rig = animal.value;
  if (mode.value !== "animal" || !rig) return null;
  return (
    <Panel title={rig.is_own ? rig.name : "The cat"} onClose={() => (mode.value = "draw")}>
      <fieldset class="animal-settings" aria-label="Animal" aria-busy={!!busyWith.value}>
        <div class="row">
          <Button
            label="Choose a model…"
            icon={UPLOAD}
            look={rig.is_own ? "plain" : "primary"}
            tip="A .glb, a .gltf with its files, a zip of either, or a map"
            onClick={() => pick("several", ACCEPTED, loadAnimalFiles)}
          />
          <Button
            label="Folder…"
            look="plain"
            tip="The folder that holds a .gltf and its textures"
            onClick={() => pick("folder", "", loadAnimalFiles)}
          />
        </div>
        {!rig.is_own && (
          <p class="soft">
            Any rigged four-legged glTF model can take the cat's place. Your paths and acting are
            kept.
          </p>
        )}
        <BodySettings rig={rig} />
        {rig.is_own && <Corrections rig={rig} />}
      </fieldset>
      <ModelChooser />
    </Panel>
  );
}

function BodySettings({ rig }: { rig: Animal }) {
  return (
    <>
      <Field
        label="Hip height"
        look="animal-line"
        tip="Clear it to go back to the model's own size"
        unit="m"
        box={{ type: "number", min: 0, step: 0.01 }}
        value={`${Number(rig.hip_height.toPrecision(3))}`}
        onCommit={(text) => editAnimal({ op: "height", height: text ? Number(text) : null })}
      />
      <label class="animal-line">
        <span>Moves like</span>
        <select
          value={rig.preset ?? ""}
          onChange={(event) =>
            editAnimal({ op: "preset", preset: event.currentTarget.value || null })
          }
        >
          <option value="">Auto: {rig.likeness}</option>
          {rig.presets.map((name) => (
            <option key={name} value={name}>
              {capitalise(name)}
            </option>
          ))}
        </select>
      </label>
      <Checkbox
        label="Resize room and paths with it"
        look="row soft"
        tip="When its size changes. Otherwise they keep their metres."
        value={resizesTake.value}
        onChange={(value) => (resizesTake.value = value)}
      />
    </>
  );
}

function Corrections({ rig }: { rig: Animal }) {
  return (
    <div class="animal-corrections">
      <Button
        label="Turn it round"
        look="plain"
        tip="If it walks backwards"
        onClick={() => editAnimal({ op: "turn" })}
      />
      <Button
        label="Find again"
        look="plain"
        tip="Forget every correction, and find its parts afresh"
        onClick={() => editAnimal({ op: "forget" })}
      />
      <Button
        label="Save map"
        look="plain"
        tip="Which bone is which, as a file to edit, to drop here or to give to --map"
        onClick={() => saveLink(address("/api/animal/map"), `${rig.name}.map.json`)}
      />
      <Button label="Back to the cat" look="plain" onClick={() => editAnimal({ op: "cat" })} />
    </div>
  );
}

function ModelChooser() {
  const offer = modelChoice.value;
  if (!offer) return null;
  return (
    <Dialog title="Which model?" onClose={() => (modelChoice.value = null)}>
      <div class="animal-models">
        {offer.models.map((name) => (
          <Button
            key={name}
            label={name}
            look="plain"
            onClick={() => loadAnimalFiles(offer.picked, name)}
          />
        ))}
      </div>
    </Dialog>
  );
}

/** Progress, notes or the refusal for the last model or correction. They may be long. */
export function AnimalNotes() {
  const [read, setRead] = useState("");
  const rig = animal.value;
  if (mode.value !== "animal" || !rig) return null;
  if (busyWith.value) {
    return (
      <div class="card animal-notes" role="status">
        <p>{busyWith.value}</p>
      </div>
    );
  }
  if (refused.value) {
    return (
      <div class="card animal-notes refusal">
        <p role="alert">
          {refused.value} <span class="soft">Nothing was changed.</span>
        </p>
        <Button label="Dismiss" icon={CLOSE} bare onClick={() => (refused.value = null)} />
      </div>
    );
  }
  const { key, notes: changes } = sideEffects.value;
  const notes = [...rig.notes, ...(key === rig.key ? changes : [])];
  if (!notes.length || notes.join() === read) return null;
  return (
    <div class="card animal-notes">
      <ul aria-label="Notes on the animal">
        {notes.map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
      <Button label="Dismiss" icon={CLOSE} bare onClick={() => setRead(notes.join())} />
    </div>
  );
}
