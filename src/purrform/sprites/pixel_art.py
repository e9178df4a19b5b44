"""Turn any sprites into pixel art, with a fitted, named or user's palette and a hard outline."""

import os
import re
from dataclasses import replace
from numbers import Integral
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from purrform.errors import LARGEST_SIDE, PurrformError, spelled
from purrform.files.guard import note_input
from purrform.files.text import read_text
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.render.colour import fit_tones, gaps, to_oklab
from purrform.sprites.sprites import Sprites

_MOST_COLOURS = 256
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

Pixels = NDArray[np.uint8]
_EDGE = 40.0  # in sRGB, of 255: two pixels that differ by more have an edge between them
_APART = 0.06  # in Oklab: fitted colours are no closer than about this
_DARK = 0.42  # lightness below which a colour may be an outline
_HUE = 1.8  # a wrong hue is this much worse than a wrong lightness
_DISTINCT = 0.21  # how much further a colour may stray, to stay distinct from a commoner one
_LINES = ((0, 1), (1, 0), (1, 1), (1, -1))


def as_pixel_art(sprites: Sprites, palette: int | str | os.PathLike[str]) -> Sprites:
    """`palette` is a number of colours to fit, the name of one of `PALETTES`, or a file.

    Every pose goes through one table of colours, without dithering, so nothing flickers.
    """
    count = checked_count(palette)
    given = None if count else read_palette(palette)
    images = [_hardened(np.asarray(image)) for image in sprites.images]
    if not any(image.any() for image in images):
        raise PurrformError("The poses are too faint for pixel art: no pixel is half opaque.")
    own = _own_colours(images, count or max(12, 0 if given is None else len(given)))
    shown = own if given is None else _matched(own, given)
    table = np.column_stack([np.round(255 * shown), np.full(len(own), 255)]).astype(np.uint8)
    lab = _weighed(own)
    ink = _outline(images, lab)

    done = []
    for image in images:
        solid, labels = image[..., 3] > 0, np.zeros(image.shape[:2], np.intp)
        labels[solid] = _nearest(image[solid], lab)
        if ink is not None:
            labels[_inked(solid, lab[labels, 0] < _DARK)] = ink
        done.append(Image.fromarray(table[labels] * solid[..., None]))
    return replace(sprites, images=tuple(done), pixel_art=True)


