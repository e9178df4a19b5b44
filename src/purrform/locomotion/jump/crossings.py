"""Crossings: the edges along a line that must be jumped, and the arc that clears each."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from purrform.body.bulk import Bulk
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.vec_quat import clipped
from purrform.locomotion.chunks import NODE
from purrform.locomotion.jump.flight_clearance import Flight, highest_across
from purrform.locomotion.trajectory.avoidance import STEP_UP
from purrform.locomotion.trajectory.jump_arc import LEDGE, RUN_OUT, JumpArc, highest_edge, launch
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.relief import in_flights
from purrform.locomotion.trajectory.stops import CLEAR
from purrform.species.schema import Jumping
from purrform.stage.terrain import Terrain

TWIST = 0.7  # the most radians that the line may turn under a jump
SPEEDS = (0.35, 2.8)  # the least and greatest, over the ground
_CAREFUL, _SLOWING = 0.8, 0.85  # a cramped crossing slows towards this speed, by this factor a try
_DASH, _EASY = 1.15, 1.5  # a crossing may be this factor faster than the approach, or at this speed
_HARD = 0.55  # g: braking to a stop after a jump, and speeding up for one
_KERB, _HOPPING = 0.8, 0.9  # a lone edge is stepped up to this share of a stair, below this speed
_STRAIGHT_RUN, _FREE_RUN = 1.6, 1.2  # time units of straight and of free line around a crossing
# The overlap with a solid, in hip heights, that is as bad as each unit of a change to an arc.
_HIGHER_COST, _LOWER_COST, _LONGER_COST, _DASH_COST = 0.01, 0.03, 0.04, 0.15
_DUCKING_COST = 0.3  # the same, for each hip height by which the head must be lowered
# The rest are hip heights.
LEEWAY = 4.0  # how far a jump that is asked for may move, to an edge or to find space
_DITCH = 4.8  # a hollow narrower than this is cleared in one jump
_HIGHEST_KERB = 0.8
_TREAD = 1.0  # the narrowest top or hollow that is stepped on or into
_SEAT = 1.6  # the narrowest top that is landed on, if the animal is to stop there
_INSET = 0.1  # from a flight to the line's end
_LOWEST_APEX, _OVER_TOP, _APEX_RANGE, _APEX_STEP = 0.15, 0.5, 1.3, 0.1  # the apexes that are tried
_LONGER = ((0.0, 0.0), (0.0, 0.4), (0.4, 0.0), (0.5, 0.8))  # added before and after a flight
_BEFORE_WALL, _AFTER_DROP = (1.25, 0.45), (1.6, 0.12)  # a distance, and more for each of height
_AFTER_TOP = 0.65  # from an edge that is jumped onto, to the landing
_NOSE, _RUMP, _WALL, _BACK_OFF = 0.35, 0.2, STEP_UP + 0.2, 0.15  # for a slanting approach
_TOO_DEEP = 1.0  # beyond the highest edge, since the ground may slope away under a drop


@dataclass(frozen=True, eq=False)
class Crossing:
    """A group of edges that one jump clears."""

    first: int  # the node before the first edge
    heights: Floats  # of the ground, from there to the node after the last edge

    @property
    def near(self) -> float:
        return self.first * NODE

    @property
    def far(self) -> float:
        return (self.first + len(self.heights) - 1) * NODE


def stopping(speed: float) -> float:
    """The distance that a jump needs between its zone and a stop."""
    return max(speed**2 / (2 * _HARD), CLEAR + NODE)


def find_crossings(
    line: Line, heights: Floats, stops: Floats, ability: Jumping, asked: Floats
) -> list[Crossing]:
    """What must be jumped. `asked` are the distances of the jumps that the user wants."""
    rises = np.diff(heights)
    if not len(edges := np.flatnonzero(np.abs(rises) > STEP_UP)):
        return []
    # Risers that are only just noticed still belong to a flight with those that are not.
    risers = np.flatnonzero(np.abs(rises) > STEP_UP / 2)
    edges = np.setdiff1d(edges, risers[in_flights(risers, rises[risers], ability.step)])
    hollow = (heights[edges + 1] < heights[edges])[:-1]
    widths, is_stood_on = np.diff(edges) * NODE, np.diff(stops.searchsorted(edges * NODE)) > 0
    apart = (widths > np.where(hollow, _DITCH, LEDGE)) | (is_stood_on & ~hollow & (widths > _SEAT))
    groups = [group for group in np.split(edges, np.flatnonzero(apart) + 1) if len(group)]

    def is_stepped(group: Ints) -> bool:
        """A kerb is taken in the stride, unless the animal runs at it or is asked to jump it."""
        if not ability.rise:
            return bool(np.abs(rises[group]).max() <= ability.step)
        near, far = group[0] * NODE, group[-1] * NODE
        is_wide = (np.diff(group) * NODE > _TREAD).all() or line.turn(near, far) > TWIST
        is_asked = ((near - LEEWAY < asked) & (asked < far + LEEWAY)).any()
        is_low = np.abs(rises[group]).max() <= min(_KERB * ability.step, _HIGHEST_KERB)
        return bool(is_low and is_wide and not is_asked and line.wand_speed(near) < _HOPPING)

    return [Crossing(int(g[0]), heights[g[0] : g[-1] + 2]) for g in groups if not is_stepped(g)]


def _easy_apex(crossing: Crossing, ability: Jumping) -> float:
    """An apex with room to spare. A fence that is high for the animal gets none."""
    over = crossing.heights - crossing.heights[0]
    if over.max() <= STEP_UP:
        return _LOWEST_APEX
    return float(min(over.max() + _OVER_TOP, max(ability.rise, over[-1] + _OVER_TOP)))


def arc_across(
    line: Line,
    terrain: Terrain,
    bulk: Bulk,
    crossing: Crossing,
    asked: float,
    bounds: tuple[float, float],
    stops: tuple[float, float],
) -> JumpArc:
    """The arc that clears a crossing with the least change from an easy one, or an `asked` rise.

    It stays within both pairs of distances along the line, unless the edges forbid it.
    """
    over, (first, last) = crossing.heights, bounds
    near, far = _footholds(line, terrain, crossing)
    # It needs a straight run in and out, and the faster it goes the longer those are.
    speed = clipped(line.wand_speed(crossing.near), *SPEEDS)
    while speed > _CAREFUL:
        if line.turn(near - _STRAIGHT_RUN * speed, far + _STRAIGHT_RUN * speed) <= TWIST:
            break
        speed *= _SLOWING
    speed = min(speed, max(_CAREFUL, min(near - first, last - far) / _FREE_RUN))
    while speed > _CAREFUL and RUN_OUT * speed + stopping(speed) > min(
        near - stops[0], stops[1] - far
    ):
        speed *= _SLOWING
    clear = RUN_OUT * speed + stopping(speed)
    first, last = max(first, stops[0] + clear), min(last, stops[1] - clear)
    inset = min(_INSET, line.length / 3)

    rise = max(asked, _easy_apex(crossing, bulk.jump))

    def arc_of(apex: float, sooner: float, later: float) -> JumpArc:
        free = launch(near, speed, apex, float(over[0] - over[-1]))
        spare = max(0.0, free.end - far)
        before = spare * free.climb / free.duration
        start = max(near - before - sooner, min(first, near), inset)
        end = min(far + spare - before + later, max(last, far), line.length - inset)
        end = max(end, start + NODE)
        # A flight is straight, and so is shorter than a line that bends or turns under it.
        chord = max(math.dist(*line.at(start, end)), NODE)
        takeoff, landing = line.level_at(start, end).tolist()
        height = max(apex + over[0] - takeoff, _LOWEST_APEX)
        arc = launch(start, chord / free.duration, height, takeoff - landing)
        lowered = max(asked - apex, 0.0)
        return replace(arc, end=end, directness=chord / (end - start), lowered=lowered)

    return _clearest(line, terrain, bulk, crossing, rise, max(_DASH * speed, _EASY), arc_of)


def _clearest(
    line: Line,
    terrain: Terrain,
    bulk: Bulk,
    crossing: Crossing,
    rise: float,
    fastest: float,
    arc_of: Callable[[float, float, float], JumpArc],
) -> JumpArc:
    """Try arcs that differ more and more from the wanted one, until none could be better."""
    top = float(crossing.heights.max())
    lowest = top - crossing.heights[0] + _LOWEST_APEX
    higher = np.arange(0.0, _APEX_RANGE, _APEX_STEP).tolist()
    lower = np.arange(_APEX_STEP, rise - lowest + 1e-9, _APEX_STEP).tolist()
    apexes = [(_HIGHER_COST * by, rise + by) for by in higher]
    apexes += [(_LOWER_COST * by, rise - by) for by in lower]
    changes = sorted(
        (cost + _LONGER_COST * sum(longer), apex, *longer)
        for (cost, apex), longer in product(apexes, _LONGER)
    )
    best, least = None, math.inf
    for cost, *change in changes:
        if cost >= least:
            break
        arc = arc_of(*change)
        cost += _DASH_COST * max(arc.speed - fastest, 0.0)
        cost += max(arc.speed - max(fastest, SPEEDS[1]), 0.0)
        if cost >= least:
            continue
        flight = Flight.of(line, arc)
        cost += flight.into_ground(terrain, top + _APEX_RANGE)
        if cost < least and (upright := flight.into_solids(terrain, bulk, ducked=False)):
            cost += _DUCKING_COST * upright + flight.into_solids(terrain, bulk, ducked=True)
        if cost < least:
            best, least = arc, cost
    assert best
    return best


def is_impossible(line: Line, terrain: Terrain, bulk: Bulk, arc: JumpArc) -> bool:
    """Whether even the best arc ends too far down, or takes the trunk through something."""
    takeoff, landing = line.level_at(arc.start, arc.end).tolist()
    is_too_deep = takeoff - landing > highest_edge(bulk.jump) + _TOO_DEEP
    return is_too_deep or Flight.of(line, arc).is_blocked(terrain, bulk)


def _footholds(line: Line, terrain: Terrain, crossing: Crossing) -> tuple[float, float]:
    """The latest take-off and the earliest landing.

    The body is long: it must leave well before a wall, and its hind paws must get past an edge.
    """
    over = crossing.heights
    up, down = float(over.max() - over[0]), float(over.max() - over[-1])
    before = _BEFORE_WALL[0] + _BEFORE_WALL[1] * up if up > STEP_UP else 0.0
    after = _AFTER_DROP[0] + _AFTER_DROP[1] * down if down > STEP_UP else _AFTER_TOP
    near, far = crossing.near - before, crossing.far + after
    for _ in range(12):  # a slanting approach meets the wall sooner than its middle does
        start, end = line.at(near, far)
        places = np.array([before - _NOSE, math.dist(start, end) - after + _RUMP])
        heading, level = math.atan2(*(end - start)), over[[0, -1]].max()
        ahead, behind = (
            highest_across(terrain, start, heading, places, level) - over[[0, -1]] > _WALL
        )
        ahead, behind = ahead and up > STEP_UP, behind and down > STEP_UP
        if not (ahead or behind):
            break
        near, far = near - _BACK_OFF * ahead, far + _BACK_OFF * behind
    return near, far
