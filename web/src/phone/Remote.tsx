import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { CAMERA, CENTRE, CLOSE, Icon } from "../ui/icons";
import logo from "../ui/logo.svg";
import { HoldKey, Key, Pad } from "./controls";
import { command, link, name, status } from "./link";
import { aimState, askToAim, toggleAiming } from "./orientation";
import { secureLink, unpair } from "./pairing";
import { act, camera, jump } from "./wand";
import { canTrack, headset, isTracking, startXrController, toggleTracking, trouble } from "./xr";

const MENU = "M4.5 4.5h6v6h-6zM13.5 4.5h6v6h-6zM4.5 13.5h6v6h-6zM13.5 13.5h6v6h-6z";
const JUMP = "M3.5 19C6 3 17 3 19.5 18M16 15l3.5 3.5 2.5-4";
const LINKS = { joining: "Connecting…", live: "Connected", lost: "Reconnecting…" };

export function Remote() {
  const [hasMenu, setMenu] = useState(false);
  const studio = link.value === "live" ? status.value : null;
  const idle = !studio;
  const tool = status.value?.commands.find(({ on }) => on);
  const looks = `${studio?.recording ? "recording" : ""} ${isTracking.value ? "tracking" : ""}`;
  return (
    <main class={`remote ${looks}`} onContextMenu={(event) => event.preventDefault()}>
      <header>
        <span class="badge">
          {tool ? <Icon path={tool.icon} size={30} /> : <img src={logo} alt="" width="32" />}
        </span>
        <div>
          <h1>{status.value?.tool ?? "Purrform"}</h1>
          <p role="status" class={link.value}>
            {studio?.recording ? "Recording" : LINKS[link.value]}
          </p>
        </div>
        {["on", "off"].includes(aimState.value) && !isTracking.value && (
          <Switch label="Aim" on={aimState.value === "on"} onClick={toggleAiming} />
        )}
        {canTrack.value && <Switch label="Walk" on={isTracking.value} onClick={toggleTracking} />}
        {headset.value && !isTracking.value && (
          <Switch label="Controller" on={false} onClick={startXrController} />
        )}
      </header>
      <Notice />
      <p class="advice soft">{studio && advice(studio.drawing)}</p>
      <Pad hint={padHint()} />
      <div class="keys">
        <HoldKey look="key" down={camera} latches disabled={idle}>
          <Icon path={CAMERA} size={26} />
          Camera
        </HoldKey>
        <HoldKey look="big" down={act} latches disabled={idle}>
          <b />
          {act.value ? "Stop" : "Record"}
        </HoldKey>
        <HoldKey look="key" down={jump} disabled={!studio?.drawing}>
          <Icon path={JUMP} size={26} />
          Jump
        </HoldKey>
        <Key label="Menu" icon={MENU} disabled={act.value} onClick={() => setMenu(true)} />
        <Key label="Recentre" icon={CENTRE} disabled={idle} onClick={() => command("recentre")} />
      </div>
      {hasMenu && <Menu onClose={() => setMenu(false)} />}
    </main>
  );
}

function Switch({ label, on, onClick }: { label: string; on: boolean; onClick: () => void }) {
  return (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-checked={on}
      disabled={act.value}
      onClick={onClick}
    >
      <i />
      {label}
    </button>
  );
}

function padHint(): string | null {
  if (camera.value) return "Orbit";
  if (status.value?.drawing === false) return "Pull";
  return isTracking.value ? "" : null; // a path that is walked is not steered
}

function advice(isDrawing: boolean): string {
  if (camera.value) return "Look around, then tap Camera again.";
  if (isDrawing && isTracking.value) {
    return act.value ? "Walk the path. Draw a W in the air to jump." : "Tap Record, then walk.";
  }
  if (isDrawing) {
    if (!act.value) return "Tap Record, then steer on the pad.";
    return aimState.value === "on" ? "Flick the phone up to jump." : "Push further to go faster.";
  }
  const turning = aimState.value === "on" ? "Turn the phone or drag" : "Drag";
  const how = isTracking.value ? "Move the phone" : `${turning} on the pad`;
  return act.value ? `${how}.` : `${how} to try it, then tap Record.`;
}

const TOUCH = "The touch pad works without it.";

/** Shows the most urgent problem, and what to do about it. */
function Notice() {
  const words = notice();
  return (
    <p class="notice" role="alert" hidden={!words}>
      {words}
    </p>
  );
}

function notice(): ComponentChildren {
  if (link.value === "lost") {
    return "The studio is out of reach. What you recorded is kept, and this page keeps trying.";
  }
  if (link.value === "live" && !status.value) return "Open the studio's page on the computer.";
  if (trouble.value || isTracking.value) return trouble.value;
  if (headset.value) return "Turn on Controller to perform with it, and watch the computer.";
  switch (aimState.value) {
    case "insecure":
      return (
        <>
          This page is on plain HTTP, where browsers withhold motion. {TOUCH}{" "}
          <a href={secureLink()}>Open the secure page</a>
        </>
      );
    case "ask":
      return (
        <>
          <span>Aim by turning the phone?</span>
          <button type="button" class="button primary" onClick={askToAim}>
            Allow motion
          </button>
        </>
      );
    case "denied":
      return `Permission for motion was denied. ${TOUCH} To aim, allow motion sensors for this site, or restart Safari.`;
    case "none":
      return `This device reports no motion. ${TOUCH}`;
    default:
      return null;
  }
}

/** The radial menu as a bottom sheet. A <dialog> would lie outside the AR overlay. */
function Menu({ onClose }: { onClose: () => void }) {
  const choose = (id: string) => {
    command(id);
    onClose();
  };
  const entries = status.value?.commands.filter(({ id }) => id !== "recentre"); // it has a button
  return (
    <div
      class="backdrop"
      onPointerDown={(event) => event.target === event.currentTarget && onClose()}
    >
      <section class="sheet" aria-label="Menu">
        <p class="soft">
          Paired as {name.value || "a wand"}
          <button type="button" class="button plain" onClick={unpair}>
            Unpair
          </button>
        </p>
        {entries?.map(({ id, label, icon, on, enabled }) => (
          <Key
            key={id}
            {...{ label, icon }}
            pressed={on}
            disabled={!enabled}
            onClick={() => choose(id)}
          />
        ))}
        <button type="button" class="button" onClick={onClose}>
          <Icon path={CLOSE} />
          Close
        </button>
      </section>
    </div>
  );
}
