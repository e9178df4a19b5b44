"""Autosaves on disk. Each is a folder, locked by the studio that is working on it.

The system frees a lock when its holder dies, however it dies. So a folder that can be locked is
work left behind, and no process id is needed.
"""

import os
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from purrform.errors import PurrformError
from purrform.files.atomic import replacing
from purrform.layers.clips import Clip
from purrform.studio.files.documents import Document
from purrform.studio.files.places import autosave_folder
from purrform.studio.messages.files import Card
from purrform.take.document import Take
from purrform.take.purr.archive import open_archive, write_archive
from purrform.take.purr.packing import pack
from purrform.take.purr.saving import load

_PREFIX, _TAKE, _LABEL, _LATER = "unsaved-", "take.purr", "autosave.json", "later"
_SETTLING = 60  # seconds for which a folder with no take may be one that is being made


class _Label(BaseModel, allow_inf_nan=False):
    """Kept inside the take's zip, so that the two are replaced as one."""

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

    @staticmethod
    def new() -> "Slot":
        folder = autosave_folder() / f"{_PREFIX}{secrets.token_hex(8)}"
        folder.mkdir(mode=0o700, parents=True)
        return Slot(folder)

    def write(self, take: Take, document: Document, duration: float, given: Take) -> None:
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
        with replacing(self.folder / _TAKE) as draft:
            write_archive(draft, pack(take) | {_LABEL: label.model_dump_json().encode()})
        (self.folder / _LATER).unlink(missing_ok=True)

    def read(self) -> tuple[Take, Document]:
        take, label = load(self.folder / _TAKE), _label(self.folder)
        if label is None:
            return take, Document()
        path = Path(os.fsdecode(unquote_to_bytes(label.path))) if label.path else None
        return take, Document(label.name, path, label.digest)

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
        return replace(take, paths=paths, actions=(), layers=layers)

    def release(self) -> None:
        self._lock.release()

    def delete(self) -> None:
        with suppress(OSError):
            (self.folder / _TAKE).unlink()
        self.release()  # Windows cannot remove a file that is open
        shutil.rmtree(self.folder, ignore_errors=True)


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


def _folders() -> list[Path]:
    try:
        return [each for each in autosave_folder().iterdir() if each.name.startswith(_PREFIX)]
    except OSError:
        return []


def _label(folder: Path) -> _Label | None:
    try:
        with open_archive(folder / _TAKE) as archive:
            return _Label.model_validate_json(archive.read(_LABEL, 100_000))
    except (PurrformError, ValidationError):
        return None
