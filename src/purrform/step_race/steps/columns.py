"""Find a step table's columns, by their names and by what they hold."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from purrform.errors import PurrformError
from purrform.files.dates import DAY, Stamp, number_stamp, read_stamp
from purrform.files.numbers import read_number
from purrform.files.table import SPACES, Table, is_value
from purrform.wand.layout import split_words

Reader = Callable[[str], Stamp | None]
Field = tuple[int, Reader]  # a column, and how to read it

_SAMPLED = 300  # rows from which the columns are found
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
_RANGE = re.compile(r"(.*\d:\d\d(?: ?[ap]m)?)(?: ?\u2013 ?| - | to |-)(\d\d?:\d\d(?: ?[ap]m)?)")
_EXAMPLE = "Give it a header such as time,steps and rows such as 2024-03-31 07:15,120."


@dataclass(frozen=True)
class Columns:
    names: list[str]  # empty cells if there is no header
    steps: int
    starts: list[Field]  # a date and a time, in one column or several
    ends: list[Field]
    calendar: list[int]  # the columns of year, month and day, if each has its own
    length: tuple[int, float] | None  # a column of durations, and the seconds in its unit
    source: int | None
    kind: int | None  # says what each row measures, in a table of several measures
    person: int | None
    zone: int | None  # names a time zone, which the times may or may not be in
    in_utc: bool  # whether the header says that the times are UTC
    running: bool | None  # whether these are running totals, if the header says
    total: bool  # whether it hints that they are


def number(cell: str, mark: str = ".") -> float | None:
    return read_number(bare_number(cell), mark)


def bare_number(cell: str) -> str:
    return cell.lstrip("=").casefold().removesuffix("steps").removesuffix("step")


def rate_header(cells: list[str]) -> int:
    words = [_words(cell[:100]) for cell in cells]
    if sum(map(bool, cells)) < 2 or any(map(is_value, cells)) or not any(map(_STEPS.search, words)):
        return 0
    return 1 + any(map(_TIMELY.search, words))


def find_columns(table: Table) -> Columns:
    body = [row.cells for row in islice(table.rows(), _SAMPLED) if row.is_data]
    if not body:
        raise PurrformError(f"no row has both a time and a number of steps. {_EXAMPLE}")
    # A header that does not name the steps is the last row of words above them.
    worded = [
        row.cells
        for row in table.above
        if sum(map(bool, row.cells)) > 1 and not any(map(is_value, row.cells))
    ]
    names = table.header.cells if table.header else worded[-1] if worded else []
    if not names or (table.delimiter == SPACES and len(names) != len(body[-1])):
        names = [""] * len(body[-1])
    return _assign(names, body)


def _words(name: str) -> str:
    """Of a name such as com.vendor.table.count, only the last part counts."""
    return " ".join(split_words(re.sub(r"^(\w+\.){2,}(?=\w)", "", name)))


def _read_span(cell: str) -> Stamp | None:
    """A stamp, or a range of times such as 07:00-07:15."""
    text = " ".join(cell[:81].casefold().split())
    # 07:00-08:00 is an hour, but 2024-03-04T07:00-08:00 is a time in California.
    ranged = _RANGE.fullmatch(text)
    if ranged and not re.search(r"(?:\dt\d\d|:\d\d):\d\d-", text):
        first, last = read_stamp(ranged[1]), read_stamp(ranged[2])
        if first and last and first.seconds is not None and last.seconds is not None:
            length = (last.seconds - first.seconds) % DAY
            if first.day is None or length <= 3600 or not re.search(r"\d-\d\d:\d\d$", text):
                return first._replace(length=length)
    return read_stamp(cell)


def _assign(names: list[str], body: list[list[str]]) -> Columns:
    words = [_words(name) for name in names]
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
    timing = " ".join(words[index] for index, _ in starts + ends)
    is_unsaid = not re.search(r"\b(utc|gmt|local)\b", timing)
    return Columns(
        names,
        steps,
        starts,
        ends,
        calendar if len(calendar) == 3 else [],
        None if length is None else (length, 1e-3 if unit == "ms" else 60 ** ("min" in unit)),
        named(r"device( name)?") if source is None else source,
        None if _STEPS.search(words[steps]) else named(r"(data )?type|metric|measure"),
        named(r"(user|person|participant|subject|competitor)( id| name)?|name|id"),
        named(r"(time ?|utc |gmt |tz )?(offset|zone)( \w+)?|timezone|tz") if is_unsaid else None,
        bool(re.search(r"\b(utc|gmt)\b", timing)),
        True if _RUNNING.search(words[steps]) else False if _EACH.search(words[steps]) else None,
        bool(re.search(r"total|today|gesamt|counter", words[steps])),
    )


def _steps_column(
    names: list[str], words: list[str], free: list[int], cells: list[list[str]]
) -> int:
    counts = [i for i in free if any(number(cell) is not None for cell in cells[i])]
    allowed = [i for i in counts if not _NOT_STEPS.search(words[i])]
    found = [i for i in allowed if _STEPS.search(words[i])]
    if len(found) > 1 and (whole := _sum_of(found, allowed, cells)) is not None:
        return whole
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
        f"cannot tell which column holds the steps{seen}. Head that one steps, and no other."
    )


def _sum_of(kinds: list[int], counts: list[int], cells: list[list[str]]) -> int | None:
    """The column that is the sum of the others, as of steps walked and steps run."""
    totals = {index: sum(number(cell) or 0 for cell in cells[index]) for index in counts}
    for index, total in totals.items():
        parts = [totals[kind] for kind in kinds if kind != index]
        if len(parts) > 1 and total == sum(parts) > 0:
            return index
    return None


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
        return _read_span if fits(_read_span) else None
    timely = bool(_TIMELY.search(word) or _END.search(word))
    if (timely or not word) and fits(_numbered):
        return _numbered
    if timely and max(values) <= 1 and any(value % 1 for value in values):
        return counting(lambda days: days * DAY)
    if timely and all(re.fullmatch(r"\d\d?\.[0-5]\d", cell) for cell in cells):
        return _read_span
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
    spelled = [field for field in times if field[1] is _read_span]
    return dates[:1] + (spelled[:1] or times[:2])  # an hour and a minute may have a column each
