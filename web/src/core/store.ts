import { signal } from "@preact/signals";
import type { Animal, Frame, State } from "../protocol";

/** The server's latest word on each. They are null until it is ready. */
export const animal = signal<Animal | null>(null);
export const state = signal<State | null>(null);
export const frame = signal<Frame | null>(null);

/** What a drag on the stage does. */
export const mode = signal<"draw" | "act" | "room" | "animal">("draw");

/** The clip that is being recorded, in seconds of the take. */
export const recording = signal<{ name: string; start: number } | null>(null);
