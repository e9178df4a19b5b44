"""Write a file whole or not at all, and let one editor change it at a time."""

import os
import secrets
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from purrform.errors import PurrformError
from purrform.files.guard import refuse_input


def check_writable(path: Path) -> None:
    """Fail now, rather than after the work, if `path` cannot be written."""
    with _draft(path):
        pass


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary file with the same suffix, which becomes `path` if the block succeeds.

    It is on the disk before it takes the name, so not even a power cut leaves half a file.
    """
    with _draft(path) as (draft, target):
        inherit_access(target, draft)
        yield draft
        flush(draft)
        draft.replace(target)
        with suppress(OSError):  # Windows and some network drives cannot flush a folder
            folder = os.open(target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


@contextmanager
def editing(path: Path) -> Iterator[Callable[[], None]]:
    """Make other editors of a file wait. Yields a check to call just before replacing it.

    The check catches programs that take no lock, and drives that have none.
    """
    with _lock(path):
        before = version_of(path)

        def check_unchanged() -> None:
            if version_of(path) != before:
                raise PurrformError(
                    f"Something else changed {path} meanwhile, so it was left alone. Try again."
                )

        yield check_unchanged


@contextmanager
def _lock(path: Path) -> Iterator[None]:
    """Lock a hidden file beside `path`, where other users of the folder meet it, then remove it."""
    from filelock import FileLock  # it imports asyncio, which most commands do not need

    target = Path(os.path.realpath(path))
    key = zlib.crc32(os.fsencode(target.name.casefold()))  # the name itself may be too long
    lock = target.with_name(f".purrform-{key:08x}.lock")

    def remove() -> None:
        with suppress(OSError):
            lock.unlink()

    with ExitStack() as held:
        # If it cannot be locked, whoever goes on to read or write the file says what is wrong.
        with suppress(PurrformError, OSError, NotImplementedError):
            check_writable(path)
            if sys.platform == "win32":  # there, a file cannot be removed while anyone has it open
                held.callback(remove)
            held.enter_context(FileLock(lock, mode=0o666))
            if sys.platform != "win32":  # still locked, so that a waiter starts on a new file
                held.callback(remove)
        yield


def flush(path: Path) -> None:
    """Wait until a file is on the disk."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def reporting(output: Path) -> Iterator[None]:
    """Turn the system's errors into ours."""
    try:
        yield
    except OSError as error:
        raise PurrformError(
            f"Cannot write {output}: {error.strerror or error}. Choose another place."
        ) from error


def version_of(path: Path) -> tuple[int, ...]:
    """What changes when a file is written or replaced. It is empty if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns


def inherit_access(old: Path, new: Path) -> None:
    with suppress(OSError):  # there may be no old file, or no permissions on this drive
        status = old.stat()
        new.chmod(stat.S_IMODE(status.st_mode) | stat.S_IWUSR)
        if sys.platform != "win32":
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)  # only root may


@contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))  # write through a symbolic link, not over it
    draft = target.with_name(f".purrform-{secrets.token_hex(6)}{path.suffix.lower()}")
    refuse_input(path)
    with reporting(path):
        if not target.parent.is_dir():
            raise PurrformError(
                f"Cannot write {path}: there is no folder {path.parent}. Create it first."
            )
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            kind = "read-only" if target.is_file() else "not an ordinary file"
            raise PurrformError(f"Cannot write {path}: it is {kind}. Choose another name.")
        try:
            draft.touch(exist_ok=False)
            yield draft, target
        finally:
            if draft.exists():
                draft.unlink()


def make_folder(folder: Path, remedy: str = "Choose another place.", shown: str = "") -> None:
    """Make a folder and its parents if they are missing. `shown` is how an error names it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PurrformError(
            f"Cannot make the folder {shown or folder}: {error.strerror}. {remedy}"
        ) from error
