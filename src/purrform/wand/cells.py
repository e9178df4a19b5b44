"""Numbers and times as people and programs spell them."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Context, Decimal

import numpy as np

from purrform.geometry.arrays import Floats

DAY = 86400.0  # seconds
_YEARS = (1990, 2100)
_BLANKS = {"", "-", "--", "?", "na", "n/a", "#n/a", "null", "none", "nil", "-nan(ind)", "\x1a"}
_EXACT = Context(prec=40)  # whatever the caller's own context may be
_CLOCK = re.compile(
    r"(?:[^:]*\d[^:]*[ T_])?(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?) ?(?:([ap])\.?m\.?)?",
    re.IGNORECASE,
)
_LEDGER_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
# A mark that cannot be separating thousands: by what follows it, or by what comes before.
_DECIMAL = {
    mark: re.compile(
        rf"[{mark}](?:\d\d?(?!\d)|\d{{4}}|\d+[eE])|(?:(?<![\d.,])0|\d{{4}}|[{other}]\d{{3}})[{mark}]"
    )
    for mark, other in (".,", ",.")
}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{other}'\u2019\s]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}


def decimal_mark(text: str) -> str | None:
    """The decimal mark that some cells use, if they show it beyond doubt. `1,234` does not."""
    marks = [mark for mark in ".," if mark in text and _DECIMAL[mark].search(text)]
    return marks[0] if marks else None


def plain(cell: str, mark: str) -> str:
    """A number respelled as Python reads it, given the decimal mark."""
    cell = unicodedata.normalize("NFKC", cell).strip().strip("'\"")
    cell = cell.replace("\u2212", "-").replace("\u2013", "-")
    if negative := _LEDGER_NEGATIVE.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    if _GROUPED[mark].fullmatch(cell):
        cell = re.sub(rf"[^-\d{mark}]", "", cell)
    return cell.replace(",", ".")


def read_numbers(cells: Sequence[str], mark: str) -> tuple[Floats, list[int]]:
    """Values, NaN where there is none, and the indices of cells that hold something else."""
    try:
        if mark == ".":
            return np.array(cells, float), []
        if not any("." in cell for cell in cells):
            return np.array([cell.replace(",", ".") for cell in cells], float), []
    except ValueError:
        pass
    values, unread = np.full(len(cells), np.nan), []
    for index, cell in enumerate(cells):
        try:
            values[index] = float(plain(cell, mark))
        except ValueError:
            if cell.strip().casefold() not in _BLANKS:
                unread.append(index)
    return values, unread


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
        try:
            moment = datetime.fromisoformat(cell.replace(" UTC", "Z"))
        except ValueError:
            return self._time_of_day(cell)
        since = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.fromtimestamp(0, UTC)
        return Decimal(f"{since // since.resolution}e-6")

    def _time_of_day(self, cell: str) -> Decimal | None:
        """A curve lasts an hour at most, so a local date, in whatever order, can be ignored."""
        if len(cell) > 60 or not (found := _CLOCK.fullmatch(cell)):
            return None
        hours, minutes, seconds, half = found.groups()
        hour = int(hours or 0)
        if half:
            hour = hour % 12 + 12 * (half.lower() == "p")
        self.wraps = True
        return _EXACT.add(Decimal(seconds.replace(",", ".")), 3600 * hour + 60 * int(minutes))


def guess_unit(stamp: float, span: float) -> float:
    """Seconds in the unit of unlabelled times, given a typical one and their range.

    That is 1, unless they are a date of our era in a finer unit or in a spreadsheet's days.
    """
    if span < 1 / 24 and _YEARS[0] < 1900 + stamp / 365.25 < _YEARS[1]:
        return DAY
    years = stamp / (365.25 * DAY)
    return next((u for u in (1e-3, 1e-6, 1e-9) if _YEARS[0] < 1970 + years * u < _YEARS[1]), 1.0)
