"""Write a document as a GLB, and mend the faults that strict readers refuse."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path

from purrform.errors import PurrformError
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.nodes import read_tree
from purrform.formats.gltf.primitives import normalise_weights

_MAX_GLB_BYTES = 2**32 - 1  # the header holds the length in 32 bits


def repair(document: Document) -> None:
    """Mend the faults in a user's model that strict readers refuse."""
    with document.distrusted():
        _drop_false_skeletons(document)
        _unstride_keys(document)
        normalise_weights(document)


def write_document(document: Document, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(glb_pieces(document))


def glb_pieces(document: Document) -> Iterator[bytes | memoryview]:
    text = json.dumps(document.json, separators=(",", ":"), allow_nan=False).encode()
    text += b" " * (-len(text) % 4)
    total = 20 + len(text) + (8 + document.size if document.size else 0)
    if total > _MAX_GLB_BYTES:
        raise PurrformError("The result is over the 4 GB that a GLB can hold. Use fewer keys.")
    yield struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON") + text
    if document.size:
        yield struct.pack("<I4s", document.size, b"BIN\0")
        yield from document.pieces()


def _drop_false_skeletons(document: Document) -> None:
    """Remove a skin's optional `skeleton` if it is not above all of the skin's joints."""
    tree = read_tree(document)
    for skin in document.json.get("skins", []):
        joints = [joint for joint in skin["joints"] if joint in tree.parents]
        if any(skin.get("skeleton") not in tree.lineage(joint) for joint in joints):
            skin.pop("skeleton", None)


def _unstride_keys(document: Document) -> None:
    """Only vertex data may have a stride. Keys that have one move to a view that has none."""
    samplers = [s for each in document.json.get("animations", []) for s in each["samplers"]]
    for index in dict.fromkeys(s[end] for s in samplers for end in ("input", "output")):
        accessor = document.item("accessors", index)
        view = accessor.get("bufferView")
        if view is not None and "byteStride" in document.item("bufferViews", view):
            accessor["bufferView"] = document.add_view(document.stored(index).tobytes())
            accessor.pop("byteOffset", None)
