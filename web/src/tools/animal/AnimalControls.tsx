import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import {
  ANIMAL_FILES,
  busyWith,
  editAnimal,
  followAdvice,
  limbToPick,
  loadAnimalFiles,
  modelChoice,
  refused,
  resizesTake,
  sideEffects,
} from "../../files/animalModel";
import { saveLink } from "../../net/http";
import type { Animal, Limb } from "../../net/protocol";
import { address } from "../../net/socket";
import { settled } from "../../state/edits";
import { onLaps, pause } from "../../state/playback";
import { animal, mode } from "../../state/store";
import { Button, Checkbox, Field, Panel } from "../../ui/controls";
import { Dialog } from "../../ui/Dialog";
import { pick } from "../../ui/filePicker";
import { CLOSE, UPLOAD } from "../../ui/icons";
import { Note } from "../../ui/messages";
import { drag, isPrimary, listenToCanvas } from "../../ui/pointer";
import { TURN } from "../../viewport/camera/orbitInput";
import { LIMBS, limbsColoured } from "../../viewport/objects/animal";
import { stagePoint, type View, view } from "../../viewport/view";
import { ClipsSwitch } from "./ClipsSwitch";
import { JointsPanel } from "./JointsPanel";
import { isAdjusting } from "./jointEdits";
import { SpeciesPicker } from "./SpeciesPicker";
import { Progress, Refusal } from "./Status";

export function AnimalPanel() {
  const rig = animal.value;
  if (mode.value !== "animal" || !rig) return null;
  if (isAdjusting.value && rig.fitted) return <JointsPanel fitted={rig.fitted} />;
  const hasClips = rig.animations.own > 0 || rig.animations.in_use;
  return (
    <Panel title={rig.is_own ? rig.name : "The cat"} onClose={() => (mode.value = "draw")}>
      <fieldset class="animal-settings" aria-label="Animal" aria-busy={!!busyWith.value}>
        <div class="row">
          <Button
            label="Choose a model…"
            icon={UPLOAD}
            look={rig.is_own ? "plain" : "primary"}
            tip="glTF, FBX, OBJ, STL or PLY with its textures, a zip, a map, or a species (.toml)"
            onClick={() => pick("several", ANIMAL_FILES, loadAnimalFiles)}
          />
          <Button
            label="Folder…"
            look="plain"
            tip="The folder that holds a model and its textures"
            onClick={() => pick("folder", "", loadAnimalFiles)}
          />
        </div>
        {!rig.is_own && (
          <p class="soft">
            Any four-legged model can take the cat's place. Your paths and acting are kept.
          </p>
        )}
        {/* Fitted joints are the first thing to check, so a short panel must not hide them. */}
        {rig.fitted && <Corrections rig={rig} />}
        {hasClips && <ClipsSwitch rig={rig} />}
        <BodySettings rig={rig} />
        {rig.is_own && !rig.fitted && <Corrections rig={rig} />}
        {!hasClips && <ClipsSwitch rig={rig} />}
      </fieldset>
    </Panel>
  );
}

