/** Marks and looks, which both the timeline and the stage add and show. */

import { computed, effect, signal } from "@preact/signals";
import { add, rotateY } from "../lib/math";
import type { AddLook, LookState, MarkState, State } from "../net/protocol";
import { change } from "./edits";
import { pause, play, seek } from "./playback";
import { headingAt, routeAt } from "./route";
import { select, selected } from "./selection";
import { animal, mode, state } from "./store";

const MISSED = 0.03; // seconds by which a mark may be missed, as in the engine's notes
const LOOK = 2; // seconds that a new look lasts
const LEAD_IN = 1; // seconds played before it
const AHEAD = [2, 1.5, 4] as const; // hip heights left, up and forward, to a point to start with

export const MARK_TIP = "Add a mark: the animal is at this place at the time that you set";
export const LOOK_TIP = "Add a look: the head turns to the bird, the furniture or any point";

export function isOutOfReach({ due, time }: MarkState): boolean {
  return Math.abs(time - due) > MISSED;
}

/** Pins the place that is reached at a time. After the last path, that is the arrival at its end. */
export async function addMark(seconds: number): Promise<void> {
  const time = Math.min(seconds, state.value?.paths.at(-1)?.end ?? seconds);
  pause();
  const done = await change({ op: "add_mark", time });
  if (!done?.added) return;
  select({ kind: "mark", id: done.added });
  seek(time);
}

export async function addLook(start: number): Promise<void> {
  const [take, hip] = [state.value, animal.value?.hip_height];
  if (!take || !hip) return;
  const end = start + LOOK;
  const [left, up, forward] = AHEAD.map((each) => each * hip);
  const ahead = rotateY([left, up, forward], headingAt(take.route, end));
  const target: AddLook["target"] = take.post
    ? { kind: "bird" }
    : { kind: "point", position: add(routeAt(take.route, end), ahead) };
  const done = await change({ op: "add_look", target, start, end });
  if (!done?.added) return;
  select({ kind: "look", id: done.added });
  play(start - LEAD_IN);
}

/** Such as "ramp", or "platform 2" if there are several. */
export function blockName({ blocks, block_ids }: State, id: number): string {
  const kinds = blocks.map(({ height, far_height }) =>
    (far_height ?? height) === height ? "platform" : "ramp",
  );
  const kind = kinds[block_ids.indexOf(id)];
  const alike = block_ids.filter((_, index) => kinds[index] === kind);
  return alike.length > 1 ? `${kind} ${alike.indexOf(id) + 1}` : kind;
}

export function targetName(take: State, { target, position }: LookState): string {
  if (!target || !position) return "nothing";
  return target.kind === "block" ? blockName(take, target.block) : target.kind;
}

/** Whether the next click on the stage picks the point of the selected look. */
export const isAiming = signal(false);

const canAim = computed(() => mode.value === "draw" && selected.value?.kind === "look");

effect(() => {
  if (!canAim.value) isAiming.value = false;
});
