import { mode } from "../core/store";
import { ExportButton, FileBar } from "../files/FileBar";
import { HelpButton } from "../help/Help";
import { LessonCard, LessonsButton } from "../lessons/Lessons";
import { RoomBar, RoomHandles, RoomPanel } from "../room/Room";
import { TimelinePanel } from "../timeline/panels";
import { Timeline } from "../timeline/Timeline";
import { Button } from "../ui/controls";
import logo from "../ui/logo.svg";
import { CameraBar } from "../view/CameraBar";
import { Viewport } from "../view/Viewport";
import "./app.css";

export function App() {
  return (
    <div class="app">
      <header class="top">
        <img src={logo} alt="" width={28} height={28} />
        <h1>Purrform</h1>
        <FileBar />
        <span class="spacer" />
        <LessonsButton />
        <HelpButton />
        <ExportButton />
      </header>
      <nav class="rail" aria-label="Tools">
        <Button label="Room" onClick={() => (mode.value = "room")} />
      </nav>
      <main class="stage">
        <Viewport />
        <div class="pins">{mode.value === "room" && <RoomHandles />}</div>
        <div class="corner left">
          <LessonCard />
        </div>
        <div class="corner right">
          <CameraBar />
          <TimelinePanel />
          <RoomPanel />
        </div>
        <div class="foot">{mode.value === "room" && <RoomBar />}</div>
      </main>
      <Timeline />
    </div>
  );
}
