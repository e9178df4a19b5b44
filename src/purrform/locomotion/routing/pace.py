"""Decide when each node of a line is reached: the user's timing, where an animal could keep it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.filters import envelope, runs
from purrform.locomotion.actions import ON_THE_MOVE, Bout, Cue
from purrform.locomotion.chunks import BEAT, NODE, TICK
from purrform.locomotion.manner import Manner
from purrform.locomotion.repertoire import TOP_SPEED
from purrform.locomotion.routing.ballistics import Leap
from purrform.locomotion.routing.line import Line
from purrform.locomotion.routing.stops import (
    READY,
    SHUFFLE,
    Stop,
    passing,
    place_stops,
    queue,
    wand_clock,
)

_SPEED_UP, _BRAKE, _GRIP = 0.36, 0.42, 0.6  # accelerations, in g; the last is sideways
_SPIN = (0.42, 0.6)  # radians a beat: on the spot, and on the move
_LOOK = math.ceil(TOP_SPEED**2 / (2 * _BRAKE) / NODE)  # nodes needed to stop from top speed
_STILL, _DAWDLE = 0.04, 0.075  # a crawl that dips under the first speed lasts until the second
_AMBLE = 0.16  # speed of the few steps that a crawl is gathered into
_DRIFT = 1.6  # how far a crawling wand may get before the animal catches up
_PAUSE = 2.0  # beats: the shortest stand
_BETWEEN_LEAPS = 5.0  # beats needed to land and gather again
_NOTICED = (1.0, 2.2)  # beats of delay worth a word: on the way, and in starting or stopping
FIRST_STAND, LAST_STAND = 3.0, 7.0  # beats


@dataclass(frozen=True, eq=False)
class Pace:
    places: Floats  # (ticks,), as fractional nodes
    wand_times: Floats  # (ticks,), the wand's own time at each
    seams: Ints  # the tick that starts each chunk, then the tick count
    stands: Floats  # (stands, 2), arrival and departure; the first and last are the line's ends
    delays: Floats  # (places, 2): the wand's time, and beats lost to the animal's limits
    bouts: tuple[Bout, ...]  # those that need a stand come first, in order


def pace(line: Line, leaps: Sequence[Leap], cues: Sequence[Cue], manner: Manner) -> Pace:
    """Time a line chunk by chunk. The state handed on is one speed."""
    count = len(line.times)
    edges = np.unique(np.minimum(line.seams, count - 1)).tolist()
    spent, rests = np.diff(line.times), np.full(count, np.nan)
    for first, last in pairwise(edges):
        _gather_crawls(line, leaps, slice(first, last + 1), spent, rests)
    for leap in leaps:
        _wait_out(leap, leaps, spent, rests)
    rests[0] = np.nan_to_num(rests[0]) + FIRST_STAND
    rests[-1] = np.nan_to_num(rests[-1]) + LAST_STAND
    stops = place_stops(line, leaps, cues, spent, rests)

    bouts: list[Bout] = []
    wand_times: list[Floats] = []
    places, stands, delays, seams, speed = [], [], [], [0], 0.0
    for first, last in pairwise(edges):
        seen = slice(first, min(last + _LOOK, count - 1) + 1)
        own = last - first
        speeds, took, lost = _speeds(line, leaps, manner, seen, spent, rests[seen], speed)
        waits = rests[first : last + 1].copy()
        if last < count - 1:
            waits[-1] = np.nan  # the next chunk's
        waits = _repay(waits, took[:own] - spent[first:last], keep_last=last == count - 1)
        times, pauses = line.times[first : last + 1], np.nan_to_num(waits)
        due = [s for s in stops if first <= s.node <= last and not np.isnan(waits[s.node - first])]
        played, extra = _lengthen(due, first, times, pauses, took[:own], wand_times)
        leave = np.cumsum(pauses + extra + np.concatenate([[0.0], took[:own]]))
        arrive = leave - pauses - extra
        # A whole number of ticks, so that later chunks do not depend on this one's length.
        ticks = max(1, round(leave[-1] * BEAT))
        clock = np.arange(ticks) * (leave[-1] / ticks)
        places.append(first + _places(clock, leave, took[:own], speeds))
        wand_times.append(np.interp(clock, *wand_clock(arrive, pauses, extra, took[:own], times)))
        for bout in played:
            begin, end = (
                (seams[-1] + t * ticks / leave[-1]) * TICK for t in (bout.start, bout.end)
            )
            bouts.append(Bout(bout.name, float(begin), float(end)))
        stand = np.column_stack([arrive, leave])[~np.isnan(waits)]
        stands.append((seams[-1] + stand * (ticks / leave[-1])) * TICK)
        for start, stop in runs(lost[:own] > 1e-3).tolist():
            worst = start + int(lost[start:stop].argmax())
            at_an_end = first + start == 0 or first + stop == count - 1
            if lost[start:stop].sum() > _NOTICED[at_an_end]:
                delays.append((line.times[first + worst], lost[start:stop].sum()))
        seams.append(seams[-1] + ticks)
        speed = float(speeds[own])
    timing = Pace(
        np.concatenate(places),
        np.concatenate(wand_times),
        np.array(seams),
        np.concatenate(stands),
        np.array(delays).reshape(-1, 2),
        tuple(bouts),
    )
    return _with_overlays(timing, [cue for cue in cues if cue.name in ON_THE_MOVE])


def _lengthen(
    stops: Sequence[Stop],
    first: int,
    times: Floats,
    pauses: Floats,
    took: Floats,
    earlier: Sequence[Floats],
) -> tuple[list[Bout], Floats]:
    """The bouts of the chunk that starts at node `first`, and the time they add at each node.

    `earlier` holds the wand's time at each tick of the chunks before it.
    """
    bouts, extra = [], np.zeros(len(pauses))
    for node in sorted({stop.node - first for stop in stops}):
        arrive = np.concatenate([[0.0], ((pauses + extra)[:-1] + took).cumsum()])
        clock = wand_clock(arrive, pauses, extra, took, times)
        leave = float(arrive[node] + pauses[node])
        due: list[tuple[float, Cue]] = []
        for cue in (stop.cue for stop in stops if stop.node - first == node):
            time = passing(*clock, cue.time)
            if earlier and cue.time < times[0]:
                past = np.concatenate(earlier)
                time = passing(np.arange(-len(past), 0) * TICK, past, cue.time)
            if time > leave + 1e-6:
                # A cue from just past the stand is met before leaving, after those made earlier.
                time = max([leave, *(other for other, _ in due)]) - min(cue.wait, 0.0)
            due.append((time + cue.wait, cue))
        bouts += queue(due, float(arrive[node]), moving=first + node > 0)
        extra[node] = max(0.0, bouts[-1].end + READY - arrive[node] - pauses[node])
    return bouts, extra


def _with_overlays(timing: Pace, cues: Sequence[Cue]) -> Pace:
    """Add the actions that need no stand, and lengthen the last stand if they outlast it."""
    if not cues:
        return timing
    ticks = np.arange(len(timing.places)) * TICK
    due = [(passing(ticks, timing.wand_times, cue.time) + cue.wait, cue) for cue in cues]
    bouts = queue(due, 0.0, moving=False)
    more = max(0, math.ceil((bouts[-1].end + READY - ticks[-1]) * BEAT))
    seams, stands = timing.seams.copy(), timing.stands.copy()
    seams[-1] += more
    stands[-1, 1] += more * TICK
    places, wand_times = (np.pad(a, (0, more), "edge") for a in (timing.places, timing.wand_times))
    return Pace(places, wand_times, seams, stands, timing.delays, (*timing.bouts, *bouts))


def _gather_crawls(
    line: Line, leaps: Sequence[Leap], nodes: slice, spent: Floats, rests: Floats
) -> None:
    """Turn time `spent` between nodes into `rests` at nodes, wherever the wand barely moves.

    An animal does not glide at a few centimetres a second: it stands, then takes some steps.
    """
    effort, own = line.efforts(nodes)[2], spent[nodes.start : nodes.stop - 1]
    for start, stop in runs(envelope(1.0 * (own * _DAWDLE > effort), 2) > 0.9).tolist():
        pieces = math.ceil((stop - start) * NODE / _DRIFT)
        for cells in np.array_split(np.arange(start, stop), pieces):
            if np.maximum(own[cells] - effort[cells] / _STILL, 0).sum() < 0.5:
                continue
            spare = np.maximum(own[cells] - effort[cells] / _AMBLE, 0)
            own[cells] -= spare
            node = _standing_place(nodes.start + cells[spare.argmax()], leaps, rests)
            rests[node] = max(np.nan_to_num(rests[node]) + spare.sum(), _PAUSE)


def _wait_out(leap: Leap, leaps: Sequence[Leap], spent: Floats, rests: Floats) -> None:
    """A jump cannot be slow. Over a slow wand, the animal sizes it up for the time it will gain."""
    near, far = leap.zone
    own = spent[max(0, int(near / NODE)) : int(far / NODE)]
    spare = np.maximum(own - NODE / leap.speed, 0)
    if spare.sum() > 1.5 * _PAUSE:
        own -= spare
        node = _standing_place(int(near / NODE), leaps, rests)
        rests[node] = np.nan_to_num(rests[node]) + spare.sum()


def _standing_place(node: int, leaps: Sequence[Leap], rests: Floats) -> int:
    """The node to stand at: never in a jump, nor a shuffle away from another stand."""
    for leap in reversed(leaps):
        near, far = leap.zone
        if near - 0.3 < node * NODE < far + 0.8:
            node = max(0, int((near - 0.3) / NODE))
    if node >= len(rests) - SHUFFLE:
        return len(rests) - 1
    if node <= SHUFFLE:
        return 0
    taken = np.flatnonzero(~np.isnan(rests[node - SHUFFLE : node + SHUFFLE]))
    return node - SHUFFLE + int(taken[0]) if len(taken) else node


def _speeds(
    line: Line,
    leaps: Sequence[Leap],
    manner: Manner,
    nodes: slice,
    spent: Floats,
    rests: Floats,
    entry: float,
) -> tuple[Floats, Floats, Floats]:
    """Speed at each node; and for each cell, the time taken and the part of it that is delay."""
    distance, turn, effort = line.efforts(nodes)
    wanted = spent[nodes.start : nodes.stop - 1]
    spin = manner.agility * np.interp(distance / effort, [0.5, 0.95], _SPIN)
    top = manner.fastest(line.times[nodes][1:])
    least = np.maximum.reduce([distance / top, turn / spin, np.sqrt(distance * turn / _GRIP)])
    slowness = np.maximum(np.maximum(wanted, least) / effort, 1 / TOP_SPEED)
    slowness = np.concatenate([slowness[:1], slowness, slowness[-1:]])
    limit = 2 / (slowness[:-1] + slowness[1:])

    along = np.arange(nodes.start, nodes.stop) * NODE
    flying = np.zeros(len(limit))
    for leap, after in zip(leaps, [*leaps[1:], None], strict=False):
        near, far = leap.zone
        gap = after.zone[0] - far if after else 0.0
        if near <= along[-1] and far + max(gap, 0.0) >= along[0]:
            flying[(along >= near) & (along <= far)] = leap.speed
            if after:
                between = (along > far) & (along < far + gap)
                limit[between] = np.minimum(limit[between], max(gap / _BETWEEN_LEAPS, 0.1))
    limit = np.where(flying > 0, flying, limit)
    limit[0] = min(limit[0], entry) if nodes.start else 0.0
    if nodes.stop == len(line.times):
        limit[-1] = 0.0
    free = _reachable(limit, effort)
    limit[~np.isnan(rests)] = 0.0
    # Legs thrust and brake far harder in a jump than in a run, so a flight has its own speed.
    speeds = np.where((flying > 0) & np.isnan(rests), flying, _reachable(limit, effort))
    took = 2 * effort / np.maximum(speeds[:-1] + speeds[1:], 0.02)
    lost = np.where(
        (flying[1:] > 0) | line.idle[nodes][1:],
        0.0,
        2 * effort / np.maximum(free[:-1] + free[1:], 0.02) - wanted,
    )
    return speeds, took, np.where(lost > 0.08 * wanted, lost, 0.0)


def _reachable(limit: Floats, effort: Floats) -> Floats:
    """The highest speeds under a limit that speeding up and braking allow."""
    along = np.concatenate([[0.0], effort.cumsum()])
    gain, loss = 2 * _SPEED_UP * along, 2 * _BRAKE * along
    squared = np.minimum.accumulate(limit**2 - gain) + gain
    squared = np.minimum.accumulate((squared + loss)[::-1])[::-1] - loss
    return np.asarray(np.sqrt(np.maximum(squared, 0.0)))


def _repay(waits: Floats, late: Floats, keep_last: bool) -> Floats:
    """Shorten pauses by the time lost before them, which brings the user's timing back."""
    owed, repaid = np.concatenate([[0.0], late.cumsum()]), 0.0
    for node in np.flatnonzero(~np.isnan(waits)):
        least = LAST_STAND if keep_last and node == len(waits) - 1 else max(_PAUSE, waits[node] / 2)
        cut = max(0.0, min(owed[node] - repaid, waits[node] - least))
        waits[node] -= cut
        repaid += cut
    return waits


def _places(clock: Floats, leave: Floats, took: Floats, speeds: Floats) -> Floats:
    """Fractional nodes at some times, with a steady acceleration across each cell."""
    cell = np.clip(np.searchsorted(leave, clock, "right") - 1, 0, len(took) - 1)
    share = np.clip((clock - leave[cell]) / took[cell], 0.0, 1.0)
    before, after = speeds[cell] + 1e-9, speeds[cell + 1] + 1e-9
    places: Floats = cell + share * (2 * before + (after - before) * share) / (before + after)
    return places
