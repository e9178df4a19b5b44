/** The page's frame loop. A browser may suspend the window's frames during an XR session. */

const HANDOVER = 250; // ms without an XR frame, after which the window's frames are used again

const listeners = new Set<(now: number) => void>();
let latest = 0;
let lastXrFrame = -Infinity;

/** Calls `listener` every frame with the page's clock in ms. Returns a function to stop. */
export function everyFrame(listener: (now: number) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Runs the listeners for an XR frame. The window's frames are skipped while these keep coming. */
export function runXrFrame(): void {
  lastXrFrame = performance.now();
  run(lastXrFrame);
}

function run(now: number): void {
  latest = Math.max(latest, now);
  for (const listener of listeners) listener(latest);
}

requestAnimationFrame(function loop(now) {
  requestAnimationFrame(loop);
  if (now - lastXrFrame > HANDOVER) run(now);
});
