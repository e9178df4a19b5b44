/** Blue, yellow and dark red differ in lightness too, so that no eye confuses the three gaits. */
const COLOURS: Record<string, string> = {
  walk: "#3d8fd1",
  trot: "#f2b92e",
  pace: "#8fc46a",
  canter: "#e2762b",
  gallop: "#b8382f",
  jump: "#7a55c4",
  stand: "#b9ab99",
};
const ACTION = "#5d6b72";

/** Those that the speed of a hand picks, and then all that can be forced. */
export const GAITS = ["walk", "trot", "gallop"] as const;
export const ALL_GAITS = ["walk", "trot", "pace", "canter", "gallop"] as const;

/** The colour of a gait, a stand, a jump or an action. */
export function activityColour(name: string): string {
  return COLOURS[name] ?? ACTION;
}
