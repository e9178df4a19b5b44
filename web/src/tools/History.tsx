import { showToast } from "../lib/toasts";
import { ask } from "../net/socket";
import { dropDraft } from "../state/draft";
import { settled } from "../state/edits";
import { shortcut } from "../state/shortcuts";
import { recording, state } from "../state/store";
import { Button } from "../ui/controls";
import { takeBackMove } from "./animal/jointEdits";
import { recorder } from "./layers/pointerInput";
import { livePath } from "./path/livePath";
import { stopDrawing } from "./path/pointerInput";

export const UNDO = "M8.5 5L4 9.5 8.5 14M4 9.5h10.5a5 5 0 0 1 0 10H11";
const REDO = "M15.5 5L20 9.5 15.5 14M20 9.5H9.5a5 5 0 0 0 0 10H13";

export async function undoOrRedo(type: "undo" | "redo"): Promise<void> {
  // During a drag, a line or a recording, Undo cancels that instead of an earlier edit.
  if (type === "undo" && (dropDraft() || takeBackMove() || stopDrawing(false))) return;
  if (livePath.value) return type === "undo" ? livePath.value.finish(false) : undefined;
  if (type === "undo" && recording.value) recorder.value?.stop(false);
  else if (!recording.value) await stepHistory(type);
}

async function stepHistory(type: "undo" | "redo"): Promise<void> {
  await settled();
  const label = state.value?.[type];
  if (label && (await ask({ type })))
    showToast(`${type === "undo" ? "Undone" : "Redone"}: ${label}`);
}

shortcut({ keys: ["Mod+Z"], group: "Take", label: "Undo", run: () => undoOrRedo("undo") });
shortcut({
  keys: ["Mod+Shift+Z", "Mod+Y"],
  group: "Take",
  label: "Redo",
  run: () => undoOrRedo("redo"),
});

export function History() {
  const { undo, redo } = state.value ?? {};
  return (
    <>
      <Button
        label="Undo"
        icon={UNDO}
        tip={`Undo: ${undo}`}
        disabled={!undo}
        onClick={() => undoOrRedo("undo")}
      />
      <Button
        label="Redo"
        icon={REDO}
        bare
        tip={`Redo: ${redo}`}
        disabled={!redo}
        onClick={() => undoOrRedo("redo")}
      />
    </>
  );
}
