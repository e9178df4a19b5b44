"""Options that several commands share: the animal, and sizes."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from purrform.errors import PurrformError
from purrform.species.catalogue import species_names

_RIG = "An animal to use, not the cat: glTF, FBX, OBJ, STL or PLY."
_MAP = "The model's anatomy, as written by `purrform rig -o`.  [default: found]"
_HEIGHT = "Resize the animal to this hip height, in metres."
_PRESET = (
    f"How the animal moves: {', '.join(species_names())}, or your own species in a .toml file."
    "  [default: guessed]"
)
_CLIPS_FROM = (
    "Use this model's animations as gaits and actions: the rig itself (or own), another animal, "
    "or a file of the rig's bones alone.  [default: none, or a take's own]"
)

RigOption = Annotated[str | None, Option("--rig", metavar="MODEL", help=_RIG)]
MapOption = Annotated[str | None, Option("--map", metavar="MAP.json", help=_MAP)]
HeightOption = Annotated[float | None, Option("--height", metavar="M", help=_HEIGHT)]
PresetOption = Annotated[str | None, Option("--preset", metavar="NAME|FILE", help=_PRESET)]
ClipsFromOption = Annotated[str | None, Option("--clips-from", metavar="MODEL", help=_CLIPS_FROM)]


def parse_size(text: str | None) -> tuple[int, int] | None:
    """The width and height in pixels that --size gives, if it was given."""
    if text is None:
        return None
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7]\s*(\d{1,9})\s*", text)):
        raise PurrformError(f"--size cannot be {text!r}. Give WIDTHxHEIGHT, such as 1280x720.")
    return int(found[1]), int(found[2])


def file_size(path: Path) -> str:
    size = path.stat().st_size
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
