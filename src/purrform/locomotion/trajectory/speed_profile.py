"""The speed profile of one chunk of a line: when each of its nodes is reached, and left.

It keeps the user's timing wherever an animal could. Elsewhere, limits on speed, turning and
acceleration add a delay, which is made up by shortening the next pauses.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.filters import runs
from purrform.geometry.vec_quat import clipped
from purrform.locomotion.chunks import NODE, TICK, TICKS_PER_UNIT
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.relief import least_slowness
from purrform.locomotion.trajectory.requests import Stops, StyleTrack
from purrform.locomotion.trajectory.stops import (
    LAST_STAND,
    PAUSE,
    SETTLE,
    STAY,
    StandingRoom,
    find_rests,
    queue,
)
from purrform.runtime.jit import lanes, strided
from purrform.species.schema import TOP_SPEED

_SPEED_UP, _BRAKE, _GRIP = 0.36, 0.42, 0.6  # accelerations, in g; the last is sideways
_SPIN = (0.42, 0.6)  # radians a time unit: on the spot, and on the move
_SPIN_SHARES = (0.5, 0.95)  # the share of a cell's effort that is distance, at each of those
_DUCKING = (0.0, 1.0), (1 / TOP_SPEED, 2.2)  # shares of a full duck; time units for a hip height
_BETWEEN_JUMPS = 5.0  # time units needed to land and gather again
_SLOWEST, _SLOWEST_BETWEEN_JUMPS = 0.01, 0.1  # speeds
_TOLERATED = 0.08  # the share by which a cell may take longer without counting as a delay
_NOTICED = (1.0, 2.2)  # time units of delay that are reported: on the way, and at either end
LOOK = math.ceil(TOP_SPEED**2 / (2 * _BRAKE) / NODE)  # nodes needed to stop from top speed
_NO_PAUSES = np.empty(0)


@dataclass(frozen=True, eq=False)
class Pacing:
    """The timing that is wanted of a line, before any stop and any of the animal's limits."""

    line: Line
    style_track: StyleTrack
    room: StandingRoom
    edges: Ints  # the nodes between chunks, and at both ends
    efforts: Floats  # as `Line.efforts` gives them
    zones: Floats  # as `_speed_limits` takes them
    drawn: Floats  # the time that the wand spent in each cell, which lies between two nodes
    spent: Floats  # the same, unless a mark has changed it
    rests: Floats  # at each node; NaN where it does not stand
    slowness: Floats  # the least time for a hip height that the ground allows, at each node


def pace(
    line: Line,
    arcs: Sequence[JumpArc],
    style_track: StyleTrack,
    pauses: Floats = _NO_PAUSES,
    halts: Sequence[int] = (),
) -> Pacing:
    """The animal is sure to stand at the wand times `pauses`, and at the nodes `halts`."""
    efforts, room = line.efforts(), StandingRoom.of(line, arcs, halts)
    edges = np.unique(np.minimum(line.seams, len(line.times) - 1))
    spent, rests = find_rests(line, arcs, room, efforts[2], pauses)
    zones = np.array([(*arc.zone, arc.speed, 0.0) for arc in arcs]).reshape(-1, 4)
    zones[:-1, 3] = zones[1:, 0] - zones[:-1, 1]
    return Pacing(
        line,
        style_track,
        room,
        edges,
        efforts,
        zones,
        spent,
        spent,
        rests,
        least_slowness(line.levels, arcs),
    )


