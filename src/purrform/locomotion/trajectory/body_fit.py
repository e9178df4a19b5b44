"""The whole length of the body between walls: where it can turn, and fitting it to a line.

In plan, the body is two chains of discs, from the middle of the trunk to the nose and to the rump.
Lengths are hip heights.
"""

import math

import numpy as np
from scipy.linalg import solveh_banded

from purrform.body.bulk import Bulk
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import ahead, lengths, lookup
from purrform.geometry.filters import ease, runs, saturate, spread
from purrform.locomotion.chunks import NODE
from purrform.locomotion.trajectory.clearance import room, tops_of
from purrform.stage.terrain import Terrain

_DISC_GAP = 0.25
_BLUNT = 0.75  # the share of the head's half width by which its last disc is short of the nose
_GAZE, _MOST_LOOK, _NECK_LOOK = 2.2, 0.95, 0.55  # as the head is posed at a walk; radians; a share
_RISER = 0.1  # the least rise from one node to the next that is a stair
_PROBE = 0.02  # beside a disc, to find which way a wall is

_SWAY, _GLANCING = 0.05, 0.22  # kept from a wall: always, and by the head where there is room
_LIKING = 0.15  # the weight of the second of those, beside the first
_EVERY = 3  # nodes between those that are fitted
_NEARBY, _LEAVING = 3.5, 1.5  # the reach of a correction; over which one begins, after a halt
_TOLERATED = 0.015  # of overlap, which `_SWAY` covers
_FITS, _SETTLED, _LONGEST_MOVE = 14, 0.008, 0.2  # rounds; a move that ends them; the most in one
# The costs of a correction, beside a squared overlap: its size, bends, and each round's change.
_SIZE, _BENDS, _CHANGE, _PINNED = 0.01, 2.0, 0.3, 1e3
_INERTIA = np.array([1.0, 1.0, 1.5])  # the more of the last, the more it shifts rather than turns

_STRIDE, _STRIDES = 0.3, 3  # a way's turns are measured over so many of these, on either side
_GLANCES = 6  # points between those of a first look for any wall
_SHARP = 0.9  # radians: a lesser turn needs no more room than going straight
_SWEPT = np.linspace(0.15, 0.85, 5)  # the shares of a turn at which the body must fit
_SHIFTS, _FREELY = np.arange(0.0, 1.5, 0.08), 0.5  # that are tried; beyond this, only from a wall
_OPENING = 0.3  # the least room that each length of such a shift must gain
_SHIFT_WAYS = 16
_YIELDING = 0.03  # of overlap, which the best place between those that are tried would not have


def _discs(bulk: Bulk, headings: Floats) -> list[tuple[Floats, Floats]]:
    """For each chain, its discs' places from the middle, (n, discs, 2), and their radii.

    `headings` has four rows: the line's at the middle, the hips, the shoulders and the gaze.
    """
    middle, gaze = headings[0], headings[3]
    hips, chest = middle + saturate(headings[1:3] - middle, bulk.bend)
    look, half = saturate(gaze - chest, _MOST_LOOK), bulk.span / 2
    tip = max(bulk.nose - _BLUNT * bulk.cheek, half)
    poll = min(max(bulk.poll, half), tip)
    fore = (
        (half, (middle + chest) / 2, bulk.flank),
        (poll - half, chest + _NECK_LOOK * look, bulk.cheek),
        (tip - poll, chest + look, bulk.cheek),
    )
    haunch = max(bulk.rump - half - _BLUNT * bulk.flank, 0.0)
    hind = (-half, (middle + hips) / 2, bulk.flank), (-haunch, hips, bulk.flank)
    chains = []
    for parts in (fore, hind):
        steps: list[Floats] = [np.zeros((len(middle), 2))]
        radii = [bulk.flank]
        for length, heading, radius in parts:
            if count := math.ceil(abs(length) / _DISC_GAP):
                steps += [length / count * ahead(heading)] * count
                radii += [radii[-1] + (radius - radii[-1]) * (n + 1) / count for n in range(count)]
        chains.append((np.stack(steps, axis=1).cumsum(axis=1), np.array(radii)))
    return chains


def first_tight_turn(terrain: Terrain, bulk: Bulk, points: Floats, tops: Floats) -> int | None:
    """The first of some plan points at which a way turns with no room for the body to do so."""
    few, reach = slice(None, None, _GLANCES), max(bulk.nose, bulk.rump)
    if (room(terrain, bulk, points[few], tops[few], reach, reach / 2) >= reach).all():
        return None
    every = _strides(points)
    if len(every) < 3:
        return None
    rows = np.arange(1, len(every) - 1) + _STRIDES * np.array([[-1], [0], [1]])
    chords = np.diff(points[every.take(rows, mode="clip")], axis=0)
    before, after = np.arctan2(chords[..., 0], chords[..., 1])
    turns = (after - before + math.pi) % math.tau - math.pi
    sharpness = np.abs(turns) * (lengths(chords).min(axis=0) > _STRIDES * _STRIDE / 2)
    for at in np.flatnonzero((sharpness > _SHARP) & (sharpness >= spread(sharpness, 1))).tolist():
        own = every[at + 1]
        if not can_turn(terrain, bulk, points[own], tops[own], before[at], turns[at]):
            return int(own)
    return None


