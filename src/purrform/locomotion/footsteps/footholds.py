"""Footholds: how a paw lies on the ground, and how good a place is to put it.

A foothold's cost is 0 on open ground. It grows as a riser crowds the leg, and is far higher for a
paw that lies across an edge. Lengths are hip heights.
"""

from dataclasses import dataclass

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import lookup, turned
from purrform.geometry.filters import runs
from purrform.locomotion.trajectory.avoidance import STEP_UP
from purrform.locomotion.trajectory.root import Route
from purrform.runtime.cache import cached_on_owner
from purrform.stage.terrain import Terrain

_MOST_GAP, _WALL, OFF_LEVEL = 0.003, 0.1, STEP_UP + 0.25  # the limits of sound footing
# Behind, ahead, left and right of a cat's ball: its paw's edges, and its space to pass a step.
_OUTLINE = np.array([(0, -0.09), (0, 0.16), (0.08, 0.03), (-0.08, 0.03)])
_CLEARANCE = np.array([(0, -0.24), (0, 0.34), (0.16, 0.1), (-0.16, 0.1)])
_SOLE_DEPTH, _SOLE_MARGIN = 0.03, 0.025  # skin this low is the sole, which keeps so far from edges
_OUTWARDS = np.array([(0, -1), (0, 1), (1, 0), (-1, 0)])  # from each point of an outline
# Probes for risers: the point of the outline, the distance beyond it, and the cost of a hip height.
_PROBES = np.array(
    [
        (end, far, cost)
        for end in (0, 1)
        for far, cost in ((0.05, 5), (0.16, 5), (0.3, 4), (0.45, 3), (0.6, 1.4))
    ]
    + [(side, far, 4) for side in (2, 3) for far in (0.07, 0.2)]
)
_BUMP, _HIGHEST_RISER = 0.03, 0.8  # lower ground crowds no leg, and higher crowds it no more
_ROUGH, _ROCKING = 0.008, 0.04  # gaps under a paw: that costs nothing, and that costs `UNSOUND`
_STEEPEST = 0.85  # radians of a surface that can hold a paw
UNSOUND = 18.0  # the cost of a place that cannot hold one
_ASTRAY = 3 * UNSOUND  # and of one at a height where the paw is not meant to be
_GOOD = 0.2  # a foothold that costs less is not worth leaving
_MOVE_COSTS = np.array([14.0, 7.0])  # of moving a print, for a squared hip height: left, forward
STANDING_STIFFNESS = 4.0  # times that, for a print that is stood on among stairs
_UNEVEN_COST = 14.0  # of a squared hip height by which that move differs from the last print's
_EASY_CLIMB, _CLIMB_COST = 0.9, 15.0  # from one print to the next; the cost of each more
_NEAR = np.mgrid[-0.08:0.1:0.08, -0.48:0.5:0.03].reshape(2, -1).T  # moves that are tried first
_FAR = np.mgrid[-0.48:0.5:0.06, -0.96:1:0.06].reshape(2, -1).T
_UPHILL, _MOST_UPHILL = 0.5, 0.2  # a print's move for a grade of 1, and its furthest
_LOOK_UP = 0.8  # times the grade: how far above a girdle's own level it looks

_Laid = tuple[Floats, Floats, Floats, Floats]  # as `surface` gives it


@dataclass(frozen=True, eq=False)
class Wishes:
    """Where a gait would have some prints of one leg, before footholds are found for them."""

    points: Floats  # (prints, 2)
    yaws: Floats
    level: Floats  # from which the ground is looked at
    meant: Floats  # (prints, 2): the heights between which each should lie, if it can
    on_stairs: Bools
    overhangs: Bools  # the paw is longer than the treads, so no search will find it one
    stiffness: Floats  # times the usual cost of moving each

    def __getitem__(self, rows: Ints) -> "Wishes":
        return Wishes(*(each[rows] for each in vars(self).values()))

    def astray(self, heights: Floats) -> Floats:
        """The cost of lying at some heights."""
        return _ASTRAY * ((heights < self.meant[:, 0]) | (heights > self.meant[:, 1]))


