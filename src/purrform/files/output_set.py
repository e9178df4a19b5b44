"""Replace a set of files whole or not at all, and only those that nobody else has changed.

The new files are staged in a hidden folder, with a journal of their names. The old ones are moved
into it as the new ones take their places, and deleting the journal commits the set. A journal that
is left behind, by an error or by a killed process, is rolled back.
"""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from purrform.errors import PurrformError, listed
from purrform.files.atomic import flush, inherit_access, reporting
from purrform.files.guard import refuse_input

_STAGING = ".purrform-set-"
_LOCK, _JOURNAL, _NEW, _OLD = "lock", "journal", "new", "old"
_NAMED = 6  # files in one message


def digest(content: bytes) -> str:
    """A short hash. Line endings do not count, since Git may change them."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def refuse_replacing(
    folder: Path, names: Iterable[str], ours: Collection[str], is_unchanged: Callable[[str], bool]
) -> None:
    """Refuse if any of `names` in the folder is an input, not `ours`, or changed since."""
    present = [name for name in sorted(names) if os.path.lexists(folder / name)]
    for name in present:
        refuse_input(folder / name)
    if foreign := [name for name in present if name not in ours]:
        raise PurrformError(
            f"Nothing was written: {_listed(folder, foreign)}, which Purrform did not write, would "
            "be lost. Give the output another name, or move that away."
        )
    if changed := [name for name in present if not is_unchanged(name)]:
        raise PurrformError(
            f"Nothing was written: the changes made to {_listed(folder, changed)} since Purrform "
            "wrote there would be lost. Give the output another name, or move that away."
        )


def check_folder_writable(folder: Path) -> None:
    """Fail now, rather than after the work, if a set cannot be written there."""
    with reporting(folder), _staging(_nearest(folder)):
        pass


def replace_set(folder: Path, files: Mapping[str, bytes], stale: Collection[str] = ()) -> None:
    """Write `files` and delete the `stale` ones, by names below a folder that need not exist."""
    with reporting(folder):
        home = _nearest(folder)
        below = _real(folder).relative_to(home)
        with _staging(home) as staging:
            for name, content in files.items():
                draft = staging / _NEW / below / name
                draft.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(content)
                inherit_access(folder / name, draft)
                flush(draft)
            if below.parts:  # a new folder appears in one rename
                (staging / _NEW / below.parts[0]).rename(home / below.parts[0])
            else:
                journal = dict.fromkeys(stale, "") | {n: digest(c) for n, c in files.items()}
                _swap(staging, journal)


def recover(folder: Path) -> None:
    """Put back the old files of any set whose writer died. Call it before reading a set."""
    for staging in folder.glob(f"{_STAGING}*"):
        with suppress(OSError):  # among them Timeout, if its writer is alive
            if (staging / _NEW).exists() and not staging.is_symlink():
                with FileLock(staging / _LOCK, timeout=0):
                    # The folder may come from anyone, so nothing outside it is touched.
                    entries, home = _journal(staging).items(), _real(folder)
                    inside = {n: d for n, d in entries if _real(home / n).is_relative_to(home)}
                    _roll_back(staging, inside)
                shutil.rmtree(staging)


def _swap(staging: Path, journal: Mapping[str, str]) -> None:
    """Move the new files into place. `journal` has their digests, and "" for files to delete."""
    folder, draft = staging.parent, staging / f"{_JOURNAL}.draft"
    draft.write_text(json.dumps(journal), "ascii")
    flush(draft)
    draft.rename(staging / _JOURNAL)
    # Each writer looks after announcing itself, so of two at once, at least one gives way.
    for other in folder.glob(f"{_STAGING}*"):
        if other != staging and _journal(other).keys() & journal.keys():
            raise OSError(0, "another command is writing the same files")
    for name, new_digest in journal.items():
        path, old = _real(folder / name), staging / _OLD / name
        if path.is_dir():
            raise IsADirectoryError(0, f"{name} in it is a folder")
        if os.path.lexists(path):
            old.parent.mkdir(parents=True, exist_ok=True)
            path.replace(old)
        if new_digest:
            path.parent.mkdir(exist_ok=True)
            (staging / _NEW / name).replace(path)
    (staging / _JOURNAL).unlink()


def _roll_back(staging: Path, journal: Mapping[str, str]) -> None:
    """Undo a swap, but keep files that were changed since. It is safe to interrupt and repeat."""
    for name, new_digest in journal.items():
        path = _real(staging.parent / name)
        old, new = staging / _OLD / name, staging / _NEW / name
        if not new.exists() and path.is_file() and digest(path.read_bytes()) == new_digest:
            path.replace(new)
        if os.path.lexists(old) and not os.path.lexists(path):
            old.replace(path)
    (staging / _JOURNAL).unlink(missing_ok=True)


def _journal(staging: Path) -> dict[str, str]:
    try:
        entries = dict(json.loads((staging / _JOURNAL).read_bytes()))
        return {n: d for n, d in entries.items() if not (Path(n).anchor or ".." in Path(n).parts)}
    except (FileNotFoundError, ValueError, TypeError):
        return {}


@contextmanager
def _staging(home: Path) -> Iterator[Path]:
    """A hidden folder for the new files. Its lock tells `recover` that the writer is alive."""
    staging = home / f"{_STAGING}{secrets.token_hex(6)}"
    staging.mkdir()
    try:
        with FileLock(staging / _LOCK):
            (staging / _NEW).mkdir()
            try:
                yield staging
            finally:
                _roll_back(staging, _journal(staging))
    finally:
        if not (staging / _JOURNAL).exists():  # or else it still holds old files
            shutil.rmtree(staging, ignore_errors=True)


def _nearest(folder: Path) -> Path:
    """The folder, or the closest one above it that exists."""
    folder = _real(folder)
    found = next(each for each in (folder, *folder.parents) if each.exists())
    if not found.is_dir():
        raise NotADirectoryError(0, f"{found.name} is a file, not a folder")
    return found


def _real(path: Path) -> Path:
    """The path without symbolic links, so that a file is written through a link and not over it."""
    return Path(os.path.realpath(path))


def _listed(folder: Path, names: list[str]) -> str:
    return listed([folder / name for name in names], _NAMED)
