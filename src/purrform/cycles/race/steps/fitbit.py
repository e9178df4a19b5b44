"""Read Fitbit's JSON: a file of an account's export, or an intraday reply of its Web API."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from purrform.cycles.race.steps.bins import with_lengths
from purrform.cycles.race.steps.columns import number
from purrform.cycles.race.steps.log import MOST_STEPS, Log, Records
from purrform.errors import PurrformError
from purrform.files.dates import DAY, LOCAL, day_number, read_stamp

_WANTED = "Give Fitbit's steps-YYYY-MM-DD.json, whose entries have a dateTime and a value."


def read_json(text: str) -> Log:
    """The log is empty if the file is."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise PurrformError(
            f"line {error.lineno}: this is not JSON ({error.msg}). Export the file again."
        ) from error
    except (RecursionError, ValueError) as error:
        raise PurrformError(f"this JSON cannot be read. {_WANTED}") from error
    records, timed, exported = Records(), False, True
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