def checked_count(palette: object) -> int | None:
    """The number of colours that is asked for, if it is a number."""
    if isinstance(palette, str) and re.fullmatch(r"\s*[-+]?[0-9]{1,9}\s*", palette):
        palette = int(palette)
    if isinstance(palette, str | os.PathLike):
        return None
    if not (isinstance(palette, Integral) and 2 <= int(palette) <= _MOST_COLOURS):
        raise PurrformError(
            f"A palette has from 2 to {_MOST_COLOURS} colours, not {palette!r}. Try 16."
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
    if not 2 <= len(colours) <= _MOST_COLOURS:
        found = "too many" if len(colours) > _MOST_COLOURS else "too few"
        raise PurrformError(
            f"The palette {path} has {found} colours: it needs from 2 to {_MOST_COLOURS}. "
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
    return np.asarray(colours[colours[:, 3] >= 128, :3][: 4 * _MOST_COLOURS], float)


def _listed(path: Path) -> Floats:
    gimp, colours = path.suffix.lower() == ".gpl", []
    content = read_text(path, _ROLE, "text", _LARGEST_TEXT).content
    for number, text in enumerate(content.splitlines(), 1):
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


def _hardened(image: Pixels) -> Pixels:
    """Undo smoothing: a pixel that mixes the two on either side of it becomes the nearer one."""
    solid = image[..., 3] >= 128
    pixels = np.pad(image * solid[..., None], ((1, 1), (1, 1), (0, 0)))
    pixels[1:-1, 1:-1, 3] = 255 * solid
    words = pixels.view(np.uint32)[..., 0]
    uneven = (words[1:-1, 2:] != words[1:-1, :-2]) | (words[2:, 1:-1] != words[:-2, 1:-1])
    rows, columns = np.array(np.nonzero(solid & uneven)) + 1
    rim = np.pad(_rim(solid), 1)
    for _ in range(2):  # a neighbour may have been a mixture itself
        own = pixels[rows, columns]
        chosen, widest = own.copy(), np.full(len(own), _EDGE**2)
        for down, right in _LINES:
            first, second = (rows - down, columns - right), (rows + down, columns + right)
            a, b = pixels[first], pixels[second]
            way, off = b[:, :3] - a[:, :3].astype("f4"), own[:, :3] - a[:, :3].astype("f4")
            span = (way**2).sum(axis=1)
            share = (off * way).sum(axis=1) / np.maximum(span, 1)
            miss = ((off - share[:, None] * way) ** 2).sum(axis=1)
            mixed = (span > widest) & (miss < 0.008 * span) & (np.abs(share - 0.5) < 0.48)
            mixed &= (a[:, 3] > 0) & (b[:, 3] > 0)
            # An outline keeps to the rim, and gives way inside it.
            lean = 0.3 * (rim[first].astype(float) - rim[second]) * ~rim[rows, columns]
            chosen[mixed] = np.where((share + lean > 0.5)[:, None], b, a)[mixed]
            widest[mixed] = span[mixed]
        pixels[rows, columns] = chosen
    return np.ascontiguousarray(pixels[1:-1, 1:-1])


def _rim(solid: Bools) -> Bools:
    return np.asarray(solid & ~ndimage.binary_erosion(solid))


def _own_colours(images: list[Pixels], count: int) -> Floats:
    """The sprites' main colours, commonest first. Small areas, such as a tongue, weigh extra."""
    totals = np.zeros((4, 1 << 15))
    for image in images:
        colours = image[image[..., 3] > 0][:, :3]
        bins = (colours >> 3).astype(np.intp) @ (1 << 10, 1 << 5, 1)
        totals += [np.bincount(bins, each, 1 << 15) for each in (*colours.T, None)]
    totals = totals[:, totals[3] > 0]
    colours, weights = (totals[:3] / totals[3]).T / 255, totals[3]
    tones = fit_tones(colours, weights**0.7, count, _APART, _HUE)
    # Each becomes the commonest colour that it stands for, since a mean would be muddy.
    owners = gaps(_weighed(colours), _weighed(tones)).argmin(axis=1)
    chosen = np.array([(weights * (owners == k)).argmax() for k in np.unique(owners)])
    return np.asarray(colours[chosen[np.argsort(-weights[chosen])]])


def _weighed(srgb: Floats) -> Floats:
    return to_oklab(srgb) * (1, _HUE, _HUE)


def _matched(own: Floats, palette: Floats) -> Floats:
    """The nearest of a palette to each colour, or the next, if that keeps a shadow from merging."""
    costs, between = gaps(_weighed(own), _weighed(palette)), gaps(_weighed(own), _weighed(own))
    chosen, shared = [], np.zeros_like(costs)
    for index in range(len(own)):
        chosen.append(int((costs[index] + shared[index]).argmin()))
        if chosen[-1] not in chosen[:-1]:
            shared[:, chosen[-1]] = np.minimum(between[index], _DISTINCT**2)
    return palette[chosen]


def _outline(images: list[Pixels], lab: Floats) -> int | None:
    """The colour that runs round the figures, if a dark one does."""
    labels = _nearest(np.concatenate([image[_rim(image[..., 3] > 0)] for image in images]), lab)
    dark = labels[lab[labels, 0] < _DARK]
    return int(np.bincount(dark).argmax()) if 2 * len(dark) > len(labels) else None


def _nearest(pixels: Pixels, lab: Floats) -> Ints:
    words, which = np.unique(np.ascontiguousarray(pixels).view(np.uint32), return_inverse=True)
    colours = words[:, None].view(np.uint8)[:, :3]
    pieces = np.array_split(colours, len(colours) // 20_000 + 1)
    labels = np.concatenate([gaps(_weighed(each / 255), lab).argmin(axis=1) for each in pieces])
    return np.asarray(labels[which.ravel()])


def _inked(solid: Bools, dark: Bools) -> Bools:
    """The outline, with its gaps closed. Strokes and drops too thin to have one are left."""
    body = ndimage.binary_dilation(ndimage.binary_erosion(solid, iterations=2), iterations=3)
    beside = ndimage.binary_dilation(dark & solid, np.ones((3, 3), bool))
    return np.asarray(_rim(solid) & (dark | body & beside))
