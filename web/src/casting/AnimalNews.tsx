import { useState } from "preact/hooks";
import { animal, mode } from "../core/store";
import { Button } from "../ui/controls";
import { CLOSE } from "../ui/icons";
import { aftermath, refused, working } from "./casting";

/** What became of the last model or correction. It has its own card, since it may be long. */
export function AnimalNews() {
  const [read, setRead] = useState("");
  const beast = animal.value;
  if (mode.value !== "animal" || !beast) return null;
  if (working.value) {
    return (
      <div class="card casting-news" role="status">
        <p>{working.value}</p>
      </div>
    );
  }
  if (refused.value) {
    return (
      <div class="card casting-news refusal">
        <p role="alert">
          {refused.value} <span class="soft">Nothing was changed.</span>
        </p>
        <Button label="Dismiss" icon={CLOSE} bare onClick={() => (refused.value = null)} />
      </div>
    );
  }
  const { key, notes: changes } = aftermath.value;
  const notes = [...beast.notes, ...(key === beast.key ? changes : [])];
  if (!notes.length || notes.join() === read) return null;
  return (
    <div class="card casting-news">
      <ul aria-label="Notes on the animal">
        {notes.map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
      <Button label="Dismiss" icon={CLOSE} bare onClick={() => setRead(notes.join())} />
    </div>
  );
}
