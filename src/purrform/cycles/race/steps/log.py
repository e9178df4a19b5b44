"""What every reader gives: spans of wall-clock time, each with its steps and its source."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from itertools import pairwise
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
from numpy.typing import NDArray

from purrform.errors import PurrformError
from purrform.files.dates import DAY, LOCAL
from purrform.geometry.arrays import Bools, Floats, Ints

MOST_STEPS = 1e7  # in one record
MOST_CADENCE = 300  # steps a minute; faster than a sprint
_QUARTER = 900  # seconds; clocks change only on a quarter hour


@dataclass(frozen=True, eq=False)
class Log:
    """One entry a record in each array. They are narrow, since an export may hold millions."""

    starts: Floats  # seconds from 1970 on the wall clock; from midnight if it is not dated
    lengths: NDArray[np.float32]  # seconds
    steps: NDArray[np.float32]
    offsets: NDArray[np.int16]  # minutes ahead of UTC, or LOCAL
    sources: NDArray[np.int32]  # indices of `source_names`
    source_names: tuple[str, ...]
    dated: bool = True
    synthetic: bool = False
    notes: tuple[str, ...] = ()
    doubt: str = ""  # why its times cannot be used until the user names a time zone

    def select(self, which: Bools | Ints) -> "Log":
        return replace(
            self,
            starts=self.starts[which],
            lengths=self.lengths[which],
            steps=self.steps[which],
            offsets=self.offsets[which],
            sources=self.sources[which],
        )

    def noting(self, *notes: str) -> "Log":
        return replace(self, notes=(*self.notes, *notes))

    def in_zone(self, zone: tzinfo) -> "Log":
        """With every time that names an offset moved to the zone's wall clock."""
        starts = self.starts.copy()
        for first in range(0, len(starts), 100_000):
            part, offsets = starts[first : first + 100_000], self.offsets[first : first + 100_000]
            known = offsets != LOCAL
            moments = part[known] - 60.0 * offsets[known]
            quarters, which = np.unique(moments // _QUARTER, return_inverse=True)
            part[known] = moments + np.array([_ahead(zone, q * _QUARTER) for q in quarters])[which]
        return replace(self, starts=starts if self.dated else starts % DAY)


class Records:
    """Gathers a log a record at a time."""

    def __init__(self) -> None:
        self._starts, self._lengths, self._steps = array("d"), array("f"), array("f")
        self._offsets, self._sources = array("h"), array("i")
        self._names: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._starts)

    def add(self, start: float, length: float, steps: float, offset: int, source: str = "") -> None:
        self._starts.append(start)
        self._lengths.append(length)
        self._steps.append(steps)
        self._offsets.append(offset)
        self._sources.append(self._names.setdefault(source, len(self._names)))

    def log(self) -> Log:
        return Log(
            np.asarray(self._starts),
            np.asarray(self._lengths),
            np.asarray(self._steps),
            np.asarray(self._offsets),
            np.asarray(self._sources),
            tuple(self._names),
        )


def joined(logs: Iterable[Log]) -> Log:
    parts = list(logs)
    names = list(dict.fromkeys(name for part in parts for name in part.source_names))
    indices = [np.array([names.index(n) for n in part.source_names], np.int32) for part in parts]
    return Log(
        np.concatenate([part.starts for part in parts]),
        np.concatenate([part.lengths for part in parts]),
        np.concatenate([part.steps for part in parts]),
        np.concatenate([part.offsets for part in parts]),
        np.concatenate([index[part.sources] for index, part in zip(indices, parts, strict=True)]),
        tuple(names),
        dated=all(part.dated for part in parts),
        synthetic=any(part.synthetic for part in parts),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes))[:5],
        doubt=max(part.doubt for part in parts),
    )


def best_each_day(logs: Sequence[Log]) -> Log:
    """Of logs that may repeat one another, each day from the first with the most active hours."""
    days = [(log.starts // DAY).astype(int) for log in logs]
    size = 1 + max(each.max(initial=0) for each in days)
    hours = [np.unique(log.starts[log.steps > 0] // 3600).astype(int) for log in logs]
    best = np.argmax([np.bincount(each // 24, minlength=size) for each in hours], axis=0)
    return joined(log.select(best[days[index]] == index) for index, log in enumerate(logs))


def rivals(logs: Sequence[Log]) -> tuple[int, int] | None:
    """The indices of two logs that cannot be parts of one person's, if there are any."""
    order = sorted(range(len(logs)), key=lambda index: logs[index].starts.min())
    for first, second in pairwise(order):
        pair = logs[first], logs[second]
        begin, end = pair[1].starts.min(), min(log.starts.max() for log in pair)
        one, other = (
            log.steps[(log.starts >= begin) & (log.starts <= end)].astype(float) for log in pair
        )
        # An export may be repeated in a later one, and its last count may have grown.
        is_shared = len(one) + len(other) > 2 or begin == pair[0].starts.min()
        is_repeat = np.array_equal(*(each[: max(len(each) - 1, 1)] for each in (one, other)))
        if pair[0].dated != pair[1].dated or (is_shared and not is_repeat):
            return first, second
    return None


def parse_zone(text: str) -> tzinfo:
    """A name such as Europe/Paris, or an offset such as +02:00 or UTC-5."""
    name = text.strip().replace("\u2212", "-")
    if name.upper() in ("UTC", "GMT", "Z"):
        return UTC
    found = re.fullmatch(r"(?:UTC|GMT)? ?([-+]?)(\d\d?)(?::?([0-5]\d))?", name, re.IGNORECASE)
    if found and int(found[2]) <= 14:
        ahead = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-ahead if found[1] == "-" else ahead)
    for spelling in (name, name.title().replace(" ", "_")):
        try:
            return ZoneInfo(spelling)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            continue
    raise PurrformError(
        f"There is no time zone {text!r}. Give a name such as Europe/Paris, "
        "or an offset such as +02:00."
    )


def _ahead(zone: tzinfo, moment: float) -> float:
    local = (datetime.fromtimestamp(0, UTC) + timedelta(seconds=moment)).astimezone(zone)
    return (local.utcoffset() or timedelta()).total_seconds()
