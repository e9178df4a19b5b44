"""The outputs' folder, and its record of what each file was made from."""

import hashlib
import json
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from purrform.atomic import check_writable, replacing
from purrform.batch.jobs import Job, Made
from purrform.errors import PurrformError

NAME = ".purrform-batch.jsonl"


class Ledger:
    """A line is added after each output, so a batch may be cut off at any moment."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._version = version("purrform")
        self._entries: dict[str, dict[str, Any]] = {}
        _make_folder(folder)
        check_writable(folder / NAME)
        with suppress(OSError), (folder / NAME).open("rb") as lines:
            for line in lines:
                with suppress(ValueError, KeyError, TypeError):  # a torn line costs one output
                    entry = json.loads(line)
                    self._entries[entry["output"]] = entry

    def has(self, job: Job) -> bool:
        """Whether a sealed job's output is there, just as that job made it."""
        entry, file = self._entries.get(job.output, {}), self._folder / job.output
        if entry.get("recipe") != self._recipe(job):
            return False
        try:
            if entry.get("stamp") == _stamp(file):
                return True
            with file.open("rb") as content:  # copying a folder changes its files' times
                return hashlib.file_digest(content, "sha256").hexdigest() == entry.get("sha256")
        except OSError:
            return False

    def write(self, job: Job, made: Made) -> None:
        file = self._folder / job.output
        _make_folder(file.parent)
        with replacing(file) as draft:
            draft.write_bytes(made.content)
        try:
            entry = {
                "output": job.output,
                "recipe": self._recipe(job),
                "stamp": _stamp(file),
                "sha256": hashlib.sha256(made.content).hexdigest(),
                "notes": made.notes,
            }
            with (self._folder / NAME).open("a+b") as lines:
                lines.seek(max(0, lines.tell() - 1))
                is_torn = lines.read(1) not in (b"", b"\n")
                lines.write(b"\n" * is_torn + json.dumps(entry).encode() + b"\n")
        except OSError as error:
            raise PurrformError(f"Cannot write {self._folder / NAME}: {error.strerror}.") from error

    def _recipe(self, job: Job) -> str:
        return hashlib.sha256(ascii((self._version, job)).encode()).hexdigest()[:32]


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
