"""Run a jobs file: skip the outputs that its ledger shows are up to date, and make the rest."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from filecmp import cmp
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from purrform.arguments import checked
from purrform.batch.inputs import InputStore
from purrform.batch.jobs import Failed, Job, Made, Outcome
from purrform.batch.jobs_file import read_jobs
from purrform.batch.pool import Pool
from purrform.errors import PurrformError
from purrform.files.atomic import check_writable, make_folder, replacing, reporting
from purrform.files.guard import guarded, refuse_input
from purrform.runtime.threads import cores

NAME = ".purrform-batch.jsonl"
_REMEDY = "Move it away, or set another folder."
Entry = dict[str, Any]

Runner = Callable[[list[Job], InputStore], Generator[tuple[Job, Outcome], None, None]]


@checked
@dataclass(frozen=True)
class BatchResult:
    """What became of each output. They are named by their paths under `folder`."""

    folder: Path
    written: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # finished by an earlier run
    failed: dict[str, str] = field(default_factory=dict)  # with the reasons
    notes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of those written with any


@guarded()
def run_batch(
    jobs: str | os.PathLike[str],
    *,
    scheduler: str | None = None,
    processes: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    report: Callable[[str], None] | None = None,
) -> BatchResult:
    """Make every output of a jobs file that is missing or out of date.

    The work is done by `processes` local processes, one to a core by default, or else by the Dask
    cluster whose `scheduler` has that address. A job that fails is in the result, and raises
    nothing. `progress` is called with the outputs dealt with and the outputs to make, and `report`
    with a line about each. Whatever stops the batch, finished outputs are kept.
    """
    report = report or (lambda _: None)
    runner = _runner(scheduler, processes, report)
    folder, listed = read_jobs(Path(jobs))
    inputs, result = InputStore(), BatchResult(folder)
    sealed, waiting = [], []
    for job in listed:
        with _failing(job, result):
            sealed.append(job.sealed(inputs.key))
    for job in listed:  # now that every input has been read
        refuse_input(folder / job.output)
    ledger = Ledger(folder)
    for job in sealed:
        with _failing(job, result):
            if ledger.has(job):
                result.skipped.append(job.output)
            else:
                waiting.append(job)
    if not waiting:
        return result
    if progress:
        progress(0, len(waiting))
    with closing(runner(waiting, inputs)) as outcomes:
        for done, (job, outcome) in enumerate(outcomes, 1):
            _record(job, outcome, ledger, result)
            reason = result.failed.get(job.output)
            report(f"[{done}/{len(waiting)}] {job.output}{f' failed: {reason}' if reason else ''}")
            if progress:
                progress(done, len(waiting))
    return result


class Ledger:
    """A log of what made each output. Each line precedes its file, so stopping is always safe."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._version = version("purrform")
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        make_folder(folder)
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
        make_folder(file.parent)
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


def _runner(scheduler: str | None, processes: int | None, report: Callable[[str], None]) -> Runner:
    if scheduler is None:
        if processes is not None and processes < 1:
            raise PurrformError(f"There cannot be {processes!r} processes. Give 1 or more.")
        return partial(_run_locally, processes=processes)
    if processes is not None:
        raise PurrformError("A cluster has its own workers. Leave out --processes or --scheduler.")
    if not scheduler.strip():
        raise PurrformError("The scheduler's address is empty. Give one as tcp://HOST:PORT.")
    try:
        from purrform.batch.cluster import run_on_cluster
    except ModuleNotFoundError as error:
        raise PurrformError(
            f"A cluster needs Dask, and {error.name} is not installed. Install Purrform with its "
            "dask extra, as in `uv sync --extra dask` or `pip install '.[dask]'` in a checkout, "
            "or leave out --scheduler to work on this machine."
        ) from error
    return partial(run_on_cluster, address=scheduler, report=report)


def _run_locally(
    jobs: Iterable[Job], inputs: InputStore, processes: int | None
) -> Generator[tuple[Job, Outcome], None, None]:
    """Each sealed job with its outcome, as it finishes. Closing this stops the rest."""
    processes = processes or cores()
    running: dict[Future[Outcome], Job] = {}

    def until(most: int) -> Generator[tuple[Job, Outcome], None, None]:
        while len(running) > most:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

    with ThreadPoolExecutor(processes) as threads:
        pool = Pool()
        try:
            for job in jobs:
                try:
                    for key in pool.lacks(job):
                        pool.keep(key, inputs.content(key))
                except (PurrformError, OSError) as error:
                    yield job, Failed(str(error))
                    continue
                running[threads.submit(pool.make, job)] = job
                yield from until(2 * processes)
            yield from until(0)
        finally:
            pool.close()


@contextmanager
def _failing(job: Job, result: BatchResult) -> Iterator[None]:
    """An error in the block fails that job alone."""
    try:
        yield
    except PurrformError as error:
        result.failed[job.output] = str(error)


def _holds_anything(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


def _stamp(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns]


def _record(job: Job, outcome: Outcome, ledger: Ledger, result: BatchResult) -> None:
    if isinstance(outcome, Failed):
        result.failed[job.output] = outcome.reason
        return
    with _failing(job, result):
        ledger.write(job, outcome)
        result.written.append(job.output)
        if outcome.notes:
            result.notes[job.output] = outcome.notes
