"""Parse an FBX file, binary or text, into its tree of records.

Long arrays stay packed until they are asked for, so that their size can be checked first.
"""

import re
import struct
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purrform.files.text import decode_loosely

MAGIC = b"Kaydara FBX Binary"
_HEADER = 27  # bytes before the first record
_WIDE_VERSION = 7500  # from which offsets have 64 bits
_MAX_DEPTH = 200
_MAX_RECORDS = 3_000_000  # a hundred takes of a hundred bones have a third of this
_MAX_VALUES = 30_000_000  # outside arrays
_MAX_ARRAY = 24_000_000  # numbers: a colour at each corner of the most triangles
_MAX_UNPACKED = 1_000_000_000  # bytes of all the arrays that are used

_SCALARS = {
    ord(code): struct.Struct(f"<{form}") for code, form in zip("BZYILFD", "?bhiqfd", strict=True)
}
_ARRAYS = {ord("b"): "u1", ord("c"): "u1", ord("i"): "<i4", ord("l"): "<i8"}
_ARRAYS |= {ord("f"): "<f4", ord("d"): "<f8"}
_ARRAY_HEAD = struct.Struct("<III")

_TOKEN = re.compile(rb'"[^"]*+"|;[^\r\n]*+|[{}]|[A-Za-z_](?<!\w.)\w*+:')
_NOT_A_NUMBER = re.compile(rb"(?i)(?<![^ ,\s])[-+]?(?:1\.#\w+|nan[\w()]*|inf\w*)")
_BETWEEN = b", \t\r\n"
_NUMERALS = b"0123456789+-.eE" + _BETWEEN
_LONG = 200  # bytes of numbers, from which they are parsed as an array


class Damaged(Exception):
    """A fault in the file. The message is a clause that says what is wrong."""


class Excessive(Exception):
    """The file holds more than the reader's limit of what the message names."""


@dataclass(slots=True)
class _Allowance:
    """What is left of the limits, for one file."""

    records: int = _MAX_RECORDS
    values: int = _MAX_VALUES
    unpacked: int = _MAX_UNPACKED

    def spend(self, records: int = 0, values: int = 0, unpacked: int = 0) -> None:
        self.records -= records
        self.values -= values
        self.unpacked -= unpacked
        if self.records < 0 or self.values < 0:
            raise Excessive(f"{_MAX_RECORDS:,} records, or {_MAX_VALUES:,} values in them")
        if self.unpacked < 0:
            raise Excessive(f"{_MAX_UNPACKED // 10**9} GB of arrays")


@dataclass(slots=True)
class _Array:
    data: memoryview
    count: int
    kind: str | None  # a NumPy type, or None for text
    is_deflated: bool
    allowance: _Allowance

    def unpack(self) -> NDArray[Any]:
        if self.count > _MAX_ARRAY:
            raise Excessive(f"{_MAX_ARRAY:,} numbers in one array")
        size = self.count * np.dtype(self.kind).itemsize
        self.allowance.spend(unpacked=size)
        if self.kind is None:
            return np.fromstring(bytes(self.data).strip(_BETWEEN), sep=",")
        data = (
            zlib.decompressobj().decompress(self.data, size + 1) if self.is_deflated else self.data
        )
        if len(data) != size:
            raise Damaged("an array is not as long as it says")
        return np.frombuffer(data, self.kind)


@dataclass(slots=True, eq=False)
class Record:
    name: str
    values: list[Any] = field(default_factory=list)
    children: list["Record"] = field(default_factory=list)

    def all(self, name: str) -> list["Record"]:
        return [child for child in self.children if child.name == name]

    def get(self, name: str) -> "Record":
        """The first child of that name, or else an empty record."""
        for child in self.children:
            if child.name == name:
                return child
        return Record("")

    def text(self, name: str) -> str:
        """A child's first value, if it is text."""
        values = self.get(name).values
        return values[0] if values and isinstance(values[0], str) else ""

    def count(self, name: str) -> int:
        """How many numbers a child holds, without unpacking them."""
        return sum(v.count if isinstance(v, _Array) else 1 for v in self._stored(name))

    def array(self, name: str) -> NDArray[Any]:
        """A child's numbers. Version 6 stores them as single values."""
        values = self._stored(name)
        if values and isinstance(values[0], _Array):
            parts = [v.unpack() if isinstance(v, _Array) else [v] for v in values]
            return np.concatenate(parts)
        return np.array(values, float)

    def _stored(self, name: str) -> list[Any]:
        child = self.get(name)
        return child.get("a").values if child.children else child.values


