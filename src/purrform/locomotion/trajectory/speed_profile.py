"""The speed profile: when each node of a line is reached.

It keeps the user's timing wherever an animal could. Elsewhere, limits on speed, turning and
acceleration add a delay, which is made up by shortening the next pauses.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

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

_SPEED_UP, _BRAKE, _GRIP = 0.36, 0.42, 0.6  # accelerations, in g; the last is sideways
_SPIN = (0.42, 0.6)  # radians a time unit: on the spot, and on the move
_SPIN_SHARES = (0.5, 0.95)  # the share of a cell's effort that is distance, at each of those
_BETWEEN_JUMPS = 5.0  # time units needed to land and gather again
_SLOWEST, _SLOWEST_BETWEEN_JUMPS = 0.01, 0.1  # speeds
_TOLERATED = 0.08  # the share by which a cell may take longer without counting as a delay
_NOTICED = (1.0, 2.2)  # time units of delay that are reported: on the way, and at either end
_LOOK = math.ceil(TOP_SPEED**2 / (2 * _BRAKE) / NODE)  # nodes needed to stop from top speed


@dataclass(frozen=True, eq=False)
class SpeedProfile:
    places: Floats  # (ticks,), as fractional nodes
    wand_times: Floats  # (ticks,), the wand's own time at each
    seams: Ints  # the tick that starts each chunk, then the tick count
    stands: Floats  # (stands, 2), arrival and departure; the first and last are the line's ends
    delays: Floats  # (places, 2): the wand's time, and the time lost to the animal's limits
    actions: tuple[TimedAction, ...]  # those that need a stand come first, in order

    def standing_on(self, seams: Ints) -> "SpeedProfile":
        """The same with a longer last stand. The new `seams` end at the new tick count."""
        more, stands = int(seams[-1] - self.seams[-1]), self.stands.copy()
        stands[-1, 1] += more * TICK
        places, wand_times = (np.pad(a, (0, more), "edge") for a in (self.places, self.wand_times))
        return replace(self, places=places, wand_times=wand_times, seams=seams, stands=stands)


def plan_speed(
    line: Line, arcs: Sequence[JumpArc], requests: Sequence[ActionRequest], style_track: StyleTrack
) -> SpeedProfile:
    """Time a line chunk by chunk, each entered at the speed that the last one ends with."""
    final, efforts = len(line.times) - 1, line.efforts()
    edges = np.unique(np.minimum(line.seams, final)).tolist()
    spent, rests = find_rests(line, arcs, efforts[2], edges)
    stops = place_stops(line, arcs, requests, spent, rests)
    zones = np.array([(*arc.zone, arc.speed, 0.0) for arc in arcs]).reshape(-1, 4)
    zones[:-1, 3] = zones[1:, 0] - zones[:-1, 1]
    reaches = zones[:, 1] + np.maximum(zones[:, 3], 0.0)

    actions: list[TimedAction] = []
    wand_times: list[Floats] = []
    places, stands, delays, seams, entry = [], [], [], [0], 0.0
    for first, last in pairwise(edges):
        # Speeds are limited as far ahead as braking takes. A cell lies between two nodes.
        end, cells, times = min(last + _LOOK, final), last - first, line.times[first : last + 1]
        near = zones[(zones[:, 0] <= end * NODE) & (reaches >= first * NODE)]
        near[:, :2] -= first * NODE
        effort, wanted, waits = efforts[:, first:end], spent[first:end], rests[first : end + 1]
        fastest = style_track.fastest(line.times[first + 1 : end + 1])
        limit, flying = _speed_limits(effort, wanted, fastest, style_track.agility, near)
        limit[0], limit[-1] = min(limit[0], entry), 0.0 if end == final else limit[-1]
        speeds, took, lost = _speeds(limit, flying, ~np.isnan(waits), effort[2], wanted)
        took, entry = took[:cells], float(speeds[cells])
        lost = np.where(line.idle[first + 1 : last + 1], 0.0, lost[:cells])
        for start, stop in runs(lost > 1e-3).tolist():
            delay, at_an_end = lost[start:stop], first + start == 0 or first + stop == final
            if delay.sum() > _NOTICED[at_an_end]:
                delays.append((times[start + delay.argmax()], delay.sum()))

        waits = _repay(waits[: cells + 1].copy(), took - wanted[:cells], closes=last == final)
        stood, own = ~np.isnan(waits), [s for s in stops if first <= s.node <= last]
        due = [Stop(s.node - first, s.request) for s in own if stood[s.node - first]]
        pauses = np.where(stood, waits, 0.0)
        played, extra = _lengthen(due, times, pauses, took, wand_times)
        leave = np.cumsum(pauses + extra + np.concatenate([[0.0], took]))
        arrive = leave - pauses - extra
        # A whole number of ticks, so that later chunks do not depend on this one's length.
        ticks, begun = max(1, round(leave[-1] * TICKS_PER_UNIT)), seams[-1] * TICK
        clock, fit = np.arange(ticks) * (leave[-1] / ticks), float(ticks * TICK / leave[-1])
        places.append(first + _places(clock, leave, took, speeds))
        wand_times.append(np.interp(clock, *wand_clock(arrive, pauses, extra, took, times)))
        stands.append(begun + np.column_stack([arrive[stood], leave[stood]]) * fit)
        actions += [TimedAction(a.name, begun + a.start * fit, begun + a.end * fit) for a in played]
        seams.append(seams[-1] + ticks)
    timing = SpeedProfile(
        np.concatenate(places),
        np.concatenate(wand_times),
        np.array(seams),
        np.concatenate(stands),
        np.array(delays).reshape(-1, 2),
        tuple(actions),
    )
    return _with_overlays(timing, [request for request in requests if request.name in ON_THE_MOVE])


def _speed_limits(
    efforts: Floats, wanted: Floats, fastest: Floats, agility: float, zones: Floats
) -> tuple[Floats, Floats]:
    """The greatest speed at each node, and the speed of the jump there, or 0.

    A row of `zones` is the ends of a jump's zone, its speed, and the distance to the next zone.
    """
    distance, turn, effort = efforts
    spin = agility * np.interp(distance / effort, _SPIN_SHARES, _SPIN)
    least = np.maximum(distance / fastest, turn / spin)
    least = np.maximum(least, np.sqrt(distance * turn / _GRIP))
    slowness = np.maximum(np.maximum(wanted, least) / effort, 1 / TOP_SPEED)
    slowness = np.concatenate([slowness[:1], slowness, slowness[-1:]])
    limit = 2 / (slowness[:-1] + slowness[1:])

    along, flying = np.arange(len(limit)) * NODE, np.zeros(len(limit))
    for near, far, speed, gap in zones.tolist():
        flying[(along >= near) & (along <= far)] = speed
        between = limit[along.searchsorted(far, "right") : along.searchsorted(far + gap)]
        np.minimum(between, max(gap / _BETWEEN_JUMPS, _SLOWEST_BETWEEN_JUMPS), out=between)
    return np.where(flying > 0, flying, limit), flying


def _speeds(
    free: Floats, flying: Floats, resting: Bools, effort: Floats, wanted: Floats
) -> tuple[Floats, Floats, Floats]:
    """Speed at each node; and for each cell, the time taken and the part of it that is delay."""
    limit = np.where(resting, 0.0, free)
    _keep_reachable(free, effort)
    _keep_reachable(limit, effort)
    # Legs thrust and brake far harder in a jump than in a run, so a flight has its own speed.
    speeds = np.where((flying > 0) & ~resting, flying, limit)
    took = 2 * effort / np.maximum(speeds[:-1] + speeds[1:], 2 * _SLOWEST)
    lost = 2 * effort / np.maximum(free[:-1] + free[1:], 2 * _SLOWEST) - wanted
    return speeds, took, np.where((lost > _TOLERATED * wanted) & (flying[1:] <= 0), lost, 0.0)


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
        square += 2 * _BRAKE * effort[max(node - 1, 0)]


def _repay(waits: Floats, late: Floats, closes: bool) -> Floats:
    """Shorten pauses by the time lost before them, which brings the user's timing back."""
    if not closes:
        waits[-1] = np.nan  # that node is the next chunk's
    owed, repaid = np.concatenate([[0.0], late.cumsum()]), 0.0
    for node in np.flatnonzero(~np.isnan(waits)):
        least = LAST_STAND if node == len(waits) - 1 else max(PAUSE, waits[node] / 2)
        cut = max(0.0, min(owed[node] - repaid, waits[node] - least))
        waits[node] -= cut
        repaid += cut
    return waits


