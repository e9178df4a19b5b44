"""The zip that a .purr is: written the same way every time, and read without trusting it."""

import io
import math
import posixpath
import zipfile
import zlib
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from purrform.errors import PurrformError, require_known

INDEX = "take.json"
LABEL = "autosave.json"  # what the studio adds to an autosave; it goes into no other file
MAX_UNPACKED = 1_000_000_000  # bytes
MAX_INDEX = 50_000_000  # bytes; parsed, JSON takes many times its own size
_MAX_LISTING = 32_000_000  # bytes of the zip's directory, for the same reason
_BLOCK = 1 << 20
_AGAIN = "Copy or download it again."
# What `zipfile` raises for the ways in which a header can be wrong.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError)


class ZipEnd(NamedTuple):
    """The directory that ends a zip, and where it starts."""

    offset: int
    directory: bytes


def end_of(path: Path) -> ZipEnd:
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        return ZipEnd(file.seek(archive.start_dir), file.read())


def write_archive(path: Path, files: Mapping[str, bytes], after: ZipEnd | None = None) -> None:
    """Nothing is compressed or dated, so the bytes depend on no clock, system or zlib.

    With `after`, the zip keeps the files that it had when it ended so, and these follow them.
    """
    if after:
        with path.open("rb+") as file:
            file.truncate(file.seek(after.offset))
            file.write(after.directory)
    with zipfile.ZipFile(path, "a" if after else "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name)
            info.create_system, info.external_attr = 3, 0o100644 << 16
            archive.writestr(info, data)


def free_name(name: str, taken: Container[str]) -> str:
    """The name, or else one like "notes 2.txt"."""
    stem, suffix = posixpath.splitext(name)
    names = chain([name], (f"{stem} {number}{suffix}" for number in count(2)))
    return next(each for each in names if each not in taken)


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        most = f"{limit / 1e9:g} GB" if limit >= 1e9 else f"{limit / 1e6:g} MB"
        raise PurrformError(
            f"{name} is {math.ceil(size / 1e6):,} MB unpacked, over the limit of {most}. "
            "Split the take, or use fewer samples or a smaller model."
        )


class Archive:
    """The zip's files, named from the folder that holds `take.json`, whichever that is."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._zip, self._unpacked = archive, 0
        check_size("The take", sum(info.file_size for info in archive.infolist()), MAX_UNPACKED)
        listed = {
            name: info for info in archive.infolist() if (name := _tidy(info.filename)) is not None
        }
        tops = sorted(
            (name.removesuffix(INDEX) for name in listed if name.rpartition("/")[2] == INDEX),
            key=lambda top: top.count("/"),
        )
        if not tops:
            raise PurrformError(f"This zip holds no {INDEX}, so it is not a Purrform take.")
        if len(tops) > 1 and tops[0].count("/") == tops[1].count("/"):
            raise PurrformError(f"It holds a take in {tops[0]} and one in {tops[1]}. Zip only one.")
        self._files = {
            name.removeprefix(tops[0]): info
            for name, info in listed.items()
            if name.startswith(tops[0])
        }
        for name, info in listed.items():
            if not name.startswith(tops[0]):
                self._files[free_name(name, self._files)] = info

    @property
    def names(self) -> list[str]:
        return list(self._files)

    def read(self, name: str, limit: int = MAX_UNPACKED) -> bytes:
        require_known("file in the zip called", name, self._files)
        info, data = self._files[name], io.BytesIO()
        check_size(name, info.file_size, limit)
        # Other methods unpack without bound, whatever size is asked of them.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise PurrformError(f"{name} is packed in an unusual way. Zip it again with Deflate.")
        if info.flag_bits & 1:
            raise PurrformError(f"{name} is encrypted. Zip it again without a password.")
        try:
            with self._zip.open(info) as file:
                while block := file.read(_BLOCK):
                    self._unpacked += data.write(block)
                    check_size("The take", self._unpacked, MAX_UNPACKED)
        except (*_DAMAGE, OSError) as error:
            raise PurrformError(f"{name} is damaged. {_AGAIN}") from error
        return data.getvalue()


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with _open(path) as file:
        if (size := file.seek(0, io.SEEK_END)) > MAX_UNPACKED + 2 * _MAX_LISTING:  # with headers
            check_size("The take", size, MAX_UNPACKED)
        try:
            archive = zipfile.ZipFile(file)
        except (*_DAMAGE, OSError) as error:
            file.seek(0)
            start = file.read(2)
            if b"PK".startswith(start):
                cause = "cut short or damaged" if start else "empty"
                raise PurrformError(f"The file is {cause}. {_AGAIN}") from error
            raise PurrformError(
                "This is not a Purrform take, which is a zip. "
                "Make one with `purrform animate CURVE -o TAKE.purr`."
            ) from error
        with archive:
            yield Archive(archive)


def holds_take(path: Path) -> bool:
    """Whether a file of any name is a zip with a take in it."""
    try:
        with open_archive(path):
            return True
    except PurrformError:
        return False


class _BoundedReader(io.BufferedReader):
    """Refuses a huge read, which `zipfile` makes only for a huge directory."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _MAX_LISTING:
            raise PurrformError("The zip lists far more files than a take has.")
        return super().read(size)


def _open(path: Path) -> _BoundedReader:
    try:
        if path.is_dir():
            raise PurrformError("This is a folder. If it is an unzipped take, zip it again.")
        if path.exists() and not path.is_file():
            raise PurrformError("This is not an ordinary file. Name a .purr.")
        return _BoundedReader(io.FileIO(path))
    except OSError as error:
        raise PurrformError(
            f"Cannot read it: {error.strerror}. Check the name and the folder."
        ) from error


def _tidy(name: str) -> str | None:
    """A file's name with plain slashes; None for a folder, or for a file manager's litter."""
    *folders, last = name.replace("\\", "/").split("/")
    litter = last in ("", ".DS_Store", "Thumbs.db", "desktop.ini") or last.startswith("._")
    if litter or "__MACOSX" in folders:
        return None
    return "/".join(part for part in (*folders, last) if part not in ("", "."))