def parse(raw: bytes) -> tuple[Record, int]:
    """The record that holds all the others, and the file's version, such as 7400."""
    if raw.startswith(MAGIC):
        version = int.from_bytes(raw[_HEADER - 4 : _HEADER], "little")
        return _binary(raw, version), version
    top = _text(raw)
    return top, int(next(iter(top.get("FBXHeaderExtension").get("FBXVersion").values), 0))


def _binary(raw: bytes, version: int) -> Record:
    head = struct.Struct("<QQQB" if version >= _WIDE_VERSION else "<IIIB")
    top, allowance, at = Record(""), _Allowance(), _HEADER
    opened = [(top, len(raw))]  # each with the place where it ends
    while opened:
        parent, limit = opened[-1]
        if at == limit and parent is not top:
            opened.pop()
            continue
        end, count, size, letters = (
            head.unpack_from(raw, at) if at + head.size <= limit else 4 * [-1]
        )
        if end == 0:  # the record that closes a list
            at = opened.pop()[1]
            continue
        start = at + head.size + letters
        if end < 0 or not start + size <= end <= limit:
            raise Damaged("it is cut short" if parent is top else "its records overlap")
        allowance.spend(1, count)
        record = Record(raw[at + head.size : start].decode("latin-1"))
        record.values, at = _binary_values(raw, start, count, allowance)
        if at > start + size:
            raise Damaged("its records overlap")
        parent.children.append(record)
        if (at := start + size) < end:
            opened.append((record, end))
            if len(opened) > _MAX_DEPTH:
                raise Excessive(f"{_MAX_DEPTH} levels of nesting")
    return top


def _binary_values(raw: bytes, at: int, count: int, allowance: _Allowance) -> tuple[list[Any], int]:
    values: list[Any] = []
    for _ in range(count):
        code = raw[at]
        at += 1
        if scalar := _SCALARS.get(code):
            values += scalar.unpack_from(raw, at)
            at += scalar.size
        elif code in b"SR":
            end = at + 4 + int.from_bytes(raw[at : at + 4], "little")
            data, at = raw[at + 4 : end], end
            values.append(decode_loosely(data) if code == ord("S") and len(data) < 4096 else data)
        elif code == ord("C"):  # a flag, or in version 6 a letter among a curve's keys
            values.append(chr(raw[at]) if raw[at] >= ord("A") else raw[at])
            at += 1
        elif kind := _ARRAYS.get(code):
            length, encoding, size = _ARRAY_HEAD.unpack_from(raw, at)
            at += _ARRAY_HEAD.size + size
            values.append(
                _Array(memoryview(raw)[at - size : at], length, kind, bool(encoding), allowance)
            )
        else:
            raise Damaged("a value is of no known type")
    return values, at


def _text(raw: bytes) -> Record:
    top, allowance, at = Record(""), _Allowance(), 0
    opened, record = [top], Record("")
    for found in _TOKEN.finditer(raw):
        if bare := raw[at : found.start()].strip(_BETWEEN):
            record.values += _text_values(bare, memoryview(raw)[at : found.start()], allowance)
        token, at = found[0], found.end()
        allowance.spend(values=1)
        if token.startswith(b'"'):
            text = token[1:-1]
            record.values.append(text if record.name == "Content" else _unescaped(text))
        elif token == b"{":
            opened.append(record)
            if len(opened) > _MAX_DEPTH:
                raise Excessive(f"{_MAX_DEPTH} levels of nesting")
        elif token == b"}":
            if len(opened) == 1:
                raise Damaged("its braces do not match")
            opened.pop()
            record = Record("")
        elif not token.startswith(b";"):
            allowance.spend(records=1)
            opened[-1].children.append(record := Record(token[:-1].decode()))
    if len(opened) > 1 and top.get("FBXHeaderExtension").name:
        raise Damaged("it is cut short")
    return top


def _text_values(bare: bytes, place: memoryview, allowance: _Allowance) -> list[Any]:
    count = bare.count(b",") + 1
    if len(bare) > _LONG and not bare.translate(None, _NUMERALS):
        return [_Array(place, count, None, False, allowance)]
    allowance.spend(values=count)
    return [_word(word) for word in _NOT_A_NUMBER.sub(b"nan", bare).split(b",") if word.strip()]


def _word(word: bytes) -> int | float | str:
    word = word.strip()
    try:
        return int(word) if word.lstrip(b"-").isdigit() else float(word)  # an id needs 64 bits
    except ValueError:
        return word.decode("latin-1")


def _unescaped(text: bytes) -> str:
    return decode_loosely(text).replace("&quot;", '"')
