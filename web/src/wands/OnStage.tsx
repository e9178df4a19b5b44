import { useLayoutEffect, useRef } from "preact/hooks";
import { phase } from "../acting/performer";
import { everyFrame } from "../core/frames";
import { Icon } from "../ui/icons";
import { type Point, type View, view } from "../view/view";
import { status } from "./commands";
import { CAMERA, DEVICES, RECORD, RING } from "./icons";
import { Menu } from "./Menu";
import { aimOf, tipOf } from "./sight";
import { doing, inHand, type Wielder } from "./wielder";
import "./stage.css";

const LENGTH = 92; // px
const HELD: Point = { x: 0.34, y: 0.5 }; // a wand that points ahead is seen from over the shoulder

addEventListener("pointerdown", ({ target }) => {
  if (target === view.value?.canvas && !doing.value) inHand.value = null;
});

export function WandPins() {
  const [stage, wand] = [view.value, inHand.value];
  return (
    <>
      {stage && wand && <LiveWand stage={stage} wand={wand} />}
      <Menu />
    </>
  );
}

function LiveWand({ stage, wand }: { stage: View; wand: Wielder }) {
  const [stick, drop] = [useRef<SVGGElement>(null), useRef<SVGPathElement>(null)];
  useLayoutEffect(
    () =>
      everyFrame(() => {
        const sight = tipOf(wand, stage);
        const tip = sight && stage.project(sight.tip);
        const foot = sight?.ground && stage.project(sight.ground);
        const ring = foot ? `M${foot.x - 11} ${foot.y}a11 5 0 1 0 22 0a11 5 0 1 0-22 0` : "";
        drop.current?.setAttribute("d", tip && foot ? `${ring}m11 0L${tip.x} ${tip.y}` : "");
        stick.current?.setAttribute("visibility", tip ? "visible" : "hidden");
        if (!tip) return;
        const [across, up] = aimOf(wand);
        const [x, y] = [HELD.x - across, HELD.y + up];
        const degrees = (Math.atan2(y, x) * 180) / Math.PI;
        stick.current?.setAttribute("transform", `translate(${tip.x} ${tip.y}) rotate(${degrees})`);
        const shown = Math.min(Math.max(Math.hypot(x, y), 0.45), 1);
        stick.current?.firstElementChild?.setAttribute("transform", `scale(${shown} 1)`);
      }),
    [stage, wand, stick, drop],
  );
  return (
    <svg class={`live-wand ${doing.value ?? ""}`} aria-hidden="true">
      <path ref={drop} class="drop" />
      <g ref={stick} visibility="hidden">
        <g>
          <path class="stick" d={`M0-2L${LENGTH}-4.5a5 4.5 0 0 1 0 9L0 2z`} />
          <path
            class="grip"
            d={`M${0.62 * LENGTH}-3.5L${LENGTH}-4.5a5 4.5 0 0 1 0 9L${0.62 * LENGTH} 3.5z`}
          />
        </g>
        <circle class="glow" r={13} />
        <circle class="tip" r={6.5} />
      </g>
    </svg>
  );
}

const ICONS = [RECORD, CAMERA, RING];
const NAMES = ["Act", "Camera", "Menu"];
const ON_A_PHONE = ["Record", "Camera", "Menu"];

/** What each of the three buttons does just now, and which of them is down. */
function uses({ pose, device }: Wielder): [down: number | null, ...words: string[]] {
  const isHeld = pose?.position || pose?.orientation; // rather than being a stick
  const clutch = isHeld && !device.onStage ? "Hold to shift your hand" : "";
  if (device.kind === "phone") return phoneUses();
  switch (doing.value) {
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
  if (doing.value === "camera") return [1, "", "Drag or turn to look around · tap to let go", ""];
  if (doing.value) return [0, "Tap again to stop", "", ""];
  const act = status.value.drawing ? "Tap to draw a path" : "Tap to start";
  return [null, act, "Tap to look around", "Tools, play and undo"];
}

export function WandHint() {
  const wand = inHand.value;
  // A gamepad steers with no button held, and the Draw bar says how.
  if (!wand || (wand.device.kind === "gamepad" && status.value.drawing && !doing.value))
    return null;
  const [down, ...words] = uses(wand);
  const { name, kind, buttons = kind === "phone" ? ON_A_PHONE : NAMES } = wand.device;
  return (
    <section class={`wand-hint card ${doing.value ?? ""}`} aria-label="The wand's buttons">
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
