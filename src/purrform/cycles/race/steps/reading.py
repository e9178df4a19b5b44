"""Tell what kind of step file, folder or zip something is, and read it."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from purrform.cycles.race.steps.apple import is_export, read_export
from purrform.cycles.race.steps.fitbit import read_json
from purrform.cycles.race.steps.log import Log, joined, parse_zone
from purrform.cycles.race.steps.table import read_table
from purrform.errors import PurrformError, located
from purrform.wand.text import MAX_BYTES, guess_encoding, open_text

_WANTED = "a CSV of time and steps, an Apple Health export, or Fitbit's steps"
_SNIFFED = 65536  # bytes
# An account's export may hold the same steps in both families, so only the first found is read.
_FAMILIES = (r"steps-\d{4}-\d\d-\d\d.*\.json", r"steps_\d{4}-\d\d-\d\d.*\.csv")


@dataclass(frozen=True)
class _Member:
    """A file in a folder or a zip."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def head(self) -> str:
        with self.open() as file:
            raw = file.read(_SNIFFED)
        return raw.decode(guess_encoding(raw), "replace")

    def text(self) -> io.TextIOWrapper:
        with self.open() as file:
            encoding = guess_encoding(file.read(_SNIFFED))
        return io.TextIOWrapper(self.open(), encoding, errors="replace")


def read_steps(path: Path, *, order: str | None = None, zone: tzinfo | None = None) -> Log:
    """`order` settles ambiguous dates. `zone` moves times that have an offset to its own clock."""
    try:
        log, home = _read(path, order)
    except OSError as error:
        raise PurrformError(
            f"Cannot read {path}: {error.strerror or error}. Check the name and the folder."
        ) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise PurrformError(
            f"{path} is a damaged or locked zip. Export it again, or unzip it and give the folder."
        ) from error
    if not len(log.starts):
        raise PurrformError(f"{path} holds no steps. Give {_WANTED}.")
    if zone := zone or home:
        return log.in_zone(zone)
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
            with whole.text() as text, located(str(path)):
                return read_export(text), None
    text = open_text(path, "step", _WANTED)
    with located(str(path)):
        return _read_text(text, path.name, order), None


def _read_text(text: IO[str], name: str, order: str | None) -> Log:
    head = text.read(_SNIFFED).lstrip()
    text.seek(0)
    if is_export(head):
        return read_export(text)
    if head.startswith("<"):
        raise PurrformError("this is not Apple Health's export.xml. Give that, or the whole zip.")
    if re.match(r'\[\s*([\[\]{]|$)|\{\s*["}]', head) or name.lower().endswith(".json"):
        return read_json(text.read())
    return read_table(text, order)


def _open(path: Path) -> IO[bytes]:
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
    def named(pattern: str) -> list[_Member]:
        return [m for m in members if re.fullmatch(rf"(?!\.){pattern}", m.name, re.IGNORECASE)]

    if named(r"workbook\.xml|mimetype"):
        raise PurrformError("this is a workbook, not text. Save the steps as CSV.")
    # The export's name is translated, so it is known by what it holds.
    exports = [member for member in named(r".*\.xml") if is_export(member.head())]
    if len(exports) > 1:
        raise PurrformError("it holds several Apple Health exports. Name each one by itself.")
    if exports:
        with exports[0].text() as text:
            return read_export(text), None
    tables = named(r".*\.(csv|tsv|json)")
    files = next(filter(None, map(named, _FAMILIES)), tables if len(tables) == 1 else [])
    if not files:
        raise PurrformError(
            "it holds no Apple Health export, and no Fitbit steps-YYYY-MM-DD.json. "
            "If it has a file for each competitor, name each one."
        )
    logs = []
    for member in files:
        with located(member.name), member.text() as text:
            if member.size > MAX_BYTES:
                raise PurrformError(f"it is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
            # A month without steps is only a header.
            if len(files) == 1 or member.head().strip().count("\n") or "{" in member.head():
                logs.append(_read_text(text, member.name, order))
    if not logs:
        raise PurrformError("its step files are empty. Export it again.")
    return joined(logs), _home_zone(named(r"profile\.csv"))


def _home_zone(profiles: list[_Member]) -> tzinfo | None:
    for profile in profiles:
        with suppress(PurrformError, csv.Error):
            for row in csv.DictReader(io.StringIO(profile.head())):
                return parse_zone(row.get("timezone") or "")
    return None
