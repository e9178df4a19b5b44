"""Read a user's text file, in whichever likely encoding it was saved."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from purrform.errors import PurrformError, cannot_read
from purrform.files.guard import note_input

MAX_BYTES = 200_000_000
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BINARY = re.compile(r"(?:[^\x01-\x08]{0,200}[\x01-\x08]){4}")  # control codes near the start


class Text(NamedTuple):
    content: str  # with its own line endings
    encoding: str
    has_mark: bool  # a byte-order mark


def read_text(path: Path, role: str, form: str = "CSV", limit: int = MAX_BYTES) -> Text:
    """Read and decode a file. For errors, `role` says what it holds and `form` how to save it."""
    return decode(read_bytes(path, role, limit), str(path), f"Save {role} as {form}.")


def decode(raw: bytes, name: str, remedy: str) -> Text:
    if raw.startswith(_WORKBOOKS):
        raise PurrformError(f"{name} is a workbook or an archive, not text. {remedy}")
    # Tables are mostly digits and punctuation, which the usual threshold takes for noise.
    match = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None or _BINARY.match(str(match)):
        raise PurrformError(f"{name} is not a text file. {remedy}")
    return Text(str(match), match.encoding, match.bom)


def decode_loosely(raw: bytes) -> str:
    """A model's text. Its few names are too little to guess from, and must match across files."""
    try:
        return raw.decode("utf-16" if raw.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("latin-1")


def read_bytes(path: Path, role: str, limit: int = MAX_BYTES) -> bytes:
    note_input(path, role)
    try:
        if path.stat().st_size <= limit:
            with path.open("rb") as file:
                raw = file.read(limit + 1)  # a pipe has no size to check beforehand
            if len(raw) <= limit:
                return raw
    except OSError as error:
        raise cannot_read(path, error) from error
    raise PurrformError(
        f"{path} is over the limit of {limit / 1e6:,.0f} MB for {role}. Split it, or keep less."
    )
