"""Read a model's file, and the files that it names, from its own folder and below."""

import os
import re
from collections import defaultdict, deque
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from unicodedata import normalize
from urllib.parse import unquote

from purrform.errors import PurrformError, cannot_read
from purrform.files.guard import note_input

MAX_BYTES = 500_000_000  # the model and the files it refers to, together
PICTURE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".tif", ".tiff", ".psd", ".dds", ".gif"),
)
_MOST_LISTED = 50_000  # entries searched for a name, since the folder may be a whole disk
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|[\\/]")  # a URL, a drive, a share or a root


class TooLarge(PurrformError):
    """The model is over a limit. Unlike a missing image, this is always an error."""


def too_large(name: object) -> TooLarge:
    return TooLarge(
        f"{name} is over the limit of {MAX_BYTES // 10**6} MB for a model. "
        "Shrink its textures or its mesh."
    )


def last_name(path: str) -> str:
    """A file's name, from a path on any system."""
    return PurePosixPath(path.replace("\\", "/")).name


class Folder:
    """A model's folder. All that is read from it counts towards one limit on size."""

    def __init__(self, model: Path) -> None:
        self.model = model
        self._home = model.parent.resolve()
        self._bytes = 0

    def read(self, path: Path) -> bytes:
        note_input(path, "the model" if path == self.model else "a part of the model")
        try:
            self._bytes += path.stat().st_size
            if not path.is_file():
                raise PurrformError(f"{path} is not a file. Name the model's own file.")
            if self._bytes > MAX_BYTES:
                raise too_large(self.model)
            return path.read_bytes()
        except OSError as error:
            needed = "" if path == self.model else f", which {self.model.name} needs"
            raise cannot_read(f"{path}{needed}", error) from error

    def fetch(self, uri: str) -> bytes:
        """The file at a relative URI, which the model cannot do without."""
        if (target := self._inside(unquote(uri))) is None:
            raise PurrformError(
                f"{self.model} refers to {uri!r}, which is outside its own folder. "
                "Export the model as one .glb file."
            )
        return self.read(self.find(unquote(uri)) or target)

    def find(self, named: str) -> Path | None:
        """The file that a path means, which may be a path on the artist's machine.

        If it is not at that place, it is looked for by name, in any letter case and any subfolder.
        A picture may also have been saved in another format since.
        """
        if (exact := self._inside(named)) and os.path.isfile(exact):  # noqa: PTH113 (never raises)
            return exact
        wanted = PurePosixPath(_folded(named.replace("\\", "/")))

        def likeness(path: Path) -> int:
            ends = [_folded(part) for part in reversed(path.parts)]
            return len(os.path.commonprefix([ends, [*reversed(wanted.parts)]]))  # noqa: RUF071

        others = PICTURE_SUFFIXES if wanted.suffix in ("", *PICTURE_SUFFIXES) else ()
        for suffix in (wanted.suffix, *others):
            for path in sorted(self._by_name.get(wanted.stem + suffix, []), key=likeness)[::-1]:
                if (found := self._inside(path.as_posix())) and found.is_file():
                    return found
        return None

    def _inside(self, relative: str) -> Path | None:
        """Where a path leads, unless that is out of the folder, by a link or otherwise."""
        if _ELSEWHERE.match(relative):  # before resolving, which would visit a network share
            return None
        with suppress(OSError, ValueError, RuntimeError):
            target = (self._home / relative.replace("\\", "/")).resolve()
            return target if target.is_relative_to(self._home) else None
        return None

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """Relative paths by their folded names, with the deepest first."""
        found: dict[str, list[Path]] = defaultdict(list)
        pending, listed = deque([Path()]), 0
        while pending and listed < _MOST_LISTED:
            folder = pending.popleft()
            with suppress(OSError), os.scandir(self._home / folder) as entries:
                for entry in sorted(entries, key=lambda each: each.name):
                    listed += 1
                    if not entry.is_dir(follow_symlinks=False):
                        found[_folded(entry.name)].append(folder / entry.name)
                    elif not entry.name.startswith("."):
                        pending.append(folder / entry.name)
        return {name: paths[::-1] for name, paths in found.items()}


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()
