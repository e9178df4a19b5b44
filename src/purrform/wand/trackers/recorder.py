"""Record a tracker to a curve file."""

import os
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from io import FileIO
from os import PathLike
from pathlib import Path

from purrform.arguments import checked
from purrform.errors import PurrformError, require_positive, require_within
from purrform.files.atomic import check_writable, replacing
from purrform.files.text import MAX_BYTES
from purrform.wand.recording import MAX_SECONDS
from purrform.wand.trackers.address import Sample, parse_address
from purrform.wand.trackers.client import TrackerClient

_HEADER = b"t,x,y,z,qx,qy,qz,qw\n"
_SHORTEST = 0.01  # seconds; the least that can be read as a curve
_SYNC = 1.0  # seconds that a power cut may cost

_LARGEST = MAX_BYTES - 1_000_000  # so that the last samples fit in a file that can be read back
_NAMING = 2.0  # seconds in which a sender has named all its trackers
_LAST_WAIT = 1.0  # seconds to wait for the last samples
_REPORT = 0.1  # seconds between calls of `progress`


@checked
@dataclass(frozen=True)
class Recorded:
    """The state of a recording, while it runs or when it has ended."""

    tracker: str
    state: str  # "waiting" for the first sample, "live", or "lost"
    samples: int
    seconds: float
    position: tuple[float, float, float] | None  # the latest: metres, +Y up
    notes: tuple[str, ...] = ()


def record(
    source: str,
    output: str | PathLike[str],
    *,
    seconds: float | None = None,
    wait: float = 10.0,
    progress: Callable[[Recorded], object] | None = None,
) -> Recorded:
    """Write a tracker's samples to a CSV as they come, for `seconds` or until Ctrl-C.

    `source` is vrpn://TRACKER@HOST:PORT or osc://HOST:PORT. It is an error if nothing comes
    within `wait` seconds. `progress` is called ten times a second, and may stop the recording by
    raising KeyboardInterrupt.
    """
    address, path = parse_address(source), Path(output)
    if seconds is not None:
        require_within("The seconds to record", seconds, 0.1, MAX_SECONDS)
    require_positive("The wait", wait)
    if path.suffix.lower() != ".csv":
        raise PurrformError(
            f"A recording is a CSV, so it cannot be written to {path}. Give a name ending in "
            ".csv, then pass that file to purrform animate."
        )
    with closing(CurveWriter(path)) as writer, TrackerClient(address) as client:
        ended = False
        with suppress(KeyboardInterrupt):
            _run(client, writer, seconds or MAX_SECONDS, wait, progress)
            ended = True
        if not writer.samples:
            raise PurrformError(client.why_silent())
        notes = client.notes()
        if ended and (seconds is None or writer.size >= _LARGEST):
            notes.append("Stopped at the limit of a curve file: one hour, or 200 MB.")
        elif ended and client.state == "lost":
            notes.append(f"The tracker was lost after {writer.seconds:.1f} s, and did not return.")
        if doubt := client.extent.doubt():
            notes.append(f"{doubt[0]} If that is wrong, add ?{doubt[1]} to the address.")
        return _standing(client, writer, tuple(notes))


class CurveWriter:
    """Appends samples to a CSV. An old file is replaced only once there is a readable curve."""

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


def _run(
    client: TrackerClient,
    writer: CurveWriter,
    seconds: float,
    wait: float,
    progress: Callable[[Recorded], object] | None,
) -> None:
    opened, reported = time.monotonic(), 0.0
    started = named = None
    while writer.size < _LARGEST:
        samples, now = client.poll(), time.monotonic()
        writer.write([each for each in samples if each.time <= seconds])
        if samples and samples[-1].time >= seconds:
            return
        if progress and now - reported >= _REPORT:
            reported = now
            progress(_standing(client, writer))
        if writer.samples:
            started = started or now
            # With samples still coming, we may only be behind with reading them.
            if now - started > seconds and client.silence > _LAST_WAIT:
                return
        else:
            named = (named or now) if client.is_misnamed else None
            if now - opened > wait or (named and now - named > _NAMING):
                return


def _standing(client: TrackerClient, writer: CurveWriter, notes: tuple[str, ...] = ()) -> Recorded:
    position = client.latest.position if client.latest else None
    name = client.decoder.name
    return Recorded(name, client.state, writer.samples, writer.seconds, position, notes)
