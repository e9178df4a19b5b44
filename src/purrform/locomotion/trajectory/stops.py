"""Where the animal stands, and for how long: because the wand rests, or for an action."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.filters import envelope, runs
from purrform.locomotion.chunks import NODE
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.requests import ON_THE_MOVE, ActionRequest, TimedAction
from purrform.runtime.jit import kernel, routine

_STILL, _DAWDLE = 0.04, 0.075  # a crawl that dips under the first speed lasts until the second
_AMBLE = 0.16  # the speed of the few steps that a crawl is gathered into
_HARD = 0.55  # g: braking after a jump, and speeding up for one
_DRIFT = 1.6  # hip heights that a crawling wand may cover before the animal catches up
_BEFORE_JUMP, _AFTER_JUMP = 0.3, 0.8  # hip heights between a stand and a jump's zone, at least
_SHUFFLE = round(0.45 / NODE)  # nodes: two stands any closer are one
# The rest are time units.
PAUSE, _FIRST_STAND, LAST_STAND = 2.0, 3.0, 7.0  # the shortest stands: on the way, and at the ends
_LEAST_IDLE, _LEAST_WAIT = 0.5, 3.0  # spare time that makes a stand: in a crawl, and at a jump
_SETTLE, READY = 3.0, 2.0  # from arriving until the last paw is down; from getting up to leaving
_LINGER = 6.0  # with less than this between two actions, the animal does not get up


@dataclass(frozen=True)
class Stop:
    """An action's request, and the node at which the animal stands for it."""

    node: int
    request: ActionRequest


def find_rests(
    line: Line, arcs: Sequence[JumpArc], effort: Floats, edges: Sequence[int]
) -> tuple[Floats, Floats]:
    """The time spent from each node to the next, and resting at each; NaN where it does not stand.

    `edges` are the nodes between chunks.
    """
    spent, rests = np.diff(line.times), np.full(len(line.times), np.nan)
    zones = np.array([(*arc.zone, arc.speed) for arc in arcs]).reshape(-1, 3)
    slow = spent * _DAWDLE > effort
    crawls = []
    for first, last in pairwise(edges):
        if len(found := slow[first:last].nonzero()[0]):
            low, high = max(first + found[0] - 5, first), min(first + found[-1] + 6, last)
            crawls += (low + runs(envelope(1.0 * slow[low:high], 2) > 0.9)).tolist()
    for start, stop in crawls:
        pieces = math.ceil((stop - start) * NODE / _DRIFT)
        size, longer = divmod(stop - start, pieces)
        for low, high in pairwise(start + n * size + min(n, longer) for n in range(pieces + 1)):
            _gather_crawl(zones, low, high, effort, spent, rests)
    _wait_out(zones, spent, rests)
    _add_rest(rests, 0, _FIRST_STAND)
    _add_rest(rests, -1, LAST_STAND)
    return spent, rests


@routine
def _add_rest(rests: Floats, node: int, time: float) -> None:
    rests[node] = time if math.isnan(rests[node]) else rests[node] + time


@kernel
def _gather_crawl(
    zones: Floats, start: int, stop: int, effort: Floats, spent: Floats, rests: Floats
) -> None:
    """Turn time `spent` in some cells into a rest at a node.

    An animal does not glide at a few centimetres a second: it stands, then takes some steps.
    """
    idle = total = most = 0.0
    for cell in range(start, stop):
        idle += max(spent[cell] - effort[cell] / _STILL, 0.0)
    if idle < _LEAST_IDLE:
        return
    slowest = start
    for cell in range(start, stop):
        spare = max(spent[cell] - effort[cell] / _AMBLE, 0.0)
        spent[cell], total = spent[cell] - spare, total + spare
        if spare > most:
            slowest, most = cell, spare
    node = _standing_place(slowest, zones, rests)
    _add_rest(rests, node, total)
    rests[node] = max(rests[node], PAUSE)


@kernel
def _wait_out(zones: Floats, spent: Floats, rests: Floats) -> None:
    """A jump cannot be slow, so the animal stands before it for the time that it will gain."""
    for jump in range(len(zones)):
        near, quick = int(zones[jump, 0] / NODE), NODE / zones[jump, 2]
        own, spare = spent[max(0, near) : int(zones[jump, 1] / NODE)], 0.0
        for cell in range(len(own)):
            spare += max(own[cell] - quick, 0.0)
        if spare > _LEAST_WAIT:
            for cell in range(len(own)):
                own[cell] = min(own[cell], quick)
            _add_rest(rests, _standing_place(near, zones, rests), spare)


