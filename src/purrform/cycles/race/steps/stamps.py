"""Dates and times of day as people and programs spell them."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from purrform.cycles.race.steps.log import DAY, LOCAL
from purrform.errors import PurrformError

ORDERS = ("dmy", "mdy", "ymd")
EPOCH = date(1970, 1, 1).toordinal()
_YEARS = range(1970, 2100)
_SERIAL_EPOCH = 25569  # a spreadsheet's number for 1 January 1970
_MONTHS = (  # how each begins in English, German, French, Spanish, Italian, Portuguese and Dutch
    "jan|ene|gen", "feb|fev", "mar|mrz|maa|mrt", "apr|avr|abr", "may|mai|mag|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|dic",
)  # fmt: skip
_ZONES = {"z": 0, "utc": 0, "gmt": 0}
_TIME = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)"
    r"(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?|h|(?= ?[ap]\.? ?m\b))"
    r" ?(?:(?P<half>[ap])\.? ?m\b\.?|uhr|h\b)?"
    r" ?(?P<zone>z|[a-z]{2,4}t|utc)?"
    r" ?(?:(?P<sign>[-+])(?P<ahead>\d\d?):?(?P<and>\d\d)?)?"
    r"(?: ?[(\[][^()\[\]]*[)\]]| utc)?(?P<year> \d{4})?"
)
_RANGE = re.compile(r"(.*\d:\d\d(?: ?[ap]m)?)(?: ?\u2013 ?| - | to |-)(\d\d?:\d\d(?: ?[ap]m)?)")
_COMPACT = re.compile(r"((?:19|20)\d{6})[t_ ]?(\d\d)(\d\d)(\d\d)?( ?(?:z|[-+]\d\d:?\d\d))?")
_DOTTED = re.compile(r"(^|.*\d )(\d\d?)\.(\d\d)(?:\.(\d\d))?( ?[ap]m)?")


class Written(NamedTuple):
    """A date, before the order of its parts is known."""

    parts: tuple[int, int, int]
    orders: tuple[str, ...]  # those that its spelling allows
    text: str


class Stamp(NamedTuple):
    day: Written | None
    seconds: float | None  # from midnight
    offset: int = LOCAL
    length: float | None = None  # of a range such as 07:00-07:15


def read_stamp(cell: str) -> Stamp | None:
    """A date, a time of day or both; None if the cell is neither."""
    if len(cell) > 80:
        return None
    text = " ".join(unicodedata.normalize("NFKC", cell).casefold().strip("'\"= \t").split())
    # 07:00-08:00 is an hour, but 2024-03-04T07:00-08:00 is a time in California.
    ranged = _RANGE.fullmatch(text)
    if ranged and not re.search(r"(?:\dt\d\d|:\d\d):\d\d-", text):
        first, last = read_stamp(ranged[1]), read_stamp(ranged[2])
        if first and last and first.seconds is not None and last.seconds is not None:
            length = (last.seconds - first.seconds) % DAY
            if first.day is None or length <= 3600 or not re.search(r"\d-\d\d:\d\d$", text):
                return first._replace(length=length)
    if ":" not in text:
        if found := _DOTTED.fullmatch(text):
            if found[1] or not found[4]:  # 04.03.24 alone is a date
                text = f"{found[1]}{found[2]}:{found[3]}:{found[4] or '00'}{found[5] or ''}"
        elif found := _COMPACT.fullmatch(text):
            text = f"{found[1]} {found[2]}:{found[3]}:{found[4] or '00'}{found[5] or ''}"
    if not (time := _TIME.search(text)):
        return Stamp(day, None) if (day := _read_date(text)) else None
    rest = f"{text[: time.start()].removesuffix('t')} {text[time.end() :]}{time['year'] or ''}"
    rest = rest.strip(" ,-_")
    day = _read_date(rest) if rest else None
    hour, minute = int(time["hour"]), int(time["minute"] or 0)
    second = float((time["second"] or "0").replace(",", "."))
    if time["half"] and hour <= 12:
        hour = hour % 12 + 12 * (time["half"] == "p")
    seconds = 3600 * hour + 60 * minute + second
    if (rest and not day) or minute > 59 or second >= 61 or seconds > DAY:
        return None
    offset = _ZONES.get(time["zone"], LOCAL)
    if time["sign"]:
        offset = int(time["sign"] + "1") * (60 * int(time["ahead"]) + int(time["and"] or 0))
    return Stamp(day, seconds, offset)


def number_stamp(value: float) -> Stamp | None:
    """A spreadsheet's serial date, or a count from 1970 in seconds or a finer unit."""
    if 32874 <= value < 73051:  # 1990 to 2100
        return _from_epoch(round((value - _SERIAL_EPOCH) * DAY), LOCAL)
    for unit in (1, 1e3, 1e6, 1e9):
        if 6.3e8 < value / unit < 4.1e9:
            return _from_epoch(value / unit, 0)
    return None