function BodySettings({ rig }: { rig: Animal }) {
  return (
    <>
      <SpeciesPicker rig={rig} />
      <Field
        label="Hip height"
        look="animal-line"
        tip="Clear it to go back to the size that Purrform chose"
        unit="m"
        box={{ type: "number", min: 0, step: 0.01 }}
        value={`${Number(rig.hip_height.toPrecision(3))}`}
        onCommit={(text) => editAnimal({ op: "height", height: text ? Number(text) : null })}
      />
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

async function saveRigged(rig: Animal, format: "glb" | "fbx"): Promise<void> {
  await settled();
  saveLink(address("/api/animal/rigged", { format }), `${rig.name} rigged.${format}`);
}

function Corrections({ rig }: { rig: Animal }) {
  return (
    <div class="animal-corrections">
      {rig.fitted && (
        <Button
          label="Adjust joints"
          look="primary"
          tip="See the joints that Purrform fitted, and move any that are wrong"
          onClick={() => (isAdjusting.value = true)}
        />
      )}
      <Button
        label="Turn it round"
        look="plain"
        tip="If it walks backwards"
        onClick={() => editAnimal({ op: "turn" })}
      />
      {rig.fitted ? (
        <div class="animal-saves">
          <Button
            label="Save rigged"
            look="plain"
            tip="The model with its skeleton and skin weights, as a .glb for other programs"
            onClick={() => saveRigged(rig, "glb")}
          />
          <Button
            label="FBX"
            look="plain"
            tip="Save the rigged model as an .fbx, for Unity, Unreal and Maya"
            onClick={() => saveRigged(rig, "fbx")}
          />
        </div>
      ) : (
        <>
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
        </>
      )}
      <Button label="Back to the cat" look="plain" onClick={() => editAnimal({ op: "cat" })} />
    </div>
  );
}

export function ModelChooser() {
  const offer = modelChoice.value;
  if (!offer) return null;
  return (
    <Dialog title="Which model?" onClose={() => (modelChoice.value = null)}>
      <div class="animal-models">
        {offer.models.map((name) => (
          <Button key={name} label={name} look="plain" onClick={() => offer.load(name)} />
        ))}
      </div>
    </Dialog>
  );
}

/** Progress, notes or the refusal for the last model or correction. They may be long. */
export function AnimalNotes() {
  const [read, setRead] = useState("");
  const rig = animal.value;
  if (isAdjusting.value) return null; // a card might cover a joint
  if (busyWith.value) return <Progress look="card" />;
  if (mode.value !== "animal" || !rig) return null;
  if (refused.value) return <Refusal />;
  const { key, notes: changes } = sideEffects.value;
  const notes = [...rig.notes, ...(key === rig.key ? changes : [])];
  if (!notes.length || notes.join() === read) return null;
  return (
    <div class="card animal-notes">
      <ul aria-label="Notes on the animal">
        {notes.map((note) => (
          <li key={note}>
            <Note text={note} remedies={rig.remedies} offers={["height"]} apply={followAdvice} />
          </li>
        ))}
      </ul>
      <Button label="Dismiss" icon={CLOSE} bare onClick={() => setRead(notes.join())} />
    </div>
  );
}

/** The joint under the pointer. */
const hovered = signal<number | null>(null);

/** A drag orbits the camera, and a click assigns the joint under it to `limbToPick`. */
function listen(stage: View): () => void {
  const hover = (joint: number | null) => {
    hovered.value = joint;
    const isTarget = joint !== null && limbToPick.value !== null;
    stage.highlight(isTarget ? [joint] : []);
    stage.canvas.style.cursor = isTarget ? "pointer" : "grab";
  };
  const press = (down: PointerEvent) => {
    if (!isPrimary(down)) return;
    const [rig, joint] = [animal.value, stage.jointAt(stagePoint(down))];
    let last = down;
    drag(down, {
      move(event) {
        stage.turnCamera(
          (last.clientX - event.clientX) * TURN,
          (event.clientY - last.clientY) * TURN,
        );
        last = event;
      },
      end(dragged) {
        if (!dragged && limbToPick.value && rig && joint !== null)
          editAnimal({ op: "pin", animal: rig.key, part: limbToPick.value, joint });
        hover(dragged ? null : joint);
      },
    });
  };
  return listenToCanvas(stage.canvas, press, (event) =>
    hover(event && stage.jointAt(stagePoint(event))),
  );
}

/** Takes the stage's pointer events and closes in on the animal, while the Animal tool is on. */
export function LimbPicker() {
  const stage = view.value;
  useEffect(() => {
    if (!stage) return;
    stage.closeUp(true);
    const stop = listen(stage);
    return () => {
      stop();
      stage.closeUp(false);
      [limbToPick.value, refused.value, onLaps.value] = [null, null, false];
    };
  }, [stage]);
  return null;
}

function hintFor(rig: Animal): string {
  if (limbToPick.value) return `Click its ${LIMBS[limbToPick.value].noun} · Drag to look round`;
  const limb = rig.joints[hovered.value ?? -1]?.limb;
  if (limb) return `This moves as its ${LIMBS[limb].noun}`;
  if (onLaps.value) return "This is only a preview · Press Done to draw its path";
  if (rig.fitted) return "Does it bend in the wrong place? Press Adjust joints";
  return rig.is_own
    ? "Wrong colour? Choose the part below, then click it on the animal"
    : "Drop a four-legged model anywhere on the window";
}

function Chip({ limb, rig }: { limb: Limb; rig: Animal }) {
  const { label, noun, colour } = LIMBS[limb];
  const [isAbsent, isDoubted] = [limb in rig.lacks, rig.doubts.includes(limb)];
  const face = (
    <>
      <i style={{ "--limb": colour }} class={isAbsent ? "absent" : ""} />
      {isAbsent ? `No ${noun}` : label}
      {isDoubted && <b title="Purrform is not sure of this one">?</b>}
    </>
  );
  if (limb === "spine" || !rig.is_own || rig.fitted) return <span class="limb">{face}</span>;
  const seek = () => {
    limbToPick.value = limbToPick.value === limb ? null : limb;
    if (!limbToPick.value) return;
    [limbsColoured.value, onLaps.value] = [true, false];
    pause();
  };
  return (
    <button
      type="button"
      class="button limb"
      title={`Show Purrform the ${noun}`}
      aria-pressed={limbToPick.value === limb}
      disabled={!!busyWith.value}
      onClick={seek}
    >
      {face}
    </button>
  );
}

/** The legend of limb colours. Clicking an entry starts a correction of that limb. */
export function LimbBar() {
  const [rig, part] = [animal.value, limbToPick.value];
  if (!rig || isAdjusting.value) return null;
  const mayLack = (part === "tail" || part === "head") && !(part in rig.lacks);
  return (
    <>
      <div class="row limb-hint">
        <p class="hint">{hintFor(rig)}</p>
        {mayLack && (
          <Button
            label={part === "tail" ? "It has no tail" : "It has no head bone"}
            look="primary"
            onClick={() => editAnimal({ op: "pin", animal: rig.key, part, joint: null })}
          />
        )}
      </div>
      <fieldset class="bar card limbs" aria-label="Parts">
        {(Object.keys(LIMBS) as Limb[]).map((limb) => (
          <Chip key={limb} {...{ limb, rig }} />
        ))}
        <Button
          label="Own coat"
          look="plain"
          tip="Hide the colours"
          pressed={!limbsColoured.value}
          onClick={() => (limbsColoured.value = !limbsColoured.value)}
        />
        <Button
          label="Done"
          look="primary"
          tip="Go on to draw a path"
          onClick={() => (mode.value = "draw")}
        />
      </fieldset>
    </>
  );
}
