import { computed, effect, signal } from "@preact/signals";
import { clamp } from "../lib/math";
import type {
  ActionState,
  BlockSpec,
  ClipState,
  Edit,
  JumpState,
  LayerState,
  PathState,
  State,
} from "../net/protocol";
import { dropDraft } from "./draft";
import { change } from "./edits";
import { state } from "./store";

/** A part of the take, by its id. A path has a mark, at some `share` of the time that it takes. */
export type Target =
  | { kind: "path"; id: number; share: number }
  | { kind: "jump" | "action" | "layer" | "clip" | "block"; id: number }
  | { kind: "post" };

/** A target, looked up in the current take. `time` is the time of a path's mark. */
export type Selection =
  | { kind: "path"; path: PathState; time: number }
  | { kind: "jump"; path: PathState; jump: JumpState }
  | { kind: "action"; action: ActionState }
  | { kind: "layer"; layer: LayerState }
  | { kind: "clip"; layer: LayerState; clip: ClipState }
  | { kind: "block"; id: number; block: BlockSpec }
  | { kind: "post" };

const target = signal<Target | null>(null);

/** The selection. It follows the same id through any tab's edits, and through Undo and Redo. */
export const selection = computed(() => {
  const [what, take] = [target.value, state.value];
  return (what && take && find(what, take)) ?? null;
});

/** The selected target. Unlike `selection`, it does not change with each edit. */
export const selected = computed(() => selection.value && target.value);

export function select(what: Target | null): void {
  target.value = what;
}

/** Select a path, and mark it at some seconds into the take. */
export function selectPath({ id, start, end }: PathState, seconds: number): void {
  select({ kind: "path", id, share: clamp((seconds - start) / (end - start || 1), 0, 1) });
}

export function isSelected(id: number): boolean {
  const what = selected.value;
  return !!what && "id" in what && what.id === id;
}

function find(what: Target, take: State): Selection | undefined {
  if (what.kind === "post") return take.post ? what : undefined;
  const isIt = ({ id }: { id: number }) => id === what.id;
  switch (what.kind) {
    case "path": {
      const path = take.paths.find(isIt);
      return (
        path && { kind: "path", path, time: path.start + what.share * (path.end - path.start) }
      );
    }
    case "jump": {
      const path = take.paths.find(({ jumps }) => jumps.some(isIt));
      const jump = path?.jumps.find(isIt);
      return path && jump && { kind: "jump", path, jump };
    }
    case "action": {
      const action = take.actions.find(isIt);
      return action && { kind: "action", action };
    }
    case "layer": {
      const layer = take.layers.find(isIt);
      return layer && { kind: "layer", layer };
    }
    case "clip": {
      const layer = take.layers.find(({ clips }) => clips.some(isIt));
      const clip = layer?.clips.find(isIt);
      return layer && clip && { kind: "clip", layer, clip };
    }
    case "block": {
      const block = blockOf(take, what.id);
      return block && { kind: "block", id: what.id, block };
    }
  }
}

export function blockOf(take: State, id: number): BlockSpec | undefined {
  return take.blocks[take.block_ids.indexOf(id)];
}

// Forget a deleted target, so that Undo in any tab does not bring it back selected.
effect(() => {
  if (target.value && !selection.value) target.value = null;
});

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
