"""Write a document as a GLB."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path

from purrform.errors import PurrformError
from purrform.gltf.document import Document

MAX_GLB_BYTES = 2**32 - 1  # the header holds the length in 32 bits


def write_document(document: Document, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(glb_pieces(document))


def glb_pieces(document: Document) -> Iterator[bytes | memoryview]:
    text = json.dumps(document.json, separators=(",", ":"), allow_nan=False).encode()
    text += b" " * (-len(text) % 4)
    total = 20 + len(text) + (8 + document.size if document.size else 0)
    if total > MAX_GLB_BYTES:
        raise PurrformError("The result is over the 4 GB that a GLB can hold. Use fewer keys.")
    yield struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON") + text
    if document.size:
        yield struct.pack("<I4s", document.size, b"BIN\0")
        yield from document.pieces()
