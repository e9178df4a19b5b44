"""How far a flying body would reach into the ground below it, or into walls and ceilings.

Lengths are hip heights.
"""

import math
from dataclasses import dataclass

import numpy as np

from purrform.body.bulk import HEADROOM, Bulk
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lookup, turned
from purrform.locomotion.chunks import NODE
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import Line
from purrform.stage.terrain import Terrain

_TUCK = 0.3  # how much nearer the ground than when standing a girdle may fly
_WIDTH = np.array([-0.28, 0.0, 0.28])  # probes across the body
_LENGTH = np.array([[-1.15], [-0.5], [0.5], [1.1]])  # and along it, from its middle
_FLOWN = np.linspace(0.15, 1.0, 18)  # the shares of a flight at which the body is tested
_GIRDLE = 0.5  # from the middle of the trunk
_SLIM = 0.85  # the share of the body's width that is tested, since a line may squeeze by a wall
_LAYERS = 8  # in which the body's upper half is tested, which sets how finely an overlap is known
_UPPER_HALF = 0.55  # the share of the back's height from which that is measured


@dataclass(frozen=True, eq=False)
class Flight:
    """A body on an arc, at some instants."""

    start: Floats  # x and z
    heading: float
    level: float  # of the ground at its higher end
    along: Floats  # how far it has come
    lift: Floats  # the height of the ground on which it would stand to be as high
    slope: Floats  # the sine of its tilt, nose up

    @staticmethod
    def of(line: Line, arc: JumpArc) -> "Flight":
        (start, end), (up, down) = line.at(arc.start, arc.end), arc.tilts
        levels, time = line.level_at(arc.start, arc.end), _FLOWN * arc.duration
        length, facing = (
            math.dist(start, end),
            lookup(line.headings, np.array([arc.start / NODE]))[0],
        )
        return Flight(
            start,
            math.atan2(*(end - start)) if length > 1e-6 else float(facing),
            float(levels.max()),
            _FLOWN * length,
            levels[0] + _GIRDLE * math.sin(up) + arc.climb * time - time**2 / 2,
            np.sin(up - (up + down) * _FLOWN),
        )

    def into_ground(self, terrain: Terrain, highest: float) -> float:
        """With its legs tucked. Ground that is over `highest` is a wall, and does not count."""
        tops = highest_across(terrain, self.start, self.heading, self.along + _LENGTH, self.level)
        depths = tops - self.lift - _TUCK - _GIRDLE * np.sign(_LENGTH) * self.slope
        return float(depths[tops <= highest].max(initial=0.0))

    def into_solids(self, terrain: Terrain, bulk: Bulk, *, ducked: bool) -> float:
        """How far below the top of its back or head it meets anything. A wall gives the most."""
        if terrain.is_flat:
            return 0.0
        radius = _SLIM * bulk.flank
        offsets = np.array([[radius - bulk.rump], [0.0], [_GIRDLE], [bulk.nose - bulk.cheek]])
        head = bulk.least + bulk.sink - HEADROOM if ducked else bulk.tall
        # The neck stays nearly level, so the head rises only as far as the shoulders do.
        feet = self.lift + offsets.clip(-_GIRDLE, _GIRDLE) * self.slope
        tops = feet + np.array([[bulk.back], [bulk.back], [bulk.back], [head]]) + HEADROOM
        points, low = self._under(offsets), feet + _UPPER_HALF * bulk.back
        for layer in range(_LAYERS):
            depth = layer / _LAYERS * (1 - _UPPER_HALF) * bulk.back
            touching = ~terrain.is_free(points, low, tops - depth, radius)
            if not touching.any():
                return depth
            points, low, tops = points[touching], low[touching], tops[touching]
        return (1 - _UPPER_HALF) * bulk.back

    def is_blocked(self, terrain: Terrain, bulk: Bulk) -> bool:
        """Whether something would pass through the very middle of the trunk, however it ducked."""
        offsets = np.array([[-_GIRDLE / 2], [_GIRDLE / 2]])
        points, middle = (
            self._under(offsets),
            self.lift + offsets * self.slope + _UPPER_HALF * bulk.back,
        )
        return not terrain.is_free(points, middle, middle + HEADROOM, bulk.flank / 2).all()

    def _under(self, offsets: Floats) -> Floats:
        """Plan points (offsets, instants, 2), under places that are so far ahead of its middle."""
        along = self.along + offsets * np.sqrt(1 - self.slope**2)
        way = np.array([math.sin(self.heading), math.cos(self.heading)])
        return np.asarray(self.start + along[..., None] * way)


def highest_across(
    terrain: Terrain, start: Floats, heading: float, distances: Floats, level: float
) -> Floats:
    """The highest ground across the body's width, at some distances from `start`."""
    places = np.stack(np.broadcast_arrays(_WIDTH, distances[..., None]), axis=-1)
    return np.asarray(terrain.height(start + turned(places, np.array(heading)), level).max(axis=-1))
