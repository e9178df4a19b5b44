"""`purrform record`: write a motion-capture tracker's movement to a curve file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Option

from purrform.cli.console import say, say_notes
from purrform.errors import PurrformError

if TYPE_CHECKING:
    from purrform.wand.trackers.recorder import Recorded

EPILOG = """\b
Addresses:
  "vrpn://Wand@HOST?up=z"   Vicon: the object Wand, on the computer HOST
  vrpn://Wand@HOST:3883     OptiTrack, or any VRPN server with Y up
  osc://127.0.0.1:39539     Listen here for VMC, or /wand x y z qx qy qz qw

\b
Settings follow a ?, with commas between. They describe the tracking system:
  up=y|z   units=m|cm|mm   hand=right|left   ahead=x|-x|y|-y|z|-z   sensor=N"""
_FROM = "vrpn://TRACKER@HOST:PORT to connect, or osc://HOST:PORT to listen."
_SECONDS = "Stop this long after the first sample.  [default: at Ctrl-C]"


def record(
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE.csv", help="The file to write.")
    ] = None,
    source: Annotated[str | None, Option("--from", metavar="URL", help=_FROM)] = None,
    seconds: Annotated[float | None, Option(metavar="N", help=_SECONDS)] = None,
) -> None:
    """Record a motion-capture tracker, for animate or layer."""
    if not source:
        raise PurrformError(f"Name the tracker with --from: {_FROM}")
    if not output:
        raise PurrformError("Name the file to write with -o, such as -o walk.csv.")

    from purrform.wand.trackers import recorder

    with _meter() as show:
        done = recorder.record(source, output, seconds=seconds, progress=show)
    say_notes(done.notes)
    say(f"Wrote {output}: {done.samples:,} samples of {done.tracker!r} in {done.seconds:.2f} s.")


@contextmanager
def _meter() -> Iterator[Callable[["Recorded"], None]]:
    """Says each change of state. A terminal also gets a line of running figures."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    console, state = Console(stderr=True), ""
    line = Live(console=console, transient=True, auto_refresh=False, redirect_stdout=False)

    def show(now: "Recorded") -> None:
        nonlocal state
        if now.state != state:
            news = {
                "waiting": "Waiting for the first sample.",
                "live": f"Recording {now.tracker!r}. Ctrl-C stops, and keeps the file.",
                "lost": f"Lost the tracker at {now.seconds:.1f} s. Waiting for it to return.",
            }
            say(news[now.state], to_stderr=True)
            state = now.state
        if now.position and console.is_interactive:
            x, y, z = now.position
            where = f"right {x:z.2f}  up {y:z.2f}  ahead {-z:z.2f} m"
            line.start()
            line.update(
                Text(f"{now.seconds:.1f} s  {now.samples:,} samples  {where}"), refresh=True
            )

    try:
        yield show
    finally:
        if line.is_started:
            line.stop()
