import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { busyWith, editAnimal, limbToPick, refused } from "../../files/animalModel";
import type { Animal, Limb } from "../../net/protocol";
import { pause } from "../../state/playback";
import { animal, mode } from "../../state/store";
import { Button } from "../../ui/controls";
import { drag, isPrimary, listenToCanvas } from "../../ui/pointer";
import { TURN } from "../../viewport/camera/orbitInput";
import { LIMBS, limbsColoured } from "../../viewport/objects/animal";
import { stagePoint, type View, view } from "../../viewport/view";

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
      [limbToPick.value, refused.value] = [null, null];
    };
  }, [stage]);
  return null;
}

function hintFor(rig: Animal): string {
  if (limbToPick.value) return `Click its ${LIMBS[limbToPick.value].noun} · Drag to look round`;
  const limb = rig.joints[hovered.value ?? -1]?.limb;
  if (limb) return `This moves as its ${LIMBS[limb].noun}`;
  return rig.is_own
    ? "Wrong colour? Choose the part below, then click it on the animal"
    : "Drop a rigged four-legged model anywhere on the window";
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
  if (limb === "spine" || !rig.is_own) return <span class="limb">{face}</span>;
  const seek = () => {
    limbToPick.value = limbToPick.value === limb ? null : limb;
    if (!limbToPick.value) return;
    limbsColoured.value = true;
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
  if (!rig) return null;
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
