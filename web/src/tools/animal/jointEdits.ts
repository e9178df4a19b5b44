/**
 * Moves of a bare mesh's joints. Each shows at once, and the server then binds the skin to it.
 * Moves that are made meanwhile wait, and are sent together. Those that it refuses stay on show,
 * so that the next move can put them right.
 */

import { batch, computed, signal } from "@preact/signals";
import { editAnimal, refused } from "../../files/animalModel";
import { add } from "../../lib/math";
import { showToast } from "../../lib/toasts";
import type { Vec3 } from "../../net/protocol";
import { trackEdit } from "../../state/edits";
import { animal, mode, state } from "../../state/store";

/** New positions, by the joints' names. */
export type Move = Record<string, Vec3>;

export const isAdjusting = signal(false);
export const isMirrored = signal(true);

const fitted = computed(() => animal.value?.fitted ?? null);
const sent = signal<Move[]>([]);
const waiting = signal<Move[]>([]);
/** The move that a pointer or the arrow keys are still making. */
export const held = signal<Move | null>(null);

const isSending = signal(false);

export const hasRefusedMoves = computed(() => waiting.value.length > 0 && !isSending.value);

/** Where each joint is on show. */
export const positions = computed(() => {
  const moved: Move = Object.assign({}, ...sent.value, ...waiting.value, held.value);
  return fitted.value?.joints.map(({ name, position }) => moved[name] ?? position) ?? [];
});

/**
 * The move that shifts a joint from its place in `from`. It is the shift that is mirrored, and not
 * the place, so that an animal in mid-stride keeps its pose.
 */
export function shifted(from: readonly Vec3[], index: number, [x, y, z]: Vec3): Move {
  const joints = fitted.value?.joints ?? [];
  const { name, twin } = joints[index];
  if (!isMirrored.value) return { [name]: add(from[index], [x, y, z]) };
  if (twin === index) return { [name]: add(from[index], [0, y, z]) };
  return { [name]: add(from[index], [x, y, z]), [joints[twin].name]: add(from[twin], [-x, y, z]) };
}

/** Ends the move that is held, and has the skin bound to it. */
export function release(): void {
  const move = held.peek();
  if (!move) return;
  batch(() => {
    waiting.value = [...waiting.value, move];
    held.value = null;
    send();
  });
}

/** Undoes the latest move that has not reached the take. Returns whether there was one. */
export function takeBackMove(): boolean {
  if (held.value) held.value = null;
  else if (!waiting.value.length) return false;
  else {
    batch(() => {
      [waiting.value, refused.value] = [waiting.value.slice(0, -1), null];
      send();
    });
  }
  return true;
}

function bind(mesh: string, moves: Move[]): Promise<boolean> {
  return editAnimal({ op: "joints", mesh, positions: Object.assign({}, ...moves) });
}

function send(): void {
  if (!isSending.value) trackEdit(sendAll());
}

async function sendAll(): Promise<void> {
  isSending.value = true;
  let hasMore = true;
  while (hasMore && fitted.value && waiting.value.length) {
    const [moves, { mesh }] = [waiting.value, fitted.value];
    batch(() => ([sent.value, waiting.value] = [moves, []]));
    const isMade = await bind(mesh, moves);
    hasMore = waiting.value.length > 0;
    batch(() => {
      if (!isMade) waiting.value = [...sent.value, ...waiting.value];
      sent.value = [];
    });
  }
  isSending.value = false;
}

/** Forgets the moves that have not reached the take. */
export function dropMoves(): void {
  batch(() => ([sent.value, waiting.value, held.value] = [[], [], null]));
}

/** Of moves that were refused together, makes each that can be made by itself. */
async function salvage(mesh: string, moves: Move[]): Promise<void> {
  dropMoves();
  if (moves.length > 1) for (const move of moves) await bind(mesh, [move]);
  refused.value = null;
  showToast("A move that could not be used was left out.");
}

computed(() => `${state.value?.opened} ${fitted.value?.mesh}`).subscribe(() => {
  dropMoves();
  isAdjusting.value = false;
});
mode.subscribe((now) => {
  if (now !== "animal") isAdjusting.value = false;
});
computed(() => !isAdjusting.value && hasRefusedMoves.value).subscribe((areLeft) => {
  if (areLeft && fitted.value) trackEdit(salvage(fitted.value.mesh, waiting.value));
});
