"""Remember costly results by what they were made from, in a bounded amount of memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from purrform.geometry.arrays import Floats
from purrform.geometry.compiling import kernel

Value = TypeVar("Value")

_ROUNDING = 1e-9


class Memo(Generic[Value]):
    """Keeps the values most lately used, up to a total `weight`. Threads may share it."""

    def __init__(self, limit: int, weight: Callable[[Value], int] = lambda _: 1) -> None:
        self._limit, self._weight, self._held = limit, weight, 0
        self._values: OrderedDict[Hashable, Value] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
        value = make()  # outside the lock, so that no thread waits for another's work
        with self._lock:
            if key not in self._values:
                self._values[key] = value
                self._held += self._weight(value)
            while self._held > self._limit:
                self._held -= self._weight(self._values.popitem(last=False)[1])
        return value


@kernel
def _alike(first: Floats, second: Floats) -> bool:
    unlike = 0
    for index in range(len(first)):
        unlike += not abs(first[index] - second[index]) < _ROUNDING
    return unlike == 0


class NearMemo(Generic[Value]):
    """A `Memo` for work on arrays, which takes them to be the same if only rounding parts them.

    So work done in a piece's own time and distance is found again when the piece has moved.
    It keeps `size` bytes, counting on results that are `times` as large as their arrays.
    """

    def __init__(self, size: int, times: float) -> None:
        self._memo: Memo[tuple[Floats, Value]] = Memo(
            size, lambda kept: int(kept[0].nbytes * (1 + times)) + 1000
        )

    def get(self, key: Hashable, given: Sequence[ArrayLike], make: Callable[[], Value]) -> Value:
        parts = [np.asarray(each).ravel() for each in given]
        numbers = np.concatenate(parts, dtype=float)
        rough = key, tuple(map(len, parts)), round(float(numbers.sum()), 4)
        kept, value = self._memo.get(rough, lambda: (numbers, make()))
        return value if kept is numbers or _alike(kept, numbers) else make()
