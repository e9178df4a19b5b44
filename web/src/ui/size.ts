import { signal } from "@preact/signals";

const large = matchMedia("(min-width: 2200px) and (min-height: 1150px)");

/** How many times their usual size the controls are. Style sheets have it as `--ui`. */
export const uiScale = signal(1);

function measure(): void {
  uiScale.value = large.matches ? 1.25 : 1;
  document.documentElement.style.setProperty("--ui", `${uiScale.value}`);
}

large.addEventListener("change", measure);
measure();
