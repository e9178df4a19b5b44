import { signal } from "@preact/signals";
import { showToast } from "../../core/toasts";
import { controlsOf, LET_GO } from "./controls";
import { GamepadInput } from "./player";

const POLL = 12; // ms; frames can be too far apart to catch a tap

/** Those that are plugged in. A browser shows one only after it has been touched. */
export const gamepads = signal<Array<{ name: string; isStandard: boolean }>>([]);

// Without the standard mapping, no one knows which axis or button is which, so it has no player.
const inputs = new Map<string, GamepadInput | null>();
let timer = 0;

/** Browsers add the driver and the maker's numbers, before the name or after it. */
function nameOf({ id }: Gamepad): string {
  const name = id.replace(/^[\da-f]{1,4}-[\da-f]{1,4}-|\s*\(.*\)\s*$/gi, "").trim();
  return name.slice(0, 60) || "Gamepad";
}

function poll(): void {
  const pads = navigator.getGamepads().filter((pad): pad is Gamepad => !!pad?.connected);
  const found = new Map(pads.map((pad) => [`gamepad ${pad.index} ${pad.id}`, pad]));
  let hasChanged = false;
  for (const [id, input] of inputs) {
    if (found.has(id)) continue;
    input?.lose();
    hasChanged = inputs.delete(id);
  }
  for (const [id, pad] of found) {
    if (!inputs.has(id)) {
      const isStandard = pad.mapping === "standard";
      inputs.set(id, isStandard ? new GamepadInput(id, nameOf(pad), controlsOf(pad)) : null);
      if (!isStandard) showToast(`${nameOf(pad)} has no standard layout here. See Wands for help.`);
      hasChanged = true;
    }
    // Every window that is on show is given the gamepad, and only one should answer.
    inputs.get(id)?.read(document.hasFocus() ? controlsOf(pad) : LET_GO, performance.now());
  }
  if (!hasChanged) return;
  gamepads.value = pads.map((pad) => ({
    name: nameOf(pad),
    isStandard: pad.mapping === "standard",
  }));
  clearInterval(timer);
  if (pads.length) timer = setInterval(poll, POLL);
}

addEventListener("gamepadconnected", poll);
addEventListener("gamepaddisconnected", poll);
