import { computed, effect, signal } from "@preact/signals";
import { allStored, store, stored } from "../../lib/storage";
import { request, serialQueue } from "../../net/http";
import type { SurveyAnswer, SurveyOrder, SurveyRecord } from "../../net/protocol";
import { address } from "../../net/socket";

const WHO = "purrform.survey.participant";
const UNSENT = "purrform.survey.unsent ";
const RETRY = 3000; // ms

type Given = NonNullable<SurveyRecord["given"]>;

/** Who is taking part in this browser. The survey is off while it is null. */
export const participant = signal(stored(WHO));
/** Why the latest answers are not in their files yet. */
export const trouble = signal("");

const kept = signal<Given>({});
/**
 * Answers that the server has not confirmed. Each is also in the browser's storage, so that it
 * outlasts the page, and under a key of its own, so that tabs cannot overwrite one another's.
 */
export const unsent = signal<ReadonlyMap<string, string>>(recallUnsent());

/** The participant's answers, by task and key. */
export const given = computed(() => {
  const all = structuredClone(kept.value);
  for (const [, { task, key, value }] of unsentOf(participant.value)) {
    all[task] = { ...all[task], [key]: value };
  }
  return all;
});

function recallUnsent(): Map<string, string> {
  const entries = Object.entries(allStored()).filter(([slot]) => slot.startsWith(UNSENT));
  return new Map(entries as Array<[string, string]>);
}

function parse(slot: string): [who: string, task: string, key: string] {
  return JSON.parse(slot.slice(UNSENT.length));
}

function unsentOf(who: string | null): Array<[slot: string, answer: SurveyAnswer]> {
  return [...unsent.value].flatMap(([slot, value]) => {
    const [owner, task, key] = parse(slot);
    return owner === who ? [[slot, { task, key, value: Number(value) }]] : [];
  });
}

function setUnsent(slot: string, value: string | null): void {
  const next = new Map(unsent.value);
  if (value === null) next.delete(slot);
  else next.set(slot, value);
  unsent.value = next;
  store(slot, value);
}

/** Requests are queued, so that an earlier answer never overwrites a later one. */
const inTurn = serialQueue();
let retry = 0;

async function send(order: SurveyOrder): Promise<SurveyRecord | null> {
  const init = { method: "POST", body: JSON.stringify(order) };
  const response = await request(address("/api/answers"), init, (text) => (trouble.value = text));
  const record: SurveyRecord | null = (await response?.json().catch(() => null)) ?? null;
  if (!record) return null;
  trouble.value = "";
  if (order.participant === participant.value) kept.value = record.given ?? {};
  return record;
}

/** Resolves to null if it failed, and `trouble` then says why. */
export function order(action: SurveyOrder["action"], who: string): Promise<SurveyRecord | null> {
  return inTurn(() => {
    if (action === "erase") for (const [slot] of unsentOf(who)) setUnsent(slot, null);
    return send({ action, participant: who, answers: [] });
  });
}

/** Send whatever is unsent, even that of someone who has since left. */
function flush(): void {
  inTurn(async () => {
    clearTimeout(retry);
    for (const who of new Set([...unsent.value.keys()].map((slot) => parse(slot)[0]))) {
      const batch = unsentOf(who);
      const answers = batch.map(([, answer]) => answer);
      if (!(await send({ action: "keep", participant: who, answers }))) {
        retry = setTimeout(flush, RETRY);
        return;
      }
      for (const [slot, { value }] of batch) {
        if (unsent.value.get(slot) === String(value)) setUnsent(slot, null);
      }
    }
  });
}

export function answer(task: string, key: string, value: number): void {
  setUnsent(UNSENT + JSON.stringify([participant.value, task, key]), String(value));
  flush();
}

export function become(who: string | null): void {
  participant.value = who;
  store(WHO, who);
}

effect(() => {
  kept.value = {};
  if (participant.value !== null) order("look", participant.value);
});
addEventListener("storage", ({ key, newValue }) => {
  if (key === WHO) participant.value = newValue;
  if (!key?.startsWith(UNSENT)) return;
  // Another tab has given or sent an answer, which is newer than any that waits here.
  unsent.value = new Map([...unsent.value].filter(([slot]) => slot !== key));
  if (newValue === null && participant.value !== null) order("look", participant.value);
});
flush();
