"""Find which columns of a CSV, Vicon, TUM or EuRoC file hold what, and in which units."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Literal

from purrform.errors import PurrformError
from purrform.files.numbers import read_number
from purrform.files.table import HEAD, SPACES, Row, Table, read_table

QUATERNION = ("qx", "qy", "qz", "qw")
HELICAL = ("rx", "ry", "rz")  # a rotation's axis, times its angle

_RADIANS = {"rad": 1.0, "deg": math.pi / 180}
PIXELS = ("px", "pixel", "pixels")
_FRAME = (["frame"], ["frames"], ["frame", "number"], ["frame", "no"], ["frame", "index"])
_TIME = {"t", "time", "times", "timestamp", "timestamps", "stamp", "ts", "datetime", "elapsed"}
_CALENDAR = {"date", "unix", "utc", "iso", "8601", "hh", "mm", "ss"}
_POSITION = {"p", "t", "pos", "position", "loc", "location", "translation", "coord", "coordinate"}
_ROTATION = {"q", "quat", "quaternion", "orientation", "rot", "rotation"}
_OTHER = {"v", "vel", "velocity", "speed", "a", "acc", "accel", "acceleration", "b", "w", "gyro"}

# A Vicon export has sections. Each opens with a title, a frame rate, a row of subjects, the header
# and a row of units, and its axes have Z up.
_HEADER = re.compile(r"\bsub[ _]?frame\b", re.IGNORECASE)
_SECTION = re.compile(
    r'(?<![^\r\n])"?([A-Za-z][A-Za-z ]*)"?[,;\t "]*[\r\n]+"?\d[\d.]*[,;\t "]*(?=[\r\n])'
)
_TRACKED = ("objects", "segments", "trajectories")  # the best first

Up = Literal["y", "z"]

_TUM = ("t", "x", "y", "z", "qx", "qy", "qz", "qw")
_EUROC = ("t", "x", "y", "z", "qw", "qx", "qy", "qz")
_EULER = {"roll", "pitch", "yaw", "euler"}
_GLOBE = {"lat", "latitude", "lon", "lng", "long", "longitude"}
_GLOBE_MARKUP = re.compile(r'<(gpx|kml|TrainingCenterDatabase)\b|"(FeatureCollection|LineString)"')
_COUNTERS = {"", "i", "id", "n", "no", "nr", "index", "number", "order", "point", "waypoint"}
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")
_RATE = re.compile(
    r"(?:fps|hz|frame ?rate|frequency)\W+(\d+(?:[.,]\d+)?)|(\d+(?:[.,]\d+)?) ?(?:fps|hz)\b", re.I
)
_SAMPLED = 50  # rows from which the layout is judged
_EXAMPLE = "The first row should name the columns, such as time,x,y,z or time,x,y."
_TURNS = "A wand that only turns needs time,qx,qy,qz,qw."
_DEGREES = (
    "holds latitudes and longitudes, which are degrees on the globe, not metres. Convert them to "
    "metres from a nearby point, in columns time,x,y."
)


@dataclass(frozen=True)
class Column:
    index: int
    name: str  # as the file spells it
    role: str  # "t", "frame", "x", "y", "z", or one of QUATERNION or HELICAL
    doubt: int = 0  # of two columns for one role, the one with less doubt is used
    unit: str | None = None  # a key of SECONDS or METRES, unless the file gives an unknown one
    suffix: str = ""  # the unit as each cell spells it, if cells do

    @property
    def units(self) -> dict[str, float]:
        return SECONDS if self.role == "t" else _RADIANS if self.role in HELICAL else _METRES


@dataclass(frozen=True)
class Layout:
    table: Table
    width: int  # cells in a row
    columns: dict[str, Column]  # by role: axes or a rotation or both, and any time or frame
    up: Up = "y"
    unread_turns: bool = False  # there are Euler angles, or only part of a quaternion
    units_line: int = 0  # that of the last row which holds only units, if there is one
    rate: float = 0.0  # frames a second, if a column of frames stands for the time


def find_layout(text: str, name: str) -> Layout:
    """Find the table and its columns. `name` is how errors refer to the file."""
    if _GLOBE_MARKUP.search(text, 0, HEAD):
        raise PurrformError(f"{name} {_DEGREES}")
    is_vicon = _is_vicon_export(text)
    text, first_line = _tracked_section(text) if is_vicon else (text, 1)
    table = read_table(text, name, _rate_header, first_line)
    rows = list(islice((row for row in table.rows() if not row.is_comment), _SAMPLED))
    if table.header is None:
        return _bare_layout(table, rows)
    return _named_layout(table, table.header, rows, is_vicon=is_vicon)


def recognise(index: int, name: str) -> Column | None:
    """Read a name such as `time_ms`, `X [cm]`, `posX` or `p_RS_R_x [m]`."""
    bracket = re.search(r"[\[({]([^\])}]*)[\])}]", name)
    words = split_words(name.replace(bracket[0], " ") if bracket else name)
    inside = split_words(bracket[1]) if bracket else []
    if _TIME.intersection(words):  # "mm:ss" or "UTC" describes a clock, and is not a unit
        inside = [word for word in inside if word not in _CALENDAR]
    unit = next((w for w in inside if w in SECONDS or w in _METRES), " ".join(inside) or None)
    if bracket and "/" in bracket[1] and inside:
        unit = bracket[1]  # a rate such as m/s, which is no unit of ours
    if len(words) > 1 and (words[-1] in SECONDS or words[-1] in _METRES):
        unit = words.pop()
    words = [word for word in words if word != "in"]  # as in "time in ms"
    if len(words) == 1 and re.fullmatch(r"[ptq][xyzw]", words[0]):
        words = list(words[0])

    if words in _FRAME:
        return Column(index, name, "frame")
    if name.endswith("'"):  # a derivative
        return None
    axes = [word for word in words if word in ("x", "y", "z")]
    rest = {word for word in words if word not in axes}
    if rest & _ROTATION:
        axes = axes or ["w"] * (words[-1] == "w" or words[0] == "w")
        return Column(index, name, f"q{axes[0]}", len(words)) if len(axes) == 1 else None
    if len(axes) == 1 and not rest & _OTHER:
        doubt = 0 if not rest else 1 if rest & _POSITION else 2
        return Column(index, name, axes[0], doubt, unit)
    if not axes and rest & _TIME and not rest & {"delta", "zone", "step"}:
        return Column(index, name, "t", 2 * bool(rest - _TIME - _CALENDAR), unit)
    if len(words) == 1 and words[0] in SECONDS:
        return Column(index, name, "t", 1, words[0])
    return Column(index, name, "t", 3, unit) if words == ["date"] else None


def split_words(text: str) -> list[str]:
    """Lower-case words, split at punctuation and at the humps of camelCase."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return re.findall(r"[^\W_]+", spaced.casefold())


