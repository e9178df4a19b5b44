"""Run a jobs file: skip what is finished, make the rest, and keep count."""

import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from purrform.arguments import checked
from purrform.batch.inputs import Inputs
from purrform.batch.jobs import Failed, Job, Outcome
from purrform.batch.ledger import Ledger
from purrform.batch.listing import read_jobs
from purrform.batch.local import run_locally
from purrform.errors import PurrformError
from purrform.files.guard import guarded, refuse_input

Runner = Callable[[list[Job], Inputs], Generator[tuple[Job, Outcome], None, None]]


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
    inputs, result = Inputs(), BatchResult(folder)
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


def _runner(scheduler: str | None, processes: int | None, report: Callable[[str], None]) -> Runner:
    if scheduler is None:
        if processes is not None and not (isinstance(processes, int) and processes > 0):
            raise PurrformError(f"There cannot be {processes!r} processes. Give 1 or more.")
        return partial(run_locally, processes=processes)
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


def _record(job: Job, outcome: Outcome, ledger: Ledger, result: BatchResult) -> None:
    if isinstance(outcome, Failed):
        result.failed[job.output] = outcome.reason
        return
    with _failing(job, result):
        ledger.write(job, outcome)
        result.written.append(job.output)
        if outcome.notes:
            result.notes[job.output] = outcome.notes


@contextmanager
def _failing(job: Job, result: BatchResult) -> Iterator[None]:
    """An error in the block fails that job alone."""
    try:
        yield
    except PurrformError as error:
        result.failed[job.output] = str(error)
