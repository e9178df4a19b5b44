"""Palettes for pixel art: our own, and those in files."""

import os
import re
from numbers import Integral
from pathlib import Path

import numpy as np
from PIL import Image

from purrform.errors import LARGEST_SIDE, PurrformError, spelled
from purrform.files.guard import note_input
from purrform.files.text import read_text
from purrform.geometry.arrays import Floats

MOST_COLOURS = 256
_LARGEST_TEXT = 1_000_000  # bytes
_ROLE = "the palette"
PALETTES = {
    "hearth": (
        "261a1e 4a2f33 73422f a05a32 cf7a38 f2a24e f7cd8a fff4dc dcc0ac a88468 6e6270 3b3a52 "
        "7a2438 c23b42 ee8590 e8b08c f2d04b 9cbc48 4f8a4a 2c5545 2f4f8a 4a86c4 9ad4ec 6a4690"
    ),
    "sweets": (
        "33203f 5e3a66 96527a d9607f ff9fae a85c48 e5854f ffb866 ffd9ae fff8ee d8c4d0 8f86b0 "
        "4a5aa8 6cc0ee 5cb888 bce27f"
    ),
    "moss": "16261c 41643a 93b055 e6f0b8",
    "sepia": "24160f 57381f 8c6239 bf9560 e3c796 fbf1d8",
    "grey": "141414 5a5a5a a8a8a8 f5f5f5",
}


def checked_count(palette: object) -> int | None:
    """The number of colours that is asked for, if it is a number."""
    if isinstance(palette, str) and re.fullmatch(r"\s*[-+]?[0-9]{1,9}\s*", palette):
        palette = int(palette)
    if isinstance(palette, str | os.PathLike):
        return None
    if not (isinstance(palette, Integral) and 2 <= int(palette) <= MOST_COLOURS):
        raise PurrformError(
            f"A palette has from 2 to {MOST_COLOURS} colours, not {palette!r}. Try 16."
        )
    return int(palette)


def read_palette(palette: object) -> Floats:
    """The colours of a named palette or a file, (colours, 3), from 0 to 1."""
    name = str(palette)
    path = Path(name)
    if not path.suffix and len(path.parts) <= 1:
        try:
            return _from_hex(PALETTES[spelled("palette", name, PALETTES)].split()) / 255
        except PurrformError as error:
            raise PurrformError(
                f"{error} Or give a number of colours, or a .hex, .gpl or .png file."
            ) from None
    if path.suffix.lower() not in (".hex", ".gpl", ".png"):
        raise PurrformError(f"{path} is not a kind of palette. Give a .hex, .gpl or .png file.")
    try:
        colours = _swatches(path) if path.suffix.lower() == ".png" else _listed(path)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or not what its name says"
        raise PurrformError(
            f"The palette {path} cannot be read: {cause}. Check its name, or save it again."
        ) from error
    colours = np.unique(colours, axis=0)
    if not 2 <= len(colours) <= MOST_COLOURS:
        found = "too many" if len(colours) > MOST_COLOURS else "too few"
        raise PurrformError(
            f"The palette {path} has {found} colours: it needs from 2 to {MOST_COLOURS}. "
            "Give a list of colours, or a picture of flat swatches."
        )
    return colours / 255


def _from_hex(words: list[str]) -> Floats:
    return np.array([list(bytes.fromhex(word)) for word in words], float).reshape(-1, 3)


def _swatches(path: Path) -> Floats:
    note_input(path, _ROLE)
    with Image.open(path) as image:
        if max(image.size) > LARGEST_SIDE:
            raise PurrformError(
                f"The palette {path} is over the limit of {LARGEST_SIDE:,} pixels a side. "
                "One pixel for each colour is enough."
            )
        words = np.unique(np.asarray(image.convert("RGBA")).view(np.uint32))
    colours = words[:, None].view(np.uint8)
    return np.asarray(colours[colours[:, 3] >= 128, :3][: 4 * MOST_COLOURS], float)


def _listed(path: Path) -> Floats:
    gimp, colours = path.suffix.lower() == ".gpl", []
    for number, text in enumerate(
        read_text(path, _ROLE, "text", _LARGEST_TEXT).content.splitlines(), 1
    ):
        line = text.strip()
        if gimp and (found := re.match(r"([0-9]{1,3})\s+([0-9]{1,3})\s+([0-9]{1,3})(\s|$)", line)):
            colour = [int(each) for each in found.groups()[:3]]
            if max(colour) <= 255:
                colours.append(colour)
                continue
        elif not gimp and (found := re.fullmatch(r"(?:#|0x)?([0-9a-fA-F]{6})(?:[fF]{2})?", line)):
            colours.append(list(bytes.fromhex(found[1])))
            continue
        if line and not re.match(r"GIMP Palette|\w+:|#" if gimp else r";|//|#(\s|$)", line):
            example = "255 160 64" if gimp else "ffa040"
            raise PurrformError(
                f"{path}, line {number}: {line[:40]!r} is not a colour. "
                f"Write one to a line, such as {example}."
            )
    return np.array(colours, float).reshape(-1, 3)
