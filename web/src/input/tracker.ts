import { computed, effect, signal } from "@preact/signals";
import { store, storedJson } from "../lib/storage";
import { showToast } from "../lib/toasts";
import { post } from "../net/http";
import type { Reading, TrackerOrder, TrackerStatus } from "../net/protocol";
import { address, on } from "../net/socket";
import { type Shortcut, shortcuts } from "../state/shortcuts";
import { wandActivity } from "./wandController";

/** What the user has said about their tracking system, and the URL that says the same. */
export interface Setup {
  system: keyof typeof SYSTEMS;
  place: string;
  name: string;
  up: string;
  ahead: string;
  hand: string;
  units: string;
  more: string;
}

export const SYSTEMS = {
  vicon: { label: "Vicon (VRPN, Z up)", protocol: "vrpn", up: "z" },
  optitrack: { label: "OptiTrack (VRPN, Y up)", protocol: "vrpn", up: "y" },
  vrpn: { label: "Another VRPN server", protocol: "vrpn", up: "y" },
  osc: { label: "VMC or plain OSC", protocol: "osc", up: "y" },
} as const;

const STORAGE_KEY = "purrform-tracker";
const BLANK: Setup = {
  system: "vicon",
  place: "",
  name: "",
  up: "z",
  ahead: "",
  hand: "",
  units: "m",
  more: "",
};

function urlOf({ system, place, name, up, ahead, hand, units, more }: Setup): string {
  if (place.includes("://")) return place.trim();
  const chosen = { up: up !== "y" && up, ahead, hand, units: units !== "m" && units };
  const settings = Object.entries(chosen)
    .flatMap(([key, value]) => (value ? [`${key}=${value}`] : []))
    .concat(more.trim().replace(/^\?/, "") || []);
  // VRPN's own tools write Wand@host, and that may be typed here as it is.
  const who = name.trim() && !place.includes("@") ? `${encodeURIComponent(name.trim())}@` : "";
  const query = settings.length ? `?${settings.join(",")}` : "";
  return `${SYSTEMS[system].protocol}://${who}${place.trim()}${query}`;
}

/** The reverse of `urlOf`. The system is `known`'s, if it speaks that protocol. */
function setupOf(url: string, known: Setup): Setup {
  const [, scheme, name = "", place, query = ""] =
    url.match(/^(\w+):\/\/(?:([^?]*)@)?([^?]*)(?:\?(.*))?$/) ?? [];
  if (!scheme) return known;
  const protocol = scheme.toLowerCase() === "osc" ? "osc" : "vrpn";
  const system = SYSTEMS[known.system].protocol === protocol ? known.system : protocol;
  const setup = { ...BLANK, system, place, name: unescaped(name), up: "y" };
  for (const pair of query.split(/[,&]/).filter(Boolean)) {
    const [key, value = ""] = pair.toLowerCase().replace(/[+ ]/g, "").split("=");
    if (key === "up" || key === "ahead" || key === "hand" || key === "units") setup[key] = value;
    else setup.more += (setup.more && ",") + pair;
  }
  return setup;
}

function unescaped(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function recalled(): Setup {
  const kept = { ...BLANK, ...(storedJson(STORAGE_KEY) as Partial<Setup> | null) };
  const isSound = Object.values(kept).every((each) => typeof each === "string");
  return isSound && Object.hasOwn(SYSTEMS, kept.system) ? kept : BLANK;
}

function remember(setup: Setup): void {
  store(STORAGE_KEY, JSON.stringify(setup));
}

export const setup = signal(recalled());
/** The tracker's status, or null while none is connected. */
export const tracker = signal<TrackerStatus | null>(null);
export const connecting = signal(false);
export const refusal = signal("");

on("tracker", (status) => (tracker.value = status.state === "off" ? null : status));

export function change(changes: Partial<Setup>): void {
  setup.value = { ...setup.value, ...changes };
  refusal.value = "";
  remember(setup.value);
}

async function order(body: TrackerOrder): Promise<void> {
  connecting.value = true;
  refusal.value = "";
  refusal.value = (await post(address("/api/tracker"), JSON.stringify(body)))?.text ?? "";
  connecting.value = false;
}

export const follow = () => order({ url: urlOf(setup.value) });

/** Reconnects with changes to the URL in use, which another tab may have set. */
export function amend(changes: Partial<Setup>): Promise<void> {
  change({ ...setupOf(tracker.value?.url ?? "", setup.value), ...changes });
  return follow();
}

export const disconnect = () => order({ url: null });

// A rigid body has no buttons, so keys stand in for them.
type Name = "act" | "camera" | "menu";

export const KEY_NAMES = ["B", "V", "M"] as const;

const down = new Set<Name>();
const unsent = new Set<Name>(); // presses not yet read, so that a tap between readings counts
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
    // This key latches, as the performer leaves the keyboard. Slide clickers send these two keys.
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

/** The hint for the act key, or null if the wand's own button is being held. */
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
