"""A curve's column of times, as seconds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Context, Decimal

import numpy as np

from purrform.files.dates import DAY, LOCAL, read_stamp
from purrform.files.numbers import plain, read_numbers
from purrform.geometry.arrays import Floats

_YEARS = (1990, 2100)
_EXACT = Context(prec=40)  # whatever the caller's own context may be
_STOPWATCH = re.compile(r"(?:(\d{1,9}):)?(\d{1,9}):(\d\d(?:[.,]\d{1,20})?)")


def _exact(cell: str, mark: str) -> Decimal:
    simple = cell.replace(mark, "", 1).isdecimal()
    return Decimal(cell.replace(mark, ".") if simple else plain(cell, mark))


class Clock:
    """Reads a time column, block by block, as differences from its first large value.

    Epoch stamps have more digits than a float holds, so they are subtracted as decimals.
    """

    def __init__(self) -> None:
        self.origin = Decimal(0)
        self.spelled = False  # whether the times are dates or clock times, and so in seconds
        self.wraps = False  # whether they start again at midnight
        self._started = False

    def read(self, cells: Sequence[str], mark: str) -> tuple[Floats, list[int]]:
        values, unread = read_numbers(cells, mark)
        finite = np.flatnonzero(np.isfinite(values))
        if not self._started:
            self.spelled = sum(":" in cells[index] for index in unread) > len(finite)
        if self.spelled:
            stamps = {index: self._spelled_seconds(cells[index].strip()) for index in unread}
            exact = {index: stamp for index, stamp in stamps.items() if stamp is not None}
            unread = [index for index in (*unread, *finite) if index not in exact]
            values[:] = np.nan
        elif self.origin or abs(values[finite]).max(initial=0) > 1e7:
            exact = {index: _exact(cells[index], mark) for index in finite.tolist()}
        else:
            exact = {}
        if exact and not self._started:
            self.origin = next(iter(exact.values()))
        self._started |= bool(exact) or len(finite) > 0
        values[list(exact)] = [float(_EXACT.subtract(s, self.origin)) for s in exact.values()]
        return values, unread

    def _spelled_seconds(self, cell: str) -> Decimal | None:
        with suppress(ValueError):
            moment = datetime.fromisoformat(cell)
            since = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.fromtimestamp(0, UTC)
            return Decimal(f"{since // since.resolution}e-6")
        if watch := _STOPWATCH.fullmatch(cell):  # here 10:30 is minutes and seconds
            hours, minutes, seconds = watch.groups()
            whole = 3600 * int(hours or 0) + 60 * int(minutes)
            self.wraps = True
            return _EXACT.add(Decimal(seconds.replace(",", ".")), whole)
        # A curve lasts an hour at most, so a local date, in whatever order, can be ignored.
        if (stamp := read_stamp(cell)) is None or stamp.seconds is None:
            return None
        self.wraps = True
        return Decimal(f"{stamp.seconds - 60 * stamp.offset * (stamp.offset != LOCAL):.6f}")


def guess_unit(stamp: float, span: float) -> float:
    """Seconds in the unit of unlabelled times, given a typical one and their range.

    That is 1, unless they are a date of our era in a finer unit or in a spreadsheet's days.
    """
    if span < 1 / 24 and _YEARS[0] < 1900 + stamp / 365.25 < _YEARS[1]:
        return float(DAY)
    years = stamp / (365.25 * DAY)
    return next((u for u in (1e-3, 1e-6, 1e-9) if _YEARS[0] < 1970 + years * u < _YEARS[1]), 1.0)
