import { batch, effect, signal } from "@preact/signals";
import type { Echo, Exchange, Reading, Refusal, WandStatus } from "../net/protocol";
import { keep, key, post } from "./pairing";

// In ms.
const GAP = 20; // between the starts of two requests, at least
const RETRY = 300;
const DROPOUT = 2000; // of silence, after which the studio has ended any recording

const BATCH = 200; // readings, the server's limit

export const link = signal<"joining" | "live" | "lost">("joining");
/** What the studio calls this device. */
export const name = signal("");
/** Null while the studio has no page open. */
export const status = signal<WandStatus | null>(null);

let readings: Reading[] = [];
let commands: string[] = [];
let isBusy = false;
let silence = 0; // ms, counted by a timer so that a stalled page is not taken for a dropout

/** The time in ms. It does not restart on a reload, or the studio would drop readings as late. */
export const now = (): number => performance.timeOrigin + performance.now();

/** Queues a reading, stamped by `now`. The studio counts a dropout unless some come each second. */
export function send(reading: Reading): void {
  if (!key.peek() || document.hidden) return;
  readings.push(reading);
  pump();
}

export function command(id: string): void {
  if (link.peek() !== "live") return;
  commands.push(id);
  pump();
}

export function startLink(): void {
  effect(() => {
    if (key.value) return;
    [readings, commands] = [[], []];
    link.value = "joining";
  });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden && key.peek()) pump();
  });
  setInterval(() => {
    silence += RETRY;
    if (link.peek() !== "live" || silence <= DROPOUT) return;
    link.value = "lost";
    commands = [];
  }, RETRY);
}

/** Sends what is queued. One request at a time keeps the readings in order. */
async function pump(): Promise<void> {
  if (isBusy) return;
  isBusy = true;
  let leaving: boolean;
  do {
    const begun = now();
    leaving = document.hidden;
    const sent = readings.splice(0, BATCH);
    const arrived = await exchange({ readings: sent, command: commands.shift(), leaving });
    // Readings are sent again, since the studio drops repeats. A command is not: it might undo twice.
    if (!arrived) readings = [...sent, ...readings].filter(({ stamp }) => now() - stamp < DROPOUT);
    await new Promise((wake) => setTimeout(wake, arrived ? begun + GAP - now() : RETRY));
  } while (key.peek() && (readings.length || commands.length || document.hidden !== leaving));
  isBusy = false;
}

async function exchange(news: Exchange): Promise<boolean> {
  const used = key.peek();
  try {
    const response = await post("/exchange", news);
    const answer: Echo | Refusal = await response.json();
    if (used !== key.peek()) return true;
    if ("text" in answer) {
      if (response.status === 401) keep(null, answer.text);
      return true; // it would only be refused again
    }
    silence = 0;
    batch(() => {
      link.value = "live";
      name.value = answer.name;
      if (JSON.stringify(answer.status) !== JSON.stringify(status.peek())) {
        status.value = answer.status;
      }
    });
    return true;
  } catch {
    if (link.peek() === "joining") link.value = "lost";
    return false;
  }
}
