import { ANIMAL_FILES } from "../../files/animalModel";
import { isGroundPanelShown, loadGroundFiles } from "../../files/groundModel";
import { add } from "../../lib/math";
import type { Edit } from "../../net/protocol";
import { change } from "../../state/edits";
import { selection } from "../../state/selection";
import { frame, mode, state } from "../../state/store";
import { Button, ChoiceField, Field, Panel, Slider } from "../../ui/controls";
import { pick } from "../../ui/filePicker";
import { BIN } from "../../ui/icons";
import { Pin } from "../../viewport/Pin";
import { hip } from "./props";

const UNITS = [
  [1, "m", "Metres"],
  [0.01, "cm", "Centimetres"],
  [0.001, "mm", "Millimetres"],
  [0.0254, "in", "Inches"],
] as const;
const AXES = [
  ["y", "Y"],
  ["z", "Z"],
] as const;
const SPANS = [0.5, 3.5]; // the slider's ends: powers of ten of hip heights along the longest side

const rounded = (value: number) => Number(value.toPrecision(3));
const metres = (value: number) => (value < 1e-3 ? "0" : rounded(value).toLocaleString("en"));
const scaled = (scale: number): Edit => ({ op: "edit_ground", scale });

export function chooseGround(): void {
  pick("several", ANIMAL_FILES, loadGroundFiles);
}

/** Points out the animal, which is small in a view of the whole ground. */
export function AnimalTag() {
  const centre = state.value?.ground && frame.value?.centre;
  if (!centre) return null;
  return (
    <Pin at={add(centre, [0, 1.8 * hip(), 0])}>
      <span class="ground-tag">Your animal</span>
    </Pin>
  );
}

/** The ground's scale and up axis. */
export function GroundPanel() {
  const ground = state.value?.ground;
  if (!ground || mode.value !== "room" || selection.value || !isGroundPanelShown.value) return null;
  const sizes = ground.most.map((most, axis) => most - ground.least[axis]);
  const [wide, high, long] = sizes.map(metres);
  const units = Math.max(...sizes) / ground.scale; // along its longest side
  return (
    <Panel title="Ground" onClose={() => (isGroundPanelShown.value = false)}>
      <p class="ground-size" role="status">
        <bdi>{ground.name}</bdi>
        <strong>
          {wide} × {long} m, and {high} m high
        </strong>
        <span class="soft">The animal is {metres(hip())} m at the hip.</span>
      </p>
      {ground.notes.map((note) => (
        <p key={note} class="ground-size soft">
          {note}
        </p>
      ))}
      {ground.up && (
        <ChoiceField
          label="Up axis"
          value={ground.up}
          options={AXES}
          onChange={(up) => change({ op: "edit_ground", up })}
        />
      )}
      <Slider
        label="Size"
        value={Math.log10(Math.max(...sizes) / hip())}
        min={SPANS[0]}
        max={SPANS[1]}
        step={0.02}
        show={(power) => `${metres(10 ** power * hip())} m`}
        edit={(power) => scaled(rounded((10 ** power * hip()) / units))}
      />
      <Field
        label="Scale"
        look="ground-scale"
        tip="Metres in one of the file’s units"
        box={{ type: "number", min: 0, step: 0.1 }}
        value={`${Number(ground.scale.toPrecision(4))}`}
        onCommit={(text) => change(scaled(text ? Number(text) : 1))}
      />
      <ChoiceField<number>
        label="The file’s units"
        value={ground.scale}
        options={UNITS}
        onChange={(scale) => change(scaled(scale))}
      />
      <Button
        label="Remove ground"
        icon={BIN}
        look="plain"
        onClick={() => change({ op: "remove_ground" })}
      />
    </Panel>
  );
}
