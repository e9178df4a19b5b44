"""The stage's ground, in hip heights."""

import functools
import math

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.compiling import strided
from purrform.stage.ground import Block


class Ground:
    def __init__(self, blocks: tuple[Block, ...], size: float) -> None:
        rows = [
            (b.x, b.z, math.sin(b.heading), math.cos(b.heading), b.length, b.width, *b.heights)
            for b in blocks
        ]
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

    def is_bare(self, points: Floats, reach: float) -> bool:
        """True only if there is nothing but floor within `reach` of some points (n, 2)."""
        x, z = points.T
        return not any(
            (
                (left - reach < x) & (x < right + reach) & (back - reach < z) & (z < front + reach)
            ).any()
            for left, back, right, front in self._boxes
        )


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
ground_of = functools.lru_cache(maxsize=8)(Ground)
