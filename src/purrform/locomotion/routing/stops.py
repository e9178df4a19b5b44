"""Make room in a course's timing for actions: where the animal stops, and for how long."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.locomotion.cues import ON_THE_MOVE, Bout, Cue
from purrform.locomotion.chunks import NODE
from purrform.locomotion.routing.ballistics import Leap
from purrform.locomotion.routing.line import Line
from purrform.locomotion.routing.rests import SHUFFLE

READY = 2.0  # beats between getting up and setting off
_SETTLE = 3.0  # beats from arriving until the last paw is down
_LINGER = 6.0  # beats: with less than this between two actions, getting up is not worth it
_HARD = 0.55  # g: braking after a jump, and speeding up for one


@dataclass(frozen=True)
class Stop:
    """A cue, and the node at which the animal stands for it."""

    node: int
    cue: Cue


def place_stops(
    line: Line, leaps: Sequence[Leap], cues: Sequence[Cue], spent: Floats, rests: Floats
) -> list[Stop]:
    """Choose a node for each cue that needs a stand, and put a rest of 0 there if it has none."""
    stops, last = {}, len(rests) - 1
    booked: dict[int, float] = {}  # roughly how long each stand has grown
    for index, cue in sorted(enumerate(cues), key=lambda each: each[1].time + each[1].wait):
        if cue.name in ON_THE_MOVE:
            continue
        node, late = _reached(line, cue, spent, rests, booked)
        clear = _clear_of(leaps, node, last)
        low = max(0, clear - SHUFFLE)
        near = low + np.flatnonzero(~np.isnan(rests[low : clear + SHUFFLE + 1]))
        stand = int(near[np.abs(near - clear).argmin()]) if len(near) else clear
        rests[stand] = np.nan_to_num(rests[stand])
        begun = max(late if stand == node else 0.0, booked.get(stand, _SETTLE + READY) - READY)
        booked[stand] = begun + cue.duration + READY
        stops[index] = Stop(stand, cue)
    return [stops[index] for index in sorted(stops)]


def _reached(
    line: Line, cue: Cue, spent: Floats, rests: Floats, booked: dict[int, float]
) -> tuple[int, float]:
    """The node last reached when a cue's wait is over, by the wand's pace, and how long ago."""
    span = cue.time + np.array([-1, 1]) * abs(cue.wait)
    low, high = np.searchsorted(line.times, span) + np.array([-8, 8]) * SHUFFLE
    low, high = max(low, 0), min(high, len(rests) - 1)
    stands = np.nan_to_num(rests[low : high + 1])
    extra = np.maximum([booked.get(node, 0.0) for node in range(low, high + 1)] - stands, 0.0)
    arrive = np.concatenate([[0.0], ((stands + extra)[:-1] + spent[low:high]).cumsum()])
    beats, wand = wand_clock(arrive, stands, extra, spent[low:high], line.times[low : high + 1])
    due = passing(beats, wand, cue.time) + cue.wait
    index = max(int(np.searchsorted(arrive, due, "right")) - 1, 0)
    return int(low + index), due - float(arrive[index])


def _clear_of(leaps: Sequence[Leap], node: int, last: int) -> int:
    """The first node from this one on that leaves room for every jump's run-up and landing."""
    for leap in leaps:
        (near, far), run = leap.zone, leap.speed**2 / (2 * _HARD)
        if near - max(run, 0.3) < node * NODE < far + max(run, 0.8) and node > SHUFFLE:
            node = math.ceil((far + max(run, 0.8)) / NODE)
    return min(node, last)


def wand_clock(
    arrive: Floats, stands: Floats, extra: Floats, took: Floats, times: Floats
) -> tuple[Floats, Floats]:
    """Knots of the wand's time against the animal's, from the wand's `times` at some nodes.

    The wand creeps on through a stand of its own making, and stops for the `extra` time that
    actions add. So lengthening a stand moves no place that was already in it.
    """
    nodes = np.flatnonzero(extra[: len(took)])
    share = stands[nodes] / (stands[nodes] + took[nodes])
    held = times[nodes] + share * (times[nodes + 1] - times[nodes])
    begins = arrive[nodes] + stands[nodes]
    after = np.repeat(nodes + 1, 2)
    return (
        np.insert(arrive, after, np.column_stack([begins, begins + extra[nodes]]).ravel()),
        np.insert(times, after, np.repeat(held, 2)),
    )


def passing(beats: Floats, wand: Floats, time: float) -> float:
    """When a clock first shows one of the wand's times."""
    after = int(np.clip(np.searchsorted(wand, time), 1, len(wand) - 1))
    return float(np.interp(time, wand[after - 1 : after + 1], beats[after - 1 : after + 1]))


def queue(due: Sequence[tuple[float, Cue]], arrive: float, moving: bool) -> list[Bout]:
    """Lay cues, each with the time that it is due, one after another from an arrival on."""
    bouts: list[Bout] = []
    free = arrive + _SETTLE * moving
    for time, cue in sorted(due, key=lambda each: each[0]):
        start = max(time, free)
        if bouts and start < free + _LINGER:
            bouts[-1] = Bout(bouts[-1].name, bouts[-1].start, start)
        free = start + cue.duration
        bouts.append(Bout(cue.name, start, free))
    return bouts
