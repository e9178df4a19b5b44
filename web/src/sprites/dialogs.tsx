import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { hideToast, toast } from "../lib/toasts";
import type { Picked } from "../net/http";
import type { GameSheetOrder } from "../net/protocol";
import { Button, Checkbox, ChoiceField, ProgressBar } from "../ui/controls";
import { Dialog, DialogButtons, DropArea } from "../ui/Dialog";
import { PICTURES, pick } from "../ui/filePicker";
import { EXPORT, GRID, OPEN, UPLOAD } from "../ui/icons";
import { addCompetitors, Race } from "./Race";
import { adopt, deleteSet, download, fetchFile, progress, shown } from "./store";

export const dialog = signal<"drawings" | "clips" | "diagram" | "race" | "delete" | null>(null);
const working = signal(false);
const order = signal<GameSheetOrder>({
  clips: ["idle-loop", "walk-loop", "gallop-loop", "attack"],
  pitch: 5,
  directions: 1,
  cell: 128,
  fps: null,
});

const PITCHES = [
  [5, "Side-on"],
  [30, "Isometric", "Looks down by 30°"],
  [60, "High", "Looks down by 60°"],
  [90, "Top-down"],
] as const;

dialog.subscribe((open) => open && hideToast());

function close(): void {
  dialog.value = null;
  hideToast();
}

async function attempt<T>(job: Promise<T>): Promise<T> {
  hideToast();
  working.value = true;
  const result = await job;
  working.value = false;
  return result;
}

export async function takeDrop(picked: Picked): Promise<void> {
  if (dialog.value === "race") addCompetitors(picked);
  if (dialog.value === "drawings" && (await attempt(adopt(picked)))) close();
}

export function Dialogs() {
  if (!dialog.value) return null;
  const Open = {
    drawings: Drawings,
    clips: GameClips,
    diagram: Diagram,
    race: Race,
    delete: DeleteSet,
  }[dialog.value];
  return <Open close={close} />;
}

/** Shows progress or the last problem inside the dialog, where a toast would be hidden. */
function Outcome() {
  const [problem, setProblem] = useState("");
  useEffect(() => toast.subscribe((told) => told?.kind === "problem" && setProblem(told.text)), []);
  useEffect(() => working.subscribe((busy) => busy && setProblem("")), []);
  if (working.value) {
    return <ProgressBar label="Working" share={progress.value || null} />;
  }
  return problem ? (
    <p class="sprites-problem" role="alert">
      {problem}
    </p>
  ) : null;
}

function Drawings() {
  return (
    <Dialog title="Your own drawings" onClose={close}>
      <DropArea icon={GRID}>
        <strong>Drop twelve poses here</strong>
        <p class="soft">
          Twelve numbered pictures or their folder, one grid image, or an Aseprite export with its
          picture.
        </p>
        <div class="row">
          <Button
            label="Choose files"
            icon={UPLOAD}
            look="primary"
            onClick={() => pick("several", `${PICTURES},.json,.zip`, takeDrop)}
          />
          <Button
            label="Choose a folder"
            icon={OPEN}
            look="plain"
            onClick={() => pick("folder", "", takeDrop)}
          />
        </div>
      </DropArea>
      <Outcome />
      <Button
        label="Download a blank template to draw on"
        icon={EXPORT}
        onClick={async () => download(await fetchFile("template"))}
      />
    </Dialog>
  );
}

function GameClips() {
  const known = shown.value?.clips ?? [];
  const clips = known.filter((name) => order.value.clips.includes(name));
  const { pitch, directions, cell, fps } = order.value;
  const change = (changes: Partial<GameSheetOrder>) => {
    order.value = { ...order.value, ...changes };
  };
  const tick = (name: string, on: boolean) =>
    change({ clips: on ? [...clips, name] : clips.filter((other) => other !== name) });
  const pack = async () => {
    const query = { order: JSON.stringify({ ...order.value, clips }) };
    const file = await attempt(fetchFile("game-sheet", query));
    if (file && dialog.value === "clips") close();
    download(file);
  };
  return (
    <Dialog title="Sprites of game clips" onClose={close}>
      <fieldset class="sprites-clips" aria-label="Clips">
        {known.toSorted().map((name) => (
          <Checkbox
            key={name}
            look="sprites-tick"
            label={name}
            value={clips.includes(name)}
            onChange={(on) => tick(name, on)}
          />
        ))}
      </fieldset>
      <div class="sprites-order">
        <ChoiceField<number>
          label="View"
          value={pitch}
          options={PITCHES}
          onChange={(next) => change({ pitch: next })}
        />
        <ChoiceField<GameSheetOrder["directions"]>
          label="Directions"
          value={directions}
          options={([1, 4, 8] as const).map((count) => [count, `${count}`])}
          onChange={(next) => change({ directions: next })}
        />
        <ChoiceField<number>
          label="Cell size"
          value={cell}
          options={[32, 48, 64, 96, 128, 256].map((side) => [side, `${side}`])}
          onChange={(next) => change({ cell: next })}
        />
        <ChoiceField<number>
          label="Frames a second"
          value={fps ?? 0}
          options={[
            [0, "Auto", "15, and at least 8 frames in a clip"],
            ...[8, 12, 24, 30].map((rate) => [rate, `${rate}`] as const),
          ]}
          onChange={(next) => change({ fps: next || null })}
        />
      </div>
      <Outcome />
      <DialogButtons>
        <p class="soft">
          {clips.length
            ? `Chosen: ${clips.join(", ")}`
            : "With no clips, you get the animal’s usual cycles from this view."}
        </p>
        <span class="spacer" />
        <Button
          label="Download"
          icon={EXPORT}
          look="primary"
          disabled={working.value}
          onClick={pack}
        />
      </DialogButtons>
    </Dialog>
  );
}

function Diagram() {
  const [made, setMade] = useState<{ file: File; url: string } | null>(null);
  useEffect(() => {
    let url = "";
    fetchFile("diagram").then((file) => {
      if (!file) {
        dialog.value = null; // so that the toast with the reason shows
        return;
      }
      url = URL.createObjectURL(file);
      setMade({ file, url });
    });
    return () => URL.revokeObjectURL(url);
  }, []);
  return (
    <Dialog title="Group diagram" onClose={close}>
      <div class="sprites-diagram">
        {made && <img src={made.url} alt="The twelve poses, and the coset that each cycle is" />}
      </div>
      <Button
        label="Download the diagram"
        icon={EXPORT}
        look="plain"
        disabled={!made}
        onClick={() => download(made?.file ?? null)}
      />
    </Dialog>
  );
}

function DeleteSet() {
  const [[key, name] = []] = useState(
    shown.value?.sets.find(([k]) => k === shown.value?.character),
  );
  return (
    <Dialog title="Delete these drawings?" onClose={close}>
      <p class="dialog-text">
        The studio’s copy of “{name}” goes, with any poses that you replaced in it. Your own files
        stay where they are.
      </p>
      <DialogButtons>
        <Button label="Delete" onClick={() => key && deleteSet(key).then(close)} />
        <span class="spacer" />
        <Button label="Keep" look="primary" onClick={close} />
      </DialogButtons>
    </Dialog>
  );
}
