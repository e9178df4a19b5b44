"""Place jumps on a line: those that the ground demands, then those that the user asked for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import turned
from purrform.geometry.vec_quat import clipped, eased
from purrform.locomotion.chunks import NODE
from purrform.locomotion.trajectory.avoidance import STEP_UP
from purrform.locomotion.trajectory.jump_arc import (
    RISES,
    ROOM,
    RUN_OUT,
    SPEEDS,
    TWIST,
    JumpArc,
    launch,
)
from purrform.locomotion.trajectory.path_filter import Line
from purrform.runtime.jit import strided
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
) -> JumpArc:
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
) -> JumpArc:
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
        arc = replace(
            launch(start, (end - start) / free.duration, apex, takeoff - landing), end=end
        )
        if arc.speed <= max(1.15 * speed, 1.5) and _clears(line, terrain, arc):
            break
    return arc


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


def _clears(line: Line, terrain: Terrain, arc: JumpArc) -> bool:
    """Whether both ends of the body pass over the ground with their legs no more than tucked."""
    u, (up, down) = np.linspace(0.15, 1.0, 18), arc.tilts
    start, end = line.at(arc.start, arc.end)
    along, time = u * math.dist(start, end), u * arc.duration
    middle = terrain.height(start) + 0.5 * math.sin(up) + arc.climb * time - time**2 / 2
    rise = 0.5 * np.sin(up - (up + down) * u)
    return all(
        (
            _highest(terrain, start, end, along + ahead) <= middle + np.sign(ahead) * rise + _TUCK
        ).all()
        for ahead in (-1.15, -0.5, 0.5, 1.1)
    )


HIGHEST = 4.3  # the highest edge that can be jumped
_END_ROOM = 0.5  # least distance between a flight and an end of the line
_LEEWAY = 4.0  # how far a jump may move to find room
_SHIFTS = sorted(np.arange(-_LEEWAY, _LEEWAY + 0.1, 0.25).tolist(), key=abs)
# The wand is at rest if it has been within this many nodes for some beats, and stays for more.
_SPOT, _RESTING = round(0.5 / NODE), (3.0, 8.0)
_HOP_RATE = 1.5  # nominal speed over the nodes of a jump on the spot, which sets its tilt


@dataclass(frozen=True)
class JumpRequest:
    """A jump that the user asked for, highest as the wand passes `time`."""

    time: float
    rise: float
    length: float | None = None


@dataclass(frozen=True)
class Placed:
    line: Line  # with room made for the leaps, and straight under them
    jump_arcs: tuple[JumpArc, ...]
    dropped: tuple[JumpRequest, ...]  # found no straight room
    too_high: tuple[float, ...]  # the wand's time at each edge that cannot be jumped


def place(line: Line, terrain: Terrain, jump_requests: Sequence[JumpRequest]) -> Placed:
    line, hops, jump_requests = _on_the_spot(line, jump_requests)
    crossings = find_crossings(terrain.height(line.points))
    too_high = [float(line.times[c.first]) for c in crossings if np.ptp(c.heights) > HIGHEST]
    waiting = sorted(jump_requests, key=lambda request: request.time)
    jump_arcs: list[JumpArc] = []
    for crossing, following in zip(crossings, [*crossings[1:], None], strict=False):
        # A W made near an edge is meant for that edge.
        near, far = crossing.near - _LEEWAY, crossing.far + _LEEWAY
        meant = [request for request in waiting if near < line.reached(request.time) < far]
        waiting = [request for request in waiting if request not in meant]
        rise = max((request.rise for request in meant), default=0.0)
        floor = jump_arcs[-1].end + ROOM if jump_arcs else 0.0
        roof = following.near - 2 * ROOM if following else math.inf
        jump_arcs.append(leap_across(line, terrain, crossing, rise, (floor, roof)))
    jump_arcs, dropped = [*jump_arcs, *hops], []
    for request in waiting:
        arc = _wished(line, terrain, request, jump_arcs)
        if arc is None:
            dropped.append(request)
        else:
            jump_arcs.append(arc)
    line = _straightened(line, [arc for arc in jump_arcs if arc not in hops])
    return Placed(
        line, tuple(sorted(jump_arcs, key=lambda x: x.start)), tuple(dropped), tuple(too_high)
    )


def _on_the_spot(
    line: Line, jump_requests: Sequence[JumpRequest]
) -> tuple[Line, list[JumpArc], list[JumpRequest]]:
    """Jump straight up wherever the wand is at rest. Gives those leaps, and the other wishes."""
    hops, others = [], []
    for request in sorted(jump_requests, key=lambda request: request.time):
        node = max(min(int(line.times.searchsorted(request.time)), len(line.times) - 1), 1)
        since = request.time - line.times[max(node - _SPOT, 0)]
        until = (
            line.times[node + _SPOT] - request.time if node + _SPOT < len(line.times) else math.inf
        )
        resting = (node <= _SPOT or since > _RESTING[0]) and until > _RESTING[1]
        if request.length is not None or not (resting or line.idle[node]):
            others.append(request)
            continue
        while node < len(line.times) - 1 and line.idle[node]:
            node += 1  # a jump that is still under way finishes first
        rise, lead = clipped(request.rise, *RISES), RUN_OUT * _HOP_RATE + 0.5
        hop = launch((node - 1) * NODE + lead, _HOP_RATE, rise, 0.0)
        count = math.ceil((hop.zone[1] + 1.0) / NODE) - node
        half = count * NODE / _HOP_RATE / 2
        ends = np.clip([request.time - half, request.time + half], *line.times[node - 1 : node + 1])
        rows = np.insert(np.arange(len(line.times)), node, np.full(count, node - 1))
        line = Line(
            line.points[rows],
            line.headings[rows],
            np.insert(line.times, node, np.linspace(ends[0], ends[1], count)),
            np.insert(line.idle, node, np.ones(count, bool)),
            line.seams + count * (line.seams >= node),
        )
        hops.append(hop)
    return line, hops, others


def _wished(
    line: Line, terrain: Terrain, request: JumpRequest, others: Sequence[JumpArc]
) -> JumpArc | None:
    """The jump nearest to a wish, in place and then in length, that has straight, free room."""
    middle, rise = line.reached(request.time), clipped(request.rise, *RISES)
    speed = line.wand_speed(middle)
    if request.length is not None:
        for _ in range(3):
            speed = request.length / launch(0, speed, rise, 0).duration
    close = [other.zone for other in others if abs(other.start - middle) < 50]
    for share in (1.0, 0.7, 0.45, 0.25):
        slower = max(share * min(speed, SPEEDS[1]), SPEEDS[0])
        length = launch(0, slower, rise, 0).end
        for shift in _SHIFTS:
            start = middle + shift - length / 2
            near, far = start - RUN_OUT * slower, start + length + RUN_OUT * slower
            inside = min(near, line.length - far) >= _END_ROOM + 0.3 * slower**2
            free = all(near > end + ROOM or far < begin - ROOM for begin, end in close)
            if inside and free and line.turn(near - 0.6 * slower, far + 0.8 * slower) < TWIST:
                before, after = terrain.height(line.at(start, start + length)).tolist()
                return launch(start, slower, rise + max(0.0, after - before), before - after)
    return None


def _straightened(line: Line, jump_arcs: Sequence[JumpArc]) -> Line:
    """Make each flight straight in plan, as a thrown body's is, and face the body along it."""
    points, headings = line.points.copy(), line.headings.copy()
    for arc in jump_arcs:
        near, far = arc.zone[0] - 1, arc.zone[1] + 1
        nodes = slice(max(0, int(near / NODE)), min(len(points), int(far / NODE)))
        marks = np.array([near, arc.start, arc.end, far]) - nodes.start * NODE
        _straighten(points[nodes], headings[nodes], marks, line.at(arc.start, arc.end))
    return replace(line, points=points, headings=headings)


@strided("points", "headings")
def _straighten(points: Floats, headings: Floats, marks: Floats, ends: Floats) -> None:
    """Lay the nodes between the middle two of four distances on a chord, and ease into it."""
    near, start, end, far = marks[0], marks[1], marks[2], marks[3]
    x, z = ends[1, 0] - ends[0, 0], ends[1, 1] - ends[0, 1]
    facing = math.atan2(x, z)
    facing -= math.tau * np.rint((facing - headings[len(headings) // 2]) / math.tau)
    for node in range(len(points)):
        share = eased(node * NODE, near, start) * eased(node * NODE, far, end)
        flown = (node * NODE - start) / (end - start)
        points[node, 0] += share * (ends[0, 0] + flown * x - points[node, 0])
        points[node, 1] += share * (ends[0, 1] + flown * z - points[node, 1])
        headings[node] += share * math.tanh(facing - headings[node])
