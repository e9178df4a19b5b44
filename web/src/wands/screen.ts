import { normalize, subtract } from "../core/vectors";
import type { Vec3 } from "../protocol";
import type { View } from "../view/view";
import type { ScreenAxes } from "./mapping";

/** Which way the camera is turned now. */
export function screenAxesOf(stage: View): ScreenAxes {
  const middle = { x: stage.canvas.clientWidth / 2, y: stage.canvas.clientHeight / 2 };
  const ahead = stage.levelAt(middle, 0);
  const at = (x: number, y: number): Vec3 =>
    stage.inViewPlane({ x: middle.x + x, y: middle.y + y }, ahead);
  return {
    right: normalize(subtract(at(1, 0), at(0, 0))),
    up: normalize(subtract(at(0, -1), at(0, 0))),
  };
}
