"""Numbers as people and programs spell them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from purrform.errors import PurrformError

_BLANKS = {"", "-", "--", "?", "na", "n/a", "#n/a", "null", "none", "nil", "-nan(ind)"}
_LEDGER_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_OTHER = {".": ",", ",": "."}
# A mark that cannot be separating thousands: by what follows it, or by what comes before.
_DECIMAL = {
    mark: re.compile(
        rf"[{mark}](?:\d\d?(?!\d)|\d{{4}}|\d+[eE])"
        rf"|(?:(?<![\d.,])0?|\d{{4}}|[{other}]\d{{3}})[{mark}]\d"
    )
    for mark, other in _OTHER.items()
}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{other}'\u2019\s]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in _OTHER.items()
}
_DOUBTFUL = re.compile(r"\d{1,3}([.,])\d{3}")
_TWO_GROUPS = re.compile(r"\d([.,])\d{3}\1\d{3}")
_HUNDREDS = re.compile(r"^[-+]?[1-9]\d\d$", re.MULTILINE)


def shown_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that some cells use, if they show it beyond doubt. `1,234` does not."""
    text = "\n".join(cells)
    for mark in ".,":
        if mark in text and _DECIMAL[mark].search(text):
            return mark
    grouped = _TWO_GROUPS.search(text)
    return _OTHER[grouped[1]] if grouped else None


def decimal_mark(
    columns: Iterable[Sequence[str]], delimiter: str, place: str, *, whole: bool = False
) -> tuple[str, tuple[str, ...]]:
    """A table's decimal mark, and a note if that is a surprise; or else what is ambiguous.

    `columns` may come in blocks, and are read only until one shows the mark. `place` is for
    the error, and `whole` says that the numbers are counts.
    """
    doubt, mixed = None, False
    for cells in columns:
        if mark := shown_mark(cells):
            return mark, ()
        text = "\n".join(cells)
        if found := _DOUBTFUL.search(text):
            doubt = doubt or found
            # Whatever writes 750 with no decimals does not write 1.000 for one.
            small = re.search(r"^\d{1,3}$", text, re.MULTILINE) if whole else _HUNDREDS.search(text)
            mixed = mixed or bool(small)
    if doubt is None:
        return ".", ()
    mark, usual = doubt[1], "," if delimiter == ";" else "."
    if mixed or (whole and mark == "," != usual):
        reading = doubt[0].replace(mark, "")
        return _OTHER[mark], (f"read {doubt[0]} as {reading}.",) * (mark == "." or usual == ",")
    if mark == usual and not whole:
        return mark, ()
    raise PurrformError(
        f"{place}: the {'point' if mark == '.' else 'comma'} in numbers like {doubt[0]!r} could "
        "mark decimals or thousands. Save the file with decimal points, commas between its "
        "cells, and no thousands separators."
    )


def plain(cell: str, mark: str) -> str:
    """A number respelled as Python reads it, given the decimal mark."""
    cell = unicodedata.normalize("NFKC", cell).strip().strip("'\"")
    cell = cell.replace("\u2212", "-").replace("\u2013", "-")
    if negative := _LEDGER_NEGATIVE.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    if _GROUPED[mark].fullmatch(cell):
        cell = re.sub(rf"[^-\d{mark}]", "", cell)
    return cell.replace(",", ".")


def read_number(cell: str, mark: str = ".") -> float | None:
    try:
        value = float(plain(cell, mark))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def read_numbers(cells: Sequence[str], mark: str) -> tuple[NDArray[np.float64], list[int]]:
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
