"""A file of answers as cells of text, with its header found."""

import csv
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from purrform.atomic import replacing
from purrform.errors import PurrformError
from purrform.study.questions import COLUMNS, FACTORS, REQUIRED
from purrform.wand.rows import Row, split
from purrform.wand.text import open_text

_DELIMITERS = ",;\t|"
_HEAD = 50  # lines in which the header must come
_WANTED = (
    f"It needs participant, task, and NAME_a, NAME_b and NAME_count for {', '.join(FACTORS)}. "
    "q1 to q7 are optional."
)


def _loose(name: str) -> str:
    """Without case, punctuation, or a remark in brackets such as (0-10)."""
    remarkless = re.sub(r"(?<=\w)\s*[(\[][^)\]]{2,}[)\]]$", "", name)
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", remarkless)).casefold()


_KNOWN = {_loose(column): column for column in COLUMNS}


def column_named(cell: str) -> str | None:
    return _KNOWN.get(_loose(cell[:100]))


@dataclass
class Table:
    delimiter: str
    above: list[Row]  # titles and comments
    header: list[str]
    rows: list[Row]

    @property
    def places(self) -> dict[str, int]:
        """Where each known column is."""
        return {name: i for i, cell in enumerate(self.header) if (name := column_named(cell))}

    def write(self, path: Path) -> None:
        """Excel needs the byte-order mark to read UTF-8."""
        with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file, delimiter=self.delimiter)
            writer.writerows(cells for _, cells in [*self.above, (0, self.header), *self.rows])


def read_table(path: Path) -> Table:
    """Every row is filled out to the header's width."""
    lines = open_text(path, "survey", "a CSV of answers")
    head = list(islice(lines, _HEAD))
    if not "".join(head).strip():
        raise PurrformError(f"{path} is empty, so there are no answers yet.")
    delimiter, line = _find_header(head)
    lines.seek(0)
    try:
        rows = list(split(lines, delimiter))
    except PurrformError as error:
        raise PurrformError(f"{path}, {error}") from error
    header = dict(rows).get(line, [])
    _check_header(header, f"{path}, row {line}" if header else str(path))
    body = [(n, cells + [""] * (len(header) - len(cells))) for n, cells in rows if n > line]
    return Table(delimiter, [row for row in rows if row[0] < line], header, body)


def _find_header(head: list[str]) -> tuple[str, int]:
    """The delimiter and the line that give the most known names. Line 0 if none gives any."""
    most, best = 0, (",", 0)
    for delimiter in _DELIMITERS:
        with suppress(PurrformError):  # it is reported when the whole file is split
            for line, cells in split(head, delimiter):
                if (known := sum(column_named(cell) is not None for cell in cells)) > most:
                    most, best = known, (delimiter, line)
    return best


def _check_header(header: list[str], place: str) -> None:
    names = [column_named(cell) for cell in header]
    if not header:
        raise PurrformError(f"{place} has no header. {_WANTED}")
    if missing := [column for column in REQUIRED if column not in names]:
        raise PurrformError(f"{place}: the header lacks {', '.join(missing)}. {_WANTED}")
    if twice := [column for column in COLUMNS if names.count(column) > 1]:
        raise PurrformError(f"{place}: two columns are named {twice[0]}. Rename or remove one.")
