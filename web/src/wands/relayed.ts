import { effect, untracked } from "@preact/signals";
import { link, on, send } from "../core/connection";
import { runCommand, status } from "./commands";
import { isDialogOpen } from "./dialog";
import { connectWand, type Wand } from "./hub";

/** The wands that reach this page through the server. */
const relayed = new Map<string, Wand>();

on("relayed", ({ id, name, kind, link, readings, command }) => {
  const wand = relayed.get(id) ?? connectWand({ id, name, kind });
  relayed.set(id, wand);
  for (const each of readings) wand.read(each);
  if (command) {
    isDialogOpen.value = false;
    runCommand(command);
  }
  if (link === "lost") wand.lost();
  if (link === "closed") {
    wand.close();
    relayed.delete(id);
  }
});

function attend(claims: boolean): void {
  if (link.peek() === "ready") send({ type: "attend", claims, status: status.value });
}

effect(() => {
  const isReady = link.value === "ready";
  untracked(() => {
    if (isReady) return attend(document.hasFocus());
    // The server names those that it still has when it is back.
    for (const wand of relayed.values()) wand.close();
    relayed.clear();
  });
});
status.subscribe(() => attend(false));
addEventListener("focus", () => attend(true));
