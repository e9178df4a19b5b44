import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { pause } from "../core/playback";
import { animal, mode } from "../core/store";
import type { Animal, Limb } from "../protocol";
import { Button } from "../ui/controls";
import { drag, isPrimary, listenToCanvas, onStage } from "../ui/dragging";
import { TURN } from "../view/steering";
import { type View, view } from "../view/view";
import { alter, refused, sought, working } from "./casting";
import { coloured, LIMBS } from "./limbs";

/** The joint under the pointer. */
const hovered = signal<number | null>(null);

/** A drag looks round the animal, and a click points out the part that is sought. */
function listen(stage: View): () => void {
  const hover = (joint: number | null) => {
    hovered.value = joint;
    const isTarget = joint !== null && sought.value !== null;
    stage.highlight(isTarget ? [joint] : []);
    stage.canvas.style.cursor = isTarget ? "pointer" : "grab";
  };
  const press = (down: PointerEvent) => {
    if (!isPrimary(down)) return;
    const [beast, joint] = [animal.value, stage.jointAt(onStage(down))];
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
        if (!dragged && sought.value && beast && joint !== null)
          alter({ op: "pin", animal: beast.key, part: sought.value, joint });
        hover(dragged ? null : joint);
      },
    });
  };
  return listenToCanvas(stage.canvas, press, (event) =>
    hover(event && stage.jointAt(onStage(event))),
  );
}

/** Has the stage to itself while the animal is looked over. */
export function LimbPicker() {
  const stage = view.value;
  useEffect(() => {
    if (!stage) return;
    stage.closeUp(true);
    const stop = listen(stage);
    return () => {
      stop();
      stage.closeUp(false);
      [sought.value, refused.value] = [null, null];
    };
  }, [stage]);
  return null;
}

function hintFor(beast: Animal): string {
  if (sought.value) return `Click its ${LIMBS[sought.value].noun} · Drag to look round`;
  const limb = beast.joints[hovered.value ?? -1]?.limb;
  if (limb) return `This moves as its ${LIMBS[limb].noun}`;
  return beast.is_own
    ? "Wrong colour? Choose the part below, then click it on the animal"
    : "Drop a rigged four-legged model anywhere on the window";
}

function Chip({ limb, beast }: { limb: Limb; beast: Animal }) {
  const { label, noun, colour } = LIMBS[limb];
  const [isAbsent, isDoubted] = [limb in beast.lacks, beast.doubts.includes(limb)];
  const face = (
    <>
      <i style={{ "--limb": colour }} class={isAbsent ? "absent" : ""} />
      {isAbsent ? `No ${noun}` : label}
      {isDoubted && <b title="Purrform is not sure of this one">?</b>}
    </>
  );
  if (limb === "spine" || !beast.is_own) return <span class="limb">{face}</span>;
  const seek = () => {
    sought.value = sought.value === limb ? null : limb;
    if (!sought.value) return;
    coloured.value = true;
    pause();
  };
  return (
    <button
      type="button"
      class="button limb"
      title={`Show Purrform the ${noun}`}
      aria-pressed={sought.value === limb}
      disabled={!!working.value}
      onClick={seek}
    >
      {face}
    </button>
  );
}

/** The key to the colours, whose entries start a correction. */
export function LimbBar() {
  const [beast, part] = [animal.value, sought.value];
  if (!beast) return null;
  const mayLack = (part === "tail" || part === "head") && !(part in beast.lacks);
  return (
    <>
      <div class="row limb-hint">
        <p class="hint">{hintFor(beast)}</p>
        {mayLack && (
          <Button
            label={part === "tail" ? "It has no tail" : "It has no head bone"}
            look="primary"
            onClick={() => alter({ op: "pin", animal: beast.key, part, joint: null })}
          />
        )}
      </div>
      <fieldset class="bar card limbs" aria-label="Parts">
        {(Object.keys(LIMBS) as Limb[]).map((limb) => (
          <Chip key={limb} {...{ limb, beast }} />
        ))}
        <Button
          label="Own coat"
          look="plain"
          tip="Hide the colours"
          pressed={!coloured.value}
          onClick={() => (coloured.value = !coloured.value)}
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
