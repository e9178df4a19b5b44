import { computed, effect, signal } from "@preact/signals";
import { showToast } from "../lib/toasts";
import { type Picked, post, request, saveLink, uploadRequest } from "../net/http";
import type { Refusal, SpriteOptions, SpritesView } from "../net/protocol";
import { address, connection, on } from "../net/socket";
import { animal, workspace } from "../state/store";

export type Activity = "walk" | "run" | "tired" | "sleep";
type Outline = Array<[number, number]>;

/** The data that the clock is drawn from, which the command line's clock also uses. */
export interface Scene {
  sky: object;
  routine: Array<[hour: number, Activity]>;
  cycles: Record<Activity, number[]>;
  look: Record<"ring" | "plate" | "face" | "face_opacity" | "badge", number> &
    Record<"tallest" | "widest" | "drop" | "horizon", number> &
    Record<"hour_hand" | "minute_hand", Outline> &
    Record<"pale" | "dark" | "glow", string> & { colours: Record<Activity, string> };
}

export const scene = signal<Scene | null>(null);
export const shown = signal<SpritesView | null>(null);
/** The user's latest choices, which are ahead of `shown` while new poses are rendered. */
export const options = signal<SpriteOptions | null>(null);
export const loading = signal(false);
export const progress = signal<number | null>(null);
export const replaced = computed(() => shown.value?.replaced ?? []);

const revision = signal(0);
let asked = 0;
let choosing: Promise<unknown> = Promise.resolve();
let unsent = 0;

export const route = (path: string, query?: Record<string, string>) =>
  address(`/api/sprites/${path}`, query);

function succeeded(refusal: Refusal | null): boolean {
  if (refusal) showToast(refusal.text, "problem");
  return !refusal;
}

export async function refresh(): Promise<void> {
  const turn = ++asked;
  loading.value = true;
  if (!scene.peek()) scene.value = (await (await request(route("scene")))?.json()) ?? null;
  // Fetch the settings first, so that the user can change them while the animal is rendered.
  const queries: Array<Record<string, string>> = shown.peek() ? [{}] : [{ bare: "" }, {}];
  for (const query of queries) {
    const view: SpritesView | undefined = await (await request(route("view", query)))?.json();
    if (turn !== asked) return;
    if (view) shown.value = view;
    if (view && !unsent) options.value = view.options;
  }
  loading.value = false;
}

on("sprites", (status) => {
  progress.value = status.progress;
  revision.value = status.revision;
});
effect(() => {
  const causes = [revision.value, animal.value];
  if (causes && workspace.value === "sprites" && connection.value === "ready") refresh();
});

/** Choices are sent in order, so that the last one made is the one that stays. */
export function choose(changes: Partial<SpriteOptions>): void {
  if (!options.value) return;
  const next = { ...options.value, ...changes };
  options.value = next;
  unsent += 1;
  choosing = choosing.then(async () => {
    succeeded(await post(route("options"), JSON.stringify(next)));
    unsent -= 1;
  });
}

export async function adopt(picked: Picked): Promise<boolean> {
  return !!(await request(...uploadRequest("/api/sprites/own", picked)));
}

export async function replace(pose: number, picked: Picked): Promise<void> {
  if (await request(...uploadRequest(`/api/sprites/${shown.value?.character}/${pose}`, picked))) {
    showToast(`Pose ${pose} is now ${picked.files[0]?.[1].name}.`);
  }
}

export async function putBack(pose: number): Promise<void> {
  succeeded(await post(route(`${shown.value?.character}/${pose}/back`)));
}

export async function deleteSet(key: string): Promise<void> {
  succeeded(await post(route(`${key}/delete`)));
}

export async function fetchFile(
  path: string,
  query?: Record<string, string>,
): Promise<File | null> {
  await choosing;
  const response = await request(route(path, query));
  if (!response) return null;
  const name = response.headers.get("Content-Disposition")?.split("''")[1] ?? path;
  const data = await response.blob();
  return new File([data], decodeURIComponent(name), { type: data.type });
}

export function download(file: File | null): void {
  if (!file) return;
  const url = URL.createObjectURL(file);
  saveLink(url, file.name);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
  showToast(`${file.name} is in your downloads.`);
}
