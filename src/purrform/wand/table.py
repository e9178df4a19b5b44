"""Read the rows of a curve file as numbers, a block at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats, Ints
from purrform.wand.cells import DAY, Clock, decimal_mark, guess_unit, read_numbers
from purrform.wand.columns import QUATERNION, SECONDS, Column
from purrform.wand.layout import SPACES, Layout
from purrform.wand.rows import Row, csv_rows

_BLOCK = 2000  # rows held as text at once
_MOST_WORDS = 0.2  # the share of rows that may hold words, as footers and repeated headers do


@dataclass(frozen=True, eq=False)
class Table:
    lines: Ints  # (rows,), each row's line in the file
    values: dict[str, Floats]  # (rows,) by role, in seconds and metres; NaN where missing
    notes: tuple[str, ...]


def read_table(text: Iterable[str], layout: Layout, name: str) -> Table:
    """`text` is the lines after those that `layout` skips."""
    rows, clock = _rows(text, layout, name), Clock()
    marks: dict[str, str] = {}
    lines: list[Ints] = []
    blocks: dict[str, list[Floats]] = {role: [] for role in layout.columns}
    wordy, example = 0, ""
    while block := list(islice(rows, _BLOCK)):
        cells = {role: _cells(block, column) for role, column in layout.columns.items()}
        marks = _decimal_marks(cells, marks, layout, f"{name}, from line {block[0][0]}")
        words: dict[int, str] = {}  # by row, the role of a cell that is no number
        values: dict[str, Floats] = {}
        for role, texts in cells.items():
            read = clock.read if role == "t" else read_numbers
            values[role], unread = read(texts, marks.get(role, "."))
            if role not in QUATERNION:
                words = dict.fromkeys(unread, role) | words
        if words and not wordy:
            row, role = min(words.items())
            example = f"line {block[row][0]} has {cells[role][row][:40]!r}"
            example += f" under {layout.columns[role].name!r}"
        wordy += len(words)
        lines.append(np.delete([line for line, _ in block], list(words)))
        for role, numbers in values.items():
            blocks[role].append(np.delete(numbers, list(words)))

    count = sum(map(len, lines))
    if wordy > max(_MOST_WORDS * (count + wordy), 1) or (wordy and count < 2):
        raise PurrformError(f"{name}: {example}, which is not a number. Put numbers there.")
    if not count:
        raise PurrformError(f"{name} has a header but no rows. A curve needs two or more.")
    values = {role: np.concatenate(blocks.pop(role)) for role in layout.columns}
    for role, column in layout.columns.items():
        if role not in QUATERNION and not np.isfinite(values[role]).any():
            raise PurrformError(f"{name}: the column {column.name!r} holds no numbers. Fill it in.")
    with np.errstate(over="ignore"):
        _convert_units(values, layout, clock)
    notes = [f"Skipped {counted(wordy, 'row')} of text: {example}."] if wordy else []
    return Table(np.concatenate(lines), values, tuple(notes))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _cells(block: list[Row], column: Column) -> list[str]:
    cells = [row[column.index] for _, row in block]
    return [cell.rstrip().removesuffix(column.suffix) for cell in cells] if column.suffix else cells


def _rows(text: Iterable[str], layout: Layout, name: str) -> Iterator[Row]:
    """The rows that hold anything, each with at least the header's number of cells."""
    needed = 1 + max(column.index for column in layout.columns.values())
    for line, cells in _split_rows(text, layout, name):
        if not "".join(cells).strip() or (cells[0].startswith("#") and cells[0] != "#N/A"):
            continue
        if layout.delimiter == SPACES and len(cells) < needed:
            cells = []  # nothing shows which value is the missing one
        surplus = cells[layout.width :]
        if surplus and re.fullmatch(r"[-+\d.eE\s]*", joined := "".join(surplus)) and joined.strip():
            raise PurrformError(
                f"{name}, line {line}: this row has {len(cells)} values for {layout.width} "
                "columns. Name every column; with decimal commas, separate them by semicolons."
            )
        yield line, cells + [""] * (layout.width - len(cells))


def _split_rows(text: Iterable[str], layout: Layout, name: str) -> Iterator[Row]:
    if layout.delimiter == SPACES:
        return enumerate(map(str.split, text), layout.skip + 1)
    # A quotation mark in a comment must not open a cell.
    uncommented = ("\n" if line.startswith("# ") else line for line in text)
    return csv_rows(uncommented, layout.delimiter, layout.skip + 1, name)


def _decimal_marks(
    cells: dict[str, list[str]], known: dict[str, str], layout: Layout, place: str
) -> dict[str, str]:
    """Each column's decimal mark: from its own cells if they tell, else from its neighbours'."""
    texts = {role: "\n".join(column) for role, column in cells.items()}
    shown = {role: mark for role, text in texts.items() if (mark := decimal_mark(text))}
    marks = known | shown
    if not marks and (doubt := re.search(r"\d,\d{3}", "\n".join(texts.values()))):
        if layout.delimiter != ";":
            raise PurrformError(
                f"{place}: the comma in numbers like {doubt[0]!r} could mark decimals or "
                "thousands. Save the file with decimal points and no thousands separators."
            )
        marks = {"t": ","}
    return dict.fromkeys(cells, next(iter(marks.values()))) | marks if marks else {}


def _convert_units(values: dict[str, Floats], layout: Layout, clock: Clock) -> None:
    times, unit = values["t"], layout.columns["t"].unit
    known = np.isfinite(times)
    if clock.wraps:
        times[known] = np.unwrap(times[known], period=DAY)
    if not clock.spelled:
        typical = float(clock.origin) + float(np.median(times[known]))
        times *= SECONDS[unit] if unit else guess_unit(typical, float(np.ptp(times[known])))

    axes = [column for role, column in layout.columns.items() if role in ("x", "y", "z")]
    shared = next((column.unit for column in axes if column.unit), "m")  # as in "x, y, z (cm)"
    for column in axes:
        values[column.role] *= column.units[column.unit or shared]
