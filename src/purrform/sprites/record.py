"""The description that an output folder keeps of itself, so that it can be read and rewritten."""

import json
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, model_validator

from purrform.errors import LARGEST_SIDE, PurrformError, unused_name
from purrform.sprites.readers.pictures import opened, read_bytes
from purrform.sprites.sprites import CYCLES, Head, Loop, are_cosets

KEY = "purrform"  # in the atlas's `meta`, and among a PNG's texts
SHEET, PREVIEW, COMPONENT = "sheet.png", "preview.html", "purrform-sprite.js"
ALWAYS = (SHEET, "aseprite.json", "pixi.json", "godot.tres", PREVIEW)
PADDING = 2  # clear pixels on each side of each cell
MOST_IMAGES = 8192
LARGEST_JSON = 20_000_000
Side = Annotated[int, Field(ge=1, le=LARGEST_SIDE)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    name: str
    count: Annotated[int, Field(ge=1, le=MOST_IMAGES)]
    columns: Side
    cell: tuple[Side, Side]
    pivot: tuple[float, float]
    loops: dict[str, Loop]
    heads: tuple[Head, ...] | None = None
    pixel_art: bool = False
    cues: bool = False
    checksum: int = 0  # of the sheet as it was written
    clips: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not (
            set(self.clips or CYCLES) <= set(self.loops)
            and all(0 < each.seconds < 600 and each.frames for each in self.loops.values())
            and all(0 <= n < self.count for each in self.loops.values() for n in each.frames)
            and (self.heads is None or len(self.heads) == self.count)
            and max(*self.size, *map(abs, self.pivot)) <= LARGEST_SIDE
        ):
            raise ValueError("its parts disagree")
        return self

    @property
    def size(self) -> tuple[int, int]:
        """The sheet's width and height, in pixels."""
        return sheet_size(self.count, self.columns, self.cell)

    @property
    def files(self) -> set[str]:
        """The names of all the files that were written to the folder."""
        files = {*ALWAYS, *self.gifs.values(), *map(pose_file, range(self.count))}
        if self.clips:
            return files
        return {*files, COMPONENT, *["diagram.svg"] * are_cosets(self.loops)}

    @property
    def gifs(self) -> dict[str, str]:
        """The file of each loop that has a GIF. A model's own clips may be called anything."""
        stems: dict[str, str] = {}
        for name in self.clips or CYCLES:
            stems[name] = unused_name(re.sub(r"[^\w-]", "_", name.lower())[:50], stems.values())
        return {name: f"{stem}.gif" for name, stem in stems.items()}

    def stored(self) -> dict[str, Any]:
        """As JSON values. What only clips use is left out of other sheets."""
        unused: dict[str, Any] = {
            "clips": True,
            "loops": {"__all__": {"repeats", "leads_to", "moves", "events"}},
        }
        return self.model_dump(mode="json", exclude=None if self.clips else unused)

    def box(self, index: int) -> tuple[int, int, int, int]:
        """An image's left, top, right and bottom in the sheet."""
        (row, column), (width, height) = divmod(index, self.columns), self.cell
        left, top = column * (width + 2 * PADDING) + PADDING, row * (height + 2 * PADDING) + PADDING
        return left, top, left + width, top + height


def sheet_size(count: int, columns: int, cell: tuple[int, int]) -> tuple[int, int]:
    return columns * (cell[0] + 2 * PADDING), -(-count // columns) * (cell[1] + 2 * PADDING)


def checksum(sheet: Image.Image) -> int:
    """A checksum of the visible pixels, so that saving the PNG again does not change it."""
    return zlib.crc32(sheet.convert("RGBa").tobytes())


def pose_file(index: int) -> str:
    return f"poses/{index:02}.png"


def record_in_sheet(path: Path) -> Record | None:
    with (
        suppress(PurrformError),
        opened(read_bytes(path)) as image,
        suppress(ValueError, RecursionError),
    ):
        return Record.model_validate(json.loads(image.info.get(KEY, "")))
    return None


def record_in_folder(folder: Path) -> Record | None:
    """The record from the atlas, or else from the sheet. Either may be gone or resaved."""
    with suppress(PurrformError, ValueError, LookupError, TypeError, RecursionError):
        atlas = json.loads(read_bytes(folder / "aseprite.json", LARGEST_JSON))
        return Record.model_validate(atlas["meta"][KEY])
    return record_in_sheet(folder / SHEET)
