import { computed, signal } from "@preact/signals";
import { everyFrame } from "../core/frames";
import { type LivePath, livePath, startLivePath } from "./steering";

/** Seconds of standing that end a path. */
export const IDLE_TIMEOUT = 4;

export type Driver = "keys" | "gamepad";

const lastDriven = signal<{ by: Driver; path: LivePath } | null>(null);

/** Who is steering with no button held. Such a path begins with a push, and ends with a rest. */
export const driver = computed(() =>
  lastDriven.value && lastDriven.value.path === livePath.value ? lastDriven.value.by : null,
);

/** The path that a driver is steering. With `begins`, one is begun if it can be. */
export function pathDrivenBy(by: Driver, begins = false): LivePath | null {
  const path = begins && startLivePath("stick");
  if (path) lastDriven.value = { by, path };
  return driver.value === by ? livePath.value : null;
}

everyFrame(() => {
  const path = livePath.value;
  if (driver.value && path && path.stillFor >= IDLE_TIMEOUT) path.finish();
});
