"""Root motion: where the trunk is over the ground at each tick, before any gait moves it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from purrform.body.bulk import bulk_of
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import b_spline, lengths, lookup, rates
from purrform.geometry.filters import saturate
from purrform.geometry.vec_quat import PlanVector, sincos
from purrform.locomotion.chunks import NODE, TICK, TICKS_PER_UNIT, blur, in_chunks, split_long
from purrform.locomotion.drift import Drift
from purrform.locomotion.trajectory.clearance import stoop_of
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.relief import Relief, relief_of
from purrform.locomotion.trajectory.requests import Sliders, StyleTrack
from purrform.locomotion.trajectory.timing import SpeedProfile
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import kernel, lanes
from purrform.species.schema import TOP_SPEED

_LONGEST_CHUNK, _MARGIN, _STYLE_MARGIN = (TICKS_PER_UNIT * units for units in (200, 6, 7))  # ticks
_BATCH = 8  # chunks, whose rows still fit in the processor's cache
_PLACE_BLUR, _BEND_BLUR, _ACCELERATION_BLUR, _STYLE_BLUR = 0.3, 0.25, 0.7, 1.5  # time units
_WAY_BLUR = 0.6  # time units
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
    drift: Drift
    relief: Relief  # its grade is uphill in the way that the animal faces
    level: Floats  # of the line under the middle
    girdle_levels: Floats  # (ticks, 2), of the line under the hips and the shoulders

    @property
    def duration(self) -> float:
        return (len(self.speed) - 1) * TICK


def lay_route(
    body: BodyModel,
    line: Line,
    timing: SpeedProfile,
    style_track: StyleTrack,
    arcs: Sequence[JumpArc],
) -> Route:
    """Carry the trunk along a timed line."""
    bend = bulk_of(body).bend
    seams = split_long(timing.seams, _LONGEST_CHUNK)
    forced = style_track.forced(timing.wand_times)
    ways = np.array([*(-1.0 if gait.backwards else 1.0 for gait in body.gaits), 1.0])[forced]
    rows = in_chunks(
        lambda w: _chunk(line, timing.places[w], ways[w], body.span, bend), batched(seams), _MARGIN
    )
    style = np.broadcast_to(style_track.sliders[0], (len(rows), Sliders.width))
    if (style_track.sliders != style_track.sliders[0]).any():
        styles = style_track.style(timing.wand_times)
        style = in_chunks(lambda w: blur(styles[w], _STYLE_BLUR), seams, _STYLE_MARGIN)
    if line.ducking.any():
        style = style.copy()
        stoop = lookup(stoop_of(bulk_of(body), line.ducking), timing.places)
        Sliders(style).crouch += stoop * (1 - Sliders(style).crouch)
    table, levels = _RouteRow(rows), _levels(line, timing.places, ways * body.span / 2)
    return Route(
        middle=table.middle.values,
        heading=table.heading,
        gaze=table.gaze,
        speed=table.speed,
        acceleration=table.acceleration.values,
        girdles=table.girdles.values,
        girdle_headings=table.girdle_headings,
        girdle_velocities=table.velocities.values,
        covered=(TICK * lengths(table.velocities.values)).T.cumsum(axis=1).T,
        style=Sliders(style),
        forced=forced,
        stands=timing.stands,
        seams=seams,
        drift=Drift(body.species.drift, seams),
        relief=_relief(line, arcs, timing.places, ways),
        level=levels[:, 1],
        girdle_levels=levels[:, ::2],
    )


def batched(seams: Ints) -> Ints:
    """Fewer seams, for a filter whose result does not depend on them. It saves many small steps."""
    return np.append(seams[:-1:_BATCH], seams[-1])


def _levels(line: Line, places: Floats, half_spans: Floats) -> Floats:
    """The line's levels under the hips, the middle and the shoulders, (ticks, 3)."""
    if not line.levels.any():
        return np.broadcast_to(0.0, (len(places), 3))
    nodes = np.rint(places + np.outer([-1, 0, 1], half_spans / NODE)).astype(int)
    return np.asarray(line.levels.take(nodes, mode="clip").T)


def _relief(line: Line, arcs: Sequence[JumpArc], places: Floats, ways: Floats) -> Relief:
    if not np.ptp(line.levels):
        return Relief(np.broadcast_to(0.0, (len(places), Relief.width)))
    relief = Relief(lookup(relief_of(line.levels, arcs).values, places))
    relief.grade *= blur(ways, _WAY_BLUR) if ways.min() < 0 else 1.0
    return relief


def _chunk(line: Line, places: Floats, ways: Floats, span: float, half_bend: float) -> Floats:
    """`ways` is 1 where the head leads along the line, and -1 where the tail does."""
    ways = blur(ways, _WAY_BLUR) if ways.min() < 0 else ways
    sight = math.ceil((_GAZE + 2 * TOP_SPEED + span) / NODE)  # nodes either way, with some to spare
    seen = slice(max(int(places[0]) - sight, 0), int(places[-1]) + sight)
    nodes = np.array([*line.points[seen].T, line.headings[seen]]).T
    places, rows = blur(places - seen.start, _PLACE_BLUR), _RouteRow.zeros(len(places))
    middle, heading, acceleration = rows.middle.values, rows.heading, rows.acceleration.values
    middle[:, 0], middle[:, 1], heading[:] = b_spline(nodes, places).T
    velocity = rates(middle, TICK)
    rows.speed = speed = lengths(velocity)
    _own_rates(velocity.T, heading, acceleration.T)
    acceleration[:] = blur(acceleration, _ACCELERATION_BLUR)
    # Each girdle takes the line's heading at its own place, so hips follow the shoulders' track.
    reach, gaze = ways * (span / 2 / NODE), np.maximum(ways, 0) * (_GAZE + _GAZE_TIME * speed)
    headings = lookup(nodes[:, 2], places + np.array([-reach, reach, gaze / NODE]))
    rows.gaze = headings[2]
    bends = blur(saturate(headings[:2] - heading, half_bend).T, _BEND_BLUR)
    points, turns, velocities = rows.girdles.values, rows.girdle_headings, rows.velocities.values
    turns[:] = bends + heading[:, None]
    for girdle, arm in enumerate((-span / 2, span / 2)):
        _place_girdle(middle.T, heading, turns[:, girdle], arm, points[:, girdle].T)
        _own_rates(points[:, girdle].T, turns[:, girdle], velocities[:, girdle].T)
    return rows.values


@kernel
def _place_girdle(middle: Floats, heading: Floats, own: Floats, arm: float, places: Floats) -> None:
    """Its `arm` from the middle is the chord of the bend. Plan vectors are (2, ticks)."""
    for tick in lanes(len(heading)):
        sin, cos = sincos((heading[tick] + own[tick]) / 2)
        places[0, tick], places[1, tick] = middle[0, tick] + arm * sin, middle[1, tick] + arm * cos


@kernel
def _own_rates(vectors: Floats, headings: Floats, found: Floats) -> None:
    """How fast plan vectors (2, ticks) change, to the left and forward of their headings."""
    for axis in range(2):
        own, inner = vectors[axis], found[axis, 1:-1]
        for tick in lanes(len(inner)):
            inner[tick] = (own[tick + 2] - own[tick]) * (0.5 / TICK)
        found[axis, 0], found[axis, -1] = (own[1] - own[0]) / TICK, (own[-1] - own[-2]) / TICK
    xs, zs = found[0], found[1]
    for tick in lanes(len(headings)):
        x, z, (sin, cos) = xs[tick], zs[tick], sincos(headings[tick])
        xs[tick], zs[tick] = x * cos - z * sin, z * cos + x * sin
