import { keyNamesOf } from "../lib/keyNames";
import { workspace } from "./store";

export interface Shortcut {
  /**
   * Such as "J", "Space", "Shift+ArrowLeft" or "Mod+Z". Mod is Ctrl, or Command on a Mac.
   * A code such as "KeyW" is the key in that place, whatever it types.
   */
  keys: string[];
  /** Help lists the shortcut under `group`, with `label`. */
  group: "Play" | "Paths" | "Acting" | "View" | "Take";
  label: string;
  /** Help sorts a group by this, which is 0 by default, and then in the order of registration. */
  rank?: number;
  run: () => void;
  release?: () => void;
  repeats?: boolean;
  /** Whether it also works while a dialog is open. */
  overDialogs?: boolean;
}

export const shortcuts: Shortcut[] = [];
const held = new Map<string, Shortcut>();

export function shortcut(binding: Shortcut): void {
  shortcuts.push(binding);
}

/** The ways to spell a key press, the likeliest first. */
function spell(event: KeyboardEvent): string[] {
  const mod = event.ctrlKey || event.metaKey ? "Mod+" : "";
  return [...keyNamesOf(event), event.code].flatMap((name) => {
    const isSymbol = name.length === 1 && name.toLowerCase() === name.toUpperCase();
    if (!event.shiftKey || isSymbol) return mod + name;
    // Shift is ignored if the key has no shifted shortcut, but Ctrl+Shift is left to the browser.
    return mod ? `${mod}Shift+${name}` : [`Shift+${name}`, name];
  });
}

// Space activates a control that was reached by Tab. After a click, Space plays instead.
let tabbing = false;

function belongsTo(target: EventTarget | null, keys: string): boolean {
  if (!(target instanceof HTMLElement)) return false;
  const isText = target.matches("input[type=text], input[type=number], textarea");
  // A text box keeps Undo for itself while it holds typing that is not yet in the take.
  if (/^Mod.*\+[ZY]$/.test(keys)) return isText && target.dataset.committed !== "true";
  if (keys.startsWith("Mod+")) return false;
  if (isText) return true;
  if (target.matches("select") && keys !== "Escape" && keys !== "R") return true;
  if (target.matches("input") && /Arrow|Home|End|Page/.test(keys)) return true;
  return keys === "Space" && tabbing && target.matches("button, input, summary");
}

export function listenForShortcuts(): void {
  addEventListener("pointerdown", () => (tabbing = false), true);
  addEventListener("click", ({ detail, target }) => {
    // Blur a clicked button, or the next shortcut would light up its focus ring.
    const button = target instanceof Element ? target.closest<HTMLElement>(".button") : null;
    if (detail && !button?.closest("dialog")) button?.blur();
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") tabbing = true;
    if (!event.key || event.defaultPrevented || event.altKey) return;
    if (workspace.value !== "animate") return;
    const find = (name: string) => shortcuts.find((each) => each.keys.includes(name));
    const keys = spell(event).find(find) ?? "";
    const found = find(keys);
    if (!found || belongsTo(event.target, keys)) return;
    if (!found.overDialogs && document.querySelector("dialog[open]")) return;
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
