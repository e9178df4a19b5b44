import { Vector3 } from "three";
import { clamp, type Point } from "../../lib/math";
import { mode } from "../../state/store";
import { stagePoint, type View } from "../view";
import type { CameraController } from "./controller";

export const TURN = 0.007; // radians for each pixel that is dragged

/**
 * Give the camera its share of the pointer: the secondary button or Alt turns, the middle button
 * or Shift with either slides, the wheel zooms, and two fingers slide, pinch and twist.
 */
export function listenForOrbit(
  view: View,
  controller: CameraController,
  signal: AbortSignal,
): void {
  const { canvas } = view;
  const fingers = new Map<number, Point>();
  let dragging: { id: number; slides: boolean; at: Point } | null = null;
  const zoom = (factor: number, at: Point) =>
    controller.zoom(factor, new Vector3(...view.groundAt(at)));
  const pan = (from: Point, to: Point) =>
    controller.pan((to.x - from.x) / canvas.clientHeight, (to.y - from.y) / canvas.clientHeight);

  const press = (event: PointerEvent) => {
    const at = stagePoint(event);
    if (event.pointerType === "touch") {
      // The first finger may have begun a drag, which the second takes over.
      if (fingers.set(event.pointerId, at).size === 2) controller.hold(false);
    } else if (event.button === 1 || event.button === 2 || event.altKey) {
      dragging = { id: event.pointerId, slides: event.button === 1 || event.shiftKey, at };
      canvas.setPointerCapture(event.pointerId);
      event.preventDefault();
    }
  };

  const move = (event: PointerEvent) => {
    if (!dragging && !fingers.has(event.pointerId)) return;
    const at = stagePoint(event);
    if (dragging?.id === event.pointerId) {
      if (dragging.slides) pan(dragging.at, at);
      else controller.turn((dragging.at.x - at.x) * TURN, (at.y - dragging.at.y) * TURN);
      dragging.at = at;
    } else if (fingers.has(event.pointerId)) {
      const before = pinchOf(fingers);
      const after = pinchOf(fingers.set(event.pointerId, at));
      if (!before || !after) return;
      zoom(before.span / after.span, after.middle);
      // A pinch always drifts. Orbit with that drift, since panning would stop following.
      if (controller.follows) {
        const { x, y } = after.middle;
        controller.turn((before.middle.x - x) * TURN, (y - before.middle.y) * TURN);
      } else {
        pan(before.middle, after.middle);
        controller.twist(Math.sin(after.angle - before.angle));
      }
    }
  };

  const release = (event: PointerEvent) => {
    fingers.delete(event.pointerId);
    if (dragging?.id === event.pointerId) dragging = null;
  };

  const wheel = (event: WheelEvent) => {
    if (mode.peek() === "act" && !event.ctrlKey) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 6 : 1);
    zoom(Math.exp(clamp(pixels, -150, 150) * 0.0015), stagePoint(event));
  };

  canvas.addEventListener("pointerdown", press, { signal });
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", release, { signal });
  addEventListener("pointercancel", release, { signal });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
  // On the parent, so that it also works over whatever is pinned to the stage.
  canvas.parentElement?.addEventListener(
    "wheel",
    (event) => {
      const isStage = event.target === canvas || (event.target as Element).closest(".pins");
      if (isStage) wheel(event);
    },
    { signal, passive: false },
  );
}

function pinchOf(fingers: Map<number, Point>) {
  if (fingers.size !== 2) return null;
  const [a, b] = fingers.values();
  return {
    middle: { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 },
    span: Math.max(Math.hypot(b.x - a.x, b.y - a.y), 1),
    angle: Math.atan2(b.y - a.y, b.x - a.x),
  };
}
