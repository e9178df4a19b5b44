"""Outlines, from a picture's depths: round the silhouette, and where one part overlaps another."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from purrform.geometry.arrays import Floats

_OVERLAP = (0.045, 0.16)  # hip heights of depth at which a line begins, and is at its boldest
_SPECK = 2.2  # a line with less ink than this many squares of the outline's width is left out
_INNER = 0.72  # the boldest line inside the silhouette, as a share of the outline


def inked(
    pixels: NDArray[np.uint8], nearness: Floats, ink: Floats, width: float, zoom: int
) -> Image.Image:
    """Outline an RGBA picture by `width` of its pixels, and make it `zoom` times smaller.

    `nearness` is in hip heights. The outline lies outside, so thin limbs keep their colour.
    """
    solid = pixels[..., 3] > 0
    inner = max(_INNER * width, zoom)
    widths = np.zeros(solid.shape, np.float32)
    for depth, inside, into in ((nearness, solid, widths), (nearness.T, solid.T, widths.T)):
        rise = np.diff(depth, axis=0)
        # A surface that only slopes away falls as steeply on the next pixel too.
        jump = np.abs(rise[1:-1]) - np.minimum(np.abs(rise[:-2]), np.abs(rise[2:]))
        rows, columns = np.nonzero((jump > _OVERLAP[0]) & inside[1:-2] & inside[2:-1])
        bold = np.interp(jump[rows, columns], _OVERLAP, (0.3, 1.0)) * inner
        rows += 1 + (rise[rows + 1, columns] > 0)
        into[rows, columns] = np.maximum(into[rows, columns], bold)

    strokes, _ = ndimage.label(widths > 0, np.ones((3, 3)))
    seeds = np.nonzero(strokes)
    widths[seeds] *= (np.bincount(strokes[seeds], widths[seeds]) > _SPECK * width**2)[
        strokes[seeds]
    ]

    line = ~solid & _within(solid * np.float32(width + 0.5), width + 0.5)
    line |= _within(widths / 2 + (widths > 0) * np.float32(0.25), inner / 2 + 0.25)
    paint = np.append(np.round(255 * ink), 255).astype(np.uint8)
    words = np.where(line, paint.view(np.uint32), pixels.view(np.uint32)[..., 0])
    # Reducing weighs colours by their alpha, and gives straight alpha back.
    return Image.fromarray(words[..., None].view(np.uint8)).reduce(zoom)


def _within(radii: Floats, most: float) -> NDArray[np.bool_]:
    """The union of a disc on each pixel. Squared distance is a sum, so each axis is swept alone."""
    spare = radii * radii
    for axis in (0, 1):
        before = spare.swapaxes(0, axis)
        spare = spare.copy()
        after = spare.swapaxes(0, axis)
        for step in range(1, min(int(most) + 1, len(before))):
            less = before - np.float32(step * step)
            np.maximum(after[step:], less[:-step], out=after[step:])
            np.maximum(after[:-step], less[step:], out=after[:-step])
    return spare > 0
