"""A bounding volume hierarchy in plan, which finds the rows of a table that are near a place.

Each row starts with a `Node`, and is followed by the rows of its branch. So the table is its own
index, and a kernel searches it with no stack.
"""

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import inlined

Area = tuple[float, float, float, float]  # in the order of `Box`

_FEW = 4  # rows that are quicker to try one by one than to divide


class Box(Channels):
    """The least x and z of something, then the greatest."""

    west: Channel
    south: Channel
    east: Channel
    north: Channel


class Node(Channels):
    own: Box
    branch: Box  # round this row and its followers
    followers: Channel  # how many of the next rows are in its branch


_WIDTH = Node.width


def tree_of(boxes: Floats, items: Floats) -> Floats:
    """A row for each item, which has a `Box`: its `Node`, then its own columns."""
    middles, sizes = boxes[:, :2] + boxes[:, 2:], (boxes[:, 2:] - boxes[:, :2]).sum(axis=1)
    rows = np.column_stack([boxes, boxes, np.zeros(len(boxes)), items])
    nodes, order, waiting = Node(rows[:, :_WIDTH]), [], [np.arange(len(boxes))]
    while waiting:
        group = waiting.pop()
        if len(group) <= _FEW:
            order += sorted(group.tolist())
            continue
        # The largest leads, since it would swell the box of every branch that held it.
        leader, held = group[sizes[group].argmax()], boxes[group]
        box = np.concatenate([held[:, :2].min(axis=0), held[:, 2:].max(axis=0)])
        nodes[leader].branch.values[:], nodes[leader].followers = box, len(group) - 1
        order.append(leader)
        rest = group[group != leader]
        rest = rest[middles[rest, np.ptp(middles[rest], axis=0).argmax()].argsort(kind="stable")]
        waiting += [rest[len(rest) // 2 :], rest[: len(rest) // 2]]
    return np.ascontiguousarray(rows[order])


def pruned(rows: Floats, kept: Bools) -> Floats:
    """A tree of only some of the rows."""
    left, counts = rows[kept], np.cumsum(kept)
    nodes = Node(left[:, :_WIDTH])
    nodes.followers = counts[np.flatnonzero(kept) + nodes.followers.astype(int)] - counts[kept]
    return left


@inlined
def _misses(box: Box, area: Area) -> bool:
    west, south, east, north = area
    return bool(east < box.west or box.east < west or north < box.south or box.north < south)


@inlined
def next_in(rows: Floats, area: Area, row: int) -> int:
    """The first row from `row` on whose box meets an area, or `len(rows)` if there is none."""
    while row < len(rows):
        node = Node(rows[row, :_WIDTH])
        if _misses(node.branch, area):
            row += int(node.followers)
        elif not _misses(node.own, area):
            break
        row += 1
    return row


@inlined
def area_round(points: Floats, reach: float) -> Area:
    """The box round some plan points (n, 2), with `reach` added on every side."""
    west = south = np.inf
    east = north = -np.inf
    for point in range(len(points)):
        x, z = points[point, 0], points[point, 1]
        west, south, east, north = min(west, x), min(south, z), max(east, x), max(north, z)
    return west - reach, south - reach, east + reach, north + reach
