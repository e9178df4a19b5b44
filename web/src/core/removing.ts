import type { Edit } from "../protocol";
import { change } from "./editing";
import { type Selection, select, selection, state } from "./store";
import { tell } from "./toasts";

function removal(what: Selection): Edit {
  switch (what.kind) {
    case "path":
      return { op: "remove_path", path: what.path };
    case "jump":
      return { op: "remove_jump", path: what.path, jump: what.jump };
    case "action":
      return { op: "remove_action", action: what.action };
    case "layer":
      return { op: "remove_layer", layer: what.layer };
    case "clip":
      return { op: "remove_clip", layer: what.layer, clip: what.clip };
    case "block":
      return { op: "remove_block", block: what.block };
    case "post":
      return { op: "set_post", spec: null };
  }
}

function clipCount(): number {
  return state.value?.layers.flatMap(({ clips }) => clips).length ?? 0;
}

export async function removeSelection(): Promise<void> {
  const [what, before] = [selection.value, clipCount()];
  select(null);
  if (what && (await change(removal(what))) && what.kind === "path" && clipCount() < before) {
    tell("The acting on that path went with it. Undo brings both back.");
  }
}
