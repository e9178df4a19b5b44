"""Read the rows of a curve's table as seconds and metres, a block at a time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Context, Decimal
from itertools import islice

import numpy as np

from purrform.errors import PurrformError, counted
from purrform.files.dates import DAY, LOCAL, read_stamp
from purrform.files.numbers import decimal_mark, plain, read_numbers, shown_mark
from purrform.files.table import SPACES, Row
from purrform.geometry.arrays import Floats, Ints
from purrform.wand.layout import HELICAL, PIXELS, QUATERNION, SECONDS, Column, Layout

_YEARS = (1990, 2100)
_EXACT = Context(prec=40)  # whatever the caller's own context may be
_STOPWATCH = re.compile(r"(?:(\d{1,9}):)?(\d{1,9}):(\d\d(?:[.,]\d{1,20})?)")

_BLOCK = 2000  # rows held as text at once
_MOST_WORDS = 0.2  # the share of rows that may hold words, as footers and repeated headers do
_OPTIONAL = (*QUATERNION, *HELICAL)


@dataclass(frozen=True, eq=False)
class Values:
    lines: Ints  # (rows,), each row's line in the file
    by_role: dict[str, Floats]  # (rows,), in seconds, metres and radians; NaN where missing
    in_pixels: bool  # in place of metres
    notes: tuple[str, ...]


def read_values(layout: Layout) -> Values:
    name, clock = layout.table.name, _TimeColumn()
    usual_mark, notes = _decimal_mark(layout)
    lines: list[Ints] = []
    blocks: dict[str, list[Floats]] = {role: [] for role in layout.columns}
    wordy, example = 0, ""
    for block, cells in _blocks(layout):
        words: dict[int, str] = {}  # by row, the role of a cell that is no number
        values: dict[str, Floats] = {}
        for role, texts in cells.items():
            read = clock.read if role == "t" else read_numbers
            values[role], unread = read(texts, shown_mark(texts) or usual_mark)
            if role not in _OPTIONAL:
                words = dict.fromkeys(unread, role) | words
        if words and not wordy:
            row, role = min(words.items())
            example = f"line {block[row].line} has {cells[role][row][:40]!r}"
            example += f" under {layout.columns[role].name!r}"
        wordy += len(words)
        lines.append(np.delete([row.line for row in block], list(words)))
        for role, numbers in values.items():
            blocks[role].append(np.delete(numbers, list(words)))

    count = sum(map(len, lines))
    if wordy > max(_MOST_WORDS * (count + wordy), 1) or (wordy and count < 2):
        raise PurrformError(f"{name}: {example}, which is not a number. Put numbers there.")
    if not count:
        raise PurrformError(f"{name} has a header but no rows. A curve needs two or more.")
    values = {role: np.concatenate(blocks.pop(role)) for role in layout.columns}
    for role, column in layout.columns.items():
        if role not in _OPTIONAL and not np.isfinite(values[role]).any():
            raise PurrformError(f"{name}: the column {column.name!r} holds no numbers. Fill it in.")
    with np.errstate(over="ignore"):
        _convert_times(values, layout, clock)
        in_pixels = _convert_lengths(values, layout)
    if wordy:
        notes += (f"Skipped {counted(wordy, 'row')} of text: {example}.",)
    return Values(np.concatenate(lines), values, in_pixels, notes)


class _TimeColumn:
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


def _exact(cell: str, mark: str) -> Decimal:
    simple = cell.replace(mark, "", 1).isdecimal()
    return Decimal(cell.replace(mark, ".") if simple else plain(cell, mark))


def _decimal_mark(layout: Layout) -> tuple[str, tuple[str, ...]]:
    """The table's decimal mark, and notes. Times are skipped, since dates may hold points."""
    columns = (
        [text for text in texts if ":" not in text]
        for _, cells in _blocks(layout)
        for texts in cells.values()
    )
    mark, notes = decimal_mark(columns, layout.table.delimiter, layout.table.name)
    return mark, tuple(note.capitalize() for note in notes)


def _blocks(layout: Layout) -> Iterator[tuple[list[Row], dict[str, list[str]]]]:
    """Some rows, and their cells by role."""
    rows = (r for r in layout.table.rows() if not r.is_comment and r.line > layout.units_line)
    while block := [_filled(row, layout) for row in islice(rows, _BLOCK)]:
        yield block, {role: _cells(block, column) for role, column in layout.columns.items()}


def _filled(row: Row, layout: Layout) -> Row:
    """With at least the header's number of cells."""
    cells = row.cells
    if len(cells) == layout.width:
        return row
    needed = 1 + max(column.index for column in layout.columns.values())
    if layout.table.delimiter == SPACES and len(cells) < needed:
        cells = []  # nothing shows which value is the missing one
    if re.fullmatch(r"[-+\d.eE]+", "".join(cells[layout.width :])):
        raise PurrformError(
            f"{layout.table.name}, line {row.line}: this row has {len(cells)} values for "
            f"{layout.width} columns. Name every column; with decimal commas, separate them by "
            "semicolons."
        )
    return row._replace(cells=cells + [""] * (layout.width - len(cells)))


def _cells(block: list[Row], column: Column) -> list[str]:
    cells = [row.cells[column.index] for row in block]
    return [cell.removesuffix(column.suffix).rstrip() for cell in cells] if column.suffix else cells


def _convert_times(values: dict[str, Floats], layout: Layout, clock: _TimeColumn) -> None:
    if layout.rate:
        values["t"] = values.pop("frame") / layout.rate
    elif "t" in values:
        times, unit = values["t"], layout.columns["t"].unit
        known = np.isfinite(times)
        if clock.wraps:
            times[known] = np.unwrap(times[known], period=DAY)
        if not clock.spelled:
            typical = float(clock.origin) + float(np.median(times[known]))
            times *= SECONDS[unit] if unit else _guess_unit(typical, float(np.ptp(times[known])))


def _guess_unit(stamp: float, span: float) -> float:
    """Seconds in the unit of unlabelled times, given a typical one and their range.

    That is 1, unless they are a date of our era in a finer unit or in a spreadsheet's days.
    """
    if span < 1 / 24 and _YEARS[0] < 1900 + stamp / 365.25 < _YEARS[1]:
        return float(DAY)
    years = stamp / (365.25 * DAY)
    return next((u for u in (1e-3, 1e-6, 1e-9) if _YEARS[0] < 1970 + years * u < _YEARS[1]), 1.0)


def _convert_lengths(values: dict[str, Floats], layout: Layout) -> bool:
    """Convert to metres and radians. Returns whether the lengths are pixels, which stay."""
    axes = [column for role, column in layout.columns.items() if role in ("x", "y", "z")]
    shared = next((column.unit for column in axes if column.unit), "m")  # as in "x, y, z (cm)"
    for column in axes:
        values[column.role] *= column.units[column.unit or shared]
    for column in (layout.columns[role] for role in HELICAL if role in values):
        values[column.role] *= column.units[column.unit or "rad"]
    return shared in PIXELS
