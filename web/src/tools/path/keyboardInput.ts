import { computed } from "@preact/signals";
import { capitalise } from "../../lib/format";
import { everyFrame } from "../../lib/frameLoop";
import { keyNamesOf } from "../../lib/keyNames";
import { showToast } from "../../lib/toasts";
import { gearGaits } from "../../state/gaits";
import { shortcut } from "../../state/shortcuts";
import { FAST, MEDIUM, SLOW } from "./gears";
import { canSteer, livePath, pathDrivenBy } from "./livePath";

type Way = readonly [right: number, up: number];

const [UP, LEFT, DOWN, RIGHT]: Way[] = [
  [0, 1],
  [-1, 0],
  [0, -1],
  [1, 0],
];
// Keys are matched by position (Z, Q, S and D on AZERTY), or else by letter.
const WAYS: Record<string, Way | undefined> = {
  ...{ KeyW: UP, KeyA: LEFT, KeyS: DOWN, KeyD: RIGHT },
  ...{ W: UP, A: LEFT, S: DOWN, D: RIGHT },
  ...{ ArrowUp: UP, ArrowLeft: LEFT, ArrowDown: DOWN, ArrowRight: RIGHT },
};
// The stick push that each gear's key stands for. Each is well within its range in `gears.ts`.
const GEAR_PUSHES = [0.35, 0.6, 1];
// These are matched by position, since Shift changes what the keys type.
const GEARS: Record<string, number | undefined> = { Digit1: SLOW, Digit2: MEDIUM, Digit3: FAST };

/** For the help sheet. They have these meanings only while a path is being steered. */
export const steeringKeys = computed(() => [
  { label: "Steer, also by the arrows", keys: ["W+A+S+D"] },
  { label: capitalise(gearGaits.value.join(", ")), keys: ["1+2+3"] },
  { label: capitalise(`${gearGaits.value[FAST] ?? "run"} while held`), keys: ["Shift"] },
  { label: "Jump", keys: ["Space"] },
  { label: "Finish the path", keys: ["Enter"] },
]);

let gear = MEDIUM;
const held = new Map<string, Way>();
let sprints = false;

function push(): void {
  const [x, y] = [0, 1].map((axis) =>
    Math.sign([...held.values()].reduce((sum, way) => sum + way[axis], 0)),
  );
  const size = GEAR_PUSHES[sprints ? FAST : gear] / Math.hypot(x, y);
  pathDrivenBy("keys")?.push(x || y ? [x * size, y * size] : null);
}

/** Begin a path that the keys steer. The animal stands until one is pressed. */
export function steerByKeys(): void {
  if (!canSteer()) showToast("Choose Draw to steer a path.");
  pathDrivenBy("keys", true);
}

function press(event: KeyboardEvent): void {
  const [path, names] = [livePath.value, keyNamesOf(event)];
  const [key] = names;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  sprints = event.shiftKey;
  // Noted even before there is a path, since the key that begins one also steers it.
  const [way, chosen] = [WAYS[event.code] ?? WAYS[key], GEARS[event.code]];
  if (way) held.set(event.code, way);
  if (!path) return;
  if (key === "Enter" || key === "Escape") path.finish(key === "Enter");
  else if (key === "Space" || names.includes("J")) event.repeat || path.jump();
  else if (chosen !== undefined) gear = chosen;
  else if (!way && key !== "Shift") return;
  event.preventDefault();
  event.stopPropagation();
  push();
}

addEventListener("keydown", press, true);
addEventListener(
  "keyup",
  (event) => {
    sprints = event.shiftKey;
    held.delete(event.code);
    // Otherwise Space would click the focused button that began the path.
    if (livePath.value && event.key === " ") event.preventDefault();
    push();
  },
  true,
);
addEventListener("blur", () => {
  held.clear();
  sprints = false;
});
// Directions are relative to the camera, which turns, so they are updated every frame.
everyFrame(push);

shortcut({
  keys: ["W", "KeyW"],
  group: "Paths",
  label: "Steer the animal along a new path",
  rank: 2,
  run() {
    steerByKeys();
    push();
  },
});
