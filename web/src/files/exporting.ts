import { signal } from "@preact/signals";
import { address, connection, on } from "../core/connection";
import { isAtEnd, pause, seek } from "../core/playback";
import { shortcut } from "../core/shortcuts";
import { state } from "../core/store";
import { showToast } from "../core/toasts";
import type { ExportOrder, ExportStatus, Refusal } from "../protocol";
import { post, postOrder, saveLink } from "./api";

const AWAITED = "purrform-export"; // in this tab's storage, so that a reload still gets its file

export const isExportDialogShown = signal(false); // whether the dialog is open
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

/** This tab's last export, with something changed. */
export function startAgain(change: Partial<Wanted>): void {
  if (wanted) startExport({ ...wanted, ...change });
}

export function startExport(what: Wanted): Promise<Refusal | null> {
  wanted = what;
  const ticket = crypto.getRandomValues(new Uint32Array(2)).join("-");
  sessionStorage.setItem(AWAITED, ticket);
  // With no graphics card, a moving view would take most of the processor from a video. At the
  // take's end the animal goes on breathing, so the playhead leaves it.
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
  run: () => (isExportDialogShown.value = true),
});