def _lengthen(
    stops: Sequence[Stop], times: Floats, pauses: Floats, took: Floats, past: Sequence[Floats]
) -> tuple[list[TimedAction], Floats]:
    """A chunk's actions, and the time they add at each node. `past` is earlier `wand_times`."""
    actions, extra = [], np.zeros(len(pauses))
    for node in sorted({stop.node for stop in stops}):
        arrive = np.concatenate([[0.0], ((pauses + extra)[:-1] + took).cumsum()])
        clock = wand_clock(arrive, pauses, extra, took, times)
        leave = float(arrive[node] + pauses[node])
        due: list[tuple[float, ActionRequest]] = []
        for request in (stop.request for stop in stops if stop.node == node):
            time = passing(*clock, request.time)
            if past and request.time < times[0]:
                before = np.concatenate(past)
                time = passing(np.arange(-len(before), 0) * TICK, before, request.time)
            if time > leave + 1e-6:
                # A request from just past the stand is met before leaving, after earlier ones.
                time = max([leave, *(other for other, _ in due)]) - min(request.wait, 0.0)
            due.append((time + request.wait, request))
        actions += queue(due, float(arrive[node]), moving=node > 0 or len(past) > 0)
        extra[node] = max(0.0, actions[-1].end + READY - arrive[node] - pauses[node])
    return actions, extra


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


def _with_overlays(timing: SpeedProfile, requests: Sequence[ActionRequest]) -> SpeedProfile:
    """Add the actions that need no stand, and lengthen the last stand if they outlast it."""
    if not requests:
        return timing
    ticks, seams = np.arange(len(timing.places)) * TICK, timing.seams.copy()
    due = [(passing(ticks, timing.wand_times, each.time) + each.wait, each) for each in requests]
    actions = queue(due, 0.0, moving=False)
    seams[-1] += max(0, math.ceil((actions[-1].end + READY - ticks[-1]) * TICKS_PER_UNIT))
    return replace(timing.standing_on(seams), actions=(*timing.actions, *actions))
