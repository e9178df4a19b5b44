"""Open the animal in the studio, which runs on until it is stopped or Blender closes."""

import itertools
import re
import tempfile
from pathlib import Path
from typing import ClassVar

import bpy

from .actions import MODES
from .animal import file_name
from .animating import Order, prepare, saved_take
from .command import Command, known, notes_in, run
from .steps import Progress, Steps, until_mode

_PATIENCE = 3.0  # seconds that a studio is given to autosave and stop


class Studio:
    """The one studio that this Blender has started."""

    command: ClassVar[Command | None] = None
    folder: ClassVar[tempfile.TemporaryDirectory[str] | None] = None
    take: ClassVar[Path | None] = None
    url: ClassVar[str] = ""

    @classmethod
    def is_running(cls) -> bool:
        return cls.command is not None and cls.command.process.poll() is None

    @classmethod
    def start(cls, take: Path, browser: bool) -> Steps[None]:
        yield from cls.stopping()
        cls.folder, cls.take = tempfile.TemporaryDirectory(prefix="purrform-"), take
        try:
            words = ["studio", str(take), *([] if browser else ["--no-browser"])]
            cls.command = command = Command(words, Path(cls.folder.name))
            while not (found := re.search(r"(http://\S+)\n", command.said())):
                if not cls.is_running():
                    raise command.failure()
                yield Progress("Starting the studio", is_waiting=True)
        except BaseException:  # being cancelled is one
            cls.stop()
            raise
        cls.url = found[1]

    @classmethod
    def stopping(cls) -> Steps[None]:
        if cls.command:
            cls.command.process.terminate()
        while cls.is_running():
            yield Progress("Stopping the studio", is_waiting=True)
        cls.stop()

    @classmethod
    def stop(cls) -> None:
        if cls.command:
            cls.command.stop(_PATIENCE)
        if cls.folder:
            cls.folder.cleanup()
        cls.command, cls.folder, cls.take, cls.url = None, None, None, ""


def open_new(folder: Path, browser: bool) -> Steps[list[str]]:
    order = Order.of(bpy.context.scene)
    shot = yield from prepare(order, folder, textured=True)
    said = yield from run(shot.words(folder, "take.purr"), folder, "Making a take")
    take = _keep(folder / "take.purr", Path(known()["takes"]), file_name(order.armature))
    yield from Studio.start(take, browser)
    yield from until_mode(*MODES)
    bpy.context.scene.purrform.take = str(take)
    notes = [note for note in notes_in(said) if order.path or "goes nowhere" not in note]
    return [_outcome(take), *shot.animal.notes, *notes]


def open_saved(browser: bool) -> Steps[list[str]]:
    take = saved_take()
    if not (Studio.is_running() and Studio.take == take):
        yield from Studio.start(take, browser)
    elif browser:
        bpy.ops.wm.url_open(url=Studio.url)
    return [_outcome(take)]


def close() -> Steps[list[str]]:
    yield from Studio.stopping()
    return ["The studio has stopped. It offers any unsaved work when it next starts."]


def _outcome(take: Path) -> str:
    return f'"{take.stem}" is open in the studio. Save it there, then press Bring Take Back.'


def _keep(draft: Path, takes: Path, name: str) -> Path:
    """Copy a take to the user's folder of takes, under a name that no other has."""
    takes.mkdir(parents=True, exist_ok=True)
    paths = (takes / f"{name} {number}.purr" for number in itertools.count(1))
    path = next(each for each in paths if not each.exists())
    with path.open("xb") as file:
        file.write(draft.read_bytes())
    return path
