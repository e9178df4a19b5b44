"""Read the step records of an Apple Health export, and of Fitbit's JSON.

Real exports are often not XML: their DTDs are broken, and they hold control characters and
attribute names with spaces. So the records are found by scanning, which also means that no entity
that a file declares is ever expanded, and that the other records cost almost nothing.
"""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from typing import IO, Any

import numpy as np

from purrform.errors import PurrformError, counted
from purrform.files.dates import DAY, LOCAL, day_number, read_stamp
from purrform.step_race.steps.columns import number
from purrform.step_race.steps.log import MOST_STEPS, Log, LogBuilder, with_lengths

CHUNK = 1 << 20  # characters; no tag or comment is longer
_TYPE = "HKQuantityTypeIdentifierStepCount"
_TAG = re.compile(r"""<Record\s(?:[^<>"']++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(r"""\s(\w+)\s*=\s*("[^"]*"|'[^']*')""")
_EPOCH, _MINUTE = datetime(1970, 1, 1), timedelta(minutes=1)

_WANTED = "Give Fitbit's steps-YYYY-MM-DD.json, whose entries have a dateTime and a value."


def read_export(text: IO[str]) -> Log:
    records, unread, example, closed = LogBuilder(), 0, "", False
    for piece in _pieces(text):
        closed = closed or "</HealthData" in piece
        for tag in _step_tags(piece):
            found = dict(_ATTRIBUTE.findall(tag))
            if found.get("type", "")[1:-1] != _TYPE:
                continue
            try:
                start, offset = _moment(found["startDate"][1:-1])
                end, end_offset = _moment(found.get("endDate", found["startDate"])[1:-1])
                steps = float(found["value"][1:-1].replace(",", "."))
                length = (
                    end - start - 60 * (end_offset - offset) * (LOCAL not in (offset, end_offset))
                )
                if not (0 <= steps <= MOST_STEPS and length >= 0):
                    raise ValueError
            except (KeyError, ValueError):
                unread += 1
                example = example or " ".join(
                    f"{key}={found.get(key, 'nothing')[:40]}"
                    for key in ("startDate", "endDate", "value")
                )
                continue
            source = (found.get("sourceName") or found.get("source", ""))[1:-1][:100]
            records.add(start, length, steps, offset, html.unescape(source))
    if not records:
        cause = f"no step record can be read, such as {example}" if unread else "it has no steps"
        raise PurrformError(
            f"{cause}. In Health, choose Export All Health Data, and give that zip."
        )
    log = records.log()
    if unread:
        log = log.noting(f"left out {counted(unread, 'unreadable record')}, such as {example}.")
    return log if closed else log.noting("the export is cut short, so steps may be missing.")


def is_export(head: str) -> bool:
    return bool(re.search(r"<(!DOCTYPE\s+)?HealthData\b", head))


def read_json(text: str) -> Log:
    """Read Fitbit's JSON. An empty file gives an empty log."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise PurrformError(
            f"line {error.lineno}: this is not JSON ({error.msg}). Export the file again."
        ) from error
    except (RecursionError, ValueError) as error:
        raise PurrformError(f"this JSON cannot be read. {_WANTED}") from error
    records, timed, exported = LogBuilder(), False, True
    for place, (time, value) in enumerate(_entries(document), 1):
        if value is None or value == "":
            continue
        stamp, steps = read_stamp(time), number(str(value))
        day = day_number(stamp.day, "mdy") if stamp and stamp.day else None
        if stamp is None or day is None:
            raise PurrformError(
                f"entry {place}: {time[:40]!r} is not a date and time. "
                "Fitbit writes the month first, as in 03/31/24 07:15:00."
            )
        if steps is None or not 0 <= steps <= MOST_STEPS:
            raise PurrformError(
                f"entry {place}: {str(value)[:40]!r} is not a number of steps. {_WANTED}"
            )
        timed |= stamp.seconds is not None
        # An export's times are UTC, though they do not say so. The Web API's are local.
        offset = 0 if stamp.offset == LOCAL and "/" in time else stamp.offset
        exported &= "/" in time
        records.add(day * DAY + (stamp.seconds or 0), np.nan, steps, offset)
    if records and not timed:
        raise PurrformError(f"it has a total for each day, but no times of day. {_WANTED}")
    log = records.log()
    gaps = np.diff(np.unique(log.starts))
    if exported and (gaps % 300).any():  # by the minute, even if most minutes are left out
        return replace(log, lengths=np.full(len(log.starts), min(gaps.min(), 60), np.float32))
    return with_lengths(log, ending=False)


def _pieces(text: IO[str]) -> Iterator[str]:
    """The text without its comments, cut only between tags."""
    rest = ""
    while chunk := text.read(CHUNK):
        kept, rest, at = [], rest + chunk, 0
        while (opening := rest.find("<!--", at)) >= 0 and (close := rest.find("-->", opening)) >= 0:
            kept.append(rest[at:opening])
            at = close + 3
        cut = opening if opening >= 0 else rest.rfind("<Record", at)
        if cut < 0 or len(rest) - cut > 2 * CHUNK:
            cut = max(len(rest) - 20, at)  # enough to hold a tag's name
        yield "".join([*kept, rest[at:cut]])
        rest = rest[cut:]
    yield rest


def _step_tags(piece: str) -> Iterator[str]:
    at = 0
    while (found := piece.find(_TYPE, at)) >= 0:
        opening = piece.rfind("<Record", at, found)
        tag = _TAG.match(piece, opening) if opening >= 0 else None
        at = max(found + 1, tag.end() if tag else 0)
        if tag and tag.end() > found:
            yield tag[0]


@lru_cache(16)  # a record often starts where another ended
def _moment(text: str) -> tuple[float, int]:
    """Wall-clock seconds from 1970, and minutes ahead of UTC."""
    try:
        moment = datetime.fromisoformat(text[:19] + text[19:].lstrip())
    except ValueError:
        moment = None
    if moment and text[4] == "-" and 1970 <= moment.year < 2100:
        ahead = moment.utcoffset()
        seconds = (moment.replace(tzinfo=None) - _EPOCH).total_seconds()
        return seconds, LOCAL if ahead is None else ahead // _MINUTE
    stamp = read_stamp(text)  # early exports, and phones with a 12-hour clock
    day = day_number(stamp.day, "ymd") if stamp and stamp.day else None
    if stamp is None or day is None or stamp.seconds is None:
        raise ValueError(text)
    return day * DAY + stamp.seconds, stamp.offset


def _entries(document: Any) -> list[tuple[str, object]]:
    try:
        if isinstance(document, dict) and "activities-steps-intraday" in document:
            day = document["activities-steps"][0]["dateTime"]
            dataset = document["activities-steps-intraday"]["dataset"]
            return [(f"{day} {entry['time']}", entry["value"]) for entry in dataset]
        entries = document["activities-steps"] if isinstance(document, dict) else document
        return [(str(entry["dateTime"]), entry["value"]) for entry in entries]
    except (KeyError, IndexError, TypeError) as error:
        raise PurrformError(f"this JSON holds no step counts. {_WANTED}") from error
