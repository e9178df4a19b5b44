import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { capitalise } from "../../lib/format";
import { add, clamp, distance, normalize, scale, subtract } from "../../lib/math";
import type { ActionState, JumpState, PathPoint, PathState, Vec3 } from "../../net/protocol";
import { actionLabel, mainActions } from "../../state/actions";
import { addLook, addMark, LOOK_TIP, MARK_TIP } from "../../state/cues";
import { draft, preview } from "../../state/draft";
import { activityColour } from "../../state/gaits";
import { routeAt } from "../../state/route";
import { isSelected, select, selected, selection, selectSpot } from "../../state/selection";
import { animal, state } from "../../state/store";
import { Button } from "../../ui/controls";
import { EYE_OPEN, FLAG, Icon, JUMP, PAUSED, UP_DOWN } from "../../ui/icons";
import { ARROWS, drag } from "../../ui/pointer";
import { uiScale } from "../../ui/size";
import { Pin } from "../../viewport/Pin";
import { floorHeight } from "../../viewport/terrain";
import { stagePoint, type View, view } from "../../viewport/view";
import { PART_NAMES } from "../layers/bodyParts";
import { pen } from "./drawnPath";
import { MoreActions } from "./MoreActions";
import {
  addAction,
  addJump,
  dragAlongRoute,
  hovered,
  listenForDrawing,
  MOST_PINS,
  timeUnder,
} from "./pointerInput";

/** Everything that the Draw tool puts on the stage. It is mounted only while that tool is on. */
export function PathPins() {
  const [stage, take, chosen] = [view.value, state.value, selection.value];
  useEffect(() => (stage ? listenForDrawing(stage) : undefined), [stage]);
  if (!take) return null;
  const jumps = take.paths.flatMap((path) => path.jumps);
  return (
    <>
      <Hover />
      {chosen?.kind === "path" && <PathHandles key={chosen.path.id} path={chosen.path} />}
      {take.actions.slice(0, MOST_PINS).map((each) => (
        <ActionPin key={each.id} own={each} />
      ))}
      {jumps.slice(0, MOST_PINS).map((each) => (
        <JumpHandle key={each.id} own={each} />
      ))}
      {chosen?.kind === "path" && (
        <AddMenu
          key={JSON.stringify(selected.value)}
          at={routeAt(take.route, chosen.time)}
          time={chosen.time}
        />
      )}
      <Pen />
    </>
  );
}

function ActionPin({ own }: { own: ActionState }) {
  const { id } = own;
  const choose = () => select({ kind: "action", id });
  return (
    <Pin at={own.position}>
      <button
        type="button"
        class="chip action"
        aria-pressed={isSelected(id)}
        title="Drag to move it along the path"
        onClick={choose}
        onPointerDown={(down) =>
          dragAlongRoute(down, own, choose, (spot) => ({ op: "edit_action", action: id, spot }))
        }
      >
        {actionLabel(own.name)}
      </button>
    </Pin>
  );
}

function Hover() {
  const [found, take] = [hovered.value, state.value];
  if (!found || !take) return null;
  if ("time" in found) {
    return (
      <Pin at={routeAt(take.route, found.time)}>
        <i class="spot" />
      </Pin>
    );
  }
  return (
    <p class="chip tip" style={{ left: found.at.x, top: found.at.y }}>
      Act the {PART_NAMES[found.part].toLowerCase()}
    </p>
  );
}

function Pen() {
  if (!pen.value) return null;
  const { at, activity, still, marks } = pen.value;
  return (
    <>
      {marks.map((mark) => (
        <Pin key={mark.seconds + mark.activity} at={mark.ground}>
          <span class="mark" style={{ background: activityColour(mark.activity) }}>
            <Icon path={mark.activity === "jump" ? JUMP : PAUSED} size={15} />
          </span>
        </Pin>
      ))}
      <Pin at={at}>
        <p class="chip tip pen">
          <i style={{ background: activityColour(activity) }} />
          {activity === "stand" ? `Pause ${still.toFixed(1)} s` : capitalise(activity)}
        </p>
      </Pin>
    </>
  );
}

// In px.
const [MARGIN, PANEL, FOOT] = [12, 276, 96]; // at the edges of the stage; toasts come at its foot
const GAP = 20; // from the selected spot
const STEP = 12; // between the places that are tried
const CLEAR = 3; // round whatever it must not cover
const IN_THE_WAY = ".pin > button, .corner > *";

