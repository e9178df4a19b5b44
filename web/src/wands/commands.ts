import { computed } from "@preact/signals";
import { hold, nameOf } from "../acting/tools";
import { step, UNDO } from "../app/History";
import { ACTING, DRAWING } from "../app/Rail";
import { pause, play, playing } from "../core/playback";
import { animal, mode, recording, state } from "../core/store";
import type { WandCommand, WandStatus } from "../protocol";

const PLAY = "M8 5.5v13l10.5-6.5z";
const PAUSE = "M8.5 5.5v13M15.5 5.5v13";

const entries = computed(
  (): Array<WandCommand & { run(): void }> => [
    {
      id: "play",
      label: playing.value ? "Pause" : "Play",
      icon: playing.value ? PAUSE : PLAY,
      on: false,
      enabled: !!state.value?.duration,
      run: () => (playing.value ? pause() : play()),
    },
    ...[DRAWING, ...ACTING].map((tool) => ({
      id: tool.label.toLowerCase(),
      label: tool.label,
      icon: tool.icon,
      on: tool.isOn(),
      enabled: !("lack" in tool && tool.lack?.()),
      run: tool.choose,
    })),
    {
      id: "undo",
      label: "Undo",
      icon: UNDO,
      on: false,
      enabled: !!state.value?.undo,
      run: () => step("undo"),
    },
  ],
);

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
    tool: drawing || !beast ? "Draw" : nameOf(hold.value, beast),
    act: drawing ? "Draw a path" : "Record",
    drawing,
    recording: !!recording.value,
    playing: playing.value,
    commands: commands.value,
  };
});
