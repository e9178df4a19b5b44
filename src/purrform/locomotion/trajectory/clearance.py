"""Clearance: how near walls and ceilings are to the body, and moving it out of them.

Walls are looked for between the animal's knees and the top of its crouched back. Those heights
count from `tops`, the highest ground of the line nearby, so that what it climbs is no wall.
"""

import math

import numpy as np

from purrform.body.bulk import HEADROOM, Bulk
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.geometry.filters import ease, envelope, smooth, spread
from purrform.locomotion.chunks import NODE
from purrform.stage.terrain import Terrain

# Lengths are hip heights.
_KNEE, _THINNEST_BAND = 0.45, 0.15  # the bottom of the band that walls are in, and its least depth
BANK = 0.8  # the steepest rise over run beside a wide animal that is no wall
_CLIMBING = 0.8  # beyond the nose, within which the line's own ground is no wall
_PROBE = 0.04  # either side of a point, to find which way a wall is
_PROBES = _PROBE * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
_TAIL_SHARE = 0.5  # of the tail, which is kept clear; the solver bends the rest aside
_EVERY = 3  # nodes between those that are looked at
_HALVINGS = 6  # of the range in which a ceiling is sought
_RAISED_TAIL, _BOB = 0.9, 0.25  # the share of a tail that may stand over the back; a head's rise
_EARLY, _DUCKING_BLUR = 0.5, 0.5  # before the nose, by when it has ducked; and easing into that


def tops_of(bulk: Bulk, levels: Floats, spacing: float) -> Floats:
    """The highest ground near each of some evenly spaced levels. A slope goes on past the ends."""
    reach, rises = math.ceil((bulk.nose + _CLIMBING) / spacing), levels[1:] - levels[:-1]
    rises[np.abs(rises) > bulk.jump.step] = 0.0
    before, after = levels[0] - rises[:reach].cumsum(), levels[-1] + rises[::-1][:reach].cumsum()
    tops = spread(np.concatenate([before[::-1], levels, after]), reach)
    return tops[len(before) : len(before) + len(levels)]


def wall_band(bulk: Bulk, reach: float) -> tuple[float, float]:
    """The heights between which something is a wall, for a disc of some radius."""
    low = max(_KNEE, BANK * reach)
    return low, max(bulk.least - HEADROOM, low + _THINNEST_BAND)


def room(
    terrain: Terrain, bulk: Bulk, points: Floats, tops: Floats, reach: float, radius: float = 0.0
) -> Floats:
    """How far plan points are from a wall, up to `reach`, for a disc of that or some `radius`."""
    low, high = wall_band(bulk, radius or reach)
    return terrain.clearance(points, tops + low, tops + high, reach)


def _away(terrain: Terrain, bulk: Bulk, points: Floats, tops: Floats, reach: float) -> Floats:
    """Unit vectors that lead from the nearest wall within `reach`, or 0 if none does."""
    probes = points[:, None] + _PROBES
    around = room(terrain, bulk, probes, tops[:, None], reach + _PROBE)
    slope = around[:, :2] - around[:, 2:]
    return np.asarray(slope / np.maximum(lengths(slope), 1e-9)[:, None])


def push_from_walls(
    terrain: Terrain, bulk: Bulk, points: Floats, tops: Floats, berth: float
) -> Floats:
    """The move that takes each point `berth` from any wall, or midway between two."""
    apart, moves = room(terrain, bulk, points, tops, berth), np.zeros(points.shape)
    if len(near := (apart < berth).nonzero()[0]):
        away, wanted = _away(terrain, bulk, points[near], tops[near], berth), berth - apart[near]
        then = room(terrain, bulk, points[near] + away * wanted[:, None], tops[near], berth)
        moves[near] = away * ((then + wanted - apart[near]) / 2).clip(0, wanted)[:, None]
    return moves


def widened(moves: Floats, blur: float) -> Floats:
    """Rows of moves, smoothed over some rows with little loss of their size."""
    return smooth(spread(np.maximum(moves, 0), blur) - spread(np.maximum(-moves, 0), blur), blur)


def reach_behind(bulk: Bulk) -> float:
    """How much of the animal behind its middle is kept clear of walls."""
    return bulk.rump + _TAIL_SHARE * (bulk.tail - bulk.rump)


def tallest(bulk: Bulk) -> float:
    """A height that no part of the walking animal reaches."""
    return max(bulk.tall, bulk.back + _RAISED_TAIL * (bulk.tail - bulk.rump)) + _BOB


def overhead(terrain: Terrain, bulk: Bulk, points: Floats, tops: Floats, radius: float) -> Floats:
    """The height of the lowest thing over discs (n, 2) that could touch the animal, or infinity.

    Unlike `Terrain.ceiling`, it sees beams and the tops of doorways, however thin they are.
    """
    found, floor = np.full(len(points), np.inf), tops + bulk.least - 2 * HEADROOM
    own = np.flatnonzero(~terrain.is_free(points, floor, tops + tallest(bulk), radius))
    # What comes down lower than the animal can duck is a wall beside it.
    own = own[terrain.is_free(points[own], floor[own], floor[own] + HEADROOM / 2, radius)]
    if len(own):
        low, high = floor[own], tops[own] + tallest(bulk)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            is_free = terrain.is_free(points[own], floor[own], middle, radius)
            low, high = np.where(is_free, middle, low), np.where(is_free, high, middle)
        found[own] = low
    return found


def ceilings_and_ducking(
    terrain: Terrain, bulk: Bulk, points: Floats, levels: Floats
) -> tuple[Floats, Floats]:
    """`Line.ceilings` and `Line.ducking`, for its points and levels."""
    few, tops = points[::_EVERY], tops_of(bulk, levels, NODE)[::_EVERY]
    above = terrain.ceiling(few, levels[::_EVERY] + HEADROOM)
    above[above < tops + HEADROOM] = np.inf  # that is the lip of what the animal gets onto
    lowest = np.minimum(overhead(terrain, bulk, few, tops, bulk.flank), above)
    ceilings = np.repeat(lowest, _EVERY)[: len(points)]
    upright = bulk.tall + HEADROOM
    share = ((upright + levels - ceilings) / max(upright - bulk.least, HEADROOM)).clip(0, 1)
    if share.any():
        share = envelope(spread(share, (bulk.nose + _EARLY) / NODE), 2 * _DUCKING_BLUR / NODE)
    return ceilings, share


def stoop_of(bulk: Bulk, ducking: Floats) -> Floats:
    """How far the animal crouches for some `Line.ducking`. At first it lowers only its head."""
    spare = max(bulk.tall + HEADROOM - bulk.least, HEADROOM) * (1 - ducking)
    return np.asarray((1 - spare / max(bulk.sink, HEADROOM)).clip(0, 1) * ease(ducking, 0.0, 0.2))
