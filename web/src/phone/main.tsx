// The phone's page. It imports nothing of the studio's stage or store, so that it stays small.

import { effect } from "@preact/signals";
import { render } from "preact";
import { startLink } from "./link";
import { startAiming } from "./orientation";
import { Pair } from "./Pair";
import { key, startPairing } from "./pairing";
import { Remote } from "./Remote";
import { startWand } from "./wand";
import "../ui/theme.css";
import "../ui/controls.css";
import "./phone.css";
import "./controls.css";

/** Holds a wake lock, as a dark screen stops the sensors. Hiding the page releases the lock. */
function keepAwake(): void {
  let lock: Promise<WakeLockSentinel | null> | undefined;
  const renew = () => {
    lock?.then((held) => held?.release());
    const wanted = key.value && !document.hidden;
    lock = wanted ? navigator.wakeLock?.request("screen").catch(() => null) : undefined;
  };
  effect(renew);
  document.addEventListener("visibilitychange", renew);
  addEventListener("click", renew, { once: true }); // Safari may want a tap first
}

function Page() {
  return key.value ? <Remote /> : <Pair />;
}

startPairing();
startLink();
startWand();
startAiming();
keepAwake();
render(<Page />, document.getElementById("app") as HTMLElement);
