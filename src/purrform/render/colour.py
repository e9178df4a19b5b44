"""Colour spaces, and reducing a texture to a few flat colours. sRGB runs from 0 to 1."""

import math

import numpy as np
from PIL import Image, ImageFilter

from purrform.geometry.arrays import Floats, Ints
from purrform.render.materials import cutoff, read_texture, sampled, uvs_and_colours
from purrform.rig.model import Material, Part
from purrform.runtime.cache import cached_on_owner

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
_LARGEST_TEXTURE = 1024  # pixels a side, at most
_GRAIN = 0.008  # hip heights: finer detail is the grain of fur
_FEW = 2000  # triangles, each of which may span several colours
_TOWARDS_CORNERS = [(0, 1, 2, *[corner] * 3) for corner in range(3)]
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


@cached_on_owner
def _texture(material: Material) -> Image.Image:
    """A material's colour times its texture, and its glow. RGBA."""
    image = read_texture(material)
    glow = read_texture(material, glow=True).convert("RGB") if any(material.glow) else None
    size = np.minimum(np.maximum(image.size, glow.size if glow else 1), _LARGEST_TEXTURE).tolist()
    levels = to_linear(np.arange(256, dtype="f4") / 255)
    # Band by band, or colour would be lost wherever an opaque material has an unused alpha of 0.
    *bands, alpha = (np.asarray(band.resize(size, Image.Resampling.BOX)) for band in image.split())
    lit = levels[np.stack(bands, axis=-1)] * np.array(material.colour[:3], "f4")
    if glow:
        lit += levels[np.asarray(glow.resize(size, Image.Resampling.BOX))] * material.glow
    pixels = np.dstack([255 * to_srgb(lit.clip(0, 1)), alpha * material.colour[3]])
    return Image.fromarray(pixels.round().astype(np.uint8))


def _colours(part: Part, image: Image.Image, corners: Ints) -> Floats:
    """RGBA in the middle of each row of vertices, as the cartoon's shader has it."""
    uvs, tints = (each[corners].mean(axis=1) for each in uvs_and_colours(part))
    tints[:, :3] **= 1 / 2.2
    return np.asarray(sampled(image, part.material.sampler, uvs) * tints)


def vertex_colours(part: Part) -> Floats:
    return _colours(part, _texture(part.material), np.arange(len(part.positions))[:, None])[:, :3]


def areas(part: Part) -> Floats:
    a, b, c = part.positions[part.triangles].swapaxes(0, 1)
    return np.asarray(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)


def flat_texture(part: Part, unit: float, scale: float) -> tuple[Image.Image, Floats]:
    """A texture without detail too fine to draw, and the few flat colours that stand for it.

    A hip height is `unit` metres, and `scale` pixels.
    """
    image = _texture(part.material)
    corners, weights = uvs_and_colours(part)[0][part.triangles], areas(part) / unit**2 + 1e-15
    mapped = np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])).sum() / 2
    texels = math.sqrt(mapped * image.width * image.height / weights.sum())  # to a hip height
    blur = min(texels * max(_GRAIN, 0.5 / scale), max(image.size) / 100)
    image = image.filter(ImageFilter.GaussianBlur(blur))
    some = slice(None, None, len(corners) // 6000 + 1)
    spots, weights = part.triangles[some], weights[some]
    if len(corners) < _FEW:
        spots, weights = spots[:, _TOWARDS_CORNERS].reshape(3 * len(spots), -1), weights.repeat(3)
    colours = _colours(part, image, spots)
    seen = np.where(colours[:, 3] < cutoff(part.material), 1e-6, 1.0)
    most, apart = (MOST_TONES, 0.06) if scale >= _MARKINGS else (MOST_TONES - 1, 0.15)
    return image, fit_tones(colours[:, :3], seen * weights, most, apart)
