import { signal } from "@preact/signals";
import { showToast } from "../lib/toasts";
import { post, postOrder, saveLink } from "../net/http";
import type { ExportOrder, ExportStatus, Refusal } from "../net/protocol";
import { address, connection, on } from "../net/socket";
import { isAtEnd, pause, seek } from "../state/playback";
import { shortcut } from "../state/shortcuts";
import { state } from "../state/store";
import { BRACKETS, CUBE, FILM, GLOBE, JOINTS, PAD, REPEAT, STRIP, TAKE } from "../ui/icons";

/** Pictures are 16:9, so a size is given by its height. `usual` is what is chosen at first. */
interface Setting {
  options: number[];
  usual: number;
}

export interface Format {
  format: ExportOrder["format"];
  name: string;
  purpose: string;
  icon: string;
  height?: Setting;
  fps?: Setting;
  /** Whether it is for a game, which may move the animal itself. */
  travels?: boolean;
}

// The defaults are small enough to render quickly without a GPU.
const VIDEO = {
  height: { options: [360, 540, 720, 1080], usual: 540 },
  fps: { options: [24, 30, 60], usual: 30 },
};
const KEYS = { fps: { options: [24, 30, 60, 120], usual: 60 } };

const CLIPS = { fps: { options: [30, 60], usual: 60 }, travels: true };

export const FORMATS: [Format, ...Format[]] = [
  { format: "mp4", name: "MP4 video", purpose: "Plays anywhere", icon: FILM, ...VIDEO },
  { format: "webm", name: "WebM video", purpose: "For web pages", icon: GLOBE, ...VIDEO },
  {
    format: "gif",
    name: "GIF",
    purpose: "Loops in chats and slides",
    icon: REPEAT,
    height: { options: [180, 270, 360], usual: 270 },
    fps: { options: [10, 20, 25], usual: 20 },
  },
  { format: "png", name: "PNG strip", purpose: "Poses and footfalls at a glance", icon: STRIP },
  {
    format: "glb",
    name: "GLB model",
    purpose: "For Godot, Blender and the web",
    icon: CUBE,
    ...KEYS,
  },
  { format: "fbx", name: "FBX model", purpose: "For Unity, Unreal and Maya", icon: CUBE, ...KEYS },
  {
    format: "clips",
    name: "Game clips",
    purpose: "Gaits, attacks, idles and more",
    icon: PAD,
    ...CLIPS,
  },
  {
    format: "loop",
    name: "Game loop",
    purpose: "Part of this take, seamless",
    icon: BRACKETS,
    ...CLIPS,
  },
  { format: "bvh", name: "BVH motion", purpose: "Just the moving skeleton", icon: JOINTS, ...KEYS },
  { format: "purr", name: "Purrform take", purpose: "A copy that can be edited", icon: TAKE },
];

export function sizeOf(height: number): [number, number] {
  return [Math.round((height * 16) / 9), height];
}

const AWAITED = "purrform-export"; // a sessionStorage key, so that a reload still gets its file

export const isExportDialogShown = signal(false);
export const latestExport = signal<ExportStatus | null>(null);
/** The ticket of the export whose outcome the dialog shows. */
export const shown = signal<string | null>(null);

export function runningExport(): ExportStatus | null {
  return latestExport.value?.phase === "working" && connection.value === "ready"
    ? latestExport.value
    : null;
}

type Wanted = Omit<ExportOrder, "ticket">;
let wanted: Wanted | undefined;

/** Repeats this tab's last export with some settings changed. */
export function startAgain(change: Partial<Wanted>): void {
  if (wanted) startExport({ ...wanted, ...change });
}

export function startExport(what: Wanted): Promise<Refusal | null> {
  wanted = what;
  const ticket = crypto.getRandomValues(new Uint32Array(2)).join("-");
  sessionStorage.setItem(AWAITED, ticket);
  // Without a GPU, a moving viewport would take most of the processor from a video export. So
  // pause, and leave the take's end, where the idle animation keeps playing.
  if (what.size) {
    pause();
    if (isAtEnd()) seek(0);
  }
  return postOrder("exports", { ...what, ticket });
}

export function cancelExport({ ticket }: ExportStatus): void {
  post(address(`/api/exports/${ticket}/cancel`));
}

export function download({ ticket, file }: ExportStatus): void {
  saveLink(address(`/api/exports/${ticket}`), file);
}

on("export", (status) => {
  latestExport.value = status;
  const awaited = sessionStorage.getItem(AWAITED) === status.ticket;
  if (status.phase === "working" || !awaited) return;
  sessionStorage.removeItem(AWAITED);
  if (status.phase === "cancelled") return;
  if (status.phase === "done") download(status);
  if (isExportDialogShown.value) shown.value = status.ticket;
  else if (status.phase === "failed") showToast(status.notes?.join(" ") ?? "", "problem");
  else {
    const news = status.notes?.filter((note) => !state.value?.notes.includes(note)) ?? [];
    showToast([`${status.file} is in your downloads.`, ...news].join(" "));
  }
});

shortcut({
  keys: ["Mod+E"],
  group: "Take",
  label: "Export",
  rank: 2,
  run: () => (isExportDialogShown.value = true),
});
