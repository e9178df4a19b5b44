import { useState } from "preact/hooks";
import { editAnimal } from "../../files/animalModel";
import { capitalise } from "../../lib/format";
import type { Animal } from "../../net/protocol";

/** Every species at a glance, with the guess marked. A click plays the animal as that species. */
export function SpeciesPicker({ rig }: { rig: Animal }) {
  const [asked, setAsked] = useState<string | null>(null);
  const current = rig.preset ?? rig.likeness;
  const isFile = !rig.presets.includes(current);
  const choose = async (name: string) => {
    setAsked(name);
    await editAnimal({ op: "preset", preset: name === rig.likeness ? null : name });
    setAsked((latest) => (latest === name ? null : latest));
  };
  return (
    <fieldset class="species" aria-label="Moves like">
      <p title="For a species of your own, drop its .toml file on the page">
        Moves like
        <span class="soft">
          <b class="star">★</b> {rig.is_own ? "Purrform's guess" : "its own kind"}
        </span>
      </p>
      {rig.presets.map((name) => (
        <button
          key={name}
          type="button"
          class="button plain"
          aria-label={capitalise(name) + (name === rig.likeness ? " (guessed)" : "")}
          aria-pressed={name === (asked ?? current)}
          onClick={() => choose(name)}
        >
          {name === rig.likeness && <b class="star">★</b>}
          {capitalise(name)}
        </button>
      ))}
      {isFile && (
        <button type="button" class="button plain file" aria-pressed={!asked} title={current}>
          <span>{current}</span>
        </button>
      )}
    </fieldset>
  );
}
