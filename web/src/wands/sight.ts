import { animal, mode } from "../core/store";
import { add, turned, ZERO } from "../core/vectors";
import { startingPlace } from "../paths/steering";
import type { Vec3 } from "../protocol";
import type { View } from "../view/view";
import { levelled } from "./mapping";
import { pointing } from "./motion";
import { screenOf } from "./screen";
import type { Wielder } from "./wielder";

const HOVER = 3.2; // hip heights over the floor at which a wand leads the animal

/** Where to show a wand's tip on the stage, and the floor that it leads the animal over. */
export function tipOf(wand: Wielder, stage: View): { tip: Vec3; ground?: Vec3 } | null {
  const { pose, acting, walking, idle, device } = wand;
  if (!pose || !animal.value || device.onStage) return null;
  if (mode.value === "act") {
    const hand = acting?.hasPart ? acting.performer.hand : null;
    return hand?.isReady && hand.wielded ? { tip: hand.target() } : null;
  }
  // A stick steers the animal itself, with nothing to follow.
  if (mode.value !== "draw" || !pose.position) return null;
  const start = startingPlace().ground;
  const strayed = levelled(idle?.motion.move ?? ZERO, screenOf(stage));
  const [x, up, z] = walking?.tip ?? add(start, strayed);
  const height = Math.max(HOVER * animal.value.hip_height + up, 0);
  return { tip: [x, height, z], ground: [x, walking ? 0 : start[1], z] };
}

/** The way that it points, as its owner sees it: right, up and back. */
export function aimOf({ pose, heading }: Wielder): Vec3 {
  return pose?.orientation ? turned(pointing(pose.orientation), -heading) : [0, 0, -1];
}
