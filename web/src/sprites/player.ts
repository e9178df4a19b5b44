import { computed, signal } from "@preact/signals";
import { type Activity, type Scene, scene, shown } from "./store";

const DAY = 48; // seconds that a whole day takes to play

function now(): number {
  const date = new Date();
  return date.getHours() + date.getMinutes() / 60;
}

/** Hours since midnight. */
export const hour = signal(now());
export const clockMode = signal<"now" | "day" | "held">("now");
export const chosen = signal<Activity | "auto">("auto");
export const player = signal<{ pose: number; activity: Activity }>({ pose: 0, activity: "walk" });

export const minute = computed(() => Math.floor(hour.value * 60 + 1e-6));
export const clockTime = computed(() =>
  [Math.floor(minute.value / 60), minute.value % 60].map((n) => `${n}`.padStart(2, "0")).join(":"),
);
export const wanted = computed(() => {
  if (chosen.value !== "auto") return chosen.value;
  return scene.value?.routine.findLast(([start]) => start <= hour.value)?.[1] ?? "walk";
});

/** As Player.advance does: cycles that share a pose change there, and others cut. */
function advance({ cycles }: Scene, next: Activity, isDue: boolean): boolean {
  const { pose, activity } = player.value;
  if (!cycles[activity].some((each) => cycles[next].includes(each))) {
    player.value = { pose: cycles[next][0], activity: next };
    return true;
  }
  if (!isDue) return false;
  const playing = cycles[next].includes(pose) ? next : activity;
  const poses = cycles[playing];
  player.value = { pose: poses[(poses.indexOf(pose) + 1) % poses.length], activity: playing };
  return true;
}

/** Runs the clock. Returns a function to stop. */
export function startClock(): () => void {
  let [last, held] = [performance.now(), 0];
  let request = requestAnimationFrame(function tick(clock) {
    request = requestAnimationFrame(tick);
    const seconds = Math.min(Math.max(clock - last, 0) / 1000, 0.25);
    last = clock;
    if (clockMode.value === "now") hour.value = now();
    if (clockMode.value === "day") hour.value = (hour.value + (24 * seconds) / DAY) % 24;
    const hold = shown.value?.poses?.seconds[player.value.activity];
    if (!scene.value || !hold) return;
    held += seconds;
    if (advance(scene.value, wanted.value, held >= hold)) held = held >= hold ? held % hold : 0;
  });
  return () => cancelAnimationFrame(request);
}
