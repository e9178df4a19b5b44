"""Fill the time for which an action is held with repeats of its phrase. Times are time units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from purrform.actions.choreography import Phrase
from purrform.actions.pose_timeline import Change, PoseTimeline, Posture
from purrform.geometry.arrays import Floats

_BRISK = 0.6  # the least share of its natural length that a phrase is fitted into
_KEYED = 4  # repeats that are keyed, and so may differ. The later ones replay them.


@dataclass(frozen=True)
class Beats:
    """A phrase of parts that each end in the posture they began in, so it can stop after any."""

    parts: Sequence[Phrase]

    def __call__(self, s: PoseTimeline) -> float:
        total = 0.0
        for part in self.parts:
            length = part(s)
            s.wait(length)
            total += length
        return total


@dataclass(eq=False)
class _Replay(Change):
    """Some changes, played again and again.

    Every pose looks through all of a timeline's changes, so their number must not grow with time.
    """

    source: PoseTimeline = field(kw_only=True)  # which has only those changes
    period: float = field(kw_only=True)
    count: int = field(kw_only=True)

    def share(self, times: Floats) -> Floats:
        times, offsets = times[:, 0], np.zeros((len(times), Posture.width))
        length = self.end - self.start - (self.count - 1) * self.period
        first = max(math.ceil((times[0] - self.start - length) / self.period), 0)
        last = min(math.floor((times[-1] - self.start) / self.period), self.count - 1)
        for number in range(first, last + 1):
            start = self.start + number * self.period
            rows = slice(*np.searchsorted(times, (start, start + length)))
            earlier = times[rows] - (number + 1) * self.period
            offsets[rows] += self.source.postures(earlier).values - self.source.start
        return offsets


def repeat(s: PoseTimeline, trial: PoseTimeline, phrase: Phrase, start: float, end: float) -> None:
    """Fill some time with as much of a phrase as suits its natural length, measured on `trial`."""
    parts = phrase.parts if isinstance(phrase, Beats) else [phrase]
    ends = np.cumsum([0.0, *(part(trial) for part in parts)]).tolist()
    whole, spare = divmod(end - start, ends[-1])
    extra = int(np.abs(np.subtract(ends, spare)).argmin())
    count, extra = divmod(int(whole) * len(parts) + extra, len(parts))
    natural = count * ends[-1] + ends[extra]
    if not natural or (scale := (end - start) / natural) <= _BRISK:
        return
    period = scale * ends[-1]
    edges = [start + number * period for number in range(count + 1)] + [end] * bool(extra)
    replays = max(count // _KEYED - 1, 0)
    marks = len(s.changes), len(s.footsteps), len(s.events)
    for number, span in enumerate(pairwise(edges)):
        if number == _KEYED and replays:
            _replay(s, marks, _KEYED * period, replays)
            if replays > 2:  # the first and the last overlap other moves
                long = _KEYED * period
                s.replays.append((span[0] + long, span[0] + (replays - 1) * long, long))
        if not _KEYED <= number < _KEYED * (replays + 1):
            s.origin, s.scale = span[0], scale
            (phrase if number < count else Beats(parts[:extra]))(s)
        s.holds.append(span)


def _replay(s: PoseTimeline, marks: tuple[int, int, int], period: float, count: int) -> None:
    """Play again the changes, footsteps and events that follow some marks in their lists."""
    source = PoseTimeline(s.body, s.site, s.standing)
    source.changes, steps, events = (
        s.changes[marks[0] :],
        s.footsteps[marks[1] :],
        s.events[marks[2] :],
    )
    for late in (period * np.arange(1, count + 1)).tolist():
        s.footsteps += [replace(x, lift=x.lift + late, land=x.land + late) for x in steps]
        s.events += [event._replace(time=event.time + late) for event in events]
    if source.changes:
        start = min(change.start for change in source.changes) + period
        end = max(change.end for change in source.changes) + count * period
        columns, amount = slice(0, Posture.width), np.ones(1)
        s.changes.append(
            _Replay(columns, start, end, amount, True, source=source, period=period, count=count)
        )
