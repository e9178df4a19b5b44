"""The inside of a mesh as a graph of voxels: its thickness, its extremities and its centre lines.

Points and lengths are in voxels.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import arc_length, lengths, resample

_CORE = 0.6  # share of the greatest thickness, above which a part counts as the body
_CENTRING = 2.5  # the power of the depth by which a step is cheaper, to keep paths in the middle
_LEAST_RISE = 0.04  # of the size, by which an extremity stands out
_MOST_TIPS = 30
_SMOOTHING = 1.5  # voxels


@dataclass(frozen=True, eq=False)
class Extremities:
    """The ends of whatever sticks out of the body, the most prominent first."""

    voxels: Ints  # (tips,)
    reach: Floats  # (tips,), how far each is from the body, through the solid
    forks: Floats  # (tips, tips), how far from the body the ways to two tips part


class Solid:
    def __init__(self, grid: Bools) -> None:
        self.grid = grid
        cells = np.argwhere(grid)
        self.points: Floats = cells.astype(float)
        self.depth: Floats = np.asarray(ndimage.distance_transform_edt(grid))[grid] - 0.5
        self.size = float(len(cells) ** (1 / 3))  # the side of a cube of the same volume
        index = np.full(grid.shape, -1, np.int32)
        index[grid] = np.arange(len(cells))
        ways = np.array(list(product((-1, 0, 1), repeat=3)))
        # Each voxel's 27 neighbours, with itself in place of any that are empty.
        strides = np.array([grid.shape[1] * grid.shape[2], grid.shape[2], 1])
        near = index.ravel()[(cells @ strides)[:, None] + ways @ strides]
        self._near = np.where(near < 0, np.arange(len(cells), dtype=np.int32)[:, None], near)
        self._steps = lengths(ways.astype(float)).clip(1)

    def nearest(self, point: Floats) -> int:
        return int(lengths(self.points - point).argmin())

    def thicker_than(self, radius: float) -> Bools:
        """The voxels that a ball of this radius can reach while it stays inside."""
        empty = np.ones(self.grid.shape, bool)
        empty[self.grid] = self.depth < radius
        return np.asarray(ndimage.distance_transform_edt(empty))[self.grid] <= radius + 0.5

    def distances(self, sources: int | Ints, limit: float = np.inf) -> Floats:
        """From each voxel to the nearest of some, through the solid. Past `limit` is infinite."""
        starts = np.atleast_1d(sources)
        return np.asarray(dijkstra(self._plain, indices=starts, min_only=True, limit=limit))

    def ways_to(self, source: int, costs: Floats | None = None) -> Ints:
        """Each voxel's next on the way to one, along the middle unless `costs` say otherwise."""
        graph = self._graph(centring(self.depth) if costs is None else costs)
        ways: Ints = dijkstra(graph, indices=[source], return_predecessors=True)[1][0]
        return ways

    @cached_property
    def _plain(self) -> sparse.csr_array:
        return self._graph(np.ones(len(self.points)))

    def _graph(self, costs: Floats) -> sparse.csr_array:
        count, width = self._near.shape
        weights = (costs[:, None] + costs[self._near]) * (self._steps / 2)
        starts = np.arange(0, count * width + 1, width, dtype=np.int32)
        return sparse.csr_array((weights.ravel(), self._near.ravel(), starts), (count, count))

    @cached_property
    def reach(self) -> Floats:
        """How far each voxel is from the thick part of the body."""
        return self.distances(np.flatnonzero(self.thicker_than(_CORE * self.depth.max())))

    @cached_property
    def extremities(self) -> Extremities:
        """The peaks of `reach` that rise well above their forks with higher ones."""
        reach, every = self.reach, np.arange(len(self.points))
        order = np.argsort(np.argsort(reach, kind="stable"))  # as `reach`, but with no ties
        peak = self._near[every, order[self._near].argmax(1)]
        while (peak != (higher := peak[peak])).any():
            peak = higher
        rows, columns = np.nonzero(peak[:, None] < peak[self._near])
        others = self._near[rows, columns]
        levels = np.minimum(reach[rows], reach[others])
        downwards = np.argsort(-levels, kind="stable")
        sides = np.column_stack([peak[rows], peak[others]])[downwards]
        firsts = np.sort(np.unique(sides @ (len(every), 1), return_index=True)[1])

        # Lower the level, and join each peak's slopes to those of the higher peak that they meet.
        joined: dict[int, tuple[int, float]] = {}

        def top(voxel: int) -> int:
            while voxel in joined:
                voxel = joined[voxel][0]
            return voxel

        for pair, level in zip(sides[firsts].tolist(), levels[downwards[firsts]], strict=True):
            low, high = sorted(map(top, pair), key=order.__getitem__)
            if low != high:
                joined[low] = high, level
        rises = {low: reach[low] - level for low, (_, level) in joined.items()}
        rises[int(order.argmax())] = reach.max()
        tips = [tip for tip in rises if rises[tip] >= _LEAST_RISE * self.size]
        tips = sorted(tips, key=lambda tip: -rises[tip])[:_MOST_TIPS]
        return Extremities(np.array(tips, int), reach[tips], _forks(tips, joined))


def _forks(tips: list[int], joined: dict[int, tuple[int, float]]) -> Floats:
    def descent(tip: int) -> dict[int, float]:
        """The level at which a tip's slopes become part of each higher peak's."""
        levels = {tip: np.inf}
        while tip in joined:
            tip, level = joined[tip]
            levels[tip] = level
        return levels

    descents = [descent(tip) for tip in tips]
    return np.array(
        [
            [max((min(a[top], b[top]) for top in a.keys() & b), default=0.0) for b in descents]
            for a in descents
        ]
    )


def centring(depths: Floats) -> Floats:
    """The cost of passing through voxels that makes a path keep to the middle."""
    return np.asarray((depths + 0.5) ** -_CENTRING)


def follow(ways: Ints, voxel: int) -> Ints:
    """The voxels from one to the source of `Solid.ways_to`."""
    path = [voxel]
    while (voxel := ways[voxel]) >= 0:
        path.append(voxel)
    return np.array(path)


def smoothed(path: Floats) -> Floats:
    """A path of voxels without its steps, and with the same ends."""
    line: Floats = ndimage.gaussian_filter1d(path, _SMOOTHING, axis=0, mode="nearest")
    line[[0, -1]] = path[[0, -1]]
    return line


def along(line: Floats, shares: Floats) -> Floats:
    """The points at some shares of a line's length."""
    arc = arc_length(line)
    return resample(shares * arc[-1], arc, line)
