"""A table with a row for each tick, whose rows are planned when they are first needed."""

import threading
from collections.abc import Callable

import numpy as np

from purrform.geometry.arrays import Floats


class LazyRows:
    """`plan` gives the rows of a window. Threads may share it: a planned row never changes.

    The windows are fixed blocks of `block` rows, so that even the rounding of a row does not
    depend on the order in which rows are asked for.
    """

    def __init__(self, count: int, width: int, block: int, plan: Callable[[slice], Floats]) -> None:
        self._rows, self._block, self._plan = np.empty((count, width)), block, plan
        self._done = bytearray(-(-count // block))
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._rows)

    def covering(self, start: int, stop: int) -> Floats:
        """The whole table, of which only the rows from `start` to `stop` may be read."""
        first, end = max(start, 0) // self._block, -(-stop // self._block)
        if self._done.find(0, first, end) >= 0:
            with self._lock:
                while (index := self._done.find(0, first, end)) >= 0:
                    window = slice(index * self._block, min((index + 1) * self._block, len(self)))
                    self._rows[window] = self._plan(window)
                    self._done[index] = 1
        return self._rows
