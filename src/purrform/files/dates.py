"""Dates and times of day in a table's cells.

`dateutil` reads them. It would guess the order of 03/04/2024 cell by cell, so such a date is kept
as it was written until all of its file has been seen.
"""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser

from purrform.errors import PurrformError

DAY = 86400  # seconds
LOCAL = -32768  # the offset of a time that names none
ORDERS = ("dmy", "mdy", "ymd")
_EPOCH = date(1970, 1, 1).toordinal()
_YEARS = range(1970, 2100)
_SERIAL_EPOCH = 25569  # a spreadsheet's number for 1 January 1970
_MONTHS = (  # how each begins in English, German, French, Spanish, Italian, Portuguese and Dutch
    "JAN|ENE|GEN", "FEB|FEV", "MAR(?!DI|TE)|MRZ|MAA(?!N)|MRT", "APR|AVR|ABR", "MAY|MAI|MAG|MEI",
    "JUN|JUIN|GIU", "JUL|JUIL|LUG", "AUG|AOU|AGO", "SEP|SET", "OCT|OKT|OTT|OUT", "NOV",
    "DEC|DEZ|DIC",
)  # fmt: skip
_NUMERIC_DATE = re.compile(
    r"(?<![\d:.])(\d{4}|\d\d?)(?:([-/. ]|\. )|[^\x00-\x7f] ?)(\d\d?)(?(2)\2|[^\x00-\x7f] ?)"
    r"(\d{4}|\d\d?)(?![\d:])|(?<!\d)((?:19|20)\d\d)([01]\d)([0-3]\d)(?=$|\D|\d{4}|\d{6})"
)
# Spellings of a time that dateutil lacks or misreads, each with the one that it knows.
_RESPELLINGS = (
    (re.compile(r"(?<![\d.:])(\d\d?)\.(\d\d)(?:\.(\d\d))?(?=$| ?[AP]M| UHR)"), r"\1:\2:0\3"),
    (re.compile(r"^(\d\d)(\d\d)(\d\d)?(?=$| ?[-+Z])"), r"\1:\2:0\3"),
    (re.compile(r"(?<=:)0(?=\d\d)"), ""),
    (re.compile(r"(?<=\d)H(\d\d)?\b"), lambda found: f":{found[1] or '00'}"),
    (re.compile(r"\b([AP])\. ?M\b\.?"), r"\1M"),
    (re.compile(r"(?<=\d)\.(?= )| A(?= )"), ""),
    (re.compile(r"\b(?:GMT|UTC) ?(?=[-+])|[(\[].*[)\]]| ?UHR\b| H$"), " "),  # it reverses GMT+1
)
_ISO_TIME = re.compile(r"(?!24)\d\d:\d\d(:\d\d[\d.]*)?(Z| ?[-+][\d:]+)?$")
_HAS_TIME = re.compile(r"\d:\d\d|\d ?[AP]M\b")
_MIDNIGHT = re.compile(r"(?<![\d:+-])24(?=:00)")
_MOST_WORDS = 4  # such as a weekday, a month, "at" and a zone
_UNSET = datetime(4, 1, 1)


class Written(NamedTuple):
    """A date, before the order of its parts is known."""

    parts: tuple[int, int, int]
    orders: tuple[str, ...]  # those that its spelling allows
    text: str


class Stamp(NamedTuple):
    day: Written | None
    seconds: float | None  # from midnight
    offset: int = LOCAL  # minutes ahead of UTC
    length: float | None = None  # seconds, of a range such as 07:00-07:15


class _Words(parser.parserinfo):
    def month(self, name: str) -> int | None:
        return next((n for n, stem in enumerate(_MONTHS, 1) if re.match(stem, name)), None)


_PARSER = parser.parser(_Words())


def read_stamp(cell: str) -> Stamp | None:
    """A date, a time of day or both; None if the cell is neither."""
    if len(cell) > 80:
        return None
    text = " ".join(unicodedata.normalize("NFKC", cell).upper().strip("'\"= \t").split())
    day = None
    if found := _NUMERIC_DATE.search(text):
        first, middle, last = (part for part in found.groups() if part and part.isdecimal())
        orders = ("ymd",) if len(first) == 4 else ORDERS[:2] if len(last) == 4 else ORDERS
        day = Written((int(first), int(middle), int(last)), orders, found[0])
        text = f"{text[: found.start()]} {text[found.end() :].removeprefix('T')}".strip(" ,-_.")
        if not text:
            return Stamp(day, None)
    if not (stamp := _read_words(text)):
        is_weekday = day and re.fullmatch(r"(?!TOTAL|SUM)[^\W\d]+", text)
        return Stamp(day, None) if is_weekday else None
    return None if day and stamp.day else stamp._replace(day=day or stamp.day)


@lru_cache(maxsize=2048)  # the minutes of a day come round again
def _read_words(text: str) -> Stamp | None:
    """A time, a date that names its month, or both."""
    if _ISO_TIME.match(text):  # by far the commonest, and read ten times as fast
        with suppress(ValueError):
            return _timed(time.fromisoformat(text.replace(" ", "")))
    shown = text
    text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    text, late = _MIDNIGHT.subn("00", text)
    if len(re.findall(r"[A-Z]{3,}", text)) > _MOST_WORDS or re.search(r"[;|]|TOTAL|SUM", text):
        return None
    try:
        moment = _PARSER.parse(text, _UNSET, tzinfos=_zone, fuzzy=True, dayfirst=True)
        timed = _timed(moment.timetz())
    except (ValueError, ArithmeticError):
        return None
    has_time = bool(_HAS_TIME.search(text))
    has_month = any(map(_PARSER.info.month, re.split(r"\W", text)))
    has_date = has_month and len(re.findall(r"(?<![\d:])\d+(?![\d:])", text)) >= 2
    if not has_date and not (has_time and moment.date() == _UNSET.date()):
        return None
    seconds = (timed.seconds or 0) + DAY * late if has_time else None
    return Stamp(_written(moment, shown) if has_date else None, seconds, timed.offset)


def _timed(clock: time) -> Stamp:
    seconds = 3600 * clock.hour + 60 * clock.minute + clock.second + clock.microsecond / 1e6
    ahead = clock.utcoffset()
    return Stamp(None, seconds, LOCAL if ahead is None else ahead // timedelta(minutes=1))


def _zone(_: str | None, seconds: int | None) -> timezone | None:
    """The zone of a numeric offset. Names are ignored, since CST and others are ambiguous."""
    return None if seconds is None else timezone(timedelta(seconds=seconds))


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
        return date(year, month, number).toordinal() - _EPOCH if year in _YEARS else None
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
            note = f"read {day.text} as {spoken(readings['dmy'])}."
            if "mdy" in orders:
                note += f" Add --date-order mdy for {spoken(readings['mdy'])}."
            return "dmy", (note,)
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
    return date.fromordinal(_EPOCH + number)


def spoken(number: int) -> str:
    """A day in words, such as 4 March 2024."""
    day = as_date(number)
    return f"{day.day} {day:%B %Y}"


def _from_epoch(seconds: float, offset: int) -> Stamp:
    day = as_date(int(seconds // DAY))
    return Stamp(_written(day, str(day)), seconds % DAY, offset)


def _written(day: date, text: str) -> Written:
    return Written((day.year, day.month, day.day), ("ymd",), text)
