"""Low walls of no thickness. `Terrain.height` does not see them, so they are given a top to jump.

Lengths are hip heights.
"""

import numpy as np

from purrform.body.bulk import Bulk
from purrform.geometry.arrays import Floats
from purrform.geometry.filters import runs, spread
from purrform.locomotion.trajectory.jump_arc import highest_edge
from purrform.stage.terrain import Terrain

_LOWEST, _HIGHEST = 0.3, 2.5  # over the ground on both sides
_TOP = 0.2  # on either side of one, that counts as its top
_ALONGSIDE = 0.6  # a line that touches one for longer runs along it, and not across
_AROUND = _TOP * np.array([(x, z) for x in (-1, 0, 1) for z in (-1, 0, 1)])
_HALVINGS = 6  # in the search for a top


def with_fences(
    terrain: Terrain,
    bulk: Bulk,
    points: Floats,
    levels: Floats,
    spacing: float,
    expected: Floats | float = np.inf,
) -> Floats:
    """The levels at evenly spaced points, raised where they cross a fence that can be jumped.

    None is sought where the level that is `expected` leaves no room for one.
    """
    if not terrain.has_mesh or not bulk.jump.rise:
        return levels
    lows, radius = spread(levels, _TOP / spacing) + _LOWEST, 0.6 * spacing
    touching = expected > lows
    own = lows[touching]
    touching[touching] = ~terrain.is_free(points[touching], own, own + _TOP, radius)
    levels, half = levels.copy(), round(_TOP / spacing)
    for first, stop in runs(touching).tolist():
        point, low = points[(first + stop) // 2], float(lows[first])
        is_thin = terrain.height(point + _AROUND, low - _LOWEST).max() < low
        if is_thin and (stop - first) * spacing < _ALONGSIDE:
            top = _top(terrain, bulk, points[first:stop], low, radius)
            raised = slice(max(first - half, 1), stop + half)
            levels[raised] = np.maximum(levels[raised], top)
    return levels


def with_wider_tops(levels: Floats, spacing: float) -> Floats:
    """Evenly spaced levels, in which no thin fence is so narrow that resampling would lose it."""
    radius = _TOP / spacing
    is_narrow = levels > spread(-spread(-levels, radius), radius) + _LOWEST
    return np.maximum(levels, spread(np.where(is_narrow, levels, -np.inf), radius))


def _top(terrain: Terrain, bulk: Bulk, points: Floats, low: float, radius: float) -> float:
    """The height of what some points touch, or minus infinity if there is no way over it."""
    high = low - _LOWEST + min(highest_edge(bulk.jump), _HIGHEST)
    sky = high + bulk.back
    if not terrain.is_free(points, high, sky, radius).all():
        return -np.inf
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        is_free = terrain.is_free(points, middle, sky, radius).all()
        low, high = (low, middle) if is_free else (middle, high)
    return high
