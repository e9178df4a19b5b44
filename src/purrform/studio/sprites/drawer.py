"""The view's options and the user's drawings, kept in the autosave folder from start to start.

Each source has replacements of its own, so that changing source loses none.
"""

import io
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from pydantic import ValidationError

from purrform.cycles.algebra import POSES
from purrform.errors import PurrformError
from purrform.files.atomic import replacing
from purrform.studio.files.places import autosave_folder, shown
from purrform.studio.messages.sprites import Source, SpriteOptions

USUAL = SpriteOptions(
    source="animal", cues=True, cell=256, pixel_art=False, directions=1, frames=None
)


class Drawer:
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

    def replaced(self, source: Source) -> list[int]:
        return [pose for pose in range(POSES) if self._path(source, pose).is_file()]

    def drawings(self, source: Source) -> dict[int, Image.Image]:
        found = {}
        for pose in self.replaced(source):
            with suppress(OSError), Image.open(self._path(source, pose)) as image:
                found[pose] = image.convert("RGBA")
        return found

    def replace(self, source: Source, pose: int, drawing: Image.Image) -> None:
        self._write(self._path(source, pose), png(drawing))

    def put_back(self, source: Source, pose: int) -> None:
        self._path(source, pose).unlink(missing_ok=True)

    def own(self) -> Path | None:
        """The folder of the user's twelve drawings, which has the name that they gave it."""
        with suppress(OSError):
            return next((each for each in (self._folder / "own").iterdir() if each.is_dir()), None)
        return None

    def keep_own(self, folder: Path) -> None:
        """The last set stays until the new one is whole."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self._folder) as draft:
            shutil.copytree(folder, Path(draft, "new", folder.name))
            with suppress(FileNotFoundError):
                (self._folder / "own").rename(Path(draft, "old"))
            Path(draft, "new").rename(self._folder / "own")

    def _path(self, source: Source, pose: int) -> Path:
        return self._folder / "replaced" / source / f"{pose:02}.png"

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


def png(image: Image.Image) -> bytes:
    """Quick rather than small, since it goes no further than this machine."""
    data = io.BytesIO()
    image.save(data, "PNG", compress_level=1)
    return data.getvalue()
