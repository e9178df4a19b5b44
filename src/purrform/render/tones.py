"""Colours as the eye weighs them, and the few that stand for many. sRGB runs from 0 to 1."""

import functools
import math

import numpy as np
from PIL import Image, ImageFilter

from purrform.geometry.arrays import Floats, Ints
from purrform.render.animal import read_texture
from purrform.rig.model import Material, Part

# Oklab's two matrices, by their definition.
_CONES = np.array([
    (0.4122214708, 0.5363325363, 0.0514459929),
    (0.2119034982, 0.6806995451, 0.1073969566),
    (0.0883024619, 0.2817188376, 0.6299787005),
])  # fmt: skip
_OPPONENTS = np.array([
    (0.2104542553, 0.7936177850, -0.0040720468),
    (1.9779984951, -2.4285922050, 0.4505937099),
    (0.0259040371, 0.7827717662, -0.8086757660),
])  # fmt: skip
MOST_TONES = 4  # for each material
_COAT = 1024  # pixels a side, at most
_GRAIN = 0.008  # hip heights: finer detail is the grain of fur
_MARKINGS = 30.0  # pixels to a hip height, below which stripes and spots would only be speckle


def to_linear(srgb: Floats) -> Floats:
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Floats) -> Floats:
    return np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_oklab(srgb: Floats) -> Floats:
    return np.asarray(np.cbrt(to_linear(srgb) @ _CONES.T) @ _OPPONENTS.T)


def gaps(colours: Floats, others: Floats) -> Floats:
    """Squared distances, (colours, others)."""
    sums = (colours**2).sum(axis=1)[:, None] + (others**2).sum(axis=1)
    return np.asarray(np.maximum(sums - 2 * colours @ others.T, 0))


def fit_tones(srgb: Floats, weights: Floats, most: int, apart: float, hue: float = 1.0) -> Floats:
    """Up to `most` colours that stand for many, about `apart` or more from each other in Oklab.

    Differences of colour count `hue` times as much as those of lightness.
    """
    lab = to_oklab(srgb) * (1, hue, hue)
    owners: Ints = np.zeros(len(lab), np.intp)

    def means(values: Floats) -> Floats:
        totals = np.column_stack([np.bincount(owners, weights * each) for each in values.T])
        return np.asarray(totals / np.bincount(owners, weights)[:, None])

    for _ in range(most - 1):
        left = gaps(lab, means(lab)).min(axis=1)
        if left.max() < apart**2:
            break
        seed = (weights * left * (left >= apart**2)).argmax()
        centres = np.vstack([means(lab), lab[seed]])
        for _ in range(6):
            owners = np.unique(gaps(lab, centres).argmin(axis=1), return_inverse=True)[1]
            centres = means(lab)
    return means(srgb)


@functools.lru_cache(maxsize=4)
def _texture(material: Material) -> Image.Image:
    """A material's colour times its texture."""
    image = read_texture(material)
    image.thumbnail((_COAT, _COAT), Image.Resampling.BOX)
    tinted = np.outer(np.clip(material.colour[:3], 0, 1), to_linear(np.arange(256) / 255))
    return image.point(np.round(255 * to_srgb(tinted)).astype(int).ravel().tolist())


def _sampled(image: Image.Image, uvs: Floats) -> Floats:
    columns, rows = ((np.nan_to_num(uvs) % 1 * image.size).astype(int) % image.size).T
    return np.asarray(np.asarray(image)[rows, columns] / 255)


def vertex_colours(part: Part) -> Floats:
    uvs = np.zeros((len(part.positions), 2)) if part.uvs is None else part.uvs
    return _sampled(_texture(part.material), uvs)


def areas(part: Part) -> Floats:
    a, b, c = part.positions[part.triangles].swapaxes(0, 1)
    return np.asarray(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)


def flat_coat(part: Part, unit: float, scale: float) -> tuple[Image.Image, Floats]:
    """A texture without detail too fine to draw, and the few flat colours that stand for it.

    A hip height is `unit` metres, and `scale` pixels.
    """
    image = _texture(part.material)
    if part.uvs is None:
        return image, _sampled(image, np.zeros((1, 2)))
    corners, weights = np.nan_to_num(part.uvs)[part.triangles], areas(part) / unit**2 + 1e-15
    mapped = np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])).sum() / 2
    texels = math.sqrt(mapped * image.width * image.height / weights.sum())  # to a hip height
    blur = min(texels * max(_GRAIN, 0.5 / scale), max(image.size) / 100)
    image = image.filter(ImageFilter.GaussianBlur(blur))
    some = slice(None, None, len(corners) // 6000 + 1)
    colours = _sampled(image, corners[some].mean(axis=1))
    most, apart = (MOST_TONES, 0.06) if scale >= _MARKINGS else (MOST_TONES - 1, 0.15)
    return image, fit_tones(colours, weights[some], most, apart)
