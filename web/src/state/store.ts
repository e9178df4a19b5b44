import { signal } from "@preact/signals";
import type { Animal, Frame, State } from "../net/protocol";
import { connection, on } from "../net/socket";

export const MAX_DURATION = 3600; // seconds: the longest take
export const RECORDING_LIMIT = MAX_DURATION - 10; // seconds into the take at which recording must stop

/** The latest message of each kind from the server. They are null until it is ready. */
export const animal = signal<Animal | null>(null);
export const state = signal<State | null>(null);
export const frame = signal<Frame | null>(null);

on("animal", (reply) => {
  animal.value = reply;
});
on("state", (reply) => {
  state.value = reply;
  connection.value = "ready";
});

/** What a drag on the stage does. */
export const mode = signal<"draw" | "act" | "room" | "animal">("draw");

/** The clip that is being recorded, in seconds of the take. */
export const recording = signal<{ name: string; start: number } | null>(null);

export type Workspace = "animate" | "sprites";

/** The workspace that this tab shows. It is kept in the URL's hash, so it survives a reload. */
export const workspace = signal<Workspace>(location.hash === "#sprites" ? "sprites" : "animate");

export function setWorkspace(next: Workspace): void {
  workspace.value = next;
  const hash = next === "sprites" ? "#sprites" : "";
  history.replaceState(null, "", location.pathname + location.search + hash);
}
