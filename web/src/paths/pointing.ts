import { signal } from "@preact/signals";
import { holdBodyPart, jointsOf } from "../acting/tools";
import { change } from "../core/editing";
import { play, time } from "../core/playback";
import { select, selection, selectPath } from "../core/selection";
import { shortcut } from "../core/shortcuts";
import { animal, mode, state } from "../core/store";
import type { Done, Part } from "../protocol";
import { drag, isPrimary, listenToCanvas, stagePoint } from "../ui/dragging";
import type { Point, View } from "../view/view";
import { DrawnPath } from "./drawing";
import { timeUnder } from "./route";
import { livePath } from "./steering";

const NEAR = { mouse: 12, touch: 22 }; // px from the line
const TOGETHER = 600; // ms within which two fingers come down as one gesture
const RUN_UP = 1.5; // seconds played before something new on the path

/** What a click would pick. */
export const hovered = signal<{ part: Part; at: Point } | { time: number } | null>(null);

let drawing: DrawnPath | null = null;

function pick(stage: View, event: PointerEvent): typeof hovered.value {
  const [at, take] = [stagePoint(event), state.value];
  const part = animal.value?.joints[stage.jointAt(at) ?? -1]?.part;
  if (part) return { part, at };
  const within = event.pointerType === "touch" ? NEAR.touch : NEAR.mouse;
  const seconds = take?.paths.length ? timeUnder(stage, take.route, at, within, time.value) : null;
  return seconds === null ? null : { time: seconds };
}

function selectPathAt(seconds: number): void {
  const paths = state.value?.paths ?? [];
  const path = paths.findLast(({ start }) => start <= seconds) ?? paths.at(0);
  if (path) selectPath(path, seconds);
}

/** The Draw tool: a drag draws, and a click picks a body part or a path. Returns its undoing. */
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
    // Two fingers move the camera. A line that was well under way was meant, and is kept.
    if (pinching) stopDrawing(down.timeStamp - pressedAt > TOGETHER, down.timeStamp);
    else pressedAt = down.timeStamp;
    if (!isPrimary(down) || livePath.value) return;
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
        else if (picked) selectPathAt(picked.time);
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

/** Whether there was a line to stop. */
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
  run() {
    if (drawing) return drawing.jump();
    const pointed = hovered.value && "time" in hovered.value ? hovered.value.time : undefined;
    const marked = selection.value?.kind === "path" ? selection.value.time : undefined;
    if (mode.value === "draw") addJump(pointed ?? marked ?? time.value);
  },
});
