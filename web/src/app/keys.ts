import { limbToPick } from "../casting/casting";
import { removeSelection } from "../core/removing";
import { select, selection } from "../core/selection";
import { shortcut } from "../core/shortcuts";
import { stopDrawing } from "../paths/pointing";
import { chooseMode } from "./Rail";

shortcut({
  keys: ["Delete", "Backspace"],
  group: "Take",
  label: "Delete what is selected",
  run: removeSelection,
});
shortcut({
  keys: ["Escape"],
  group: "Take",
  label: "Drop the line, the selection or the tool",
  run() {
    if (stopDrawing(false)) return;
    if (limbToPick.value) limbToPick.value = null;
    else if (selection.value) select(null);
    else chooseMode("draw");
  },
});
