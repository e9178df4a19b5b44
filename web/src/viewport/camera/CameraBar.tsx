import { shortcut } from "../../state/shortcuts";
import { Button, Choice } from "../../ui/controls";
import { Icon } from "../../ui/icons";
import { drag } from "../../ui/pointer";
import { cameraMode, skeletonShown, view } from "../view";
import { TURN } from "./orbitInput";

const CAMERAS = [
  ["orbit", "Orbit", "Stay put (C for the next camera)"],
  ["follow", "Follow", "Travel with the animal"],
  ["side", "Side", "Travel beside the animal"],
  ["top", "Top", "Look straight down"],
] as const;
const ZOOM = 1.35;
const NUDGE = Math.PI / 12;
const ARROWS: Record<string, [yaw: number, pitch: number]> = {
  ArrowLeft: [NUDGE, 0],
  ArrowRight: [-NUDGE, 0],
  ArrowUp: [0, -NUDGE / 2],
  ArrowDown: [0, NUDGE / 2],
};

const LENS = "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.3 15.3L20 20M7.8 10.5h5.4";
const CORNERS = "M4 9V5h4M16 5h4v4M20 15v4h-4M8 19H4v-4M10 12a2 2 0 1 0 4 0a2 2 0 1 0-4 0";
const BONE =
  "M8.2 13.2l5-5a2.5 2.5 0 1 1 4.4-1.8a2.5 2.5 0 1 1-1.8 4.4l-5 5a2.5 2.5 0 1 1-4.4 1.8a2.5 2.5 0 1 1 1.8-4.4z";
const ROUND =
  "M9 12a3 3 0 1 0 6 0a3 3 0 1 0-6 0M9.7 5.3L12 3l2.3 2.3M9.7 18.7L12 21l2.3-2.3M5.3 9.7L3 12l2.3 2.3M18.7 9.7L21 12l-2.3 2.3";

const zoomIn = () => view.value?.zoom(1 / ZOOM);
const zoomOut = () => view.value?.zoom(ZOOM);
const frameAll = () => view.value?.frameAll();
const nudge = (yaw: number, pitch = 0) => view.value?.turnCamera(yaw, pitch, true);

function nextCamera(): void {
  const now = CAMERAS.findIndex(([mode]) => mode === cameraMode.value);
  cameraMode.value = CAMERAS[(now + 1) % CAMERAS.length][0];
}

function toggleSkeleton(): void {
  skeletonShown.value = !skeletonShown.value;
}

const group = "View";
shortcut({ keys: ["C"], group, label: "Next camera", run: nextCamera });
shortcut({ keys: ["F"], group, label: "Frame everything", run: frameAll });
shortcut({ keys: ["+", "="], group, label: "Zoom in", run: zoomIn, repeats: true });
shortcut({ keys: ["-"], group, label: "Zoom out", run: zoomOut, repeats: true });
shortcut({ keys: ["Q"], group, label: "Turn left", run: () => nudge(NUDGE), repeats: true });
shortcut({ keys: ["E"], group, label: "Turn right", run: () => nudge(-NUDGE), repeats: true });
shortcut({ keys: ["K"], group, label: "Skeleton", run: toggleSkeleton });

/** Drag it to turn the view. A click turns it one notch. */
function TurnPad() {
  const press = (down: PointerEvent) => {
    let last = down;
    drag(down, {
      move(event) {
        const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
        view.value?.turnCamera(-1.5 * x * TURN, y * TURN);
        last = event;
      },
      end: (dragged) => dragged || nudge(-2 * NUDGE),
    });
  };
  const key = (event: KeyboardEvent) => {
    const turn = event.key === "Enter" ? ARROWS.ArrowRight : ARROWS[event.key];
    if (!turn) return;
    event.preventDefault();
    nudge(...turn);
  };
  return (
    <button
      type="button"
      class="button bare turn-pad"
      aria-label="Turn the view"
      title="Drag to turn the view, or use the arrow keys. Right-drag on the stage turns it too; with Shift, that slides it."
      onPointerDown={press}
      onKeyDown={key}
    >
      <Icon path={ROUND} />
    </button>
  );
}

export function CameraBar() {
  if (!view.value) return null;
  return (
    <section class="camera-bar card" aria-label="View">
      <Choice
        label="Camera"
        value={cameraMode.value}
        options={CAMERAS}
        onChange={(mode) => (cameraMode.value = mode)}
      />
      <div>
        <TurnPad />
        <Button label="Zoom out" tip="Zoom out (-)" icon={LENS} bare onClick={zoomOut} />
        <Button
          label="Zoom in"
          tip="Zoom in (+)"
          icon={`${LENS}M10.5 7.8v5.4`}
          bare
          onClick={zoomIn}
        />
        <Button
          label="Frame everything"
          tip="Frame everything (F)"
          icon={CORNERS}
          bare
          onClick={frameAll}
        />
        <Button
          label="Skeleton"
          tip="Skeleton (K)"
          icon={BONE}
          bare
          pressed={skeletonShown.value}
          onClick={toggleSkeleton}
        />
      </div>
    </section>
  );
}
