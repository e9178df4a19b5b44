/** What must stay in sight, and what lies over the picture. */

import { Vector3 } from "three";
import type { Selection } from "../core/selection";
import { state } from "../core/store";
import { corners } from "./ground";
import { routeAbout } from "./trail";
import type { Point } from "./view";

const NEAR = 16; // px from a card within which a handle would be partly under it

/** A card's edges, in the stage's pixels. Null if there is no such card. */
export function cardOver(canvas: HTMLElement, selector: ".panel" | ".lesson") {
  const card = canvas.parentElement?.querySelector(selector)?.getBoundingClientRect();
  if (!card) return null;
  const { left, top } = canvas.getBoundingClientRect();
  const edges = { left: card.left - left, right: card.right - left, foot: card.bottom - top };
  const hides = ({ x, y }: Point) =>
    x > edges.left - NEAR && x < edges.right + NEAR && y < edges.foot + NEAR;
  return { ...edges, hides };
}

/** Points about what is selected. Those of its `heart` matter most. */
export function selectionPoints(chosen: Selection, post: Vector3[]) {
  const take = state.peek();
  const sights = { heart: [] as Vector3[], rest: [] as Vector3[] };
  if (!take) return sights;
  if (chosen.kind === "path") {
    sights.rest = chosen.path.points.map(({ position }) => new Vector3(...position));
    sights.heart = routeAbout(take, chosen.time, 0);
  } else if (chosen.kind === "jump") {
    const { position, height } = chosen.jump;
    sights.heart = [0, height].map((y) => new Vector3(0, y, 0).add(new Vector3(...position)));
  } else if (chosen.kind === "action") {
    sights.heart = [new Vector3(...chosen.action.position)];
  } else if (chosen.kind === "block") {
    sights.rest = corners(chosen.block).flatMap((top) => [top, top.clone().setY(0)]);
  } else if (chosen.kind === "post") {
    sights.rest = post;
  }
  return sights;
}
