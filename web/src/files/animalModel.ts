import { batch, signal } from "@preact/signals";
import { hideToast, showToast } from "../lib/toasts";
import { type Picked, request, serialQueue, uploadRequest } from "../net/http";
import type { AnimalOrder, PinPart, Recast, Rigging } from "../net/protocol";
import { address, on } from "../net/socket";
import { trackEdit } from "../state/edits";
import { onLaps, play } from "../state/playback";
import { select } from "../state/selection";
import { animal, mode, setWorkspace, state } from "../state/store";
import { confirmed } from "../ui/Dialog";
import type { Option } from "../ui/messages";
import { limbsColoured } from "../viewport/objects/animal";
import { cameraMode } from "../viewport/view";

/** What the server is busy with, in words. */
export const busyWith = signal<string | null>(null);
/** How far it has got, if it is rigging a mesh. */
export const rigging = signal<Rigging | null>(null);
/** Why the last change was refused. It may be long, so it stays until the take changes. */
export const refused = signal<string | null>(null);
/** Notes on what else changed in the take when the animal with this key was loaded. */
export const sideEffects = signal<{ key?: string; notes: string[] }>({ notes: [] });
/** Whether the room and the paths keep in proportion to the animal. */
export const resizesTake = signal(true);
/** The part that the next click on the animal points out. */
export const limbToPick = signal<PinPart["part"] | null>(null);
/** Files that hold several models, one of which is to be chosen. */
export const modelChoice = signal<{ models: string[]; load: (model: string) => void } | null>(null);
/** The files that were refused last, if they were. They may have been meant as a ground. */
export const refusedFiles = signal<{ picked: Picked; model: string } | null>(null);

function showAnimal(): void {
  batch(() => {
    setWorkspace("animate");
    mode.value = "animal";
    select(null);
  });
}

/** Changes are queued, so that controls can stay enabled, and keep the focus, while one runs. */
const queue = serialQueue();
const inTurn = <T>(work: () => Promise<T>) => trackEdit(queue(work));

/** Sends a change. In the result, `loss` describes any corrections that it would discard. */
async function attempt(words: string, url: string, init: RequestInit) {
  hideToast();
  [busyWith.value, rigging.value, refused.value, limbToPick.value] = [words, null, null, null];
  refusedFiles.value = null;
  let loss = "";
  const response = await request(url, init, (text, question) => {
    if (question === "edited") loss = text;
    else if (mode.value === "animal") refused.value = text;
    else showToast(text, "problem");
  });
  const outcome: Recast | null = (await response?.json()) ?? null;
  busyWith.value = null;
  if (outcome?.key) sideEffects.value = { key: outcome.key, notes: outcome.notes ?? [] };
  return { outcome, loss };
}

on("rigging", (reply) => {
  rigging.value = reply;
});
on("state", () => {
  refused.value = null;
});

/** Loads a model, a bone map, or both. */
export async function loadAnimalFiles(picked: Picked, model = ""): Promise<void> {
  modelChoice.value = null;
  showAnimal();
  const query = { model, name: picked.name || "Model", ...(resizesTake.value && { resize: "" }) };
  const words = `Reading ${model || picked.name || "the model"}…`;
  const [url, init] = uploadRequest("/api/animal/files", picked, query);
  const { outcome } = await inTurn(() => attempt(words, url, init));
  if (!outcome) refusedFiles.value = { picked, model };
  else if (outcome.models?.length) {
    modelChoice.value = { models: outcome.models, load: (name) => loadAnimalFiles(picked, name) };
  } else {
    [limbsColoured.value, onLaps.value] = [true, false];
    play(0);
  }
}

async function changeClips(url: string, init: RequestInit): Promise<Recast | null> {
  const { outcome } = await inTurn(() => attempt("Reading the animations…", url, init));
  if (outcome?.key) play(0);
  return outcome;
}

/** Turns the model's own animations on, or all animations off. */
export function switchClips(use: "own" | "none"): void {
  changeClips(address("/api/animal/clips", { use }), { method: "POST" });
}

/** Takes the animations from other files. */
export async function borrowClips(picked: Picked, model = ""): Promise<void> {
  modelChoice.value = null;
  const query = { model, name: picked.name || "Animations", clips: "" };
  const outcome = await changeClips(...uploadRequest("/api/animal/files", picked, query));
  if (outcome?.models?.length) {
    modelChoice.value = { models: outcome.models, load: (name) => borrowClips(picked, name) };
  }
}

type Change = AnimalOrder["change"];

const QUESTIONS = {
  map: { title: "Replace part of the map?", agree: "Replace", refuse: "Keep the map" },
  joints: { title: "Fit its joints again?", agree: "Fit again", refuse: "Keep my joints" },
};

/** Resolves to whether the change was made. */
export async function editAnimal(change: Change, discard = false): Promise<boolean> {
  const order: AnimalOrder = { resize: resizesTake.value, discard, change };
  const [url, init] = [address("/api/animal"), { method: "POST", body: JSON.stringify(order) }];
  const { outcome, loss } = await inTurn(() => attempt("Fitting the animal…", url, init));
  const question = QUESTIONS[animal.value?.fitted ? "joints" : "map"];
  if (loss && (await confirmed({ ...question, text: loss }))) return editAnimal(change, true);
  // The animal keeps still for the next correction.
  if (outcome && change.op !== "pin") play(0);
  if (outcome && change.op === "preset") startLaps();
  return !!outcome;
}

/** Gaits read best from the side. The camera goes back when the Animal tool is put down. */
function startLaps(): void {
  if (onLaps.value || mode.value !== "animal" || state.value?.paths.length) return;
  [onLaps.value, cameraMode.value] = [true, "side"];
}

/** Does what a note on the animal advises: sets the height that it offers, or opens the panel. */
export function followAdvice(option: Option, value: string): void {
  mode.value = "animal";
  if (option === "height" && value) editAnimal({ op: "height", height: Number(value) });
}

const READ = ["glb", "gltf", "fbx", "obj", "stl", "ply"];
const FOREIGN = ["blend", "dae", "usdz", "max", "ma", "mb", "3ds", "c4d", "bbmodel"];
const BESIDE = ["zip", "bin", "mtl", "json", "toml", "tga", "psd", "dds", "ktx2"];
/** What the file chooser offers. A foreign model can be dropped, to be told how to convert it. */
export const ANIMAL_FILES = `.${[...READ, ...BESIDE].join(",.")},image/*`;
const MODEL = new RegExp(`\\.(${[...READ, ...FOREIGN].join("|")})$`, "i");
const GLANCE = 1_000_000; // bytes of a file that are searched to tell its kind

export function holdsModel({ files }: Picked): boolean {
  return files.some(([place]) => MODEL.test(place));
}

/** Whether files are meant as an animal. A zip may be a take instead, and JSON a curve. */
export async function isAnimal(picked: Picked): Promise<boolean> {
  if (holdsModel(picked)) return true;
  const [[place, file], ...others] = picked.files;
  if (others.length) return false;
  if (/\.toml$/i.test(place)) return true; // a species
  const text = (part: Blob) => part.text().catch(() => "");
  // A zip lists its files at its end.
  if (/\.zip$/i.test(place)) return !(await text(file.slice(-GLANCE))).includes("take.json");
  if (!/\.json$/i.test(place)) return false;
  return (await text(file.slice(0, GLANCE))).replaceAll("\0", "").includes('"legs"');
}
