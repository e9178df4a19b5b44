"""A batch's input files as bytes, each under a key that changes when its content does."""

import hashlib
from pathlib import Path

from purrform.files.text import read_bytes
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import glb_pieces

_MAX_BYTES = 1_000_000_000  # a take's limit, which is the highest; each reader checks its own


def _key(path: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()[:32]}/{Path(path).name}"


def _read(path: str, is_model: bool) -> bytes:
    file = Path(path)
    if is_model:  # as one GLB, which holds the buffers and textures that lay beside it
        return b"".join(glb_pieces(read_gltf(file)))
    return read_bytes(file, "an input of the batch", _MAX_BYTES)
