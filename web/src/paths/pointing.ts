import { signal } from "@preact/signals";
import { actWith, jointsOf } from "../acting/tools";
import { change } from "../core/editing";
import { play, time } from "../core/playback";
import { shortcut } from "../core/shortcuts";
import { animal, mode, select, selection, state } from "../core/store";
import type { Part } from "../protocol";
import { drag, isPrimary, listenToCanvas, onStage } from "../ui/dragging";
import type { Point, View } from "../view/view";
import { Drawing } from "./drawing";
import { timeUnder } from "./route";
import { steering } from "./steering";

const NEAR = { mouse: 12, touch: 22 }; // px from the line
const RUN_UP = 1.5; // seconds played before something new on the path

/** What a click would pick. */
export const hovered = signal<{ part: Part; at: Point } | { time: number } | null>(null);

let drawing: Drawing | null = null;

function pick(stage: View, event: PointerEvent): typeof hovered.value {
  const [at, take] = [onStage(event), state.value];
  const part = animal.value?.joints[stage.jointAt(at) ?? -1]?.part;
  if (part) return { part, at };
  const within = event.pointerType === "touch" ? NEAR.touch : NEAR.mouse;
  const seconds = take?.paths.length ? timeUnder(stage, take.route, at, within, time.value) : null;
  return seconds === null ? null : { time: seconds };
}

function pathAt(seconds: number): number {
  return Math.max(state.value?.paths.findLastIndex(({ start }) => start <= seconds) ?? 0, 0);
}

/** The Draw tool: a drag draws, and a click picks a body part or a path. Returns its undoing. */
export function listenForDrawing(stage: View): () => void {
  let pinching = false;

  const hover = (found: typeof hovered.value) => {
    hovered.value = found;
    stage.highlight(found && "part" in found ? jointsOf(found.part) : []);
    stage.canvas.style.cursor = found ? "pointer" : "crosshair";
  };

  const press = (down: PointerEvent) => {
    pinching = !down.isPrimary;
    if (pinching) stopDrawing(false); // two fingers move the camera
    if (!isPrimary(down) || steering.value) return;
    const picked = pick(stage, down);
    let own: Drawing | null = null;
    stage.holdCamera(true);
    drag(down, {
      move(event) {
        if (pinching) return;
        if (!own && !steering.value && animal.value && state.value) {
          own = drawing = new Drawing(stage, animal.value, state.value, down);
          hover(null);
        }
        if (own === drawing) own?.move(event);
      },
      end(dragged, release) {
        stage.holdCamera(false);
        if (dragged || pinching) stopDrawing(true, release.timeStamp);
        else if (picked && "part" in picked) actWith(picked.part);
        else select(picked && { kind: "path", path: pathAt(picked.time), time: picked.time });
      },
    });
  };

  const stop = listenToCanvas(stage.canvas, press, (event) => hover(event && pick(stage, event)));
  return () => {
    stopDrawing(true);
    stop();
  };
}

/** Whether there was a line to stop. */
export function stopDrawing(keep: boolean, released?: number): boolean {
  const ending = drawing;
  drawing = null;
  ending?.finish(keep, released);
  return !!ending;
}

export async function addJump(seconds: number): Promise<void> {
  const before = state.value?.paths.map(({ jumps }) => jumps.length) ?? [];
  if (!(await change({ op: "add_jump", time: seconds }))) return;
  const path = state.value?.paths.findIndex(({ jumps }, n) => jumps.length > before[n]) ?? -1;
  const gaps = state.value?.paths[path]?.jumps.map(({ time }) => Math.abs(time - seconds)) ?? [];
  select({ kind: "jump", path, jump: gaps.lastIndexOf(Math.min(...gaps)) });
  play(seconds - RUN_UP);
}

export async function addAction(name: string, seconds: number): Promise<void> {
  if (!(await change({ op: "add_action", name, time: seconds }))) return;
  select({ kind: "action", action: (state.value?.actions.length ?? 0) - 1 });
  play(seconds - RUN_UP);
}

shortcut({
  keys: ["J"],
  group: "Paths",
  label: "Jump: as you draw, where you point, or at the playhead",
  run() {
    if (drawing) return drawing.jump();
    const pointed = hovered.value && "time" in hovered.value ? hovered.value.time : undefined;
    const marked = selection.value?.kind === "path" ? selection.value.time : undefined;
    if (mode.value === "draw") addJump(pointed ?? marked ?? time.value);
  },
});
