"""Clearance: how near walls and ceilings are to the body, and moving it out of them.

Walls are looked for between the animal's knees and the top of its crouched back. Those heights
count from `tops`, the highest ground of the line nearby, so that what it climbs is no wall.
"""

import math

import numpy as np

from purrform.body.bulk import HEADROOM, Bulk
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import ahead, lengths, lookup
from purrform.geometry.filters import ease, envelope, smooth, spread
from purrform.locomotion.chunks import NODE
from purrform.stage.terrain import Terrain

# Lengths are hip heights.
_KNEE, _THINNEST_BAND = 0.45, 0.15  # the bottom of the band that walls are in, and its least depth
_BANK = 0.8  # the steepest rise over run beside a wide animal that is no wall
_CLIMBING = 0.8  # beyond the nose, within which the line's own ground is no wall
_RISER = 0.1  # the least rise from one node to the next that is a stair
_PROBE = 0.04  # either side of a point, to find which way a wall is
_SPARE = 0.06  # kept between a wall and the body, for its sway
_GLANCING = 0.12  # added to the head's width, since it looks about
_DISC_GAP = 0.25  # between the discs that stand for the body in plan
_TAIL_SHARE = 0.5  # of the tail, which is kept clear; the solver bends the rest aside
_FIT_BLUR, _FIT_NEARBY, _LEAVING = 0.25, 2.0, 1.5  # of a correction; its reach; after a halt
_TOLERATED = 0.015  # of overlap, which `_SPARE` covers
_FITS, _EVERY = 20, 3  # rounds of correction; nodes between those that are looked at
_INERTIA = 1.5  # squared hip heights: the more, the more the body moves aside rather than turns
_BENDING = 0.65  # the share of a turn in the line that the body's ends follow
_HALVINGS = 6  # of the range in which a ceiling is sought
_RAISED_TAIL, _BOB = 0.9, 0.25  # the share of a tail that may stand over the back; a head's rise
_EARLY, _DUCKING_BLUR = 0.5, 0.5  # before the nose, by when it has ducked; and easing into that


def tops_of(bulk: Bulk, levels: Floats, spacing: float) -> Floats:
    """The highest ground near each of some evenly spaced levels. A slope goes on past the ends."""
    reach, rises = math.ceil((bulk.nose + _CLIMBING) / spacing), np.diff(levels)
    rises[np.abs(rises) > bulk.jump.step] = 0.0
    before, after = levels[0] - rises[:reach].cumsum(), levels[-1] + rises[::-1][:reach].cumsum()
    tops = spread(np.concatenate([before[::-1], levels, after]), reach)
    return tops[len(before) : len(before) + len(levels)]


def room(terrain: Terrain, bulk: Bulk, points: Floats, tops: Floats, reach: float) -> Floats:
    """How far plan points are from a wall, up to `reach`."""
    low = max(_KNEE, _BANK * reach)
    high = max(bulk.least - HEADROOM, low + _THINNEST_BAND)
    return terrain.clearance(points, tops + low, tops + high, reach)


def _away(terrain: Terrain, bulk: Bulk, points: Floats, tops: Floats, reach: float) -> Floats:
    """Unit vectors that lead from the nearest wall within `reach`, or 0 if none does."""
    probes = points[:, None] + _PROBE * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    around = room(terrain, bulk, probes, tops[:, None], reach + _PROBE)
    slope = around[:, :2] - around[:, 2:]
    return np.asarray(slope / np.maximum(lengths(slope), 1e-9)[:, None])


def push_from_walls(
    terrain: Terrain, bulk: Bulk, points: Floats, tops: Floats, berth: float
) -> Floats:
    """The move that takes each point `berth` from any wall, or midway between two."""
    apart, moves = room(terrain, bulk, points, tops, berth), np.zeros_like(points)
    if len(near := np.flatnonzero(apart < berth)):
        away, wanted = _away(terrain, bulk, points[near], tops[near], berth), berth - apart[near]
        then = room(terrain, bulk, points[near] + away * wanted[:, None], tops[near], berth)
        moves[near] = away * ((then + wanted - apart[near]) / 2).clip(0, wanted)[:, None]
    return moves


def widened(moves: Floats, blur: float) -> Floats:
    """Rows of moves, smoothed over some rows with little loss of their size."""
    return smooth(spread(moves.clip(0), blur) - spread((-moves).clip(0), blur), blur)


def reach_behind(bulk: Bulk) -> float:
    """How much of the animal behind its middle is kept clear of walls."""
    return bulk.rump + _TAIL_SHARE * (bulk.tail - bulk.rump)


