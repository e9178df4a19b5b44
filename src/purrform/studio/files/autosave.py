"""Autosave the open take, and find the autosaves that earlier runs left behind.

Each is a folder, locked by the studio that is working on it. The system frees a lock when its
holder dies, so a folder that can be locked is work left behind, and no process id is needed.
"""

import asyncio
import os
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from purrform.errors import PurrformError
from purrform.layers.clips import Clip
from purrform.studio.files.documents import TakeFile
from purrform.studio.files.places import autosave_folder, legible, shown
from purrform.studio.files.rewriting import Rewriter
from purrform.studio.messages.files import Card
from purrform.studio.planned_take import PlannedTake
from purrform.studio.session import Session
from purrform.take.document import Take
from purrform.take.purr.archive import open_archive
from purrform.take.purr.file import load
from purrform.take.purr.packing import pack

_PREFIX, _TAKE, _LABEL, _LATER = "unsaved-", "take.purr", "autosave.json", "later"
_SETTLING = 60  # seconds for which a folder with no take may be one that is being made

PERIOD = 0.7  # seconds between looks at the take


class _Label(BaseModel, allow_inf_nan=False):
    """Facts about an autosave. They are in the take's zip, so that both are replaced together."""

    name: str | None
    path: str | None  # escaped as in a URL, since a path need not be Unicode
    digest: str | None
    duration: float
    when: float
    # What came with the take when it was opened, by index. The rest is the user's own work.
    given_paths: list[int] = []
    given_clips: list[tuple[int, int]] = []


class Slot:
    """One autosave, held until it is released or deleted. Raises OSError if another holds it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = FileLock(folder / "lock", thread_local=False)
        self._lock.acquire(blocking=False)
        self._file = Rewriter(folder / _TAKE)

    @staticmethod
    def new() -> "Slot":
        folder = autosave_folder() / f"{_PREFIX}{secrets.token_hex(8)}"
        folder.mkdir(mode=0o700, parents=True)
        return Slot(folder)

    def write(self, take: Take, document: TakeFile, duration: float, given: Take) -> None:
        drawn = {path.recording for path in given.paths}
        acted = {clip.recording for layer in given.layers for clip in layer.clips}
        label = _Label(
            name=document.name,
            path=quote(os.fsencode(document.path)) if document.path else None,
            digest=document.digest,
            duration=duration,
            when=time.time(),
            given_paths=[n for n, path in enumerate(take.paths) if path.recording in drawn],
            given_clips=[
                (n, m)
                for n, layer in enumerate(take.layers)
                for m, clip in enumerate(layer.clips)
                if clip.recording in acted
            ],
        )
        self._file.write(pack(take) | {_LABEL: label.model_dump_json().encode()})
        (self.folder / _LATER).unlink(missing_ok=True)

    def read(self) -> tuple[Take, TakeFile]:
        take, label = load(self.folder / _TAKE), _label(self.folder)
        if label is None:
            return take, TakeFile()
        path = Path(os.fsdecode(unquote_to_bytes(label.path))) if label.path else None
        return take, TakeFile(label.name, path, label.digest)

    def given(self, take: Take) -> Take:
        """The paths and clips of the take that was `read` that are not the user's own work."""
        label = _label(self.folder)
        drawn, acted = (label.given_paths, set(label.given_clips)) if label else ([], set())
        # It is only compared with, never played, so its clips need no place.
        layers = tuple(
            replace(layer, clips=tuple(Clip(clip.recording) for clip in clips))
            for n, layer in enumerate(take.layers)
            if (clips := [clip for m, clip in enumerate(layer.clips) if (n, m) in acted])
        )
        paths = tuple(path for n, path in enumerate(take.paths) if n in drawn)
        return replace(take, paths=paths, actions=(), layers=layers, marks=(), looks=())

    def release(self) -> None:
        with suppress(OSError):
            self._file.tidy()
        self._lock.release()

    def delete(self) -> None:
        with suppress(OSError):
            (self.folder / _TAKE).unlink()
        self.release()  # Windows cannot remove a file that is open
        shutil.rmtree(self.folder, ignore_errors=True)


