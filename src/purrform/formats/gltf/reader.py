"""Read a .glb or .gltf, with the files beside it, into one self-contained document.

Buffers are joined, images are embedded and compressed data is unpacked on the way in.
"""

import struct
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from purrform.errors import PurrformError
from purrform.formats.folder import Folder
from purrform.formats.gltf.compression import DRACO, MESHOPT, unpack_draco, unpack_meshopt
from purrform.formats.gltf.document import (
    MAX_DEPTH,
    Document,
    parse_json,
)
from purrform.formats.gltf.images import data_of, embed_images
from purrform.formats.gltf.nodes import VISIBILITY
from purrform.formats.gltf.privacy import cut_private_paths

Fetch = Callable[[str], bytes]

# Extensions that a file may require without changing how its nodes and accessors are read.
_HARMLESS = (
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_mesh_quantization",
    "KHR_lights",
    DRACO,
    *MESHOPT,
    VISIBILITY,
)
_OTHER_FILES = {
    b"BLENDER": "Open it in Blender, then use File > Export > glTF 2.0.",
    b"PK\x03\x04": "It is a zip archive: unpack it, and name the model inside.",
    b"version https://git-lfs": "It is a Git LFS pointer: fetch the model with `git lfs pull`.",
}


def read_gltf(path: Path) -> Document:
    """Read a model. Its buffers are joined into one, and its images are moved into that."""
    folder = Folder(path)
    return parse_gltf(folder.read(path), str(path), folder)


def parse_gltf(
    raw: bytes, name: str, folder: Folder | None = None, max_depth: int = MAX_DEPTH
) -> Document:
    """Read a model from its bytes. Without a `folder` for its URIs, it must be self-contained.

    Every glTF comes in through here, so this is where private paths are cut out of it.
    """

    def get(uri: str) -> bytes:
        if uri.startswith("data:"):
            return data_of(uri)
        if folder is None:
            raise PurrformError(
                f"{name} refers to {uri[:60]!r}. Export the model as one .glb file."
            )
        return folder.fetch(uri)

    document = Document(name=name)
    text, binary = _split(raw, document)
    try:
        document.json = parse_json(
            text, name, max_depth, parse_float=_number, parse_constant=_reject
        )
        version = str(document.json["asset"]["version"])
    except (ValueError, KeyError, TypeError) as error:
        if isinstance(error, ValueError) and b'"asset"' in text and not raw.startswith(b"PK"):
            raise document.damaged(f"its JSON cannot be read ({str(error)[:100]})") from error
        raise PurrformError(
            f"{name} is not a glTF model. "
            + (advice_for(raw) or "Export the model as glTF 2.0 (.glb or .gltf).")
        ) from error
    if not version.startswith("2."):
        raise document.damaged(f"its version is {version}")
    with document.distrusted():
        _check_extensions(document)
        _join_buffers(document, binary, get)
        unpack_meshopt(document)
        unpack_draco(document)
        embed_images(document, folder)
        _choose_scene(document)
        cut_private_paths(document)
    return document


def advice_for(raw: bytes) -> str | None:
    """What to do with a file that is often mistaken for a model."""
    return next((each for start, each in _OTHER_FILES.items() if raw.startswith(start)), None)


def _split(raw: bytes, document: Document) -> tuple[bytes, memoryview | None]:
    """The JSON text and the binary chunk, if there is one."""
    if not raw.startswith(b"glTF"):
        return raw, None
    if len(raw) < 20 or struct.unpack_from("<I", raw, 8)[0] > len(raw):
        raise document.damaged("the file is cut short")
    version, end = struct.unpack_from("<II", raw, 4)
    if version != 2:
        raise document.damaged(f"its version is {version}")
    chunks: dict[bytes, memoryview] = {}
    place = 12
    while place + 8 <= end:
        length, kind = struct.unpack_from("<I4s", raw, place)
        chunks.setdefault(kind, memoryview(raw)[place + 8 : place + 8 + length])
        place += 8 + length
    return bytes(chunks.get(b"JSON", b"")).rstrip(b"\0"), chunks.get(b"BIN\0")


def _number(text: str) -> float:
    """Parse a JSON float. A whole one becomes an int, since glTF allows an index of 3.0."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _reject(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def _check_extensions(document: Document) -> None:
    for name in document.json.get("extensionsRequired", []):
        if not name.startswith(_HARMLESS):
            raise PurrformError(
                f"{document.name} requires the extension {name}, which Purrform does not know. "
                "Export it again without that extension."
            )


def _join_buffers(document: Document, binary: memoryview | None, fetch: Fetch) -> None:
    places: dict[int, tuple[int, int]] = {}  # each old buffer's offset in the new one, and length
    for index, buffer in enumerate(document.json.get("buffers", [])):
        length = buffer["byteLength"]
        fallbacks = [buffer.get("extensions", {}).pop(name, {}) for name in MESHOPT]
        if buffer.get("extensions") == {}:
            del buffer["extensions"]
        is_chunk = not index and "uri" not in buffer and binary is not None
        if not is_chunk and any(each.get("fallback") for each in fallbacks):  # for other readers
            buffer.pop("uri", None)
            continue
        if index and "uri" not in buffer:  # a view that is not compressed cannot use it
            continue
        data = fetch(buffer.pop("uri")) if "uri" in buffer else binary
        if data is None or len(data) < length:
            raise document.damaged(f"buffer {index} is missing or cut short")
        places[index] = document.add_bytes(memoryview(data)[:length]), length
    del document.json.get("buffers", [])[1:]

    for index, view in enumerate(document.json.get("bufferViews", [])):
        packed = [v for name, v in view.get("extensions", {}).items() if name in MESHOPT]
        for extent in packed or [view]:
            if extent["buffer"] not in places:
                raise document.damaged(f"buffer {extent['buffer']} is missing or cut short")
            start, length = places[extent["buffer"]]
            offset = extent.get("byteOffset", 0)
            if not 0 <= offset <= length - extent["byteLength"]:
                raise document.damaged(f"buffer view {index} runs past the end of its buffer")
            if start or extent["buffer"]:
                extent.update(buffer=0, byteOffset=start + offset)


def _choose_scene(document: Document) -> None:
    """Make sure that there is a default scene, which glTF does not require."""
    nodes, scenes = document.json.get("nodes", []), document.json.get("scenes") or []
    filled = [index for index, scene in enumerate(scenes) if scene.get("nodes")]
    if nodes and not filled:
        children = {child for node in nodes for child in node.get("children", [])}
        tops = [index for index in range(len(nodes)) if index not in children]
        document.json |= {"scenes": [{"nodes": tops}], "scene": 0}
    elif filled and filled[0]:
        document.json.setdefault("scene", filled[0])
