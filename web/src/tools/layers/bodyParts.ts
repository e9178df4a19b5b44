import { batch, effect, signal } from "@preact/signals";
import { add, length, rotateY, subtract } from "../../lib/math";
import { showToast } from "../../lib/toasts";
import type { ActStroke, Animal, Leg, Part } from "../../net/protocol";
import { select } from "../../state/selection";
import { animal, frame, mode, state } from "../../state/store";

export type ToolKind = "tail" | "head" | "paw" | "back" | "body" | "joint";

/** What the wand is holding. A `pinned` paw reaches for a place on the stage. */
export interface HeldPart {
  kind: ToolKind;
  leg: Leg;
  pinned: boolean;
  joint: string | null; // by name, since another animal numbers its joints otherwise
}

interface Tool {
  label: string;
  tip: string;
  hint: string;
  engine: string;
  /** Hip heights of pointer travel that span the tool's range. */
  sweep: number;
  /** Whether it is mostly used where the animal has stopped, rather than along the way. */
  standing: boolean;
}

export const TOOLS: Record<ToolKind, Tool> = {
  tail: {
    label: "Tail",
    tip: "Wag, lift or lower the tail",
    hint: "The tail follows you",
    engine: "tail-wag",
    sweep: 0.9,
    standing: false,
  },
  head: {
    label: "Head",
    tip: "Look around, nod or tilt the head",
    hint: "The head follows you",
    engine: "head-aim",
    sweep: 1.2,
    standing: false,
  },
  paw: {
    label: "Paw",
    tip: "Reach or swat with a paw",
    hint: "The paw follows you",
    engine: "leg-ik-local",
    sweep: 1.5,
    standing: true,
  },
  back: {
    label: "Back",
    tip: "Rear up, bow, arch or bend",
    hint: "Move up to rear, down to bow",
    engine: "spine",
    sweep: 1.0,
    standing: true,
  },
  body: {
    label: "Body",
    tip: "Crouch, sway or lean over the paws",
    hint: "The body leans after you",
    engine: "path-translation",
    sweep: 0.8,
    standing: false,
  },
  joint: {
    label: "Joint",
    tip: "Turn any one joint, such as an ear or the jaw",
    hint: "Click a joint, and it turns to you",
    engine: "joint",
    sweep: 0.8,
    standing: false,
  },
};

export const PART_NAMES: Record<Part, string> = {
  head: "Head",
  tail: "Tail",
  back: "Back",
  body: "Body",
  LF: "Left front paw",
  RF: "Right front paw",
  LH: "Left hind paw",
  RH: "Right hind paw",
};

export const heldPart = signal<HeldPart>({ kind: "tail", leg: "LF", pinned: false, joint: null });

export function holdPart(changes: Partial<HeldPart>): void {
  const lack = animal.value?.lacks[changes.kind ?? heldPart.value.kind];
  if (lack) {
    showToast(lack);
    return;
  }
  batch(() => {
    heldPart.value = { ...heldPart.value, ...changes };
    mode.value = "act";
    select(null);
  });
}

// Undo, or another tab, may load an animal that lacks the held part.
effect(() => {
  if (animal.value?.lacks[heldPart.peek().kind] && mode.peek() === "act") mode.value = "draw";
});

export function holdBodyPart(part: Part): void {
  const isLeg = part === "LF" || part === "RF" || part === "LH" || part === "RH";
  holdPart(isLeg ? { kind: "paw", leg: part } : { kind: part });
}

/** The front paw on the bird's side, if the animal is next to it. */
export function pawForTheBird(): { leg?: Leg } {
  const [pose, post, hip] = [frame.value, state.value?.post, animal.value?.hip_height];
  if (!pose || !post || !hip) return {};
  const perch = add([post.x, pose.centre[1], post.z], rotateY([0, 0, post.arm], post.heading));
  const way = rotateY(subtract(perch, pose.centre), -pose.heading);
  return length(way) < 3 * hip ? { leg: way[0] < 0 ? "RF" : "LF" } : {};
}

export function jointsOf(part: Part): number[] {
  return animal.value?.joints.flatMap((each, joint) => (each.part === part ? [joint] : [])) ?? [];
}

export function partOf({ kind, leg }: HeldPart): Part | null {
  return kind === "joint" ? null : kind === "paw" ? leg : kind;
}

/** The joint that the Joint tool turns. */
export function jointOf({ joint }: HeldPart, { joints, grips }: Animal): number {
  const index = joints.findIndex(({ name }) => name === joint);
  return index < 0 ? grips.head : index;
}

/** The joint that the pointer seems to pull on. */
export function gripOf(held: HeldPart, rig: Animal): number {
  return rig.grips[partOf(held) ?? ""] ?? jointOf(held, rig);
}

export function nameOf(held: HeldPart, rig: Animal): string {
  const part = partOf(held);
  return part ? PART_NAMES[part] : rig.joints[jointOf(held, rig)].title;
}

export function targetOf(held: HeldPart, rig: Animal): Pick<ActStroke, "tool" | "leg" | "joint"> {
  return {
    tool: held.kind === "paw" && held.pinned ? "leg-ik-global" : TOOLS[held.kind].engine,
    leg: held.kind === "paw" ? held.leg : null,
    joint: held.kind === "joint" ? rig.joints[jointOf(held, rig)].name : null,
  };
}
