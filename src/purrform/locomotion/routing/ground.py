"""The stage's ground, in hip heights."""

import functools
import math

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.compiling import strided
from purrform.stage.ground import Block


class Ground:
    def __init__(self, blocks: tuple[Block, ...], size: float) -> None:
        rows = [
            (b.x, b.z, math.sin(b.heading), math.cos(b.heading), b.length, b.width, *b.heights)
            for b in blocks
        ]
        self._blocks, self._size = blocks, size
        units = np.array([size, size, 1, 1, size, size, size, size])
        self.blocks = np.asarray(np.reshape(rows, (-1, 8)) / units, float)  # see `solver.terrain`
        corners = np.reshape([block.corners()[:, ::2] / size for block in blocks], (-1, 4, 2))
        boxes = np.hstack([corners.min(axis=1) - 0.01, corners.max(axis=1) + 0.01])
        self._boxes: list[list[float]] = boxes.tolist()  # least x and z, then greatest

    def __call__(self, points: Floats) -> Floats:
        """Heights under plan points (..., 2), as `Stage.height` gives them."""
        heights = np.zeros(points.size // 2)
        if self._boxes:
            _raise_onto(self.blocks, np.asarray(points, float).reshape(-1, 2), heights)
        return heights.reshape(points.shape[:-1])

    def near(self, points: Floats, reach: float) -> Bools:
        """Which points (n, 2) are within `reach` of the box round some block."""
        (x, z), near = points.T, np.zeros(len(points), bool)
        for left, back, right, front in self._boxes:
            near |= (
                (left - reach < x) & (x < right + reach) & (back - reach < z) & (z < front + reach)
            )
        return near

    def is_bare(self, points: Floats, reach: float) -> bool:
        return not (self._boxes and self.near(points, reach).any())

    def around(self, points: Floats, reach: float) -> "Ground":
        """The same ground within `reach` of a curve (n, 2), without the blocks that are far off."""
        if not self._boxes:
            return self
        (west, east), (south, north) = ((own.min() - reach, own.max() + reach) for own in points.T)
        blocks = [
            block
            for block, (left, back, right, front) in zip(self._blocks, self._boxes, strict=True)
            if left < east and west < right and back < north and south < front
        ]
        return ground_of(tuple(blocks), self._size)

    def unlike(self, other: "Ground") -> "Ground":
        """The blocks that are on only one of two grounds."""
        return Ground(tuple({*self._blocks} ^ {*other._blocks}), self._size)


@strided("heights")
def _raise_onto(blocks: Floats, points: Floats, heights: Floats) -> None:
    for row in range(len(blocks)):
        x, z, sin, cos = blocks[row, 0], blocks[row, 1], blocks[row, 2], blocks[row, 3]
        length, width, near, far = blocks[row, 4], blocks[row, 5], blocks[row, 6], blocks[row, 7]
        for point in range(len(points)):
            dx, dz = points[point, 0] - x, points[point, 1] - z
            along, across = (dx * sin + dz * cos) / length, (dx * cos - dz * sin) / width
            if max(abs(along), abs(across)) <= 0.5 + 1e-9:
                heights[point] = max(heights[point], near + (far - near) * (along + 0.5))


# Equal blocks give the same ground, which can then be part of a key for what is remembered.
ground_of = functools.lru_cache(maxsize=256)(Ground)
