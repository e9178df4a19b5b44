"""Place jumps on a line: those asked for, and those that the ground demands."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lookup
from purrform.geometry.filters import ease
from purrform.locomotion.chunks import NODE, in_chunks
from purrform.locomotion.edges import STEP_UP, Ground
from purrform.locomotion.line import Line

HIGHEST = 5.0  # the highest edge that can be jumped
RISES = (0.62, 3.4)  # least and most that a jump on the level lifts the trunk
RUN_OUT = 0.7  # beats before and after a flight that share its speed and direction
_SPEEDS = (0.35, 3.0)
_ROOM = 1.6  # least distance between two flights
_END_ROOM = 0.5  # least distance between a flight and an end of the line
_LEDGE = 3.0  # edges closer together than this are cleared in one jump
_TUCK = 0.3  # how much nearer the ground than when standing a girdle may fly
_TWIST = 0.7  # most radians turned in the air


@dataclass(frozen=True)
class Wish:
    """A jump that the user asked for, highest as the wand passes `time`."""

    time: float
    rise: float
    length: float | None = None


@dataclass(frozen=True)
class Leap:
    """A ballistic flight between two distances along a line."""

    start: float
    end: float
    duration: float
    climb: float  # upward speed on leaving
    tilts: tuple[float, float]  # radians nose up on leaving, and nose down on landing

    @property
    def speed(self) -> float:
        return (self.end - self.start) / self.duration

    @property
    def zone(self) -> tuple[float, float]:
        """The distances between which speed and direction are fixed."""
        return self.start - RUN_OUT * self.speed, self.end + RUN_OUT * self.speed


@dataclass(frozen=True)
class Placed:
    leaps: tuple[Leap, ...]
    dropped: tuple[Wish, ...]  # found no straight room
    too_high: tuple[float, ...]  # the wand's time at each edge that cannot be jumped


def place(line: Line, ground: Ground, wishes: Sequence[Wish]) -> Placed:
    heights = in_chunks(lambda window: ground(line.points[window]), line.seams, 0)
    crossings = list(_crossings(heights))
    too_high = [
        float(line.times[first])
        for first, last in crossings
        if np.ptp(heights[first : last + 1]) > HIGHEST
    ]
    waiting = sorted(wishes, key=lambda wish: wish.time)
    leaps: list[Leap] = []
    for index, (first, last) in enumerate(crossings):
        # A W made near an edge is meant for that edge.
        near = [w for w in waiting if first * NODE - 4 < _where(line, w) < last * NODE + 4]
        waiting = [w for w in waiting if w not in near]
        rise = max((wish.rise for wish in near), default=0.0)
        floor = leaps[-1].end + _ROOM if leaps else 0.0
        roof = crossings[index + 1][0] * NODE - _LEDGE if index + 1 < len(crossings) else math.inf
        leaps.append(_over_edges(line, heights, (first, last), rise, (floor, roof)))
    dropped = []
    for wish in waiting:
        leap = _wished(line, heights, wish, leaps)
        if leap is None:
            dropped.append(wish)
        else:
            leaps.append(leap)
    return Placed(tuple(sorted(leaps, key=lambda x: x.start)), tuple(dropped), tuple(too_high))


def straighten(line: Line, leaps: Sequence[Leap]) -> Line:
    """Make each flight straight in plan, as a thrown body's is."""
    points = line.points.copy()
    for leap in leaps:
        near, far = leap.zone
        nodes = np.arange(max(0, int((near - 2) / NODE)), min(len(points), int((far + 2) / NODE)))
        along = nodes * NODE
        start, end = lookup(line.points, np.array([leap.start, leap.end]) / NODE)
        chord = start + np.outer((along - leap.start) / (leap.end - leap.start), end - start)
        share = ease(along, near - 2, leap.start) * ease(along, far + 2, leap.end)
        points[nodes] += share[:, None] * (chord - points[nodes])
    return replace(line, points=points)


def _crossings(heights: Floats) -> Iterator[tuple[int, int]]:
    """The node before and the node after each group of edges."""
    edges = np.flatnonzero(np.abs(np.diff(heights)) > STEP_UP)
    for group in np.split(edges, np.flatnonzero(np.diff(edges) * NODE > _LEDGE) + 1):
        if len(group):
            yield int(group[0]), int(group[-1]) + 1


def _where(line: Line, wish: Wish) -> float:
    return float(min(np.searchsorted(line.times, wish.time), len(line.times) - 1)) * NODE


def _wand_speed(line: Line, distance: float) -> float:
    nodes = np.clip(np.array([distance - 1.5, distance + 1.5]) / NODE, 0, len(line.times) - 1)
    before, after = lookup(line.times, nodes)
    return float(np.clip((nodes[1] - nodes[0]) * NODE / max(after - before, 1e-6), *_SPEEDS))


