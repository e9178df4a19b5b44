"""The process that writes one export. Its arguments are FOLDER, ORDER and NAME.

It reads FOLDER/take.purr, writes beside it, and prints its news as lines of JSON. Its standard
input closes when the studio dies, and it then clears up and ends too.
"""

import json
import os
import shutil
import signal
import sys
import threading
import time
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO

from purrform.errors import PurrformError
from purrform.export.game_clips.take_loop import TakeLoop
from purrform.export.game_clips.writer import write_clips, write_loop
from purrform.export.writer import write
from purrform.runtime.threads import detach_stdin
from purrform.studio.messages.files import ExportOrder
from purrform.studio.planned_take import PlannedTake, plan_take, playable
from purrform.take.purr.file import load

NEWS = "purrform: "  # marks its lines among whatever a graphics driver prints
_EVERY = 0.2  # seconds between reports
_NICENESS = 10


def main(folder: Path, order_json: str, name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the studio, which ends this
    watcher = threading.Thread(target=_end_with_studio, args=(detach_stdin(), folder), daemon=True)
    watcher.start()
    try:
        try:
            _say(phase="done", notes=_write(folder, order_json, name))
        except PurrformError as error:
            _say(phase="failed", notes=[str(error)])
    except BrokenPipeError:
        pass
    watcher.join()  # the folder is this process's to remove until the studio has what it wants


def bundle(
    planned: PlannedTake,
    order: ExportOrder,
    output: Path,
    stem: str,
    progress: Callable[[int, int], None],
) -> list[str]:
    """Write the zip, whose files are named after `stem`. Gives notes."""
    folder, in_place, fps = output.parent / "bundle", order.in_place, order.fps
    folder.mkdir()
    model = folder / f"{stem}.glb"
    if order.format == "clips":
        notes = write_clips(planned.take.rig, model, in_place=in_place, fps=fps, progress=progress)
    else:
        loop = TakeLoop(playable(planned.take), *(order.span or (0.0, planned.duration)))
        notes = write_loop(loop, model, in_place=in_place, fps=fps, progress=progress)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in (model, model.with_suffix(".json")):
            archive.write(path, path.name)
    return [note.replace(str(model), model.name) for note in _of_the_export(notes, planned)]


def _end_with_studio(studio: BinaryIO, folder: Path) -> None:
    studio.read(1)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _say(**news: object) -> None:
    os.write(1, f"\n{NEWS}{json.dumps(news)}\n".encode())


def _write(folder: Path, order_json: str, name: str) -> list[str]:
    order = ExportOrder.model_validate_json(order_json)
    planned = plan_take(load(folder / "take.purr"))
    planned.plan.pose(0.0)
    # Starting up takes one core for a moment. Drawing and encoding would take them all.
    if sys.platform != "win32":
        os.nice(_NICENESS)
    output = folder / f"take.{order.format}"
    if order.format in ("clips", "loop"):
        return bundle(planned, order, output, Path(name).stem, _Meter())
    notes = write(planned.plan, output, fps=order.fps, size=order.size, progress=_Meter())
    return _of_the_export(notes, planned)


def _of_the_export(notes: Iterable[str], planned: PlannedTake) -> list[str]:
    """The Animal tool already shows the notes on the rig."""
    return [note for note in notes if note not in planned.take.rig.notes]


class _Meter:
    """Reports progress, and the time left at the pace so far."""

    def __init__(self) -> None:
        self._first: tuple[float, int] | None = None
        self._told = 0.0

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        since, before = self._first = self._first or (now, done)
        if now - self._told >= _EVERY:
            self._told = now
            known = done > before and now - since > 1.5
            left = (total - done) * (now - since) / (done - before) if known else None
            _say(progress=done / total, left=left)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
