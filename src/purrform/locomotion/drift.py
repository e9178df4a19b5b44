"""Drift: slow, seeded noise that keeps one stride from being a copy of the last.

It is drawn afresh for each chunk and fades to zero at both ends, so chunks can come in any order.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import sines_and_cosines
from purrform.geometry.filters import ease, saturate
from purrform.geometry.vec_quat import spline_weights
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT
from purrform.runtime.channels import Channel, Channels
from purrform.species import schema

_KNOT = 3 * TICKS_PER_UNIT  # ticks between random values: about a stride
_SPLINE = np.array([spline_weights(tick / _KNOT) for tick in range(_KNOT)]).T  # from 4 knots
_FADE = 3 * TICKS_PER_UNIT  # ticks at each end of a chunk
_FADING = ease(np.arange(_FADE + 1.0), 0, _FADE)
_BATCH = 48  # knots that are drawn at once
_TREND = np.array([0.25, 0.25, 1.8, 0.25, 0.25])  # weights on nearby knots, for a deviation of 1
_MOST = 2.4  # deviations, which no knot goes beyond


class Drifts(Channels):
    """Each wanders about 0, by a deviation of about 1 times the species' gain."""

    cadence: Channel
    spring: Channel  # of the trunk's bounce
    swagger: Channel  # of the girdles' roll and swing
    lift: Annotated[Channel, 4]  # of each paw
    neck: Channel  # its carriage
    tail: Channel  # the same
    swish: Channel  # how widely the tail sways
    wagging: Channel  # whether it wags
    look: Channel  # to the left


_STRIDE, _CARRIAGE = Drifts.columns().neck, Drifts.columns().look  # where each group's columns end


@dataclass(frozen=True, eq=False)
class Drift:
    """The drift of one course. With no `gains`, every stride is alike, as a loop needs."""

    gains: schema.Drift | None = None
    seams: Ints = field(default_factory=lambda: np.zeros(0, np.intp))

    def over(self, window: slice) -> Drifts:
        """A row for each tick."""
        return Drifts(self._columns(window, Drifts.width))

    def cadence(self, window: slice) -> Floats:
        """The first column alone, which is all that planning the steps needs."""
        return self._columns(window, 1)[:, 0]

    def beat(self, window: slice, period: float) -> Floats:
        """A sine with a period of some time units, which keeps its own time and not the legs'."""
        wave = np.zeros(window.stop - window.start)
        for _, rows, first, length in self._chunks(window):
            times = (first + np.arange(rows.stop - rows.start)) * TICK
            wave[rows] = sines_and_cosines(math.tau / period * times)[0]
            wave[rows] *= _fade(first, len(times), length)
        return wave

    def _columns(self, window: slice, count: int) -> Floats:
        table = np.zeros((count, window.stop - window.start))
        if self.gains is None:
            return table.T
        gains = np.full((Drifts.width, 1, 1), self.gains.attention)
        gains[:_CARRIAGE], gains[:_STRIDE] = self.gains.carriage, self.gains.stride
        for index, rows, first, length in self._chunks(window):
            knots = _knots(self.gains.seed, index, _BATCH * (1 + (length // _KNOT + 4) // _BATCH))
            ticks, (span, skipped) = rows.stop - rows.start, divmod(first, _KNOT)
            near = gains[:count] * knots[:count, span : (first + ticks) // _KNOT + 1]
            splines = (near.reshape(-1, 4) @ _SPLINE).reshape(count, -1)[:, skipped:][:, :ticks]
            np.multiply(splines, _fade(first, ticks, length), out=table[:, rows])
        return table.T

    def _chunks(self, window: slice) -> Iterator[tuple[int, slice, int, int]]:
        """Each chunk's index, the window's rows in it, its tick at the first, and its ticks."""
        if self.gains is None:
            return
        first = int(self.seams.searchsorted(window.start, "right")) - 1
        seams = self.seams[first : self.seams.searchsorted(window.stop) + 1].tolist()
        for index, (start, stop) in enumerate(pairwise(seams), first):
            low, high = max(window.start, start), min(window.stop, stop)
            rows = slice(low - window.start, high - window.start)
            yield index, rows, low - start, stop - start


def _fade(first: int, count: int, length: int) -> Floats:
    """The weight of some of the `length` ticks of a chunk."""
    ticks = np.arange(first, first + count)
    return _FADING.take(np.minimum(ticks, length - ticks), mode="clip")


@lru_cache(maxsize=64)  # a table of 5 kB that is the same for any take
def _knots(seed: int, chunk: int, count: int) -> Floats:
    """The random values under each span of a chunk's B-splines, (columns, spans, 4).

    A longer chunk starts with the same ones.
    """
    drawn = np.random.default_rng((seed, chunk)).normal(size=(count + len(_TREND), Drifts.width))
    mixed = sum(weight * drawn[lag : lag + count] for lag, weight in enumerate(_TREND))
    return sliding_window_view(saturate(np.asarray(mixed), _MOST).T, 4, axis=1)
