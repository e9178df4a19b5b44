import { add, clamp, distance, normalize, scale, subtract } from "../../lib/math";
import type { JumpState, PathPoint, PathState, Vec3 } from "../../net/protocol";
import { draft, preview } from "../../state/draft";
import { isSelected, select, selectPath } from "../../state/selection";
import { animal, state } from "../../state/store";
import { Icon, UP_DOWN } from "../../ui/icons";
import { ARROWS, drag } from "../../ui/pointer";
import { Pin } from "../../viewport/Pin";
import { stagePoint, view } from "../../viewport/view";
import { timeUnder } from "./pointerInput";

/** Hip heights by which a jump can rise. */
export const RISES = [0.65, 3.15];
const NUDGE = 0.3; // hip heights for each press of an arrow key

/** A path's control point, with its index. */
type Handle = PathPoint & { index: number };

const pulled = draft<Handle>();

/** The points that bend the selected path. */
export function PathHandles({ path }: { path: PathState }) {
  const [stage, held] = [view.value, pulled.of(path.id)];
  if (!stage) return null;
  const bend = (point: Handle, position: Vec3) => {
    const [x, , z] = position;
    const edit = { op: "bend_path", path: path.id, along: point.along, x, z } as const;
    pulled.move(path.id, { ...point, position }, edit);
  };

  const press = (down: PointerEvent, point: Handle) => {
    stage.holdCamera(true);
    drag(down, {
      move: (event) => bend(point, stage.groundAt(stagePoint(event))),
      end(dragged) {
        stage.holdCamera(false);
        if (!dragged) selectPath(path, point.time);
      },
    });
  };

  const nudge = (event: KeyboardEvent, point: Handle) => {
    const [way, from] = [ARROWS[event.key], point.position];
    const seen = stage.project(from);
    if (!way || !seen) return;
    event.preventDefault();
    const towards = stage.levelAt({ x: seen.x + 5 * way[0], y: seen.y + 5 * way[1] }, from[1]);
    const step = scale(normalize(subtract(towards, from)), NUDGE * (animal.value?.hip_height ?? 1));
    bend(point, add(from, step));
  };

  // Show only the held point, since the others are redistributed as the path bends.
  const shown = held ? [held] : path.points.map((point, index) => ({ ...point, index }));
  return (
    <>
      {shown.map((point) => (
        <Pin key={point.index} at={point.position}>
          <button
            type="button"
            class={`path-point ${held ? "held" : ""}`}
            aria-label={`Path point ${point.index + 1}`}
            title="Drag to bend the path"
            onPointerDown={(event) => press(event, point)}
            onKeyDown={(event) => nudge(event, point)}
          />
        </Pin>
      ))}
    </>
  );
}

/** Dragged up or down it sets a jump's height, and dragged sideways it moves along the path. */
export function JumpHandle({ own }: { own: JumpState }) {
  const [stage, take, hip] = [view.value, state.value, animal.value?.hip_height];
  if (!stage || !take || !hip) return null;
  const top = add(own.position, [0, own.height, 0]);
  const jump = own.id;
  const raised = (by: number) => {
    const height = clamp(own.height + by, RISES[0] * hip, RISES[1] * hip);
    return { op: "edit_jump", jump, height } as const;
  };

  const press = (down: PointerEvent) => {
    const [from, foot] = [stagePoint(down), stage.project(own.position)];
    const below = { x: from.x, y: from.y + 1 };
    const metresPerPixel = distance(stage.inViewPlane(from, top), stage.inViewPlane(below, top));
    let sideways: boolean | undefined;
    select({ kind: "jump", id: jump });
    stage.holdCamera(true);
    drag(down, {
      move(event) {
        const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
        sideways ??= Math.abs(dx) > 1.5 * Math.abs(dy);
        if (!sideways || !foot) return preview(raised(-dy * metresPerPixel));
        const at = { x: foot.x + dx, y: foot.y + dy };
        const time = timeUnder(stage, take.route, at, Infinity, own.time);
        preview({ op: "edit_jump", jump, time });
      },
      end: () => stage.holdCamera(false),
    });
  };

  const nudge = (event: KeyboardEvent) => {
    const [along, down] = ARROWS[event.key] ?? [];
    if (along === undefined) return;
    event.preventDefault();
    if (down) preview(raised(-down * NUDGE * hip));
    else preview({ op: "edit_jump", jump, time: Math.max(own.time + 0.2 * along, 0) });
  };

  return (
    <Pin at={top}>
      <button
        type="button"
        class="jump-handle"
        aria-label={`Jump, ${Math.round(100 * own.height)} cm high`}
        aria-pressed={isSelected(jump)}
        title="Drag up to jump higher, or sideways to move the jump"
        onPointerDown={press}
        onClick={() => select({ kind: "jump", id: jump })}
        onKeyDown={nudge}
      >
        <Icon path={UP_DOWN} size={18} />
      </button>
    </Pin>
  );
}
