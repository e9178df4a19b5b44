"""Split a table's lines into cells, keeping the line numbers that messages need."""

import csv
import re
from collections.abc import Iterable, Iterator

from purrform.errors import PurrformError

Row = tuple[int, list[str]]  # a line number and its cells


def split(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """The rows that hold anything."""
    if delimiter == " ":  # a date, its time and its AM are one cell
        gap = re.compile(r"(?<![\s,])\s+(?![\s]|[AaPp][Mm]\b)")
        rows = ((n, gap.split(line.strip())) for n, line in enumerate(lines, 1))
        yield from (row for row in rows if row[1] != [""])
        return
    uncommented = (line.replace('"', "") if line.startswith("#") else line for line in lines)
    reader = csv.reader(uncommented, delimiter=delimiter, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            if reader.line_num - done > 10:
                raise csv.Error
            if any(cells := [cell.strip(" \t\xa0\ufeff\x00\x1a") for cell in cells]):
                yield done + 1, cells
            done = reader.line_num
    except csv.Error as error:
        raise PurrformError(
            f"line {done + 1}: a cell here never ends. "
            "Look for a quotation mark that is not closed."
        ) from error
