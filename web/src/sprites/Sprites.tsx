import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { holdsModel, loadAnimalFiles } from "../files/animalModel";
import { capitalise } from "../lib/format";
import { showToast } from "../lib/toasts";
import { Button, Choice, ProgressBar } from "../ui/controls";
import { dropped } from "../ui/filePicker";
import { EXPORT, NOW, PAUSE_THIN, PLAY_LARGE } from "../ui/icons";
import { Toast } from "../ui/messages";
import { Clock } from "./Clock";
import { Dialogs, dialog, takeDrop } from "./dialogs";
import { chosen, clockMode, clockTime, hour, minute, startClock } from "./player";
import { Settings } from "./Settings";
import {
  adopt,
  download,
  fetchFile,
  loading,
  options,
  progress,
  refresh,
  replace,
  scene,
  shown,
} from "./store";

const ACTIVITIES = [
  ["auto", "Follow the day's routine"],
  ["walk", "Changes from a run at pose 3 or 9"],
  ["run", "Changes from a walk at pose 3 or 9"],
  ["tired", undefined],
  ["sleep", undefined],
] as const;

const packing = signal(false);

export function SheetButton() {
  const pack = async () => {
    packing.value = true;
    download(await fetchFile("sheet"));
    packing.value = false;
  };
  return (
    <Button
      label={packing.value ? "Packing…" : "Download sheet"}
      icon={EXPORT}
      look="primary"
      tip="The poses and their sheet, with files for Phaser, PixiJS and Godot"
      disabled={packing.value || !shown.value?.poses}
      onClick={pack}
    />
  );
}

export function Sprites() {
  useEffect(startClock, []);
  const over = useDrops();
  return (
    <div class="sprites">
      <main class={`sprites-stage ${over === null ? "" : "dropping"}`} aria-busy={loading.value}>
        {scene.value && <Clock scene={scene.value} target={over} />}
        <LoadStatus />
        {over !== null && !dialog.value && (
          <p class="hint">
            {over < 0
              ? "Drop one drawing on an hour, or all twelve anywhere"
              : `Replace pose ${over}`}
          </p>
        )}
        {!dialog.value && <Toast />}
      </main>
      <DayBar />
      <Settings />
      <Dialogs />
    </div>
  );
}

/** Handles drops on the window. Returns the hour under the files, -1 for none, or null if idle. */
function useDrops(): number | null {
  const [over, setOver] = useState<number | null>(null);
  useEffect(() => {
    const listening = new AbortController();
    const react = async (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      const plate = (event.target as Element).closest?.<HTMLElement>("[data-pose]");
      const pose = Number(plate?.dataset.pose ?? -1);
      if (event.type === "dragover") return setOver(pose);
      if (!event.relatedTarget) setOver(null);
      const picked = event.type === "drop" && (await dropped(event.dataTransfer));
      if (!picked) return;
      if (holdsModel(picked)) loadAnimalFiles(picked);
      else if (dialog.value) takeDrop(picked);
      else if (pose >= 0 && picked.files.length === 1) replace(pose, picked);
      else if (await adopt(picked)) showToast("Your twelve poses are on the clock.");
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, react, { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return over;
}

function LoadStatus() {
  const view = shown.value;
  const drawn = options.value?.source === "animal" ? progress.value : null;
  if (drawn !== null || (loading.value && !view?.poses)) {
    return (
      <div class="sprites-notice card" role="status">
        <h2>{drawn === null ? "Fetching the poses…" : "Drawing the animal…"}</h2>
        <ProgressBar label="Progress" share={drawn || null} />
      </div>
    );
  }
  if (!view?.trouble) return null;
  return (
    <div class="sprites-notice card" role="alert">
      <h2>These poses cannot be made</h2>
      <p>{view.trouble}</p>
      <Button label="Try again" look="plain" onClick={refresh} />
    </div>
  );
}

function DayBar() {
  const isPlaying = clockMode.value === "day";
  return (
    <section class="sprites-bar" aria-label="Time and activity">
      <Choice
        label="Activity"
        value={chosen.value}
        options={ACTIVITIES.map(([name, tip]) => [name, capitalise(name), tip] as const)}
        onChange={(next) => (chosen.value = next)}
      />
      <DaySlider />
      <Button
        label="Now"
        icon={NOW}
        pressed={clockMode.value === "now"}
        onClick={() => (clockMode.value = "now")}
      />
      <Button
        label="Play the day"
        icon={isPlaying ? PAUSE_THIN : PLAY_LARGE}
        pressed={isPlaying}
        onClick={() => (clockMode.value = isPlaying ? "held" : "day")}
      />
    </section>
  );
}

/** Its track shows the routine, in the cycles' colours. */
function DaySlider() {
  const { routine = [], look } = scene.value ?? {};
  const stops = routine.map(([start, activity], n) => {
    const end = routine[n + 1]?.[0] ?? 24;
    return `${look?.colours[activity]} ${start / 0.24}% ${end / 0.24}%`;
  });
  return (
    <input
      type="range"
      aria-label="Time of day"
      aria-valuetext={clockTime.value}
      style={{ "--routine": `linear-gradient(to right, ${stops.join()})` }}
      min={0}
      max={24 * 60 - 5}
      step={5}
      value={minute.value}
      onInput={(event) => {
        clockMode.value = "held";
        hour.value = event.currentTarget.valueAsNumber / 60;
      }}
    />
  );
}
