"""Jump placement: the jumps that the ground demands, then those that the user asked for."""

import math
from bisect import bisect, insort
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lookup, turned
from purrform.geometry.vec_quat import clipped, eased
from purrform.locomotion.chunks import NODE
from purrform.locomotion.trajectory.avoidance import STEP_UP
from purrform.locomotion.trajectory.jump_arc import LEDGE, RUN_OUT, JumpArc, launch, rises
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.relief import in_flights
from purrform.locomotion.trajectory.stops import CLEAR
from purrform.runtime.jit import strided
from purrform.species.schema import Jumping
from purrform.stage.terrain import Terrain

_TWIST = 0.7  # the most radians that the line may turn under a jump
_SPEEDS = (0.35, 2.8)  # the least and greatest, over the ground
_SLOWER = (1.0, 0.7, 0.45, 0.25)  # shares of the wand's speed that a request tries in turn
_CAREFUL, _SLOWING = 0.8, 0.85  # a cramped crossing slows towards this speed, by this factor a try
_DASH, _EASY = 1.15, 1.5  # a crossing may be this factor faster than the approach, or at this speed
_RUN_UP = 0.3  # times its squared speed: the distance that a jump needs from an end of the line
_HARD = 0.55  # g: braking to a stop after a jump, and speeding up for one
_KERB, _HOPPING = 0.8, 0.9  # a lone edge is stepped up to this share of a stair, below this speed
_HOP_SPEED = 1.5  # the nominal speed over the nodes of a jump on the spot, which sets its tilt
# Time units at a jump's speed: of straight and of free line around a crossing; of straight line
# before and after a request's zone.
_STRAIGHT_RUN, _FREE_RUN, _STRAIGHT_BEFORE, _STRAIGHT_AFTER = 1.6, 1.2, 0.6, 0.8
# The wand rests if it has been within so many nodes for the first time, and stays for the second.
_SPOT, _RESTING = round(0.5 / NODE), (3.0, 8.0)
# The rest are hip heights.
_DITCH = 4.8  # a hollow narrower than this is cleared in one jump
_HIGHEST_KERB = 0.8
_TREAD = 1.0  # the narrowest top or hollow that is stepped on or into
_SEAT = 1.6  # the narrowest top that is landed on, if the animal is to stop there
_APART, _END_GAP, _INSET = 1.6, 0.5, 0.1  # between flights; to the line's end, if asked and if not
_LEEWAY, _NEIGHBOURS = 4.0, 50  # how far a jump may move to find space, and others can matter
_SHIFTS = sorted(np.arange(-_LEEWAY, _LEEWAY + 0.1, 0.25).tolist(), key=abs)
_HEADROOM, _OVERHANG = 1.8, 1.0  # that a jump needs over its rise, and so far beyond its ends
_NUDGE = 0.5  # a jump is shortened rather than moved by more than this
_HOP_BEFORE, _HOP_AFTER, _STRAIGHTENING = 0.5, 1.0, 1  # beyond a zone: idle nodes; the line eases
_LOWEST_APEX, _OVER_TOP, _APEX_RANGE, _APEX_STEP = 0.15, 0.5, 1.3, 0.1  # the apexes that are tried
_BEFORE_WALL, _AFTER_DROP = (1.25, 0.45), (1.6, 0.12)  # a distance, and more for each of height
_AFTER_TOP = 0.65  # from an edge that is jumped onto, to the landing
_NOSE, _RUMP, _WALL, _BACK_OFF = 0.35, 0.2, STEP_UP + 0.2, 0.15  # for a slanting approach
_TUCK = 0.3  # how much nearer the ground than when standing a girdle may fly
_WIDTH, _LENGTH = np.array([-0.28, 0.0, 0.28]), (-1.15, -0.5, 0.5, 1.1)  # probes under the body
_NO_STOPS, _ALL = np.empty(0), (-math.inf, math.inf)
_FLOWN = np.linspace(0.15, 1.0, 18)  # the shares of a flight at which those are tested