def fit_between_walls(
    terrain: Terrain, bulk: Bulk, nodes: Floats, levels: Floats, *, halted: bool, way: int
) -> Floats:
    """Shift and turn a line's rows of x, z and heading, smoothly, until no part is in a wall.

    A line that starts where the animal has `halted` keeps that start. Its head leads if `way`
    is 1, and its tail if that is -1.
    """
    nodes, tops = nodes.copy(), _tops_on_stairs(terrain, bulk, nodes, levels)
    free = ease(np.arange(len(nodes)) * NODE, 0.0, _LEAVING) if halted else np.ones(len(nodes))
    seen = every = np.unique(np.append(np.arange(0, len(nodes), _EVERY), len(nodes) - 1))
    # Where the line has to squeeze through, so must the whiskers and all that is spare.
    widest = max(bulk.cheek + _GLANCING, bulk.flank) + _SPARE
    middles = nodes[every, :2]
    middles += push_from_walls(terrain, bulk, middles, tops[every], widest)
    gaps = room(terrain, bulk, middles, tops[every], widest)
    gaps = np.maximum(-spread(-gaps, bulk.nose / NODE / _EVERY), bulk.flank)
    for _ in range(_FITS):
        moves: Floats = np.zeros((len(every), 3))
        own = every.searchsorted(seen)
        moves[own] = _overlaps(terrain, bulk, nodes, seen, tops[seen], gaps[own], way)
        touching = lengths(moves) > _TOLERATED
        if not touching.any():
            break
        moves = widened(moves * touching[:, None], _FIT_BLUR / NODE / _EVERY)
        nodes += lookup(moves, np.arange(len(nodes)) / _EVERY) * free[:, None]
        seen = every[spread(1.0 * touching, _FIT_NEARBY / NODE / _EVERY) > 0]
    return nodes


def _tops_on_stairs(terrain: Terrain, bulk: Bulk, nodes: Floats, levels: Floats) -> Floats:
    """As `tops_of`, but where a line turns back on stairs, the steps beyond it are no wall."""
    tops, rises = tops_of(bulk, levels, NODE), np.abs(np.diff(levels, prepend=levels[0]))
    own = np.flatnonzero(
        spread(1.0 * (rises > _RISER) * (rises <= bulk.jump.step), bulk.nose / NODE)
    )
    if len(own):
        ends = np.array([[[bulk.nose]], [[-bulk.rump]]]) * ahead(nodes[own, 2])
        beyond = terrain.height(nodes[own, :2] + ends, tops[own] + bulk.jump.step)
        highest = tops[own] + spread(rises, bulk.nose / NODE)[own] + bulk.nose * _BANK
        tops[own] = np.maximum(tops[own], np.where(beyond <= highest, beyond, -np.inf).max(axis=0))
    return tops


def _overlaps(
    terrain: Terrain, bulk: Bulk, nodes: Floats, seen: Ints, tops: Floats, gaps: Floats, way: int
) -> Floats:
    """The shift and turn, at some nodes, that would take the body out of the walls.

    No part needs to be further from a wall than `gaps`.
    """
    middles, moves = nodes[seen, :2], np.zeros((len(seen), 3))
    moves[:, :2] = push_from_walls(terrain, bulk, middles, tops, bulk.flank + _SPARE)
    head = max(bulk.cheek + _GLANCING, bulk.flank)
    for sign, length, tip in ((1, bulk.nose, head), (-1, bulk.rump, bulk.flank)):
        last = max(length + _SPARE * (sign > 0) - tip, _DISC_GAP)
        offsets = sign * np.linspace(0, last, math.ceil(last / _DISC_GAP) + 1)
        radii = np.interp(np.abs(offsets), [last / 2, last], [bulk.flank, tip]) + _SPARE
        along = lookup(nodes[:, 2], seen[:, None] + way * _BENDING * offsets / NODE)
        arms = offsets[:, None] * ahead(along)
        discs, reach = middles[:, None] + arms, float(radii.max())
        apart = room(terrain, bulk, discs[:, 1:], tops[:, None], reach)
        depths = np.minimum(radii[1:], gaps[:, None]) - apart
        own = np.flatnonzero((depths > 0).any(axis=1))
        # A disc may be right through a thin wall, so the one before it says which way is out.
        inner = (depths[own] > 0).argmax(axis=1)
        away = _away(terrain, bulk, discs[own, inner], tops[own], reach + _DISC_GAP)
        arm, depth = arms[own, inner + 1], np.minimum(depths[own].max(axis=1), _DISC_GAP)
        lever = arm[:, 1] * away[:, 0] - arm[:, 0] * away[:, 1]
        push = depth / (1 + lever**2 / _INERTIA)
        moves[own] += push[:, None] * np.column_stack([away, lever / _INERTIA])
    return moves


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
