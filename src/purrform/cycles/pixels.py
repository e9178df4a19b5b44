"""Pixel art from any sprites: a few colours, hard edges and a one-pixel outline."""

import os
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from purrform.cycles.palettes import checked_count, read_palette
from purrform.cycles.sprites import Sprites
from purrform.errors import PurrformError
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.render.tones import fit_tones, gaps, to_oklab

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


def _weighed(srgb: Floats) -> Floats:
    return to_oklab(srgb) * (1, _HUE, _HUE)


def _nearest(pixels: Pixels, lab: Floats) -> Ints:
    words, which = np.unique(np.ascontiguousarray(pixels).view(np.uint32), return_inverse=True)
    colours = words[:, None].view(np.uint8)[:, :3]
    pieces = np.array_split(colours, len(colours) // 20_000 + 1)
    labels = np.concatenate([gaps(_weighed(each / 255), lab).argmin(axis=1) for each in pieces])
    return np.asarray(labels[which.ravel()])


def _own_colours(images: list[Pixels], count: int) -> Floats:
    """The commonest first. A small area, such as a tongue, counts for more than its size."""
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


def _inked(solid: Bools, dark: Bools) -> Bools:
    """The outline, with its gaps closed. Strokes and drops too thin to have one are left."""
    body = ndimage.binary_dilation(ndimage.binary_erosion(solid, iterations=2), iterations=3)
    beside = ndimage.binary_dilation(dark & solid, np.ones((3, 3), bool))
    return np.asarray(_rim(solid) & (dark | body & beside))
