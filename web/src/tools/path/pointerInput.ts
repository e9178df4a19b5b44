import { signal } from "@preact/signals";
import { clamp, type Point } from "../../lib/math";
import type { Done, Edit, Part, State, Vec3 } from "../../net/protocol";
import { isAiming } from "../../state/cues";
import { preview } from "../../state/draft";
import { change } from "../../state/edits";
import { play, time } from "../../state/playback";
import { isCut, pointOf } from "../../state/route";
import { select, selected, selection, selectSpot } from "../../state/selection";
import { shortcut } from "../../state/shortcuts";
import { animal, mode, state } from "../../state/store";
import { drag, isPrimary, listenToCanvas } from "../../ui/pointer";
import { stagePoint, type View, view } from "../../viewport/view";
import { holdBodyPart, jointsOf } from "../layers/bodyParts";
import { DrawnPath } from "./drawnPath";
import { livePath } from "./livePath";

const NEAR = { mouse: 12, touch: 22 }; // px from the line
const TOGETHER = 600; // ms within which two fingers come down as one gesture
const RUN_UP = 1.5; // seconds played before something new on the path

export const MOST_PINS = 60; // jumps, actions or marks shown at once

/** What a click would pick. */
export const hovered = signal<{ part: Part; at: Point } | { time: number } | null>(null);

let drawing: DrawnPath | null = null;

function pick(stage: View, event: PointerEvent): typeof hovered.value {
  if (isAiming.value) return null;
  const [at, take] = [stagePoint(event), state.value];
  const part = animal.value?.joints[stage.jointAt(at) ?? -1]?.part;
  if (part) return { part, at };
  const within = event.pointerType === "touch" ? NEAR.touch : NEAR.mouse;
  const seconds = take?.paths.length ? timeUnder(stage, take, at, within, time.value) : null;
  return seconds === null ? null : { time: seconds };
}

/** Makes the selected look's target the point of the floor or of a block that was clicked. */
function aimAt(position: Vec3): void {
  const what = selected.value;
  isAiming.value = false;
  if (what?.kind === "look")
    change({ op: "edit_look", look: what.id, target: { kind: "point", position } });
}

/** The Draw tool: a drag draws, and a click picks a part or a path. Returns a function to stop. */
export function listenForDrawing(stage: View): () => void {
  let pinching = false;
  let pressedAt = 0;

  const hover = (found: typeof hovered.value) => {
    hovered.value = found;
    stage.highlight(found && "part" in found ? jointsOf(found.part) : []);
    stage.canvas.style.cursor = found ? "pointer" : "crosshair";
  };

  const press = (down: PointerEvent) => {
    pinching = !down.isPrimary;
    // A second finger moves the camera. The line is kept only if it began well before that.
    if (pinching) stopDrawing(down.timeStamp - pressedAt > TOGETHER, down.timeStamp);
    else pressedAt = down.timeStamp;
    if (!isPrimary(down) || livePath.value) return;
    if (isAiming.value) return aimAt(stage.groundAt(stagePoint(down)));
    const picked = pick(stage, down);
    let own: DrawnPath | null = null;
    stage.holdCamera(true);
    drag(down, {
      move(event) {
        if (pinching) return;
        if (!own && !livePath.value && animal.value && state.value) {
          own = drawing = new DrawnPath(stage, animal.value, state.value, down);
          hover(null);
        }
        if (own === drawing) own?.move(event);
      },
      end(dragged, release) {
        stage.holdCamera(false);
        if (dragged || pinching) stopDrawing(true, release.timeStamp);
        else if (picked && "part" in picked) holdBodyPart(picked.part);
        else if (picked) selectSpot(picked.time);
        else select(null);
      },
    });
  };

  const stop = listenToCanvas(stage.canvas, press, (event) => hover(event && pick(stage, event)));
  return () => {
    stopDrawing(true);
    stop();
  };
}

/** Ends the line being drawn. Returns whether there was one. */
export function stopDrawing(keep: boolean, released?: number): boolean {
  const ending = drawing;
  drawing = null;
  ending?.finish(keep, released);
  return !!ending;
}

export async function addJump(seconds: number): Promise<void> {
  showAdded("jump", await change({ op: "add_jump", time: seconds }), seconds);
}

export async function addAction(name: string, seconds: number): Promise<void> {
  showAdded("action", await change({ op: "add_action", name, time: seconds }), seconds);
}

function showAdded(kind: "jump" | "action", done: Done | null, seconds: number): void {
  if (!done?.added) return;
  select({ kind, id: done.added });
  play(seconds - RUN_UP);
}

shortcut({
  keys: ["J"],
  group: "Paths",
  label: "Jump: as you draw, where you point, or at the playhead",
  rank: 1,
  run() {
    if (drawing) return drawing.jump();
    const pointed = hovered.value && "time" in hovered.value ? hovered.value.time : undefined;
    const spot = selection.value?.kind === "path" ? selection.value.time : undefined;
    if (mode.value === "draw") addJump(pointed ?? spot ?? time.value);
  },
});

const MAX_HIT_TESTS = 2500; // points that are tested against the pointer

/** When the route passes `within` px of a point. Of two passes, it gives the nearer to `near`. */
export function timeUnder(
  stage: View,
  take: State,
  at: Point,
  within: number,
  near = 0,
): number | null {
  const { route } = take;
  const count = route.headings.length;
  const stride = Math.ceil(count / MAX_HIT_TESTS);
  let best: { cost: number; seconds: number } | null = null;
  let from = stage.project(pointOf(route, 0));
  for (let index = stride; index < count; index += stride) {
    const to = stage.project(pointOf(route, index));
    if (from && to) {
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const along = ((at.x - from.x) * dx + (at.y - from.y) * dy) / (dx * dx + dy * dy || 1);
      const share = clamp(along, 0, 1);
      const gap = Math.hypot(from.x + share * dx - at.x, from.y + share * dy - at.y);
      const seconds = (index - stride * (1 - share)) * route.step;
      const cost = gap + Math.min(0.2 * Math.abs(seconds - near), 3);
      const isBest = gap < within && cost < (best?.cost ?? Infinity);
      if (isBest && !isCut(take, index - stride, index)) best = { cost, seconds };
    }
    from = to;
  }
  return best?.seconds ?? null;
}

/** Drags a pin along the route. `edit` is given a time of the take as it was at the press. */
export function dragAlongRoute(
  down: PointerEvent,
  own: { time: number; position: Vec3 },
  onSelect: () => void,
  edit: (seconds: number) => Edit,
): void {
  const [stage, take, foot] = [view.value, state.value, view.value?.project(own.position)];
  if (!stage || !take || !foot || !isPrimary(down)) return;
  onSelect();
  stage.holdCamera(true);
  drag(down, {
    move({ clientX, clientY }) {
      const at = { x: foot.x + clientX - down.clientX, y: foot.y + clientY - down.clientY };
      const seconds = timeUnder(stage, take, at, Infinity, own.time);
      if (seconds !== null) preview(edit(seconds));
    },
    end: () => stage.holdCamera(false),
  });
}
