import { useState } from "preact/hooks";
import { change, gesture } from "../core/editing";
import { clamp } from "../core/numbers";
import { animal, select, selection, state } from "../core/store";
import { add, distance, scale, subtract, unit } from "../core/vectors";
import type { Vec3 } from "../protocol";
import { ARROWS, drag, onStage } from "../ui/dragging";
import { Icon } from "../ui/icons";
import { Pin } from "../ui/Pin";
import { view } from "../view/view";
import { UP_DOWN } from "./icons";
import { timeUnder } from "./route";

/** Hip heights by which a jump can rise. */
export const RISES = [0.65, 3.15];
const NUDGE = 0.3; // hip heights for each press of an arrow key

/** The points that bend the selected path. */
export function PathHandles({ path }: { path: number }) {
  const [held, setHeld] = useState<{ point: number; at: Vec3 } | null>(null);
  const [stage, points] = [view.value, state.value?.paths[path]?.points];
  if (!stage || !points) return null;
  const bend = (point: number, [x, , z]: Vec3) => ({ op: "bend_path", path, point, x, z }) as const;

  const press = (down: PointerEvent, point: number) => {
    const pull = gesture();
    stage.holdCamera(true);
    drag(down, {
      move(event) {
        const at = stage.groundAt(onStage(event));
        setHeld({ point, at });
        pull.move(bend(point, at));
      },
      async end(dragged) {
        stage.holdCamera(false);
        await pull.end();
        setHeld(null);
        if (!dragged) select({ kind: "path", path, time: points[point].time });
      },
    });
  };

  const nudge = (event: KeyboardEvent, point: number) => {
    const [way, from] = [ARROWS[event.key], points[point].position];
    const seen = stage.project(from);
    if (!way || !seen) return;
    event.preventDefault();
    const towards = stage.levelAt({ x: seen.x + 5 * way[0], y: seen.y + 5 * way[1] }, from[1]);
    const step = scale(unit(subtract(towards, from)), NUDGE * (animal.value?.hip_height ?? 1));
    change(bend(point, add(from, step)));
  };

  // The others are laid out afresh as the path bends, which would only distract from a drag.
  const shown = held ? [held] : points.map(({ position }, point) => ({ point, at: position }));
  return (
    <>
      {shown.map(({ point, at }) => (
        <Pin key={point} at={at}>
          <button
            type="button"
            class={`path-point ${held ? "held" : ""}`}
            aria-label={`Path point ${point + 1}`}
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
export function JumpHandle({ path, jump }: { path: number; jump: number }) {
  const [stage, take, hip] = [view.value, state.value, animal.value?.hip_height];
  const own = take?.paths[path]?.jumps[jump];
  if (!stage || !take || !own || !hip) return null;
  const top = add(own.position, [0, own.height, 0]);
  const chosen = selection.value;
  const raised = (by: number) => {
    const height = clamp(own.height + by, RISES[0] * hip, RISES[1] * hip);
    return { op: "edit_jump", path, jump, height } as const;
  };

  const press = (down: PointerEvent) => {
    const [pull, from, foot] = [gesture(), onStage(down), stage.project(own.position)];
    const below = { x: from.x, y: from.y + 1 };
    const metresPerPixel = distance(stage.inViewPlane(from, top), stage.inViewPlane(below, top));
    let sideways: boolean | undefined;
    select({ kind: "jump", path, jump });
    stage.holdCamera(true);
    drag(down, {
      move(event) {
        const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
        sideways ??= Math.abs(dx) > 1.5 * Math.abs(dy);
        if (!sideways || !foot) return pull.move(raised(-dy * metresPerPixel));
        const at = { x: foot.x + dx, y: foot.y + dy };
        const time = timeUnder(stage, take.route, at, Infinity, own.time);
        pull.move({ op: "edit_jump", path, jump, time });
      },
      end: () => stage.holdCamera(false),
    });
  };

  const nudge = (event: KeyboardEvent) => {
    const [along, down] = ARROWS[event.key] ?? [];
    if (along === undefined) return;
    event.preventDefault();
    if (down) change(raised(-down * NUDGE * hip));
    else change({ op: "edit_jump", path, jump, time: Math.max(own.time + 0.2 * along, 0) });
  };

  return (
    <Pin at={top}>
      <button
        type="button"
        class="jump-handle"
        aria-label={`Jump, ${Math.round(100 * own.height)} cm high`}
        aria-pressed={chosen?.kind === "jump" && chosen.path === path && chosen.jump === jump}
        title="Drag up to jump higher, or sideways to move the jump"
        onPointerDown={press}
        onClick={() => select({ kind: "jump", path, jump })}
        onKeyDown={nudge}
      >
        <Icon path={UP_DOWN} size={18} />
      </button>
    </Pin>
  );
}
