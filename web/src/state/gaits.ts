// An activity is a gait, "stand", "jump" or an action. The server names and colours the gaits.
import { computed } from "@preact/signals";
import { animal } from "./store";

const COLOURS: Record<string, string | undefined> = { jump: "#7a55c4", stand: "#b9ab99" };
const ACTION_COLOUR = "#5d6b72";

/** All of the animal's gaits, slowest first. */
export const gaits = computed(() => animal.value?.gaits ?? []);

/** The names of the gaits that the slow, medium and fast gears give. */
export const gearGaits = computed(() => animal.value?.gears.map(({ gait }) => gait) ?? []);

/** An activity's colour, as #rrggbb. */
export function activityColour(name: string): string {
  return gaits.value.find((gait) => gait.name === name)?.colour ?? COLOURS[name] ?? ACTION_COLOUR;
}

/** The gear that a gait is nearest to, by its place in the list. Null if it is not a gait. */
export function nearestGear(name: string): number | null {
  const place = gaits.value.findIndex((gait) => gait.name === name);
  return place < 0 ? null : Math.round((2 * place) / Math.max(gaits.value.length - 1, 1));
}
