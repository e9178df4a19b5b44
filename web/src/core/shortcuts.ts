import { workspace } from "./workspace";

export interface Shortcut {
  /** Such as "J", "Space", "Shift+ArrowLeft" or "Mod+Z". Mod is Ctrl, or Command on a Mac. */
  keys: string[];
  /** The help sheet lists it by these two. */
  group: "Play" | "Paths" | "Acting" | "View" | "Take";
  label: string;
  run: () => void;
  release?: () => void;
  repeats?: boolean;
}

export const shortcuts: Shortcut[] = [];
const held = new Map<string, Shortcut>();

export function shortcut(binding: Shortcut): void {
  shortcuts.push(binding);
}

function spell(event: KeyboardEvent): string {
  const key = event.key === " " ? "Space" : event.key;
  const isSymbol = key.length === 1 && key.toLowerCase() === key.toUpperCase();
  const mod = event.ctrlKey || event.metaKey ? "Mod+" : "";
  const shift = event.shiftKey && !isSymbol ? "Shift+" : "";
  return mod + shift + (key.length === 1 ? key.toUpperCase() : key);
}

// A control that was reached by Tab keeps Space. One that was clicked leaves it to play.
let tabbing = false;

function belongsTo(target: EventTarget | null, keys: string): boolean {
  if (document.querySelector("dialog[open]")) return true;
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("input[type=text], input[type=number], textarea")) return true;
  if (target.matches("select") && keys !== "Escape" && keys !== "R") return true;
  if (target.matches("input") && /Arrow|Home|End|Page/.test(keys)) return true;
  return keys === "Space" && tabbing && target.matches("button, input, summary");
}

export function listenForShortcuts(): void {
  addEventListener("pointerdown", () => (tabbing = false), true);
  addEventListener("click", ({ detail, target }) => {
    // Or the next shortcut would light up the focus ring of whatever was last clicked.
    const button = target instanceof Element ? target.closest<HTMLElement>(".button") : null;
    if (detail && !button?.closest("dialog")) button?.blur();
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") tabbing = true;
    if (!event.key || event.defaultPrevented || event.altKey) return;
    if (workspace.value !== "animate") return;
    const keys = spell(event);
    if (belongsTo(event.target, keys)) return;
    const find = (name: string) => shortcuts.find((each) => each.keys.includes(name));
    const found = find(keys) ?? find(keys.replace(/^Shift\+/, ""));
    if (!found) return;
    event.preventDefault();
    held.set(event.code, found);
    if (!event.repeat || found.repeats) found.run();
  });
  addEventListener("keyup", (event) => {
    const found = held.get(event.code);
    if (found) event.preventDefault();
    held.delete(event.code);
    found?.release?.();
  });
  addEventListener("blur", () => {
    for (const each of held.values()) each.release?.();
    held.clear();
  });
}
