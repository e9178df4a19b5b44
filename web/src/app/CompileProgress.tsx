import { signal } from "@preact/signals";
import { on } from "../net/socket";

const share = signal<number | null>(null);

on("compiling", (reply) => {
  share.value = reply.share;
});

/** On the first run the studio works at once, and this shows when it will be at full speed. */
export function CompileProgress() {
  if (share.value === null) return null;
  return (
    <div class="card compile-progress">
      <p class="soft">Go ahead and draw. Purrform is tuning up, just this once.</p>
      <progress class="progress" aria-label="Tuning up" value={share.value} />
    </div>
  );
}