def _spellings(units: dict[str, float]) -> dict[str, float]:
    return {name: factor for names, factor in units.items() for name in names.split()}


SECONDS = _spellings(
    {
        "s sec secs second seconds": 1.0,
        "ms msec msecs milli millis millisecond milliseconds": 1e-3,
        "us μs usec usecs micros microsecond microseconds": 1e-6,
        "ns nsec nsecs nanos nanosecond nanoseconds": 1e-9,
        "min mins minute minutes": 60.0,
    }
)
_METRES = _spellings(
    {
        "m metre metres meter meters": 1.0,
        "dm": 0.1,
        "cm centimetre centimetres centimeter centimeters": 0.01,
        "mm millimetre millimetres millimeter millimeters": 1e-3,
        "km": 1e3,
        "in inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "yd yard yards": 0.9144,
        "px pixel pixels unit units": 1.0,  # no real size
    }
)


def _is_vicon_export(text: str) -> bool:
    return bool(_HEADER.search(text, 0, HEAD))


def _tracked_section(text: str) -> tuple[str, int]:
    """The section that holds positions, and the line that it starts on."""
    found = list(_SECTION.finditer(text))
    titles = [each[1].strip().casefold() for each in found]
    if not (wanted := [titles.index(title) for title in _TRACKED if title in titles]):
        return text, 1
    starts = [*(each.start() for each in found), len(text)]
    start, end = starts[wanted[0] : wanted[0] + 2]
    return text[start:end], 1 + max(text.count(ending, 0, start) for ending in "\r\n")


