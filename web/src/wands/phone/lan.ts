import { signal } from "@preact/signals";
import { address } from "../../core/connection";
import { request } from "../../files/api";
import type { Lan, LanOrder } from "../../protocol";

const EVERY = 1000; // ms

/** Null if the studio was started without --lan, and undefined until it has said. */
export const lan = signal<Lan | null | undefined>(undefined);
export const problem = signal("");

let way: Pick<LanOrder, "address" | "secure"> = {};
let queue: Promise<void> = Promise.resolve();

/** Orders go one at a time, so that an older answer never replaces a newer. */
export function order(wish: LanOrder = {}): Promise<void> {
  way = { address: wish.address ?? way.address, secure: wish.secure ?? way.secure };
  const init = { method: "POST", body: JSON.stringify({ ...wish, ...way }) };
  queue = queue.then(async () => {
    const response = await request(address("/api/lan"), init, (text) => (problem.value = text));
    if (!response) return;
    lan.value = await response.json().catch(() => lan.peek());
    problem.value = "";
  });
  return queue;
}

/** Keep `lan` fresh, with a code to show if nothing is paired yet. Returns its undoing. */
export function watchLan(): () => void {
  let isWatching = true;
  (async () => {
    await order();
    const first = lan.peek();
    if (first && !first.invitation && !first.devices.length) await order({ offer: true });
    while (isWatching && lan.peek() !== null) {
      await new Promise((wake) => setTimeout(wake, EVERY));
      await order();
    }
  })();
  return () => (isWatching = false);
}
