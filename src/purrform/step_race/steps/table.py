"""Read a CSV of times and steps."""

import re
from array import array
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import numpy as np

from purrform.errors import PurrformError, counted
from purrform.files.dates import DAY, LOCAL, Stamp, Written, day_number, read_stamp, settle_order
from purrform.files.numbers import decimal_mark, read_numbers
from purrform.files.table import Row, read_table
from purrform.geometry.arrays import Floats
from purrform.step_race.steps.columns import (
    Columns,
    Field,
    bare_number,
    find_columns,
    number,
    rate_header,
)
from purrform.step_race.steps.log import MOST_STEPS, Log, LogBuilder, as_counts, parse_zone

_SUMMARY = re.compile(r"\D*|.*(total|sum|average|gesamt).*", re.IGNORECASE)  # in place of a time


def read_step_table(text: str, order: str | None) -> Log:
    if not text.strip():
        raise PurrformError("it is empty. Give rows of a time and a number of steps.")
    table = read_table(text, "", rate_header)
    gathered = _StepRows(find_columns(table), table.delimiter)
    for row in table.rows():
        gathered.add(row)
    titles = (*table.above, *filter(None, [table.header]))
    labelled = any("synthetic" in cell.casefold() for row in titles for cell in row.cells)
    return replace(gathered.log(order), synthetic=labelled)


