"""Read, check and edit the CSV of survey answers, keeping whatever else a teacher typed in it."""

import csv
import html
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from math import comb, isnan
from pathlib import Path

from purrform.errors import PurrformError, listed
from purrform.files.atomic import replacing
from purrform.files.numbers import read_numbers
from purrform.files.table import SPACES, Row, read_table
from purrform.files.text import Text, read_text
from purrform.study.questions import (
    COLUMNS,
    COUNTS,
    FACTORS,
    INDEX_COLUMNS,
    PAIRS,
    RATINGS,
    REQUIRED,
    SCALES,
)

# A spreadsheet set to another delimiter starts a cell in the middle of a name.
_FORMULA = r"""((?:^|[,;|])[\s"]*)'*(?=[-+=@])"""

_WANTED = (
    f"It needs participant, task, and NAME_a, NAME_b and NAME_count for {', '.join(FACTORS)}. "
    "q1 to q7 are optional."
)

_LISTED = 10  # faults or rows in one message
_listed = partial(listed, most=_LISTED)
_SUMMARY = re.compile(r"(grand )?(total|sum|mean|average|avg|median|sd|stdev)s?:?")


@dataclass(frozen=True)
class Response:
    """One participant's answers about one task."""

    row: int
    participant: str
    task: str
    values: dict[str, float]  # by column: all of the index's or none, and any of q1 to q7

    @property
    def has_index(self) -> bool:
        return INDEX_COLUMNS[0] in self.values


def read_answers(path: Path) -> tuple[list[Response], list[str]]:
    """The rows that hold answers, and notes. Rows count from the file's first line."""
    table = AnswerFile.read(path)
    responses: list[Response] = []
    faults: list[str] = []
    unanswered: list[int] = []
    summaries: list[int] = []
    rated: dict[tuple[str, str], int] = {}
    for row, cells, surplus in _records(table):
        # With a code and a task both, it is a person's row, whatever they are called.
        if _SUMMARY.fullmatch(identity(f"{cells['participant']} {cells['task']}")):
            summaries.append(row)
            continue
        values, found = _values(cells)
        if not (values or found):
            unanswered.append(row)
            continue
        response = Response(row, tidy(cells["participant"]), tidy(cells["task"]), values)
        if surplus:  # its cells have slipped, so their own faults would mislead
            found = [": it has more cells than the header. Put quotes round text with a comma."]
        found = found or list(_row_faults(response))
        if not found and response.has_index:
            key = identity(response.participant), identity(response.task)
            if (first := rated.setdefault(key, row)) != row:
                found = [
                    f", column participant: {response.participant[:40]!r} already rated "
                    f"{response.task[:40]!r} in row {first}. Remove one, or give each a code."
                ]
        faults += [f"row {row}{fault}" for fault in found]
        responses.append(response)
    if len(faults) == 1:
        raise PurrformError(f"{path}, {faults[0]}")
    if faults:
        more = [f"and {len(faults) - _LISTED:,} more."] * (len(faults) > _LISTED)
        lines = [f"{path} has {len(faults):,} faults:", *faults[:_LISTED], *more]
        raise PurrformError("\n  ".join(lines))
    if not responses:
        raise PurrformError(f"{path} has a header but no answers. Add a row for each survey.")
    return responses, list(_notes(table, responses, unanswered, summaries))


def tidy(name: str) -> str:
    """A name on one line, with single spaces, and without the apostrophes that `defused` adds."""
    # A letter that a file's encoding lacks is kept there as a character reference.
    name = re.sub(r"&#\d{3,7};", lambda found: html.unescape(found[0]), name)
    spaced = " ".join(unicodedata.normalize("NFKC", name).split())
    kept = "".join(c for c in spaced if c.isprintable() or c in "\u200c\u200d")  # joiners spell
    return re.sub(_FORMULA, r"\1", kept.strip())


def identity(name: str) -> str:
    """A key that is equal for two spellings of one name."""
    return tidy(name).casefold()


def defused(name: str) -> str:
    """A name with an apostrophe wherever a spreadsheet might take it for a formula."""
    return re.sub(_FORMULA, r"\1'", tidy(name))


class AnswerFile:
    """The CSV, which can be edited row by row. Every row is padded to the header's width."""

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
        return {
            name: i for i, cell in enumerate(self.header.cells) if (name := _column_named(cell))
        }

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
    return sum(_column_named(cell) is not None for cell in cells)


def _column_named(cell: str) -> str | None:
    return _KNOWN.get(_loose(cell[:100]))


def _loose(name: str) -> str:
    """Without case, punctuation, or a remark in brackets such as (0-10)."""
    remarkless = re.sub(r"(?<=\w)\s*[(\[][^)\]]{2,}[)\]]$", "", name)
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", remarkless)).casefold()


