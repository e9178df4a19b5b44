"""A competitor's day: choose it, count the steps in each minute once, and name each activity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

import numpy as np

from purrform.errors import PurrformError, counted
from purrform.files.dates import DAY, as_date
from purrform.geometry.arrays import Floats, Ints
from purrform.step_race.steps.log import MOST_CADENCE, Log

MINUTES = 1440
_SLIPS = 3  # impossible minutes; fewer may be slips, where more are a misreading
_COARSE = 2 * 3600  # seconds; a source of longer records gives totals, and shows no detail

_RUN = 130  # steps a minute at which a run begins
_STILL_RUNNING = 115  # and under which it ends
_WALK = 20  # at which a walk begins; it ends under half of this
_HOURLY_WALK = 5  # the same for an hour's average, in which a short walk is spread thin
_PANTING = 20  # minutes of rest after a run
_NIGHT = (22 * 60, 6 * 60)
_NIGHT_REST, _SETTLING = 45, 15  # minutes: a rest this long at night is sleep, after so many
_LONG_REST, _DOZING = 120, 30  # the same by day

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Day:
    steps: Floats  # (1440,), in each minute
    grain: Floats  # (1440,), the minutes over which each count is an average
    notes: tuple[str, ...] = ()

    @property
    def total(self) -> int:
        return round(float(self.steps.sum()))


@dataclass(frozen=True)
class Activity:
    words: str
    cycle: str
    colour: str  # on the strip of the day
    slowness: float = 1.0  # of its cycle


SLEEPING = Activity("sleeping", "sleep", "#5a5fa8")
RESTING = Activity("resting", "tired", "#dccbb0", 2.0)
TIRED = Activity("tired", "tired", "#f2b63c")
WALKING = Activity("walking", "walk", "#35a79c")
RUNNING = Activity("running", "run", "#d8402f")
ACTIVITIES = (WALKING, RUNNING, TIRED, RESTING, SLEEPING)


def day_of(log: Log, number: int | None) -> Day:
    """One day of a log, by its `number` of days from 1970. Overlapping sources are counted once."""
    midnight = DAY * (number or 0) if log.dated else 0
    rows = np.flatnonzero((log.starts < midnight + DAY) & (log.starts >= midnight - 7 * DAY))
    if not log.dated:
        rows = np.arange(len(log.starts))
    starts = log.starts[rows] - midnight
    lengths = np.where(log.lengths[rows] > 0, log.lengths[rows], _instant(starts))
    inside = starts + lengths > 0
    if not inside.any():
        first, last = (as_date(int(time // DAY)) for time in (log.starts.min(), log.starts.max()))
        raise PurrformError(
            f"it has nothing for {as_date(number or 0)}. Its days run from {first} to {last}. "
            "Choose one that it has with --day."
        )
    table = np.column_stack(
        [log.sources[rows], starts, lengths, log.steps[rows], log.offsets[rows]]
    )
    records = np.unique(table[inside], axis=0)
    notes = []
    if repeats := int(inside.sum()) - len(records):
        notes.append(f"counted {counted(repeats, 'repeated record')} only once.")
    if clashes := len(records) - len(np.unique(records[:, [0, 1, 2, 4]], axis=0)):
        notes.append(f"added {counted(clashes, 'record')} with the same time as another.")
    ranked = _ranked(records, log.source_names)
    if len(ranked) > 1:
        names = ", then ".join(log.source_names[source] or "the unnamed" for source in ranked[:5])
        notes.append(f"where sources overlap, one was counted: {names}.")
    steps, grain = _merged([records[records[:, 0] == s, 1:4] for s in ranked], wrap=not log.dated)
    if (impossible := steps > 2 * MOST_CADENCE).any():
        minute = int(steps.argmax())
        if impossible.sum() >= _SLIPS and steps[impossible].sum() > steps[~impossible].sum():
            raise PurrformError(
                f"most of its steps come faster than anyone can take them, such as "
                f"{steps[minute]:,.0f} in the minute from {minute // 60:02}:{minute % 60:02}. If "
                "some rows are running totals, take them out; if all are, head the column "
                "cumulative steps."
            )
        notes.append(
            f"{steps[minute]:,.0f} steps in the minute from {minute // 60:02}:{minute % 60:02} are "
            "more than anyone can take. They were counted; check the file."
        )
    return Day(steps, grain, tuple(notes))


def choose_days(logs: Sequence[Log]) -> list[int | None]:
    """The latest full day that all share, or else each one's own. None for a log with no dates."""
    full = [_full_days(log) if log.dated else None for log in logs]
    dated = [days for days in full if days is not None]
    shared = set.intersection(*dated) if dated else set()
    return [None if days is None else max(shared or days) for days in full]


