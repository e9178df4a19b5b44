"""Decide when each node of a line is reached: the user's timing, where an animal could keep it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.locomotion.cues import ON_THE_MOVE, Bout, Cue
from purrform.locomotion.chunks import BEAT, NODE, TICK
from purrform.locomotion.manner import Manner
from purrform.locomotion.routing.ballistics import Leap
from purrform.locomotion.routing.line import Line
from purrform.locomotion.routing.rests import find_rests
from purrform.locomotion.routing.stops import READY, Stop, passing, place_stops, queue
from purrform.locomotion.routing.timing import BRAKE, Stretch, time_chunk
from purrform.species.schema import TOP_SPEED

_LOOK = math.ceil(TOP_SPEED**2 / (2 * BRAKE) / NODE)  # nodes needed to stop from top speed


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
    count, efforts = len(line.times), line.efforts()
    edges = np.unique(np.minimum(line.seams, count - 1)).tolist()
    spent, rests = find_rests(line, leaps, efforts[2], edges)
    stops = place_stops(line, leaps, cues, spent, rests)
    stands = np.flatnonzero(~np.isnan(rests)).tolist()
    waits = rests[stands].tolist()
    flights = np.array(
        [(*leap.zone, leap.speed, after.zone[0] - leap.zone[1] if after else 0.0)
         for leap, after in zip(leaps, [*leaps[1:], None], strict=False)]
    ).reshape(-1, 4)  # fmt: skip
    reaches = flights[:, 1] + np.maximum(flights[:, 3], 0.0)

    bouts: list[Bout] = []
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
            agility=manner.agility,
            efforts=efforts[:, first:end],
            times=line.times[first : last + 1] - since,
            spent=spent[first:end],
            fastest=manner.fastest(line.times[first + 1 : end + 1]),
            idle=line.idle[first + 1 : end + 1].nonzero()[0],
            rests=np.array([[node - first for node in stands[own]], waits[own]]),
            flights=near - np.array([first, first, 0, 0]) * NODE,
        )
        if due := [stop for stop in stops if first <= stop.node <= last]:
            due = [Stop(s.node - first, replace(s.cue, time=s.cue.time - since)) for s in due]
            chunk = time_chunk(stretch, due, np.concatenate([[], *wand_times]) - since)
        else:
            chunk = time_chunk(stretch, (), np.empty(0))
        start = seams[-1] * TICK
        places.append(first + chunk.places)
        wand_times.append(since + chunk.wand_times)
        stood.append(start + chunk.stands)
        bouts += [Bout(bout.name, start + bout.start, start + bout.end) for bout in chunk.bouts]
        delays += [(since + time, lost) for time, lost in chunk.delays]
        seams.append(seams[-1] + len(chunk.places))
        speed = chunk.speed
    timing = Pace(
        np.concatenate(places),
        np.concatenate(wand_times),
        np.array(seams),
        np.concatenate(stood),
        np.array(delays).reshape(-1, 2),
        tuple(bouts),
    )
    return _with_overlays(timing, [cue for cue in cues if cue.name in ON_THE_MOVE])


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
