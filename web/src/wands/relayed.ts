import { effect } from "@preact/signals";
import { link, on, send } from "../core/connection";
import { runCommand, status } from "./commands";
import { connectWand, type Wand } from "./hub";

const relayed = new Map<string, { wand: Wand; offset: number }>();

on("relayed", ({ id, name, kind, link, readings, command }) => {
  const entry = relayed.get(id) ?? { wand: connectWand({ id, name, kind }), offset: Infinity };
  relayed.set(id, entry);
  entry.offset = Math.min(entry.offset, performance.now() - (readings.at(-1)?.stamp ?? -Infinity));
  for (const each of readings) entry.wand.read({ ...each, stamp: each.stamp + entry.offset });
  if (command) runCommand(command);
  if (link === "lost") entry.wand.lost();
  if (link === "closed") {
    entry.wand.close();
    relayed.delete(id);
  }
});

function attend(claims: boolean): void {
  if (link.value === "ready") send({ type: "attend", claims, status: status.value });
}

effect(() => attend(document.hasFocus()));
addEventListener("focus", () => attend(true));
