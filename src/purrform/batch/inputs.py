"""A batch's input files as bytes, each under a key that changes when its content does."""

import hashlib
from pathlib import Path

from purrform.errors import PurrformError
from purrform.files.text import read_bytes
from purrform.formats.gltf.writer import glb_pieces
from purrform.formats.models import read_model
from purrform.take.purr.archive import MAX_UNPACKED


def _key(path: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()[:32]}/{Path(path).name}"


def _read(path: str, is_model: bool) -> bytes:
    file = Path(path)
    if is_model:  # as one GLB, which holds the buffers and textures that lay beside it
        return b"".join(glb_pieces(read_model(file, needs_mesh=False)))
    # A take's limit is the highest, and each reader checks its own.
    return read_bytes(file, "an input of the batch", MAX_UNPACKED)


class InputStore:
    """Input files by content key. Each is read again when it is sent, to keep memory low."""

    def __init__(self) -> None:
        self._keys: dict[tuple[str, bool], str] = {}
        self._faults: dict[tuple[str, bool], str] = {}
        self._files: dict[str, tuple[str, bool]] = {}

    def key(self, path: str, is_model: bool) -> str:
        """A relative path for a worker's copy: the content's hash, then the file's own name."""
        file = path, is_model
        if file not in self._keys and file not in self._faults:
            try:
                self._keys[file] = _key(path, _read(*file))
                self._files[self._keys[file]] = file
            except PurrformError as error:
                self._faults[file] = str(error)
        if file in self._faults:
            raise PurrformError(self._faults[file])
        return self._keys[file]

    def content(self, key: str) -> bytes:
        path, is_model = self._files[key]
        content = _read(path, is_model)
        if _key(path, content) != key:
            raise PurrformError(f"{path} changed while the batch ran. Run it again.")
        return content
