import { render } from "preact";
import { App } from "./app/App";
import { connect } from "./net/socket";
import { startPlayback } from "./state/playback";
import { listenForShortcuts } from "./state/shortcuts";

// Every style sheet is listed here, so that the order of the cascade is explicit.
import "./ui/theme.css";
import "./ui/controls.css";
import "./tools/layers/layers.css";
import "./tools/animal/animal.css";
import "./tools/path/path.css";
import "./tools/cues/cues.css";
import "./files/files.css";
import "./files/export.css";
import "./app/help/help.css";
import "./learn/survey/survey.css";
import "./learn/lessons/lessons.css";
import "./tools/scene/scene.css";
import "./sprites/clock.css";
import "./sprites/sprites.css";
import "./timeline/timeline.css";
import "./timeline/lanes.css";
import "./timeline/bar.css";
import "./timeline/cues.css";
import "./viewport/viewport.css";
import "./input/input.css";
import "./input/dialog/dialog.css";
import "./app/app.css";
import "./tools/animal/joints.css";

startPlayback();
listenForShortcuts();
connect();
render(<App />, document.getElementById("app") as HTMLElement);
