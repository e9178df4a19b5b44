// A hand, a stick or a key asks for one of three gears, and the animal says what gait each gives.
import type { Animal } from "../../net/protocol";

export const [SLOW, MEDIUM, FAST] = [0, 1, 2];

/** The least push of a stick, from 0 to 1, for each gear. */
export const PUSHES = { slow: 0.05, medium: 0.5, fast: 0.9 };

/** Metres a second at which the animal changes up to its medium and its fast gear. */
export function gearSpeeds({ gears }: Pick<Animal, "gears">): { medium: number; fast: number } {
  return { medium: gears[MEDIUM].speed_from, fast: gears[FAST].speed_from };
}
