"""The step log that every reader gives, and the work on it: joining, time zones, running totals."""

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

_STROLL = 100 / 60  # steps a second, for rows that could not have been walked in the usual span
_MOST_IN_A_DAY = 60_000  # a counter that opens higher than this did not start that morning


@dataclass(frozen=True, eq=False)
class Log:
    """Arrays with one entry for each record. The types are narrow, as there may be millions."""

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
        columns = ("starts", "lengths", "steps", "offsets", "sources")
        return replace(self, **{name: getattr(self, name)[which] for name in columns})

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


def as_counts(log: Log, says: bool | None, *, hinted: bool, ending: bool) -> Log:
    """Sorted rows as spans with their own steps. Some sources may give running totals.

    `says` is the header's word on that, if it has one. `ending` is as in `with_lengths`.
    """
    sources = np.unique(log.sources)
    running = [s for s in sources if _is_running(log.select(log.sources == s), says, hinted=hinted)]
    # A source with too few rows to tell is like the commonest.
    if np.bincount(log.sources).argmax() in running:
        running += [s for s in sources if _rises_only(log.select(log.sources == s), 0)]
    if not running:
        if says is None and _rises_only(log, 3):
            log = log.noting(
                "the counts only rise, and were added up. If they are a running total, "
                "head the column cumulative steps."
            )
        return with_lengths(log, ending=ending)
    is_total = np.isin(log.sources, running)
    totals = _from_running_totals(log.select(is_total))
    if is_total.all():
        return totals.noting(
            "read the steps as a running total. If they are not, head the column steps per row."
        )
    # Such totals are of the other rows, so they are not merged with them as a second device is.
    counts = with_lengths(log.select(~is_total), ending=ending)
    names = ", ".join(repr(log.source_names[source]) for source in sorted(set(running))[:5])
    return best_each_day([counts, totals]).noting(
        f"the rows from {names} are running totals, so they were not added to the others."
    )


class LogBuilder:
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


def with_lengths(log: Log, *, ending: bool) -> Log:
    """Rows with no end last for their source's usual gap. If `ending`, their times are ends."""
    starts, lengths = log.starts.copy(), log.lengths.copy()
    for source in np.unique(log.sources):
        rows = np.flatnonzero((log.sources == source) & np.isnan(lengths))
        times, which = np.unique(starts[rows], return_inverse=True)
        gaps = np.diff(times)
        room = (np.append(DAY, gaps) if ending else np.append(gaps, DAY))[which]
        if not ending:
            room = np.minimum(room, DAY - starts[rows] % DAY)
        usual, steps = _usual_gap(times), log.steps[rows]
        wanted = np.where(60 * steps > MOST_CADENCE * usual, steps / _STROLL, usual)
        lengths[rows] = np.minimum(wanted, room)
    return replace(log, starts=starts - lengths if ending else starts, lengths=lengths)


def _ahead(zone: tzinfo, moment: float) -> float:
    local = (datetime.fromtimestamp(0, UTC) + timedelta(seconds=moment)).astimezone(zone)
    return (local.utcoffset() or timedelta()).total_seconds()


def _is_running(log: Log, says: bool | None, *, hinted: bool) -> bool:
    if says is not None:
        return says
    times, steps = log.starts, log.steps
    changes = np.diff(steps)[np.diff(times // DAY) == 0]
    rises, falls = int((changes > 0).sum()), int((changes < 0).sum())
    too_fast = 60 * np.median(steps) > MOST_CADENCE * _usual_gap(np.unique(times))
    if falls:  # a counter may be reset now and then, but counts do not climb for hours by chance
        return bool(rises >= 20 * falls and (too_fast or np.ptp(times) >= 6 * 3600))
    if hinted or too_fast:
        return rises >= 2
    return bool(rises >= 6 and np.ptp(times) >= 6 * 3600)


def _usual_gap(times: Floats) -> float:
    """The commonest gap between rows; of gaps that never repeat, the least, up to an hour."""
    if len(times) < 2:
        return 60.0
    gaps, counts = np.unique(np.maximum(np.diff(times).round(), 1), return_counts=True)
    if counts.max() < 0.3 * counts.sum() and counts.sum() > 10:  # uneven, as when times jitter
        return min(float(np.median(np.diff(times))), 3600.0)
    return float(min(gaps[counts.argmax()], 6 * 3600 if counts.max() > 1 else 3600))


def _rises_only(log: Log, times: int) -> bool:
    changes = np.diff(log.steps)
    return bool((changes >= 0).all() and (changes > 0).sum() >= times)


def _from_running_totals(log: Log) -> Log:
    """Each reading's gain, over the span that ends at it."""
    starts, lengths, steps = log.starts.copy(), log.lengths.copy(), log.steps.copy()
    for source in np.unique(log.sources):
        rows = np.flatnonzero(log.sources == source)
        if (log.offsets[rows] != LOCAL).all():  # the wall clock goes back once a year
            rows = rows[np.argsort(log.starts[rows] - 60.0 * log.offsets[rows], kind="stable")]
        times, totals = log.starts[rows], log.steps[rows]
        gains, gaps = np.diff(totals, prepend=0), np.diff(times, prepend=-np.inf)
        new_day = np.diff(times // DAY, prepend=-1) > 0
        daily = (gains[new_day] < 0).any()
        # A small fall is a correction; a large one is a counter that began again.
        afresh = (gains < -totals) | (new_day & ((gains < 0) | (daily & (times % DAY > 0))))
        afresh[0] = True
        gains = np.where(afresh, totals, gains)
        if totals[0] > min(_MOST_IN_A_DAY, MOST_CADENCE * (times[0] % DAY / 60 + 60)):
            gains[0] = 0
        for index in np.flatnonzero(gains < 0):
            gains[index + 1 : index + 2] += gains[index] * ~afresh[index + 1 : index + 2]
        steps[rows] = np.maximum(gains, 0)
        usual = _usual_gap(np.unique(times))
        room = np.where(afresh, np.minimum(times % DAY, gaps), gaps)
        spans = np.clip(np.maximum(usual, steps[rows] / _STROLL), 0, np.maximum(room, 0))
        open_ended = np.isnan(lengths[rows])
        starts[rows] -= np.where(open_ended, spans, 0)
        lengths[rows] = np.where(open_ended, spans, lengths[rows])
    return replace(log, starts=starts, lengths=lengths, steps=steps)
