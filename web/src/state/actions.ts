// The actions on offer. The server names and groups them.
import { computed } from "@preact/signals";
import { capitalise } from "../lib/format";
import type { ActionInfo } from "../net/protocol";
import { animal } from "./store";

const HEADINGS: Record<Exclude<ActionInfo["group"], "rest">, string> = {
  own: "The model's own",
  feed: "Feeding",
  express: "Character",
  fight: "Fighting",
};

function namesIn(group: string): string[] {
  return (animal.value?.actions ?? [])
    .filter((each) => each.group === group)
    .map((each) => each.name);
}

/** The few that have buttons, so that a beginner is not faced with them all. */
export const mainActions = computed(() => namesIn("rest"));

/** The others, as pairs of a heading and some names. */
export const moreActions = computed(() =>
  Object.entries(HEADINGS)
    .map(([group, heading]) => [heading, namesIn(group)] as const)
    .filter(([, names]) => names.length),
);

export function actionLabel(name: string): string {
  return capitalise(name.replaceAll("-", " "));
}
