import { ActBar } from "../acting/ActBar";
import { ActPins } from "../acting/ActPins";
import { DrawBar } from "../paths/DrawBar";
import { PathPins } from "../paths/PathPins";
import { PathPanel } from "../paths/panels";
import { History } from "./History";
import "./keys";
import { mode } from "../core/store";
import { ExportButton, FileBar } from "../files/FileBar";
import { HelpButton } from "../help/Help";
import { LessonCard, LessonsButton } from "../lessons/Lessons";
import { RoomBar, RoomHandles, RoomPanel } from "../room/Room";
import { TimelinePanel } from "../timeline/panels";
import { Timeline } from "../timeline/Timeline";
import logo from "../ui/logo.svg";
import { CameraBar } from "../view/CameraBar";
import { Viewport } from "../view/Viewport";
import { Rail } from "./Rail";
import { Curtain, Toast } from "./Status";
import "./app.css";

/** What each mode pins to the stage, and what it shows at the stage's foot. */
const MODES = {
  draw: [PathPins, DrawBar],
  act: [ActPins, ActBar],
  room: [RoomHandles, RoomBar],
} as const;

export function App() {
  const [Pins, Bar] = MODES[mode.value];
  return (
    <div class="app">
      <header class="top">
        <img src={logo} alt="" width={28} height={28} />
        <h1>Purrform</h1>
        <FileBar />
        <span class="spacer" />
        <History />
        <hr />
        <LessonsButton />
        <HelpButton />
        <ExportButton />
      </header>
      <Curtain />
      <Rail />
      <main class="stage">
        <Viewport />
        <div class="pins">
          <Pins />
        </div>
        <div class="corner left">
          <LessonCard />
        </div>
        <div class="corner right">
          <CameraBar />
          <PathPanel />
          <TimelinePanel />
          <RoomPanel />
        </div>
        <div class="foot">
          <Bar />
        </div>
        <Toast />
      </main>
      <Timeline />
    </div>
  );
}
