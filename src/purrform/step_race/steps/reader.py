"""Tell what kind of step file, folder or zip something is, and read it."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from purrform.errors import PurrformError, cannot_read, counted, located
from purrform.files.dates import DAY, day_number, read_stamp
from purrform.files.guard import note_input
from purrform.files.table import read_table
from purrform.files.text import MAX_BYTES, decode, read_text
from purrform.step_race.steps.health_apps import is_export, read_export, read_json
from purrform.step_race.steps.log import Log, best_each_day, joined, parse_zone, rivals
from purrform.step_race.steps.table import read_step_table

_WANTED = "a CSV of time and steps, an Apple Health export, or Fitbit's steps"
_ROLE = "the steps"
_SNIFFED = 65536  # bytes
# An account's export may hold the same steps in both families, and some months in only one.
_FAMILIES = (r"steps-\d{4}-\d\d-\d\d.*\.json", r"steps_\d{4}-\d\d-\d\d.*\.csv")
_NAMED = 3  # files in one note


@dataclass(frozen=True)
class _Member:
    """A file in a folder or a zip."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def stream(self) -> io.TextIOWrapper:
        """For Apple's export, which is UTF-8 and may be too large to hold."""
        return io.TextIOWrapper(self.open(), "utf-8", errors="replace")

    def head(self) -> str:
        with self.stream() as text:
            return text.read(_SNIFFED)

    def text(self) -> str:
        if self.size > MAX_BYTES:
            raise PurrformError(f"it is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
        with self.open() as file:
            return decode(file.read(), "it", f"Save {_ROLE} as CSV.").content


def read_steps(path: Path, *, order: str | None = None, zone: tzinfo | None = None) -> Log:
    """`order` settles ambiguous dates. `zone` moves times that have an offset to its own clock."""
    try:
        log, home = _read(path, order)
    except OSError as error:
        raise cannot_read(path, error) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise PurrformError(
            f"{path} is a damaged or locked zip. Export it again, or unzip it and give the folder."
        ) from error
    if not len(log.starts):
        raise PurrformError(f"{path} holds no steps. Give {_WANTED}.")
    if zone := zone or home:
        return log.in_zone(zone)
    if log.doubt:
        raise PurrformError(f"{path}: {log.doubt}")
    if not log.offsets.any():
        return log.noting("its times are UTC, and are shown so. For local time, add --timezone.")
    return log


def _read(path: Path, order: str | None) -> tuple[Log, tzinfo | None]:
    """The log, and its owner's time zone if that is told."""
    if path.is_dir() or path.is_file():  # a pipe can be read only once
        whole = _Member(path.name, 0, partial(_open, path))
        if path.is_dir() or whole.head().startswith(("PK\x03\x04", "PK\x05\x06")):
            with _members(path) as members, located(str(path)):
                return _read_bundle(members, order)
        if is_export(whole.head()):
            with whole.stream() as text, located(str(path)):
                return read_export(text), None
    content = read_text(path, _ROLE).content
    with located(str(path)):
        return _read_text(content, path.name, order), None


def _read_text(text: str, name: str, order: str | None) -> Log:
    head = text[:_SNIFFED].lstrip()
    if is_export(head):
        return read_export(io.StringIO(text))
    if head.startswith("<"):
        raise PurrformError("this is not Apple Health's export.xml. Give that, or the whole zip.")
    if re.match(r'\[\s*([\[\]{]|$)|\{\s*["}]', head) or name.lower().endswith(".json"):
        return read_json(text)
    return read_step_table(text, order)


def _open(path: Path) -> IO[bytes]:
    note_input(path, _ROLE)
    return path.open("rb")


@contextmanager
def _members(path: Path) -> Iterator[list[_Member]]:
    if path.is_dir():
        files = (file for file in path.rglob("*") if file.is_file())
        yield [_Member(f.name, f.stat().st_size, partial(_open, f)) for f in sorted(files)]
        return
    with zipfile.ZipFile(path) as archive:
        yield [
            _Member(PurePosixPath(info.filename).name, info.file_size, partial(archive.open, info))
            for info in archive.infolist()
            if not info.is_dir()
        ]


def _read_bundle(members: list[_Member], order: str | None) -> tuple[Log, tzinfo | None]:
    """One person's files."""

    def named(pattern: str) -> list[_Member]:
        return [m for m in members if re.fullmatch(rf"(?!\.){pattern}", m.name, re.IGNORECASE)]

    if named(r"workbook\.xml|mimetype"):
        raise PurrformError("this is a workbook, not text. Save the steps as CSV.")
    # The export's name is translated, so it is known by what it holds.
    exports = [member for member in named(r".*\.xml") if is_export(member.head())]
    if len(exports) > 1:
        raise PurrformError("it holds several Apple Health exports. Name each one by itself.")
    if exports:
        with exports[0].stream() as text:
            return read_export(text), None
    if families := [files for pattern in _FAMILIES if (files := named(pattern))]:
        logs = [joined(parts) for files in families if (parts := _read_family(files, order))]
        if not logs:
            raise PurrformError("its step files are empty. Export it again.")
        log = best_each_day(logs)
    else:
        log = _read_loose(named(r".*\.(csv|tsv|json)"), order)
    return log, _home_zone(named(r"profile\.csv"))


def _read_family(files: list[_Member], order: str | None) -> list[Log]:
    logs = []
    for member in files:
        with located(member.name):
            text = member.text()
            if len(text.strip().splitlines()) > 1 or "{" in text:  # an idle month is only a header
                logs.append(_read_text(text, member.name, order))
    return logs


def _read_loose(files: list[_Member], order: str | None) -> Log:
    """Every table that holds steps, such as one for each day. The others are named in a note."""
    logs: dict[_Member, Log] = {}
    faults: list[str] = []
    for member in files:
        try:
            log = _read_text(member.text(), member.name, order)
        except PurrformError as error:
            faults.append(f"{member.name}: {error}")
            continue
        if len(log.starts):
            logs[member] = _dated_by_name(log, member.name) if len(files) > 1 else log
    if asking := [fault for fault in faults if "--date-order" in fault or len(files) == 1]:
        raise PurrformError(asking[0])
    if not logs:
        cause = f"none of its files can be read. {faults[0]}" if faults else "it holds no steps."
        raise PurrformError(f"{cause} For each competitor, give {_WANTED}, and name each one.")
    if pair := rivals(list(logs.values())):
        first, second = (list(logs)[index].name for index in pair)
        raise PurrformError(
            f"{first} and {second} in it count different steps over the same hours. If it has a "
            "file for each competitor, name each one."
        )
    log = joined(logs.values())
    if len(logs) > 1:
        log = log.noting(f"read {len(logs):,} files as one person's.")
    if faults:
        log = log.noting(f"left out {counted(len(faults), 'file')}. {' '.join(faults[:_NAMED])}")
    return log


def _dated_by_name(log: Log, name: str) -> Log:
    """A table of times alone may be named for its day."""
    found = re.search(r"(?<!\d)\d{4}([-_.]?)\d\d\1\d\d(?!\d)", name)
    stamp = read_stamp(found[0].replace("_", "-")) if found else None
    day = day_number(stamp.day, "ymd") if stamp and stamp.day else None
    if log.dated or day is None:
        return log
    return replace(log, starts=log.starts + DAY * day, dated=True)


def _home_zone(profiles: list[_Member]) -> tzinfo | None:
    for profile in profiles:
        with suppress(PurrformError, IndexError):
            table = read_table(profile.text(), "", lambda cells: cells.count("timezone"))
            if table.header and (row := next(table.rows(), None)):
                return parse_zone(row.cells[table.header.cells.index("timezone")])
    return None
