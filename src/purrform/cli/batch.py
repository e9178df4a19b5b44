"""`purrform batch`: a jobs file in, and a folder of outputs out."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Annotated

from typer import Argument, Exit, Option

from purrform.cli.console import compile_first, progress_bar, say
from purrform.errors import PurrformError

EPILOG = """\b
A jobs file:
  rigs = ["cat", "wolf.glb"]
  curves = ["sample:tour", "curves/*.csv"]   # or wanders = 100
  styles = ["plain", "happy"]
  formats = ["glb", "npz"]"""
_SCHEDULER = "Work on this Dask cluster, such as tcp://HOST:8786."
_PROCESSES = "Jobs at a time on this machine.  [default: one to a core]"
_NOTES = 10  # shown at the most

_warn = partial(say, to_stderr=True)


def batch(
    jobs: Annotated[str | None, Argument(metavar="JOBS.toml", help="What to make.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help=_SCHEDULER)] = None,
    processes: Annotated[int | None, Option(metavar="N", help=_PROCESSES)] = None,
) -> None:
    """Make many outputs from rigs and curves, or random wanders."""
    if not jobs:
        raise PurrformError("JOBS.toml is missing. `purrform batch --help` shows a jobs file.")

    from purrform.batch.run import NAME, run_batch

    try:
        with progress_bar("Making") as show:

            def progress(done: int, total: int) -> None:
                if not done and scheduler is None:
                    compile_first()
                show(done, total)

            result = run_batch(
                jobs, scheduler=scheduler, processes=processes, progress=progress, report=_warn
            )
    except KeyboardInterrupt:
        _warn("Stopped. What was finished is kept: run the batch again to resume.")
        raise
    notes = _grouped((name, note) for name, each in result.notes.items() for note in each)
    for note, names in list(notes.items())[:_NOTES]:
        _warn(f"Note on {names[0]}{f' and {len(names) - 1:,} more' * (len(names) > 1)}: {note}")
    if len(notes) > _NOTES:
        _warn(f"All {len(notes):,} notes are in {result.folder / NAME}.")
    for reason, names in _grouped(result.failed.items()).items():
        _warn("\n  ".join([f"Failed: {reason}", *names]))
    say(
        f"{result.folder}: {len(result.written):,} written, {len(result.skipped):,} up to date, "
        f"{len(result.failed):,} failed."
    )
    if result.failed:
        raise Exit(1)


def _grouped(messages: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for name, message in sorted(messages):
        names[message].append(name)
    return names
