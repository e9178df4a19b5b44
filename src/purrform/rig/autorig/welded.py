"""A mesh as one surface, with the vertices that share a place counted once."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.joined_mesh import edges_of

_STEPS = 2**20  # along the mesh's longest side: vertices within one step share a place


class Edges(NamedTuple):
    ends: Ints  # (edges, 2), the lower place first
    uses: Ints  # (edges,), how many triangles have each
    of_sides: Ints  # (triangles, 3), the edge from each corner to the next


@dataclass(frozen=True, eq=False)
class Welded:
    places: Floats  # (places, 3)
    of_vertices: Ints  # (vertices,), the place of each
    triangles: Ints  # (triangles, 3), of places

    @cached_property
    def size(self) -> float:
        return float(np.ptp(self.places, axis=0).max())

    @cached_property
    def normals(self) -> Floats:
        """Of each triangle, as long as its area."""
        a, b, c = self.places[self.triangles.T]
        return np.cross(b - a, c - a) / 2

    @cached_property
    def areas(self) -> Floats:
        return lengths(self.normals)

    @cached_property
    def edges(self) -> Edges:
        sides, count = edges_of(self.triangles), len(self.places)
        keys = np.minimum(*sides.T) * count + np.maximum(*sides.T)
        keys, of_sides, uses = np.unique(keys, return_inverse=True, return_counts=True)
        return Edges(np.column_stack(np.divmod(keys, count)), uses, of_sides.reshape(-1, 3))


def weld(points: Floats, triangles: Ints) -> Welded:
    cells = cell_keys(points, np.ptp(points, axis=0).max() / _STEPS)
    _, firsts, of_vertices = np.unique(cells, return_index=True, return_inverse=True)
    return Welded(points[firsts], of_vertices, of_vertices[triangles])


def cell_keys(points: Floats, pitch: float) -> Ints:
    """One number for each point's cell in a grid, which may be up to two million cells a side."""
    cells = np.rint((points - points.min(0)) / (pitch or 1.0)).astype(np.int64)
    return np.asarray(cells @ (1 << 42, 1 << 21, 1))
