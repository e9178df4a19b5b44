import { limbToPick } from "../files/animalModel";
import { ExportButton } from "../files/ExportButton";
import { FileBar } from "../files/FileBar";
import { WandsButton } from "../input/dialog/WandsButton";
import { WandHint, WandPins } from "../input/WandOverlay";
import { LessonCard, LessonsButton } from "../learn/LessonCard";
import { Survey } from "../learn/survey/Survey";
import { hideToast } from "../lib/toasts";
import { connection } from "../net/socket";
import { SheetButton, Sprites } from "../sprites/Sprites";
import { isAiming } from "../state/cues";
import { removeSelection, select, selection } from "../state/selection";
import { shortcut } from "../state/shortcuts";
import { mode, setWorkspace, type Workspace, workspace } from "../state/store";
import { Timeline } from "../timeline/Timeline";
import { TimelinePanel } from "../timeline/TimelinePanel";
import {
  AnimalNotes,
  AnimalPanel,
  LimbBar,
  LimbPicker,
  ModelChooser,
} from "../tools/animal/AnimalControls";
import { JointEditor } from "../tools/animal/JointEditor";
import { isAdjusting } from "../tools/animal/jointEdits";
import { CuePanel } from "../tools/cues/CuePanel";
import { CuePins } from "../tools/cues/CuePins";
import { History } from "../tools/History";
import { ActBar, ActPins } from "../tools/layers/ActControls";
import { DrawBar } from "../tools/path/DrawBar";
import { PathPanel } from "../tools/path/PathPanel";
import { PathPins } from "../tools/path/PathPins";
import { stopDrawing } from "../tools/path/pointerInput";
import { GroundPanel } from "../tools/scene/GroundPanel";
import { RoomBar, RoomHandles, RoomPanel } from "../tools/scene/RoomControls";
import { chooseMode, Toolbar } from "../tools/Toolbar";
import { Choice } from "../ui/controls";
import { Confirm } from "../ui/Dialog";
import logo from "../ui/logo.svg?inline";
import { Toast } from "../ui/messages";
import { CameraBar } from "../viewport/camera/CameraBar";
import { Viewport } from "../viewport/Viewport";
import { CompileProgress } from "./CompileProgress";
import { HelpButton } from "./help/Help";

/** What each mode pins to the stage, and what it shows at the stage's foot. */
const MODES = {
  draw: [PathPins, DrawBar],
  act: [ActPins, ActBar],
  room: [RoomHandles, RoomBar],
  animal: [LimbPicker, LimbBar],
} as const;

const WORKSPACES = [
  ["animate", "Animate", "Draw paths and act"],
  ["sprites", "Sprites", "Twelve poses for a game"],
] as const;

function changeWorkspace(next: Workspace): void {
  if (next === workspace.value) return;
  if (mode.value === "act") chooseMode("draw"); // which ends any recording, and keeps it
  hideToast();
  setWorkspace(next);
}

export function App() {
  const isAnimating = workspace.value === "animate";
  const [Pins, Bar] = MODES[mode.value];
  return (
    <div class={`app in-${workspace.value} mode-${mode.value}`}>
      <header class="top">
        <img src={logo} alt="" width={28} height={28} />
        <h1>Purrform</h1>
        <Choice
          label="View"
          value={workspace.value}
          options={WORKSPACES}
          onChange={changeWorkspace}
        />
        {isAnimating && <FileBar />}
        <span class="spacer" />
        {isAnimating ? (
          <>
            <History />
            <hr />
            <WandsButton />
            <LessonsButton />
            <Survey />
            <HelpButton />
            <ExportButton />
          </>
        ) : (
          <SheetButton />
        )}
      </header>
      <ConnectionOverlay />
      <Confirm />
      <ModelChooser />
      {!isAnimating && <Sprites />}
      <Toolbar />
      <main class="stage">
        <JointEditor />
        <Viewport />
        <div class="pins">
          <Pins />
          <CuePins />
          <WandPins />
        </div>
        <div class="corner left">
          <LessonCard />
          <AnimalNotes />
          <CompileProgress />
        </div>
        <div class="corner right">
          <CameraBar />
          <PathPanel />
          <CuePanel />
          <TimelinePanel />
          <RoomPanel />
          <GroundPanel />
          <AnimalPanel />
        </div>
        <div class="foot">
          {isAnimating && <Toast />}
          <WandHint />
          <Bar />
        </div>
      </main>
      <Timeline />
    </div>
  );
}

const WAITS = {
  starting: ["Waking up…", ""],
  compiling: ["Waking up…", "The cache folder cannot be written, so each start is slow."],
  lost: [
    "The studio has stopped answering",
    "Your work is kept. If the studio was closed, start it again and use its new link: it will offer your take back.",
  ],
};

/** Covers the studio while there is no server to work with. */
function ConnectionOverlay() {
  if (connection.value === "ready") return null;
  const [title, detail] = WAITS[connection.value];
  return (
    <div class={`connection-overlay ${connection.value}`} role="status">
      <div class="card">
        <img src={logo} alt="" width={56} height={56} />
        <h2>{title}</h2>
        <p class="soft">{detail}</p>
      </div>
    </div>
  );
}

shortcut({
  keys: ["Delete", "Backspace"],
  group: "Take",
  label: "Delete what is selected",
  run: removeSelection,
});
shortcut({
  keys: ["Escape"],
  group: "Take",
  label: "Drop the line, the selection or the tool",
  run() {
    if (stopDrawing(false)) return;
    if (limbToPick.value) limbToPick.value = null;
    else if (isAdjusting.value) isAdjusting.value = false;
    else if (isAiming.value) isAiming.value = false;
    else if (selection.value) select(null);
    else chooseMode("draw");
  },
});
