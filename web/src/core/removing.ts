import type { Edit } from "../protocol";
import { change } from "./editing";
import { type Selection, select, selection } from "./store";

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

export function removeSelection(): void {
  const what = selection.value;
  select(null);
  if (what) change(removal(what));
}
