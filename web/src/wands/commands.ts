import { computed, signal } from "@preact/signals";
import { hold, jointOf, type Kind, nameOf, TOOLS, take } from "../acting/tools";
import { step, UNDO } from "../app/History";
import { ACTING, DRAWING } from "../app/Rail";
import { gearGaits } from "../core/gaits";
import { pause, play, playing } from "../core/playback";
import { animal, mode, recording, state } from "../core/store";
import { tell } from "../core/toasts";
import { steering } from "../paths/steering";
import type { Leg, WandCommand, WandStatus } from "../protocol";
import { PAUSE, PLAY } from "../timeline/icons";
import { capital } from "../ui/words";
import { CENTRE } from "./icons";

const LEGS: Leg[] = ["LF", "RF", "RH", "LH"];

/** It counts the times that wands were asked to take their present pose as their resting one. */
export const recentrings = signal(0);

const isBusy = computed(() => !!recording.value || !!steering.value);

/** With no pointer to click on one, choosing these tools again moves on to the next. */
const AGAIN: Partial<Record<Kind, () => void>> = {
  paw: () => take({ leg: LEGS[(LEGS.indexOf(hold.value.leg) + 1) % LEGS.length] }),
  joint() {
    if (!animal.value) return;
    const now = jointOf(hold.value, animal.value);
    const { joints } = animal.value;
    const next = [...joints.slice(now + 1), ...joints].find(({ part }) => part);
    take({ joint: next?.name });
  },
};

type Entry = WandCommand & { run(): void };

function entry(id: string, label: string, icon: string, can: boolean, run: () => void): Entry {
  return { id, label, icon, on: false, enabled: can, run };
}

function recentre(): void {
  recentrings.value += 1;
  tell("Recentred. The wand now rests as you hold it.");
}

const entries = computed((): Entry[] => {
  const [isFree, plays] = [!isBusy.value, playing.value];
  const tools = (Object.keys(TOOLS) as Kind[]).map((kind, index) => {
    const { label, icon, isOn, lack, choose } = ACTING[index];
    const again = isOn() ? AGAIN[kind] : undefined;
    const name = again ? `Next ${kind}` : label;
    return { ...entry(kind, name, icon, isFree && !lack?.(), again ?? choose), on: isOn() };
  });
  const canPlay = isFree && !!state.value?.duration;
  return [
    plays
      ? entry("play", "Pause", PAUSE, canPlay, pause)
      : entry("play", "Play", PLAY, canPlay, () => play()),
    { ...entry("draw", "Draw", DRAWING.icon, isFree, DRAWING.choose), on: DRAWING.isOn() },
    ...tools,
    entry("recentre", "Recentre", CENTRE, isFree, recentre),
    entry("undo", "Undo", UNDO, !isFree || !!state.value?.undo, () => step("undo")),
  ];
});

/** The radial menu, clockwise from the top. */
export const commands = computed((): WandCommand[] =>
  entries.value.map(({ run, ...rest }) => rest),
);

export function runCommand(id: string): void {
  entries.value.find((each) => each.id === id && each.enabled)?.run();
}

export const status = computed((): WandStatus => {
  const beast = animal.value;
  const drawing = mode.value !== "act";
  return {
    tool: drawing || !beast ? "Draw" : nameOf(hold.value, beast).slice(0, 200),
    act: drawing ? "Draw a path" : "Record",
    drawing,
    recording: isBusy.value,
    playing: playing.value,
    gears: gearGaits.value.map(capital),
    commands: commands.value,
  };
});
