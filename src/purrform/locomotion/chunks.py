"""The grids that plans are laid on, and planning one chunk of rows at a time.

Every filter has finite support, so rows that are planned from a window with a wide enough margin
match those planned from the whole. A seam is the row at which one chunk ends and the next starts.
"""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.filters import smooth

TICKS_PER_UNIT = 24
TICK = 1 / TICKS_PER_UNIT  # time units: the fixed step of time
NODE = 0.05  # hip heights: the fixed step along a line
CHUNK = 96.0  # time units of a path's own time between two phase resets


def in_chunks(plan: Callable[[slice], Floats], seams: Ints, margin: int) -> Floats:
    """Join the rows between each pair of seams, planned from a window `margin` rows wider."""
    total = int(seams[-1])
    for start, stop in pairwise(seams.tolist()):
        chunk = with_margin(plan, total, margin, slice(start, stop))
        if start == 0:  # NumPy is quickest on contiguous columns
            rows = np.empty((total, chunk.shape[1]), order="F")
        rows[start:stop] = chunk
    return rows


def with_margin(
    plan: Callable[[slice], Floats], total: int, margin: int, rows: slice, ahead: int | None = None
) -> Floats:
    """Some of `total` rows, planned from a window that is `margin` rows wider, or `ahead` after."""
    low, high = max(0, rows.start - margin), rows.stop + (margin if ahead is None else ahead)
    return plan(slice(low, min(total, high)))[rows.start - low : rows.stop - low]


def split_long(seams: Ints, longest: int) -> Ints:
    """Add seams, evenly, wherever two are more than `longest` rows apart."""
    if np.diff(seams).max() <= longest:
        return seams
    pieces = [
        np.linspace(start, stop, -((start - stop) // longest), endpoint=False).astype(np.intp)
        for start, stop in pairwise(seams.tolist())
    ]
    return np.concatenate([*pieces, seams[-1:]])


def tick_times(window: slice) -> Floats:
    """The time of each tick in a window."""
    return np.arange(window.start, window.stop) * TICK


def blur(rows: Floats, sigma: float) -> Floats:
    """A Gaussian blur of rows that are one tick apart, with `sigma` in time units."""
    return smooth(rows, sigma * TICKS_PER_UNIT)


class LazyRows:
    """A table whose rows are planned, by `plan`, when first read. Threads may share it.

    Rows are planned in the blocks between fixed `seams` and never change, so even their rounding
    does not depend on the order in which they are asked for.
    """

    def __init__(self, seams: Sequence[int], width: int, plan: Callable[[slice], Floats]) -> None:
        self.seams, self._rows, self._plan = seams, np.empty((seams[-1], width)), plan
        self._done = bytearray(len(seams) - 1)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, window: slice) -> Floats:
        return self.covering(window.start, window.stop)[window]

    def covering(self, start: int, stop: int) -> Floats:
        """The whole table, of which only the rows from `start` to `stop` may be read."""
        first, end = bisect_right(self.seams, start, 1) - 1, bisect_left(self.seams, stop)
        if self._done.find(0, first, end) >= 0:
            with self._lock:
                while (index := self._done.find(0, first, end)) >= 0:
                    window = slice(self.seams[index], self.seams[index + 1])
                    self._rows[window] = self._plan(window)
                    self._done[index] = 1
        return self._rows
