"""The terrain: all that planning, the solver and the bird know of the ground.

It answers how high the ground is under a point, and how far a point is from anything solid. Its
only source is a stage's blocks. The routines take `Terrain.blocks`, since kernels take only arrays.
That table is a `box_tree`, so a look at the ground visits only the blocks that are near.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.box_tree import Node, area_round, next_in, pruned, tree_of
from purrform.geometry.vec_quat import UP, Vector, add_scaled, eased, length, scaled, unit
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import inlined, routine, strided

_SEAM = 1e-9  # of a block's size: closes the hairline between blocks that are meant to touch
_WALL_BLEND = 0.15  # of height
_WALL_SLOPE = 4.0  # rise over run, so that a paw climbs a wall and does not pop onto it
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


@dataclass(frozen=True, eq=False)
class Terrain:
    """A level floor at height 0, with blocks on it. Plan points are x and z."""

    blocks: Floats  # a `BlockRow` for each
    obstacles: Floats  # (circles, 3): x, z and radius of what can be neither stood on nor jumped

    def in_units_of(self, size: float) -> "Terrain":
        """The same terrain, with a length such as an animal's hip height as 1."""
        units = BlockRow(np.full(BlockRow.width, size))
        units.sin = units.cos = units.node.followers = 1.0
        return Terrain(self.blocks / units.values, self.obstacles / size)

    @property
    def is_flat(self) -> bool:
        """Whether the ground is level, at height 0, everywhere."""
        return not len(self.blocks)

    def height(self, points: Floats, level: Floats | float | None = None) -> Floats:
        """The ground that an animal with its feet at `level` meets at plan points (..., 2)."""
        heights = np.zeros(points.size // 2)
        if len(self.blocks):
            _raise_onto(self.blocks, np.asarray(points, float).reshape(-1, 2), heights)
        return heights.reshape(points.shape[:-1])

    def ceiling(self, points: Floats, level: Floats | float) -> Floats:
        """The lowest surface above `height`, or infinity."""
        return np.full(points.shape[:-1], np.inf)

    def clearance(
        self, points: Floats, low: Floats | float, high: Floats | float, reach: float
    ) -> Floats:
        """How far plan points (..., 2) are from anything between two heights, up to `reach`."""
        plan = np.asarray(points, float).reshape(-1, 2)
        lows = np.broadcast_to(np.asarray(low, float), points.shape[:-1]).reshape(-1)
        found = np.full(len(plan), float(reach))
        if len(self.blocks):
            _near_blocks(self.blocks, plan, lows, reach, found)
        return found.reshape(points.shape[:-1])

    def is_free(
        self, points: Floats, low: Floats | float, high: Floats | float, radius: float
    ) -> Bools:
        """Whether upright cylinders, from `low` to `high` round plan points, touch nothing."""
        return self.clearance(points, low, high, radius) >= radius

    def height_at(self, x: float, z: float, level: float | None = None) -> float:
        """As `height` for one point, with nothing to compile first."""
        box = BlockRow(self.blocks).node.own
        under = self.blocks[(box.west <= x) & (x <= box.east) & (box.south <= z) & (z <= box.north)]
        return float(max([0.0, *(_top(BlockRow(row), x, z) for row in under)]))

    def is_bare(self, points: Floats, reach: float) -> bool:
        """Whether there is only floor within `reach` of some plan points (n, 2)."""
        return not (len(self.blocks) and _any_near(self.blocks, np.asarray(points, float), reach))

    def around(self, points: Floats, reach: float) -> "Terrain":
        """Without the blocks that are over `reach` from the box round some plan points (n, 2)."""
        if not len(self.blocks):
            return self
        least, most = self._boxes[:, :2] - reach, self._boxes[:, 2:] + reach
        near = ((least < points.max(axis=0)) & (points.min(axis=0) < most)).all(axis=1)
        return self if near.all() else replace(self, blocks=pruned(self.blocks, near))

    @cached_property
    def _boxes(self) -> Floats:
        return np.column_stack(_box(BlockRow(self.blocks), 0.0))


def block_table(
    blocks: Iterable[tuple[float, float, float, float, float, float, float]],
) -> Floats:
    """`Terrain.blocks`, from each one's x, z, heading, length, width, and near and far heights."""
    rows = [(x, z, math.sin(turn), math.cos(turn), *shape) for x, z, turn, *shape in blocks]
    if not rows:
        return np.zeros((0, BlockRow.width))
    table = BlockRow.zeros(len(rows))
    shapes = table.values[:, Node.width :]
    shapes[:] = rows
    skirts = np.maximum(table.near, table.far).clip(0) / _WALL_SLOPE
    boxes = _box(table, skirts + _SLACK * (table.length + table.breadth))
    return tree_of(np.column_stack(boxes), shapes)


@inlined
def _box(block: BlockRow, reach: Channel) -> tuple[Channel, Channel, Channel, Channel]:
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
def _top(block: BlockRow, x: float, z: float) -> float:
    """The height of a block over a plan point, or 0 beside it."""
    along, across, top = _on_block(block, x, z)
    inside = max(abs(along / block.length), abs(across / block.breadth)) <= 0.5 + _SEAM
    return float(top) if inside else 0.0


@strided("heights")
def _raise_onto(blocks: Floats, points: Floats, heights: Floats) -> None:
    for first in range(0, len(points), _RUN):
        stop = min(first + _RUN, len(points))
        area = area_round(points[first:stop], 0.0)
        row = next_in(blocks, area, 0)
        while row < len(blocks):
            block = BlockRow(blocks[row])
            for point in range(first, stop):
                top = _top(block, points[point, 0], points[point, 1])
                heights[point] = max(heights[point], top)
            row = next_in(blocks, area, row + 1)


@strided("found")
def _near_blocks(blocks: Floats, points: Floats, lows: Floats, reach: float, found: Floats) -> None:
    for point in range(len(points)):
        x, z = points[point, 0], points[point, 1]
        area = x - reach, z - reach, x + reach, z + reach
        row = next_in(blocks, area, 0)
        while row < len(blocks):
            apart, top = _beside(BlockRow(blocks[row]), (x, 0.0, z))
            if top > lows[point]:
                found[point] = min(found[point], apart)
            row = next_in(blocks, area, row + 1)


@strided()
def _any_near(blocks: Floats, points: Floats, reach: float) -> bool:
    for first in range(0, len(points), _RUN):
        stop = min(first + _RUN, len(points))
        area = area_round(points[first:stop], reach)
        row = next_in(blocks, area, 0)
        while row < len(blocks):
            west, south, east, north = _box(BlockRow(blocks[row]), reach)
            for point in range(first, stop):
                if west < points[point, 0] < east and south < points[point, 1] < north:
                    return True
            row = next_in(blocks, area, row + 1)
    return False


@routine
def wall_nearness(blocks: Floats, point: Vector, berth: float, highest: float) -> float:
    """1 in a block that is over `highest`, falling to 0 at `berth` from it in plan."""
    area = point[0] - berth, point[2] - berth, point[0] + berth, point[2] + berth
    nearness, row = 0.0, next_in(blocks, area, 0)
    while row < len(blocks):
        apart, top = _beside(BlockRow(blocks[row]), point)
        nearness = max(nearness, eased(apart, berth, 0.0) * _wall_share(top, highest))
        row = next_in(blocks, area, row + 1)
    return nearness


@routine
def _wall_share(top: float, highest: float) -> float:
    """A block becomes a wall by degrees, so that nothing pops as the animal rises or sinks."""
    return 0.0 if top < highest else eased(top, highest, highest + _WALL_BLEND)


@routine
def _beside(block: BlockRow, point: Vector) -> tuple[float, float]:
    """How far a point is from a block in plan, and the height of its top there."""
    along, across, top = _on_block(block, point[0], point[2])
    past_end = max(0.0, abs(along) - block.length / 2)
    return math.hypot(past_end, max(0.0, abs(across) - block.breadth / 2)), top


@routine
def support_height(blocks: Floats, point: Vector, berth: float, highest: float = math.inf) -> float:
    """The ground under a point, with tops reaching `berth` past their edges and sides sloped.

    Blocks that are over `highest` are left out.
    """
    area = point[0] - berth, point[2] - berth, point[0] + berth, point[2] + berth
    height, row = 0.0, next_in(blocks, area, 0)
    while row < len(blocks):
        apart, top = _beside(BlockRow(blocks[row]), point)
        sloped = top - _WALL_SLOPE * max(0.0, apart - berth)
        height = max(height, sloped * (1 - _wall_share(top, highest)))
        row = next_in(blocks, area, row + 1)
    return height


@routine
def solid_count(blocks: Floats) -> int:
    return len(blocks) + 1


@routine
def distance_to_solid(blocks: Floats, solid: int, point: Vector) -> tuple[float, Vector]:
    """The distance from one of the solids, negative inside it, and the normal that leads out.

    The floor is the last of them.
    """
    if solid == len(blocks):
        return point[1], UP
    block = BlockRow(blocks[solid])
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
