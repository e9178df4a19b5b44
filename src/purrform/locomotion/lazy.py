"""A table with a row for each tick, whose rows are planned when they are first needed."""

import threading
from collections.abc import Callable

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.locomotion.chunks import BEAT

_PIECE = 4 * BEAT  # ticks that are planned together or not at all
_LONGEST = 56  # pieces planned at once, which bounds the memory for working
_AHEAD = 12  # pieces planned for a reader who is moving forwards, so that they share margins


class LazyRows:
    """`plan` gives the rows of any window. Threads may share it: a planned row never changes."""

    def __init__(self, count: int, width: int, plan: Callable[[slice], Floats]) -> None:
        self._rows, self._plan = np.empty((count, width)), plan
        self._done = bytearray(-(-count // _PIECE))
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._rows)

    def covering(self, start: int, stop: int) -> Floats:
        """The whole table, of which only the rows from `start` to `stop` may be read."""
        first, end = max(start, 0) // _PIECE, -(-stop // _PIECE)
        if self._done.find(0, first, end) >= 0:
            with self._lock:
                while (missing := self._done.find(0, first, end)) >= 0:
                    self._fill(missing, end)
        return self._rows

    def _fill(self, first: int, end: int) -> None:
        """Plan from one missing piece on, towards `end`."""
        if first and self._done[first - 1]:
            end = max(end, first + _AHEAD)
        planned = self._done.find(1, first, end)
        count = (min(end, len(self._done)) if planned < 0 else planned) - first
        count //= -(-count // _LONGEST)
        window = slice(first * _PIECE, min((first + count) * _PIECE, len(self._rows)))
        self._rows[window] = self._plan(window)
        self._done[first : first + count] = b"\1" * count
