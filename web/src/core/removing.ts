import type { Edit } from "../protocol";
import { dropDraft } from "./draft";
import { change } from "./editing";
import { select, selected, type Target } from "./selection";

function removal(what: Target): Edit {
  switch (what.kind) {
    case "path":
      return { op: "remove_path", path: what.id };
    case "jump":
      return { op: "remove_jump", jump: what.id };
    case "action":
      return { op: "remove_action", action: what.id };
    case "layer":
      return { op: "remove_layer", layer: what.id };
    case "clip":
      return { op: "remove_clip", clip: what.id };
    case "block":
      return { op: "remove_block", block: what.id };
    case "post":
      return { op: "set_post", spec: null };
  }
}

export function removeSelection(): void {
  const what = selected.value;
  if (!what) return;
  dropDraft();
  select(null);
  change(removal(what));
}
