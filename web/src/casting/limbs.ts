import { signal } from "@preact/signals";
import type { Limb } from "../protocol";

/** Whether the Animal tool colours the limbs on the skin. */
export const limbsColoured = signal(true);

/** Left legs are cool and right ones warm, with the front pair lighter than the hind. */
export const LIMBS: Record<Limb, { label: string; noun: string; colour: string }> = {
  spine: { label: "Spine", noun: "spine", colour: "#35b083" },
  head: { label: "Head", noun: "head", colour: "#f291c8" },
  tail: { label: "Tail", noun: "tail", colour: "#8a55d6" },
  LF: { label: "Left front", noun: "left front leg", colour: "#62c8f5" },
  LH: { label: "Left hind", noun: "left hind leg", colour: "#1f5fd0" },
  RF: { label: "Right front", noun: "right front leg", colour: "#f7c531" },
  RH: { label: "Right hind", noun: "right hind leg", colour: "#dc3f2a" },
};
