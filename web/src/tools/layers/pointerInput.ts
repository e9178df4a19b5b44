import { signal } from "@preact/signals";
import { showToast } from "../../lib/toasts";
import type { Animal } from "../../net/protocol";
import { setFrameDriver } from "../../state/playback";
import { shortcut } from "../../state/shortcuts";
import { ARROWS, coalesced, drag, isPrimary } from "../../ui/pointer";
import { stagePoint, type View } from "../../viewport/view";
import { type HeldPart, holdBodyPart, holdPart, jointOf, jointsOf, partOf } from "./bodyParts";
import { adjustDepthAndTwist, Manipulator } from "./manipulator";
import { Recorder } from "./recorder";

const CLICK = 250; // ms that a press may last and still be a click
const SHOWN = 900; // ms for which the part in hand is tinted
const TAP = 400; // ms; a shorter press of the record key leaves recording on

export const recorder = signal<Recorder | null>(null);
/** Whether input is by touch. A finger cannot hover, so dragging rehearses and a button records. */
export const byTouch = signal(matchMedia("(pointer: coarse)").matches);

let lastMove: PointerEvent | null = null;
addEventListener("pointermove", (event) => (lastMove = event));
addEventListener("pointerdown", (event) => (byTouch.value = event.pointerType === "touch"), true);

/** Makes the pointer the wand for one part. Returns a function to stop. */
export function listenForActing(stage: View, held: HeldPart, rig: Animal): () => void {
  const manipulator = new Manipulator(stage, held, rig);
  const own = new Recorder(manipulator, held, rig);
  const listening = new AbortController();
  const options = { signal: listening.signal, passive: false };
  let pressed = false;

  const follow = (event: PointerEvent) => {
    const elsewhere = event.target !== stage.canvas || event.buttons > 0;
    if (!event.isPrimary || (manipulator.wandPull && own.isBusy)) return;
    if (!pressed && (elsewhere || event.pointerType === "touch")) {
      manipulator.present = false;
      return;
    }
    for (const each of coalesced(event)) {
      manipulator.point(stagePoint(each), each.shiftKey);
      own.sample(each.timeStamp);
    }
  };

  const click = (joint: number | null) => {
    const { part, name } = rig.joints[joint ?? -1] ?? {};
    if (held.kind === "joint" && part && joint !== jointOf(held, rig)) holdPart({ joint: name });
    else if (held.kind !== "joint" && part && part !== partOf(held)) holdBodyPart(part);
    else if (!byTouch.value)
      showToast("Press and hold to record. Choose Draw to go back to the path.");
  };

  const press = (down: PointerEvent) => {
    pressed = isPrimary(down);
    if (!pressed) return;
    follow(down);
    const [joint, latched] = [stage.jointAt(stagePoint(down)), own.isBusy];
    const holding = down.pointerType !== "touch" && !latched;
    let recording = false;
    const record = () => {
      if (holding && !recording && recorder.value === own) own.record();
      recording = own.isHeld = holding;
    };
    const timer = setTimeout(record, CLICK);
    drag(down, {
      move: record,
      end(dragged) {
        clearTimeout(timer);
        pressed = own.isHeld = false;
        if (down.pointerType === "touch") manipulator.present = false;
        if (recording || (latched && !dragged && down.pointerType !== "touch")) own.stop();
        else if (!dragged && !latched) click(joint);
      },
    });
  };

  const wheel = (event: WheelEvent) => {
    if (event.ctrlKey) return;
    event.preventDefault();
    const turn = (event.deltaY || event.deltaX) * (event.deltaMode ? 0.04 : 0.0015);
    if (event.shiftKey) adjustDepthAndTwist(0, turn);
    else adjustDepthAndTwist(-turn, 0);
  };

  const key = (event: KeyboardEvent) => {
    const isDown = event.type === "keydown";
    if (!isDown) manipulator.keys.delete(event.key);
    if (!own.isBusy || !isDown) return;
    if (event.key in ARROWS) manipulator.keys.add(event.key);
    else if (event.key === " " || event.key === "Escape") own.stop(event.key === " ");
    else return;
    event.preventDefault();
  };

  addEventListener("pointermove", follow, options);
  addEventListener("keydown", key, { ...options, capture: true });
  addEventListener("keyup", key, options);
  stage.canvas.addEventListener("pointerdown", press, options);
  stage.canvas.addEventListener("pointerleave", () => (manipulator.present &&= pressed), options);
  stage.canvas.addEventListener("wheel", wheel, options);
  document.addEventListener("visibilitychange", () => own.stop(), options);
  if (lastMove) follow(lastMove);

  const part = partOf(held);
  stage.highlight(part ? jointsOf(part) : [jointOf(held, rig)]);
  const fading = setTimeout(() => stage.highlight([]), SHOWN);
  stage.canvas.style.cursor = "grab";
  recorder.value = own;
  setFrameDriver(own);
  return () => {
    listening.abort();
    clearTimeout(fading);
    own.leave();
    setFrameDriver(null);
    recorder.value = null;
    stage.highlight([]);
    stage.canvas.style.cursor = "";
  };
}

export function toggleRecording(): void {
  const own = recorder.value;
  if (!own) showToast("Choose a body part to act with first, such as the tail.");
  else if (own.isBusy) own.stop();
  else own.record();
}

let keyDown = 0;
shortcut({
  keys: ["R"],
  group: "Acting",
  label: "Record: hold it, or tap it. The arrows then move the part",
  run() {
    keyDown = performance.now();
    toggleRecording();
    if (recorder.value) recorder.value.isHeld = true;
  },
  release() {
    if (recorder.value) recorder.value.isHeld = false;
    if (performance.now() - keyDown > TAP) recorder.value?.stop();
  },
});
