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
_FLAT = 14  # of 255: neighbours that differ by less are of one colour
_APART = 0.05  # in Oklab: fitted colours are no closer than about this
_DARK = 0.45  # lightness below which an edge counts as outlined
_HUE = np.array([1.0, 1.5, 1.5])  # a wrong hue is worse than a wrong lightness
_AROUND = ((0, 1), (1, 0), (0, -1), (-1, 0))


def as_pixel_art(sprites: Sprites, palette: int | str | os.PathLike[str]) -> Sprites:
    """`palette` is a number of colours to fit, the name of one of `PALETTES`, or a file.

    Every pose goes through one table of colours, without dithering, so nothing flickers.
    """
    count = checked_count(palette)
    given = None if count else read_palette(palette)
    images = [np.asarray(image) for image in sprites.images]
    solids = [image[..., 3] >= 128 for image in images]
    if not any(solid.any() for solid in solids):
        raise PurrformError("The poses are too faint for pixel art: no pixel is half opaque.")
    own = _own_colours(images, solids, count or max(16, len(given if given is not None else ())))
    shown = own if given is None else _matched(own, given)
    lab, table = to_oklab(own), np.round(255 * shown).astype(np.uint8)
    ink = _outline(images, solids, lab)

    done = []
    for image, solid in zip(images, solids, strict=True):
        labels = _labels(image, solid, lab)
        if ink is not None:
            labels = _outlined(labels, solid, lab, ink)
        pixels = np.dstack([table[labels], np.full(solid.shape, 255, np.uint8)])
        done.append(Image.fromarray(pixels * solid[..., None]))
    return replace(sprites, images=tuple(done), pixel_art=True)


def _flat(image: Pixels, solid: Bools) -> Bools:
    """Pixels that were painted, and not mixed where two colours meet: they have a like neighbour."""
    colours = image[..., :3].astype(np.int16)
    alike = np.zeros(solid.shape, np.uint8)
    for step in _AROUND:
        near = np.abs(colours - np.roll(colours, step, (0, 1))).max(axis=2) < _FLAT
        alike += near & np.roll(solid, step, (0, 1))
    return solid & (alike >= 3)


def _rim(solid: Bools) -> Bools:
    return np.asarray(solid & ~ndimage.binary_erosion(solid))


def _own_colours(images: list[Pixels], solids: list[Bools], count: int) -> Floats:
    """Flat colours and the outline's count for most, and small areas for more than their size."""
    totals = np.zeros((4, 1 << 15))
    for image, solid in zip(images, solids, strict=True):
        weights = np.where(_flat(image, solid) | _rim(solid), 1.0, 0.02)[solid]
        colours = image[solid][:, :3]
        bins = (colours >> 3).astype(np.intp) @ (1 << 10, 1 << 5, 1)
        totals += [np.bincount(bins, weights * each, 1 << 15) for each in (*colours.T, 1)]
    totals = totals[:, totals[3] > 0]
    colours, weights = (totals[:3] / totals[3]).T / 255, totals[3]
    tones = fit_tones(colours, weights**0.75, count, _APART)
    # Each becomes the commonest colour that it stands for, since a mean would be muddy.
    owners = gaps(to_oklab(colours), to_oklab(tones)).argmin(axis=1)
    return np.asarray(colours[[(weights * (owners == k)).argmax() for k in np.unique(owners)]])


def _matched(own: Floats, palette: Floats) -> Floats:
    return np.asarray(palette[gaps(to_oklab(own) * _HUE, to_oklab(palette) * _HUE).argmin(axis=1)])


def _nearest(colours: Pixels, lab: Floats) -> Floats:
    return gaps(to_oklab(colours / 255), lab)


def _outline(images: list[Pixels], solids: list[Bools], lab: Floats) -> int | None:
    """The colour that runs round the figures, if a dark one does."""
    rims = np.concatenate([i[_rim(s)][:, :3] for i, s in zip(images, solids, strict=True)])
    labels = _nearest(rims[:: len(rims) // 20000 + 1], lab).argmin(axis=1)
    dark = labels[lab[labels, 0] < _DARK]
    return int(np.bincount(dark).argmax()) if 2 * len(dark) > len(labels) else None


def _labels(image: Pixels, solid: Bools, lab: Floats) -> Ints:
    """Each pixel's colour. One that is a mixture of two others near it becomes one of those."""
    labels = np.zeros(solid.shape, np.intp)
    words, which = np.unique(image.view(np.uint32)[solid].ravel(), return_inverse=True)
    colours = words[:, None].view(np.uint8)[:, :3]
    labels[solid] = _nearest(colours, lab).argmin(axis=1)[which]
    sure = _flat(image, solid) | (_rim(solid) & (lab[labels, 0] < _DARK))
    rows, columns = np.nonzero(solid & ~sure)
    known = np.pad(np.where(sure, labels, -1), 2, constant_values=-1)
    near = np.stack([known[rows + y, columns + x] for y in range(5) for x in range(5)], axis=1)
    near = np.column_stack([near, np.full(len(near), lab[:, 0].argmin())])
    colour = to_oklab(image[rows, columns, :3] / 255)
    apart = np.where(near < 0, np.inf, ((lab[near] - colour[:, None]) ** 2).sum(axis=2))
    best = near[np.arange(len(near)), apart.argmin(axis=1)]
    # How far it is from any mixture of the nearest with another; a detail is far from all.
    way = lab[near] - lab[best][:, None]
    off = (colour - lab[best])[:, None]
    share = ((off * way).sum(axis=2) / ((way**2).sum(axis=2) + 1e-9)).clip(0, 1) * (near >= 0)
    mixed = ((off - share[..., None] * way) ** 2).sum(axis=2).min(axis=1) < _APART**2
    labels[rows[mixed], columns[mixed]] = best[mixed]
    return labels


def _outlined(labels: Ints, solid: Bools, lab: Floats, ink: int) -> Ints:
    """Close the gaps in the outline. Strokes and drops that are too small to have one are left."""
    body = ndimage.binary_dilation(ndimage.binary_erosion(solid, iterations=2), iterations=3)
    dark = solid & (lab[labels, 0] < _DARK)
    return np.where(
        _rim(solid) & (dark | body & ndimage.binary_dilation(dark, np.ones((3, 3)))), ink, labels
    )
