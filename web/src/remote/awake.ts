import { effect } from "@preact/signals";
import { key } from "./pairing";

/** A dark screen stops the sensors. The lock goes whenever the page is hidden, so it is retaken. */
export function keepAwake(): void {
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
