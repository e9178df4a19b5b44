"""A stage's blocks as a table for kernels, and the searches in it.

The table is a `box_tree`, so a look at the ground visits only the blocks that are near.
"""

import math
from collections.abc import Iterable

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.box_tree import Node, area_round, next_in, tree_of
from purrform.geometry.vec_quat import Vector, add_scaled, hypot, length, scaled, unit
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import inlined, routine, strided

WALL_SLOPE = 4.0  # rise over run, so that a paw climbs a wall and does not pop onto it
_SEAM = 1e-9  # of a block's size: closes the hairline between blocks that are meant to touch
_SLACK = 1e-6  # of a block's size: added to its box, to cover the seam and any rounding
_RUN = 64  # points that share one search, since those that are asked for together lie together


class BlockRow(Channels):
    """A block, as kernels read it."""

    node: Node  # its box holds the sloped walls of `support_height` too
    x: Channel  # of its middle
    z: Channel
    sin: Channel  # of its heading
    cos: Channel
    length: Channel
    breadth: Channel
    near: Channel  # the heights of its ends
    far: Channel


def block_table(
    blocks: Iterable[tuple[float, float, float, float, float, float, float]],
) -> Floats:
    """The table, from each one's x, z, heading, length, width, and near and far heights."""
    rows = [(x, z, math.sin(turn), math.cos(turn), *shape) for x, z, turn, *shape in blocks]
    if not rows:
        return np.zeros((0, BlockRow.width))
    table = BlockRow.zeros(len(rows))
    shapes = table.values[:, Node.width :]
    shapes[:] = rows
    skirts = np.maximum(table.near, table.far).clip(0) / WALL_SLOPE
    boxes = box_of(table, skirts + _SLACK * (table.length + table.breadth))
    return tree_of(np.column_stack(boxes), shapes)


@inlined
def box_of(block: BlockRow, reach: Channel) -> tuple[Channel, Channel, Channel, Channel]:
    """A block's least x and z, then its greatest, with `reach` added all round."""
    sin, cos = abs(block.sin), abs(block.cos)
    x = (block.length * sin + block.breadth * cos) / 2
    z = (block.length * cos + block.breadth * sin) / 2
    return block.x - x - reach, block.z - z - reach, block.x + x + reach, block.z + z + reach


@inlined
def _on_block(block: BlockRow, x: float, z: float) -> tuple[float, float, float]:
    """How far a plan point is along a block and across it, and the height of the top nearest it."""
    dx, dz = x - block.x, z - block.z
    along = dx * block.sin + dz * block.cos
    across = dx * block.cos - dz * block.sin
    share = min(1.0, max(0.0, along / block.length + 0.5))
    return along, across, block.near + share * (block.far - block.near)


@inlined
def top_of(block: BlockRow, x: float, z: float) -> float:
    """The height of a block over a plan point, or minus infinity beside it."""
    along, across, top = _on_block(block, x, z)
    inside = max(abs(along / block.length), abs(across / block.breadth)) <= 0.5 + _SEAM
    return float(top) if inside else -math.inf


@strided("heights")
def raise_onto(blocks: Floats, points: Floats, heights: Floats) -> None:
    """Raise the heights at plan points to the tops of any blocks there."""
    for first in range(0, len(points), _RUN):
        stop = min(first + _RUN, len(points))
        area = area_round(points[first:stop], 0.0)
        row = next_in(blocks, area, 0)
        while row < len(blocks):
            block = BlockRow(blocks[row])
            for point in range(first, stop):
                top = top_of(block, points[point, 0], points[point, 1])
                heights[point] = max(heights[point], top)
            row = next_in(blocks, area, row + 1)


@strided("found")
def bring_near(blocks: Floats, points: Floats, lows: Floats, reach: float, found: Floats) -> None:
    """Lessen the distances `found` to those from plan points to any blocks that are over `lows`."""
    for point in range(len(points)):
        x, z = points[point, 0], points[point, 1]
        area = x - reach, z - reach, x + reach, z + reach
        row = next_in(blocks, area, 0)
        while row < len(blocks):
            apart, top = beside(BlockRow(blocks[row]), (x, 0.0, z))
            if top > lows[point]:
                found[point] = min(found[point], apart)
            row = next_in(blocks, area, row + 1)


@strided()
def any_near(blocks: Floats, points: Floats, reach: float) -> bool:
    for first in range(0, len(points), _RUN):
        stop = min(first + _RUN, len(points))
        area = area_round(points[first:stop], reach)
        row = next_in(blocks, area, 0)
        while row < len(blocks):
            west, south, east, north = box_of(BlockRow(blocks[row]), reach)
            for point in range(first, stop):
                if west < points[point, 0] < east and south < points[point, 1] < north:
                    return True
            row = next_in(blocks, area, row + 1)
    return False


@routine
def beside(block: BlockRow, point: Vector) -> tuple[float, float]:
    """How far a point is from a block in plan, and the height of its top there."""
    along, across, top = _on_block(block, point[0], point[2])
    past_end = max(0.0, abs(along) - block.length / 2)
    return hypot(past_end, max(0.0, abs(across) - block.breadth / 2)), top


@routine
def distance_to_block(block: BlockRow, point: Vector) -> tuple[float, Vector]:
    """The distance from a block, negative inside it, and the normal that leads out."""
    along, across, height = _on_block(block, point[0], point[2])
    sin, cos = block.sin, block.cos
    slope = (block.far - block.near) / block.length
    up = unit((-slope * sin, 1.0, -slope * cos))
    sideways = scaled((cos, 0.0, -sin), math.copysign(1.0, across))
    endways = scaled((sin, 0.0, cos), math.copysign(1.0, along))
    side, end = abs(across) - block.breadth / 2, abs(along) - block.length / 2
    top = (point[1] - height) * up[1]
    most = max(side, end, top)
    if most <= 0.0:
        return most, up if most == top else sideways if most == side else endways
    out = add_scaled(
        add_scaled(scaled(up, max(top, 0.0)), sideways, max(side, 0.0)), endways, max(end, 0.0)
    )
    return length(out), unit(out)
