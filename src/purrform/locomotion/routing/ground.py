"""The stage's ground, in hip heights."""

import functools

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.stage.ground import Block


class Ground:
    def __init__(self, blocks: tuple[Block, ...], size: float) -> None:
        self._blocks, self._size = blocks, size
        corners = np.reshape([block.corners()[:, ::2] / size for block in blocks], (-1, 4, 2))
        boxes = np.hstack([corners.min(axis=1) - 0.01, corners.max(axis=1) + 0.01])
        self._boxes: list[list[float]] = boxes.tolist()  # least x and z, then greatest

    def __call__(self, points: Floats) -> Floats:
        """Heights under plan points (..., 2). Each block is asked only about those near it."""
        heights = np.zeros(points.size // 2)
        if self._blocks:
            plan, size = points.reshape(-1, 2), self._size
            x, z = plan.T.copy()
            for block, (left, back, right, front) in zip(self._blocks, self._boxes, strict=True):
                near = ((left < x) & (x < right) & (back < z) & (z < front)).nonzero()[0]
                if len(near):
                    tops = block.top(plan.take(near, axis=0) * size) / size
                    heights[near] = np.maximum(heights[near], tops)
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


# Equal blocks give the same ground, which can then be part of a key for what is remembered.
ground_of = functools.lru_cache(maxsize=8)(Ground)
