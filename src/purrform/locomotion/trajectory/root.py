"""Root motion: where the trunk is over the ground at each tick, before any gait moves it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from purrform.body.bulk import bulk_of
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import b_spline, lengths, lookup, rates, sines_and_cosines
from purrform.geometry.filters import saturate
from purrform.geometry.vec_quat import PlanVector
from purrform.locomotion.chunks import NODE, TICK, TICKS_PER_UNIT, blur, in_chunks, split_long
from purrform.locomotion.drift import Drift
from purrform.locomotion.trajectory.clearance import stoop_of
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.relief import Relief, relief_of
from purrform.locomotion.trajectory.requests import Sliders, StyleTrack
from purrform.locomotion.trajectory.timing import SpeedProfile
from purrform.runtime.channels import Channel, Channels
from purrform.species.schema import TOP_SPEED

_LONGEST_CHUNK, _MARGIN, _STYLE_MARGIN = (TICKS_PER_UNIT * units for units in (200, 6, 7))  # ticks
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
        lambda w: _chunk(line, timing.places[w], ways[w], body.span, bend), seams, _MARGIN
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
    rows.middle.x, rows.middle.z, rows.heading = b_spline(nodes, places).T
    velocity, ends = rates(rows.middle.values, TICK), np.array([[-0.5], [0.5]]) * span
    rows.speed = lengths(velocity)
    rows.gaze = lookup(
        nodes[:, 2], places + ways.clip(0) * (_GAZE + _GAZE_TIME * rows.speed) / NODE
    )
    rows.acceleration.values[:] = blur(_own_rates(velocity, rows.heading), _ACCELERATION_BLUR)
    # Each girdle takes the line's heading at its own place, so hips follow the shoulders' track.
    turns = lookup(nodes[:, 2], places + ways * ends / NODE) - rows.heading
    bends = blur(saturate(turns, half_bend).T, _BEND_BLUR).T
    arms = ends * sines_and_cosines(rows.heading + bends / 2)
    rows.girdles.values[:] = (rows.middle.values.T[:, None] + arms).T
    rows.girdle_headings = (rows.heading + bends).T
    rows.velocities.values[:] = _own_rates(rows.girdles.values, rows.girdle_headings)
    return rows.values


def _own_rates(vectors: Floats, headings: Floats) -> Floats:
    """How fast plan vectors (ticks, ..., 2) change, to the left and forward of their headings."""
    (x, z), (sin, cos) = rates(vectors, TICK).T, sines_and_cosines(headings.T)
    return np.array([x * cos - z * sin, z * cos + x * sin]).T
