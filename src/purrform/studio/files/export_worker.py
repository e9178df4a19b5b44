"""The process that writes one export. Its arguments are FOLDER, ORDER and NAME.

It reads FOLDER/take.purr, writes beside it, and prints its news as lines of JSON. Its standard
input closes when the studio dies, and it then clears up and ends too.
"""

import json
import os
import shutil
import signal
import sys
import threading
import time
from pathlib import Path
from typing import BinaryIO

from purrform.errors import PurrformError
from purrform.runtime.interpreter import interpreting
from purrform.runtime.threads import detach_stdin

NEWS = "purrform: "  # marks its lines among whatever a graphics driver prints
_EVERY = 0.2  # seconds between reports


def main(folder: Path, order_json: str, name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the studio, which ends this
    watcher = threading.Thread(target=_end_with_studio, args=(detach_stdin(), folder), daemon=True)
    watcher.start()
    # These import NumPy, so they come after `detach_stdin`.
    from purrform.playback.compiler import Compiler
    from purrform.studio.files.export_files import write_export

    try:
        try:
            with interpreting(Compiler().is_working):
                notes = write_export(folder, order_json, name, _Meter())
            _say(phase="done", notes=notes)
        except PurrformError as error:
            _say(phase="failed", notes=[str(error)])
    except BrokenPipeError:
        pass
    watcher.join()  # the folder is this process's to remove until the studio has what it wants


def _end_with_studio(studio: BinaryIO, folder: Path) -> None:
    studio.read(1)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _say(**news: object) -> None:
    os.write(1, f"\n{NEWS}{json.dumps(news)}\n".encode())


class _Meter:
    """Reports progress, and the time left at the pace so far."""

    def __init__(self) -> None:
        self._first: tuple[float, int] | None = None
        self._told = 0.0

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        since, before = self._first = self._first or (now, done)
        if now - self._told >= _EVERY:
            self._told = now
            known = done > before and now - since > 1.5
            left = (total - done) * (now - since) / (done - before) if known else None
            _say(progress=done / total, left=left)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
