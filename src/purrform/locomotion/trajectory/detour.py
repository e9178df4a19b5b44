"""A way round an obstacle: from where the animal is to the curve beyond, with rounded corners."""

import math

import numpy as np

from purrform.body.bulk import Bulk
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, evenly, lengths, spaced
from purrform.geometry.filters import ease, smooth_pinned
from purrform.locomotion.trajectory.clearance import (
    push_from_walls,
    room,
    tops_of,
    wall_band,
    widened,
)
from purrform.locomotion.trajectory.grid_search import CELL, Limits, cheapest_way, grid_round
from purrform.locomotion.trajectory.jump_arc import highest_edge
from purrform.locomotion.trajectory.storeys import SAMPLE, follow
from purrform.stage.terrain import Terrain

# Lengths are hip heights.
_EASY_STEP = 0.85, 0.15, 0.2  # a share of the highest step, less a height; and the least it is
_LEAD_OUT = 5.0  # of curve, over which a detour merges into it
_CORNER = 0.15  # by which a curve may be longer than its chord, where a detour replaces it
_MERGING = 0.6  # the share of that after which it is on the curve
_ROUNDING, _ROUNDINGS = 0.35, 10  # the blur of each pass that rounds a detour, and how many
_ROUNDED_BERTH = 0.55  # beyond the flank, that rounding keeps from a wall


def hurdle(bulk: Bulk) -> float:
    """The height from which an edge is more than an easy step."""
    share, less, least = _EASY_STEP
    return min(max(share * bulk.jump.step - less, least), bulk.jump.step)


def straight_run(points: Floats, most: float) -> int:
    """How many samples from the first, within a length, come before a corner that was drawn."""
    own = points[: round(most / SAMPLE) + 1]
    is_straight = lengths(own - own[0]) >= arc_length(own) - _CORNER
    return int(is_straight.sum())


def turning_room(bulk: Bulk) -> float:
    """The distance from every wall at which the animal is sure to be able to turn round."""
    return (bulk.nose + bulk.rump) / 2


def detour(
    terrain: Terrain,
    bulk: Bulk,
    start: Floats,
    curve: Floats,
    reach: float,
    shunned: Floats,
    *,
    leaps: bool,
) -> tuple[Floats, int] | None:
    """A way from the x, z and level of a `start` to a curve, and the sample at which it joins.

    The `curve` is what lies beyond the obstacle: rows of x, z and any level that it was drawn on.
    The way has rows like the start, `SAMPLE` apart. It strays about `reach` at most, keeps away
    from some `shunned` places, and takes a high step or a jump only if it `leaps`.
    """
    band = wall_band(bulk, bulk.side + 1.5 * CELL)
    edges = hurdle(bulk), highest_edge(bulk.jump) if leaps else hurdle(bulk)
    limits = Limits(*map(float, (bulk.side, turning_room(bulk), bulk.least, *band, *edges)))
    grid = grid_round(terrain, limits, curve[0, :2], reach, shunned)
    if not (found := cheapest_way(grid, start, curve)):
        return None
    corners, joins = found
    merged = _onward(terrain, bulk, curve[joins:, :2], float(corners[-1, 2]))
    merges = round(_MERGING * (len(merged) - 1))
    if merges and (further := cheapest_way(grid, start, merged[merges : merges + 1])):
        corners = further[0]
    else:
        merges = 0
    return _spaced(np.vstack([start, corners[1:-1], merged[merges:]])), joins + len(merged) - 1


def _onward(terrain: Terrain, bulk: Bulk, points: Floats, level: float) -> Floats:
    """Rows of x, z and level for as many of a curve's first points as are plain walking."""
    points = points[: straight_run(points, _LEAD_OUT)]
    levels = follow(terrain, bulk, points, level, np.full(len(points), np.nan))
    is_level = np.abs(np.diff(levels, prepend=levels[0])) <= hurdle(bulk)
    own = np.column_stack([points, levels])[np.logical_and.accumulate(is_level)]
    rooms = room(terrain, bulk, own[:, :2], tops_of(bulk, own[:, 2], SAMPLE), bulk.side)
    return own[: 1 + np.logical_and.accumulate(rooms[1:] >= bulk.side).sum()]


def rounded(terrain: Terrain, bulk: Bulk, places: Floats) -> Floats:
    """Rows of x, z and level, with their corners as round as the walls allow. The ends stay."""
    for left in range(_ROUNDINGS, 0, -1):
        places = _spaced(places)
        points, along = places[:, :2], np.arange(len(places)) * SAMPLE
        tops = tops_of(bulk, places[:, 2], SAMPLE)
        points = smooth_pinned(points, _ROUNDING / SAMPLE)
        push = push_from_walls(terrain, bulk, points, tops, bulk.flank + _ROUNDED_BERTH)
        push = widened(push, _ROUNDING / SAMPLE) if left > 1 else push
        inner = ease(np.minimum(along, along[::-1]), 0.0, 2 * _ROUNDING)
        places[:, :2] = points + push * inner[:, None]
    return _spaced(places)


def _spaced(places: Floats) -> Floats:
    along = arc_length(places[:, :2])
    return spaced(places, along, evenly(0, along[-1], math.ceil(along[-1] / SAMPLE) + 2))