class _StepRows:
    """Gathers rows. What a date or a number means is settled only when all have been seen."""

    def __init__(self, columns: Columns, delimiter: str) -> None:
        self.columns, self.delimiter, self.records = columns, delimiter, LogBuilder()
        self.dates: dict[Written | None, int] = {None: 0}  # each with its index
        self.date_lines: dict[Written, int] = {}
        self.counts: dict[str, int] = {}  # the spellings of step counts, each with its index
        self.count_lines: list[int] = []
        self.start_dates, self.end_dates, self.lines = array("i"), array("i"), array("i")
        self.people: set[str] = set()
        self.zones: dict[str, None] = {}  # those named beside times that have no offset
        self.last_date: Written | None = None
        self.skipped: list[int] = []
        self.untimed: list[int] = []  # records with a date alone
        self.by_ends = True  # whether every row gives only the end of its span

    def add(self, row: Row) -> None:
        line, cells, columns = row.line, row.cells, self.columns
        surplus = cells[len(columns.names) :]
        cells = cells + [""] * (len(columns.names) - len(cells))
        if row.is_comment or cells[: len(columns.names)] == columns.names:
            return
        if columns.kind is not None and "step" not in cells[columns.kind].casefold():
            return
        start, end = (self._stamp(each, line, cells) for each in (columns.starts, columns.ends))
        count = bare_number(cells[columns.steps])
        first = start if start and start.seconds is not None else end
        if start and start.day and len(columns.starts) == 1 and not columns.ends:
            self.untimed += [len(self.records)] * (start.seconds is None)
            first = start._replace(seconds=start.seconds or 0)  # spreadsheets drop a midnight
        if first is None or first.seconds is None:
            if number(count) is not None:
                self.skipped.append(line)
            return
        if surplus and surplus[0].isdecimal():
            raise PurrformError(
                f"line {line}: this row has more values than there are columns. "
                "Name every column, and write 1234, not 1,234."
            )
        self.by_ends &= first is end
        if columns.person is not None:
            self.people.add(cells[columns.person])
        if columns.calendar and not first.day:
            start = read_stamp("-".join(cells[index] for index in columns.calendar))
        # A date may be written once, at the top of its rows.
        day = self.last_date = first.day or (start.day if start else None) or self.last_date
        length = np.nan if first.length is None else first.length
        end_day = day
        if end and end.seconds is not None and first is not end:
            length, end_day = end.seconds - first.seconds, end.day or day
            if LOCAL not in (end.offset, first.offset):
                length -= 60 * (end.offset - first.offset)
            length += DAY * (length < 0 and not end.day)
        elif columns.length and (value := number(cells[columns.length[0]])):
            length = value * columns.length[1]
        if count not in self.counts:
            self.counts[count] = len(self.counts)
            self.count_lines.append(line)
        source = "" if columns.source is None else cells[columns.source]
        source = re.sub(r"0x[0-9a-f]+", "", source)  # an address, which changes from row to row
        offset = first.offset
        if offset == LOCAL and columns.in_utc:
            offset = 0
        elif offset == LOCAL and columns.zone is not None:
            self.zones[cells[columns.zone]] = None
        self.records.add(first.seconds, length, self.counts[count], offset, source)
        self.start_dates.append(self._date_index(day, line))
        self.end_dates.append(self._date_index(end_day, line))
        self.lines.append(line)

    def log(self, order: str | None) -> Log:
        columns = self.columns
        if len(self.untimed) == len(self.records):
            raise PurrformError(
                "it has no steps with a time of day. A race needs them by the minute or the hour, "
                "not a total for each day."
            )
        order, notes = settle_order(self.date_lines, order)
        midnights = DAY * np.array([(day and day_number(day, order)) or 0 for day in self.dates])
        first, last = midnights[self.start_dates], midnights[self.end_dates]
        values, count_notes = self._values()
        log = self.records.log()
        count_notes += self._note_unknown(values, log)
        steps, lengths = values[log.steps.astype(int)], log.lengths + (last - first)
        dated = len(self.dates) > 1
        starts = first + log.starts
        # Times that run to 24:00 and never from 00:00 are the ends of their bins.
        to_midnight = log.starts.max() == DAY and log.starts.min() > 0 and np.isnan(lengths).all()
        for wrong, fault in (
            (lengths < 0, "it ends before it starts. Swap the two times"),
            (dated & (first == 0), "it has no date, though later rows have. Add one"),
        ):
            if wrong.any():
                raise PurrformError(f"line {self.lines[int(wrong.argmax())]}: {fault}.")
        if 1 < len(self.people) <= len(starts) / 2 and len(set(starts)) < 0.75 * len(starts):
            raise PurrformError(
                f"the column {columns.names[columns.person or 0]!r} names {len(self.people)} "
                "people. Give each competitor a file of their own."
            )
        for row in self.untimed:  # a date alone may also head that day's total
            if steps[row] >= 0.45 * np.nansum(steps[first == first[row]]) > 0:
                steps[row] = np.nan
                self.skipped.append(self.lines[row])
        kept = np.flatnonzero(np.isfinite(steps))
        if not len(kept):
            raise PurrformError("the column of steps holds no numbers. Fill it in.")
        kept = kept[np.argsort(starts[kept], kind="stable")]
        lengths, steps = lengths.astype(np.float32), steps.astype(np.float32)
        log = replace(log, starts=starts, lengths=lengths, steps=steps, dated=dated)
        log = log.select(kept).noting(*notes, *count_notes)
        log = self._doubting_zone(log)
        if self.skipped:
            rows = counted(len(self.skipped), "row")
            log = log.noting(f"left out {rows} with no time, from line {min(self.skipped)}.")
        ending = self.by_ends or bool(to_midnight)
        return as_counts(log, columns.running, hinted=columns.total, ending=ending)

    def _note_unknown(self, values: Floats, log: Log) -> tuple[str, ...]:
        """A blank is how apps write no steps, but a word such as N/A says that some are missing."""
        spellings = list(self.counts)
        unknown = [i for i in np.flatnonzero(np.isnan(values)).tolist() if spellings[i].strip()]
        if not unknown:
            return ()
        rows, first = counted(int(np.isin(log.steps, unknown).sum()), "row"), unknown[0]
        return (
            f"left out {rows} whose steps are not known, such as {spellings[first].upper()!r} at "
            f"line {self.count_lines[first]}.",
        )

    def _doubting_zone(self, log: Log) -> Log:
        """Some programs write UTC beside the wearer's zone, and others write the local time."""
        for text in self.zones:
            with suppress(PurrformError):
                zone = parse_zone(text)
                if zone.utcoffset(None) != timedelta(0):
                    name = self.columns.names[self.columns.zone or 0].rpartition(".")[2]
                    doubt = (
                        f"the column {name!r} says {text}, but not whether the times are in that "
                        f"zone or in UTC. Add --timezone {str(zone).removeprefix('UTC')} for times "
                        "in UTC, or --timezone UTC for times that are local already."
                    )
                    offsets = np.where(log.offsets == LOCAL, 0, log.offsets).astype(np.int16)
                    return replace(log, offsets=offsets, doubt=doubt)
        return log

    def _stamp(self, fields: list[Field], line: int, cells: list[str]) -> Stamp | None:
        day, seconds, offset, length = None, None, LOCAL, None
        for index, read in fields:
            if not (cell := cells[index]):
                continue
            if not (stamp := read(cell)):
                if number(cells[self.columns.steps]) is None or _SUMMARY.fullmatch(cell):
                    return None
                raise PurrformError(
                    f"line {line}: {cell[:40]!r} is not a date or a time. "
                    "Write it as 2024-03-31 07:15."
                )
            day, length = day or stamp.day, length or stamp.length
            if stamp.seconds is not None and not (stamp.day and len(fields) > 1):
                seconds, offset = (seconds or 0) + stamp.seconds, stamp.offset
        return Stamp(day, seconds, offset, length)

    def _date_index(self, day: Written | None, line: int) -> int:
        if day and day not in self.dates:
            self.dates[day], self.date_lines[day] = len(self.dates), line
        return self.dates[day]

    def _values(self) -> tuple[Floats, tuple[str, ...]]:
        """What each spelling of a count is worth; NaN for a blank."""
        cells = list(self.counts)
        marked = next((i for i, cell in enumerate(cells) if re.search(r"\d[.,]\d{3}", cell)), 0)
        place = f"line {self.count_lines[marked]}"
        mark, notes = decimal_mark([cells], self.delimiter, place, whole=True)
        values, unread = read_numbers(cells, mark)
        if wrong := [*unread, *np.flatnonzero((values < 0) | (values > MOST_STEPS)).tolist()]:
            raise PurrformError(
                f"line {self.count_lines[min(wrong)]}: {cells[min(wrong)][:40]!r} is not a number "
                "of steps. Give 0 or more, or leave it blank."
            )
        return values, notes
