"""Idle motion, which no curve asks for: breaths, blinks, glances and twitches.

Noise is seeded for each chunk and fades to zero at both ends, so chunks can come in any order.
"""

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

_SPARSE = 3  # ticks between the samples of these slow movements
_BATCH, _BATCH_TIME = 64, 192  # events that are drawn at once, and time units that they outlast
_BREATH, _PEAK, _QUIET, _FADE = 13.0, 0.15, 3, 3.5  # time units; the last two end a chunk
_HEAD_START = 0.8  # the share of the shortest gap that has passed as a chunk starts
_GLANCE_NOD, _BREATH_NOD = 0.13, 0.02  # radians


@dataclass(frozen=True, eq=False)
class IdleMotion:
    """Each runs from 0 to 1, or from -1 to 1 where it has two sides."""

    breath: Floats
    blink: Floats
    glance: Floats  # (ticks, 2), left and down
    ears: Floats  # (ticks, 2)
    tail: Floats  # (ticks, 2), a sway and a curl of the tip

    @property
    def nod(self) -> Floats:
        """Radians that the head dips."""
        return _GLANCE_NOD * self.glance[:, 1] - _BREATH_NOD * self.breath


class _Noise(NamedTuple):
    """Events at random times, in time units."""

    gaps: tuple[float, float]
    rise: float
    fall: float = 0.0  # with one, each event is a pulse; without, it moves to a new value
    swing: float = 0.0  # how far those values' sides alternate


_NOISES = (  # in the order of `IdleMotion`, after the breath
    _Noise((12.0, 30.0), 0.5, fall=0.9),
    _Noise((5.0, 14.0), 2.2, swing=0.3),
    _Noise((6.0, 15.0), 2.8),
    _Noise((9.0, 34.0), 0.5, fall=1.6),
    _Noise((11.0, 38.0), 0.5, fall=1.6),
    _Noise((5.0, 7.5), 5.0, swing=0.55),
    _Noise((4.0, 9.0), 3.5, swing=0.3),
)
_TIMINGS = np.array([(noise.rise, noise.fall) for noise in _NOISES])


def idle_motion(seams: Ints, window: slice) -> IdleMotion:
    first = int(np.searchsorted(seams, window.start, "right")) - 1
    spans = list(pairwise(seams[first : np.searchsorted(seams, window.stop) + 1].tolist()))
    rows = np.concatenate([
        _chunk(index, stop - start, max(window.start - start, 0), min(window.stop, stop) - start)
        for index, (start, stop) in enumerate(spans, first)
    ])  # fmt: skip
    return IdleMotion(rows[:, 0], rows[:, 1], rows[:, 2:4], rows[:, 4:6], rows[:, 6:8])


def _chunk(index: int, ticks: int, start: int, stop: int) -> Floats:
    few = np.arange(start // _SPARSE, stop // _SPARSE + 2) * _SPARSE
    duration, times = ticks / TICKS_PER_UNIT, few * TICK
    rows = np.empty((len(few), 1 + len(_NOISES)))
    rows[:, 0] = np.sin(np.pi * max(1, round(duration / _BREATH)) * times / duration) ** 2
    moments, values = _events(index, _BATCH * (1 + int(duration / _BATCH_TIME)))
    _play(_TIMINGS, moments, values, duration, times, rows[:, 1:])
    return lookup(rows, (np.arange(start, stop) - few[0]) / _SPARSE)


@lru_cache(maxsize=64)  # a table of 7 kB that is the same for any take
def _events(index: int, count: int) -> tuple[Floats, Floats]:
    """The time of each event in a chunk, and the value that it goes to; both (noises, count)."""
    moments, values = np.zeros((2, len(_NOISES), count))
    for row, (gaps, _, _, swing) in enumerate(_NOISES):
        waits = np.random.default_rng((index, row)).uniform(*gaps, count - 1)
        moments[row] = -np.inf, *(waits.cumsum() - _HEAD_START * gaps[0])
        drawn = np.random.default_rng((index, row, 1)).uniform(-1, 1, count)
        values[row, 1:] = ((1 - swing) * drawn + swing * (-1.0) ** np.arange(count))[1:]
    return moments, values


@strided("rows")
def _play(
    timings: Floats, moments: Floats, values: Floats, duration: float, times: Floats, rows: Floats
) -> None:
    for noise in range(len(timings)):
        rise, fall, latest = timings[noise, 0], timings[noise, 1], 0
        for row in range(len(times)):
            while moments[noise, latest + 1] < min(times[row], duration - _QUIET):
                latest += 1
            since, before = times[row] - moments[noise, latest], values[noise, max(latest - 1, 0)]
            share = eased(since, 0.0, rise)
            if fall:
                rows[row, noise] = share * eased(since, rise + fall + _PEAK, rise + _PEAK)
            else:
                value = before + share * (values[noise, latest] - before)
                rows[row, noise] = value * eased(times[row], duration, duration - _FADE)