/** The menu that adds something at the selected spot. */
function AddMenu({ at, time }: { at: Vec3; time: number }) {
  const element = useRef<HTMLFieldSetElement>(null);
  const drop = useRef<number | null>(null);
  const stage = view.value;
  useLayoutEffect(() => {
    const keepClear = () => {
      const [seen, menu] = [stage?.project(at), element.current];
      if (!stage || !seen || !menu) return;
      const room = stage.canvas.getBoundingClientRect();
      const { offsetWidth: width, offsetHeight: height } = menu;
      const furthest = Math.max(room.width - PANEL * uiScale.value - MARGIN - width, MARGIN);
      const x = clamp(seen.x - width / 2, MARGIN, furthest);
      const others = [...(stage.canvas.parentElement?.querySelectorAll(IN_THE_WAY) ?? [])]
        .map((each) => each.getBoundingClientRect())
        .filter(
          ({ left, right }) => left - CLEAR < room.x + x + width && right + CLEAR > room.x + x,
        );
      const cost = (by: number) => {
        const y = room.y + seen.y + by;
        if (y < room.top + MARGIN || y + height > room.bottom - FOOT) return Infinity;
        return others.filter(({ top, bottom }) => top - CLEAR < y + height && bottom + CLEAR > y)
          .length;
      };
      // It stays where it is while that is clear, or it would shift under the pointer.
      const drops = [drop.current ?? GAP];
      for (let gap = GAP; gap < room.height; gap += STEP) drops.push(gap, -gap - height);
      drop.current = drops.reduce((best, each) => (cost(each) < cost(best) ? each : best));
      menu.style.translate = `${x - seen.x}px ${drop.current}px`;
    };
    keepClear();
    return stage?.onDrawn(keepClear);
  });
  return (
    <Pin at={at}>
      <i class="spot" />
      <fieldset ref={element} class="add-menu card" aria-label="Add here">
        <div>
          <Button label="Jump" icon={JUMP} look="primary" onClick={() => addJump(time)} />
          <Button label="Be here at…" tip={MARK_TIP} icon={FLAG} onClick={() => addMark(time)} />
          <Button label="Look at…" tip={LOOK_TIP} icon={EYE_OPEN} onClick={() => addLook(time)} />
        </div>
        <div>
          {mainActions.value.map((name) => (
            <Button key={name} label={actionLabel(name)} onClick={() => addAction(name, time)} />
          ))}
          <MoreActions onChange={(name) => addAction(name, time)} />
        </div>
      </fieldset>
    </Pin>
  );
}

/** Hip heights by which a jump can rise. */
export const RISES = [0.65, 3.15];
const OVERHEAD = 0.95; // the sine of a camera's pitch from which height cannot be seen
const NUDGE = 0.3; // hip heights for each press of an arrow key

/** A path's control point, with its index. */
type Handle = PathPoint & { index: number };

const pulled = draft<Handle>();

/** The points that bend the selected path. */
function PathHandles({ path }: { path: PathState }) {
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
        if (!dragged) selectSpot(point.time, path);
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

function isOverhead(stage: View): boolean {
  const { clientWidth, clientHeight } = stage.canvas;
  const middle = stage.levelAt({ x: clientWidth / 2, y: clientHeight / 2 }, floorHeight());
  return stage.towardsCamera(middle)[1] > OVERHEAD;
}

/**
 * Dragged up or down it sets a jump's height, and dragged sideways it moves along the path. Where
 * the path itself runs up the picture, the jump is moved by the ring on the ground.
 */
function JumpHandle({ own }: { own: JumpState }) {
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
    let sideways: boolean | undefined = isOverhead(stage) || undefined;
    select({ kind: "jump", id: jump });
    stage.holdCamera(true);
    drag(down, {
      move(event) {
        const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
        sideways ??= Math.abs(dx) > Math.abs(dy);
        if (!sideways || !foot) return preview(raised(-dy * metresPerPixel));
        const at = { x: foot.x + dx, y: foot.y + dy };
        const time = timeUnder(stage, take, at, Infinity, own.time);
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

  const choose = () => select({ kind: "jump", id: jump });
  return (
    <>
      {isSelected(jump) && (
        <Pin at={own.position}>
          <button
            type="button"
            class="jump-ring"
            aria-label="Move the jump"
            title="Drag to move the jump along the path"
            onPointerDown={(down) =>
              dragAlongRoute(down, own, choose, (time) => ({ op: "edit_jump", jump, time }))
            }
            onKeyDown={nudge}
          />
        </Pin>
      )}
      <Pin at={top}>
        <button
          type="button"
          class="jump-handle"
          aria-label={`Jump, ${Math.round(100 * own.height)} cm high`}
          aria-pressed={isSelected(jump)}
          title="Drag up to jump higher, or sideways to move the jump"
          onPointerDown={press}
          onClick={choose}
          onKeyDown={nudge}
        >
          <Icon path={UP_DOWN} size={18} />
        </button>
      </Pin>
    </>
  );
}
