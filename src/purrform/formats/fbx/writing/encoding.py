"""Stream the records of a binary FBX 7.4 file, and number and connect its objects."""

import re
import struct
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

from numpy.typing import NDArray

from purrform.errors import PurrformError
from purrform.formats.fbx.records import MAGIC, Record

VERSION = 7400
SCENE = 0  # the id of the root, which is no object

# Autodesk's reader silently drops the scene unless these three belong together.
_CREATED = "2026-01-01 00:00:00:000"
_FILE_ID = bytes.fromhex("28b32aebb725cdc3bec9b221a723f4f9")
_FOOTER_CODE = bytes.fromhex("fabcab09d0c8d567b176fa821ffd2b7c")

_LAST_BYTES = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_HEAD = struct.Struct("<IIIB")  # where a record ends, its values, their bytes, its name's length
_CLOSING = bytes(_HEAD.size)
_MAX_BYTES = 2**32 - 1
_FIRST_ID = 1_000_000
_WORTH_DEFLATING = 256  # bytes
_ARRAY_CODES = {"i4": b"i", "i8": b"l", "f4": b"f", "f8": b"d"}
_UNSTORABLE = re.compile("[\0\1\ud800-\udfff]")  # the first two end a name
# The kinds of object. Autodesk's reader needs each to be counted ahead of the objects.
_KINDS = (
    *("GlobalSettings", "Model", "NodeAttribute", "Geometry", "Material", "Texture", "Video"),
    *("Deformer", "Pose", "AnimationStack", "AnimationLayer", "AnimationCurveNode"),
    "AnimationCurve",
)


class Packed(NamedTuple):
    """A value that is already encoded."""

    data: bytes


def record(name: str, *contents: Any) -> Record:
    """Records among the contents become its children, and the rest its values."""
    made = Record(name)
    for each in contents:
        (made.children if isinstance(each, Record) else made.values).append(each)
    return made


def fields(**values: Any) -> list[Record]:
    """Records of one value each."""
    return [Record(name, [value]) for name, value in values.items()]


def properties(*rows: tuple[Any, ...]) -> Record:
    """Each row is a property's name, type, subtype and flags, and then its values."""
    return Record("Properties70", [], [Record("P", list(row)) for row in rows])


def long(number: int) -> Packed:
    return Packed(struct.pack("<cq", b"L", number))


def packed(values: NDArray[Any]) -> Packed:
    """An array. Keys, which are the only single-precision ones, would hardly shrink."""
    kind = values.dtype.str[1:]
    data = values.astype(f"<{kind}", copy=False).tobytes()
    if deflates := len(data) > _WORTH_DEFLATING and kind != "f4":
        data = zlib.compress(data, 1)
    return Packed(struct.pack("<cIII", _ARRAY_CODES[kind], values.size, deflates, len(data)) + data)


def storable(name: object) -> str:
    """A name as the file can hold it. Readers take what precedes "::" for a class."""
    return re.sub(":(?=:)|^:", "_", _UNSTORABLE.sub("_", "" if name is None else str(name)))


class Output:
    """A file that is being written. No object is kept, so memory does not grow with the keys."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._at = file, 0
        self._counts = Counter({"GlobalSettings": 1})
        self._connections: list[tuple[int, int, str]] = []
        self._next_id = _FIRST_ID
        self._put(MAGIC + b"  \0\x1a\0" + struct.pack("<I", VERSION))
        stamp = fields(Version=1000, Year=2026, Month=1, Day=1, Hour=0, Minute=0, Second=0)
        self.write(
            record(
                "FBXHeaderExtension",
                *fields(FBXHeaderVersion=1003, FBXVersion=VERSION, EncryptionType=0),
                record("CreationTimeStamp", *stamp, *fields(Millisecond=0)),
                *fields(Creator="Purrform"),
            ),
            *fields(FileId=_FILE_ID, CreationTime=_CREATED, Creator="Purrform"),
        )

    def write(self, *records: Record) -> None:
        for each in records:
            pieces: list[bytes] = []
            _encode(each, self._at, pieces)
            self._put(b"".join(pieces))

    @contextmanager
    def objects(self) -> Iterator[None]:
        """Objects are added inside this block. Their counts and connections go around them."""
        start = self._at
        self.write(self._definitions())
        with self._section("Objects"):
            yield
        with self._back_at(start):
            self.write(self._definitions())
        with self._section("Connections"):
            for source, target, driven in self._connections:
                ends = [long(source), long(target)]
                self.write(Record("C", ["OP", *ends, driven] if driven else ["OO", *ends]))

    def add(self, kind: str, name: str, subtype: str, *contents: Record, label: str = "") -> int:
        """Write an object, and return its id. `label` is its class, where that is not its kind."""
        self._next_id += 1
        self._counts[kind] += 1
        values = [long(self._next_id), f"{storable(name)}\0\1{label or kind}", subtype]
        self.write(Record(kind, values, list(contents)))
        return self._next_id

    def connect(self, source: int, target: int, driven: str = "") -> None:
        self._connections.append((source, target, driven))

    def finish(self) -> None:
        self._put(_CLOSING + _FOOTER_CODE + bytes(4))
        self._put(bytes(16 - self._at % 16) + struct.pack("<I", VERSION) + bytes(120) + _LAST_BYTES)

    def _definitions(self) -> Record:
        kinds = (record("ObjectType", kind, *fields(Count=self._counts[kind])) for kind in _KINDS)
        return record("Definitions", *fields(Version=100, Count=self._counts.total()), *kinds)

    @contextmanager
    def _section(self, name: str) -> Iterator[None]:
        start = self._at
        self._put(_CLOSING + name.encode())
        yield
        self._put(_CLOSING)
        head = _head(self._at, 0, 0, name)
        with self._back_at(start):
            self._put(head)

    @contextmanager
    def _back_at(self, place: int) -> Iterator[None]:
        end, self._at = self._at, self._file.seek(place)
        yield
        self._at = self._file.seek(end)

    def _put(self, data: bytes) -> None:
        self._at += self._file.write(data)


def _encode(entry: Record, at: int, pieces: list[bytes]) -> int:
    """Append the bytes of a record that starts `at` an offset. Returns where it ends."""
    values, slot = b"".join(_encoded(entry.values)), len(pieces)
    pieces += (b"", values)
    at += _HEAD.size + len(entry.name) + len(values)
    for child in entry.children:
        at = _encode(child, at, pieces)
    # Autodesk's reader finds no takes unless even an empty layer is closed.
    if entry.children or not entry.values or entry.name == "AnimationLayer":
        pieces.append(_CLOSING)
        at += len(_CLOSING)
    pieces[slot] = _head(at, len(entry.values), len(values), entry.name)
    return at


def _head(end: int, count: int, size: int, name: str) -> bytes:
    if end > _MAX_BYTES:
        raise PurrformError("The result is over the 4 GB that an FBX can hold. Use fewer keys.")
    return _HEAD.pack(end, count, size, len(name)) + name.encode()


def _encoded(values: Iterable[Any]) -> Iterator[bytes]:
    for value in values:
        if isinstance(value, Packed):
            yield value.data
        elif isinstance(value, str | bytes):
            code, data = (b"S", value.encode()) if isinstance(value, str) else (b"R", value)
            yield struct.pack("<cI", code, len(data)) + data
        elif isinstance(value, bool):
            yield struct.pack("<c?", b"C", value)
        elif isinstance(value, int):
            yield struct.pack("<ci", b"I", value)
        elif isinstance(value, float):
            yield struct.pack("<cd", b"D", value)
        else:
            yield packed(value).data
