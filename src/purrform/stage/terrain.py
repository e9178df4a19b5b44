"""The terrain: all that planning, the solver and the bird know of the ground.

It answers how high the ground is at a place, and how far a place is from anything solid. Its
sources are a stage's blocks, its post and its ground mesh. Kernels take `Terrain.solids`.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.box_tree import pruned
from purrform.geometry.triangle_tree import TriangleTree, distance_in_plan
from purrform.runtime.jit import strided
from purrform.stage.block_table import BlockRow, any_near, box_of, bring_near, raise_onto, top_of
from purrform.stage.solids import Solids
from purrform.stage.storeys import CRAWL, storey

__all__ = ["CRAWL", "Terrain"]


@dataclass(frozen=True, eq=False)
class Terrain:
    """An endless level floor, and all that stands on it. Plan points are x and z.

    Floors may overlap, so a look at the ground gives a `level`: about the height of the animal's
    feet there. Infinity asks for the highest storey, and minus infinity for the lowest. Levels and
    other heights broadcast with the points.
    """

    solids: Solids
    obstacles: Floats  # (circles, 3): x, z and radius of what can be neither stood on nor jumped
    hip: float = 0.3  # metres: the hip height of the animal for which headroom and holes are judged

    def in_units_of(self, size: float) -> "Terrain":
        """The same terrain, with an animal's hip height as 1. The mesh is shared, not copied."""
        units, old = BlockRow(np.full(BlockRow.width, size)), self.solids
        units.sin = units.cos = units.node.followers = 1.0
        solids = old._replace(
            blocks=old.blocks / units.values,
            capsules=old.capsules / size,
            floor=old.floor / size,
            unit=old.unit * size,
        )
        return Terrain(solids, self.obstacles / size, solids.unit)

    @property
    def blocks(self) -> Floats:
        return self.solids.blocks

    @property
    def floor(self) -> float:
        """The height of the endless floor."""
        return self.solids.floor

    @property
    def has_mesh(self) -> bool:
        return len(self.solids.mesh.corners) > 0

    @property
    def is_flat(self) -> bool:
        """Whether the ground is level, at height 0, everywhere."""
        return not (len(self.blocks) or self.has_mesh)

    def height(self, points: Floats, level: Floats | float) -> Floats:
        """The ground that an animal meets at plan points (..., 2).

        That is the top of anything that rises from its level, or hangs too low to crawl under.
        Otherwise it is the highest surface below. A wall of no thickness has no top: see `is_free`.
        """
        heights = self._storeys(points, level)[0] if self.has_mesh else np.zeros(points.size // 2)
        if len(self.blocks):
            raise_onto(self.blocks, np.asarray(points, float).reshape(-1, 2), heights)
        return heights.reshape(points.shape[:-1])

    def ceiling(self, points: Floats, level: Floats | float) -> Floats:
        """The lowest surface above `height`, or infinity."""
        if not self.has_mesh:
            return np.full(points.shape[:-1], np.inf)
        if len(self.blocks):
            level = self.height(points, level)
        return self._storeys(points, level)[1].reshape(points.shape[:-1])

    def clearance(
        self, points: Floats, low: Floats | float, high: Floats | float, reach: float
    ) -> Floats:
        """How far plan points (..., 2) are from any surface between two heights, up to `reach`."""
        plan, lows = np.asarray(points, float).reshape(-1, 2), _for_each(points, low)
        found = np.full(len(plan), float(reach))
        if len(self.blocks):
            bring_near(self.blocks, plan, lows, reach, found)
        if self.has_mesh:
            mesh, unit = self.solids.mesh, self.solids.unit
            _bring_near_mesh(mesh, unit, plan, lows, _for_each(points, high), found)
        return found.reshape(points.shape[:-1])

    def is_free(
        self, points: Floats, low: Floats | float, high: Floats | float, radius: float
    ) -> Bools:
        """Whether upright cylinders, from `low` to `high` round plan points, touch nothing."""
        return self.clearance(points, low, high, radius) >= radius

    def height_at(self, x: float, z: float, level: float) -> float:
        """As `height` for one point. Without a mesh, it has nothing to compile first."""
        if self.has_mesh:
            return float(self.height(np.array([x, z], float), level))
        box = BlockRow(self.blocks).node.own
        under = self.blocks[(box.west <= x) & (x <= box.east) & (box.south <= z) & (z <= box.north)]
        return float(max([0.0, *(top_of(BlockRow(row), x, z) for row in under)]))

    def is_bare(self, points: Floats, reach: float) -> bool:
        """Whether there is only a floor at height 0 within `reach` of some plan points (n, 2)."""
        if self.has_mesh:
            return False
        return not (len(self.blocks) and any_near(self.blocks, np.asarray(points, float), reach))

    def around(self, points: Floats, reach: float) -> "Terrain":
        """Without the blocks that are over `reach` from the box round some plan points (n, 2)."""
        if not len(self.blocks):
            return self
        least, most = self._boxes[:, :2] - reach, self._boxes[:, 2:] + reach
        near = ((least < points.max(axis=0)) & (points.min(axis=0) < most)).all(axis=1)
        if near.all():
            return self
        return replace(self, solids=self.solids._replace(blocks=pruned(self.blocks, near)))

    @cached_property
    def _boxes(self) -> Floats:
        return np.column_stack(box_of(BlockRow(self.blocks), 0.0))

    def _storeys(self, points: Floats, level: Floats | float) -> tuple[Floats, Floats]:
        """The mesh's ground and ceiling at each point, in one row each."""
        plan, solids = np.asarray(points, float).reshape(-1, 2), self.solids
        found, levels = np.empty((2, len(plan))), _for_each(points, level)
        _find_storeys(solids.mesh, solids.unit, solids.floor, self.hip, plan, levels, found)
        return found[0], found[1]


def _for_each(points: Floats, heights: Floats | float) -> Floats:
    each = np.empty(points.shape[:-1])
    each[...] = heights
    return each.reshape(-1)


@strided("found")
def _find_storeys(
    mesh: TriangleTree,
    unit: float,
    floor: float,
    hip: float,
    points: Floats,
    levels: Floats,
    found: Floats,
) -> None:
    for point in range(len(points)):
        feet = unit * points[point, 0], unit * levels[point], unit * points[point, 1]
        ground, ceiling = storey(mesh, unit * floor, hip, feet)
        found[0, point], found[1, point] = ground / unit, ceiling / unit


@strided("found")
def _bring_near_mesh(
    mesh: TriangleTree, unit: float, points: Floats, lows: Floats, highs: Floats, found: Floats
) -> None:
    for point in range(len(points)):
        x, z, reach = unit * points[point, 0], unit * points[point, 1], unit * found[point]
        apart = distance_in_plan(mesh, x, z, (unit * lows[point], unit * highs[point]), reach, 0.0)
        if apart < reach:
            found[point] = apart / unit