@dataclass(frozen=True, eq=False)
class Footing:
    """An animal's paws on a terrain."""

    body: BodyModel
    terrain: Terrain

    def surface(self, leg: int, points: Floats, yaws: Floats, level: Floats) -> _Laid:
        """As the function `surface`, for one of its own paws."""
        return surface(self.terrain, points, yaws, level, outline_of(self.body, leg))

    def costs(self, leg: int, points: Floats, yaws: Floats, level: Floats) -> tuple[Floats, Floats]:
        """The cost of each of some footholds (n, 2), and its height."""
        laid = self.surface(leg, points, yaws, level)
        return self._costs(leg, points, yaws, level, laid), laid[0]

    def _costs(self, leg: int, points: Floats, yaws: Floats, level: Floats, laid: _Laid) -> Floats:
        (heights, pitch, roll, gap), ends = laid, _PROBES[:, 0].astype(int)
        probes = outline_of(self.body, leg)[ends] + _PROBES[:, 1:2] * _OUTWARDS[ends]
        rises = _above(self.terrain, points, yaws, level, probes, heights, pitch, roll)
        crowding = (rises - _BUMP).clip(0, _HIGHEST_RISER) @ _PROBES[:, 2]
        unsound = ((gap - _ROUGH) / (_ROCKING - _ROUGH)).clip(0, 1)
        unsound = np.maximum(unsound, np.hypot(pitch, roll) > _STEEPEST)
        return np.where(unsound < 1, UNSOUND * unsound + crowding, 2 * UNSOUND)

    def around(
        self, leg: int, wishes: Wishes, moves: Floats = _NEAR
    ) -> tuple[Floats, Floats, Floats]:
        """Places round some prints, (prints, moves, 2), and their costs and heights."""
        tries = wishes.points[:, None] + turned(moves, wishes.yaws[:, None])
        each = wishes[np.arange(len(tries)).repeat(len(moves))]
        costs, heights = self.costs(leg, tries.reshape(-1, 2), each.yaws, each.level)
        costs += each.astray(heights)
        shape = len(tries), len(moves)
        return (
            tries,
            costs.reshape(shape) + np.outer(wishes.stiffness, move_cost(moves)),
            heights.reshape(shape),
        )

    def choose(self, leg: int, wishes: Wishes) -> tuple[Floats, _Laid]:
        """The best footholds near some prints, and their `surface`."""
        wished, on_stairs = (wishes.points, wishes.yaws, wishes.level), wishes.on_stairs
        chosen, laid = wishes.points.copy(), self.surface(leg, *wished)
        costs = self._costs(leg, *wished, laid) + wishes.astray(laid[0])
        for start, stop in runs((costs > _GOOD) | on_stairs).tolist():
            tries, found, heights = self.around(leg, wishes[np.arange(start, stop)])
            best = np.arange(stop - start), _evenest(found, heights, on_stairs[start:stop])
            chosen[start:stop], costs[start:stop] = tries[best], found[best]
        for poor in np.flatnonzero(costs > np.where(wishes.overhangs, _ASTRAY, UNSOUND)):
            tries, found, _ = self.around(leg, wishes[np.array([poor])], _FAR)
            if found.min() < costs[poor]:
                chosen[poor] = tries[0, found.argmin()]
        if (chosen != wishes.points).any():
            laid = self.surface(leg, chosen, wishes.yaws, wishes.level)
        return chosen, laid


def _evenest(costs: Floats, heights: Floats, on_stairs: Bools) -> Ints:
    """One of `_NEAR` for each of a row of prints: cheap, and such that the strides stay even."""
    changes = _UNEVEN_COST * np.square(_NEAR[:, None, 1] - _NEAR[:, 1])
    totals, sources = costs[0], []
    for row in range(1, len(costs)):
        climbs = (np.abs(heights[row, :, None] - heights[row - 1]) - _EASY_CLIMB).clip(0)
        ways = totals + changes + _CLIMB_COST * on_stairs[row - 1 : row + 1].all() * climbs
        sources.append(ways.argmin(axis=1))
        totals = ways.min(axis=1) + costs[row]
    path = [totals.argmin()]
    for source in reversed(sources):
        path.append(source[path[-1]])
    return np.array(path[::-1])