@dataclass(frozen=True, eq=False)
class TimedChunk:
    """Arrays run over its nodes, or the cells between. Times count from its own start."""

    wand: Floats  # the wand's time at each node
    speeds: Floats
    took: Floats
    stood: Bools
    pauses: Floats  # the time stood because the wand rests
    extra: Floats  # and the time that stops add to that
    leave: Floats
    delays: list[tuple[float, float]]  # the wand's time, and the time lost to the animal's limits
    numbers: Ints  # of its actions and pauses
    spans: Floats  # (actions, 2), the start and end of each

    @cached_property
    def arrive(self) -> Floats:
        return np.asarray(self.leave - self.pauses - self.extra)

    @cached_property
    def ticks(self) -> int:
        """It is stretched to a whole number, so that later chunks do not depend on its length."""
        return max(1, round(float(self.leave[-1]) * TICKS_PER_UNIT))

    @cached_property
    def stretch(self) -> float:
        return self.ticks * TICK / float(self.leave[-1])

    @cached_property
    def wand_clock(self) -> tuple[Floats, Floats]:
        """Knots of its own time, and of the wand's.

        The wand creeps on through a stand of its own making, and stops for the `extra` time. So
        lengthening a stand moves no place that was already in it.
        """
        nodes, wand = np.flatnonzero(self.extra[:-1]), self.wand
        if not len(nodes):
            return self.arrive, wand
        pauses, after = self.pauses[nodes], np.repeat(nodes + 1, 2)
        held = wand[nodes] + pauses / (pauses + self.took[nodes]) * (wand[nodes + 1] - wand[nodes])
        holds = np.column_stack([self.arrive[nodes] + pauses, self.leave[nodes]])
        return np.insert(self.arrive, after, holds.ravel()), np.insert(wand, after, held.repeat(2))

    def at_ticks(self) -> tuple[Floats, Floats]:
        """The fractional node and the wand's time at each tick."""
        clock, places = np.arange(self.ticks) * (TICK / self.stretch), np.empty(self.ticks)
        _cross_cells(clock, self.leave, self.took, self.speeds, places)
        return places, np.interp(clock, *self.wand_clock)

    def plays_like(self, other: "TimedChunk") -> bool:
        names = ("speeds", "pauses", "leave", "stood", "numbers", "spans")
        return self.delays == other.delays and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in names
        )


def time_chunk(pacing: Pacing, index: int, entry: float, stops: Stops) -> TimedChunk:
    """Time one chunk, which is entered at the speed `entry`. `stops` are the whole line's."""
    line, style_track, zones = pacing.line, pacing.style_track, pacing.zones
    (first, last), final = pacing.edges[index : index + 2].tolist(), len(line.times) - 1
    end, cells = min(last + LOOK, final), last - first  # speeds look as far ahead as braking takes
    wand, reaches = line.times[first : last + 1], zones[:, 1] + np.maximum(zones[:, 3], 0.0)
    near = zones[(zones[:, 0] <= end * NODE) & (reaches >= first * NODE)]
    near[:, :2] -= first * NODE
    effort, wanted = pacing.efforts[:, first:end], pacing.spent[first:end]
    # Hurrying for a mark causes no delay, and shortens no pause.
    allowed = np.maximum(wanted, pacing.drawn[first:end])
    waits = pacing.rests[first : end + 1].copy()
    low, own, high = stops.node.searchsorted([first, last + (last == final), end + 1])
    added = stops.node[low:high].astype(int) - first
    waits[added] = np.fmax(waits[added], 0.0)

    fastest = style_track.fastest(line.times[first + 1 : end + 1])
    fastest = np.minimum(fastest, 1 / np.maximum(pacing.slowness[first:end], 1e-9))
    if (ducking := line.ducking[first + 1 : end + 1]).any():
        fastest = np.minimum(fastest, 1 / np.interp(ducking, *_DUCKING))
    limit, flying = _speed_limits(effort, wanted, fastest, style_track.agility, near)
    limit[0], limit[-1] = min(limit[0], entry), 0.0 if end == final else limit[-1]
    speeds, took, lost = _speeds(limit, flying, ~np.isnan(waits), effort[2], allowed)
    took, lost = took[:cells], np.where(line.idle[first + 1 : last + 1], 0.0, lost[:cells])
    delays = []
    for start, stop in runs(lost > 1e-3).tolist():
        delay, at_an_end = lost[start:stop], first + start == 0 or first + stop == final
        if delay.sum() > _NOTICED[at_an_end]:
            delays.append((float(wand[start + delay.argmax()]), float(delay.sum())))

    waits = _repay(waits[: cells + 1], took - allowed[:cells], closes=last == final)
    pauses = np.fmax(waits, 0.0)
    here, spans, extra = _lengthen(Stops(stops.values[low:own]), first, wand, pauses, took)
    leave = np.cumsum(pauses + extra + np.concatenate([[0.0], took]))
    played = here.kind != STAY
    spans = spans + (leave - pauses - extra)[here.node.astype(int) - first, None]
    numbers, speeds, stood = here.number[played].astype(int), speeds[: cells + 1], ~np.isnan(waits)
    return TimedChunk(
        wand, speeds, took, stood, pauses, extra, leave, delays, numbers, spans[played]
    )


