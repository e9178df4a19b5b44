"""Decide when each node of a line is reached: the user's timing, where an animal could keep it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.filters import runs
from purrform.geometry.vec_quat import clipped
from purrform.locomotion.chunks import NODE, TICK, TICKS_PER_UNIT
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.requests import (
    ON_THE_MOVE,
    ActionRequest,
    StyleTrack,
    TimedAction,
)
from purrform.locomotion.trajectory.stops import (
    LAST_STAND,
    PAUSE,
    READY,
    Stop,
    find_rests,
    passing,
    place_stops,
    queue,
    wand_clock,
)
from purrform.runtime.jit import strided
from purrform.species.schema import TOP_SPEED

_SPEED_UP, BRAKE, _GRIP = 0.36, 0.42, 0.6  # accelerations, in g; the last is sideways
_SPIN = (0.42, 0.6)  # radians a beat: on the spot, and on the move
_BETWEEN_LEAPS = 5.0  # beats needed to land and gather again
_NOTICED = (1.0, 2.2)  # beats of delay worth a word: on the way, and in starting or stopping


class Stretch(NamedTuple):
    """All that a chunk's timing depends on. Cells lie between nodes, and go on past the chunk."""

    cells: int  # how many are the chunk's own
    opens: bool  # it starts the line
    closes: int  # the node that ends the line, or -1 if that is out of sight
    entry: float  # speed
    agility: float
    efforts: Floats  # as `Line.efforts` gives them
    times: Floats  # when the wand passed the chunk's own nodes
    spent: Floats  # by the wand in each cell, less the rests
    fastest: Floats  # the speed that each cell's gait allows
    idle: Ints  # the cells of jumps on the spot
    rests: Floats  # (2, stands): nodes and beats
    flights: Floats  # (flights, 4): the ends of a zone, its speed, and the distance to the next


@dataclass(frozen=True, eq=False)
class Timed:
    """As in `Pace`."""

    places: Floats
    wand_times: Floats
    stands: Floats
    delays: Sequence[tuple[float, float]]
    actions: Sequence[TimedAction]
    speed: float  # at its end


def time_chunk(stretch: Stretch, stops: Sequence[Stop], past: Floats) -> Timed:
    """`past` is the wand's time at each tick of the chunks before, which only `stops` need."""
    own, times, rests = stretch.cells, stretch.times, np.full(len(stretch.spent) + 1, np.nan)
    rests[stretch.rests[0].astype(int)] = stretch.rests[1]
    speeds, took, lost = _speeds(stretch, ~np.isnan(rests))
    took, waits, last = took[:own], rests[: own + 1], stretch.closes == own
    if not last:
        waits[-1] = np.nan  # the next chunk's
    waits = _repay(waits, took - stretch.spent[:own], keep_last=last)
    stood = ~np.isnan(waits)
    pauses = np.where(stood, waits, 0.0)
    due = [stop for stop in stops if stood[stop.node]]
    played, extra = _lengthen(due, stretch.opens, times, pauses, took, past)
    leave = np.cumsum(pauses + extra + np.concatenate([[0.0], took]))
    arrive = leave - pauses - extra
    # A whole number of ticks, so that later chunks do not depend on this one's length.
    ticks = max(1, round(leave[-1] * TICKS_PER_UNIT))
    clock, fitted = np.arange(ticks) * (leave[-1] / ticks), float(ticks * TICK / leave[-1])
    delays = []
    for start, stop in runs(lost[:own] > 1e-3).tolist():
        at_an_end = (stretch.opens and start == 0) or stop == stretch.closes
        if (delay := float(lost[start:stop].sum())) > _NOTICED[at_an_end]:
            delays.append((float(times[start + lost[start:stop].argmax()]), delay))
    return Timed(
        places=_places(clock, leave, took, speeds),
        wand_times=np.interp(clock, *wand_clock(arrive, pauses, extra, took, times)),
        stands=np.column_stack([arrive[stood], leave[stood]]) * fitted,
        delays=delays,
        actions=[
            TimedAction(action.name, action.start * fitted, action.end * fitted)
            for action in played
        ],
        speed=float(speeds[own]),
    )


