"""Where the animal stands, and for how long: because the wand rests, or because it was told to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.filters import envelope, runs
from purrform.locomotion.chunks import NODE
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.requests import Stops
from purrform.runtime.jit import kernel, strided

STAY, PAUSE_KIND, ACTION = range(3)  # the kinds of stop
_STILL, _DAWDLE = 0.04, 0.075  # a crawl that dips under the first speed lasts until the second
_AMBLE = 0.16  # the speed of the few steps that a crawl is gathered into
_DRIFT = 1.6  # hip heights that a crawling wand may cover before the animal catches up
CLEAR = 0.3  # hip heights between a stand and a jump's zone, at least
SHUFFLE = round(0.45 / NODE)  # nodes: two stands any closer are one
# The rest are time units.
PAUSE, _FIRST_STAND, LAST_STAND = 2.0, 3.0, 7.0  # the shortest stands: on the way, and at the ends
_LEAST_IDLE, _LEAST_WAIT = 0.5, 3.0  # spare time that makes a stand: in a crawl, and at a jump
SETTLE, READY = 3.0, 2.0  # from arriving until the last paw is down; from getting up to leaving
_STIRRING, _TURN_RATE = 2.8, 0.42  # from leaving a halt until the turn; its radians in each
_LINGER = 6.0  # with less than this between two actions, the animal does not get up


@dataclass(frozen=True, eq=False)
class StandingRoom:
    """The stretches of a line between its jumps, as nodes. A stand keeps to its own side."""

    middles: Floats  # of the jumps
    ranges: Ints  # (jumps + 1, 2): the first and last node that can be stood at
    halts: Ints  # where the animal always stands, the line's ends included

    @staticmethod
    def of(line: Line, arcs: Sequence[JumpArc], halts: Sequence[int]) -> "StandingRoom":
        final = len(line.times) - 1
        ranges = np.tile([0.0, final], (len(arcs) + 1, 1))
        ranges[1:, 0] = [(arc.zone[1] + CLEAR) / NODE + 1 for arc in arcs]
        ranges[:-1, 1] = [(arc.zone[0] - CLEAR) / NODE for arc in arcs]
        middles = np.array([arc.middle / NODE for arc in arcs])
        for first, stop in runs(line.idle).tolist():  # around jumps on the spot
            low, high = middles.searchsorted([first, stop])
            if low < high:
                ranges[low, 1], ranges[high, 0] = first - 1, stop - 1
        for row, (before, after) in enumerate(pairwise(arcs), 1):
            if ranges[row, 0] > ranges[row, 1]:  # as on a seat, between jumping up and down
                ranges[row] = before.end / NODE, after.start / NODE
                ranges[row] = np.interp([0.45, 0.55], [0, 1], ranges[row])
        return StandingRoom(
            middles, ranges.clip(0, final).astype(int), np.array([0, *halts, final])
        )

    def nearest(self, nodes: Ints) -> Ints:
        low, high = self.ranges[self.middles.searchsorted(nodes)].T
        before = self.halts[1:-1].searchsorted(nodes)
        nodes = np.maximum(np.minimum(np.maximum(nodes, low), high), self.halts[before])
        return np.asarray(np.minimum(nodes, self.halts[before + 1]))

    def stand_for(self, node: int, rests: Floats) -> int:
        """The node to stand at instead: never in a jump, nor a shuffle away from another stand."""
        nodes = self.nearest(np.array([node]))
        _share_stands(nodes, rests)
        return int(nodes[0])


def find_rests(
    line: Line, arcs: Sequence[JumpArc], room: StandingRoom, effort: Floats, pauses: Floats
) -> tuple[Floats, Floats]:
    """The time spent from each node to the next, and resting at each; NaN where it does not stand.

    `pauses` are wand times at which it stands however briefly the wand does.
    """
    spent, rests = np.diff(line.times), np.full(len(line.times), np.nan)
    rests[room.halts] = 0.0

    def rest(node: int, time: float) -> None:
        node = room.stand_for(node, rests)
        total = time + (0.0 if math.isnan(rests[node]) else rests[node])
        rests[node] = max(total, PAUSE) if time or 0 < node < len(spent) else total

    for low, high in _crawls(line, spent * _DAWDLE > effort):
        slowest, spare = _gather_crawl(effort[low:high], spent[low:high])
        if spare:
            rest(low + slowest, spare)
    for arc in arcs:
        # A jump cannot be slow, so the animal stands before it for the time that it will gain.
        near, far = (max(int(end / NODE), 0) for end in arc.zone)
        spare = float(np.maximum(spent[near:far] - NODE / arc.speed, 0.0).sum())
        if spare > _LEAST_WAIT:
            np.minimum(spent[near:far], NODE / arc.speed, out=spent[near:far])
            rest(near, spare)
    hops = [
        node
        for first, stop in runs(line.idle).tolist()
        if np.diff(room.middles.searchsorted([first, stop])).item()
        for node in (first - 1, stop - 1)
    ]
    for node in (*hops, *line.times.searchsorted(pauses).tolist(), *room.halts[1:-1].tolist()):
        rest(min(node, len(spent)), 0.0)
    for first, stop in runs(line.idle).tolist():
        # Turning after a halt is part of the pause there, so that the user's timing is kept.
        if (
            first - 1 in room.halts[1:-1]
            and not np.diff(room.middles.searchsorted([first, stop])).item()
        ):
            turning = _STIRRING + abs(line.headings[stop - 1] - line.headings[first]) / _TURN_RATE
            rests[first - 1] = max(rests[first - 1] - turning, PAUSE)
    rests[0] += _FIRST_STAND
    rests[-1] += LAST_STAND
    return spent, rests


def _crawls(line: Line, slow: Bools) -> list[tuple[int, int]]:
    """The runs of slow cells, cut at each seam and wherever the wand has drifted far enough."""
    found: list[tuple[int, int]] = []
    for first, last in pairwise(line.seams.tolist()):
        if not len(cells := slow[first:last].nonzero()[0]):
            continue
        low, high = max(first + cells[0] - 5, first), min(first + cells[-1] + 6, last)
        for start, stop in (low + runs(envelope(1.0 * slow[low:high], 2) > 0.9)).tolist():
            pieces = math.ceil((stop - start) * NODE / _DRIFT)
            size, longer = divmod(stop - start, pieces)
            found += pairwise(start + n * size + min(n, longer) for n in range(pieces + 1))
    return found


@kernel
def _gather_crawl(effort: Floats, spent: Floats) -> tuple[int, float]:
    """Take the spare time out of some cells. Gives the slowest of them, and that time.

    An animal does not glide at a few centimetres a second: it stands, then takes some steps.
    """
    idle = total = most = 0.0
    for cell in range(len(spent)):
        idle += max(spent[cell] - effort[cell] / _STILL, 0.0)
    slowest = 0
    for cell in range(len(spent) if idle >= _LEAST_IDLE else 0):
        spare = max(spent[cell] - effort[cell] / _AMBLE, 0.0)
        spent[cell], total = spent[cell] - spare, total + spare
        if spare > most:
            slowest, most = cell, spare
    return slowest, total


def with_nodes(stops: Stops, line: Line, room: StandingRoom, rests: Floats) -> Stops:
    """The stops in order along the line, each with the node at which the animal stands for it."""
    stops = Stops(stops.values[np.lexsort((stops.number, stops.time))])
    nodes = room.nearest(line.times.searchsorted(stops.time - 1e-9).clip(0, len(rests) - 1))
    _share_stands(nodes, rests)
    stops.node = nodes
    return stops


@strided("nodes")
def _share_stands(nodes: Ints, rests: Floats) -> None:
    """Move each of some rising nodes to the nearest rest, or to the one before, if close."""
    for index in range(len(nodes)):
        own = found = nodes[index]
        if index and own - nodes[index - 1] <= SHUFFLE:
            found = nodes[index - 1]
        for apart in range(SHUFFLE, -1, -1):
            for node in (own + apart, own - apart):
                if 0 <= node < len(rests) and not math.isnan(rests[node]):
                    found = node
        nodes[index] = found


def queue(stops: Stops, due: Floats, settled: Floats) -> tuple[Floats, Floats]:
    """Lay each stand's actions one after another, in the order given.

    Times count from arriving: each stop is `due` at one, and can act from `settled`. Gives each
    one's start and end, and the time at which it lets the animal leave.
    """
    spans, needs = np.empty((len(due), 2)), np.empty(len(due))
    _queue(stops.node, stops.kind, stops.duration, due, settled, spans, needs)
    return spans, needs


@strided("spans", "needs")
def _queue(
    nodes: Floats,
    kinds: Floats,
    durations: Floats,
    due: Floats,
    settled: Floats,
    spans: Floats,
    needs: Floats,
) -> None:
    free, posed = 0.0, -1
    for row in range(len(nodes)):
        if row and nodes[row] != nodes[row - 1]:
            free, posed = 0.0, -1
        start = due[row]
        if kinds[row] != STAY:
            start = max(start, free, settled[row] if kinds[row] == ACTION else 0.0)
            if kinds[row] == ACTION and posed >= 0 and start < free + _LINGER:
                spans[posed, 1] = start
            free, posed = start + durations[row], row if kinds[row] == ACTION else -1
        spans[row, 0], spans[row, 1] = start, start + durations[row]
        needs[row] = max(spans[row, 1] + (READY if kinds[row] == ACTION else 0.0), PAUSE)
