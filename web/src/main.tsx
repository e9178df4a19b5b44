import "./ui/theme.css";
import { render } from "preact";
import { App } from "./app/App";
import { connect } from "./core/connection";
import { startPlayback } from "./core/playback";
import { listenForShortcuts } from "./core/shortcuts";

startPlayback();
listenForShortcuts();
connect();
render(<App />, document.getElementById("app") as HTMLElement);
