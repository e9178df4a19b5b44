"""What a minute's cadence, or its rest, looks like in a cartoon."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

import numpy as np

from purrform.cycles.race.days import MINUTES, Day

RUN = 130  # steps a minute at which a run begins
STILL_RUNNING = 115  # and under which it ends
WALK = 20  # at which a walk begins; it ends under half of this
HOURLY_WALK = 5  # the same for an hour's average, in which a short walk is spread thin
PANTING = 20  # minutes of rest after a run
NIGHT = (22 * 60, 6 * 60)
NIGHT_REST, SETTLING = 45, 15  # minutes: a rest this long at night is sleep, after so many
LONG_REST, DOZING = 120, 30  # the same by day

T = TypeVar("T")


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


def activities(day: Day) -> list[Activity]:
    """One for each minute."""
    walks = np.interp(day.grain, (5, 15, 60), (WALK, WALK / 2, HOURLY_WALK))
    minutes, now = [], RESTING
    for cadence, walk in zip(day.steps.round(3), walks, strict=True):
        if cadence >= (STILL_RUNNING if now is RUNNING else RUN):
            now = RUNNING
        else:
            now = WALKING if cadence >= (walk if now is RESTING else walk / 2) else RESTING
        minutes.append(now)
    last_run = -MINUTES
    for activity, start, end in list(spells(minutes)):
        if activity is RUNNING:
            last_run = end
        elif activity is RESTING:
            if start - last_run < PANTING:  # a short walk to cool down may come between
                panted = min(start + PANTING, end)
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


def _falls_asleep(start: int, end: int) -> int:
    """When a rest turns to sleep, or its end if it never does."""
    if start == 0 and end >= SETTLING:  # it began the evening before
        return 0
    times = [end]
    if end - start >= LONG_REST:
        times.append(start + DOZING)
    if end - start >= NIGHT_REST or end == MINUTES:  # it goes on into tomorrow
        settled = start + SETTLING
        times.append(settled if start < NIGHT[1] else max(settled, NIGHT[0]))
    return min(times)
