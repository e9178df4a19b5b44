import { useState } from "preact/hooks";
import { Icon } from "../ui/icons";
import logo from "../ui/logo.svg";
import { CAMERA, CENTRE } from "../wands/icons";
import { aimState, toggleAiming } from "./aiming";
import { headset, startXrController } from "./headset";
import { HoldKey, Key } from "./Keys";
import { command, link, status } from "./link";
import { Menu } from "./Menu";
import { Notice } from "./Notice";
import { Pad } from "./Pad";
import { canTrack, isTracking, toggleTracking } from "./tracking";
import { act, camera, jump } from "./wand";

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
