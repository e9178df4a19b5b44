import { store, storedJson } from "../../core/storage";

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

export function urlOf({ system, place, name, up, ahead, hand, units, more }: Setup): string {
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
export function setupOf(url: string, known: Setup): Setup {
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

export function recalled(): Setup {
  const kept = { ...BLANK, ...(storedJson(STORAGE_KEY) as Partial<Setup> | null) };
  const isSound = Object.values(kept).every((each) => typeof each === "string");
  return isSound && Object.hasOwn(SYSTEMS, kept.system) ? kept : BLANK;
}

export function remember(setup: Setup): void {
  store(STORAGE_KEY, JSON.stringify(setup));
}
