"""The outputs' folder, and its record of what each file was made from."""

import hashlib
import json
from collections import defaultdict
from contextlib import suppress
from filecmp import cmp
from importlib.metadata import version
from pathlib import Path
from typing import Any

from purrform.batch.jobs import Job, Made
from purrform.errors import PurrformError
from purrform.files.atomic import check_writable, replacing, reporting

NAME = ".purrform-batch.jsonl"
_REMEDY = "Move it away, or set another folder."
Entry = dict[str, Any]


class Ledger:
    """A line is added just before each output, so a batch may be cut off at any moment."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._version = version("purrform")
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        _make_folder(folder)
        check_writable(folder / NAME)
        with suppress(OSError), (folder / NAME).open("rb") as lines:
            for line in lines:
                with suppress(ValueError, KeyError, TypeError):  # a torn line had no output yet
                    entry = json.loads(line)
                    self._entries[entry["output"]].append(entry)

    def has(self, job: Job) -> bool:
        """Whether a sealed job's output is there, just as that job made it."""
        return any(entry.get("recipe") == self._recipe(job) for entry in self._written(job))

    def write(self, job: Job, made: Made) -> None:
        """Replace only what a batch wrote, or a file with the very same bytes."""
        file = self._folder / job.output
        _make_folder(file.parent)
        with replacing(file) as draft:
            draft.write_bytes(made.content)
            if _holds_anything(file) and not (self._written(job) or cmp(file, draft, False)):
                raise PurrformError(
                    f"{file} was not written by this batch, so it was left alone. {_REMEDY}"
                )
            entry = {
                "output": job.output,
                "recipe": self._recipe(job),
                "stamp": _stamp(draft),
                "sha256": hashlib.sha256(made.content).hexdigest(),
                "notes": made.notes,
            }
            with reporting(self._folder / NAME), (self._folder / NAME).open("a+b") as lines:
                lines.seek(max(0, lines.tell() - 1))
                is_torn = lines.read(1) not in (b"", b"\n")
                lines.write(b"\n" * is_torn + json.dumps(entry).encode() + b"\n")
            self._entries[job.output].append(entry)

    def _written(self, job: Job) -> list[Entry]:
        """The lines that describe the file in an output's place. Refuses one that was changed."""
        file, entries = self._folder / job.output, self._entries[job.output]
        with reporting(file):
            if not (entries and _holds_anything(file)):
                return []
            if entries[-1].get("stamp") == _stamp(file):
                return entries[-1:]
            with file.open("rb") as content:  # copying a folder changes its files' times
                found = hashlib.file_digest(content, "sha256").hexdigest()
        if not (matching := [entry for entry in entries if entry.get("sha256") == found]):
            raise PurrformError(
                f"{file} was changed after the batch wrote it, so it was left alone. {_REMEDY}"
            )
        return matching

    def _recipe(self, job: Job) -> str:
        return hashlib.sha256(ascii((self._version, job)).encode()).hexdigest()[:32]


def _holds_anything(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


def _stamp(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns]


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PurrformError(
            f"Cannot make the folder {folder}: {error.strerror}. Choose another place."
        ) from error
