import { computed, signal } from "@preact/signals";
import { everyFrame } from "../core/frames";
import { type Steering, startSteering, steering } from "./steering";

/** Seconds of standing that end a path. */
export const PATIENCE = 4;

export type Driver = "keys" | "gamepad";

const latest = signal<{ by: Driver; path: Steering } | null>(null);

/** Who is steering with no button held. Such a path begins with a push, and ends with a rest. */
export const driver = computed(() =>
  latest.value && latest.value.path === steering.value ? latest.value.by : null,
);

/** The path that a driver is steering. With `begins`, one is begun if it can be. */
export function driven(by: Driver, begins = false): Steering | null {
  const path = begins && startSteering("stick");
  if (path) latest.value = { by, path };
  return driver.value === by ? steering.value : null;
}

everyFrame(() => {
  const path = steering.value;
  if (driver.value && path && path.stillFor >= PATIENCE) path.finish();
});
