import { signal } from "@preact/signals";
import { CURVE_OPTIONS, curveSetting, openedCurve, openFile } from "../../files/document";
import { hideToast, showToast } from "../../lib/toasts";
import type { State } from "../../net/protocol";
import { on } from "../../net/socket";
import { mode } from "../../state/store";
import { Button } from "../../ui/controls";
import { NOTE } from "../../ui/icons";
import { Note, type Option } from "../../ui/messages";

const ANIMAL_OPTIONS: readonly Option[] = ["height", "parts"];
const isOpen = signal(false);

// Open the notes on a newly read curve, so that mistakes are seen before work is built on it.
openedCurve.subscribe((curve) => {
  isOpen.value = !!curve;
  if (curve) hideToast(); // it may repeat the first note
});

// Toast each new note, except on slowing down, which happens to most hand-drawn lines.
const gist = (note: string) => note.replace(/[\d.]+/g, "");
let told = new Set<string>();
on("state", ({ notes }) => {
  // The Animal tool has a card for the notes on an animal.
  const isShown = mode.value === "animal" || (isOpen.value && mode.value === "draw");
  const fresh = isShown ? [] : notes.filter((note) => !told.has(gist(note)));
  const news = fresh.find((note) => !note.startsWith("Slowed down"));
  told = new Set(notes.map(gist));
  if (news) showToast(news);
});

function apply(option: Option, value: string): void {
  const curve = openedCurve.value;
  if (ANIMAL_OPTIONS.includes(option)) mode.value = "animal";
  else if (curve) openFile(curve.picked, { ...curve.how, ...curveSetting(option, value) });
}

/** Lists what was repaired or guessed, and where the animal could not do what was asked. */
export function Notes({ take: { notes, remedies } }: { take: State }) {
  if (!notes.length) return null;
  const offers = [...ANIMAL_OPTIONS, ...(openedCurve.value ? CURVE_OPTIONS : [])];
  return (
    <div class="notes">
      <Button
        label="Notes"
        tip="What was mended, and where the animal could not do just what was drawn"
        icon={NOTE}
        pressed={isOpen.value}
        onClick={() => (isOpen.value = !isOpen.value)}
      />
      {isOpen.value && (
        <ul class="card">
          {notes.map((text) => (
            <li key={text}>
              <Note {...{ text, remedies, offers, apply }} />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
