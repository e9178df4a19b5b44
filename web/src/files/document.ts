import { effect, signal } from "@preact/signals";
import { formatAge, formatDuration } from "../lib/format";
import { showToast } from "../lib/toasts";
import { type Picked, postOrder, upload } from "../net/http";
import type { Card, CurveOrder, FileStatus, OpenOrder, Refusal } from "../net/protocol";
import { on } from "../net/socket";
import { settled } from "../state/edits";
import { select } from "../state/selection";
import { shortcut } from "../state/shortcuts";
import { mode } from "../state/store";
import { confirmed } from "../ui/Dialog";
import { isAnimal, loadAnimalFiles } from "./animalModel";
import { canBeGround, isPicture, loadGroundFiles, offerHeightmap } from "./groundModel";

export const file = signal<FileStatus | null>(null);
export const isOpenDialogShown = signal(false);
export const isOpening = signal(false);
/** The curve that this tab opened last, which can be read again in another way. */
export const openedCurve = signal<{ picked: File; how: CurveOrder } | null>(null);
export const CURVE_OPTIONS = ["up", "scale", "speed"] as const;

/** A dialog whose answer is awaited. Closing it answers null. */
export type Prompt =
  | { kind: "unsaved"; answer: (choice: "save" | "discard" | null) => void }
  | { kind: "changed"; answer: (choice: "copy" | "overwrite" | null) => void }
  | { kind: "curve"; problem: Refusal; answer: (change: CurveOrder | null) => void }
  | { kind: "name"; name: string; serial: number; answer: (saved: true | null) => void };

export const prompt = signal<Prompt | null>(null);

function showPrompt<T>(make: (answer: (choice: T | null) => void) => Prompt): Promise<T | null> {
  prompt.value?.answer(null);
  return new Promise((resolve) => {
    prompt.value = make((choice) => {
      prompt.value = null;
      resolve(choice);
    });
  });
}

export function takeName(): string {
  return file.value?.name ?? "Untitled";
}

/** Resolves to whether the take was saved. */
export async function saveAs(name = file.value?.name ?? "My take"): Promise<boolean> {
  await settled();
  const serial = file.value?.serial;
  if (serial === undefined) return false;
  return !!(await showPrompt<true>((answer) => ({ kind: "name", name, serial, answer })));
}

export async function save(): Promise<boolean> {
  await settled();
  if (!file.value?.place) return saveAs();
  const { serial } = file.value;
  let refusal = await postOrder("save", { serial });
  if (refusal?.question === "changed") {
    const choice = await showPrompt<"copy" | "overwrite">((answer) => ({
      kind: "changed",
      answer,
    }));
    if (choice !== "overwrite") return choice === "copy" && saveAs(`${takeName()} copy`);
    refusal = await postOrder("save", { serial, overwrite: true });
  }
  if (refusal) showToast(refusal.text, "problem");
  return !refusal;
}

/** Replaces the open take, after asking the user whether to save any changes. */
async function replace(attempt: (discard: boolean) => Promise<Refusal | null>): Promise<boolean> {
  await settled();
  if (isOpening.value) return false;
  let discard = false;
  let ask = !!file.value?.unsaved;
  for (;;) {
    if (ask) {
      const choice = await showPrompt<"save" | "discard">((answer) => ({
        kind: "unsaved",
        answer,
      }));
      if (!choice || (choice === "save" && !(await save()))) return false;
      discard = choice === "discard";
    }
    isOpening.value = true;
    const refusal = await attempt(discard);
    isOpening.value = false;
    ask = refusal?.question === "unsaved"; // another tab has made a change since
    if (ask) continue;
    if (refusal?.text) showToast(refusal.text, "problem");
    if (!refusal) openedCurve.value = null;
    return !refusal;
  }
}

/** Resolves to whether it was opened. */
export function openTake(source: OpenOrder["source"], key = ""): Promise<boolean> {
  isOpenDialogShown.value = false;
  return replace((discard) => postOrder("open", { source, key, discard }));
}

/** Delete an autosave, if the user confirms it. */
export async function discardUnsaved(card: Card): Promise<void> {
  const agreed = await confirmed({
    title: "Discard this work?",
    text: `“${card.name}” (${cardDetails(card)}) has changes that were never saved. They cannot be brought back.`,
    agree: "Discard for good",
    refuse: "Keep it",
  });
  const refusal = agreed && (await postOrder("offer", { key: card.key, answer: "discard" }));
  if (refusal) showToast(refusal.text, "problem");
}

/** Opens a take or a curve. If a curve needs a setting, the user is asked for it. */
export async function openFile(picked: File, how: CurveOrder = {}): Promise<void> {
  const isTake = /\.(purr|zip)$/i.test(picked.name);
  const isOpen = await replace(async (discard) => {
    let refusal = await upload(picked, discard, how);
    while (refusal?.remedies?.length && !isTake) {
      const problem = refusal;
      const change = await showPrompt<CurveOrder>((answer) => ({ kind: "curve", problem, answer }));
      if (!change) return { text: "" };
      how = { ...how, ...change };
      refusal = await upload(picked, discard, how);
    }
    return refusal;
  });
  if (isOpen) openedCurve.value = isTake ? null : { picked, how };
}

/** Converts the option and value from a note's control into a setting for reading the curve. */
export function curveSetting(option: string, value: string): CurveOrder {
  return { [option]: option === "up" ? value : Number(value) };
}

/** Opens chosen or dropped files. A model replaces the animal or the ground, and all else the take. */
export async function openPicked(picked: Picked, asGround = mode.value === "room"): Promise<void> {
  isOpenDialogShown.value = false;
  const [[, first], ...others] = picked.files;
  const isModel = await isAnimal(picked);
  if (isPicture(picked)) await (asGround ? loadGroundFiles : offerHeightmap)(picked);
  else if (isModel && asGround && canBeGround(picked)) await loadGroundFiles(picked);
  else if (isModel) await loadAnimalFiles(picked);
  else if (!others.length) await openFile(first);
  else
    showToast("There is no model among those files. Drop one take or curve at a time.", "problem");
}

on("file", (status) => {
  const before = file.value;
  file.value = status;
  if (before && before.serial !== status.serial) select(null);
  else if (before?.offer && status.unsaved) showToast("Your earlier work is kept under Open.");
  if (status.unreadable && !before?.unreadable) showToast(status.unreadable, "problem");
  if (status.trouble && !before?.trouble) showToast(status.trouble, "problem");
});

effect(() => {
  const status = file.value;
  const title = status?.name || status?.unsaved ? `${takeName()} – Purrform` : "Purrform";
  document.title = status?.unsaved ? `• ${title}` : title;
});

// Closing the tab is safe, unless autosave is failing.
addEventListener("beforeunload", (event) => {
  if (file.value?.unsaved && file.value.trouble) event.preventDefault();
});

shortcut({
  keys: ["Mod+O"],
  group: "Take",
  label: "Open",
  run: () => (isOpenDialogShown.value = true),
});
shortcut({
  keys: ["Mod+S"],
  group: "Take",
  label: "Save",
  overDialogs: true,
  run: () => prompt.value || save(),
});
shortcut({ keys: ["Mod+Shift+S"], group: "Take", label: "Save as", run: () => saveAs() });

/** Such as "12 s · 5 minutes ago". */
export function cardDetails({ duration, when }: Card): string {
  return [duration && formatDuration(duration), when && formatAge(when)]
    .filter(Boolean)
    .join(" · ");
}
