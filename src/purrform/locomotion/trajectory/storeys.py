"""Which storey an animal is on, where floors overlap.

It stays on the surface that it can walk on to, unless the curve was drawn on a higher one that it
can jump onto.
"""

import math

import numpy as np

from purrform.body.bulk import Bulk
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, unit
from purrform.geometry.filters import spread
from purrform.locomotion.chunks import NODE
from purrform.locomotion.trajectory.fences import with_fences
from purrform.locomotion.trajectory.jump_arc import highest_edge
from purrform.stage.terrain import Terrain

# Lengths are hip heights.
SAMPLE = 0.1  # between the points at which a curve's ground is looked at
_HAIR = 1e-3
_ON = 0.2  # a point that is so near a surface lies on it
_DRIFT = 0.25  # by which the ground may differ from the level that it was looked at from
_STRAYED = 0.7  # the furthest along a line that smoothing moves an edge
_BEFORE, _AFTER = 6.0, 4.0  # from an edge, within which a curve is seen to leave a floor and land
_WIDEST_GAP, _GAP_PER_RISE = 4.8, 2.5  # that is jumped: at most, and for each of a species' rise
_UNLIKE = 0.5  # the share of the highest edge by which the sides of a gap may differ
_FLIGHT = 5.0  # within which two more risers make a low top the foot of some stairs
_STRAIGHT = 0.9  # the least share of a curve's length over a gap that its chord has
_BATCH, _MOST_STOREYS = 64, 200  # points that are looked at together; floors at one place


def meet(terrain: Terrain, bulk: Bulk, points: Floats, level: Floats | float) -> Floats:
    """As `Terrain.height` for points (n, 2), but on top of whatever is too low for this animal."""
    heights = terrain.height(points, level)
    ceilings = terrain.ceiling(points, heights + _HAIR)
    low = ceilings - heights < bulk.least
    heights[low] = terrain.height(points[low], ceilings[low] + _HAIR)
    return heights


def storeys(
    terrain: Terrain, bulk: Bulk, points: Floats, low: float, high: float
) -> tuple[Floats, Floats]:
    """The floors at points (n, 2), from the one met at `low` up to `high`, and their ceilings.

    Both are (storeys, n), from the bottom up, and infinite where a point has no more.
    """
    floors, ceilings, own = list[Floats](), list[Floats](), np.arange(len(points))
    level = np.full(len(points), low)
    while len(own) and len(floors) < _MOST_STOREYS:
        floor, ceiling = np.full((2, len(points)), np.inf)
        floor[own] = meet(terrain, bulk, points[own], level[own])
        ceiling[own] = terrain.ceiling(points[own], floor[own] + _HAIR)
        floors.append(floor)
        ceilings.append(ceiling)
        level, own = ceiling + _HAIR, own[ceiling[own] < high]
    return np.array(floors), np.array(ceilings)


def first_level(terrain: Terrain, bulk: Bulk, point: Floats, height: float) -> float:
    """The floor that is nearest below a curve's first point, or else the lowest."""
    floors = storeys(terrain, bulk, point[None], -math.inf, math.inf)[0][:, 0]
    below = floors[floors <= height + _ON]
    return float(below[-1] if len(below) else floors[0])


def drawn_on(terrain: Terrain, points: Floats, heights: Floats) -> Floats:
    """The surface that a curve lies on, at or just after each of its points; or else NaN.

    A curve says nothing by being level with one surface, as a carried wand may be with a table.
    It must have come there from lying on another.
    """
    aims = np.full(len(points), np.nan)
    known = np.flatnonzero(np.isfinite(heights))
    if not len(known) or np.ptp(heights[known]) < _ON:
        return aims
    under = terrain.height(points[known], heights[known] + _HAIR)
    lying = np.abs(under - heights[known]) < _ON
    known, under = known[lying], under[lying]
    for landing in (1 + np.flatnonzero(np.abs(np.diff(under)) > 2 * _ON)).tolist():
        left, landed = known[landing - 1 : landing + 1].tolist()
        if (landed - left) * SAMPLE < _BEFORE + _AFTER:
            aims[max(left + 1, landed - round(_AFTER / SAMPLE)) : landed + 1] = under[landing]
    return aims


