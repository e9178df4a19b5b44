"""Place jumps on a line: those that the ground demands, then those that the user asked for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.compiling import strided
from purrform.geometry.scalar import clipped, eased, tanh
from purrform.locomotion.chunks import NODE
from purrform.locomotion.routing.ballistics import RISES, ROOM, RUN_OUT, SPEEDS, TWIST, Leap, launch
from purrform.locomotion.routing.crossings import find_crossings, leap_across
from purrform.locomotion.routing.line import Line
from purrform.stage.terrain import Terrain

HIGHEST = 4.3  # the highest edge that can be jumped
_END_ROOM = 0.5  # least distance between a flight and an end of the line
_LEEWAY = 4.0  # how far a jump may move to find room
_SHIFTS = sorted(np.arange(-_LEEWAY, _LEEWAY + 0.1, 0.25).tolist(), key=abs)
# The wand is at rest if it has been within this many nodes for some beats, and stays for more.
_SPOT, _RESTING = round(0.5 / NODE), (3.0, 8.0)
_HOP_RATE = 1.5  # nominal speed over the nodes of a jump on the spot, which sets its tilt


@dataclass(frozen=True)
class Wish:
    """A jump that the user asked for, highest as the wand passes `time`."""

    time: float
    rise: float
    length: float | None = None


@dataclass(frozen=True)
class Placed:
    line: Line  # with room made for the leaps, and straight under them
    leaps: tuple[Leap, ...]
    dropped: tuple[Wish, ...]  # found no straight room
    too_high: tuple[float, ...]  # the wand's time at each edge that cannot be jumped


def place(line: Line, terrain: Terrain, wishes: Sequence[Wish]) -> Placed:
    line, hops, wishes = _on_the_spot(line, wishes)
    crossings = find_crossings(terrain.height(line.points))
    too_high = [float(line.times[c.first]) for c in crossings if np.ptp(c.heights) > HIGHEST]
    waiting = sorted(wishes, key=lambda wish: wish.time)
    leaps: list[Leap] = []
    for crossing, following in zip(crossings, [*crossings[1:], None], strict=False):
        # A W made near an edge is meant for that edge.
        near, far = crossing.near - _LEEWAY, crossing.far + _LEEWAY
        meant = [wish for wish in waiting if near < line.reached(wish.time) < far]
        waiting = [wish for wish in waiting if wish not in meant]
        rise = max((wish.rise for wish in meant), default=0.0)
        floor = leaps[-1].end + ROOM if leaps else 0.0
        roof = following.near - 2 * ROOM if following else math.inf
        leaps.append(leap_across(line, terrain, crossing, rise, (floor, roof)))
    leaps, dropped = [*leaps, *hops], []
    for wish in waiting:
        leap = _wished(line, terrain, wish, leaps)
        if leap is None:
            dropped.append(wish)
        else:
            leaps.append(leap)
    line = _straightened(line, [leap for leap in leaps if leap not in hops])
    return Placed(
        line, tuple(sorted(leaps, key=lambda x: x.start)), tuple(dropped), tuple(too_high)
    )


def _on_the_spot(line: Line, wishes: Sequence[Wish]) -> tuple[Line, list[Leap], list[Wish]]:
    """Jump straight up wherever the wand is at rest. Gives those leaps, and the other wishes."""
    hops, others = [], []
    for wish in sorted(wishes, key=lambda wish: wish.time):
        node = max(min(int(line.times.searchsorted(wish.time)), len(line.times) - 1), 1)
        since = wish.time - line.times[max(node - _SPOT, 0)]
        until = line.times[node + _SPOT] - wish.time if node + _SPOT < len(line.times) else math.inf
        resting = (node <= _SPOT or since > _RESTING[0]) and until > _RESTING[1]
        if wish.length is not None or not (resting or line.idle[node]):
            others.append(wish)
            continue
        while node < len(line.times) - 1 and line.idle[node]:
            node += 1  # a jump that is still under way finishes first
        rise, lead = clipped(wish.rise, *RISES), RUN_OUT * _HOP_RATE + 0.5
        hop = launch((node - 1) * NODE + lead, _HOP_RATE, rise, 0.0)
        count = math.ceil((hop.zone[1] + 1.0) / NODE) - node
        half = count * NODE / _HOP_RATE / 2
        ends = np.clip([wish.time - half, wish.time + half], *line.times[node - 1 : node + 1])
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


def _wished(line: Line, terrain: Terrain, wish: Wish, others: Sequence[Leap]) -> Leap | None:
    """The jump nearest to a wish, in place and then in length, that has straight, free room."""
    middle, rise = line.reached(wish.time), clipped(wish.rise, *RISES)
    speed = line.wand_speed(middle)
    if wish.length is not None:
        for _ in range(3):
            speed = wish.length / launch(0, speed, rise, 0).duration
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


def _straightened(line: Line, leaps: Sequence[Leap]) -> Line:
    """Make each flight straight in plan, as a thrown body's is, and face the body along it."""
    points, headings = line.points.copy(), line.headings.copy()
    for leap in leaps:
        near, far = leap.zone[0] - 1, leap.zone[1] + 1
        nodes = slice(max(0, int(near / NODE)), min(len(points), int(far / NODE)))
        marks = np.array([near, leap.start, leap.end, far]) - nodes.start * NODE
        _straighten(points[nodes], headings[nodes], marks, line.at(leap.start, leap.end))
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
        headings[node] += share * tanh(facing - headings[node])
