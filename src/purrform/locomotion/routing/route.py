"""The route: where the trunk is over the ground at each tick, before any gait moves it."""

import math
from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.compiling import strided
from purrform.geometry.curves import ahead, b_spline, lengths, lookup, turned
from purrform.geometry.filters import saturate, smooth
from purrform.geometry.scalar import hypot
from purrform.locomotion.changes import Earlier
from purrform.locomotion.chunks import BEAT, NODE, TICK, in_chunks, split_long
from purrform.locomotion.manner import Manner
from purrform.locomotion.repertoire import TOP_SPEED
from purrform.locomotion.routing.line import Line
from purrform.locomotion.routing.pace import Pace

HIND, FRONT = 0, 1  # the order of every per-girdle array; a leg's girdle is its index modulo 2
MARGIN = 6 * BEAT  # ticks
_HALF_BEND = 0.75  # most radians between a girdle's heading and the middle's
_GAZE = 1.7  # how far along the line the head looks, when slow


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
    style: Floats  # (ticks, 4): see `manner`
    forced: Ints  # the gait that the user asked for, or -1
    stands: Floats  # (stands, 2), arrival and departure
    seams: Ints
    rows: Floats  # the table that those from `middle` to `girdle_velocities` are columns of

    @property
    def duration(self) -> float:
        return (len(self.speed) - 1) * TICK


def lay_route(
    line: Line,
    pace: Pace,
    manner: Manner,
    span: float,
    give: float,
    earlier: Earlier[Floats] | None = None,
) -> Route:
    """Carry a trunk, `span` long between its girdles, along a timed line.

    `give` is how far it bends, beside a cat's.
    """
    seams = split_long(pace.seams, 200 * BEAT)
    rows = in_chunks(lambda w: _chunk(line, pace.places[w], span, give), seams, MARGIN, earlier)
    style = np.broadcast_to(manner.sliders[0], (len(rows), 4))
    if (manner.sliders != manner.sliders[0]).any():
        styles = manner.style(pace.wand_times)
        style = in_chunks(lambda window: smooth(styles[window], 1.5 * BEAT), seams, 7 * BEAT)
    velocities, travel = rows[:, 13:17].reshape(-1, 2, 2), np.empty((2, len(rows)))
    _add_up(velocities, travel)
    return Route(
        middle=rows[:, 0:2],
        heading=rows[:, 2],
        gaze=rows[:, 3],
        speed=rows[:, 4],
        acceleration=rows[:, 5:7],
        girdles=rows[:, 7:11].reshape(-1, 2, 2),
        girdle_headings=rows[:, 11:13],
        girdle_velocities=velocities,
        travel=travel.T,
        style=style,
        forced=manner.forced(pace.wand_times),
        stands=pace.stands,
        seams=seams,
        rows=rows,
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
    nodes = np.column_stack([line.points[seen], line.headings[seen]])
    places = smooth(places - seen.start, 0.3 * BEAT)
    here = b_spline(nodes, places)
    middle, heading = here[:, :2], here[:, 2]

    def heading_at(distance: float | Floats) -> Floats:
        return lookup(nodes[:, 2], places + distance / NODE)

    # Each girdle takes the line's heading at its own place, so hips follow the shoulders' track.
    ends = np.array([-0.5, 0.5]) * span
    turns = np.column_stack([heading_at(end) - heading for end in ends])
    bends = smooth(saturate(turns, give * _HALF_BEND), 0.25 * BEAT)
    headings = heading[:, None] + bends
    girdles = middle[:, None] + ends[:, None] * ahead(heading[:, None] + bends / 2)

    velocity = np.gradient(middle, TICK, axis=0)
    speed = lengths(velocity)
    acceleration = smooth(turned(np.gradient(velocity, TICK, axis=0), -heading), 0.7 * BEAT)
    velocities = turned(np.gradient(girdles, TICK, axis=0), -headings)
    gaze = heading_at(_GAZE + 1.2 * speed)
    return np.column_stack([
        middle, heading, gaze, speed, acceleration,
        girdles.reshape(-1, 4), headings, velocities.reshape(-1, 4),
    ])  # fmt: skip
