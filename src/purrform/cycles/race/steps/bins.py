"""Work out what span each row of a table covers, and undo running totals."""

from dataclasses import replace

import numpy as np

from purrform.cycles.race.steps.log import MOST_CADENCE, Log, best_each_day
from purrform.files.dates import DAY, LOCAL
from purrform.geometry.arrays import Floats

_STROLL = 100 / 60  # steps a second, for rows that could not have been walked in the usual span
_MOST_IN_A_DAY = 60_000  # a counter that opens higher than this did not start that morning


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


def _usual_gap(times: Floats) -> float:
    """The commonest gap between rows; of gaps that never repeat, the least, up to an hour."""
    if len(times) < 2:
        return 60.0
    gaps, counts = np.unique(np.maximum(np.diff(times).round(), 1), return_counts=True)
    if counts.max() < 0.3 * counts.sum() and counts.sum() > 10:  # uneven, as when times jitter
        return min(float(np.median(np.diff(times))), 3600.0)
    return float(min(gaps[counts.argmax()], 6 * 3600 if counts.max() > 1 else 3600))
