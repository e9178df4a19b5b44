"""Signs of life that no curve asks for: breaths, blinks, glances and twitches."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lookup
from purrform.geometry.filters import ease
from purrform.locomotion.chunks import BEAT, TICK

_SPARSE = 3  # ticks
_BREATH = 13.0  # beats


@dataclass(frozen=True, eq=False)
class Whims:
    """Each runs from 0 to 1, or from -1 to 1 where it has two sides."""

    breath: Floats
    blink: Floats
    glance: Floats  # (ticks, 2), left and down
    ears: Floats  # (ticks, 2)
    tail: Floats  # (ticks, 2), a sway and a curl of the tip


def whims(seams: Ints, window: slice) -> Whims:
    """Each chunk has its own dice, and is at rest at both ends, so none depends on another."""
    first = int(np.searchsorted(seams, window.start, "right")) - 1
    spans = list(pairwise(seams[first : np.searchsorted(seams, window.stop) + 1].tolist()))
    rows = np.concatenate([
        _chunk(index, stop - start, max(window.start - start, 0), min(window.stop, stop) - start)
        for index, (start, stop) in enumerate(spans, first)
    ])  # fmt: skip
    return Whims(rows[:, 0], rows[:, 1], rows[:, 2:4], rows[:, 4:6], rows[:, 6:8])


def _chunk(index: int, ticks: int, start: int, stop: int) -> Floats:
    # They are slow, so they are worked out at a few ticks only and joined up.
    few = np.arange(start // _SPARSE, stop // _SPARSE + 2) * _SPARSE
    duration, times = ticks / BEAT, few * TICK
    dice = [np.random.default_rng((index, stream)) for stream in range(8)]

    def moments(stream: int, gaps: tuple[float, float]) -> Floats:
        when = dice[stream].uniform(*gaps, int(duration / gaps[0]) + 1).cumsum() - 0.8 * gaps[0]
        return np.asarray(when[when < duration - 3])

    def pulses(stream: int, gaps: tuple[float, float], rise: float, fall: float) -> Floats:
        when = np.concatenate([[-np.inf], moments(stream, gaps)])
        since = times - when[np.searchsorted(when, times) - 1]
        return ease(since, 0.0, rise) * ease(since, rise + fall + 0.15, rise + 0.15)

    def wander(stream: int, gaps: tuple[float, float], change: float, swing: float) -> Floats:
        """Hold a value, then move to another over `change` beats; `swing` makes sides alternate."""
        when = np.concatenate([[-np.inf], moments(stream, gaps)])
        values = np.random.default_rng((index, stream, 1)).uniform(-1, 1, len(when))
        values = (1 - swing) * values + swing * (-1.0) ** np.arange(len(when))
        values[0] = 0.0
        latest = np.searchsorted(when, times) - 1
        before, after = values[np.maximum(latest - 1, 0)], values[latest]
        value = before + (after - before) * ease(times - when[latest], 0.0, change)
        return value * ease(times, duration, duration - 3.5)

    breaths = max(1, round(duration / _BREATH))
    rows = np.column_stack([
        np.sin(np.pi * breaths * times / duration) ** 2,
        pulses(0, (12.0, 30.0), 0.5, 0.9),
        wander(1, (5.0, 14.0), 2.2, 0.3),
        wander(2, (6.0, 15.0), 2.8, 0.0),
        pulses(3, (9.0, 34.0), 0.5, 1.6),
        pulses(4, (11.0, 38.0), 0.5, 1.6),
        wander(5, (5.0, 7.5), 5.0, 0.55),
        wander(6, (4.0, 9.0), 3.5, 0.3),
    ])  # fmt: skip
    return lookup(rows, (np.arange(start, stop) - few[0]) / _SPARSE)
