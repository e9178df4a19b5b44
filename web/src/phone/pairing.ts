import { signal } from "@preact/signals";
import { store, stored } from "../lib/storage";
import type { Exchange, Paired, PairOrder, Refusal } from "../net/protocol";

const STORED = "purrform-key";
const HANDED = "#key=";
const TIMEOUT = 5000; // ms
const NAMES = [
  [/OculusBrowser|Pico|Wolvic/i, "Headset"],
  [/iPhone/, "iPhone"],
  [/iPad/, "iPad"],
  [/Android/, "Android phone"],
] as const;

export const key = signal<string | null>(null);
export const isPairing = signal(false);
/** Why pairing failed or ended. It is empty if the phone was simply never paired. */
export const refusal = signal("");

export function post(path: string, body?: PairOrder | Exchange): Promise<Response> {
  return fetch(path, {
    method: "POST",
    body: JSON.stringify(body),
    headers: { Authorization: `Bearer ${key.peek()}` },
    referrerPolicy: "same-origin", // with the page's default, some browsers send a null Origin
    signal: AbortSignal.timeout?.(TIMEOUT),
  });
}

export function startPairing(): void {
  key.value = stored(STORED);
  addEventListener("hashchange", readLink);
  readLink();
}

async function readLink(): Promise<void> {
  const { hash } = location;
  history.replaceState(null, "", "/");
  if (hash.startsWith(HANDED)) keep(hash.slice(HANDED.length));
  else if (hash && !(await isStillPaired())) await pair(hash.slice(1));
}

/** Whether the stored key still works. If so, scanning again must not list the phone twice. */
async function isStillPaired(): Promise<boolean> {
  if (!key.peek()) return false;
  const response = await post("/exchange", { readings: [] }).catch(() => null);
  return response?.ok ?? false;
}

export async function pair(code: string): Promise<void> {
  const name = NAMES.find(([sign]) => sign.test(navigator.userAgent))?.[1] ?? "Phone";
  const kind = name === "Headset" ? "headset" : "phone";
  isPairing.value = true;
  try {
    const answer: Paired | Refusal = await (await post("/pair", { code, name, kind })).json();
    if ("key" in answer) keep(answer.key);
    else keep(null, answer.text);
  } catch {
    keep(null, "The studio is not answering. Check that it is running, on the same Wi-Fi.");
  }
  isPairing.value = false;
}

export function unpair(): void {
  post("/unpair").catch(() => {}); // a studio that has stopped forgets the key anyway
  keep(null);
}

export function keep(given: string | null, why = ""): void {
  key.value = given;
  refusal.value = why;
  store(STORED, given || null);
}

/** This page's HTTPS address. That origin has its own storage, so the link carries the key. */
export function secureLink(): string {
  return `https://${location.host}/${key.value ? HANDED + key.value : ""}`;
}
