"""Tell the pages how far the rigging of a mesh has got, from the thread that does it."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from purrform.studio.broadcast import Broadcast
from purrform.studio.messages.animals import Rigging

# Shares of the whole wait: reading comes first, and fitting the rig and planning the take last.
_BEFORE, _RIGGING = 0.1, 0.6


@contextmanager
def reported(broadcast: Broadcast, step: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function for the loader to call with the work done and the work in all."""
    loop = asyncio.get_running_loop()

    def report(done: int, total: int) -> None:
        words = step if done < total else "Teaching it to walk"
        message = Rigging(step=words, share=_BEFORE + _RIGGING * done / total)
        loop.call_soon_threadsafe(broadcast.publish, message)

    try:
        yield report
    finally:
        broadcast.withdraw(Rigging)