@routine
def _standing_place(node: int, zones: Floats, rests: Floats) -> int:
    """The node to stand at: never in a jump, nor a shuffle away from another stand."""
    for jump in range(len(zones) - 1, -1, -1):
        if zones[jump, 0] - _BEFORE_JUMP < node * NODE < zones[jump, 1] + _AFTER_JUMP:
            node = max(0, int((zones[jump, 0] - _BEFORE_JUMP) / NODE))
    if node >= len(rests) - _SHUFFLE:
        return len(rests) - 1
    if node <= _SHUFFLE:
        return 0
    for taken in range(node - _SHUFFLE, node + _SHUFFLE):
        if not math.isnan(rests[taken]):
            return taken
    return node


def place_stops(
    line: Line,
    arcs: Sequence[JumpArc],
    requests: Sequence[ActionRequest],
    spent: Floats,
    rests: Floats,
) -> list[Stop]:
    """Choose a node for each request that needs a stand. One with no rest gets a rest of 0."""
    stops, last = {}, len(rests) - 1
    booked: dict[int, float] = {}  # roughly how long each stand has grown
    for index, request in sorted(enumerate(requests), key=lambda each: each[1].time + each[1].wait):
        if request.name in ON_THE_MOVE:
            continue
        node, late = _reached(line, request, spent, rests, booked)
        clear = _clear_of(arcs, node, last)
        low = max(0, clear - _SHUFFLE)
        near = low + np.flatnonzero(~np.isnan(rests[low : clear + _SHUFFLE + 1]))
        stand = int(near[np.abs(near - clear).argmin()]) if len(near) else clear
        rests[stand] = np.nan_to_num(rests[stand])
        begun = max(late if stand == node else 0.0, booked.get(stand, _SETTLE + READY) - READY)
        booked[stand] = begun + request.duration + READY
        stops[index] = Stop(stand, request)
    return [stops[index] for index in sorted(stops)]


def _reached(
    line: Line, request: ActionRequest, spent: Floats, rests: Floats, booked: dict[int, float]
) -> tuple[int, float]:
    """The node that the wand last reached when a request's wait is over, and how long ago."""
    span = request.time + np.array([-1, 1]) * abs(request.wait)
    low, high = np.searchsorted(line.times, span) + np.array([-8, 8]) * _SHUFFLE
    low, high = max(low, 0), min(high, len(rests) - 1)
    stands = np.nan_to_num(rests[low : high + 1])
    extra = np.maximum([booked.get(node, 0.0) for node in range(low, high + 1)] - stands, 0.0)
    arrive = np.concatenate([[0.0], ((stands + extra)[:-1] + spent[low:high]).cumsum()])
    clock, wand = wand_clock(arrive, stands, extra, spent[low:high], line.times[low : high + 1])
    due = passing(clock, wand, request.time) + request.wait
    index = max(int(np.searchsorted(arrive, due, "right")) - 1, 0)
    return int(low + index), due - float(arrive[index])


def _clear_of(arcs: Sequence[JumpArc], node: int, last: int) -> int:
    """The first node from this one on that leaves space for every jump's run-up and landing."""
    for arc in arcs:
        (near, far), run = arc.zone, arc.speed**2 / (2 * _HARD)
        near, far = near - max(run, _BEFORE_JUMP), far + max(run, _AFTER_JUMP)
        if near < node * NODE < far and node > _SHUFFLE:
            node = math.ceil(far / NODE)
    return min(node, last)


def wand_clock(
    arrive: Floats, stands: Floats, extra: Floats, took: Floats, times: Floats
) -> tuple[Floats, Floats]:
    """Knots of the wand's time against the animal's, from the wand's `times` at some nodes.

    The wand creeps on through a stand of its own making, and stops for the `extra` time that
    actions add. So lengthening a stand moves no place that was already in it.
    """
    nodes = np.flatnonzero(extra[: len(took)])
    if not len(nodes):
        return arrive, times
    share = stands[nodes] / (stands[nodes] + took[nodes])
    held = times[nodes] + share * (times[nodes + 1] - times[nodes])
    begins = arrive[nodes] + stands[nodes]
    after = np.repeat(nodes + 1, 2)
    return (
        np.insert(arrive, after, np.column_stack([begins, begins + extra[nodes]]).ravel()),
        np.insert(times, after, np.repeat(held, 2)),
    )


def passing(clock: Floats, wand: Floats, time: float) -> float:
    """When a clock first shows one of the wand's times."""
    after = int(np.clip(np.searchsorted(wand, time), 1, len(wand) - 1))
    return float(np.interp(time, wand[after - 1 : after + 1], clock[after - 1 : after + 1]))


def queue(
    due: Sequence[tuple[float, ActionRequest]], arrive: float, moving: bool
) -> list[TimedAction]:
    """Lay requests, each with its due time, one after another from an arrival on."""
    actions: list[TimedAction] = []
    free = arrive + _SETTLE * moving
    for time, request in sorted(due, key=lambda each: each[0]):
        start = max(time, free)
        if actions and start < free + _LINGER:
            actions[-1] = TimedAction(actions[-1].name, actions[-1].start, start)
        free = start + request.duration
        actions.append(TimedAction(request.name, start, free))
    return actions
