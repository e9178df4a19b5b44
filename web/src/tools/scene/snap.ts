/** Blocks that nearly meet are made to meet exactly, since the animal jumps any gap or lip. */

import { DEGREE, wrapAngle } from "../../lib/math";
import type { BlockSpec } from "../../net/protocol";
import { farHeight } from "../../viewport/terrain";
import {
  beyond,
  type Edge,
  edgeOf,
  edgesOf,
  highSide,
  isRamp,
  lowSide,
  QUARTER,
  resized,
  type Side,
  sizeOf,
  stepped,
  withHeight,
} from "./shapes";

const ASKEW = 10 * DEGREE; // the most that a block is turned to lie against another
const RAMP_ASKEW = 50 * DEGREE; // the same for a ramp's top, which should always meet something

/** The nearest mark within reach, or else the value itself. */
function snapped(value: number, marks: number[], reach: number): number {
  const near = marks.filter((mark) => Math.abs(mark - value) < reach);
  return near.sort((a, b) => Math.abs(a - value) - Math.abs(b - value))[0] ?? value;
}

interface EdgeContact {
  mine: Edge;
  theirs: Edge;
  other: BlockSpec;
  gap: number;
  turn: number;
}

const isTop = (block: BlockSpec, edge: Edge) => isRamp(block) && edge.side === highSide(block);

/** Pairs of edges that nearly face and touch each other: a ramp's top first, then the closest. */
function edgeContacts(block: BlockSpec, others: BlockSpec[], reach: number): EdgeContact[] {
  const found: EdgeContact[] = [];
  for (const mine of edgesOf(block)) {
    for (const other of others) {
      for (const theirs of edgesOf(other)) {
        const turn = wrapAngle(theirs.facing + Math.PI - mine.facing);
        const gap = beyond(mine, theirs, theirs.facing);
        const aside = Math.abs(beyond(mine, theirs, theirs.facing + QUARTER));
        const leads = isTop(block, mine) && theirs.level && theirs.height > 0;
        const faces = Math.abs(turn) < (leads ? RAMP_ASKEW : ASKEW);
        if (faces && Math.abs(gap) < reach && aside < Math.max(mine.half, theirs.half) + reach) {
          found.push({ mine, theirs, other, gap, turn });
        }
      }
    }
  }
  const rank = ({ mine, gap }: EdgeContact) => Math.abs(gap) - (isTop(block, mine) ? reach : 0);
  return found.sort((a, b) => rank(a) - rank(b));
}

/** Where a ramp's top meets a level edge, the block being moved takes the other's height. */
function levelled(block: BlockSpec, { mine, theirs, other }: EdgeContact): BlockSpec {
  const joins = isRamp(block) ? isTop(block, mine) && theirs.level : isTop(other, theirs);
  const least = isRamp(block) ? edgeOf(block, lowSide(block)).height : 0;
  return joins && theirs.height > least ? withHeight(block, mine.side, theirs.height) : block;
}

/** The block snapped against a neighbour, and into line with its middle or a corner. */
export function docked(block: BlockSpec, others: BlockSpec[], reach: number): BlockSpec {
  const [contact] = edgeContacts(block, others, reach);
  if (!contact) return block;
  const { mine, theirs, turn } = contact;
  const along = theirs.facing + QUARTER;
  const flush = theirs.half - mine.half;
  const aside = snapped(beyond(mine, theirs, along), [0, flush, -flush], reach / 2);
  const middle = stepped(
    stepped(theirs, along, aside),
    theirs.facing,
    block[sizeOf(mine.side)] / 2,
  );
  return levelled({ ...block, ...middle, heading: wrapAngle(block.heading + turn) }, contact);
}

/** The block with the side being dragged snapped to a neighbour that it faces squarely. */
export function stretched(
  block: BlockSpec,
  side: Side,
  others: BlockSpec[],
  reach: number,
): BlockSpec {
  const size = block[sizeOf(side)];
  const contact = edgeContacts(block, others, Math.min(reach, size / 2)).find(
    ({ mine, turn }) => mine.side === side && Math.abs(turn) < 1e-6,
  );
  return contact ? levelled(resized(block, side, size + contact.gap), contact) : block;
}

export function snappedHeight(height: number, others: BlockSpec[], reach: number): number {
  return snapped(
    height,
    others.flatMap((other) => [other.height, farHeight(other)]),
    reach,
  );
}

/** The heading snapped square with a neighbour, or else to an eighth of a turn. */
export function snappedHeading(heading: number, others: BlockSpec[], reach: number): number {
  const square = others.map((other) => heading - wrapAngle(heading - other.heading, QUARTER));
  return wrapAngle(snapped(heading, [...square, heading - wrapAngle(heading, QUARTER / 2)], reach));
}
