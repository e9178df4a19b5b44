import { computed, signal } from "@preact/signals";
import { capitalise } from "../lib/format";
import { showToast } from "../lib/toasts";
import type { Leg, WandCommand, WandStatus } from "../net/protocol";
import { gearGaits } from "../state/gaits";
import { pause, play, playing } from "../state/playback";
import { animal, mode, recording, state } from "../state/store";
import { UNDO, undoOrRedo } from "../tools/History";
import {
  heldPart,
  holdPart,
  jointOf,
  nameOf,
  TOOLS,
  type ToolKind,
} from "../tools/layers/bodyParts";
import { livePath } from "../tools/path/livePath";
import { ACT_TOOLS, DRAW_TOOL } from "../tools/Toolbar";
import { CENTRE, PAUSE, PLAY } from "../ui/icons";

const LEGS: Leg[] = ["LF", "RF", "RH", "LH"];

/** Counts the requests for wands to take their current pose as their rest pose. */
export const recentreCount = signal(0);

const isBusy = computed(() => !!recording.value || !!livePath.value);

/** A wand cannot click a paw or a joint, so choosing these tools again selects the next one. */
const AGAIN: Partial<Record<ToolKind, () => void>> = {
  paw: () => holdPart({ leg: LEGS[(LEGS.indexOf(heldPart.value.leg) + 1) % LEGS.length] }),
  joint() {
    if (!animal.value) return;
    const now = jointOf(heldPart.value, animal.value);
    const { joints } = animal.value;
    const next = [...joints.slice(now + 1), ...joints].find(({ part }) => part);
    holdPart({ joint: next?.name });
  },
};

type Entry = WandCommand & { run(): void };

function entry(id: string, label: string, icon: string, can: boolean, run: () => void): Entry {
  return { id, label, icon, on: false, enabled: can, run };
}

function recentre(): void {
  recentreCount.value += 1;
  showToast("Recentred. The wand now rests as you hold it.");
}

const entries = computed((): Entry[] => {
  const [isFree, plays] = [!isBusy.value, playing.value];
  const tools = (Object.keys(TOOLS) as ToolKind[]).map((kind, index) => {
    const { label, icon, isOn, lack, choose } = ACT_TOOLS[index];
    const again = isOn() ? AGAIN[kind] : undefined;
    const name = again ? `Next ${kind}` : label;
    return { ...entry(kind, name, icon, isFree && !lack?.(), again ?? choose), on: isOn() };
  });
  const canPlay = isFree && !!state.value?.duration;
  return [
    plays
      ? entry("play", "Pause", PAUSE, canPlay, pause)
      : entry("play", "Play", PLAY, canPlay, () => play()),
    { ...entry("draw", "Draw", DRAW_TOOL.icon, isFree, DRAW_TOOL.choose), on: DRAW_TOOL.isOn() },
    ...tools,
    entry("recentre", "Recentre", CENTRE, isFree, recentre),
    entry("undo", "Undo", UNDO, !isFree || !!state.value?.undo, () => undoOrRedo("undo")),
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
  const rig = animal.value;
  const drawing = mode.value !== "act";
  return {
    tool: drawing || !rig ? "Draw" : nameOf(heldPart.value, rig).slice(0, 200),
    act: drawing ? "Draw a path" : "Record",
    drawing,
    recording: isBusy.value,
    playing: playing.value,
    gears: gearGaits.value.map(capitalise),
    commands: commands.value,
  };
});
