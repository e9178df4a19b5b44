"""`purrform [TAKE.purr]`: the studio."""

import os
import threading
import time
from typing import Annotated

from typer import Argument, Option

from purrform.cli.console import say

_TAKE = "A take to open.  [default: a new one]"
_PORT = "The port to serve on; 0 is any free one.  [default: 7877, or the next free]"
_NO_BROWSER = "Print the link, but do not open it."
_LAN = "Let phones on the local network be paired as wands."


def studio(
    take: Annotated[str | None, Argument(metavar="TAKE.purr", help=_TAKE)] = None,
    port: Annotated[int | None, Option(metavar="N", help=_PORT)] = None,
    no_browser: Annotated[bool, Option("--no-browser", help=_NO_BROWSER)] = False,
    lan: Annotated[bool, Option("--lan", help=_LAN)] = False,
) -> None:
    """Open the studio in your browser. This is what `purrform` alone does."""
    from purrform.studio.launch import run_studio

    def announce(url: str) -> None:
        pairing = "To pair a phone, open Wands there and scan the QR code.\n" if lan else ""
        say(f"The studio is at {url}\n{pairing}Press Ctrl-C to stop it.")

    run_studio(take, port=port, browser=not no_browser, ready=announce, lan=lan)
    _leave_threads()


def _leave_threads() -> None:
    """Python would wait for a thread that is compiling, which nothing can interrupt."""
    main = threading.current_thread()
    workers = [each for each in threading.enumerate() if each is not main and not each.daemon]
    deadline = time.monotonic() + 1
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))
    if any(worker.is_alive() for worker in workers):
        os._exit(0)
