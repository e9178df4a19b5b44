"""The solid that a mesh encloses, as voxels, whatever holes and overlaps the mesh has."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import ndimage

from purrform.geometry.arrays import Bools, Floats, Ints

_MARGIN = 2  # empty voxels round the solid
_SAMPLE_SPACING = 0.5  # voxels between the points that mark a triangle
_WAYS, _DEEP, _OPEN = 26, 2, 7  # directions: in all, and in which a voxel inside may see out
_BATCH = 1_000_000  # points marked at once, which bounds the memory


@dataclass(frozen=True, eq=False)
class Voxels:
    solid: Bools  # (x, y, z): those on the surface, and those within it
    origin: Floats  # (3,), the centre of voxel (0, 0, 0)
    pitch: float  # the side of a voxel

    def cells(self, points: Floats) -> Ints:
        """The voxel that holds each point, or else the nearest in the grid."""
        cells: Ints = np.rint((points - self.origin) / self.pitch).astype(int)
        return cells.clip(0, np.array(self.solid.shape) - 1)

    def centres(self, cells: Ints | Floats) -> Floats:
        return self.origin + self.pitch * cells


def voxelise(points: Floats, triangles: Ints, pitch: float) -> Voxels:
    low, high = points.min(0), points.max(0)
    shape = np.ceil((high - low) / pitch).astype(int) + 1 + 2 * _MARGIN
    origin = (low + high) / 2 - pitch * (shape - 1) / 2
    surface = _surface((points[triangles] - origin) / pitch, tuple(shape))
    escapes = np.where(surface, _WAYS, _escapes(surface))
    # Just behind a large hole more is seen, but no more than from a crease on the outside.
    deep = ndimage.binary_erosion(escapes <= _DEEP, iterations=2)
    inside = surface | (escapes <= _DEEP) | ndimage.binary_propagation(deep, mask=escapes <= _OPEN)
    return Voxels(np.asarray(ndimage.binary_fill_holes(inside)), origin, pitch)


def _surface(corners: Floats, shape: tuple[int, ...]) -> Bools:
    """Mark the voxels that triangles touch, by a lattice of points on each."""
    marked = np.zeros(shape, bool)
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)
    # The lattice is laid along the shortest and the longest side, so that slivers cost little.
    order = (sides.argmin(1)[:, None] + np.arange(3)) % 3
    corners = np.take_along_axis(corners, order[..., None], 1)
    spans = np.column_stack([sides.max(1), sides.min(1)]) / _SAMPLE_SPACING
    steps = (2 ** np.ceil(np.log2(spans.clip(1)))).astype(int)
    kinds, kind_of = np.unique(steps @ (1 << 16, 1), return_inverse=True)
    for kind, (along, across) in enumerate(zip(*np.divmod(kinds, 1 << 16), strict=True)):
        u, v = (a.ravel() for a in np.mgrid[: along + 1, : across + 1])
        u, v = u / along, v / across
        shares = np.column_stack([u * (1 - v), 1 - u, u * v])
        chosen = corners[kind_of == kind]
        for batch in np.array_split(chosen, 1 + len(chosen) * len(shares) // _BATCH):
            marked[tuple(np.rint(shares @ batch).astype(int).reshape(-1, 3).T)] = True
    return marked


def _escapes(surface: Bools) -> Ints:
    """In how many of the 26 directions to its neighbours each voxel sees out of the grid."""
    count = np.zeros(surface.shape, np.int8)
    for way in filter(any, product((-1, 0, 1), repeat=3)):
        # Turn the grid so that the direction runs up its first axis, and sweep along that.
        axis = int(np.flatnonzero(way)[0])
        flips = tuple(slice(None, None, step or 1) for step in way)
        free, total = (np.moveaxis(grid[flips], axis, 0) for grid in (~surface, count))
        drift = [abs(step) for other, step in enumerate(way) if other != axis]
        seen = np.ones(free.shape[1:], bool)
        for layer, tally in zip(free, total, strict=True):
            # What is rolled round the edge comes from the margin, which always sees out.
            seen = np.roll(seen, drift, (0, 1)) & layer
            seen[[0, -1]] = seen[:, [0, -1]] = True
            tally += seen
    return count.astype(int)
