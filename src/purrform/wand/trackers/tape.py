"""A CSV that is whole after every sample, so that a crash loses next to nothing."""

import os
import time
from contextlib import suppress
from io import FileIO
from pathlib import Path

from purrform.errors import PurrformError
from purrform.files.atomic import check_writable, replacing
from purrform.wand.trackers.poses import Sample

_HEADER = b"t,x,y,z,qx,qy,qz,qw\n"
_SHORTEST = 0.01  # seconds; the least that can be read as a curve
_SYNC = 1.0  # seconds that a power cut may cost


class Tape:
    """An existing file is replaced only once there is a readable curve to put in its place."""

    def __init__(self, path: Path) -> None:
        check_writable(path)
        self.size = 0  # bytes
        self.samples = 0
        self.seconds = 0.0
        self._path = path
        self._file: FileIO | None = None
        self._first: list[Sample] = []
        self._synced = time.monotonic()

    def write(self, samples: list[Sample]) -> None:
        if not samples:
            return
        if self._file is None:
            self._first += samples
            if samples[-1].time < _SHORTEST:
                return
            samples = self._first
            with replacing(self._path) as draft:
                self.size = draft.write_bytes(_HEADER + _rows(samples))
            self._file = FileIO(self._path, "a")
        else:
            self._append(self._file, _rows(samples))
        self.samples, self.seconds = self.samples + len(samples), samples[-1].time

    def close(self) -> None:
        if self._file:
            with self._file, suppress(OSError):
                os.fsync(self._file.fileno())

    def _append(self, file: FileIO, rows: bytes) -> None:
        try:
            done = 0
            while done < len(rows):
                done += file.write(rows[done:])
            self.size += done
            if time.monotonic() - self._synced > _SYNC:
                os.fsync(file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            with suppress(OSError):
                file.truncate(self.size)  # half a row could be read as a wrong number
            raise PurrformError(
                f"Cannot write more of {self._path}: {error.strerror or error}. "
                f"It keeps the first {self.seconds:.1f} s."
            ) from error


def _rows(samples: list[Sample]) -> bytes:
    rows = ((each.time, *each.position, *each.turn) for each in samples)
    return "".join(",".join(f"{value:z.6f}" for value in row) + "\n" for row in rows).encode()
