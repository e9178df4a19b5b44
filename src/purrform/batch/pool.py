"""A pool of reusable processes on one machine, with a folder of the inputs that they need.

Each job runs in a separate process, so a crash or a lack of memory fails only that job. They are
plain subprocesses, since `multiprocessing` would run a caller's script again, and a Dask worker may
not use it.
"""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from purrform.batch.jobs import Failed, Job, Outcome

# Each process has one core's share, so a library's own threads would only get in the way.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Pool:
    """It is thread-safe, and has as many processes as there have been jobs at once."""

    def __init__(self, parent: str | None = None) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="purrform-batch-", dir=parent)).resolve()
        self._inputs = self.folder / "inputs"
        self._lock = threading.Lock()
        self._kept: set[str] = set()
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()
        self._is_closed = False

    def lacks(self, job: Job) -> list[str]:
        return [key for key in job.inputs if key not in self._kept]

    def keep(self, key: str, content: bytes) -> None:
        file = self._inputs / key
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        self._kept.add(key)

    def make(self, job: Job) -> Outcome:
        with self._lock:
            if self._is_closed:
                return Failed("The batch was stopped.")
            try:
                process = self._free_process()
            except OSError as error:
                return Failed(f"No process could be started for it: {error.strerror}.")
            self._busy.add(process)
        outcome = process.ask(job)
        with self._lock:
            self._busy.remove(process)
            self._idle.append(process)
        return outcome

    def close(self) -> None:
        """Stop at once, even in the middle of jobs."""
        with self._lock:
            self._is_closed = True
            for process in (*self._idle, *self._busy):
                process.end()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _free_process(self) -> "_Process":
        while self._idle:
            if (process := self._idle.pop()).is_alive:
                return process
            process.end()
        return _Process(self._inputs, Path(tempfile.mkdtemp(dir=self.folder)))


class _Process:
    def __init__(self, inputs: Path, scratch: Path) -> None:
        self._log = scratch / "log"
        with self._log.open("wb") as log:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "purrform.batch.worker", inputs, scratch],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**_ONE_THREAD, **os.environ},
                start_new_session=True,
            )
        assert self._child.stdin
        assert self._child.stdout
        self._orders, self._answers = self._child.stdin, self._child.stdout

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def ask(self, job: Job) -> Outcome:
        try:
            pickle.dump(job, self._orders)
            self._orders.flush()
            outcome: Outcome = pickle.load(self._answers)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            return Failed(self._cause_of_death())
        return outcome

    def end(self) -> None:
        self._child.kill()
        self._child.wait()
        for pipe in (self._orders, self._answers):
            with suppress(OSError):
                pipe.close()

    def _cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(10)
        self.end()
        code = self._child.returncode
        cause = f"Its process ended with code {code}."
        if code < 0:
            cause = f"Its process was ended by signal {-code} ({signal.strsignal(-code)})."
            cause += " It may have run out of memory." * (-code == signal.SIGKILL)
        with suppress(OSError, IndexError):
            last = self._log.read_text(errors="replace").strip().splitlines()[-1]
            cause += f" It last said: {last[:300]}"
        return cause
