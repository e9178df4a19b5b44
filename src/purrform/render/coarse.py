"""How fine a mesh is, and a coarser one to cast its shadows."""

from collections.abc import Sequence

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.render.coats import solid_triangles
from purrform.rig.model import Part

CELL = 0.06  # hip heights; less than the width of the sharpest shadow's edge
SOLES = 0.09  # hip heights up from the ground, where cells are smaller
FINE = 0.05  # hip heights; about 10 pixels at 720p


def is_fine(part: Part, unit: float) -> bool:
    """Whether nearly all its triangles are so small that light changes evenly across each."""
    corners = part.positions[part.triangles]
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    return bool(np.square(longest[longest > FINE * unit]).sum() < 0.05 * np.square(longest).sum())


def shadow_mesh(parts: Sequence[Part], unit: float) -> tuple[Ints, Ints]:
    """Some of the parts' vertices, numbered through all the parts, and triangles between those.

    One vertex stands for all in its cell that follow the same joint, so limbs never fuse.
    """
    starts = np.cumsum([0] + [len(part.positions) for part in parts[:-1]])
    triangles = np.concatenate(
        [solid_triangles(part) + start for part, start in zip(parts, starts, strict=True)]
    )
    points = np.concatenate([part.positions for part in parts]) / (CELL * unit)
    owners = np.concatenate([part.owners for part in parts])
    # The dark rim under a paw depends on just how near the sole comes to the ground.
    soles = points[:, 1:2] < SOLES / CELL
    keys = np.column_stack([np.floor(np.where(soles, 3 * points, points)), owners, soles])
    cells = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
    a, b, c = (merged := np.sort(cells[triangles], axis=1)).T
    return _middlemost(points, cells), np.unique(merged[(a < b) & (b < c)], axis=0)


def _middlemost(points: Floats, cells: Ints) -> Ints:
    """For each cell, its point that is nearest to the mean of them all."""
    counts = np.bincount(cells)
    means = np.column_stack([np.bincount(cells, axis) / counts for axis in points.T])
    order = np.lexsort((np.square(points - means[cells]).sum(axis=1), cells))
    return np.asarray(order[np.cumsum(counts) - counts])
