"""Where an edit has changed a table, so that the rest of it need not be planned again."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from purrform.geometry.arrays import Floats, Ints

Value = TypeVar("Value")

_ROUNDING = 1e-8  # what adding an hour to a time, or kilometres to a distance, may lose


@dataclass(frozen=True)
class Change:
    """Rows before `start` are as they were. So are those from `stop` on, but `shift` rows later.

    `start` is past `stop` if some rows are both, as when nothing has changed.
    """

    start: int
    stop: int
    shift: int

    def __or__(self, other: "Change") -> "Change":
        return Change(min(self.start, other.start), max(self.stop, other.stop), self.shift)

    def widened(self, rows: int) -> "Change":
        """The change to something that is worked out from so many rows on either side."""
        return Change(self.start - rows, self.stop + rows, self.shift)

    def moves(self, start: float, stop: float) -> int | None:
        """How much later some rows now are, or None if they have changed."""
        return 0 if stop <= self.start else self.shift if start >= self.stop else None


@dataclass(frozen=True, eq=False)
class Earlier(Generic[Value]):
    """A result from before an edit, and the change to what it was made from."""

    value: Value
    change: Change


def changed(old: Floats | Ints, new: Floats | Ints, added: float | Floats = 0.0) -> Change:
    """Compare two tables from both ends. Rows after the change have had something `added`."""
    count, shift = min(len(old), len(new)), len(new) - len(old)
    start = count if old is new else _alike(old[:count], new[:count], 0.0)
    if start == count and not shift and not np.any(added):
        return Change(count, 0, 0)
    return Change(start, len(new) - _alike(old[::-1][:count], new[::-1][:count], added), shift)


def changed_events(old: Floats, new: Floats, shift: int, ticks: int) -> Change:
    """The ticks that hold the events that differ. A row starts with an event's first and last."""
    rows = changed(old, new, np.where(np.arange(new.shape[1]) < 2, float(shift), 0.0))
    start = min(events[rows.start :, 0].min(initial=ticks) for events in (old, new))
    was, now = old[: rows.stop - rows.shift, 1], new[: rows.stop, 1]
    stop = max(was.max(initial=-shift) + shift, now.max(initial=0))
    return Change(int(start), int(stop) + 1, shift)


def _alike(old: Floats | Ints, new: Floats | Ints, added: float | Floats) -> int:
    """How many rows agree before the first that does not."""
    done, block = 0, 2048  # blocks stay in the cache, and the search can stop early
    while done < len(new):
        rows = slice(done, done + block)
        apart = np.subtract(new[rows].T, old[rows].T, order="C").T - added
        if apart.max() > _ROUNDING or apart.min() < -_ROUNDING:
            return done + int((np.abs(apart) > _ROUNDING).nonzero()[0][0])
        done, block = rows.stop, min(2 * block, 16384)
    return len(new)