def move_cost(moves: Floats) -> Floats:
    """Of moving a print (left, forward) from where its gait would have it."""
    return np.asarray(np.square(moves) @ _MOVE_COSTS)


def uphill(body: BodyModel, girdle: int, grade: Floats) -> Floats:
    """How far forward a print moves on a slope.

    The downhill end of a stance is the far one, and a tilted trunk is shorter in plan.
    """
    evened = (_UPHILL * grade).clip(-_MOST_UPHILL, _MOST_UPHILL) * min(body.limbs.sweep, 1.0) ** 2
    return np.asarray(evened - (girdle - 0.5) * body.span * (1 - 1 / np.hypot(1, grade)))


def storey(route: Route, girdle: int, ticks: Floats) -> Floats:
    """The level at which a girdle looks for footholds: high enough to find an open tread ahead."""
    levels = route.girdle_levels[np.rint(ticks).astype(int), girdle]
    return np.asarray(levels + _LOOK_UP * np.abs(lookup(route.relief.grade, ticks)))


@cached_on_owner
def outline_of(body: BodyModel, leg: int) -> Floats:
    """The edges of a paw, as `_OUTLINE` has a cat's."""
    sole = body.solver_rig.soles[leg]
    left, _, forward = sole[sole[:, 1] < sole[:, 1].min() + _SOLE_DEPTH].T
    middle = (forward.min() + forward.max()) / 2
    edges = [(0, forward.min()), (0, forward.max()), (left.max(), middle), (left.min(), middle)]
    return np.asarray(edges + _SOLE_MARGIN * _OUTWARDS)


def surface(
    terrain: Terrain, points: Floats, yaws: Floats, level: Floats, outline: Floats = _OUTLINE
) -> _Laid:
    """Height, pitch and roll of a paw laid on the ground, and the largest drop across it."""
    yaws, level = np.broadcast_to(yaws, len(points)), np.broadcast_to(level, len(points))
    spots = np.vstack([outline, outline[2:].mean(axis=0)])
    under = terrain.height(points[:, None] + turned(spots, yaws[:, None]), level[:, None])
    forward = (under[:, 1] - under[:, 0]) / (outline[1, 1] - outline[0, 1])
    left = (under[:, 2] - under[:, 3]) / (outline[2, 0] - outline[3, 0])
    lifted = under - left[:, None] * spots[:, 0] - forward[:, None] * spots[:, 1]
    heights, pitch = lifted.max(axis=1), -np.arctan(forward)
    return heights, pitch, np.arctan(left * np.cos(pitch)), heights - lifted.min(axis=1)


def is_sound(terrain: Terrain, points: Floats, yaws: Floats, level: Floats) -> Bools:
    """Whether a cat's paws lie on one flat surface, clear of walls and near the body's level."""
    yaws, level = np.broadcast_to(yaws, len(points)), np.broadcast_to(level, len(points))
    heights, pitch, roll, gap = surface(terrain, points, yaws, level)
    wall = _above(terrain, points, yaws, level, _CLEARANCE, heights, pitch, roll).max(1) > _WALL
    return np.asarray((gap < _MOST_GAP) & ~wall & (np.abs(heights - level) < OFF_LEVEL))


def _above(
    terrain: Terrain,
    points: Floats,
    yaws: Floats,
    level: Floats,
    probes: Floats,
    heights: Floats,
    pitch: Floats,
    roll: Floats,
) -> Floats:
    """How far the ground is above each paw's plane, at some places (left, forward) of the paw."""
    around = terrain.height(points[:, None] + turned(probes, yaws[:, None]), level[:, None])
    slopes = np.column_stack([np.tan(roll) / np.cos(pitch), -np.tan(pitch)])
    return np.asarray(around - heights[:, None] - slopes @ probes.T)
