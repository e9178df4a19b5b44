import { address } from "../core/connection";
import { animal, mode } from "../core/store";
import { saveLink } from "../files/api";
import { UPLOAD } from "../files/icons";
import { pick } from "../files/picking";
import type { Animal } from "../protocol";
import { Button, Checkbox, Dialog, Panel } from "../ui/controls";
import { Field } from "../ui/Field";
import { capital } from "../ui/words";
import { alter, bring, resizing, several, working } from "./casting";
import "./casting.css";

const ACCEPTED = ".glb,.gltf,.zip,.bin,.json,image/*";

export function AnimalPanel() {
  const beast = animal.value;
  if (mode.value !== "animal" || !beast) return null;
  return (
    <Panel title={beast.is_own ? beast.name : "The cat"} onClose={() => (mode.value = "draw")}>
      <fieldset class="casting" aria-label="Animal" aria-busy={!!working.value}>
        <div class="row">
          <Button
            label="Choose a model…"
            icon={UPLOAD}
            look={beast.is_own ? "plain" : "primary"}
            tip="A .glb, a .gltf with its files, a zip of either, or a map"
            onClick={() => pick("several", ACCEPTED, bring)}
          />
          <Button
            label="Folder…"
            look="plain"
            tip="The folder that holds a .gltf and its textures"
            onClick={() => pick("folder", "", bring)}
          />
        </div>
        {!beast.is_own && (
          <p class="soft">
            Any rigged four-legged glTF model can take the cat's place. Your paths and acting are
            kept.
          </p>
        )}
        <Build beast={beast} />
        {beast.is_own && <Remedies beast={beast} />}
      </fieldset>
      <Several />
    </Panel>
  );
}

function Build({ beast }: { beast: Animal }) {
  return (
    <>
      <Field
        label="Hip height"
        look="casting-line"
        tip="Clear it to go back to the model's own size"
        unit="m"
        box={{ type: "number", min: 0, step: 0.01 }}
        value={`${Number(beast.hip_height.toPrecision(3))}`}
        onCommit={(text) => alter({ op: "height", height: text ? Number(text) : null })}
      />
      <label class="casting-line">
        <span>Moves like</span>
        <select
          value={beast.preset ?? ""}
          onChange={(event) => alter({ op: "preset", preset: event.currentTarget.value || null })}
        >
          <option value="">Auto: {beast.likeness}</option>
          {beast.presets.map((name) => (
            <option key={name} value={name}>
              {capital(name)}
            </option>
          ))}
        </select>
      </label>
      <Checkbox
        label="Resize room and paths with it"
        look="row soft"
        tip="When its size changes. Otherwise they keep their metres."
        value={resizing.value}
        onChange={(value) => (resizing.value = value)}
      />
    </>
  );
}

function Remedies({ beast }: { beast: Animal }) {
  return (
    <div class="casting-remedies">
      <Button
        label="Turn it round"
        look="plain"
        tip="If it walks backwards"
        onClick={() => alter({ op: "turn" })}
      />
      <Button
        label="Find again"
        look="plain"
        tip="Forget every correction, and find its parts afresh"
        onClick={() => alter({ op: "forget" })}
      />
      <Button
        label="Save map"
        look="plain"
        tip="Which bone is which, as a file to edit, to drop here or to give to --map"
        onClick={() => saveLink(address("/api/animal/map"), `${beast.name}.map.json`)}
      />
      <Button label="Back to the cat" look="plain" onClick={() => alter({ op: "cat" })} />
    </div>
  );
}

function Several() {
  const offer = several.value;
  if (!offer) return null;
  return (
    <Dialog title="Which model?" onClose={() => (several.value = null)}>
      <div class="casting-models">
        {offer.models.map((name) => (
          <Button key={name} label={name} look="plain" onClick={() => bring(offer.picked, name)} />
        ))}
      </div>
    </Dialog>
  );
}