_KNOWN = {_loose(column): column for column in COLUMNS}


def _check_header(header: list[str], place: str) -> None:
    names = [_column_named(cell) for cell in header]
    if missing := [column for column in REQUIRED if column not in names]:
        raise PurrformError(f"{place}: the header lacks {', '.join(missing)}. {_WANTED}")
    if twice := [column for column in COLUMNS if names.count(column) > 1]:
        raise PurrformError(f"{place}: two columns are named {twice[0]}. Rename or remove one.")


def _records(table: AnswerFile) -> Iterator[tuple[int, dict[str, str], bool]]:
    """Each row's cells by column, and whether it runs on past the header."""
    places = table.places
    width = max(index for index, name in enumerate(table.header.cells) if name) + 1
    for row, cells, _ in table.rows:
        is_comment = cells[0].startswith("#") and sum(map(bool, cells)) < 3
        is_header = _column_named(cells[places[RATINGS[0]]]) is not None  # of a file joined on
        if not (is_comment or is_header):
            yield row, {name: cells[index] for name, index in places.items()}, any(cells[width:])


def _values(cells: dict[str, str]) -> tuple[dict[str, float], list[str]]:
    columns = [column for column in cells if column in SCALES]
    numbers, unread = read_numbers([cells[column] for column in columns], ".")
    values, faults = {}, []
    for index, (column, value) in enumerate(zip(columns, numbers.tolist(), strict=True)):
        if isnan(value) and index not in unread:
            continue
        (low, high), whole = SCALES[column], column not in RATINGS
        if low <= value <= high and not (whole and value % 1):
            values[column] = value
        else:
            wanted = f"a {'whole ' * whole}number from {low} to {high}"
            faults.append(f", column {column}: {cells[column][:40]!r} must be {wanted}.")
    return values, faults


def _row_faults(response: Response) -> Iterator[str]:
    blank = [column for column in INDEX_COLUMNS if column not in response.values]
    if not response.participant:
        yield ", column participant: it is empty. Give each person a code."
    if len(blank) == len(INDEX_COLUMNS):
        return
    if not response.task:
        yield ", column task: it is empty. Name the task that was rated."
    if blank:
        more = f", as are {len(blank) - 1} more" * (len(blank) > 1)
        yield (
            f", column {blank[0]}: it is empty{more}. The index needs every rating and count, "
            "so fill them in or remove the row."
        )
    elif (total := sum(response.values[column] for column in COUNTS)) != len(PAIRS):
        yield (
            f", columns {COUNTS[0]} to {COUNTS[-1]}: the counts sum to {total:g}, "
            f"not {len(PAIRS)}. Count each paired comparison once."
        )


def _notes(
    table: AnswerFile, responses: list[Response], unanswered: list[int], summaries: list[int]
) -> Iterator[str]:
    names = table.header.cells
    if others := [repr(name[:40]) for name in names if name and not _column_named(name)]:
        yield f"Columns that were not used: {_listed(others)}."
    if unanswered:
        yield f"Rows with no answers were left out: {_listed(unanswered)}."
    if summaries:
        yield f"Rows of totals or averages were left out: {_listed(summaries)}."
    yield from _lookalikes("tasks", [(e.row, e.task) for e in responses if e.has_index])
    yield from _lookalikes("participants", [(e.row, e.participant) for e in responses])
    if odd := [each.row for each in responses if each.has_index and not _could_be_tallied(each)]:
        yield (
            f"These rows' counts were used, but no {len(PAIRS)} paired comparisons could give "
            f"them: {_listed(odd)}."
        )


def _lookalikes(kind: str, names: list[tuple[int, str]]) -> Iterator[str]:
    """Names that differ only in spaces or punctuation: likely a slip, but 1.1 need not be 11."""
    groups: dict[str, dict[str, str]] = {}
    for row, name in names:
        key = identity(name)
        group = groups.setdefault(re.sub(r"[\W_]", "", key), {})
        group.setdefault(key, f"{name[:40]!r} (row {row})")
    alike = [list(group.values()) for bare, group in groups.items() if bare and len(group) > 1]
    if alike:
        pairs = [f"{first} and {other}" for first, *others in alike for other in others]
        yield f"These {kind} were counted apart; if they are one, respell them: {_listed(pairs)}."


def _could_be_tallied(response: Response) -> bool:
    """Any k factors meet each other in k(k-1)/2 pairs, so they win at least that many."""
    wins = accumulate(sorted(response.values[column] for column in COUNTS))
    return all(total >= comb(k, 2) for k, total in enumerate(wins, 1))
