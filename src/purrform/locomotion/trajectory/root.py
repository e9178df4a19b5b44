"""Root motion: where the trunk is over the ground at each tick, before any gait moves it."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import b_spline, lookup
from purrform.geometry.filters import saturate
from purrform.geometry.vec_quat import PlanVector, in_plan, sincos, vector_at
from purrform.locomotion.chunks import NODE, TICK, TICKS_PER_UNIT, blur, in_chunks, split_long
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.requests import Sliders, StyleTrack
from purrform.locomotion.trajectory.speed_profile import SpeedProfile
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import inlined, strided
from purrform.solver.legs import FRONT, HIND
from purrform.species.schema import TOP_SPEED

_LONGEST_CHUNK, _MARGIN, _STYLE_MARGIN = (TICKS_PER_UNIT * units for units in (200, 6, 7))  # ticks
_PLACE_BLUR, _BEND_BLUR, _ACCELERATION_BLUR, _STYLE_BLUR = 0.3, 0.25, 0.7, 1.5  # time units
_HALF_BEND = 0.75  # the most radians between the headings of a cat's girdle and its middle
_STIFF_BEND = 0.4  # the share of that which a trunk with no flexibility keeps
_GAZE, _GAZE_TIME = 1.7, 1.2  # the head looks ahead by these hip heights, plus these time units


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
    covered: Floats  # (ticks, 2), distance that each girdle has covered
    style: Sliders
    forced: Ints  # the gait that the user asked for, or -1
    stands: Floats  # (stands, 2), arrival and departure
    seams: Ints

    @property
    def duration(self) -> float:
        return (len(self.speed) - 1) * TICK


def lay_route(body: BodyModel, line: Line, timing: SpeedProfile, style_track: StyleTrack) -> Route:
    """Carry the trunk along a timed line."""
    give = _STIFF_BEND + (1 - _STIFF_BEND) * body.species.trunk.flexibility
    bend = give * math.sqrt(body.limbs.supple) * _HALF_BEND
    seams = split_long(timing.seams, _LONGEST_CHUNK)
    rows = in_chunks(lambda w: _chunk(line, timing.places[w], body.span, bend), seams, _MARGIN)
    style = np.broadcast_to(style_track.sliders[0], (len(rows), Sliders.width))
    if (style_track.sliders != style_track.sliders[0]).any():
        styles = style_track.style(timing.wand_times)
        style = in_chunks(lambda w: blur(styles[w], _STYLE_BLUR), seams, _STYLE_MARGIN)
    table, covered = _RouteRow(rows), np.empty((2, len(rows)))
    _add_up(table.velocities.values, covered)
    return Route(
        middle=table.middle.values,
        heading=table.heading,
        gaze=table.gaze,
        speed=table.speed,
        acceleration=table.acceleration.values,
        girdles=table.girdles.values,
        girdle_headings=table.girdle_headings,
        girdle_velocities=table.velocities.values,
        covered=covered.T,
        style=Sliders(style),
        forced=style_track.forced(timing.wand_times),
        stands=timing.stands,
        seams=seams,
    )


def _chunk(line: Line, places: Floats, span: float, half_bend: float) -> Floats:
    sight = math.ceil((_GAZE + 2 * TOP_SPEED + span) / NODE)  # nodes either way, with some to spare
    seen = slice(max(int(places[0]) - sight, 0), int(places[-1]) + sight)
    nodes = np.array([*line.points[seen].T, line.headings[seen]]).T
    places = blur(places - seen.start, _PLACE_BLUR)
    here, ends = b_spline(nodes, places), np.array([[-0.5], [0.5]]) * span
    # Each girdle takes the line's heading at its own place, so hips follow the shoulders' track.
    turns = lookup(nodes[:, 2], places + ends / NODE) - here[:, 2]
    rows = _RouteRow(np.empty((len(places), _RouteRow.width)))
    _carry(here, blur(saturate(turns, half_bend).T, _BEND_BLUR), span, rows.values)
    rows.gaze = lookup(nodes[:, 2], places + (_GAZE + _GAZE_TIME * rows.speed) / NODE)
    rows.acceleration.values[:] = blur(rows.acceleration.values, _ACCELERATION_BLUR)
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
        # The hips' columns hold the middle's velocity until the acceleration has been found.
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


@strided("covered")
def _add_up(velocities: Floats, covered: Floats) -> None:
    hind = front = 0.0
    for tick in range(len(velocities)):
        hind += math.hypot(velocities[tick, HIND, 0], velocities[tick, HIND, 1])
        front += math.hypot(velocities[tick, FRONT, 0], velocities[tick, FRONT, 1])
        covered[HIND, tick], covered[FRONT, tick] = hind * TICK, front * TICK
