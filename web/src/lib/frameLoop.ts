/** The page's frames. A browser may stop the window's while a headset is showing. */

const HANDOVER = 250; // ms without a headset's frame, after which the window's count again

const listeners = new Set<(now: number) => void>();
let latest = 0;
let lastXrFrame = -Infinity;

/** Call `listener` for each frame, with the page's clock in ms. Returns its undoing. */
export function everyFrame(listener: (now: number) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Run a headset's frame. While they keep coming, the window's are left out. */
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