def _strides(points: Floats) -> Ints:
    """The points that are each a stride from the last. That leaves out a hand's scribble."""
    every, last = [], (math.inf, math.inf)
    for index, point in enumerate(points.tolist()):
        if math.dist(point, last) >= _STRIDE - 1e-6:
            every.append(index)
            last = point
    return np.array(every, int)


def can_turn(
    terrain: Terrain, bulk: Bulk, point: Floats, top: float, heading: float, turn: float
) -> bool:
    """Whether the body fits somewhere near a point, at each stage of a turn from a heading."""
    # A long reach would look higher up, since it allows for a bank.
    reach = bulk.side + _FREELY
    ways = ahead(heading + np.arange(_SHIFT_WAYS) * math.tau / _SHIFT_WAYS)
    middles = point + _SHIFTS[:, None, None] * ways
    rooms = room(terrain, bulk, middles, np.array(top), reach, bulk.side)
    gaining = (rooms >= reach) | (rooms - rooms[0] > _OPENING * (_SHIFTS[:, None] - _FREELY))
    gaining |= _SHIFTS[:, None] <= _FREELY
    is_open = np.logical_and.accumulate(gaining & (rooms >= min(bulk.flank, rooms[0, 0])))
    # Most turns are settled by the one place with the most room.
    middles = middles[is_open][np.argsort(-rooms[is_open], kind="stable")]
    bent = turn * np.array([[0], [-0.5], [0.5], [0.75]])
    chains = _discs(bulk, heading + turn * _SWEPT + bent)
    arms, radii = np.hstack([arms for arms, _ in chains]), np.hstack([r for _, r in chains])
    for some in (middles[:1], middles[1:]):
        apart = room(terrain, bulk, some[:, None, None] + arms, np.array(top), bulk.side)
        if not len(arms := arms[~(apart >= radii - _YIELDING).all(axis=2).any(axis=0)]):
            return True
    return False


def fit_between_walls(
    terrain: Terrain, bulk: Bulk, nodes: Floats, levels: Floats, *, halted: bool, way: int
) -> Floats:
    """Shift and turn a line's rows of x, z and heading, smoothly, until no part is in a wall.

    A line that starts where the animal has `halted` keeps that start. Its head leads if `way`
    is 1, and its tail if that is -1.
    """
    every = np.arange(0, len(nodes) + _EVERY - 1, _EVERY).clip(0, len(nodes) - 1)
    tops, reach = _tops_on_stairs(terrain, bulk, nodes, levels)[every], bulk.side + _GLANCING
    furthest = max(bulk.nose, bulk.rump) + reach
    near = np.flatnonzero(room(terrain, bulk, nodes[every, :2], tops, furthest, reach) < furthest)
    if not len(near):
        return nodes
    touching = np.zeros(len(every))
    rows, depths, wishes, _ = _overlaps(terrain, bulk, nodes, every[near], tops[near], way)
    touching[near[rows[np.maximum(depths, wishes) > _TOLERATED]]] = 1.0
    nodes = nodes.copy()
    for first, stop in runs(spread(touching, _NEARBY / NODE / _EVERY) > 0).tolist():
        own = every[first:stop]
        free = ease(own * NODE, 0.0, _LEAVING) if halted else np.ones(len(own))
        free[:2] *= first == 0
        free[-2:] *= stop == len(every)
        stiffness = _SIZE / np.maximum(free, math.sqrt(_SIZE / _PINNED)) ** 2
        fitted, moved = slice(own[0], own[-1] + 1), np.zeros((len(own), 3))
        between = np.arange(own[-1] + 1 - own[0]) / _EVERY
        for _ in range(_FITS):
            overlaps = _overlaps(terrain, bulk, nodes, own, tops[first:stop], way)
            moves = _least_squares(moved, stiffness, *overlaps) * (free > 0)[:, None]
            longest = float(np.abs(moves).max())
            moves *= _LONGEST_MOVE / max(longest, _LONGEST_MOVE)
            moved += moves
            nodes[fitted] += lookup(moves, between)
            if longest < _SETTLED:
                break
    return nodes