def follow(terrain: Terrain, bulk: Bulk, points: Floats, level: float, aims: Floats) -> Floats:
    """The level at points `SAMPLE` apart, walking on from one. `aims` are as `drawn_on` gives.

    Over a gap that the animal can jump, that is the level which it leaves.
    """
    levels, done = terrain.height(points, np.inf), 0
    # With nothing overhead, the topmost surface is the one, for as long as it is unbroken.
    breaks = np.append(np.flatnonzero(np.abs(np.diff(levels)) > _DRIFT) + 1, len(points))
    while done < len(points):
        if abs(levels[done] - level) <= _DRIFT:
            done = int(breaks[breaks.searchsorted(done, "right")])
        else:
            own = slice(done, done + _BATCH)
            found = _onward(terrain, bulk, points[own], level, aims[own], points[max(done - 1, 0)])
            levels[done : done + len(found)] = found
            done += len(found)
        level = float(levels[done - 1])
    return levels


def settle(terrain: Terrain, bulk: Bulk, points: Floats, levels: Floats) -> Floats:
    """The exact ground under points one node apart, which have strayed a little from `levels`."""
    highest = spread(levels, _STRAYED / NODE)
    heights = terrain.height(points, highest + _HAIR)
    heights = np.where(heights > highest + highest_edge(bulk.jump), levels, heights)
    return with_fences(terrain, bulk, points, heights, NODE, highest)


def _onward(
    terrain: Terrain, bulk: Bulk, points: Floats, level: float, aims: Floats, last: Floats
) -> Floats:
    """The levels of as many points as can be told from one level: one at least."""
    met = meet(terrain, bulk, points, level)
    aims = np.fmax(aims, _raised_stairs(terrain, bulk, points, met, last))
    higher = np.flatnonzero((aims > met + _DRIFT) & (aims <= level + highest_edge(bulk.jump)))
    # A higher floor is reached over its edge, and never through it.
    there = np.abs(terrain.height(points[higher], aims[higher] + _HAIR) - aims[higher]) < _ON
    before = np.vstack([last, points])[higher]
    onto = higher[there & (terrain.ceiling(before, level + _HAIR) > aims[higher] + _ON)]
    met[onto] = terrain.height(points[onto], aims[onto] + _HAIR)
    changes = np.flatnonzero(np.abs(met - level) > _DRIFT)
    if not len(changes) or changes[0]:
        return met[: changes[0] if len(changes) else None]
    across = _gap(bulk, points, met - level)
    return np.full(across, level) if across else met[:1]


def _raised_stairs(
    terrain: Terrain, bulk: Bulk, points: Floats, met: Floats, last: Floats
) -> Floats:
    """The first tread of a flight that the animal could only just creep under, or else NaN."""
    treads, ceilings = np.full(len(points), np.nan), terrain.ceiling(points, met + _HAIR)
    if (is_low := ceilings - met < bulk.tall).any():
        first = int(is_low.argmax())
        way = unit(points[first] - (points[first - 1] if first else last))
        ahead = points[first] + np.outer(np.arange(0.0, _FLIGHT, SAMPLE), way)
        tops = terrain.height(ahead, ceilings[first] + _HAIR + 2 * bulk.jump.step)
        rises = np.diff(tops)[np.abs(np.diff(tops)) > _ON][:2]
        if len(rises) == 2 and ((rises > 0) & (rises <= bulk.jump.step)).all():
            treads[first] = tops[0]
    return treads


def _gap(bulk: Bulk, points: Floats, rises: Floats) -> int:
    """How many points at the start are over a gap that can be jumped; 0 if there is none."""
    step, widest = bulk.jump.step, min(_WIDEST_GAP, _GAP_PER_RISE * bulk.jump.rise)
    unlike = max(step, _UNLIKE * highest_edge(bulk.jump))
    count = int(((rises >= -unlike) & (rises > np.minimum.accumulate(rises) + step)).argmax())
    if rises[0] >= -step or not 0 < count * SAMPLE <= widest or rises[count] > unlike:
        return 0
    return count if lengths(points[count] - points[0]) >= _STRAIGHT * count * SAMPLE else 0