@dataclass(frozen=True)
class JumpRequest:
    """A jump that the user asked for, highest as the wand passes `time`."""

    time: float
    rise: float
    length: float | None = None  # 0 is straight up


@dataclass(frozen=True)
class Placed:
    line: Line  # with nodes added for jumps on the spot, and straight under the others
    jump_arcs: tuple[JumpArc, ...]
    made: tuple[JumpArc | None, ...]  # for each request, unless it cannot be made
    reaches: Floats  # (jumps, 2): the wand's times between which a stop bears on each


@dataclass(frozen=True, eq=False)
class _Crossing:
    """A group of edges that one jump clears."""

    first: int  # the node before the first edge
    heights: Floats  # of the ground, from there to the node after the last edge

    @property
    def near(self) -> float:
        return self.first * NODE

    @property
    def far(self) -> float:
        return (self.first + len(self.heights) - 1) * NODE


def place(
    line: Line,
    terrain: Terrain,
    ability: Jumping,
    requests: Sequence[JumpRequest],
    stops: Floats = _NO_STOPS,
    shown: tuple[float, float] = _ALL,
) -> Placed:
    """Jumps keep clear of the `stops`, which are rising wand times, and stay on their side of each.

    The ground counts only between the wand times `shown`.
    """
    made: list[JumpArc | None] = [None] * len(requests)
    requests = [replace(each, rise=clipped(each.rise, *rises(ability))) for each in requests]
    line, waiting = _on_the_spot(line, requests, made) if ability.rise else (line, [])
    hops, barriers = list(filter(None, made)), line.times.searchsorted(stops - 1e-9) * NODE
    seen = np.arange(len(line.times)).clip(*(line.times.searchsorted(shown) - (0, 1)))
    asked = np.array([line.reached(requests[index].time) for index in waiting])
    crossings = _find_crossings(line, line.levels[seen], barriers, ability, asked)
    if not ability.rise:
        return Placed(line, (), tuple(made), np.empty((0, 2)))

    def between_stops(distance: float) -> tuple[float, float]:
        after = int(barriers.searchsorted(distance, "right"))
        ahead = barriers[after] if after < len(barriers) else math.inf
        return float(barriers[after - 1] if after else -math.inf), float(ahead)

    # A jump that is asked for near an edge is meant for that edge, unless a stop lies between.
    meant: dict[int, list[int]] = {}
    fars, reaches = np.array([each.far + _LEEWAY for each in crossings]), []
    for index in waiting:
        middle = line.reached(requests[index].time)
        (low, high), number = between_stops(middle), int(fars.searchsorted(middle, "right"))
        near = crossings[number].near if number < len(crossings) else math.inf
        if near - _LEEWAY < middle and low < crossings[number].far and near < high:
            meant.setdefault(number, []).append(index)
            reaches.append((middle - _LEEWAY, middle + _LEEWAY))

    arcs: list[JumpArc] = []
    for number, crossing in enumerate(crossings):
        own = meant.get(number, [])
        rise = max((requests[index].rise for index in own), default=0.0)
        first = min(arcs[-1].end + _APART, line.length) if arcs else 0.0
        following = (
            crossings[number + 1].near - 2 * _APART if crossing is not crossings[-1] else None
        )
        last = line.length if following is None else max(following, 0.0)
        edge = (crossing.near + crossing.far) / 2
        least = max(rise, _easy_apex(crossing, ability))
        arc = _arc_across(line, terrain, crossing, least, (first, last), between_stops(edge))
        arcs.append(replace(arc, edge=edge))
        for index in own:
            made[index] = arcs[-1]
        reach = _reach(clipped(line.wand_speed(crossing.near), *_SPEEDS), max(rise, 1.0)) + _LEEWAY
        reaches.append((crossing.near - reach, crossing.far + reach))

    zones = sorted(arc.zone for arc in (*arcs, *hops))
    for index in (index for index in waiting if made[index] is None):
        request = requests[index]
        middle, speed = line.reached(request.time), _speed_of(line, request)
        close = zones[
            bisect(zones, (middle - _NEIGHBOURS,)) : bisect(zones, (middle + _NEIGHBOURS,))
        ]
        made[index] = found = _arc_for(line, request, close, between_stops(middle))
        is_near = found is not None and abs(found.middle - middle) <= _NUDGE + NODE
        reach = _reach(speed, request.rise) + (_NUDGE if is_near else _LEEWAY)
        reaches.append((middle - reach, middle + reach))
        if found:
            arcs.append(found)
            insort(zones, found.zone)
    in_order = tuple(sorted([*arcs, *hops], key=lambda arc: arc.start))
    ends = lookup(line.times, np.array(reaches).reshape(-1, 2) / NODE + (-1, 1))
    return Placed(_straightened(line, arcs), in_order, tuple(made), ends)