def _speed_limits(
    efforts: Floats, wanted: Floats, fastest: Floats, agility: float, zones: Floats
) -> tuple[Floats, Floats]:
    """The greatest speed at each node, and the speed of the jump there, or 0.

    A row of `zones` is the ends of a jump's zone, its speed, and the distance to the next zone.
    """
    limit = np.empty(len(wanted) + 1)
    _limit_nodes(efforts, wanted, fastest, agility, limit)
    along, flying = np.arange(float(len(limit))) * NODE, np.zeros(len(limit))
    for near, far, speed, gap in zones.tolist():
        first, stop = along.searchsorted(near), along.searchsorted(far, "right")
        flying[first:stop] = speed
        between = limit[stop : along.searchsorted(far + gap)]
        np.minimum(between, max(gap / _BETWEEN_JUMPS, _SLOWEST_BETWEEN_JUMPS), out=between)
    return np.where(flying > 0, flying, limit), flying


@strided("limit")
def _limit_nodes(
    efforts: Floats, wanted: Floats, fastest: Floats, agility: float, limit: Floats
) -> None:
    """What the wand, the gait, the rate of turning and the grip allow."""
    for cell in lanes(len(wanted)):
        distance, turn, effort = efforts[0, cell], efforts[1, cell], efforts[2, cell]
        moving = (distance / effort - _SPIN_SHARES[0]) / (_SPIN_SHARES[1] - _SPIN_SHARES[0])
        spin = _SPIN[0] + (_SPIN[1] - _SPIN[0]) * np.minimum(np.maximum(moving, 0.0), 1.0)
        least = np.maximum(distance / fastest[cell], turn / (agility * spin))
        least = np.maximum(least, np.sqrt(distance * turn / _GRIP))
        limit[cell] = np.maximum(np.maximum(wanted[cell], least) / effort, 1 / TOP_SPEED)
    before = limit[0]  # so far, each cell's slowness
    limit[-1] = limit[-2]
    for node in range(len(limit)):
        before, limit[node] = limit[node], 2 / (before + limit[node])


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
        square = speeds[node] = min(speeds[node] * speeds[node], square)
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
    for node in np.flatnonzero(waits > 0):
        least = LAST_STAND if node == len(waits) - 1 else max(PAUSE, waits[node] / 2)
        cut = max(0.0, min(owed[node] - repaid, waits[node] - least))
        waits[node] -= cut
        repaid += cut
    return waits


def _lengthen(
    stops: Stops, first: int, wand: Floats, pauses: Floats, took: Floats
) -> tuple[Stops, Floats, Floats]:
    """A chunk's stops as they are played, their spans from arriving, and the time that they add."""
    extra = np.zeros(len(pauses))
    if not len(stops.values):
        return stops, np.empty((0, 2)), extra
    nodes = stops.node.astype(int) - first
    cells, pause = np.minimum(nodes, len(took) - 1), pauses[nodes]
    share = (stops.time - wand[nodes]) / np.maximum(wand[cells + 1] - wand[cells], 1e-12)
    passing = (share * (pause + took[cells])).clip(0, pause) * (nodes == cells)
    due = np.where(stops.anchored, 0.0, passing) + stops.wait
    # A stop from just past the stand is made before leaving it, after the others.
    order = np.lexsort((due, (share > 1) & (stops.anchored == 0), nodes))
    stops, nodes = Stops(stops.values[order]), nodes[order]
    spans, needs = queue(stops, due[order], SETTLE * (stops.node > 0))
    np.maximum.at(extra, nodes, needs - pauses[nodes])
    return stops, spans, extra


@strided("places")
def _cross_cells(
    clock: Floats, leave: Floats, took: Floats, speeds: Floats, places: Floats
) -> None:
    """Fractional nodes at some times, with a steady acceleration across each cell."""
    cell = 0
    for tick in range(len(clock)):
        while cell < len(took) - 1 and leave[cell + 1] <= clock[tick]:
            cell += 1
        share = clipped((clock[tick] - leave[cell]) / took[cell], 0.0, 1.0)
        before, after = speeds[cell] + 1e-9, speeds[cell + 1] + 1e-9
        places[tick] = cell + share * (2 * before + (after - before) * share) / (before + after)
