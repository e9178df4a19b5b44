import { computed, signal } from "@preact/signals";
import { animal } from "../state/store";
import { Button, Checkbox } from "../ui/controls";

// Kept as those left out, so that another animal's further clips are written unless declined.
const leftOut = signal<readonly string[]>([]);
const names = computed(() => animal.value?.clips ?? []);

/** The game clips to write, or null for all of them. */
export const pickedClips = computed(() => {
  const picked = names.value.filter((name) => !leftOut.value.includes(name));
  return picked.length < names.value.length ? picked : null;
});

/** It is folded away, since most people want every clip. */
export function ClipPicker() {
  const [all, picked] = [names.value, pickedClips.value];
  const set = (name: string, isWanted: boolean) => {
    const others = leftOut.value.filter((each) => each !== name);
    leftOut.value = isWanted ? others : [...others, name];
  };
  return (
    <details class="export-clips">
      <summary>
        {picked ? `${picked.length} of ${all.length} clips` : `All ${all.length} clips`}
      </summary>
      <Button label="All" onClick={() => (leftOut.value = [])} />
      <Button label="None" onClick={() => (leftOut.value = all)} />
      <div>
        {all.map((name) => (
          <Checkbox
            key={name}
            label={name}
            value={(picked ?? all).includes(name)}
            onChange={(isWanted) => set(name, isWanted)}
          />
        ))}
      </div>
    </details>
  );
}