def _stopping(speed: float) -> float:
    """The distance that a jump needs between its zone and a stop."""
    return max(speed**2 / (2 * _HARD), CLEAR + NODE)


def _reach(speed: float, rise: float) -> float:
    """From the middle of a jump on the level to the nearest stop that leaves it as it is."""
    return launch(0, speed, rise, 0).end / 2 + RUN_OUT * speed + _stopping(speed)


def _on_the_spot(
    line: Line, requests: Sequence[JumpRequest], made: list[JumpArc | None]
) -> tuple[Line, list[int]]:
    """Jump straight up wherever the wand is at rest. Gives the numbers of the other requests."""
    others = []
    for index, request in sorted(enumerate(requests), key=lambda each: each[1].time):
        node = max(min(int(line.times.searchsorted(request.time)), len(line.times) - 1), 1)
        since, beyond = request.time - line.times[max(node - _SPOT, 0)], node + _SPOT
        until = line.times[beyond] - request.time if beyond < len(line.times) else math.inf
        resting = (node <= _SPOT or since > _RESTING[0]) and until > _RESTING[1]
        if request.length or not (request.length == 0 or resting or line.idle[node]):
            others.append(index)
            continue
        if (
            line.headroom(node * NODE - _OVERHANG, node * NODE + _OVERHANG)
            < request.rise + _HEADROOM
        ):
            continue
        while node < len(line.times) - 1 and line.idle[node]:
            node += 1  # a jump that is still under way finishes first
        rise, lead = request.rise, RUN_OUT * _HOP_SPEED + _HOP_BEFORE
        hop = launch((node - 1) * NODE + lead, _HOP_SPEED, rise, 0.0)
        count = math.ceil((hop.zone[1] + _HOP_AFTER) / NODE) - node
        half = count * NODE / _HOP_SPEED / 2
        ends = np.clip([request.time - half, request.time + half], *line.times[node - 1 : node + 1])
        top = (
            int(hop.middle / NODE) - node
        )  # what was placed no later than the jump comes before it
        times = np.interp(np.arange(count), [0, top, count - 1], np.sort([*ends, request.time]))
        rows = np.insert(np.arange(len(line.times)), node, np.full(count, node - 1))
        line = Line(
            line.points[rows],
            line.headings[rows],
            np.insert(line.times, node, times.clip(*ends)),
            np.insert(line.idle, node, np.ones(count, bool)),
            line.seams + count * (line.seams >= node),
            line.levels[rows],
            line.ceilings[rows],
            line.ducking[rows],
        )
        made[index] = hop
    return line, others


