import type { Vector3 } from "three";
import {
  heldPart,
  holdBodyPart,
  holdPart,
  jointOf,
  jointsOf,
  PART_NAMES,
  partOf,
} from "../../acting/tools";
import { animal, mode } from "../../core/store";
import type { XrView } from "../../view/immersion";

const REACH = { metres: 0.08, hips: 0.15 }; // from the skin, whichever is more

/** Something of the animal's that the wand is touching. */
export interface Touched {
  name: string;
  joints: number[];
  /** Takes it in hand. Null if it is in hand already. */
  take: (() => void) | null;
}

/** The paw, tail or head at a point; or with the Joint tool, the joint. */
export function touchedAt(point: Vector3, stage: XrView): Touched | null {
  const [rig, held] = [animal.value, mode.value === "act" ? heldPart.value : null];
  if (!rig) return null;
  const isAny = held?.kind === "joint";
  // A path is often begun just over the back, so that is taken from the menu.
  const isWanted = (joint: number) => {
    const part = rig.joints[joint]?.part;
    return !!part && (isAny || (part !== "back" && part !== "body"));
  };
  const reach = Math.max(REACH.metres, REACH.hips * rig.hip_height);
  const joint = stage.jointNear(point, reach, isWanted);
  const part = rig.joints[joint ?? -1]?.part;
  if (joint === null || !part) return null;
  if (isAny) {
    const taking =
      joint === jointOf(held, rig) ? null : () => holdPart({ joint: rig.joints[joint].name });
    return { name: rig.joints[joint].label, joints: [joint], take: taking };
  }
  const taking = held && part === partOf(held) ? null : () => holdBodyPart(part);
  return { name: PART_NAMES[part], joints: jointsOf(part), take: taking };
}
