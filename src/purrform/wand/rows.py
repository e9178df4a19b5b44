"""Split a table's lines into cells, keeping the line numbers that messages need."""

import csv
import re
from collections.abc import Iterable, Iterator

from purrform.errors import PurrformError

Row = tuple[int, list[str]]  # a line number and its cells

_TALLEST_ROW = 10  # lines; a row of more has a quotation mark that was never closed


def split(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """The rows that hold anything."""
    if delimiter == " ":  # a date, its time and its AM are one cell
        gap = re.compile(r"(?<![\s,])\s+(?![\s]|[AaPp][Mm]\b)")
        rows = ((n, gap.split(line.strip())) for n, line in enumerate(lines, 1))
        yield from (row for row in rows if row[1] != [""])
        return
    uncommented = (line.replace('"', "") if line.startswith("#") else line for line in lines)
    for line, row in csv_rows(uncommented, delimiter):
        if any(cells := [cell.strip(" \t\xa0\ufeff\x00\x1a") for cell in row]):
            yield line, cells


def csv_rows(lines: Iterable[str], delimiter: str, first: int = 1, name: str = "") -> Iterator[Row]:
    """Every row, with the line that it starts on. `lines` start at line `first` of file `name`."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            if reader.line_num - done > _TALLEST_ROW:
                raise csv.Error
            yield first + done, cells
            done = reader.line_num
    except csv.Error as error:
        place = f"{name}, line" if name else "line"
        raise PurrformError(
            f"{place} {first + done}: a cell here never ends. "
            "Look for a quotation mark that is not closed."
        ) from error