def _find_crossings(
    line: Line, heights: Floats, stops: Floats, ability: Jumping, asked: Floats
) -> list[_Crossing]:
    """What must be jumped. `asked` are the distances of the jumps that the user wants."""
    rises = np.diff(heights)
    edges = np.flatnonzero(np.abs(rises) > STEP_UP)
    # Risers that are only just noticed still belong to a flight with those that are not.
    risers = np.flatnonzero(np.abs(rises) > STEP_UP / 2)
    edges = np.setdiff1d(edges, risers[in_flights(risers, rises[risers], ability.step)])
    hollow = (heights[edges + 1] < heights[edges])[:-1]
    widths, is_stood_on = np.diff(edges) * NODE, np.diff(stops.searchsorted(edges * NODE)) > 0
    apart = (widths > np.where(hollow, _DITCH, LEDGE)) | (is_stood_on & ~hollow & (widths > _SEAT))
    groups = [group for group in np.split(edges, np.flatnonzero(apart) + 1) if len(group)]

    def is_stepped(group: Ints) -> bool:
        """A kerb is taken in the stride, unless the animal runs at it or is asked to jump it."""
        if not ability.rise:
            return bool(np.abs(rises[group]).max() <= ability.step)
        near, far = group[0] * NODE, group[-1] * NODE
        is_wide = (np.diff(group) * NODE > _TREAD).all() or line.turn(near, far) > _TWIST
        is_asked = ((near - _LEEWAY < asked) & (asked < far + _LEEWAY)).any()
        is_low = np.abs(rises[group]).max() <= min(_KERB * ability.step, _HIGHEST_KERB)
        return bool(is_low and is_wide and not is_asked and line.wand_speed(near) < _HOPPING)

    return [_Crossing(int(g[0]), heights[g[0] : g[-1] + 2]) for g in groups if not is_stepped(g)]


def _easy_apex(crossing: _Crossing, ability: Jumping) -> float:
    """An apex with room to spare. A fence that is high for the animal gets none."""
    over = crossing.heights - crossing.heights[0]
    if over.max() <= STEP_UP:
        return _LOWEST_APEX
    return float(min(over.max() + _OVER_TOP, max(ability.rise, over[-1] + _OVER_TOP)))


def _arc_across(
    line: Line,
    terrain: Terrain,
    crossing: _Crossing,
    rise: float,
    bounds: tuple[float, float],
    stops: tuple[float, float],
) -> JumpArc:
    """The lowest arc, of at least `rise`, that clears a crossing without a sudden dash.

    It stays within both pairs of distances along the line, unless the edges forbid it.
    """
    over, (first, last) = crossing.heights, bounds
    near, far = _footholds(line, terrain, crossing)
    # It needs a straight run in and out, and the faster it goes the longer those are.
    speed = clipped(line.wand_speed(crossing.near), *_SPEEDS)
    while speed > _CAREFUL:
        if line.turn(near - _STRAIGHT_RUN * speed, far + _STRAIGHT_RUN * speed) <= _TWIST:
            break
        speed *= _SLOWING
    speed = min(speed, max(_CAREFUL, min(near - first, last - far) / _FREE_RUN))
    while speed > _CAREFUL and RUN_OUT * speed + _stopping(speed) > min(
        near - stops[0], stops[1] - far
    ):
        speed *= _SLOWING
    clear = RUN_OUT * speed + _stopping(speed)
    first, last = max(first, stops[0] + clear), min(last, stops[1] - clear)
    inset = min(_INSET, line.length / 3)

    for apex in np.arange(rise, rise + _APEX_RANGE, _APEX_STEP).tolist():
        free = launch(near, speed, apex, float(over[0] - over[-1]))
        spare = max(0.0, free.end - far)
        before = spare * free.climb / free.duration
        start = max(near - before, min(first, near), inset)
        end = max(min(far + spare - before, max(last, far), line.length - inset), start + NODE)
        takeoff, landing = _ground(line, start, end)
        apex, needed = max(apex + over[0] - takeoff, _LOWEST_APEX), (end - start) / free.duration
        arc = replace(launch(start, needed, apex, takeoff - landing), end=end)
        if arc.speed <= max(_DASH * speed, _EASY) and _clears(line, terrain, arc):
            break
    return arc


def _footholds(line: Line, terrain: Terrain, crossing: _Crossing) -> tuple[float, float]:
    """The latest take-off and the earliest landing.

    The body is long: it must leave well before a wall, and its hind paws must get past an edge.
    """
    over = crossing.heights
    up, down = float(over.max() - over[0]), float(over.max() - over[-1])
    before = _BEFORE_WALL[0] + _BEFORE_WALL[1] * up if up > STEP_UP else 0.0
    after = _AFTER_DROP[0] + _AFTER_DROP[1] * down if down > STEP_UP else _AFTER_TOP
    near, far = crossing.near - before, crossing.far + after
    for _ in range(12):  # a slanting approach meets the wall sooner than its middle does
        start, end = line.at(near, far)
        places = np.array([before - _NOSE, math.dist(start, end) - after + _RUMP])
        ahead, behind = (
            _highest(terrain, start, end, places, over[[0, -1]].max()) - over[[0, -1]] > _WALL
        )
        ahead, behind = ahead and up > STEP_UP, behind and down > STEP_UP
        if not (ahead or behind):
            break
        near, far = near - _BACK_OFF * ahead, far + _BACK_OFF * behind
    return near, far


