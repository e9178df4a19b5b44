import { batch } from "@preact/signals";
import { select } from "../state/selection";
import { shortcut } from "../state/shortcuts";
import { animal, mode } from "../state/store";
import { DRAW, Icon } from "../ui/icons";
import { heldPart, holdPart, pawForTheBird, TOOLS, type ToolKind } from "./layers/bodyParts";
import { fromStart } from "./layers/recorder";

const ICONS: Record<ToolKind | "room" | "animal", string> = {
  tail: "M4 20.5c7.5.5 11-2 9-7.5-1.7-4.7-.3-9 4.2-9.5 3.2-.2 3.8 3.2 1.2 3.7-2.3.4-2.3 2.2-1.4 5 1.5 4.6-.3 7.3-3 8.3M6.5 11.5C6 9 6.8 6.5 8.5 5",
  head: "M4.5 4.5l4.7 3.2a10 10 0 0 1 5.6 0l4.7-3.2v6.7c.6 1 1 2 1 3.1 0 3.8-3.8 6.2-8.5 6.2s-8.5-2.4-8.5-6.2c0-1.1.4-2.1 1-3.1zM8.7 13v1M15.3 13v1M11 16.3l1 .9 1-.9",
  paw: "M12 12c2.5 0 5.5 3.7 5.5 6s-2.5 2.2-5.5 1.5c-3 .7-5.5.8-5.5-1.5s3-6 5.5-6M9.2 4.2c-2.4 0-2 4.8.3 4.8s2-4.8-.3-4.8M14.8 4.2c2.4 0 2 4.8-.3 4.8s-2-4.8.3-4.8M4.2 9c-2 .5-.9 4.4 1.2 3.9S6.2 8.5 4.2 9M19.8 9c2 .5.9 4.4-1.2 3.9S17.8 8.5 19.8 9",
  back: "M4.5 20v-6C4.5 5.5 16 5 17 12.5M8 20v-4.5c1.5-3 5-3 6.5 0V20M17.5 20v-4c2.5.5 4-.5 4-2.5V10l-2 1.5L17 10zM4.5 13C2.5 11.5 2 8 3 5",
  body: "M9.5 9h5a3 3 0 0 1 0 6h-5a3 3 0 0 1 0-6M10 5.5l2-2 2 2M10 18.5l2 2 2-2M3.8 10l-2 2 2 2M20.2 10l2 2-2 2",
  joint:
    "M9 12.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M11.5 15.3L21 17M8.6 12.5L7 3.5M12 5.5c3.5.7 6 3.2 6.8 6.5M16.5 10.7l2.4 1.6 1.4-2.5",
  room: "M2.5 18.5h19V9h-8zM13.5 9v9.5",
  animal:
    "M3 6.5c0 2.5 1 3.7 3 4h7.5L15.5 6l.5-2.5L18 6l3.5 2-.8 2.2H18L17 14v6h-2.2l-.8-4.5H9.5L7.7 20H5.5v-5.5L6 10.5",
};

interface Entry {
  label: string;
  tip: string;
  icon: string;
  key: string;
  group: "Paths" | "Acting";
  isOn: () => boolean;
  choose: () => void;
  /** Why this animal cannot use it. */
  lack?: () => string | undefined;
}

export function chooseMode(next: Exclude<typeof mode.value, "act">): void {
  batch(() => {
    mode.value = next;
    select(null);
  });
}

function modeEntry(
  name: Exclude<typeof mode.value, "act">,
  entry: Pick<Entry, "label" | "tip" | "icon" | "key">,
) {
  const isOn = () => mode.value === name;
  return { ...entry, group: "Paths", isOn, choose: () => chooseMode(name) } satisfies Entry;
}

export const DRAW_TOOL = modeEntry("draw", {
  label: "Draw",
  tip: "Draw and edit paths",
  icon: DRAW,
  key: "D",
});
const ROOM_TOOL = modeEntry("room", {
  label: "Room",
  tip: "Arrange ramps and platforms, or use your own ground",
  icon: ICONS.room,
  key: "7",
});
const ANIMAL_TOOL = modeEntry("animal", {
  label: "Animal",
  tip: "Use your own animal",
  icon: ICONS.animal,
  key: "8",
});
export const ACT_TOOLS = (Object.keys(TOOLS) as ToolKind[]).map(
  (kind, index): Entry => ({
    ...TOOLS[kind],
    icon: ICONS[kind],
    key: String(index + 1),
    group: "Acting",
    isOn: () => mode.value === "act" && heldPart.value.kind === kind,
    lack: () => animal.value?.lacks[kind],
    choose() {
      fromStart.value = null;
      holdPart(kind === "paw" ? { kind, ...pawForTheBird() } : { kind });
    },
  }),
);

for (const { key, group, tip, choose } of [DRAW_TOOL, ...ACT_TOOLS, ROOM_TOOL, ANIMAL_TOOL]) {
  shortcut({ keys: [key], group, label: tip, run: choose });
}

function ToolButton({ label, tip, icon, key, isOn, choose, lack }: Entry) {
  const missing = lack?.();
  return (
    <button
      key={label}
      type="button"
      class="button tool"
      aria-pressed={isOn()}
      aria-keyshortcuts={key}
      title={missing ?? `${tip} (${key})`}
      aria-disabled={!!missing}
      onClick={choose}
    >
      <Icon path={icon} size={24} />
      {label}
    </button>
  );
}

export function Toolbar() {
  return (
    <nav class="toolbar" aria-label="Tools">
      {ToolButton(DRAW_TOOL)}
      <h2>Act</h2>
      {ACT_TOOLS.map(ToolButton)}
      <hr />
      {ToolButton(ROOM_TOOL)}
      {ToolButton(ANIMAL_TOOL)}
    </nav>
  );
}
