"""Jump placement: the jumps that the ground demands, then those that the user asked for."""

import math
from bisect import bisect, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from purrform.body.bulk import Bulk
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lookup
from purrform.geometry.vec_quat import clipped, eased
from purrform.locomotion.chunks import NODE
from purrform.locomotion.jump.crossings import (
    LEEWAY,
    SPEEDS,
    TWIST,
    arc_across,
    find_crossings,
    is_impossible,
    stopping,
)
from purrform.locomotion.jump.flight_clearance import Flight
from purrform.locomotion.trajectory.jump_arc import RUN_OUT, JumpArc, launch, rises
from purrform.locomotion.trajectory.path_filter import Line
from purrform.runtime.jit import strided
from purrform.stage.terrain import Terrain

_SLOWER = (1.0, 0.7, 0.45, 0.25)  # shares of the wand's speed that a request tries in turn
_LOWERING = 0.8  # the factor by which its rise is lessened for each try, under something low
_RUN_UP = 0.3  # times its squared speed: the distance that a jump needs from an end of the line
_HOP_SPEED = 1.5  # the nominal speed over the nodes of a jump on the spot, which sets its tilt
_STRAIGHT_BEFORE, _STRAIGHT_AFTER = 0.6, 0.8  # time units of straight line around a request's zone
# The wand rests if it has been within so many nodes for the first time, and stays for the second.
_SPOT, _RESTING = round(0.5 / NODE), (3.0, 8.0)
# The rest are hip heights.
_APART, _END_GAP = 1.6, 0.5  # between flights, and from one that is asked for to the line's end
_NEIGHBOURS = 50  # how far away other jumps can matter
_SHIFTS = sorted(np.arange(-LEEWAY, LEEWAY + 0.1, 0.25).tolist(), key=abs)
_HEADROOM, _OVERHANG = 0.19, 1.0  # that a jump needs over its ears, and so far beyond its ends
_NUDGE = 0.5  # a jump is shortened rather than moved by more than this
_HOP_BEFORE, _HOP_AFTER, _STRAIGHTENING = 0.5, 1.0, 1  # beyond a zone: idle nodes; the line eases
_LEAST_EASING = 0.6  # over which it does so, however near the next flight is
_STOP_GAP = 0.45  # from the nose to an edge that cannot be jumped
_NO_STOPS, _ALL = np.empty(0), (-math.inf, math.inf)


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
    # For the first edge that no jump can cross: the wand's times a safe way before it, and at it.
    dead_end: tuple[float, float] | None = None