def _ground(line: Line, *distances: float) -> list[float]:
    """Its height at some distances along a line."""
    nodes = np.rint(np.array(distances) / NODE).astype(int)
    return list(map(float, line.levels.take(nodes, mode="clip")))


def _highest(
    terrain: Terrain, start: Floats, end: Floats, distances: Floats, level: float
) -> Floats:
    """The highest ground across the body's width, at distances from `start` towards `end`."""
    places = np.stack(np.broadcast_arrays(_WIDTH, distances[:, None]), axis=-1)
    tops: Floats = terrain.height(start + turned(places, np.arctan2(*(end - start))), level).max(
        axis=1
    )
    return tops


def _clears(line: Line, terrain: Terrain, arc: JumpArc) -> bool:
    """Whether both ends of the body pass over the ground with their legs no more than tucked."""
    (start, end), (up, down) = line.at(arc.start, arc.end), arc.tilts
    along, time = _FLOWN * math.dist(start, end), _FLOWN * arc.duration
    ends = _ground(line, arc.start, arc.end)
    middle = ends[0] + 0.5 * math.sin(up) + arc.climb * time - time**2 / 2
    rise = 0.5 * np.sin(up - (up + down) * _FLOWN)
    tops = (
        _highest(terrain, start, end, along + at, max(ends)) - np.sign(at) * rise for at in _LENGTH
    )
    return all((top <= middle + _TUCK).all() for top in tops)


def _speed_of(line: Line, request: JumpRequest) -> float:
    """The speed over the ground that a request would like."""
    speed = line.wand_speed(line.reached(request.time))
    if request.length:
        for _ in range(3):
            speed = request.length / launch(0, speed, request.rise, 0).duration
    return clipped(speed, *_SPEEDS)


def _arc_for(
    line: Line,
    request: JumpRequest,
    zones: Sequence[tuple[float, float]],
    stops: tuple[float, float],
) -> JumpArc | None:
    """The arc nearest to a request, where the line is straight and free between two `stops`."""
    middle, rise = line.reached(request.time), request.rise
    speed = _speed_of(line, request)
    for most, share in product((_NUDGE, _LEEWAY), _SLOWER):
        slower = max(share * speed, _SPEEDS[0])
        length = launch(0, slower, rise, 0).end
        for shift in (shift for shift in _SHIFTS if abs(shift) <= most):
            start = middle + shift - length / 2
            near, far = start - RUN_OUT * slower, start + length + RUN_OUT * slower
            inside = min(near, line.length - far) >= _END_GAP + _RUN_UP * slower**2
            inside = inside and min(near - stops[0], stops[1] - far) >= _stopping(slower)
            free = all(near > end + _APART or far < begin - _APART for begin, end in zones)
            straight = near - _STRAIGHT_BEFORE * slower, far + _STRAIGHT_AFTER * slower
            free = free and line.headroom(near - _OVERHANG, far + _OVERHANG) > rise + _HEADROOM
            if inside and free and line.turn(*straight) < _TWIST:
                before, after = _ground(line, start, start + length)
                return launch(start, slower, rise + max(0.0, after - before), before - after)
    return None


def _straightened(line: Line, jump_arcs: Sequence[JumpArc]) -> Line:
    """Make each flight straight in plan, as a thrown body's is, and face the body along it."""
    points, headings = line.points.copy(), line.headings.copy()
    for arc in jump_arcs:
        near, far = arc.zone[0] - _STRAIGHTENING, arc.zone[1] + _STRAIGHTENING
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
