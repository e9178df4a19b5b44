import type { ComponentChildren } from "preact";
import { aimState, askToAim } from "./aiming";
import { headset } from "./headset";
import { link, status } from "./link";
import { secureLink } from "./pairing";
import { isTracking, trouble } from "./tracking";

const TOUCH = "The touch pad works without it.";

/** The most pressing thing that stands in the way, and what to do about it. */
export function Notice() {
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
