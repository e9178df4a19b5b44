"""Colours as the eye weighs them, and the few that stand for many. sRGB runs from 0 to 1."""

import functools

import numpy as np
from PIL import Image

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
_COAT = 192  # pixels a side: few enough to lose the grain of fur, and keep its markings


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


def fit_tones(srgb: Floats, weights: Floats, most: int, apart: float) -> Floats:
    """Up to `most` colours that stand for many, about `apart` or more from each other in Oklab."""
    lab = to_oklab(srgb)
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


@functools.lru_cache(maxsize=16)
def coat(material: Material) -> Floats:
    """A material's colour times its texture, small and smooth: (rows, columns, 3)."""
    image = read_texture(material)
    image.thumbnail((_COAT, _COAT), Image.Resampling.BILINEAR)
    return to_srgb(to_linear(np.asarray(image) / 255) * np.clip(material.colour[:3], 0, 1))


def colours_at(part: Part, uvs: Floats | None) -> Floats:
    """At some places on a part's texture; without any, a colour for each vertex."""
    image = coat(part.material)
    places = np.zeros((len(part.positions), 2)) if uvs is None else np.nan_to_num(uvs) % 1
    rows, columns = ((places[:, ::-1] * image.shape[:2]).astype(int) % image.shape[:2]).T
    return np.asarray(image[rows, columns])


def areas(part: Part) -> Floats:
    a, b, c = part.positions[part.triangles].swapaxes(0, 1)
    return np.asarray(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)


def tones_of(part: Part, most: int) -> Floats:
    """The flat colours of a part, by how much of its surface they cover."""
    some = slice(None, None, len(part.triangles) // 6000 + 1)
    if part.uvs is None:
        return colours_at(part, np.zeros((1, 2)))
    colours = colours_at(part, part.uvs[part.triangles[some]].mean(axis=1))
    weights = areas(part)[some]
    return fit_tones(colours, weights / max(weights.sum(), 1e-30) + 1e-12, most, 0.07)
