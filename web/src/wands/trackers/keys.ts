import { computed, effect } from "@preact/signals";
import { type Shortcut, shortcuts } from "../../core/shortcuts";
import { showToast } from "../../core/toasts";
import type { Reading } from "../../protocol";
import { wandActivity } from "../wielder";
import { tracker } from "./following";

// A rigid body has no buttons, so keys stand in for them.
type Name = "act" | "camera" | "menu";

export const KEY_NAMES = ["B", "V", "M"] as const;

const down = new Set<Name>();
const unsent = new Set<Name>(); // or a tap between two readings would be missed
const state = computed(() => tracker.value?.state);

function press(name: Name): void {
  if (state.value === "live") {
    down.add(name);
    unsent.add(name);
  } else showToast("No samples are coming from the tracker. See Wands.", "problem");
}

function held(key: string, name: Name): Shortcut {
  const label = `Tracker's ${name} button`;
  const release = () => void down.delete(name);
  return { keys: [key], group: "Acting", label, run: () => press(name), release };
}

const KEYS: Shortcut[] = [
  {
    // It latches, since the performer walks away from the keyboard. Slide clickers send these two.
    keys: ["B", "."],
    group: "Acting",
    label: "Begin or end a tracker's recording",
    run: () => void (down.delete("act") || press("act")),
  },
  held("V", "camera"),
  held("M", "menu"),
];

effect(() => {
  if (!state.value) return;
  shortcuts.push(...KEYS);
  return () => {
    shortcuts.splice(shortcuts.indexOf(KEYS[0]), KEYS.length);
    down.clear();
    unsent.clear();
  };
});

// A recording may also end by itself.
wandActivity.subscribe((now) => now || down.delete("act"));

/** What the hint says of the act key, unless the wand's own button is what is held. */
export function latchWords(drawing: boolean): string | null {
  if (!wandActivity.value) return drawing ? "Press, then walk a path" : "Press to record";
  return down.has("act") ? "Press again to finish" : null;
}

/** A tracker's reading, with the buttons that the keys hold. */
export function withKeys(reading: Reading): Reading {
  const pressed = [...down, ...unsent].map((name) => [name, true]);
  unsent.clear();
  return { ...reading, ...Object.fromEntries(pressed) };
}
