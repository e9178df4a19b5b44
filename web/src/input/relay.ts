import { effect, untracked } from "@preact/signals";
import { connection, on, send } from "../net/socket";
import { status } from "./commands";
import { connectWand } from "./connections";
import { KEY_NAMES, withKeys } from "./tracker";

/** The wands that reach this page through the server. */
const relayed = new Map<string, ReturnType<typeof connectWand>>();

on("relayed", ({ id, name, kind, link, readings, command }) => {
  const isTracker = id === "tracker";
  const buttons = isTracker ? KEY_NAMES : undefined;
  const wand = relayed.get(id) ?? connectWand({ id, name, kind, buttons });
  relayed.set(id, wand);
  for (const each of readings) wand.read(isTracker ? withKeys(each) : each);
  if (command) wand.command(command);
  if (link === "lost") wand.lost();
  if (link === "closed") {
    wand.close();
    relayed.delete(id);
  }
});

function attend(claims: boolean): void {
  if (connection.peek() === "ready") send({ type: "attend", claims, status: status.value });
}

effect(() => {
  const isReady = connection.value === "ready";
  untracked(() => {
    if (isReady) return attend(document.hasFocus());
    // On reconnecting, the server announces the wands that it still has.
    for (const wand of relayed.values()) wand.close();
    relayed.clear();
  });
});
status.subscribe(() => attend(false));
addEventListener("focus", () => attend(true));