def day_number(day: Written, order: str) -> int | None:
    """Days from 1970, or None if there is no such date. A date that has one order keeps it."""
    order = day.orders[0] if len(day.orders) == 1 else order
    if order not in day.orders:
        return None
    year, month, number = (day.parts[order.index(part)] for part in "ymd")
    year += 2000 * (year < 100)
    try:
        return date(year, month, number).toordinal() - EPOCH if year in _YEARS else None
    except ValueError:
        return None


def settle_order(lines: Mapping[Written, int], wanted: str | None) -> tuple[str, tuple[str, ...]]:
    """The order that fits every date of a file, given the line of each, and notes."""
    orders = list(ORDERS)
    for day, line in lines.items():
        fitting = [order for order in ORDERS if day_number(day, order) is not None]
        if not (orders := [order for order in orders if order in fitting]):
            cause = "has its day and month the other way round from an earlier date"
            raise PurrformError(
                f"line {line}: {day.text!r} {cause if fitting else 'is no date'}. "
                "Write dates as 2024-03-31."
            )
    if wanted in orders:
        return str(wanted), ()
    if len(orders) > 1 and "ymd" in orders and all("-" not in day.text for day in lines):
        orders.remove("ymd")  # nobody writes 24/03/04 unless they say so
    for day, line in lines.items():
        readings = {order: day_number(day, order) or 0 for order in orders}
        if len(set(readings.values())) == 1:
            continue
        if "dmy" in orders and "." in day.text:
            reading = spoken(readings["dmy"])
            return "dmy", (f"read {day.text} as {reading}; --date-order mdy puts the month first.",)
        choices = (f"--date-order {order} for {spoken(n)}" for order, n in readings.items())
        raise PurrformError(
            f"line {line}: the date {day.text!r} is ambiguous. Add {', or '.join(choices)}."
        )
    if wanted:
        return orders[0], (f"its dates cannot be {wanted}, so they were read as {orders[0]}.",)
    return orders[0], ()


def read_day(text: str, order: str | None) -> int:
    """The day that a user typed."""
    stamp = read_stamp(text)
    if stamp and stamp.day:
        days = {day_number(stamp.day, each) for each in ([order] if order else ORDERS)} - {None}
        if len(days) == 1:
            return days.pop() or 0
    raise PurrformError(f"The day {text!r} is unclear. Give year, month and day, as in 2024-03-31.")


def as_date(number: int) -> date:
    return date.fromordinal(EPOCH + number)


def spoken(number: int) -> str:
    """Such as 4 March 2024."""
    day = as_date(number)
    return f"{day.day} {day:%B %Y}"


def _from_epoch(seconds: float, offset: int) -> Stamp:
    day = as_date(int(seconds // DAY))
    return Stamp(Written((day.year, day.month, day.day), ("ymd",), str(day)), seconds % DAY, offset)


@lru_cache(maxsize=256)
def _read_date(text: str) -> Written | None:
    if re.fullmatch(r"(19|20)\d{6}", text):
        return Written((int(text[:4]), int(text[4:6]), int(text[6:])), ("ymd",), text)
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    digits, words = re.findall(r"[0-9]+", bare), re.findall(r"[a-z]{3,}", bare)
    numbers = [int(each) for each in digits]
    if len(digits) == 3 and len(words) <= 1 and not re.search(r"[:;|]|total|sum", bare):
        parts = (numbers[0], numbers[1], numbers[2])
        if len(digits[0]) == 4:
            return Written(parts, ("ymd",), text)
        if len(digits[2]) in (2, 4):
            return Written(parts, ORDERS if len(digits[2]) == 2 else ORDERS[:2], text)
    months = [n for word in words for n, stem in enumerate(_MONTHS, 1) if re.match(stem, word)]
    if len(digits) == 2 and months and len(words) <= 2:
        number, year = numbers[::-1] if len(digits[0]) == 4 else numbers
        return Written((year, months[-1], number), ("ymd",), text)  # "mardi" may come before it
    return None
