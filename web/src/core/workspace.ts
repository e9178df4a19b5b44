import { signal } from "@preact/signals";

export type Workspace = "animate" | "sprites";

/** Which of the studio's two views this tab shows. The address holds it, for a reload. */
export const workspace = signal<Workspace>(location.hash === "#sprites" ? "sprites" : "animate");

export function setWorkspace(next: Workspace): void {
  workspace.value = next;
  const hash = next === "sprites" ? "#sprites" : "";
  history.replaceState(null, "", location.pathname + location.search + hash);
}
