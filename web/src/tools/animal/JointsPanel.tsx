import { busyWith, editAnimal, refused } from "../../files/animalModel";
import type { FittedJoints } from "../../net/protocol";
import { Button, Checkbox, Choice, Panel } from "../../ui/controls";
import { dropMoves, hasRefusedMoves, isAdjusting, isMirrored, takeBackMove } from "./jointEdits";
import { meshView } from "./meshView";
import { Progress } from "./Status";

const VIEWS = [
  ["left", "Side", "From its left"],
  ["right", "Other side", "From its right"],
  ["front", "Front"],
  ["top", "Top"],
] as const;

export function JointsPanel({ fitted }: { fitted: FittedJoints }) {
  const close = () => (isAdjusting.value = false);
  const reset = () => {
    dropMoves();
    editAnimal({ op: "reset" });
  };
  return (
    <Panel title="Joints" onClose={close}>
      <div class="joint-settings">
        <Choice
          label="Seen from"
          value={meshView.value?.side.value ?? null}
          options={VIEWS}
          onChange={(side) => meshView.value?.lookFrom(side)}
        />
        <Checkbox
          label="Mirror left and right"
          look="row"
          tip="A joint's twin moves with it, and the spine's joints stay on the midline"
          value={isMirrored.value}
          onChange={(value) => (isMirrored.value = value)}
        />
        <Button
          label="Reset joints"
          look="plain"
          tip="Put every joint back where Purrform fitted it"
          disabled={!fitted.are_moved && !hasRefusedMoves.value}
          onClick={reset}
        />
        <Button label="Done" look="primary" onClick={close} />
        {busyWith.value ? <Progress /> : <Fault />}
      </div>
    </Panel>
  );
}

function Fault() {
  const text = refused.value ?? (hasRefusedMoves.value && "The last move could not be used.");
  if (!text) return null;
  return (
    <div class="joint-fault">
      <p role="alert">{text}</p>
      {hasRefusedMoves.value && (
        <Button label="Undo the move" look="plain" onClick={takeBackMove} />
      )}
    </div>
  );
}
