"""The view's options and the user's drawings, kept in the autosave folder from start to start.

Every set of twelve drawings is kept until the user deletes it. Each character has replaced poses
of its own, so that changing character neither loses nor shows another's.
"""

import hashlib
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from pydantic import ValidationError

from purrform.errors import PurrformError
from purrform.files.atomic import replacing
from purrform.rig.model import Rig
from purrform.sprites.drawing import encoded
from purrform.sprites.sprites import POSES
from purrform.studio.files.places import autosave_folder, shown
from purrform.studio.messages.sprites import SpriteOptions

USUAL = SpriteOptions(
    source="animal", cues=None, cell=None, pixel_art=False, directions=1, frames=None
)


class SavedSettings:
    """The options and drawings on disk. A character's key is also the name of its folders."""

    def __init__(self) -> None:
        self._folder = autosave_folder() / "sprites"
        self.options = USUAL
        with suppress(OSError, ValidationError):
            saved = (self._folder / "options.json").read_bytes()
            self.options = SpriteOptions.model_validate_json(saved)

    def choose(self, options: SpriteOptions) -> None:
        self.options = options
        with suppress(OSError, PurrformError):  # they then last until the studio stops
            self._write(self._folder / "options.json", options.model_dump_json().encode())

    def replaced(self, character: str) -> list[int]:
        return [pose for pose in range(POSES) if self._path(character, pose).is_file()]

    def drawings(self, character: str) -> dict[int, Image.Image]:
        found = {}
        for pose in self.replaced(character):
            with suppress(OSError), Image.open(self._path(character, pose)) as image:
                found[pose] = image.convert("RGBA")
        return found

    def replace(self, character: str, pose: int, drawing: Image.Image) -> None:
        self._write(self._path(character, pose), png(drawing))

    def put_back(self, character: str, pose: int) -> None:
        self._path(character, pose).unlink(missing_ok=True)

    def sets(self) -> dict[str, Path]:
        """The user's sets of twelve, oldest first. Each folder has the name that they gave it."""
        folders = (each for each in self._folder.glob("own*/*") if each.is_dir())
        ordered = sorted(folders, key=lambda folder: folder.parent.stat().st_mtime_ns)
        return {folder.parent.name: folder for folder in ordered}

    def add_set(self, folder: Path) -> str:
        """Copy a set of drawings in, and return its new key."""
        self._folder.mkdir(parents=True, exist_ok=True)
        key = f"own-{secrets.token_hex(6)}"
        with TemporaryDirectory(dir=self._folder) as draft:
            shutil.copytree(folder, Path(draft, key, folder.name))
            Path(draft, key).rename(self._folder / key)
        return key

    def delete_set(self, key: str) -> None:
        if key in self.sets():
            shutil.rmtree(self._folder / key)
            shutil.rmtree(self._folder / "replaced" / key, ignore_errors=True)

    def _path(self, character: str, pose: int) -> Path:
        return self._folder / "replaced" / character / f"{pose:02}.png"

    def _write(self, path: Path, data: bytes) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise PurrformError(
                f"Drawings cannot be kept in {shown(self._folder)}: {error.strerror}. "
                "Mend that folder, or set PURRFORM_AUTOSAVE to another."
            ) from error
        with replacing(path) as draft:
            draft.write_bytes(data)


def animal_key(rig: Rig) -> str:
    """A key from the animal's triangles, which no resizing, renaming or saving changes."""
    if rig.source.model is None:
        return "animal"
    digest = hashlib.sha256()
    for part in rig.parts:
        digest.update(part.triangles.astype("<i8").tobytes())
        digest.update(repr(part.material.colour).encode() + (part.material.texture or b"")[-4096:])
    return f"animal-{digest.hexdigest()[:16]}"


def png(image: Image.Image) -> bytes:
    """A PNG that is quick to make rather than small, since it never leaves this machine."""
    return encoded(image, compress_level=1)
