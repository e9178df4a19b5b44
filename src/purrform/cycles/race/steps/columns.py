"""Find a step table's delimiter, header and columns, by their names and by what they hold."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from purrform.cycles.race.steps.log import DAY
from purrform.cycles.race.steps.stamps import Stamp, number_stamp, read_stamp
from purrform.errors import PurrformError
from purrform.wand.cells import plain
from purrform.wand.columns import split_words
from purrform.wand.rows import Row, split

Reader = Callable[[str], Stamp | None]
Field = tuple[int, Reader]  # a column, and how to read it

_DELIMITERS = ",;\t| "
_STEPS = re.compile(
    r"step|schritt|\bpas\b|pasos|passi|passos|stappen|steg|skritt|skridt|krok|askel|шаг|歩|步|걸음"
)
_AMOUNT = re.compile(r"\b(value|count|qty|quantity|amount|total|cumulative|wert|anzahl)\b")
_NOT_STEPS = re.compile(r"goal|target|length|speed|distance|calor|\b(id|time|date|rate|type)\b")
_RUNNING = re.compile(r"cumul|kumul|acumul|running|so far|\bcum\b|odometer")
_EACH = re.compile(r"\b(per|each|interval|delta|new|hourly)\b")
_END = re.compile(r"\b(end|ende|endtime|enddate|to|until|stop|finish|bis|fin)\b")
_ASIDE = re.compile(r"creat|updat|modif|sync|export|offset|zone|durat|pace|active|\bid\b")
_TIMELY = re.compile(r"time|date|stamp|epoch|unix|zeit|datum|start|when|\b(t|ts|ms|day|from)\b")
_EXAMPLE = "Give it a header such as time,steps and rows such as 2024-03-31 07:15,120."


@dataclass(frozen=True)
class Columns:
    delimiter: str
    first_line: int
    names: list[str]  # empty cells if there is no header
    steps: int
    starts: list[Field]  # a date and a time, in one column or several
    ends: list[Field]
    calendar: list[int]  # the columns of year, month and day, if each has its own
    length: tuple[int, float] | None  # a column of durations, and the seconds in its unit
    source: int | None
    kind: int | None  # says what each row measures, in a table of several measures
    person: int | None
    running: bool | None  # whether these are running totals, if the header says
    total: bool  # whether it hints that they are


def number(cell: str, mark: str = ".") -> float | None:
    try:
        value = float(plain(bare_number(cell), mark))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def bare_number(cell: str) -> str:
    return cell.lstrip("=").casefold().removesuffix("steps").removesuffix("step")


def find_columns(head: list[str]) -> Columns:
    """`head` is the file's first few hundred lines."""
    tables = []
    for delimiter in _DELIMITERS:
        rows: list[Row] = []
        try:
            rows.extend(split(head, delimiter))
        except PurrformError:
            if len(rows) < 2 and delimiter == "," and "," in head[0]:
                raise
        tables.append((delimiter, rows, [row for row in rows if _is_data(row[1])]))

    def merit(table: tuple[str, list[Row], list[Row]]) -> float:
        delimiter, rows, body = table
        headed = bool(body and _header(rows, body))
        return len(body) * (0.3 if delimiter == " " else 1) * (2 if headed else 1)

    delimiter, rows, body = max(tables, key=merit)
    if not body:
        raise PurrformError(f"no row has both a time and a number of steps. {_EXAMPLE}")
    header = _header(rows, body)
    if header and delimiter == " " and len(header[1]) != len(body[-1][1]):
        header = header[0], [""] * len(body[-1][1])
    line, names = header or (body[0][0] - 1, [""] * len(body[0][1]))
    return _assign(delimiter, line + 1, names, [cells for n, cells in body if n > line])


def _is_data(cells: list[str]) -> bool:
    numbers = sum(number(cell) is not None for cell in cells)
    return numbers > 1 or (
        numbers == 1 and any(number(cell) is None and read_stamp(cell) for cell in cells)
    )


