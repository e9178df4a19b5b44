import { ActBar } from "../acting/ActBar";
import { ActPins } from "../acting/ActPins";
import { AnimalNotes } from "../casting/AnimalNews";
import { AnimalPanel } from "../casting/AnimalPanel";
import { LimbBar, LimbPicker } from "../casting/Limbs";
import { DrawBar } from "../paths/DrawBar";
import { PathPins } from "../paths/PathPins";
import { PathPanel } from "../paths/panels";
import { History } from "./History";
import "./keys";
import { mode } from "../core/store";
import { hideToast } from "../core/toasts";
import { setWorkspace, type Workspace, workspace } from "../core/workspace";
import { Confirm } from "../files/Confirm";
import { ExportButton, FileBar } from "../files/FileBar";
import { HelpButton } from "../help/Help";
import { LessonCard, LessonsButton } from "../lessons/Lessons";
import { RoomBar, RoomHandles, RoomPanel } from "../room/Room";
import { SheetButton, Sprites } from "../sprites/Sprites";
import { Survey } from "../survey/Survey";
import { TimelinePanel } from "../timeline/panels";
import { Timeline } from "../timeline/Timeline";
import { Choice } from "../ui/controls";
import logo from "../ui/logo.svg";
import { CameraBar } from "../view/CameraBar";
import { Viewport } from "../view/Viewport";
import { WandHint } from "../wands/Hint";
import { WandPins } from "../wands/OnStage";
import { WandsButton } from "../wands/Wands";
import { chooseMode, Toolbar } from "./Rail";
import { ConnectionOverlay, Toast } from "./Status";
import "./app.css";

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
      {!isAnimating && <Sprites />}
      <Toolbar />
      <main class="stage">
        <Viewport />
        <div class="pins">
          <Pins />
          <WandPins />
        </div>
        <div class="corner left">
          <LessonCard />
          <AnimalNotes />
        </div>
        <div class="corner right">
          <CameraBar />
          <PathPanel />
          <TimelinePanel />
          <RoomPanel />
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
