import type { ComponentChildren } from "preact";
import { capitalise } from "../lib/format";
import type { SpriteOptions, SpritesView } from "../net/protocol";
import { Button, Checkbox, ChoiceField } from "../ui/controls";
import { BIN, DIAGRAM, EXPORT, FILM, FLAG, UPLOAD } from "../ui/icons";
import { Note } from "../ui/messages";
import { dialog } from "./dialogs";
import { choose, download, fetchFile, options, replaced, shown } from "./store";

const CELLS = [48, 64, 96, 128, 256];
const PIXEL_CELL = 64;

const USUAL_CELL = 256; // for all but the user's drawings, which keep their size

export function Settings() {
  const [view, chosen] = [shown.value, options.value];
  if (!view || !chosen) return <aside class="sprites-side" />;
  const { source, cell, frames } = chosen;
  const sources = [
    ["animal", capitalise(view.animal)],
    ["cowgirl", "Cowgirl"],
    ["vampire", "Vampire"],
    ["own", "Your own"],
  ] as const;
  const isOwn = source === "own";
  const chooseSource = (next: SpriteOptions["source"]) => {
    if (next === "own" && !view.sets.length) dialog.value = "drawings";
    else choose({ source: next });
  };
  const choosePixels = (pixel_art: boolean) => {
    // Pixels as small as a large cell's would not be seen as pixels.
    if (pixel_art && (view.poses?.cell[1] ?? 0) > 128) choose({ pixel_art, cell: PIXEL_CELL });
    else if (!pixel_art && cell === PIXEL_CELL) choose({ pixel_art, cell: null });
    else choose({ pixel_art });
  };
  const sides = cell && !CELLS.includes(cell) ? [...CELLS.slice(1), cell] : CELLS;
  const cells = sides.map((side) => [side, `${side}`, `${side} pixels a side`] as const);
  return (
    <aside class="sprites-side" aria-label="Sprite settings">
      <Group title="Character">
        <div class="sprites-sources">
          {sources.map(([name, label]) => (
            <Button
              key={name}
              label={label}
              look="plain"
              tip={name === "animal" ? "The take's animal" : undefined}
              pressed={name === source}
              onClick={() => chooseSource(name)}
            />
          ))}
        </div>
        {isOwn && <OwnSets view={view} />}
        <p class="soft">
          {replaced.value.length
            ? `You replaced pose${replaced.value.length > 1 ? "s" : ""} ${replaced.value.join(", ")}. This character keeps your drawings, even after the studio closes.`
            : "Drop a drawing on an hour, or click the hour, to replace that pose."}
        </p>
      </Group>
      <Group title="Sheet">
        <ChoiceField<number>
          label="Cell size"
          value={cell ?? (isOwn ? 0 : USUAL_CELL)}
          options={isOwn ? [[0, "Own", "As drawn"], ...cells] : cells}
          onChange={(side) => choose({ cell: side || null })}
        />

        <Checkbox
          look="sprites-tick"
          label="Cartoon cues"
          value={chosen.cues ?? !isOwn}
          onChange={(cues) => choose({ cues })}
        />
        <Checkbox
          look="sprites-tick"
          label="Pixel art"
          value={chosen.pixel_art}
          onChange={choosePixels}
        />
      </Group>
      {source === "animal" && (
        <Group title="In the download">
          <ChoiceField<SpriteOptions["directions"]>
            label="Directions"
            value={chosen.directions}
            options={([1, 4, 8] as const).map((count) => [count, `${count}`])}
            onChange={(directions) => choose({ directions })}
          />

          <ChoiceField<number>
            label="Full cycles"
            value={frames ?? 0}
            options={[
              [0, "Off", "Twelve poses"],
              ...[8, 12, 16].map((n) => [n, `${n}`, `${n} frames in each cycle`] as const),
            ]}
            onChange={(count) => choose({ frames: count || null })}
          />

          {replaced.value.length > 0 && (frames || chosen.directions > 1) && (
            <p class="soft">
              {frames
                ? "Full cycles leave your drawings out."
                : "Your drawings are used in the side view only."}
            </p>
          )}
        </Group>
      )}
      <Group title="More">
        {source === "animal" && (
          <Button
            label="Game clips"
            icon={FILM}
            tip="A sheet of attacks, jumps or any other clips, for side-on, isometric or top-down games"
            onClick={() => (dialog.value = "clips")}
          />
        )}
        <Button
          label="Blank template"
          icon={EXPORT}
          tip="A labelled grid to draw your own twelve poses on"
          onClick={async () => download(await fetchFile("template"))}
        />
        <Button
          label="Group diagram"
          icon={DIAGRAM}
          tip="How twelve poses make four cycles"
          disabled={!view.poses}
          onClick={() => (dialog.value = "diagram")}
        />
        <Button
          label="Race"
          icon={FLAG}
          tip="Compare people's step counts"
          onClick={() => (dialog.value = "race")}
        />
        {!!view.poses?.notes.length && (
          <details class="soft">
            <summary>Notes on these poses</summary>
            {view.poses.notes.map((text) => (
              <Note
                key={text}
                text={text}
                remedies={view.poses?.remedies}
                offers={["cell"]}
                apply={(_, side) => choose({ cell: Number(side) })}
              />
            ))}
          </details>
        )}
      </Group>
    </aside>
  );
}

function OwnSets({ view: { sets, character } }: { view: SpritesView }) {
  return (
    <>
      <div class="sprites-sets">
        <select
          aria-label="Your drawings"
          value={character}
          onChange={(event) => choose({ drawings: event.currentTarget.value })}
        >
          {sets.map(([key, name], n) => {
            const earlier = sets.slice(0, n).filter(([, other]) => other === name).length;
            return (
              <option key={key} value={key}>
                {earlier ? `${name} ${earlier + 1}` : name}
              </option>
            );
          })}
        </select>
        <Button
          label="Delete these drawings"
          icon={BIN}
          bare
          onClick={() => (dialog.value = "delete")}
        />
      </div>
      <Button
        label="Choose other drawings"
        icon={UPLOAD}
        onClick={() => (dialog.value = "drawings")}
      />
    </>
  );
}

function Group({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section>
      <h2>{title}</h2>
      {children}
    </section>
  );
}
