import { phase } from "../tools/layers/recorder";
import { CAMERA, DEVICES, Icon, RECORD, RING } from "../ui/icons";
import { status } from "./commands";
import { KEY_NAMES, latchWords } from "./tracker";
import { activeWand, type WandController, wandActivity } from "./wandController";

const ICONS = [RECORD, CAMERA, RING];
const NAMES = ["Act", "Camera", "Menu"];
const ON_A_PHONE = ["Record", "Camera", "Menu"];

/** What each of the three buttons does just now, and which of them is down. */
function uses({ pose, device }: WandController): [down: number | null, ...words: string[]] {
  const isHeld = pose?.position || pose?.orientation; // as opposed to a stick
  const clutch = isHeld && !device.onStage ? "Hold to shift your hand" : "";
  if (device.kind === "phone") return phoneUses();
  switch (wandActivity.value) {
    case "drawing":
      return [0, "Let go to finish", pose?.position ? clutch : "", "Jump"];
    case "recording":
      return [0, phase.value === "counting" ? "Keep holding" : "Let go to stop", clutch, "Cancel"];
    case "camera":
      return [
        1,
        "",
        `Move to look around${pose?.position ? " · pull to zoom" : isHeld ? " · twist to zoom" : ""}`,
        "",
      ];
    case "menu":
      return [2, "Cancel", "", "Point, and let go"];
    default: {
      const path = pose?.position ? "Hold and walk a path" : "Hold and steer a path";
      const act = status.value.drawing ? path : "Hold to record";
      return [null, act, "Hold to look around", "Hold for tools · tap to recentre"];
    }
  }
}

/** A phone's buttons stay down after a tap, and its menu is on its own screen. */
function phoneUses(): ReturnType<typeof uses> {
  if (wandActivity.value === "camera")
    return [1, "", "Drag or turn to look around · tap to let go", ""];
  if (wandActivity.value) return [0, "Tap again to stop", "", ""];
  const act = status.value.drawing ? "Tap to draw a path" : "Tap to start";
  return [null, act, "Tap to look around", "Tools, play and undo"];
}

export function WandHint() {
  const wand = activeWand.value;
  // A gamepad steers with no button held, and the Draw bar says how.
  if (!wand || (wand.device.kind === "gamepad" && status.value.drawing && !wandActivity.value))
    return null;
  const [down, ...words] = uses(wand);
  if (wand.device.buttons === KEY_NAMES) words[0] = latchWords(status.value.drawing) ?? words[0];
  const { name, kind, buttons = kind === "phone" ? ON_A_PHONE : NAMES } = wand.device;
  return (
    <section class={`wand-hint card ${wandActivity.value ?? ""}`} aria-label="The wand's buttons">
      <p title={name}>
        <Icon path={DEVICES[kind]} />
        <b>{status.value.tool}</b>
      </p>
      {words.map(
        (use, index) =>
          use && (
            <p key={NAMES[index]} class={index === down ? "down" : ""}>
              <Icon path={ICONS[index]} />
              <span>
                <b>{buttons[index]}</b>
                {use}
              </span>
            </p>
          ),
      )}
    </section>
  );
}
