"""Compile the kernels in another process, while this one runs them as plain Python."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from purrform.runtime import checksummed, jit

_NICENESS = 5  # it gives way to the user's work, yet still gets on when there is one core
_LOCK, _PROGRESS = "compiling.lock", "progress"


class Compiler:
    """A process that fills the cache. It starts when it is first asked after.

    It outlives this process, so that a short command still leaves the cache full.
    """

    def __init__(self, announce: Callable[[bool], None] = lambda _: None) -> None:
        """`announce` is told whether the process could be started."""
        self._announce = announce
        self._process: subprocess.Popen[bytes] | None = None
        self._has_tried, self._lock = False, threading.Lock()

    def is_working(self) -> bool:
        with self._lock:
            if not self._has_tried:
                self._has_tried = True
                self._start()
                self._announce(self._process is not None)
        return self._process is not None and self._process.returncode is None

    def progress(self) -> float:
        """The share of the functions that have been compiled."""
        return float(checksummed.read(jit.cache_folder() / _PROGRESS) or 0)

    def wait(self) -> None:
        if self.is_working() and self._process:
            self._process.wait()

    def stop(self) -> None:
        """What it has finished is kept."""
        if self._process:
            self._process.kill()

    def _start(self) -> None:
        if not sys.executable or not jit.can_cache():
            return
        checksummed.write(jit.cache_folder() / _PROGRESS, b"0")  # a stopped one left its own
        # -P keeps the current folder, which may hold anything, out of its imports.
        command, quiet = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
        with suppress(OSError):
            self._process = subprocess.Popen(
                command,
                stdin=quiet,
                stdout=quiet,
                stderr=quiet,
                cwd=sys.prefix,  # Windows cannot remove a folder in which a process works
                process_group=0,
                creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
            )
            threading.Thread(target=self._process.wait, daemon=True).start()


def _compile() -> None:
    """One process does so at a time, and the next finds little or nothing left."""
    from filelock import FileLock

    if sys.platform != "win32":
        os.nice(_NICENESS)
    with FileLock(jit.cache_folder() / _LOCK):
        from purrform.playback.precompile import compile_everything

        if not jit.is_compiled():
            _report_progress()
            compile_everything()


def _report_progress() -> None:
    from numba.core import event

    folder, wanted = jit.cache_folder(), jit.compilable()
    left = set(wanted)

    class Counter(event.Listener):
        def on_start(self, _: Any) -> None:
            if not folder.exists():  # it was a temporary cache, and must not be made again
                os._exit(0)

        def on_end(self, compiled: Any) -> None:
            self.on_start(compiled)
            left.discard(jit.name_of(compiled.data["dispatcher"].py_func))
            checksummed.write(folder / _PROGRESS, b"%f" % (1 - len(left) / len(wanted)))

    event.register("numba:compile", Counter())


if __name__ == "__main__":
    _compile()
