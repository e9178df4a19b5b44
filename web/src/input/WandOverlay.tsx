import { useLayoutEffect, useRef } from "preact/hooks";
import { everyFrame } from "../lib/frameLoop";
import { add, clamp, type Point, rotateY, ZERO } from "../lib/math";
import type { Vec3 } from "../net/protocol";
import { animal, mode } from "../state/store";
import { phase } from "../tools/layers/recorder";
import { livePathStart } from "../tools/path/livePath";
import { CAMERA, DEVICES, Icon, RECORD, RING } from "../ui/icons";
import { type View, view } from "../viewport/view";
import { menu } from "./buttonActions";
import { commands, status } from "./commands";
import { forwardOf, roomToStage, screenAxesOf } from "./motion";
import { KEY_NAMES, latchWords } from "./tracker";
import { activeWand, type WandController, wandActivity } from "./wandController";

const LENGTH = 92; // px
const HELD: Point = { x: 0.34, y: 0.5 }; // the on-screen direction of a wand that points ahead

addEventListener("pointerdown", ({ target }) => {
  if (target === view.value?.canvas && !wandActivity.value) activeWand.value = null;
});

export function WandPins() {
  const [stage, wand] = [view.value, activeWand.value];
  return (
    <>
      {stage && wand && <LiveWand stage={stage} wand={wand} />}
      <RadialMenu />
    </>
  );
}

function LiveWand({ stage, wand }: { stage: View; wand: WandController }) {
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
        const shown = clamp(Math.hypot(x, y), 0.45, 1);
        stick.current?.firstElementChild?.setAttribute("transform", `scale(${shown} 1)`);
      }),
    [stage, wand, stick, drop],
  );
  return (
    <svg class={`live-wand ${wandActivity.value ?? ""}`} aria-hidden="true">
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

const HOVER = 3.2; // hip heights over the floor at which a wand leads the animal

/** Where to show a wand's tip on the stage, and the floor that it leads the animal over. */
function tipOf(wand: WandController, stage: View): { tip: Vec3; ground?: Vec3 } | null {
  const { pose, partDrag, pathDrag, idle, device } = wand;
  if (!pose || !animal.value || device.onStage) return null;
  if (mode.value === "act") {
    const manipulator = partDrag?.hasPart ? partDrag.recorder.manipulator : null;
    return manipulator?.isReady && manipulator.wandPull ? { tip: manipulator.target() } : null;
  }
  // A stick steers the animal directly, so it has no tip to show.
  if (mode.value !== "draw" || !pose.position) return null;
  const start = livePathStart().ground;
  const strayed = roomToStage(idle?.motion.move ?? ZERO, screenAxesOf(stage));
  const [x, up, z] = pathDrag?.tip ?? add(start, strayed);
  const height = Math.max(HOVER * animal.value.hip_height + up, 0);
  return { tip: [x, height, z], ground: [x, pathDrag ? 0 : start[1], z] };
}

/** The wand's direction in the performer's axes: right, up and back. */
function aimOf({ pose, heading }: WandController): Vec3 {
  return pose?.orientation ? rotateY(forwardOf(pose.orientation), -heading) : [0, 0, -1];
}

// The menu's radii, in px.
const [INNER, OUTER, LABELS] = [58, 152, 107];
const CORNER = 5; // px; a stroke of this radius rounds each entry's corners
const GAP = 2;

function polar(radius: number, angle: number): [number, number] {
  return [radius * Math.sin(angle), -radius * Math.cos(angle)];
}

function wedge(middle: number, width: number): string {
  const edge = (radius: number, side: number) =>
    polar(radius, middle + side * (width / 2 - (CORNER + GAP) / radius)).join(" ");
  const [near, far] = [INNER + CORNER, OUTER - CORNER];
  return `M${edge(far, -1)}A${far} ${far} 0 0 1 ${edge(far, 1)}L${edge(near, 1)}A${near} ${near} 0 0 0 ${edge(near, -1)}z`;
}

/** The radial menu, while a wand holds it open. */
function RadialMenu() {
  if (!menu.value) return null;
  const { chosen, at: hand } = menu.value;
  const width = (2 * Math.PI) / commands.value.length;
  const reach = Math.min(Math.hypot(...hand), 1);
  const [x, y] = polar(reach * (INNER - 8), Math.atan2(...hand));
  const entries = commands.value.map((each, index) => ({
    ...each,
    angle: index * width,
    look: `${index === chosen ? "chosen" : ""} ${each.on ? "on" : ""} ${each.enabled ? "" : "off"}`,
  }));
  return (
    <div class="wand-menu" role="menu" aria-label="Wand menu">
      <svg viewBox="-160 -160 320 320" aria-hidden="true">
        {entries.map(({ id, angle, look }) => (
          <path key={id} class={look} d={wedge(angle, width)} stroke-width={2 * CORNER} />
        ))}
        <circle cx={x} cy={y} r={6} />
      </svg>
      {entries.map(({ id, label, icon, enabled, angle, look }, index) => (
        <div
          key={id}
          class={look}
          role="menuitem"
          tabIndex={-1}
          aria-current={index === chosen}
          aria-disabled={!enabled}
          style={{
            translate: polar(LABELS, angle)
              .map((px) => `calc(${px}px - 50%)`)
              .join(" "),
          }}
        >
          <Icon path={icon} size={24} />
          {label}
        </div>
      ))}
    </div>
  );
}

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