def _header(rows: list[Row], body: list[Row]) -> Row | None:
    """Of the rows of words above the data, the last that names steps, or else the last."""
    worded = [
        (line, cells)
        for line, cells in rows
        if line < body[len(body) // 2][0]
        and sum(map(bool, cells)) > 1
        and not any(number(cell) is not None or read_stamp(cell) for cell in cells)
    ]
    above = [row for row in worded if row[0] < body[0][0]]
    for choice in (above, worded):
        named = [row for row in choice if any(_STEPS.search(_words(cell)) for cell in row[1])]
        if named:
            timed = [row for row in named if any(_TIMELY.search(_words(c)) for c in row[1])]
            return (timed or named)[-1 if choice is above else 0]
    return above[-1] if above else None


def _words(name: str) -> str:
    return " ".join(split_words(name))


def _assign(delimiter: str, first_line: int, names: list[str], body: list[list[str]]) -> Columns:
    words = [_words(name.removeprefix("com.samsung.health.step_count.")) for name in names]
    cells = [[row[i] for row in body if i < len(row) and row[i]] for i in range(len(names))]

    def named(pattern: str) -> int | None:
        return next((i for i, word in enumerate(words) if re.fullmatch(pattern, word)), None)

    readers = {
        index: reader
        for index, word in enumerate(words)
        if not _ASIDE.search(word)
        and not (_STEPS.search(word) and not _TIMELY.search(word))
        and (reader := _time_reader(word, cells[index]))
    }
    ends = _fields({i: r for i, r in readers.items() if _END.search(words[i])}, cells)
    starts = _fields({i: r for i, r in readers.items() if not _END.search(words[i])}, cells)
    if not (starts or ends):
        raise PurrformError(f"no column holds times. {_EXAMPLE}")
    steps = _steps_column(names, words, [i for i in range(len(names)) if i not in readers], cells)
    length = named(r"(duration|length)( in)? (ms|s|secs?|seconds|min|mins|minutes)")
    unit = words[length].split()[-1] if length is not None else ""
    source = named(r"(data )?source( name)?|quelle")
    calendar = [i for part in ("year", "month", "day") if (i := named(part)) is not None]
    return Columns(
        delimiter,
        first_line,
        names,
        steps,
        starts,
        ends,
        calendar if len(calendar) == 3 else [],
        None if length is None else (length, 1e-3 if unit == "ms" else 60 ** ("min" in unit)),
        named(r"device( name)?") if source is None else source,
        None if _STEPS.search(words[steps]) else named(r"(data )?type|metric|measure"),
        named(r"(user|person|participant|subject|competitor)( id| name)?|name|id"),
        True if _RUNNING.search(words[steps]) else False if _EACH.search(words[steps]) else None,
        bool(re.search(r"total|today|gesamt|counter", words[steps])),
    )


def _steps_column(
    names: list[str], words: list[str], free: list[int], cells: list[list[str]]
) -> int:
    counts = [i for i in free if any(number(cell) is not None for cell in cells[i])]
    allowed = [i for i in counts if not _NOT_STEPS.search(words[i])]
    found = [i for i in allowed if _STEPS.search(words[i])]
    if len(found) > 1:
        plain_ones = [i for i in found if not _RUNNING.search(words[i]) and "total" not in words[i]]
        found = [i for i in found if words[i] == "steps"] or plain_ones or found
    if blank := [i for i in free if not found and words[i] in ("steps", "step count")]:
        return blank[0]
    found = found or [i for i in allowed if _AMOUNT.search(words[i])]
    found = found or [i for i in allowed if not any(names)]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(repr(names[i][:30] or f"column {i + 1}") for i in (found or counts)[:6])
    seen = f" (numbers are in {listed})" if listed else ""
    raise PurrformError(
        f"cannot tell which column holds the steps{seen}. Head one column with the word steps."
    )


def _time_reader(word: str, cells: list[str]) -> Reader | None:
    def fits(reader: Reader) -> bool:
        return 2 * sum(reader(cell) is not None for cell in cells) > len(cells)

    def counting(seconds: Callable[[float], float]) -> Reader:
        def read(cell: str) -> Stamp | None:
            value = number(cell, "," if "," in cell else ".")
            if value is None or not 0 <= (time := round(seconds(value))) <= DAY:
                return None
            return Stamp(None, time)

        return read

    values = [value for cell in cells if (value := number(cell.replace(",", "."))) is not None]
    if 2 * len(values) <= len(cells):
        return read_stamp if fits(read_stamp) else None
    timely = bool(_TIMELY.search(word) or _END.search(word))
    if (timely or not word) and fits(_numbered):
        return _numbered
    if timely and max(values) <= 1 and any(value % 1 for value in values):
        return counting(lambda days: days * DAY)
    if timely and all(re.fullmatch(r"\d\d?\.[0-5]\d", cell) for cell in cells):
        return read_stamp
    if re.search(r"\b(hour|hr|h|stunde|heure|hora)\b", word) and max(values) <= 24:
        return counting(lambda hours: 3600 * hours)
    if re.fullmatch(r"(time )?(minute|min)( of( the)? day)?|time minutes|minutes since.*", word):
        return counting(lambda minutes: 60 * minutes)
    packed = all(value % 100 < 60 for value in values) and 100 <= max(values) < 2400
    if word in ("interval", "time", "hhmm") and packed:
        return counting(lambda hhmm: 3600 * (hhmm // 100) + 60 * (hhmm % 100))
    return None


def _numbered(cell: str) -> Stamp | None:
    if re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})?", cell):
        return read_stamp(cell)
    value = number(cell, "," if cell.count(",") == 1 else ".")
    return None if value is None else number_stamp(value)


def _fields(readers: dict[int, Reader], cells: list[list[str]]) -> list[Field]:
    """The first column with both date and time; or one of dates, and those of the time of day."""
    dates: list[Field] = []
    times: list[Field] = []
    for index, reader in readers.items():
        stamps = [stamp for cell in cells[index] if (stamp := reader(cell))]
        if not any(stamp.day for stamp in stamps):
            times.append((index, reader))
        elif len({stamp.seconds or 0 for stamp in stamps}) > 1 or any(s.seconds for s in stamps):
            return [(index, reader)]
        else:
            dates.append((index, reader))
    spelled = [field for field in times if field[1] is read_stamp]
    return dates[:1] + (spelled[:1] or times[:2])  # an hour and a minute may have a column each