def _tops_on_stairs(terrain: Terrain, bulk: Bulk, nodes: Floats, levels: Floats) -> Floats:
    """As `tops_of`, but where a line turns back on stairs, the steps beyond it are no wall."""
    tops, rises = tops_of(bulk, levels, NODE), np.abs(np.diff(levels, prepend=levels[0]))
    # A turn on the spot adds nodes, but takes the animal no further from the stairs.
    travelled = np.append(0.0, lengths(np.diff(nodes[:, :2], axis=0)).cumsum())
    risers = travelled[(rises > _RISER) & (rises <= bulk.jump.step)]
    near = risers.searchsorted([travelled - _NEARBY, travelled + _NEARBY])
    if not len(own := np.flatnonzero(near[0] < near[1])):
        return tops
    steps = np.full(len(tops), -np.inf)
    for end in (bulk.nose + _DISC_GAP, -bulk.rump):
        along = np.linspace(0, end, math.ceil(abs(end) / _DISC_GAP) + 1)[:, None, None]
        probes = nodes[own, :2] + along * ahead(nodes[own, 2])
        ground = terrain.height(probes, tops[own] + bulk.jump.step)
        is_walked = np.diff(ground, axis=0, prepend=ground[:1]) <= bulk.jump.step
        ground[~np.logical_and.accumulate(is_walked)] = -np.inf
        steps[own] = np.maximum(steps[own], ground.max(axis=0))
    return np.maximum(tops, spread(steps, bulk.nose / NODE))  # its ends lead and lag in a turn


def _overlaps(
    terrain: Terrain, bulk: Bulk, nodes: Floats, seen: Ints, tops: Floats, way: int
) -> tuple[Ints, Floats, Floats, Floats]:
    """A row for each disc that is near a wall, with the body at some nodes.

    It gives which of those nodes, how much further off the disc must be and would like to be, and
    how fast the body's x, z and heading take it away.
    """
    offsets = np.array([0, -way * bulk.span / 2, way * bulk.span / 2, max(way, 0) * _GAZE])
    fore, hind = _discs(bulk, lookup(nodes[:, 2], seen + offsets[:, None] / NODE))
    found, reach = [], bulk.side + _GLANCING
    for (arms, radii), spare in ((fore, _GLANCING), (hind, _SWAY)):
        discs = nodes[seen, None, :2] + arms
        apart = room(terrain, bulk, discs, tops[:, None], reach)
        near, away = apart < reach - _PROBE, np.zeros(discs.shape)
        probes = discs[near][:, None] + _PROBE * np.eye(2)
        beside = room(terrain, bulk, probes, tops[near.nonzero()[0], None], reach)
        away[near] = (beside - apart[near][:, None]) / _PROBE
        # A disc may be right through a thin wall, so the one before it says which way is out.
        steps = np.diff(arms, axis=1)
        beyond = apart[:, :-1] + (away[:, :-1] * steps).sum(axis=2)
        is_through = (beyond < _PROBE) & (apart[:, :-1] + apart[:, 1:] < lengths(steps) + _PROBE)
        apart[:, 1:][is_through], away[:, 1:][is_through] = (
            beyond[is_through],
            away[:, :-1][is_through],
        )
        near[:, 2:] &= ~np.logical_or.accumulate(is_through, axis=1)[:, :-1]
        rows, disc = near.nonzero()
        (x, z), (across, along) = away[near].T, arms[near].T
        depths = radii[disc] - apart[near]
        wishes = depths + spare * disc / (len(radii) - 1)
        found.append(
            (rows, depths + _SWAY, wishes, np.column_stack([x, z, along * x - across * z]))
        )
    rows, depths, wishes, rates = map(np.concatenate, zip(*found, strict=True))
    return rows, depths, wishes, rates


def _least_squares(
    moved: Floats, stiffness: Floats, rows: Ints, depths: Floats, wishes: Floats, rates: Floats
) -> Floats:
    """One step of Gauss and Newton's method, for rows of x, z and heading that have `moved`."""
    count = len(moved)
    weights = (depths > 0) + _LIKING * (wishes > 0)
    pushes = depths.clip(0) + _LIKING * wishes.clip(0)
    # The bands on and under the diagonal, for unknowns that run x, z, heading, x and so on.
    bands, wanted = np.zeros((7, count, 3)), -stiffness[:, None] * moved
    bands[0] = (stiffness + _CHANGE * (np.bincount(rows, weights, count) > 0))[:, None]
    bends, stencil = np.diff(moved, 2, axis=0), (1, -2, 1)
    for one, factor in enumerate(stencil):
        wanted[one : one + len(bends)] -= _BENDS * factor * bends
        for other in range(one, 3):
            bands[3 * (other - one), one : one + len(bends)] += _BENDS * factor * stencil[other]
    bands, wanted = bands * _INERTIA, wanted * _INERTIA
    for one in range(3):
        wanted[:, one] += np.bincount(rows, pushes * rates[:, one], count)
        for other in range(one, 3):
            products = weights * rates[:, one] * rates[:, other]
            bands[other - one, :, one] += np.bincount(rows, products, count)
    return np.asarray(solveh_banded(bands.reshape(7, -1), wanted.ravel(), lower=True)).reshape(
        -1, 3
    )
