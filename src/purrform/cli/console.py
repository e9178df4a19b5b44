"""What commands show: plain lines, and a progress bar."""

import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from purrform.runtime.interpreter import interpreting

if TYPE_CHECKING:
    from purrform.playback.compiler import Compiler

_COMPILING = "Compiling the engine in the background, once. For about a minute, Purrform is slower."
_WAITING = "Compiling the engine. This happens once, and takes about a minute."
_UNCACHED = "Compiling the engine. Every run must, since the cache folder cannot be written."


def say(text: str, *, to_stderr: bool = False) -> None:
    """Print a line as it is. Names from users and their files cannot steer the terminal."""
    stream = sys.stderr if to_stderr else sys.stdout
    visible = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
    encoding = stream.encoding or "utf-8"
    print(visible.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def say_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(f"Note: {note}", to_stderr=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a progress callback. Its first call starts the bar, which only a terminal shows.

    With PURRFORM_PROGRESS=lines, a program that runs the command gets lines instead of a bar.
    """
    if os.environ.get("PURRFORM_PROGRESS") == "lines":
        yield _progress_lines(title)
        return

    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, redirect_stdout=False)

    def report(done: int, total: int) -> None:
        if not bar.tasks:
            bar.add_task(title)
            if console.is_interactive:
                bar.start()
        bar.update(bar.task_ids[0], completed=done, total=total if done else None)

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()


def _progress_lines(title: str) -> Callable[[int, int], None]:
    """Print a line for each whole percentage that is reached."""
    shown: int | None = None

    def report(done: int, total: int) -> None:
        nonlocal shown
        if (percent := 100 * done // max(total, 1)) != shown:
            shown = percent
            say(f"Progress: {title} {done}/{total}", to_stderr=True)

    return report


@contextmanager
def rigging_bar() -> Iterator[Callable[[int, int], None]]:
    """A `progress_bar` for rigging a bare mesh. It goes when done, to make way for the next."""
    with ExitStack() as stack:
        show = stack.enter_context(progress_bar("Rigging"))

        def report(done: int, total: int) -> None:
            show(done, total)
            if done == total:
                stack.close()

        yield report


@contextmanager
def first_run() -> Iterator[None]:
    """Let a command get on with its work while the engine is compiled in the background."""

    @functools.cache
    def compiler() -> "Compiler":
        from purrform.playback.compiler import Compiler

        return Compiler(functools.partial(_announce, _COMPILING))

    with interpreting(lambda: compiler().is_working()):
        yield


def compile_first() -> None:
    """For work that is done in many processes, each of which would otherwise compile."""
    from purrform.playback.compiler import Compiler
    from purrform.runtime.jit import is_compiled

    if not is_compiled():
        Compiler(functools.partial(_announce, _WAITING)).wait()


def _announce(text: str, has_started: bool) -> None:
    say(text if has_started else _UNCACHED, to_stderr=True)
