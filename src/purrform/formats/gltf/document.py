"""A glTF asset as its raw JSON and one binary buffer, so that what we do not know survives."""

import copy
import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats

Json = dict[str, Any]

VERTEX_DATA, INDEX_DATA = 34962, 34963  # targets of a buffer view
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MAX_UNSTORED = 6_000_000  # elements that an accessor with no bytes behind it may claim

MAX_DEPTH = 200  # objects and lists within one another
_HOLDERS = (dict, list, tuple)


class NodeTrack(NamedTuple):
    """One animated property of one node."""

    node: int
    path: Literal["translation", "rotation", "scale", "weights"]
    values: Floats  # (keys, 3), (keys, 4) xyzw, or each key's weights end to end


class Document:
    """The JSON of a glTF file, and the bytes of its buffer 0.

    The buffer is a list of pieces that are never changed or joined, so copying a document or
    appending an hour of keys to it copies no bytes.
    """

    def __init__(self, json: Json | None = None, name: str = "The model") -> None:
        self.json: Json = {"asset": {"version": "2.0"}} if json is None else json
        self.name = name  # how errors refer to it
        self.size = 0  # bytes in the buffer, a multiple of four
        self._pieces: list[memoryview] = []
        self._starts: list[int] = []

    def copy(self) -> "Document":
        twin = Document(copy.deepcopy(self.json), self.name)
        twin.size, twin._pieces, twin._starts = self.size, [*self._pieces], [*self._starts]
        return twin

    def damaged(self, cause: str) -> PurrformError:
        return PurrformError(
            f"{self.name} is not valid glTF: {cause}. Export it again as glTF 2.0 Binary (.glb)."
        )

    @contextmanager
    def distrusted(self) -> Iterator[None]:
        """Report JSON of the wrong shape, met inside the block, as a fault of the file."""
        try:
            yield
        except KeyError as error:
            raise self.damaged(f"{error} is missing or unknown") from error
        except (TypeError, ValueError, IndexError, AttributeError, OverflowError) as error:
            raise self.damaged(f"a value has the wrong form ({error})") from error

    def item(self, kind: str, index: object) -> Json:
        """An entry of a top-level list such as "nodes"."""
        items = self.json.get(kind, [])
        if type(index) is not int or not 0 <= index < len(items):
            raise self.damaged(f"it refers to {kind}[{index!r}], which does not exist")
        found: Json = items[index]
        return found

    def pieces(self) -> Iterator[memoryview | bytes]:
        """The buffer's bytes in order, padding included."""
        for piece in self._pieces:
            yield piece
            yield bytes(-len(piece) % 4)

    def view(self, index: int) -> memoryview:
        """The bytes of a buffer view."""
        piece, span = self._locate(index)
        return self._pieces[piece][span]

    def overwrite_views(self, contents: Mapping[int, bytes]) -> None:
        """Put shorter contents in some buffer views, so that the old bytes are in no export."""
        copies: dict[int, bytearray] = {}  # since other documents may share the pieces
        for index, data in contents.items():
            piece, span = self._locate(index)
            if piece not in copies:
                copies[piece] = bytearray(self._pieces[piece])
            copies[piece][span] = data.ljust(span.stop - span.start, b"\0")
            self.item("bufferViews", index)["byteLength"] = len(data)
        for piece, changed in copies.items():
            self._pieces[piece] = memoryview(changed)

    def _locate(self, view: int) -> tuple[int, slice]:
        """The piece that holds a buffer view, and its place in that."""
        spec = self.item("bufferViews", view)
        offset, length = spec.get("byteOffset", 0), spec["byteLength"]
        piece = bisect_right(self._starts, offset) - 1
        if piece < 0 or not 0 <= length <= len(self._pieces[piece]) + self._starts[piece] - offset:
            raise self.damaged(f"buffer view {view} runs past the end of its buffer")
        start = offset - self._starts[piece]
        return piece, slice(start, start + length)

    def accessor(self, index: int) -> NDArray[Any]:
        """A new array, (count, width). Normalised integers become floats; matrices are flat."""
        spec = self.item("accessors", index)
        kind = np.dtype(_COMPONENTS[spec["componentType"]])
        shape = (spec["count"], _WIDTHS[spec["type"]])
        if "bufferView" in spec:
            values = self.stored(index)
        elif shape[0] <= _MAX_UNSTORED:
            values = np.zeros(shape, kind)
        else:
            raise self.damaged(f"accessor {index} claims {shape[0]:,} values and stores none")
        if sparse := spec.get("sparse"):
            index_kind = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            places = self._unpack(sparse["indices"], index_kind, (sparse["count"], 1))[:, 0]
            values[places] = self._unpack(sparse["values"], kind, (sparse["count"], shape[1]))
        if spec.get("normalized"):
            values = np.maximum(values / np.iinfo(kind).max, -1.0)
        return values

    def stored(self, index: int) -> NDArray[Any]:
        """An accessor's values in its buffer view: not normalised, and without sparse ones."""
        spec = self.item("accessors", index)
        kind = np.dtype(_COMPONENTS[spec["componentType"]])
        return self._unpack(spec, kind, (spec["count"], _WIDTHS[spec["type"]]))

    def _unpack(self, spec: Json, kind: np.dtype[Any], shape: tuple[int, int]) -> NDArray[Any]:
        data, start = self.view(spec["bufferView"]), spec.get("byteOffset", 0)
        row = kind.itemsize * shape[1]
        stride = self.item("bufferViews", spec["bufferView"]).get("byteStride", row)
        if start < 0 or stride < row or start + stride * (shape[0] - 1) + row > len(data):
            raise self.damaged(f"an accessor does not fit in buffer view {spec['bufferView']}")
        return np.ndarray(shape, kind, data, start, (stride, kind.itemsize)).copy()

    def add(self, kind: str, item: Json) -> int:
        """Append to a top-level list such as "nodes", and return the new index."""
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def add_bytes(self, data: bytes | memoryview) -> int:
        """Append to the buffer, and return the offset. The bytes must not change afterwards."""
        start = self.size
        self._pieces.append(memoryview(data).cast("B"))
        self._starts.append(start)
        self.size += -(-len(self._pieces[-1]) // 4) * 4
        self.json.setdefault("buffers", [{}])[0]["byteLength"] = self.size
        return start

    def add_view(self, data: bytes | memoryview, target: int | None = None) -> int:
        length = memoryview(data).nbytes
        view = {"buffer": 0, "byteOffset": self.add_bytes(data), "byteLength": length}
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def add_accessor(
        self, values: NDArray[Any], *, target: int | None = None, bounds: bool = False
    ) -> int:
        """Append values, (count,) or (count, width). Floats are stored as float32."""
        kind = np.dtype("<f4") if values.dtype.kind == "f" else values.dtype.newbyteorder("<")
        stored = np.ascontiguousarray(values.reshape(len(values), -1), kind)
        spec: Json = {
            "componentType": {np.dtype(v): k for k, v in _COMPONENTS.items()}[kind],
            "type": {v: k for k, v in _WIDTHS.items()}[stored.shape[1]],
            "count": len(stored),
            "bufferView": self.add_view(stored.data, target),
        }
        if bounds:  # taken after the cast, because they must match the stored values exactly
            spec |= {"min": stored.min(0).tolist(), "max": stored.max(0).tolist()}
        return self.add("accessors", spec)

    def add_image(self, encoded: bytes, mime_type: str) -> int:
        return self.add("images", {"bufferView": self.add_view(encoded), "mimeType": mime_type})

    def add_animation(self, name: str, times: Floats, tracks: Iterable[NodeTrack]) -> None:
        """Add linear keys as the first animation, which is the one that viewers play."""
        keys = self.add_accessor(times, bounds=True)
        samplers: list[Json] = []
        channels: list[Json] = []
        for node, path, values in tracks:
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            output = self.add_accessor(values)
            samplers.append({"input": keys, "output": output, "interpolation": "LINEAR"})
        animation = {"name": name, "samplers": samplers, "channels": channels}
        self.json.setdefault("animations", []).insert(0, animation)


def parse_json(text: bytes, name: str, limit: int = MAX_DEPTH, **hooks: Any) -> Any:
    """As `json.loads`, within a limit on nesting."""
    try:
        value = json.loads(text, **hooks)
    except RecursionError:
        raise _too_deep(name, limit) from None
    check_depth(value, name, limit)
    return value


def check_depth(value: Any, name: str, limit: int = MAX_DEPTH) -> None:
    if any(islice(levels(value), limit, None)):
        raise _too_deep(name, limit)


def levels(value: Any) -> Iterator[list[Any]]:
    """The objects and lists at each depth, from the top down."""
    level = [value] if isinstance(value, _HOLDERS) else []
    while level:
        yield level
        contents = (holder.values() if isinstance(holder, dict) else holder for holder in level)
        # By identity, so that a list that holds itself twice does not double at each level.
        inner = {id(v): v for values in contents for v in values if isinstance(v, _HOLDERS)}
        level = list(inner.values())


def _too_deep(name: str, limit: int) -> PurrformError:
    return PurrformError(
        f"{name} has JSON nested deeper than the limit of {limit} levels. "
        "Take the deeply nested data out of it."
    )
