"""Work out from the top of a curve file how the rest is laid out."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from purrform.errors import PurrformError
from purrform.wand.columns import QUATERNION, Column, recognise, split_words

Up = Literal["y", "z"]

SPACES = " "  # as a delimiter, any run of white space
_DELIMITERS = ("\t", ";", ",", "|", SPACES)  # commas come late: they may be decimal marks
_TUM = ("t", "x", "y", "z", "qx", "qy", "qz", "qw")
_EUROC = ("t", "x", "y", "z", "qw", "qx", "qy", "qz")
_EULER = {"roll", "pitch", "yaw", "euler"}
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")
_HEAD = 100_000  # characters in which the header must be found
_EXAMPLE = "The first row should name the columns, such as time,x,y,z or time,x,y."
_TURNS = "A wand that only turns needs time,qx,qy,qz,qw."


@dataclass(frozen=True)
class Layout:
    skip: int  # lines before the data
    delimiter: str
    width: int  # cells in a row
    columns: dict[str, Column]  # by role: t, and two or three axes or all of QUATERNION or both
    up: Up = "y"
    unread_turns: bool = False  # there are Euler angles, or only part of a quaternion


def read_head(text: Iterator[str]) -> list[str]:
    """Take the lines that a layout is found from."""
    head, length = [], 0
    while length < _HEAD and (line := next(text, "")):
        head.append(line)
        length += len(line)
    return head


def find_layout(head: list[str], name: str) -> Layout:
    """`head` is the first lines of the file, and `name` is how errors refer to it."""
    header: tuple[int, str] | None = None  # the line's index, and its delimiter
    for index, line in enumerate(head):
        if header and _data_delimiter(line):
            break
        if "x" not in line.lower():
            continue
        # The last such line wins, because a title may mention time, x and y too.
        if delimiter := next((d for d in _DELIMITERS if not _lacking(_split(line, d))), None):
            header = index, delimiter
    return _bare_layout(head, name) if header is None else _named_layout(head, *header, name)


def _named_layout(head: list[str], index: int, delimiter: str, name: str) -> Layout:
    cells, place = _split(head[index], delimiter), f"{name}, line {index + 1}"
    commented = head[index].lstrip(' "').startswith("#")
    first_row = next(filter(_data_delimiter, head[index + 1 :]), "")
    if commented:  # a comment need not be punctuated like the data
        delimiter = _data_delimiter(first_row) or delimiter
    if delimiter == SPACES and first_row:  # drop a label, as in "# columns: time x y"
        extra = len(cells) - len(first_row.split())
        cells = cells[max(0, min(extra, _recognise(cells)[0].index)) :]

    columns, skip = _choose(cells, place), index + 1
    below = next((n for n in range(skip, len(head)) if split_words(head[n])), None)
    if below is not None:
        columns, is_units_row = _read_units(columns, _split(head[below], delimiter))
        skip = below + is_units_row
    for column in columns.values():
        if column.unit is not None and column.unit not in column.units:
            known = "s, ms, us, ns or min" if column.role == "t" else "m, cm, mm, in, ft or px"
            raise PurrformError(f"{place}: the unit of {column.name!r} is unknown. Use {known}.")

    posed, x_words = "qw" in columns, split_words(columns["x"].name) if "x" in columns else [""]
    w_first = posed and columns["qw"].index < columns["qx"].index
    euroc = x_words[:2] == ["p", "rs"] or (commented and w_first)
    tum = x_words[0] == "tx" or (posed and commented and delimiter in (SPACES, "\t"))
    turned = any(column.role in QUATERNION for column in _recognise(cells)) or any(
        _EULER.intersection(split_words(cell)) for cell in cells
    )
    up: Up = "z" if euroc or tum else "y"
    return Layout(skip, delimiter, len(cells), columns, up, turned and not posed)


def _choose(cells: list[str], place: str) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for column in sorted(_recognise(cells), key=lambda column: column.doubt):
        best = columns.setdefault(column.role, column)
        # Two clocks tell the same story, but two x columns do not.
        if best is not column and best.doubt == column.doubt and column.role in ("x", "y", "z"):
            raise PurrformError(
                f"{place}: both {best.name!r} and {column.name!r} could be {column.role}. "
                "Rename or remove one of them."
            )
    whole = all(role in columns for role in QUATERNION)
    return {role: column for role, column in columns.items() if whole or role not in QUATERNION}


def _read_units(columns: dict[str, Column], cells: list[str]) -> tuple[dict[str, Column], bool]:
    """Take units from the row under the header: `[cm]` or `12 cm`. True if it holds only units."""
    read, units_alone = dict(columns), False
    for role, column in columns.items():
        cell = cells[column.index] if column.index < len(cells) else ""
        number = _NUMBER.match(cell)
        suffix = cell[number.end() :].strip() if number else cell
        if (unit := " ".join(split_words(suffix))) in column.units:
            read[role] = replace(column, unit=unit, suffix=suffix if number else "")
            units_alone |= not number
    return read, units_alone


def _bare_layout(head: list[str], name: str) -> Layout:
    """Only TUM and EuRoC files, whose columns are fixed, may go without a header."""
    lines = [line for line in head if split_words(line)]
    if not lines:
        raise PurrformError(f"{name} is empty. A curve needs a header and two or more rows.")
    first = next((n for n, line in enumerate(head) if _data_delimiter(line)), len(head))
    for index, line in enumerate(head[:first]):
        for cells in (_split(line, delimiter) for delimiter in _DELIMITERS):
            if len(_recognise(cells)) >= 2:
                raise PurrformError(
                    f"{name}, line {index + 1}: there is no {_lacking(cells)} column in "
                    f"{line.strip()[:80]!r}. {_TURNS if 'q' in _lacking(cells) else _EXAMPLE}"
                )
    if first == len(head):
        raise PurrformError(
            f"{name} holds no table of numbers; it starts {lines[0].strip()[:40]!r}. {_EXAMPLE}"
        )
    delimiter = _data_delimiter(head[first]) or SPACES
    cells = _split(head[first], delimiter)
    if delimiter in (SPACES, "\t") and len(cells) == len(_TUM):
        roles = _TUM
    elif len(cells) >= len(_EUROC) and re.fullmatch(r"\d{19}", cells[0]):
        roles = _EUROC
    elif any(re.search(r"\byaw\b", line, re.IGNORECASE) for line in head[:first]):
        raise PurrformError(
            f"{name} has angles but no position, and yaw, pitch and roll are not read. "
            "Give orientations as qx,qy,qz,qw."
        )
    else:
        raise PurrformError(
            f"{name}, line {first + 1}: no header above this row says which columns are time, "
            f"x and y. {_EXAMPLE}"
        )
    columns = {role: Column(index, role, role) for index, role in enumerate(roles)}
    return Layout(first, delimiter, len(cells), columns, "z")


def _split(line: str, delimiter: str) -> list[str]:
    """The cells of a line that may be a header."""
    line = line[:_HEAD].strip("\n")
    if delimiter == SPACES:  # a unit in brackets belongs to the name before it
        return re.findall(r'"[^"]*"|\S+(?:\s[\[(][^\])]{0,20}[\])])?', line.lstrip("#% \t"))
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _recognise(cells: list[str]) -> list[Column]:
    columns = [column for n, cell in enumerate(cells) if (column := recognise(n, cell[:100]))]
    bare = {cell.strip('"').lower(): n for n, cell in enumerate(cells)}
    if len(cells) == 5 and bare.keys() >= {*"xyzw"}:  # a quaternion, spelled without its q
        clocks = [column for column in columns if column.role == "t"]
        return clocks + [Column(bare[part], cells[bare[part]], f"q{part}") for part in "xyzw"]
    return columns


def _lacking(cells: list[str]) -> str:
    """What a header with these cells would lack, in words; nothing if it would do."""
    roles = {column.role for column in _recognise(cells)}
    needs = {"time": {"t"}, "x": {"x"}, "y": {"y", "z"}}
    if roles & {*QUATERNION} and not roles & {"x", "y", "z"}:
        needs = {"time": {"t"}} | {role: {role} for role in QUATERNION}
    return " or ".join(need for need, met_by in needs.items() if not roles & met_by)


def _data_delimiter(line: str) -> str | None:
    """The delimiter that makes this line a row of numbers, if any does."""
    if line.lstrip().startswith("#"):
        return None
    for delimiter in _DELIMITERS:
        cells = [cell for cell in _split(line, delimiter) if cell]
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
        if len(cells) >= 3 and numbers >= (len(cells) - 1 if delimiter == SPACES else 2):
            return delimiter
    return None
