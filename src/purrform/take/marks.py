"""Meet a take's marks, by scaling the speeds between each and the one before it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from purrform.locomotion.trajectory.speed_profile import Pacing
from purrform.locomotion.trajectory.stops import PAUSE
from purrform.take.paths import Mark
from purrform.take.timeline import Timeline

ON_TIME = 0.6  # ticks within which a mark is met
_SCALES = (-7.0, 5.0)  # natural logarithms of the least and the most that times are multiplied by
_STROLL = 0.12  # the slowest that a mark makes the animal walk; it waits for any time left over
_SWEEPS = 6  # over all the marks, since braking for one stretch begins in the one before

_Spot = tuple[int, int]  # a course, and a node of its line


def meet(timeline: Timeline, marks: Sequence[Mark]) -> Timeline:
    """A timeline that meets each mark, or comes as near to it as the animal can."""
    if not marks:
        return timeline
    marks = sorted(marks, key=lambda mark: (timeline.time_of(mark.at), mark.time))
    spots = [(0, 0), *(_spot(timeline, mark) for mark in marks)]
    for _ in range(_SWEEPS):
        before = [timeline.time_of(mark.at) for mark in marks]
        for mark, start, end in zip(marks, spots, spots[1:], strict=False):
            timeline = _met(timeline, mark, start, end)
        moved = np.subtract(before, [timeline.time_of(mark.at) for mark in marks])
        if np.abs(moved).max() < ON_TIME * timeline.tick:
            break
    return timeline


def _spot(timeline: Timeline, mark: Mark) -> _Spot:
    index = timeline.index_of(mark.at)
    timed = timeline.courses[index]
    wand = timed.wand_of(mark.at)
    if mark.at.stay is not None and (stand := timed.timing.stand_for(wand)):
        return index, stand.node
    return index, min(int(timed.routing.pacing.line.times.searchsorted(wand)), timed.timing.final)


def _met(timeline: Timeline, mark: Mark, start: _Spot, end: _Spot) -> Timeline:
    """Change the stretch before a mark, which runs from `start` to `end`."""
    from scipy.optimize import brentq  # slow to import, and few takes have marks

    close, wait = ON_TIME * timeline.tick, 0.0
    if start >= end or abs(timeline.time_of(mark.at) - mark.time) <= close:
        return timeline

    @cache
    def tried(scale: float, wait: float) -> Timeline:
        return _paced(timeline, start, end, math.exp(scale), wait)

    def lateness(scale: float) -> float:
        late = tried(scale, wait).time_of(mark.at) - mark.time
        return late if abs(late) > close else 0.0

    quickest, slowest = _SCALES
    if lateness(0.0) < 0 and lateness(slowest) < 0:
        # With time to spare even at a stroll, it waits, and then goes as it was drawn.
        wait = max(-lateness(0.0) / timeline.body.time_scale, PAUSE)
    limit = quickest if lateness(0.0) > 0 else slowest
    if lateness(0.0) * lateness(limit) > 0:
        return tried(limit, wait)
    return tried(brentq(lateness, 0.0, limit, xtol=1e-6, disp=False), wait)


def _paced(timeline: Timeline, start: _Spot, end: _Spot, scale: float, wait: float) -> Timeline:
    """Scale the drawn times of a stretch, and wait in its first course."""
    changed = {}
    for index in range(start[0], end[0] + 1):
        timed = timeline.courses[index]
        drawn, pacing = timed.routing.pacing, timed.timing.pacing
        first = start[1] if index == start[0] else 0
        last = end[1] if index == end[0] else timed.timing.final
        own, spent, rests = slice(first, last), pacing.spent.copy(), pacing.rests.copy()
        slowest = np.maximum(drawn.spent[own], drawn.efforts[2, own] / _STROLL)
        spent[own], rests[own] = np.minimum(scale * drawn.spent[own], slowest), drawn.rests[own]
        shown = max(first, int(drawn.line.times.searchsorted(timed.routing.shown[0])))
        if wait and (node := _waiting_place(drawn, shown, last)) is not None:
            rests[node], wait = np.fmax(rests[node], 0.0) + wait, 0.0
        pacing = replace(pacing, spent=spent, rests=rests)
        timing = timed.timing.changed(pacing, timed.timing.stops, (first, last))
        changed[index] = replace(timed, timing=timing)
    return timeline.with_courses(changed)


def _waiting_place(pacing: Pacing, first: int, last: int) -> int | None:
    """The first stand between two nodes; or else a new one, halfway."""
    stands = np.flatnonzero(~np.isnan(pacing.rests[first:last]))
    halfway = pacing.room.stand_for((first + last) // 2, pacing.rests)
    node = first + int(stands[0]) if len(stands) else halfway
    return node if first <= node < last else None
