"""The route: where the trunk is over the ground at each tick, before any gait moves it."""

import math
from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import b_spline, lookup
from purrform.geometry.filters import saturate, smooth
from purrform.geometry.vec_quat import hypot, in_plan, sincos
from purrform.locomotion.chunks import NODE, TICK, TICKS_PER_UNIT, in_chunks, split_long
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.requests import StyleTrack
from purrform.locomotion.trajectory.speed_profile import SpeedProfile
from purrform.runtime.jit import routine, strided
from purrform.species.schema import TOP_SPEED

HIND, FRONT = 0, 1  # the order of every per-girdle array; a leg's girdle is its index modulo 2
MARGIN = 6 * TICKS_PER_UNIT  # ticks
_HALF_BEND = 0.75  # most radians between a girdle's heading and the middle's
_GAZE = 1.7  # how far along the line the head looks, when slow
# Where each of a route's arrays starts in its table.
_MIDDLE, _HEADING, _GAZING, _SPEED, _PULL, _GIRDLES, _FACING, _VELOCITIES = 0, 2, 3, 4, 5, 7, 11, 13


@dataclass(frozen=True, eq=False)
class Route:
    """Arrays with one row a tick. Plan vectors are (x, z)."""

    middle: Floats  # (ticks, 2)
    heading: Floats
    gaze: Floats  # heading of the line some way ahead
    speed: Floats
    acceleration: Floats  # (ticks, 2), left and forward
    girdles: Floats  # (ticks, 2, 2), under the hips and the shoulders
    girdle_headings: Floats  # (ticks, 2)
    girdle_velocities: Floats  # (ticks, 2, 2), left and forward
    travel: Floats  # (ticks, 2), distance that each girdle has covered
    style: Floats  # (ticks, 4): see `style_track`
    forced: Ints  # the gait that the user asked for, or -1
    stands: Floats  # (stands, 2), arrival and departure
    seams: Ints

    @property
    def duration(self) -> float:
        return (len(self.speed) - 1) * TICK


def lay_route(
    line: Line,
    speed_profile: SpeedProfile,
    style_track: StyleTrack,
    span: float,
    give: float,
) -> Route:
    """Carry a trunk, `span` long between its girdles, along a timed line.

    `give` is how far it bends, beside a cat's.
    """
    seams = split_long(speed_profile.seams, 200 * TICKS_PER_UNIT)
    rows = in_chunks(lambda w: _chunk(line, speed_profile.places[w], span, give), seams, MARGIN)
    style = np.broadcast_to(style_track.sliders[0], (len(rows), 4))
    if (style_track.sliders != style_track.sliders[0]).any():
        styles = style_track.style(speed_profile.wand_times)
        style = in_chunks(
            lambda window: smooth(styles[window], 1.5 * TICKS_PER_UNIT), seams, 7 * TICKS_PER_UNIT
        )
    velocities, travel = rows[:, _VELOCITIES:].reshape(-1, 2, 2), np.empty((2, len(rows)))
    _add_up(velocities, travel)
    return Route(
        middle=rows[:, _MIDDLE : _MIDDLE + 2],
        heading=rows[:, _HEADING],
        gaze=rows[:, _GAZING],
        speed=rows[:, _SPEED],
        acceleration=rows[:, _PULL : _PULL + 2],
        girdles=rows[:, _GIRDLES : _GIRDLES + 4].reshape(-1, 2, 2),
        girdle_headings=rows[:, _FACING : _FACING + 2],
        girdle_velocities=velocities,
        travel=travel.T,
        style=style,
        forced=style_track.forced(speed_profile.wand_times),
        stands=speed_profile.stands,
        seams=seams,
    )


def sight(span: float) -> int:
    """How many nodes of the line, either way, bear on the route at one place."""
    return math.ceil((_GAZE + 2 * TOP_SPEED + span) / NODE)


@strided("travel")
def _add_up(velocities: Floats, travel: Floats) -> None:
    hind = front = 0.0
    for tick in range(len(velocities)):
        hind += hypot(velocities[tick, HIND, 0], velocities[tick, HIND, 1])
        front += hypot(velocities[tick, FRONT, 0], velocities[tick, FRONT, 1])
        travel[HIND, tick], travel[FRONT, tick] = hind * TICK, front * TICK


def _chunk(line: Line, places: Floats, span: float, give: float) -> Floats:
    seen = slice(max(int(places[0]) - sight(span), 0), int(places[-1]) + sight(span))
    nodes = np.array([*line.points[seen].T, line.headings[seen]]).T
    places = smooth(places - seen.start, 0.3 * TICKS_PER_UNIT)
    here, ends = b_spline(nodes, places), np.array([[-0.5], [0.5]]) * span
    # Each girdle takes the line's heading at its own place, so hips follow the shoulders' track.
    turns = lookup(nodes[:, 2], places + ends / NODE) - here[:, 2]
    bends = smooth(saturate(turns, give * _HALF_BEND).T, 0.25 * TICKS_PER_UNIT)
    rows = np.empty((len(places), _VELOCITIES + 4))
    _carry(here, bends, span, rows)
    rows[:, _GAZING] = lookup(nodes[:, 2], places + (_GAZE + 1.2 * rows[:, _SPEED]) / NODE)
    rows[:, _PULL : _PULL + 2] = smooth(rows[:, _PULL : _PULL + 2], 0.7 * TICKS_PER_UNIT)
    return rows


@routine
def _rate(rows: Floats, tick: int, column: int, heading: float) -> tuple[float, float]:
    """How fast a pair of columns, x and z, changes: left and forward of some heading."""
    before, after = max(tick - 1, 0), min(tick + 1, len(rows) - 1)
    x, z = (
        rows[after, column] - rows[before, column],
        rows[after, column + 1] - rows[before, column + 1],
    )
    per_beat = TICKS_PER_UNIT / (after - before)
    return in_plan(x * per_beat, z * per_beat, sincos(-heading))


@strided("rows")
def _carry(here: Floats, bends: Floats, span: float, rows: Floats) -> None:
    """Fill in all of a route's table but the gaze, from the x, z and heading of its middle."""
    for tick in range(len(rows)):
        x, z, heading = here[tick, 0], here[tick, 1], here[tick, 2]
        rows[tick, _MIDDLE], rows[tick, _MIDDLE + 1], rows[tick, _HEADING] = x, z, heading
        # The middle's velocity waits where the hips' will be, until it has given the acceleration.
        rows[tick, _VELOCITIES], rows[tick, _VELOCITIES + 1] = _rate(here, tick, 0, 0.0)
        rows[tick, _SPEED] = hypot(rows[tick, _VELOCITIES], rows[tick, _VELOCITIES + 1])
        for girdle in range(2):
            (sin, cos), end = sincos(heading + bends[tick, girdle] / 2), (girdle - 0.5) * span
            own = _GIRDLES + 2 * girdle
            rows[tick, own], rows[tick, own + 1] = x + end * sin, z + end * cos
            rows[tick, _FACING + girdle] = heading + bends[tick, girdle]
    for tick in range(len(rows)):
        rows[tick, _PULL], rows[tick, _PULL + 1] = _rate(
            rows, tick, _VELOCITIES, rows[tick, _HEADING]
        )
    for tick in range(len(rows)):
        for girdle in range(2):
            velocity = _rate(rows, tick, _GIRDLES + 2 * girdle, rows[tick, _FACING + girdle])
            own = _VELOCITIES + 2 * girdle
            rows[tick, own], rows[tick, own + 1] = velocity
