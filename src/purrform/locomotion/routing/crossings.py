"""Jumps that the ground demands: onto a platform, off it, or across a gap."""

import math
from dataclasses import dataclass, replace

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import turned
from purrform.locomotion.chunks import NODE
from purrform.locomotion.routing.ballistics import RISES, SPEEDS, TWIST, Leap, launch
from purrform.locomotion.routing.edges import STEP_UP
from purrform.locomotion.routing.line import Line
from purrform.stage.terrain import Terrain

_LEDGE, _DITCH = 2.6, 4.8  # a top or a hollow narrower than this is cleared in one jump
_TUCK = 0.3  # how much nearer the ground than when standing a girdle may fly
_WIDTH = np.array([-0.28, 0.0, 0.28])  # across the body
_SIGHT = round(20 / NODE)  # nodes on either side of a crossing: more than any leap needs
_ASIDE = 6.0  # and how far from those the ground may bear on it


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


def find_crossings(heights: Floats) -> list[Crossing]:
    edges = np.flatnonzero(np.abs(np.diff(heights)) > STEP_UP)
    hollow = (heights[edges + 1] < heights[edges])[:-1]
    apart = np.diff(edges) * NODE > np.where(hollow, _DITCH, _LEDGE)
    groups = np.split(edges, np.flatnonzero(apart) + 1)
    return [Crossing(int(g[0]), heights[g[0] : g[-1] + 2]) for g in groups if len(g)]


def leap_across(
    line: Line, terrain: Terrain, crossing: Crossing, rise: float, room: tuple[float, float]
) -> Leap:
    """The lowest arc, of at least `rise`, that clears a crossing without a sudden dash.

    It starts and ends within `room`, two distances along the line, unless the edges forbid it.
    """
    first = max(crossing.first - _SIGHT, 0)
    part = line.part(first, crossing.first + len(crossing.heights) + _SIGHT)
    own = Crossing(crossing.first - first, crossing.heights)
    near, far = np.clip(np.subtract(room, first * NODE), 0.0, part.length).tolist()
    terrain = terrain.around(part.points, _ASIDE)
    return _leap_across(part, terrain, own, rise, (near, far)).moved(first * NODE)


def _leap_across(
    line: Line, terrain: Terrain, crossing: Crossing, rise: float, room: tuple[float, float]
) -> Leap:
    over = crossing.heights
    up = float(over.max() - over[0])
    near, far = _footholds(line, terrain, crossing)
    # It needs a straight run in and out, and the faster it goes the longer those are.
    speed = float(np.clip(line.wand_speed(crossing.near), *SPEEDS))
    while speed > 0.8 and line.turn(near - 1.6 * speed, far + 1.6 * speed) > TWIST:
        speed *= 0.85
    speed = min(speed, max(0.8, min(near - room[0], room[1] - far) / 1.2))
    inset = min(0.1, line.length / 3)

    least = max(min(rise, RISES[1]), up + 0.5 if up > STEP_UP else 0.15)
    for apex in np.arange(least, least + 1.3, 0.1).tolist():
        free = launch(near, speed, apex, float(over[0] - over[-1]))
        spare = max(0.0, free.end - far)
        before = spare * free.climb / free.duration
        start = max(near - before, min(room[0], near), inset)
        end = max(min(far + spare - before, max(room[1], far), line.length - inset), start + NODE)
        takeoff, landing = terrain.height(line.at(start, end))
        apex = max(apex + over[0] - takeoff, 0.15)
        leap = replace(
            launch(start, (end - start) / free.duration, apex, takeoff - landing), end=end
        )
        if leap.speed <= max(1.15 * speed, 1.5) and _clears(line, terrain, leap):
            break
    return leap


def _footholds(line: Line, terrain: Terrain, crossing: Crossing) -> tuple[float, float]:
    """The latest take-off and the earliest landing.

    The body is long: it must leave well before a wall, and its hind paws must get past an edge.
    """
    over = crossing.heights
    up, down = float(over.max() - over[0]), float(over.max() - over[-1])
    before = 1.25 + 0.45 * up if up > STEP_UP else 0.0
    after = 1.6 + 0.12 * down if down > STEP_UP else 0.65
    near, far = crossing.near - before, crossing.far + after
    for _ in range(12):  # a slanting approach meets the wall sooner than its middle does
        start, end = line.at(near, far)
        places = np.array([before - 0.35, math.dist(start, end) - after + 0.2])
        ahead, behind = _highest(terrain, start, end, places) - over[[0, -1]] > STEP_UP + 0.2
        ahead, behind = ahead and up > STEP_UP, behind and down > STEP_UP
        if not (ahead or behind):
            break
        near, far = near - 0.15 * ahead, far + 0.15 * behind
    return near, far


def _highest(terrain: Terrain, start: Floats, end: Floats, distances: Floats) -> Floats:
    """The highest ground across the body's width, at distances from `start` towards `end`."""
    places = np.stack(np.broadcast_arrays(_WIDTH, distances[:, None]), axis=-1)
    tops: Floats = terrain.height(start + turned(places, np.arctan2(*(end - start)))).max(axis=1)
    return tops


def _clears(line: Line, terrain: Terrain, leap: Leap) -> bool:
    """Whether both ends of the body pass over the ground with their legs no more than tucked."""
    u, (up, down) = np.linspace(0.15, 1.0, 18), leap.tilts
    start, end = line.at(leap.start, leap.end)
    along, time = u * math.dist(start, end), u * leap.duration
    middle = terrain.height(start) + 0.5 * math.sin(up) + leap.climb * time - time**2 / 2
    rise = 0.5 * np.sin(up - (up + down) * u)
    return all(
        (
            _highest(terrain, start, end, along + ahead) <= middle + np.sign(ahead) * rise + _TUCK
        ).all()
        for ahead in (-1.15, -0.5, 0.5, 1.1)
    )