def place(
    line: Line,
    terrain: Terrain,
    bulk: Bulk,
    requests: Sequence[JumpRequest],
    stops: Floats = _NO_STOPS,
    shown: tuple[float, float] = _ALL,
) -> Placed:
    """Jumps keep clear of the `stops`, which are rising wand times, and stay on their side of each.

    The ground counts only between the wand times `shown`.
    """
    made: list[JumpArc | None] = [None] * len(requests)
    ability, dead_end = bulk.jump, None
    requests = [replace(each, rise=clipped(each.rise, *rises(ability))) for each in requests]
    line, waiting = (
        _on_the_spot(line, terrain, bulk, requests, made) if ability.rise else (line, [])
    )
    hops, barriers = list(filter(None, made)), line.times.searchsorted(stops - 1e-9) * NODE
    seen = np.arange(len(line.times)).clip(*(line.times.searchsorted(shown) - (0, 1)))
    asked = np.array([line.reached(requests[index].time) for index in waiting])
    crossings = find_crossings(line, line.levels[seen], barriers, ability, asked)
    if not ability.rise:
        return Placed(line, (), tuple(made), np.empty((0, 2)))

    def between_stops(distance: float) -> tuple[float, float]:
        after = int(barriers.searchsorted(distance, "right"))
        ahead = barriers[after] if after < len(barriers) else math.inf
        return float(barriers[after - 1] if after else -math.inf), float(ahead)

    # A jump that is asked for near an edge is meant for that edge, unless a stop lies between.
    meant: dict[int, list[int]] = {}
    fars, reaches = np.array([each.far + LEEWAY for each in crossings]), []
    for index in waiting:
        middle = line.reached(requests[index].time)
        (low, high), number = between_stops(middle), int(fars.searchsorted(middle, "right"))
        near = crossings[number].near if number < len(crossings) else math.inf
        if near - LEEWAY < middle and low < crossings[number].far and near < high:
            meant.setdefault(number, []).append(index)
            reaches.append((middle - LEEWAY, middle + LEEWAY))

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
        arc = arc_across(line, terrain, bulk, crossing, rise, (first, last), between_stops(edge))
        if dead_end is None and is_impossible(line, terrain, bulk, arc):
            short = np.array([max(crossing.near - bulk.nose - _STOP_GAP, 0.0), crossing.near])
            dead_end = tuple(lookup(line.times, short / NODE).tolist())
        arcs.append(replace(arc, edge=edge))
        for index in own:
            made[index] = arcs[-1]
        reach = _reach(clipped(line.wand_speed(crossing.near), *SPEEDS), max(rise, 1.0)) + LEEWAY
        reaches.append((crossing.near - reach, crossing.far + reach))

    zones = sorted(arc.zone for arc in (*arcs, *hops))
    for index in (index for index in waiting if made[index] is None):
        request = requests[index]
        middle, speed = line.reached(request.time), _speed_of(line, request)
        close = zones[
            bisect(zones, (middle - _NEIGHBOURS,)) : bisect(zones, (middle + _NEIGHBOURS,))
        ]
        tries = (
            _arc_for(line, terrain, bulk, request, rise, close, between_stops(middle))
            for rise in _rises_for(terrain, bulk, request)
        )
        made[index] = found = next(filter(None, tries), None)
        is_near = found is not None and abs(found.middle - middle) <= _NUDGE + NODE
        is_near = is_near and not (found and found.lowered)
        reach = _reach(speed, request.rise) + (_NUDGE if is_near else LEEWAY)
        reaches.append((middle - reach, middle + reach))
        if found:
            arcs.append(found)
            insort(zones, found.zone)
    in_order = tuple(sorted([*arcs, *hops], key=lambda arc: arc.start))
    ends = lookup(line.times, np.array(reaches).reshape(-1, 2) / NODE + (-1, 1))
    return Placed(_straightened(line, arcs), in_order, tuple(made), ends, dead_end)


def _reach(speed: float, rise: float) -> float:
    """From the middle of a jump on the level to the nearest stop that leaves it as it is."""
    return launch(0, speed, rise, 0).end / 2 + RUN_OUT * speed + stopping(speed)


def _on_the_spot(
    line: Line,
    terrain: Terrain,
    bulk: Bulk,
    requests: Sequence[JumpRequest],
    made: list[JumpArc | None],
) -> tuple[Line, list[int]]:
    """Jump straight up wherever the wand is at rest. Gives the numbers of the other requests."""
    others = []
    for index, request in sorted(enumerate(requests), key=lambda each: each[1].time):
        # A jump in a stand has the very time of its node, and follows that however it is rounded.
        node = max(min(int(line.times.searchsorted(request.time + 1e-9)), len(line.times) - 1), 1)
        since, beyond = request.time - line.times[max(node - _SPOT, 0)], node + _SPOT
        until = line.times[beyond] - request.time if beyond < len(line.times) else math.inf
        resting = (node <= _SPOT or since > _RESTING[0]) and until > _RESTING[1]
        if request.length or not (request.length == 0 or resting or line.idle[node]):
            others.append(index)
            continue
        fitting = (
            rise
            for rise in _rises_for(terrain, bulk, request)
            if _can_hop(line, terrain, bulk, node, rise)
        )
        if (rise := next(fitting, None)) is None:
            continue
        while node < len(line.times) - 1 and line.idle[node]:
            node += 1  # a jump that is still under way finishes first
        lead = RUN_OUT * _HOP_SPEED + _HOP_BEFORE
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
        made[index] = replace(hop, lowered=request.rise - rise)
    return line, others