class Autosave:
    """Keeps one slot up to date with the session. Calls to it must not overlap."""

    def __init__(self, session: Session) -> None:
        self.trouble: str | None = None
        self._session = session
        self._slot: Slot | None = None
        self._written: Take | None = None

    async def update(self, document: TakeFile, saved: Take | None) -> None:
        """Autosave the take unless it is `saved`. It costs nothing if nothing has changed."""
        now = self._session.now
        level = self._slot is None if now.take is saved else now.take is self._written
        if self._session.strokes or not level:
            await asyncio.to_thread(self._update, now, self._session.snapshot(), document, saved)

    def adopt(self, slot: Slot | None) -> None:
        """Drop the present autosave, and carry on in a restored one or none."""
        if self._slot:
            self._slot.delete()
        self._slot, self._written = slot, None

    def leave(self) -> None:
        """Leave the present autosave behind, to be offered back."""
        if self._slot:
            self._slot.release()
        self._slot = self._written = None

    def _update(
        self, now: PlannedTake, snapshot: Callable[[], Take], document: TakeFile, saved: Take | None
    ) -> None:
        take = now.take
        with suppress(PurrformError):  # a stroke that cannot be kept must not cost the rest
            take = snapshot()
        if take is saved:
            self.adopt(None)
        elif take is not self._written:
            # Planning a path that is still being drawn would slow the drawing.
            drawn = take.paths[len(now.take.paths) :]
            duration = now.duration + sum(path.recording.times[-1] for path in drawn)
            self.write(take, document, duration, self._session.given)

    def write(self, take: Take, document: TakeFile, duration: float, given: Take) -> None:
        try:
            if self._slot and not self._slot.folder.is_dir():  # something has tidied it away
                self.leave()
            self._slot = self._slot or Slot.new()
            self._slot.write(take, document, duration, given)
        except (OSError, PurrformError) as error:
            reason = getattr(error.__cause__ or error, "strerror", None) or str(error).rstrip(".")
            self.trouble = self.trouble or legible(
                f"Autosave cannot write in {shown(autosave_folder())}: {reason}. "
                "Save your take yourself until that is mended."
            )
        else:
            self._written, self.trouble = take, None


def claim(key: str) -> Slot:
    for folder in _folders():
        if folder.name == key:
            for _ in range(5):  # another studio may be having a look
                with suppress(OSError):
                    return Slot(folder)
                time.sleep(0.02)
    raise PurrformError("That unsaved work is gone: another studio has restored or discarded it.")


def left_behind() -> list[Card]:
    """Unsaved work that no running studio holds, newest first. Only its owner discards any.

    Those that are `unreadable` are not listed.
    """
    found: list[Card] = []
    for folder in _folders():
        with suppress(OSError):
            if not (folder / _TAKE).exists():
                if time.time() - folder.stat().st_mtime > _SETTLING:
                    Slot(folder).delete()
            elif label := _label(folder):
                Slot(folder).release()  # raises if a running studio holds it
                name = label.name or "Untitled"
                found.append(
                    Card(key=folder.name, name=name, when=label.when, duration=label.duration)
                )
    return sorted(found, key=lambda card: card.when or 0, reverse=True)


def unreadable() -> list[Path]:
    """The files of autosaves that cannot be offered. Their owner may yet mend them."""
    found = []
    for folder in sorted(_folders()):
        with suppress(OSError):
            # Another studio may write or delete the file while its label is being read.
            if (folder / _TAKE).exists() and not _label(folder) and (folder / _TAKE).exists():
                found.append(folder / _TAKE)
    return found


def on_offer() -> Card | None:
    """The newest work left behind that the user has not put off."""
    waiting = (c for c in left_behind() if not (autosave_folder() / c.key / _LATER).exists())
    return next(waiting, None)


def put_off() -> None:
    """Stop offering what is there now. It stays under Open."""
    for card in left_behind():
        with suppress(OSError):
            (autosave_folder() / card.key / _LATER).touch()


def _label(folder: Path) -> _Label | None:
    try:
        with open_archive(folder / _TAKE) as archive:
            return _Label.model_validate_json(archive.read(_LABEL, 100_000))
    except (PurrformError, ValidationError):
        return None


def _folders() -> list[Path]:
    try:
        return [each for each in autosave_folder().iterdir() if each.name.startswith(_PREFIX)]
    except OSError:
        return []
