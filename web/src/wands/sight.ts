import { animal, mode } from "../core/store";
import { add, rotateY, ZERO } from "../core/vectors";
import { livePathStart } from "../paths/steering";
import type { Vec3 } from "../protocol";
import type { View } from "../view/view";
import { roomToStage } from "./mapping";
import { forwardOf } from "./motion";
import { screenAxesOf } from "./screen";
import type { WandController } from "./wielder";

const HOVER = 3.2; // hip heights over the floor at which a wand leads the animal

/** Where to show a wand's tip on the stage, and the floor that it leads the animal over. */
export function tipOf(wand: WandController, stage: View): { tip: Vec3; ground?: Vec3 } | null {
  const { pose, partDrag, pathDrag, idle, device } = wand;
  if (!pose || !animal.value || device.onStage) return null;
  if (mode.value === "act") {
    const manipulator = partDrag?.hasPart ? partDrag.recorder.manipulator : null;
    return manipulator?.isReady && manipulator.wandPull ? { tip: manipulator.target() } : null;
  }
  // A stick steers the animal itself, with nothing to follow.
  if (mode.value !== "draw" || !pose.position) return null;
  const start = livePathStart().ground;
  const strayed = roomToStage(idle?.motion.move ?? ZERO, screenAxesOf(stage));
  const [x, up, z] = pathDrag?.tip ?? add(start, strayed);
  const height = Math.max(HOVER * animal.value.hip_height + up, 0);
  return { tip: [x, height, z], ground: [x, pathDrag ? 0 : start[1], z] };
}

/** The way that it points, as its owner sees it: right, up and back. */
export function aimOf({ pose, heading }: WandController): Vec3 {
  return pose?.orientation ? rotateY(forwardOf(pose.orientation), -heading) : [0, 0, -1];
}