def _lengthen(
    stops: Sequence[Stop], opens: bool, times: Floats, pauses: Floats, took: Floats, past: Floats
) -> tuple[list[TimedAction], Floats]:
    """The chunk's bouts, and the time that they add at each node."""
    actions, extra = [], np.zeros(len(pauses))
    for node in sorted({stop.node for stop in stops}):
        arrive = np.concatenate([[0.0], ((pauses + extra)[:-1] + took).cumsum()])
        clock = wand_clock(arrive, pauses, extra, took, times)
        leave = float(arrive[node] + pauses[node])
        due: list[tuple[float, ActionRequest]] = []
        for request in (stop.request for stop in stops if stop.node == node):
            time = passing(*clock, request.time)
            if len(past) and request.time < times[0]:
                time = passing(np.arange(-len(past), 0) * TICK, past, request.time)
            if time > leave + 1e-6:
                # A cue from just past the stand is met before leaving, after those made earlier.
                time = max([leave, *(other for other, _ in due)]) - min(request.wait, 0.0)
            due.append((time + request.wait, request))
        actions += queue(due, float(arrive[node]), moving=node > 0 or not opens)
        extra[node] = max(0.0, actions[-1].end + READY - arrive[node] - pauses[node])
    return actions, extra


def _speeds(stretch: Stretch, resting: Bools) -> tuple[Floats, Floats, Floats]:
    """Speed at each node; and for each cell, the time taken and the part of it that is delay."""
    (distance, turn, effort), wanted = stretch.efforts, stretch.spent
    spin = stretch.agility * np.interp(distance / effort, [0.5, 0.95], _SPIN)
    least = np.maximum(distance / stretch.fastest, turn / spin)
    least = np.maximum(least, np.sqrt(distance * turn / _GRIP))
    slowness = np.maximum(np.maximum(wanted, least) / effort, 1 / TOP_SPEED)
    slowness = np.concatenate([slowness[:1], slowness, slowness[-1:]])
    limit = 2 / (slowness[:-1] + slowness[1:])

    along, flying = np.arange(len(limit)) * NODE, np.zeros(len(limit))
    for near, far, speed, gap in stretch.flights.tolist():
        flying[(along >= near) & (along <= far)] = speed
        between = (along > far) & (along < far + gap)
        limit[between] = np.minimum(limit[between], max(gap / _BETWEEN_LEAPS, 0.1))
    limit = np.where(flying > 0, flying, limit)
    limit[0] = min(limit[0], stretch.entry)
    if stretch.closes >= 0:
        limit[-1] = 0.0
    free, limit = limit, np.where(resting, 0.0, limit)
    _keep_reachable(free, effort)
    _keep_reachable(limit, effort)
    # Legs thrust and brake far harder in a jump than in a run, so a flight has its own speed.
    speeds = np.where((flying > 0) & ~resting, flying, limit)
    took = 2 * effort / np.maximum(speeds[:-1] + speeds[1:], 0.02)
    lost = 2 * effort / np.maximum(free[:-1] + free[1:], 0.02) - wanted
    lost[stretch.idle] = 0.0
    return speeds, took, np.where((lost > 0.08 * wanted) & (flying[1:] <= 0), lost, 0.0)


@strided("speeds")
def _keep_reachable(speeds: Floats, effort: Floats) -> None:
    """Lower some speeds to what speeding up and braking allow."""
    square = np.inf
    for node in range(len(speeds)):
        square = speeds[node] = min(speeds[node] ** 2, square)
        square += 2 * _SPEED_UP * effort[min(node, len(effort) - 1)]
    square = np.inf
    for node in range(len(speeds) - 1, -1, -1):
        square = min(speeds[node], square)
        speeds[node] = math.sqrt(square)
        square += 2 * BRAKE * effort[max(node - 1, 0)]


def _repay(waits: Floats, late: Floats, keep_last: bool) -> Floats:
    """Shorten pauses by the time lost before them, which brings the user's timing back."""
    owed, repaid = np.concatenate([[0.0], late.cumsum()]), 0.0
    for node in np.flatnonzero(~np.isnan(waits)):
        least = LAST_STAND if keep_last and node == len(waits) - 1 else max(PAUSE, waits[node] / 2)
        cut = max(0.0, min(owed[node] - repaid, waits[node] - least))
        waits[node] -= cut
        repaid += cut
    return waits


def _places(clock: Floats, leave: Floats, took: Floats, speeds: Floats) -> Floats:
    """Fractional nodes at some times, with a steady acceleration across each cell."""
    places = np.empty(len(clock))
    _cross_cells(clock, leave, took, speeds, places)
    return places


@strided("places")
def _cross_cells(
    clock: Floats, leave: Floats, took: Floats, speeds: Floats, places: Floats
) -> None:
    cell = 0
    for tick in range(len(clock)):
        while cell < len(took) - 1 and leave[cell + 1] <= clock[tick]:
            cell += 1
        share = clipped((clock[tick] - leave[cell]) / took[cell], 0.0, 1.0)
        before, after = speeds[cell] + 1e-9, speeds[cell + 1] + 1e-9
        places[tick] = cell + share * (2 * before + (after - before) * share) / (before + after)