def _rate_header(cells: list[str]) -> int:
    """How much some cells look like a header. A partial one counts, so an error can name it."""
    roles = {column.role for column in _recognise(cells)}
    if _lacking(roles):
        return int(len(roles) >= 2 or _is_global(cells))
    return 3 if roles & {"t", "frame"} else 2


def _recognise(cells: list[str]) -> list[Column]:
    columns = [column for n, cell in enumerate(cells) if (column := recognise(n, cell[:100]))]
    bare = {cell.lower(): n for n, cell in enumerate(cells)}
    if len(cells) == 5 and bare.keys() >= {*"xyzw"}:  # a quaternion, spelled without its q
        clocks = [column for column in columns if column.role == "t"]
        return clocks + [Column(bare[part], cells[bare[part]], f"q{part}") for part in "xyzw"]
    return columns


def _lacking(roles: set[str]) -> str:
    """What a header with these roles would lack, in words; nothing if it would do."""
    needs = {"x": {"x"}, "y": {"y", "z"}}
    if roles & {*QUATERNION} and not roles & {"x", "y", "z"}:
        needs = {"time": {"t", "frame"}} | {role: {role} for role in QUATERNION}
    return " or ".join(need for need, met_by in needs.items() if not roles & met_by)


def _is_global(cells: list[str]) -> bool:
    return sum(bool(_GLOBE.intersection(split_words(cell[:100]))) for cell in cells) >= 2


def _bare_layout(table: Table, rows: list[Row]) -> Layout:
    """Only TUM and EuRoC files, whose columns are fixed, may go without a header."""
    name, titles = table.name, [" ".join(row.cells) for row in table.above]
    if not (rows or titles):
        raise PurrformError(f"{name} is empty. A curve needs a header and two or more rows.")
    if not (rows and rows[0].is_data):
        start = [*titles, *(" ".join(row.cells) for row in rows)][0]
        raise PurrformError(
            f"{name} holds no table of numbers; it starts {start[:40]!r}. {_EXAMPLE}"
        )
    cells = rows[0].cells
    if table.delimiter in (SPACES, "\t") and len(cells) == len(_TUM):
        roles = _TUM
    elif len(cells) >= len(_EUROC) and re.fullmatch(r"\d{19}", cells[0]):
        roles = _EUROC
    elif any("yaw" in split_words(title) for title in titles):
        raise PurrformError(
            f"{name} has angles but no position, and yaw, pitch and roll are not read. "
            "Give orientations as qx,qy,qz,qw."
        )
    else:
        raise PurrformError(
            f"{name}, line {rows[0].line}: no header above this row says which columns are time, "
            f"x and y. {_EXAMPLE}"
        )
    columns = {role: Column(index, role, role) for index, role in enumerate(roles)}
    return Layout(table, len(cells), columns, "z")