def activities(day: Day) -> list[Activity]:
    """The activity in each minute of a day."""
    walks = np.interp(day.grain, (5, 15, 60), (_WALK, _WALK / 2, _HOURLY_WALK))
    minutes, now = [], RESTING
    for cadence, walk in zip(day.steps.round(3), walks, strict=True):
        if cadence >= (_STILL_RUNNING if now is RUNNING else _RUN):
            now = RUNNING
        else:
            now = WALKING if cadence >= (walk if now is RESTING else walk / 2) else RESTING
        minutes.append(now)
    last_run = -MINUTES
    for activity, start, end in list(spells(minutes)):
        if activity is RUNNING:
            last_run = end
        elif activity is RESTING:
            if start - last_run < _PANTING:  # a short walk to cool down may come between
                panted = min(start + _PANTING, end)
                minutes[start:panted] = [TIRED] * (panted - start)
            asleep = _falls_asleep(start, end)
            minutes[asleep:end] = [SLEEPING] * (end - asleep)
    return minutes


def spells(values: Sequence[T]) -> Iterator[tuple[T, int, int]]:
    """Each run of equal values, with its start and its end."""
    start = 0
    for value, group in groupby(values):
        end = start + sum(1 for _ in group)
        yield value, start, end
        start = end


def _instant(starts: Floats) -> Floats:
    """A record with no length takes the rest of its minute."""
    return np.asarray(60 - starts % 60)


def _ranked(records: Floats, names: Sequence[str]) -> list[int]:
    """Sources, the most trusted first: detail before totals, a watch, and then most steps."""

    def rank(source: int) -> tuple[bool, bool, float, str]:
        _, _, lengths, steps, _ = records[records[:, 0] == source].T
        coarse = bool(lengths @ steps > _COARSE * steps.sum())
        return coarse, "watch" not in names[source].casefold(), -steps.sum(), names[source]

    return sorted(np.unique(records[:, 0]).astype(int).tolist(), key=rank)


def _merged(sources: list[Floats], *, wrap: bool) -> tuple[Floats, Floats]:
    """Steps and grain by the minute, from each source's rows of start, length and steps.

    A record gives steps only to the seconds that no better source covers. It gives its share for
    those seconds, but never more than it counted beyond what the better sources did.
    """
    counted_so_far, grain = np.zeros(DAY), np.zeros(DAY)
    for records in sources:
        added = np.zeros(DAY)
        for start, length, steps in records.tolist():
            first = int(start // 1)
            last = max(round(start + length), first + 1)
            seconds: Ints = np.arange(max(first, 0), min(last, DAY))
            if wrap:
                seconds = np.arange(first, min(last, first + DAY)) % DAY
            seen = counted_so_far[seconds]
            free = seconds[seen == 0]
            if steps and len(free):
                rate = steps / (last - first)
                added[free] += min(rate, max(rate * len(seconds) - seen.sum(), 0) / len(free))
                grain[free] = length / 60
        counted_so_far += added
    return counted_so_far.reshape(MINUTES, 60).sum(axis=1), grain.reshape(MINUTES, 60).max(axis=1)


def _full_days(log: Log) -> set[int]:
    """Days with a third of the usual steps and over half of the usual hours, or else the best."""
    hours = ((log.starts + np.minimum(log.lengths, 3600) / 2) // 3600).astype(np.int32)
    first = int(hours.min()) // 24
    hours -= 24 * first
    size = (int(hours.max()) // 24 + 1) * 24
    by_hour = np.zeros(size)
    for source in np.argsort(-np.bincount(log.sources))[:10]:
        own = log.sources == source
        by_hour = np.maximum(by_hour, np.bincount(hours[own], log.steps[own], size))
    by_day = by_hour.reshape(-1, 24)
    totals, spreads = by_day.sum(axis=1), (by_day > 0).sum(axis=1)
    if not totals.any():
        return {first + int(day) for day in np.unique(hours // 24)}
    usual_total, usual_spread = (np.percentile(each[totals > 0], 75) for each in (totals, spreads))
    full = (totals >= usual_total / 3) & (spreads > usual_spread / 2)
    return {first + int(day) for day in (np.flatnonzero(full) if full.any() else [totals.argmax()])}


def _falls_asleep(start: int, end: int) -> int:
    """When a rest turns to sleep, or its end if it never does."""
    if start == 0 and end >= _SETTLING:  # it began the evening before
        return 0
    times = [end]
    if end - start >= _LONG_REST:
        times.append(start + _DOZING)
    if end - start >= _NIGHT_REST or end == MINUTES:  # it goes on into tomorrow
        settled = start + _SETTLING
        times.append(settled if start < _NIGHT[1] else max(settled, _NIGHT[0]))
    return min(times)
