"""Open a text file in whatever encoding it was saved."""

import codecs
import io
import re
from pathlib import Path

from purrform.errors import PurrformError

MAX_BYTES = 200_000_000
_SNIFFED = 65536  # bytes
_MARKS = {  # UTF-32's marks come first, because one of them starts with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def open_text(
    path: Path, subject: str = "curve", wanted: str = "a CSV, TUM or EuRoC curve", form: str = "CSV"
) -> io.TextIOWrapper:
    """The file's lines, with any line ending. It is held in memory, so it needs no closing.

    `subject`, `wanted` and `form` say, in messages, what the file should have been.
    """
    raw = _read(path, subject)
    encoding = guess_encoding(raw[:_SNIFFED])
    head = raw[:_SNIFFED].decode(encoding, "replace").rstrip("\0")
    if raw.startswith(_WORKBOOKS):
        raise PurrformError(
            f"{path} is a workbook or an archive, not text. Save the {subject} as {form}."
        )
    if len(_CONTROL.findall(head)) > 0.01 * len(head):
        raise PurrformError(f"{path} is not a text file. Give {wanted}.")
    return io.TextIOWrapper(io.BytesIO(raw), encoding, errors="replace")


def _read(path: Path, subject: str) -> bytes:
    try:
        if path.stat().st_size <= MAX_BYTES:
            with path.open("rb") as file:
                raw = file.read(MAX_BYTES + 1)  # a pipe has no size to check beforehand
            if len(raw) <= MAX_BYTES:
                return raw
    except OSError as error:
        raise PurrformError(
            f"Cannot read {path}: {error.strerror}. Check the name and the folder."
        ) from error
    raise PurrformError(
        f"{path} is over the limit of {MAX_BYTES // 10**6} MB for a {subject} file. "
        "Split it, or keep fewer rows."
    )


def guess_encoding(head: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    # UTF-16 without a mark shows as a zero beside each ASCII character.
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > 0.3 * len(head) and min(even, odd) < 0.05 * len(head):
        return "utf-16-be" if even > odd else "utf-16-le"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"