def _named_layout(table: Table, header: Row, rows: list[Row], *, is_vicon: bool) -> Layout:
    cells, place = header.cells, f"{table.name}, line {header.line}"
    # A remark's marker and label name no column, as in "# columns: time x y" or "// time x y".
    if table.delimiter == SPACES and rows and not cells[0][:1].isalnum():
        label = min((column.index for column in _recognise(cells)), default=0)
        cells = cells[max(0, min(len(cells) - len(rows[0].cells), label)) :]
    found = _recognise(cells)
    if is_vicon:
        _check_one_subject(table, found)
        found += _rotation_columns(cells)
    if lacking := _lacking({column.role for column in found}):
        if _is_global(cells):
            raise PurrformError(f"{table.name} {_DEGREES}")
        raise PurrformError(
            f"{place}: there is no {lacking} column in {', '.join(cells)[:80]!r}. "
            f"{_TURNS if any(column.role in QUATERNION for column in found) else _EXAMPLE}"
        )
    columns, units_line = _choose(found, place), 0
    for row in rows:  # units may be in any row above the numbers, or in the numbers' own cells
        columns, is_units_row = _read_units(columns, row.cells)
        units_line = row.line if is_units_row else units_line
        if row.is_data:
            break
    for column in columns.values():
        if column.unit is not None and column.unit not in column.units:
            if column.unit.startswith("deg"):
                raise PurrformError(f"{table.name} {_DEGREES}")
            known = "s, ms, us, ns or min" if column.role == "t" else "m, cm, mm, in, ft or px"
            raise PurrformError(f"{place}: the unit of {column.name!r} is unknown. Use {known}.")
    rate = 0.0
    if "t" in columns:
        columns.pop("frame", None)
    elif "frame" in columns:
        rate = _frame_rate(table, place, is_vicon=is_vicon)
    else:
        _refuse_unnamed_time(cells, columns, [row for row in rows if row.line > units_line], place)

    posed, x_words = "qw" in columns, split_words(columns["x"].name) if "x" in columns else [""]
    w_first = posed and columns["qw"].index < columns["qx"].index
    euroc = x_words[:2] == ["p", "rs"] or (header.is_comment and w_first)
    tum = x_words[0] == "tx" or (posed and header.is_comment and table.delimiter in (SPACES, "\t"))
    turned = any(column.role in QUATERNION for column in found) or any(
        _EULER.intersection(split_words(cell)) for cell in cells
    )
    up: Up = "z" if euroc or tum or is_vicon else "y"
    return Layout(table, len(cells), columns, up, turned and not posed, units_line, rate)


def _check_one_subject(table: Table, columns: list[Column]) -> None:
    if table.header is None or (count := sum(each.role == "x" for each in columns)) < 2:
        return
    names = [cell for row in table.above[-1:] for cell in row.cells if cell]
    listed = f" ({', '.join(names[:6])}{', ...' * (count > 6)})" if len(names) >= count else ""
    raise PurrformError(
        f"{table.name}, line {table.header.line}: it tracks {count} things{listed}, and any could "
        "be the wand. Export only one, or delete the others' columns."
    )


def _rotation_columns(names: list[str]) -> list[Column]:
    """RX, RY and RZ are a quaternion if there is an RW too, and otherwise helical."""
    found = [
        Column(index, name, name.casefold())
        for index, name in enumerate(names)
        if name.casefold() in (*HELICAL, "rw")
    ]
    if any(column.role == "rw" for column in found):
        return [replace(column, role=f"q{column.role[1]}") for column in found]
    return found if len(found) == len(HELICAL) else []


def _choose(found: list[Column], place: str) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for column in sorted(found, key=lambda column: column.doubt):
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


def _frame_rate(table: Table, place: str, *, is_vicon: bool) -> float:
    for row in reversed(table.above):
        text = " ".join(filter(None, row.cells))
        if found := _RATE.search(text):
            text = found[1] or found[2]
        rate = read_number(text, "," if "," in text else ".") or 0
        if (found or is_vicon) and rate > 0:
            return rate
    raise PurrformError(
        f"{place}: there is no time column, and nothing says how long a frame lasts. Put a line "
        "such as fps,30 above the header, or add a column of times."
    )


def _refuse_unnamed_time(
    cells: list[str], columns: dict[str, Column], rows: list[Row], place: str
) -> None:
    """Points with no times are waypoints, unless another column may be their times."""
    used = {column.index for column in columns.values()}
    for index, name in enumerate(cells):
        texts = [row.cells[index] for row in rows if index < len(row.cells)]
        if index in used or len(texts) < 2:
            continue
        values = [read_number(text.replace(",", ".")) for text in texts]
        steps = {b - a for a, b in pairwise(values) if a is not None and b is not None}
        is_counter = steps == {1} and _COUNTERS.intersection(split_words(name) or [""])
        rises = len(steps) > 0 and min(steps) >= 0 and max(steps) > 0 and not is_counter
        if rises or all(re.search(r"\d:\d\d", text) for text in texts):
            raise PurrformError(
                f"{place}: there is no time column, unless it is {name[:40]!r}. If so, call that "
                "column time; if these are waypoints, remove it."
            )


_TIME |= {"epoch", "zeit", "temps", "tiempo", "tempo", "tijd"}
_OTHER |= {"mag", "euler", "angle", "angular", "err", "error", "std", "sigma", "delta", "d"}
