import { computed, signal } from "@preact/signals";
import type { Animal, Frame, State } from "../protocol";

/** The server's latest word on each. They are null until it is ready. */
export const animal = signal<Animal | null>(null);
export const state = signal<State | null>(null);
export const frame = signal<Frame | null>(null);

/** What a drag on the stage does. */
export const mode = signal<"draw" | "act" | "room" | "animal">("draw");

export type Selection =
  | { kind: "path"; path: number; time: number }
  | { kind: "jump"; path: number; jump: number }
  | { kind: "action"; action: number }
  | { kind: "layer"; layer: number }
  | { kind: "clip"; layer: number; clip: number }
  | { kind: "block"; block: number }
  | { kind: "post" };

const chosen = signal<Selection | null>(null);

/** What is selected, for as long as the take still has it. */
export const selection = computed(() =>
  chosen.value && state.value && exists(chosen.value, state.value) ? chosen.value : null,
);

export function select(what: Selection | null): void {
  chosen.value = what;
}

function exists(what: Selection, take: State): boolean {
  switch (what.kind) {
    case "path":
      return what.path < take.paths.length;
    case "jump":
      return !!take.paths[what.path]?.jumps[what.jump];
    case "action":
      return what.action < take.actions.length;
    case "layer":
      return what.layer < take.layers.length;
    case "clip":
      return !!take.layers[what.layer]?.clips[what.clip];
    case "block":
      return what.block < take.blocks.length;
    case "post":
      return !!take.post;
  }
}

/** The clip that is being recorded, in seconds of the take. */
export const recording = signal<{ name: string; start: number } | null>(null);
