import { useLayoutEffect, useRef } from "preact/hooks";
import type { BlockSpec } from "../../net/protocol";
import { draft } from "../../state/draft";
import { select } from "../../state/selection";
import { Icon, MOVE, RAISE, TURN } from "../../ui/icons";
import { ARROWS, drag, isPrimary } from "../../ui/pointer";
import { Pin } from "../../viewport/Pin";
import { stagePoint, type View, view } from "../../viewport/view";
import { baseOf, type Gizmo, gizmosOf, moveGizmo } from "./gizmos";
import { editOf, type Prop, propOf, selectedProp, selectionOf } from "./props";
import { corners } from "./shapes";

const LOOKS = {
  move: ["Move", MOVE],
  turn: ["Turn", TURN],
  raise: ["Height", RAISE],
  side: ["Resize", null],
} as const;

const dragged = draft<Prop>();

function show(prop: Prop): void {
  dragged.move(prop.id, prop, editOf(prop));
}

/** Follow a press until it is let go, or until a second finger claims the camera. */
function follow(stage: View, press: PointerEvent, gizmo: Gizmo): void {
  const following = new AbortController();
  const end = () => {
    if (following.signal.aborted) return;
    following.abort();
    stage.holdCamera(false);
  };
  stage.holdCamera(true);
  addEventListener("pointerdown", end, { capture: true, signal: following.signal });
  drag(press, {
    move(event) {
      if (!following.signal.aborted) show(gizmo.dragged(stagePoint(press), stagePoint(event)));
    },
    end,
  });
}

/** Focuses the move handle, so that the arrow keys move what was just selected. */
function focusMove(): void {
  document.querySelector<HTMLElement>(".room-handle.move")?.focus({ preventScroll: true });
}

/** Selects and drags props by their bodies. Returns a function to stop. */
function listen(stage: View): () => void {
  const { canvas } = stage;
  const listening = new AbortController();
  const pick = (press: PointerEvent) => {
    if (!isPrimary(press)) return;
    const point = stagePoint(press);
    const prop = propOf(stage.propAt(point));
    if (!prop) {
      // Deselect only on release, since this may be the first of two fingers.
      drag(press, { move() {}, end: (wandered) => wandered || select(null) });
      return;
    }
    select(selectionOf(prop.id));
    // Moving in the plane of the point that was pressed keeps that point under the pointer.
    const held =
      prop.id === "post" ? stage.inViewPlane(point, baseOf(prop)) : stage.groundAt(point);
    follow(stage, press, moveGizmo(stage, prop, held));
    drag(press, { move() {}, end: focusMove });
  };
  const hover = (event: PointerEvent) => {
    if (!event.buttons)
      canvas.style.cursor = stage.propAt(stagePoint(event)) === null ? "" : "move";
  };
  canvas.addEventListener("pointerdown", pick, { signal: listening.signal });
  canvas.addEventListener("pointermove", hover, { signal: listening.signal });
  return () => {
    listening.abort();
    canvas.style.cursor = "";
  };
}

/** A dragged block's outline, which follows the pointer before the server has moved the block. */
function Outline({ stage, block }: { stage: View; block: BlockSpec }) {
  const element = useRef<SVGPolygonElement>(null);
  useLayoutEffect(() => {
    const trace = () => {
      const seen = corners(block).map((corner) => stage.project(corner));
      const points = seen.every((at) => at !== null) ? seen.map(({ x, y }) => `${x},${y}`) : [];
      element.current?.setAttribute("points", points.join(" "));
    };
    trace();
    return stage.onDrawn(trace);
  });
  return (
    <svg class="room-outline" aria-hidden="true">
      <polygon ref={element} />
    </svg>
  );
}

function Handle({ stage, gizmo }: { stage: View; gizmo: Gizmo }) {
  const [word, icon] = LOOKS[gizmo.kind];
  function nudge(event: KeyboardEvent): void {
    const way = ARROWS[event.key];
    if (!way || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    show(gizmo.nudged({ x: way[0], y: way[1] }, event.shiftKey ? 6 : 1));
  }
  return (
    <Pin at={gizmo.at}>
      <button
        type="button"
        class={`room-handle ${gizmo.kind}`}
        aria-label={gizmo.label}
        aria-description="Drag it, or use the arrow keys"
        data-word={word}
        onPointerDown={(press) => isPrimary(press) && follow(stage, press, gizmo)}
        onKeyDown={nudge}
      >
        {icon && <Icon path={icon} size={18} />}
      </button>
    </Pin>
  );
}

export function RoomHandles() {
  const stage = view.value;
  useLayoutEffect(() => (stage ? listen(stage) : undefined), [stage]);
  useLayoutEffect(
    () => () => {
      if (selectedProp()) select(null);
    },
    [],
  );
  const saved = selectedProp();
  if (!stage || !saved) return null;
  const prop = dragged.of(saved.id) ?? saved;
  return (
    <>
      {prop !== saved && prop.id !== "post" && <Outline stage={stage} block={prop.spec} />}
      {gizmosOf(stage, prop).map((gizmo) => (
        <Handle key={gizmo.label} {...{ stage, gizmo }} />
      ))}
    </>
  );
}
