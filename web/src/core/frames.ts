/** The page's frames. A browser may stop the window's while a headset is showing. */

const listeners = new Set<(now: number) => void>();
let isLent = false;
let latest = 0;

/** Call `listener` for each frame, with the page's clock in ms. Returns its undoing. */
export function everyFrame(listener: (now: number) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** While they are lent, frames come only from `runFrame`. */
export function lendFrames(lent: boolean): void {
  isLent = lent;
}

export function runFrame(now: number): void {
  // The window stamps a frame with its start, which may be before a headset's last one.
  latest = Math.max(latest, now);
  for (const listener of listeners) listener(latest);
}

requestAnimationFrame(function loop(now) {
  requestAnimationFrame(loop);
  if (!isLent) runFrame(now);
});
