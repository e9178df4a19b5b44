"""The one reader of tables: find the delimiter and the header, and split lines into cells.

What the columns mean is for the caller, who says how much a row looks like its header.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from purrform.errors import PurrformError

SPACES = " "  # as a delimiter, any run of white space
HEAD = 100_000  # characters in which the header must come
# With how far each is trusted. Commas may be decimal marks, and spaces are found within cells.
_DELIMITERS = {"\t": 1.0, ";": 1.0, ",": 0.99, "|": 0.99, SPACES: 0.6}
_HEADER_WEIGHT = 4  # how much more a delimiter is trusted if it also splits a header
_JUDGED = 200  # rows from which a delimiter is judged
_TALLEST_ROW = 10  # lines; a row of more has a quotation mark that was never closed
_PADDING = " \t\xa0\ufeff\x00\x1a"
# Between spaces, a unit in brackets, an AM or PM, and what follows a comma stay in their cell.
_SPACED_CELL = re.compile(
    r'"([^"]*)"|(\S+(?:(?<=,)\s+\S+)*(?:\s(?:[\[(][^\W\d][^\])]{0,20}[\])]|[AaPp][Mm]\b))?)'
)
_FORMULA_ERROR = re.compile(r"#(?:N/A|[^\W\d][\w/]*[!?])")  # such as #DIV/0!, in any language
_BARE_NUMBERS = re.compile(r"[-+\d.eE\s]*")
_NUMBER = r"['\"=(]*[-+\u2212]?[.,]?\d[\d.]*(?:[,'\u2019\s]\d{3})*(?:[.,]\d*)?(?:e[-+]?\d+)?\)?"
_WORDS = r"(?:[^,;|\t]|, )*"
_VALUE = re.compile(
    rf"{_NUMBER} ?[^\W\d]{{0,6}}|{_WORDS}\d(?:[-/.:h]|\W*[^\W\d]{{3,}}\W*|, )\d{_WORDS}(?:,\d+)?",
    re.IGNORECASE,
)

Rating = Callable[[list[str]], int]  # how much some cells look like the header; 0 for not at all


class Row(NamedTuple):
    line: int  # where it starts in the file, from 1
    cells: list[str]
    height: int = 1  # lines, since a quoted cell may hold line breaks

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith(("#", "%")) and not _FORMULA_ERROR.fullmatch(self.cells[0])

    @property
    def is_data(self) -> bool:
        return not self.is_comment and sum(map(is_value, self.cells)) >= 2


@dataclass(frozen=True)
class Table:
    name: str  # how messages refer to it
    delimiter: str
    above: list[Row]  # titles, comments and settings
    header: Row | None
    _text: bytes = field(repr=False)  # as UTF-8, which is split into lines fastest
    _first_line: int

    def rows(self) -> Iterator[Row]:
        """The rows below the header that are not blank, comments included."""
        rows = _split(_lines(self._text), self.delimiter, self._first_line, self.name)
        return islice(rows, len(self.above) + (self.header is not None), None)


def read_table(text: str, name: str, rate: Rating, first_line: int = 1) -> Table:
    """Find a table's delimiter and header. With no header, it starts at its first row of values."""
    encoded = text.encode(errors="replace")
    head = list(_lines(encoded[:HEAD]))[: -1 if len(encoded) > HEAD else None]
    # Only lines that are mostly letters are rated, which keeps this quick.
    worded = {
        number: line
        for number, line in enumerate(head, first_line)
        if len(re.findall(r"[^\W\d_]", line)) > len(re.findall(r"\d", line))
    }
    best, table = -1.0, None
    for delimiter, trust in _DELIMITERS.items():
        rows: list[Row] = []
        with suppress(PurrformError):  # it is reported when the rows are read
            rows.extend(_split(head, delimiter, first_line, name))
        place, header, rating = _find_header(rows, worded, rate)
        body = [row.cells for row in rows[place:] if len(row.cells) > 1 and not row.is_comment]
        shares = (sum(map(is_value, cells)) / sum(map(bool, cells)) for cells in body[:_JUDGED])
        merit = trust * (sum(shares) * (_HEADER_WEIGHT if header else 1) + rating / _JUDGED)
        if merit > best:
            best, table = merit, Table(name, delimiter, rows[:place], header, encoded, first_line)
    assert table
    return table


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number, a date or a time."""
    return len(cell) <= 80 and bool(_VALUE.fullmatch(cell))


def _find_header(
    rows: list[Row], worded: dict[int, str], rate: Rating
) -> tuple[int, Row | None, int]:
    """The header's index among the rows, the header or None, and its rating."""
    place, header, best, is_settled = 0, None, 0, False
    for index, row in enumerate(rows):
        is_settled = is_settled or (header is not None and row.is_data)
        if row.line not in worded:
            continue
        choices = [row.cells]
        if row.is_comment:  # a comment need not be punctuated like the rows below it
            line = worded[row.line].lstrip('#% \t"').replace('"', "")
            choices += [each.cells for d in _DELIMITERS for each in _split([line], d, 1, "")]
        cells = max(choices, key=rate)
        # Of equals, the last one above the data wins, since a title may use the same words.
        if (rating := rate(cells)) > best or (rating == best > 0 and not is_settled):
            cells = [row.cells[0][0] + cells[0], *cells[1:]] if cells is not row.cells else cells
            place, header, best, is_settled = index, row._replace(cells=cells), rating, False
    first_data = next((index for index, row in enumerate(rows) if row.is_data), len(rows))
    if header is None or (first_data < place and not is_settled):  # then it is a footer
        return first_data, None, 0
    return place, header, best


def _lines(text: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text), "utf-8", "replace", newline="")


def _split(lines: Iterable[str], delimiter: str, first_line: int, name: str) -> Iterator[Row]:
    if delimiter == SPACES:
        for number, line in enumerate(lines, first_line):
            if _BARE_NUMBERS.fullmatch(line):  # nearly every line, and several times as quick
                cells = line.split()
            else:
                cells = [a or b for a, b in _SPACED_CELL.findall(line.strip(_PADDING))]
            if any(cells):
                yield Row(number, cells)
        return
    # A lone quotation mark in a comment must not open a cell.
    lines = (s.replace('"', "") if s.startswith("#") and s.count('"') % 2 else s for s in lines)
    reader, done = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    try:
        for row in reader:
            if (height := reader.line_num - done) > _TALLEST_ROW:
                raise csv.Error
            if any(cells := [cell.strip(_PADDING) for cell in row]):
                yield Row(first_line + done, cells, height)
            done = reader.line_num
    except csv.Error as error:
        raise PurrformError(
            f"{name}{', ' * bool(name)}line {first_line + done}: a cell here never ends. "
            "Look for a quotation mark that is not closed."
        ) from error
