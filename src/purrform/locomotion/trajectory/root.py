"""The route: where the trunk is over the ground at each tick, before any gait moves it."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import b_spline, lookup
from purrform.geometry.filters import saturate, smooth
from purrform.geometry.vec_quat import PlanVector, in_plan, sincos, vector_at
from purrform.locomotion.chunks import NODE, TICK, TICKS_PER_UNIT, in_chunks, split_long
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.requests import Sliders, StyleTrack
from purrform.locomotion.trajectory.speed_profile import SpeedProfile
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import inlined, strided
from purrform.solver.legs import FRONT, HIND
from purrform.species.schema import TOP_SPEED

MARGIN = 6 * TICKS_PER_UNIT  # ticks
_HALF_BEND = 0.75  # most radians between a girdle's heading and the middle's
_GAZE = 1.7  # how far along the line the head looks, when slow


class _RouteRow(Channels):
    """One tick of the arrays of a `Route`, which are planned together as one table."""

    middle: PlanVector
    heading: Channel
    gaze: Channel
    speed: Channel
    acceleration: PlanVector
    girdles: Annotated[PlanVector, 2]
    girdle_headings: Annotated[Channel, 2]
    velocities: Annotated[PlanVector, 2]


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
    style: Sliders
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
    style = np.broadcast_to(style_track.sliders[0], (len(rows), Sliders.width))
    if (style_track.sliders != style_track.sliders[0]).any():
        styles = style_track.style(speed_profile.wand_times)
        style = in_chunks(
            lambda window: smooth(styles[window], 1.5 * TICKS_PER_UNIT), seams, 7 * TICKS_PER_UNIT
        )
    table = _RouteRow(rows)
    velocities, travel = table.velocities.values, np.empty((2, len(rows)))
    _add_up(velocities, travel)
    return Route(
        middle=table.middle.values,
        heading=table.heading,
        gaze=table.gaze,
        speed=table.speed,
        acceleration=table.acceleration.values,
        girdles=table.girdles.values,
        girdle_headings=table.girdle_headings,
        girdle_velocities=velocities,
        travel=travel.T,
        style=Sliders(style),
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
        hind += math.hypot(velocities[tick, HIND, 0], velocities[tick, HIND, 1])
        front += math.hypot(velocities[tick, FRONT, 0], velocities[tick, FRONT, 1])
        travel[HIND, tick], travel[FRONT, tick] = hind * TICK, front * TICK


def _chunk(line: Line, places: Floats, span: float, give: float) -> Floats:
    seen = slice(max(int(places[0]) - sight(span), 0), int(places[-1]) + sight(span))
    nodes = np.array([*line.points[seen].T, line.headings[seen]]).T
    places = smooth(places - seen.start, 0.3 * TICKS_PER_UNIT)
    here, ends = b_spline(nodes, places), np.array([[-0.5], [0.5]]) * span
    # Each girdle takes the line's heading at its own place, so hips follow the shoulders' track.
    turns = lookup(nodes[:, 2], places + ends / NODE) - here[:, 2]
    bends = smooth(saturate(turns, give * _HALF_BEND).T, 0.25 * TICKS_PER_UNIT)
    rows = _RouteRow(np.empty((len(places), _RouteRow.width)))
    _carry(here, bends, span, rows.values)
    rows.gaze = lookup(nodes[:, 2], places + (_GAZE + 1.2 * rows.speed) / NODE)
    rows.acceleration.values[:] = smooth(rows.acceleration.values, 0.7 * TICKS_PER_UNIT)
    return rows.values


@inlined
def _around(tick: int, ticks: int) -> tuple[int, int]:
    """The ticks before and after one, or itself at an end."""
    return max(tick - 1, 0), min(tick + 1, ticks - 1)


@inlined
def _put_rate(
    into: PlanVector, before: PlanVector, after: PlanVector, ticks: int, heading: float
) -> None:
    """How fast a vector changes between two values `ticks` apart, in the frame of a heading."""
    x, z, per_unit = after.x - before.x, after.z - before.z, TICKS_PER_UNIT / ticks
    into.x, into.z = in_plan(x * per_unit, z * per_unit, sincos(-heading))


@strided("rows")
def _carry(here: Floats, bends: Floats, span: float, rows: Floats) -> None:
    """Fill in all of a route's table but the gaze, from the x, z and heading of its middle."""
    for tick in range(len(rows)):
        row, (before, after) = _RouteRow(rows[tick]), _around(tick, len(rows))
        row.middle.x, row.middle.z, row.heading = vector_at(here[tick], 0)
        # The middle's velocity waits where the hips' will be, until it has given the acceleration.
        velocity = row.velocities[HIND]
        start, end = PlanVector(here[before, :2]), PlanVector(here[after, :2])
        _put_rate(velocity, start, end, after - before, 0.0)
        row.speed = math.hypot(velocity.x, velocity.z)
        for girdle in (HIND, FRONT):
            (sin, cos), along = sincos(row.heading + bends[tick, girdle] / 2), (girdle - 0.5) * span
            place = row.girdles[girdle]
            place.x, place.z = row.middle.x + along * sin, row.middle.z + along * cos
            row.girdle_headings[girdle] = row.heading + bends[tick, girdle]
    for tick in range(len(rows)):
        row, (before, after) = _RouteRow(rows[tick]), _around(tick, len(rows))
        old, new = _RouteRow(rows[before]).velocities, _RouteRow(rows[after]).velocities
        _put_rate(row.acceleration, old[HIND], new[HIND], after - before, row.heading)
    for tick in range(len(rows)):
        row, (before, after) = _RouteRow(rows[tick]), _around(tick, len(rows))
        old, new = _RouteRow(rows[before]).girdles, _RouteRow(rows[after]).girdles
        for girdle in (HIND, FRONT):
            heading = row.girdle_headings[girdle]
            _put_rate(row.velocities[girdle], old[girdle], new[girdle], after - before, heading)
