import { useState } from "preact/hooks";
import { animal, mode } from "../core/store";
import { Button } from "../ui/controls";
import { CLOSE } from "../ui/icons";
import { busyWith, refused, sideEffects } from "./casting";

/** What became of the last model or correction. It has its own card, since it may be long. */
export function AnimalNotes() {
  const [read, setRead] = useState("");
  const rig = animal.value;
  if (mode.value !== "animal" || !rig) return null;
  if (busyWith.value) {
    return (
      <div class="card animal-notes" role="status">
        <p>{busyWith.value}</p>
      </div>
    );
  }
  if (refused.value) {
    return (
      <div class="card animal-notes refusal">
        <p role="alert">
          {refused.value} <span class="soft">Nothing was changed.</span>
        </p>
        <Button label="Dismiss" icon={CLOSE} bare onClick={() => (refused.value = null)} />
      </div>
    );
  }
  const { key, notes: changes } = sideEffects.value;
  const notes = [...rig.notes, ...(key === rig.key ? changes : [])];
  if (!notes.length || notes.join() === read) return null;
  return (
    <div class="card animal-notes">
      <ul aria-label="Notes on the animal">
        {notes.map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
      <Button label="Dismiss" icon={CLOSE} bare onClick={() => setRead(notes.join())} />
    </div>
  );
}