def _flight(start: float, speed: float, apex: float, drop: float) -> Leap:
    """The leap whose trunk tops out `apex` above its standing height, and lands `drop` lower.

    A tilted trunk leaves and lands higher than it stands, and the tilt follows the flight's
    angle, so the two are settled together.
    """
    tilts = np.zeros(2)
    for _ in range(4):
        falls = np.array([apex, apex + drop]) - 0.5 * np.sin(tilts)
        climb, sink = speeds = np.sqrt(2 * np.maximum(falls, 0.06))
        tilts = np.minimum(0.62 * np.arctan2(speeds, max(speed, 0.8)), 0.75)
    duration = float(climb + sink)
    return Leap(start, start + speed * duration, duration, float(climb), (tilts[0], tilts[1]))


def _over_edges(
    line: Line, heights: Floats, nodes: tuple[int, int], rise: float, room: tuple[float, float]
) -> Leap:
    first, last = nodes
    over = heights[first : last + 1]
    up, down = float(over.max() - over[0]), float(over.max() - over[-1])
    # The body is long: it leaves well before a wall, and its hind paws must land past an edge.
    near = first * NODE - (1.25 + 0.45 * up if up > STEP_UP else -0.1)
    far = last * NODE + (1.55 + 0.12 * down if down > STEP_UP else 0.65)
    least = max(min(rise, RISES[1]), up + 0.5 if up > STEP_UP else 0.15)
    speed, total = _wand_speed(line, first * NODE), (len(heights) - 1) * NODE
    inset = min(0.1, total / 3)

    def attempt(apex: float) -> Leap:
        free = _flight(near, speed, apex, float(over[0] - over[-1]))
        spare = max(0.0, free.end - far)
        before = spare * free.climb / free.duration
        start = max(near - before, min(room[0], near), inset)
        end = max(min(far + spare - before, max(room[1], far), total - inset), start + NODE)
        takeoff, landing = lookup(heights, np.array([start, end]) / NODE)
        apex = max(apex + over[0] - takeoff, 0.15)
        return replace(
            _flight(start, (end - start) / free.duration, apex, takeoff - landing), end=end
        )

    # The lowest arc that clears the edges without a sudden dash.
    for apex in np.arange(least, least + 1.3, 0.1).tolist():
        leap = attempt(apex)
        if leap.speed <= max(1.15 * speed, 1.5) and _clears(leap, heights):
            break
    return leap


def _clears(leap: Leap, heights: Floats) -> bool:
    """Whether both ends of the body pass over the ground with their legs no more than tucked."""
    u, (up, down) = np.linspace(0.15, 0.9, 16), leap.tilts
    along, time = leap.start + u * (leap.end - leap.start), u * leap.duration
    level = heights[min(int(leap.start / NODE), len(heights) - 1)]
    middle = level + 0.5 * math.sin(up) + leap.climb * time - time**2 / 2
    rise = 0.5 * np.sin(up - (up + down) * u)
    ends = (
        (-1.15, middle - rise),
        (-0.5, middle - rise),
        (0.5, middle + rise),
        (1.1, middle + rise),
    )
    return all(
        (lookup(heights, (along + ahead) / NODE) <= height + _TUCK).all() for ahead, height in ends
    )


def _wished(line: Line, heights: Floats, wish: Wish, others: Sequence[Leap]) -> Leap | None:
    """The jump nearest to a wish, in place and then in length, that has straight, free room."""
    middle, rise = _where(line, wish), float(np.clip(wish.rise, *RISES))
    speed = _wand_speed(line, middle)
    if wish.length is not None:
        for _ in range(3):
            speed = float(np.clip(wish.length / _flight(0, speed, rise, 0).duration, *_SPEEDS))
    total = (len(heights) - 1) * NODE
    close = [other for other in others if abs(other.start - middle) < 50]
    shifts = sorted(np.arange(-4, 4.1, 0.25).tolist(), key=abs)
    for share in (1.0, 0.7, 0.45, 0.25):
        slower = max(share * speed, _SPEEDS[0])
        length = _flight(0, slower, rise, 0).end
        for shift in shifts:
            start = middle + shift - length / 2
            near, far = start - RUN_OUT * slower, start + length + RUN_OUT * slower
            if near < _END_ROOM or far > total - _END_ROOM:
                continue
            if any(near < x.zone[1] + _ROOM and far > x.zone[0] - _ROOM for x in close):
                continue
            if np.ptp(line.headings[int(near / NODE) : int(far / NODE) + 1]) < _TWIST:
                before, after = lookup(heights, np.array([start, start + length]) / NODE)
                return _flight(start, slower, rise + max(0.0, after - before), before - after)
    return None
