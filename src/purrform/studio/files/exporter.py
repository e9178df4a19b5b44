"""One export at a time, written by another process so that posing is not held up."""

import asyncio
import json
import logging
import shutil
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from purrform.errors import PurrformError
from purrform.studio.animals.state import name_of
from purrform.studio.files import export_worker
from purrform.studio.files.places import download_name
from purrform.studio.messages.base import remedies_for
from purrform.studio.messages.files import ExportOrder, ExportStatus
from purrform.studio.session import Session
from purrform.take.document import Take
from purrform.take.purr.file import save

_BLOCK = 1 << 20


class Result:
    """A finished file. It has no name on the disk, so it cannot outlive the studio."""

    def __init__(self, path: Path) -> None:
        self._file, self._lock = TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)  # once the last download lets go of it
        with path.open("rb") as source:
            shutil.copyfileobj(source, self._file)
        self.size = self._file.tell()

    def blocks(self) -> Iterator[bytes]:
        for start in range(0, self.size, _BLOCK):
            with self._lock:
                self._file.seek(start)
                block = self._file.read(_BLOCK)
            yield block


class Exporter:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._status: ExportStatus | None = None
        self._result: Result | None = None
        self._task: asyncio.Task[None] | None = None
        self._cancelled = asyncio.Event()

    def start(self, order: ExportOrder, name: str | None) -> None:
        """Export the take as it is now, whatever is done to it meanwhile."""
        if self._status and self._status.phase == "working":
            raise PurrformError(f"{self._status.file} is being exported. Wait, or cancel it.")
        if not self._session.now.duration and order.format != "clips":
            raise PurrformError("There is nothing to export yet. Draw a path on the floor first.")
        name, suffix = name or "Untitled", order.suffix
        if order.format == "clips":
            name = name_of(self._session.now.take.rig)
        if order.is_zipped:
            words = " in place" * order.in_place + " fbx" * (order.model == "fbx")
            suffix = f" {order.format}{words * order.is_for_games}{suffix}"
        file = download_name(name, suffix)
        self._status = ExportStatus(ticket=order.ticket, file=file)
        self._result, self._cancelled = None, asyncio.Event()
        self._tell()
        self._task = asyncio.create_task(self._run(order, self._session.snapshot()))

    async def cancel(self, ticket: str | None = None) -> None:
        """Returns once the process has ended and its files are gone."""
        if self._task and self._status and ticket in (None, self._status.ticket):
            self._cancelled.set()
            await asyncio.shield(self._task)

    def result(self, ticket: str) -> tuple[str, Result]:
        if not (self._status and self._result and self._status.ticket == ticket):
            raise PurrformError("That export is no longer here. Export the take again.")
        return self._status.file, self._result

    def _tell(self, **news: Any) -> None:
        assert self._status
        self._status = self._status.model_copy(update=news)
        self._session.broadcast.publish(self._status)

    async def _run(self, order: ExportOrder, snapshot: Callable[[], Take]) -> None:
        assert self._status
        output = Path(f"take{order.suffix}")
        ending: dict[str, Any] = {"phase": "done", "notes": []}
        try:
            with TemporaryDirectory(prefix="purrform-", ignore_cleanup_errors=True) as folder:
                output = folder / output
                await asyncio.to_thread(lambda: save(snapshot(), output.with_suffix(".purr")))
                if order.format == "purr":
                    self._result = await asyncio.to_thread(Result, output)
                else:
                    ending = await self._supervise(order, output)
        except (PurrformError, OSError) as error:
            ending = {"phase": "failed", "notes": [str(error)]}
        notes = [note.replace(str(output), self._status.file) for note in ending["notes"]]
        self._tell(phase=ending["phase"], notes=notes, remedies=remedies_for(notes))

    async def _supervise(self, order: ExportOrder, output: Path) -> dict[str, Any]:
        assert self._status
        # Windows only. Elsewhere the process lowers its own priority.
        priority = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", export_worker.__name__),
            *(output.parent, order.model_dump_json(), self._status.file),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            creationflags=priority,
        )
        assert process.stdout
        listening = asyncio.create_task(self._listen(process.stdout))
        waiting = asyncio.create_task(self._cancelled.wait())
        try:
            await asyncio.wait([listening, waiting], return_when=asyncio.FIRST_COMPLETED)
            if self._cancelled.is_set():
                return {"phase": "cancelled", "notes": []}
            ending = listening.result()
            if ending["phase"] == "done":
                self._result = await asyncio.to_thread(Result, output)
            return ending
        finally:
            listening.cancel()
            waiting.cancel()
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def _listen(self, lines: asyncio.StreamReader) -> dict[str, Any]:
        """Pass progress on, and return the last word."""
        chatter = []
        async for raw in lines:
            line = raw.decode(errors="replace").rstrip()
            if line.startswith(export_worker.NEWS):
                news: dict[str, Any] = json.loads(line.removeprefix(export_worker.NEWS))
                if "phase" in news:
                    return news
                self._tell(**news)
            elif line:
                chatter.append(line)
        logging.getLogger(__name__).error("An export stopped.\n%s", "\n".join(chatter))
        cause = chatter[-1] if chatter else "the system ended it, perhaps for want of memory"
        return {"phase": "failed", "notes": [f"The export stopped: {cause}. Try a smaller one."]}
