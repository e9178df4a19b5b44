"""Signs of life that no curve asks for: breaths, blinks, glances and twitches."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lookup
from purrform.geometry.vec_quat import eased
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT
from purrform.runtime.jit import strided

_SPARSE = 3  # ticks
_THROWS = 64  # at a time. No gap is under 4 beats, so one for every 3 outlasts a chunk.
_BREATH = 13.0  # beats


@dataclass(frozen=True, eq=False)
class IdleMotion:
    """Each runs from 0 to 1, or from -1 to 1 where it has two sides."""

    breath: Floats
    blink: Floats
    glance: Floats  # (ticks, 2), left and down
    ears: Floats  # (ticks, 2)
    tail: Floats  # (ticks, 2), a sway and a curl of the tip


class _Habit(NamedTuple):
    """Something that happens every so often. Times are beats."""

    stream: int  # of the dice
    gaps: tuple[float, float]
    rise: float
    fall: float = 0.0  # with one it is a pulse; without, it holds each new value
    swing: float = 0.0  # how far those values' sides alternate


# In the order of `IdleMotion`, after the breath.
_HABITS = (
    _Habit(0, (12.0, 30.0), 0.5, fall=0.9),
    _Habit(1, (5.0, 14.0), 2.2, swing=0.3),
    _Habit(2, (6.0, 15.0), 2.8),
    _Habit(3, (9.0, 34.0), 0.5, fall=1.6),
    _Habit(4, (11.0, 38.0), 0.5, fall=1.6),
    _Habit(5, (5.0, 7.5), 5.0, swing=0.55),
    _Habit(6, (4.0, 9.0), 3.5, swing=0.3),
)
_TIMINGS = np.array([(habit.rise, habit.fall) for habit in _HABITS])


def idle_motion(seams: Ints, window: slice) -> IdleMotion:
    """Each chunk has its own dice, and is at rest at both ends, so none depends on another."""
    first = int(np.searchsorted(seams, window.start, "right")) - 1
    spans = list(pairwise(seams[first : np.searchsorted(seams, window.stop) + 1].tolist()))
    rows = np.concatenate([
        _chunk(index, stop - start, max(window.start - start, 0), min(window.stop, stop) - start)
        for index, (start, stop) in enumerate(spans, first)
    ])  # fmt: skip
    return IdleMotion(rows[:, 0], rows[:, 1], rows[:, 2:4], rows[:, 4:6], rows[:, 6:8])


def _chunk(index: int, ticks: int, start: int, stop: int) -> Floats:
    # They are slow, so they are worked out at a few ticks only and joined up.
    few = np.arange(start // _SPARSE, stop // _SPARSE + 2) * _SPARSE
    duration, times, rows = (
        ticks / TICKS_PER_UNIT,
        few * TICK,
        np.empty((len(few), 1 + len(_HABITS))),
    )
    rows[:, 0] = np.sin(np.pi * max(1, round(duration / _BREATH)) * times / duration) ** 2
    moments, values = _throws(index, _THROWS * (1 + int(duration / _THROWS / 3)))
    _play(_TIMINGS, moments, values, duration, times, rows[:, 1:])
    return lookup(rows, (np.arange(start, stop) - few[0]) / _SPARSE)


@lru_cache(maxsize=64)  # a table of 7 kB that is the same for any take
def _throws(index: int, count: int) -> tuple[Floats, Floats]:
    """When each habit comes up in a chunk, and the value that it goes to; both (habits, count)."""
    moments, values = np.zeros((2, len(_HABITS), count))
    for row, (stream, gaps, _, _, swing) in enumerate(_HABITS):
        waits = np.random.default_rng((index, stream)).uniform(*gaps, count - 1)
        moments[row] = -np.inf, *(waits.cumsum() - 0.8 * gaps[0])
        thrown = np.random.default_rng((index, stream, 1)).uniform(-1, 1, count)
        values[row, 1:] = ((1 - swing) * thrown + swing * (-1.0) ** np.arange(count))[1:]
    return moments, values


@strided("rows")
def _play(
    timings: Floats, moments: Floats, values: Floats, duration: float, times: Floats, rows: Floats
) -> None:
    for habit in range(len(timings)):
        rise, fall, latest = timings[habit, 0], timings[habit, 1], 0
        for row in range(len(times)):
            while moments[habit, latest + 1] < min(times[row], duration - 3):
                latest += 1
            since, before = times[row] - moments[habit, latest], values[habit, max(latest - 1, 0)]
            share = eased(since, 0.0, rise)
            if fall:
                rows[row, habit] = share * eased(since, rise + fall + 0.15, rise + 0.15)
            else:
                value = before + share * (values[habit, latest] - before)
                rows[row, habit] = value * eased(times[row], duration, duration - 3.5)
