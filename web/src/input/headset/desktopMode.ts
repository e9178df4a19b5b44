import { Color, type Group, LinearSRGBColorSpace, Scene } from "three";
import type { WandStatus } from "../../net/protocol";
import type { Wand } from "../connections";
import { faceButtons, readingOf } from "./controllers";
import { COLOURS, dispose, type Hints, Hud, type News } from "./hud";
import type { XrFrame, XrMode } from "./session";

const BACKDROP = new Color().setStyle(COLOURS.line, LinearSRGBColorSpace);

/**
 * The controller as a wand for a stage that is on a screen. WebXR gives poses only to a page that
 * draws in the headset, so this shows the wand and its hints. It knows nothing of the take.
 */
export class DesktopMode implements XrMode {
  private readonly hud = new Hud();
  private readonly scene = new Scene();
  private wasRecording = false;

  /** `status` is null while the studio cannot be reached. */
  constructor(
    room: Group,
    private readonly wand: Wand,
    private readonly status: () => WandStatus | null,
    private readonly onFrame?: () => void,
  ) {
    this.scene.add(room.add(this.hud));
  }

  frame(moment: XrFrame): void {
    const { controllers, renderer, camera, stamp, isSeeThrough } = moment;
    const { wand, isLost } = controllers;
    if (wand) this.wand.read(readingOf(wand, stamp));
    else if (isLost) this.wand.lost();
    this.onFrame?.();

    const status = this.status();
    const isRecording = !!status?.recording;
    if (isRecording !== this.wasRecording) controllers.pulse(0.5);
    this.wasRecording = isRecording;
    const rows: Hints["rows"] | null = wand &&
      status && [
        ["Trigger", status.act],
        ["Grip", "Move the camera"],
        [faceButtons(wand).menu, "Menu, on the screen"],
      ];
    const news: News | null = status
      ? (isRecording && { text: `● ${status.tool}`, look: "recording" }) || null
      : { text: "Waiting for the studio…", look: "plain" };
    this.hud.show(moment, status && rows && { title: status.tool, rows }, news, null);
    renderer.setClearColor(isSeeThrough ? 0 : BACKDROP, isSeeThrough ? 0 : 1);
    renderer.clear();
    renderer.render(this.scene, camera);
  }

  interrupt(): void {
    this.wand.lost();
  }

  end(): void {
    this.wand.close();
    dispose(this.hud);
  }
}
