import { computed, effect, signal } from "@preact/signals";
import type {
  ActionState,
  BlockSpec,
  ClipState,
  Edit,
  JumpState,
  LayerState,
  LookState,
  MarkState,
  PathState,
  State,
} from "../net/protocol";
import { dropDraft } from "./draft";
import { change } from "./edits";
import { pathAt, type Spot, spotAt, timeOf } from "./route";
import { animal, state } from "./store";

/** A part of the take, by its id. A path has a spot, at which things can be added. */
export type Target =
  | { kind: "path"; id: number; spot: Spot }
  | { kind: "jump" | "action" | "layer" | "clip" | "block" | "mark" | "look"; id: number }
  | { kind: "post" };

/** A target, looked up in the current take. `time` is when the animal is at a path's spot. */
export type Selection =
  | { kind: "path"; path: PathState; time: number }
  | { kind: "jump"; path: PathState; jump: JumpState }
  | { kind: "action"; action: ActionState }
  | { kind: "mark"; mark: MarkState }
  | { kind: "look"; look: LookState }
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

/** Select the spot that is reached at some seconds into the take, and its path. */
export function selectSpot(seconds: number, on?: PathState): void {
  const take = state.value;
  const path = take && (take.paths.find(({ id }) => id === on?.id) ?? pathAt(take, seconds));
  if (path) select({ kind: "path", id: path.id, spot: spotAt(take, path, seconds) });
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
      const hip = animal.value?.hip_height ?? 1;
      return path && { kind: "path", path, time: timeOf(take, path, what.spot, hip) };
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
    case "mark": {
      const mark = take.marks.find(isIt);
      return mark && { kind: "mark", mark };
    }
    case "look": {
      const look = take.looks.find(isIt);
      return look && { kind: "look", look };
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
    case "mark":
      return { op: "remove_mark", mark: what.id };
    case "look":
      return { op: "remove_look", look: what.id };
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