def _rises_for(terrain: Terrain, bulk: Bulk, request: JumpRequest) -> Iterator[float]:
    """The rise that is asked for, and then lower ones, if anything could be overhead."""
    rise, least = request.rise, rises(bulk.jump)[0]
    yield rise
    while terrain.has_mesh and rise > least:
        yield (rise := max(_LOWERING * rise, least))


def _has_headroom(line: Line, bulk: Bulk, near: float, far: float, rise: float) -> bool:
    return line.headroom(near - _OVERHANG, far + _OVERHANG) > rise + bulk.tall + _HEADROOM


def _can_hop(line: Line, terrain: Terrain, bulk: Bulk, node: int, rise: float) -> bool:
    if not terrain.has_mesh:
        return True
    at = node * NODE
    flight = Flight.of(line, replace(launch(at, _HOP_SPEED, rise, 0.0), end=at))
    return _has_headroom(line, bulk, at, at, rise) and not flight.into_solids(
        terrain, bulk, ducked=False
    )


def _speed_of(line: Line, request: JumpRequest) -> float:
    """The speed over the ground that a request would like."""
    speed = line.wand_speed(line.reached(request.time))
    if request.length:
        for _ in range(3):
            speed = request.length / launch(0, speed, request.rise, 0).duration
    return clipped(speed, *SPEEDS)


def _arc_for(
    line: Line,
    terrain: Terrain,
    bulk: Bulk,
    request: JumpRequest,
    rise: float,
    zones: Sequence[tuple[float, float]],
    stops: tuple[float, float],
) -> JumpArc | None:
    """The arc nearest to a request, where the line is straight and free between two `stops`."""
    middle, speed = line.reached(request.time), _speed_of(line, replace(request, rise=rise))
    for most, share in product((_NUDGE, LEEWAY), _SLOWER):
        slower = max(share * speed, SPEEDS[0])
        length = launch(0, slower, rise, 0).end
        for shift in (shift for shift in _SHIFTS if abs(shift) <= most):
            start = middle + shift - length / 2
            near, far = start - RUN_OUT * slower, start + length + RUN_OUT * slower
            inside = min(near, line.length - far) >= _END_GAP + _RUN_UP * slower**2
            inside = inside and min(near - stops[0], stops[1] - far) >= stopping(slower)
            free = all(near > end + _APART or far < begin - _APART for begin, end in zones)
            straight = near - _STRAIGHT_BEFORE * slower, far + _STRAIGHT_AFTER * slower
            free = free and _has_headroom(line, bulk, near, far, rise)
            if inside and free and line.turn(*straight) < TWIST:
                before, after = line.level_at(start, start + length).tolist()
                arc = launch(start, slower, rise + max(0.0, after - before), before - after)
                if terrain.is_flat or not Flight.of(line, arc).into_solids(
                    terrain, bulk, ducked=False
                ):
                    return replace(arc, lowered=request.rise - rise)
    return None


def _straightened(line: Line, jump_arcs: Sequence[JumpArc]) -> Line:
    """Make each flight straight in plan, as a thrown body's is, and face the body along it.

    Over a gap, the line keeps the level of the lower side. Walls and ceilings are sought from that.
    """
    points, headings, levels = line.points.copy(), line.headings.copy(), line.levels.copy()
    arcs = sorted(jump_arcs, key=lambda arc: arc.start)
    for index, arc in enumerate(arcs):
        near, far = arc.zone[0] - _STRAIGHTENING, arc.zone[1] + _STRAIGHTENING
        # Easing into one flight must not bend another.
        if index:
            near = min(max(near, arcs[index - 1].end), arc.start - _LEAST_EASING)
        if arc is not arcs[-1]:
            far = max(min(far, arcs[index + 1].start), arc.end + _LEAST_EASING)
        nodes = slice(max(0, int(near / NODE)), min(len(points), int(far / NODE)))
        marks = np.array([near, arc.start, arc.end, far]) - nodes.start * NODE
        _straighten(points[nodes], headings[nodes], marks, line.at(arc.start, arc.end))
        flown = levels[round(arc.start / NODE) : round(arc.end / NODE)]
        np.maximum(flown, line.level_at(arc.start, arc.end).min(), out=flown)
    return replace(line, points=points, headings=headings, levels=levels)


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
