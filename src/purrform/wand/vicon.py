"""What a Vicon's CSV export adds to an ordinary table.

It has sections. Each opens with a title, a frame rate, a row of subjects, the header and a row of
units, and its axes have Z up.
"""

import re
from dataclasses import replace

from purrform.errors import PurrformError
from purrform.files.table import HEAD, Table
from purrform.wand.columns import HELICAL, Column

_HEADER = re.compile(r"\bsub[ _]?frame\b", re.IGNORECASE)
_SECTION = re.compile(
    r'(?<![^\r\n])"?([A-Za-z][A-Za-z ]*)"?[,;\t "]*[\r\n]+"?\d[\d.]*[,;\t "]*(?=[\r\n])'
)
_TRACKED = ("objects", "segments", "trajectories")  # the best first


def is_export(text: str) -> bool:
    return bool(_HEADER.search(text, 0, HEAD))


def tracked_section(text: str) -> tuple[str, int]:
    """The section that holds positions, and the line that it starts on."""
    found = list(_SECTION.finditer(text))
    titles = [each[1].strip().casefold() for each in found]
    if not (wanted := [titles.index(title) for title in _TRACKED if title in titles]):
        return text, 1
    starts = [*(each.start() for each in found), len(text)]
    start, end = starts[wanted[0] : wanted[0] + 2]
    return text[start:end], 1 + max(text.count(ending, 0, start) for ending in "\r\n")


def check_one_subject(table: Table, columns: list[Column]) -> None:
    if table.header is None or (count := sum(each.role == "x" for each in columns)) < 2:
        return
    names = [cell for row in table.above[-1:] for cell in row.cells if cell]
    listed = f" ({', '.join(names[:6])}{', ...' * (count > 6)})" if len(names) >= count else ""
    raise PurrformError(
        f"{table.name}, line {table.header.line}: it tracks {count} things{listed}, and any could "
        "be the wand. Export only one, or delete the others' columns."
    )


def rotation_columns(names: list[str]) -> list[Column]:
    """RX, RY and RZ are a quaternion if there is an RW too, and otherwise helical."""
    found = [
        Column(index, name, name.casefold())
        for index, name in enumerate(names)
        if name.casefold() in (*HELICAL, "rw")
    ]
    if any(column.role == "rw" for column in found):
        return [replace(column, role=f"q{column.role[1]}") for column in found]
    return found if len(found) == len(HELICAL) else []
