"""A file of answers as cells of text, which can be added to without touching its other rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from purrform.errors import PurrformError
from purrform.files.atomic import replacing
from purrform.files.table import SPACES, Row, read_table
from purrform.files.text import Text, read_text
from purrform.study.questions import COLUMNS, FACTORS, REQUIRED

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


class AnswerFile:
    """Every row is filled out to the header's width."""

    def __init__(self, path: Path, text: Text) -> None:
        if not text.content.strip():
            raise PurrformError(f"{path} is empty, so there are no answers yet.")
        table = read_table(text.content, str(path), _rate_header)
        if table.header is None or table.delimiter == SPACES:
            raise PurrformError(f"{path} has no header. {_WANTED}")
        _check_header(table.header.cells, f"{path}, row {table.header.line}")
        self.header, width = table.header, len(table.header.cells)
        self.rows = [
            r._replace(cells=r.cells + [""] * (width - len(r.cells))) for r in table.rows()
        ]
        self._path, self._text, self._delimiter = path, text, table.delimiter
        self._encoding = "utf_8" if text.encoding == "ascii" else text.encoding
        self._lines = io.StringIO(text.content, newline="").readlines()
        self._ending = self._lines[0].removeprefix(self._lines[0].rstrip("\r\n")) or "\r\n"

    @classmethod
    def read(cls, path: Path) -> "AnswerFile":
        return cls(path, read_text(path, "the answers"))

    @classmethod
    def blank(cls, path: Path) -> "AnswerFile":
        return cls(path, Text(",".join(COLUMNS) + "\r\n", "utf_8", has_mark=True))

    @property
    def places(self) -> dict[str, int]:
        """Where each known column is."""
        return {name: i for i, cell in enumerate(self.header.cells) if (name := column_named(cell))}

    def put(self, row: Row | None, values: dict[str, str]) -> None:
        """Fill in some of a row's cells, or a new row's. Columns are added as they are needed.

        Letters that the file's encoding lacks are written as &#1046; and the like.
        """
        names = self.header.cells
        if missing := [column for column in values if column not in self.places]:
            width = max(len(each.cells) for each in (self.header, *self.rows))
            names += [""] * (width - len(names)) + missing
            self._rewrite(self.header, names)
        if row is None:
            if self._lines[-1] and not self._lines[-1].endswith(("\r", "\n")):
                self._lines[-1] += self._ending
            self._lines.append("")
            self.rows.append(row := Row(len(self._lines), []))
        row.cells.extend([""] * (len(names) - len(row.cells)))
        for column, value in values.items():
            # Before quoting, since a reference ends in a semicolon.
            spelled = value.encode(self._encoding, "xmlcharrefreplace").decode(self._encoding)
            row.cells[self.places[column]] = spelled
        self._rewrite(row, row.cells)

    def remove(self, rows: Iterable[Row]) -> None:
        for row in list(rows):
            self.rows.remove(row)
            self._rewrite(row, [])

    def write(self) -> None:
        content, encoding = "".join(self._lines), self._encoding
        # Excel needs the byte-order mark to read UTF-8.
        is_widened = self._text.encoding == "ascii" and not content.isascii()
        if is_widened or (encoding == "utf_8" and self._text.has_mark):
            encoding = "utf_8_sig"
        with replacing(self._path) as draft:
            draft.write_bytes(content.encode(encoding))

    def _rewrite(self, row: Row, cells: list[str]) -> None:
        """Every line keeps its number, so that other rows can still be found."""
        line = io.StringIO()
        writer = csv.writer(line, delimiter=self._delimiter, lineterminator=self._ending)
        writer.writerows([cells] if cells else [])
        first = row.line - 1
        self._lines[first : first + row.height] = [line.getvalue(), *[""] * (row.height - 1)]


def _rate_header(cells: list[str]) -> int:
    return sum(column_named(cell) is not None for cell in cells)


def _check_header(header: list[str], place: str) -> None:
    names = [column_named(cell) for cell in header]
    if missing := [column for column in REQUIRED if column not in names]:
        raise PurrformError(f"{place}: the header lacks {', '.join(missing)}. {_WANTED}")
    if twice := [column for column in COLUMNS if names.count(column) > 1]:
        raise PurrformError(f"{place}: two columns are named {twice[0]}. Rename or remove one.")