_LOOK = math.ceil(TOP_SPEED**2 / (2 * BRAKE) / NODE)  # nodes needed to stop from top speed


@dataclass(frozen=True, eq=False)
class SpeedProfile:
    places: Floats  # (ticks,), as fractional nodes
    wand_times: Floats  # (ticks,), the wand's own time at each
    seams: Ints  # the tick that starts each chunk, then the tick count
    stands: Floats  # (stands, 2), arrival and departure; the first and last are the line's ends
    delays: Floats  # (places, 2): the wand's time, and beats lost to the animal's limits
    actions: tuple[TimedAction, ...]  # those that need a stand come first, in order


def plan_speed(
    line: Line,
    jump_arcs: Sequence[JumpArc],
    requests: Sequence[ActionRequest],
    style_track: StyleTrack,
) -> SpeedProfile:
    """Time a line chunk by chunk. The state handed on is one speed."""
    count, efforts = len(line.times), line.efforts()
    edges = np.unique(np.minimum(line.seams, count - 1)).tolist()
    spent, rests = find_rests(line, jump_arcs, efforts[2], edges)
    stops = place_stops(line, jump_arcs, requests, spent, rests)
    stands = np.flatnonzero(~np.isnan(rests)).tolist()
    waits = rests[stands].tolist()
    flights = np.array(
        [(*arc.zone, arc.speed, after.zone[0] - arc.zone[1] if after else 0.0)
         for arc, after in zip(jump_arcs, [*jump_arcs[1:], None], strict=False)]
    ).reshape(-1, 4)  # fmt: skip
    reaches = flights[:, 1] + np.maximum(flights[:, 3], 0.0)

    actions: list[TimedAction] = []
    wand_times: list[Floats] = []
    places, stood, delays, seams, speed = [], [], [], [0], 0.0
    for first, last in pairwise(edges):
        end, since = min(last + _LOOK, count - 1), float(line.times[first])
        near = flights[(flights[:, 0] <= end * NODE) & (reaches >= first * NODE)]
        own = slice(bisect_left(stands, first), bisect_right(stands, end))
        stretch = Stretch(
            cells=last - first,
            opens=first == 0,
            closes=count - 1 - first if end == count - 1 else -1,
            entry=speed,
            agility=style_track.agility,
            efforts=efforts[:, first:end],
            times=line.times[first : last + 1] - since,
            spent=spent[first:end],
            fastest=style_track.fastest(line.times[first + 1 : end + 1]),
            idle=line.idle[first + 1 : end + 1].nonzero()[0],
            rests=np.array([[node - first for node in stands[own]], waits[own]]),
            flights=near - np.array([first, first, 0, 0]) * NODE,
        )
        if due := [stop for stop in stops if first <= stop.node <= last]:
            due = [
                Stop(s.node - first, replace(s.request, time=s.request.time - since)) for s in due
            ]
            chunk = time_chunk(stretch, due, np.concatenate([[], *wand_times]) - since)
        else:
            chunk = time_chunk(stretch, (), np.empty(0))
        start = seams[-1] * TICK
        places.append(first + chunk.places)
        wand_times.append(since + chunk.wand_times)
        stood.append(start + chunk.stands)
        actions += [
            TimedAction(action.name, start + action.start, start + action.end)
            for action in chunk.actions
        ]
        delays += [(since + time, lost) for time, lost in chunk.delays]
        seams.append(seams[-1] + len(chunk.places))
        speed = chunk.speed
    timing = SpeedProfile(
        np.concatenate(places),
        np.concatenate(wand_times),
        np.array(seams),
        np.concatenate(stood),
        np.array(delays).reshape(-1, 2),
        tuple(actions),
    )
    return _with_overlays(timing, [request for request in requests if request.name in ON_THE_MOVE])


def _with_overlays(timing: SpeedProfile, requests: Sequence[ActionRequest]) -> SpeedProfile:
    """Add the actions that need no stand, and lengthen the last stand if they outlast it."""
    if not requests:
        return timing
    ticks = np.arange(len(timing.places)) * TICK
    due = [
        (passing(ticks, timing.wand_times, request.time) + request.wait, request)
        for request in requests
    ]
    actions = queue(due, 0.0, moving=False)
    more = max(0, math.ceil((actions[-1].end + READY - ticks[-1]) * TICKS_PER_UNIT))
    seams, stands = timing.seams.copy(), timing.stands.copy()
    seams[-1] += more
    stands[-1, 1] += more * TICK
    places, wand_times = (np.pad(a, (0, more), "edge") for a in (timing.places, timing.wand_times))
    return SpeedProfile(
        places, wand_times, seams, stands, timing.delays, (*timing.actions, *actions)
    )
