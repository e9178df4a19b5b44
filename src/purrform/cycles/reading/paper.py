"""Cut drawings out of opaque paper, from the edges inwards, so that white eyes stay white."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

NEAR = 16  # of 255: a colour this close to the paper's is paper
SHADED = 48  # how far light may vary across a photographed page
RIPPLE = 48
PALE = 170  # in every channel: a colour that is paper, even in a single drawing
FEW_COLOURS = 64  # so few that edges cannot have been smoothed
SPECK = 2e-5  # of the page's area
CUT_NOTE = "The background was cut away from the edges inwards. Save with transparency to choose."


def paper_colour(image: Image.Image) -> NDArray[np.float64] | None:
    """The colour of most of the border, if the picture is opaque and has such a colour."""
    if image.getchannel("A").histogram()[255] < 0.98 * image.width * image.height:
        return None
    border = _border(np.asarray(image)[..., :3]).astype(float)
    colour = np.asarray(np.median(border, axis=0))
    return colour if np.mean(np.abs(border - colour).max(axis=1) <= SHADED) > 0.6 else None


def cut_out_all(images: Sequence[Image.Image]) -> tuple[list[Image.Image], tuple[str, ...]]:
    """A strong colour is a background only if every drawing has it."""
    colours = [paper_colour(image) for image in images]
    found = [colour for colour in colours if colour is not None]
    shared = len(found) == len(images) and np.ptp(found, axis=0).max() <= SHADED
    cut = [
        cut_out(image) if colour is not None and (shared or colour.min() >= PALE) else image
        for image, colour in zip(images, colours, strict=True)
    ]
    changed = any(new is not old for new, old in zip(cut, images, strict=True))
    return cut, (CUT_NOTE,) if changed else ()


def cut_out(image: Image.Image) -> Image.Image:
    """The same image if it has no paper."""
    colour = paper_colour(image)
    if colour is None:
        return image
    pixels = np.array(image)
    crisp = image.getcolors(FEW_COLOURS) is not None
    paper = _lighting(pixels, colour)
    distance = np.zeros(pixels.shape[:2], np.float32)
    for channel, plane in enumerate(paper):
        np.maximum(distance, np.abs(pixels[..., channel] - plane), out=distance)
    grain = float(np.median(_border(distance)))
    regions, count = ndimage.label(distance <= NEAR + 3 * grain)
    reached = np.zeros(count + 1, bool)
    reached[_border(regions)] = True
    reached[0] = False
    outside = reached[regions]
    if outside.all() and colour.min() < PALE:
        return image  # a block of colour is the drawing itself
    if not crisp:
        # JPEG leaves faint ripples round a drawing, which are thinner than any pale fill.
        broad = ndimage.maximum_filter(ndimage.minimum_filter(~outside, 5), 5)
        outside |= (
            ~broad & (distance < RIPPLE) & (ndimage.maximum_filter(distance, 17) > 2 * RIPPLE)
        )
        marks, _ = ndimage.label(~outside, np.ones((3, 3)))
        outside |= (np.bincount(marks.ravel()) < max(SPECK * marks.size, 3))[marks]
        # A smoothed edge is ink mixed with paper: unmix it, or it would be a pale fringe.
        rim = ndimage.binary_dilation(outside, np.ones((3, 3), bool)) & ~outside
        cover = distance[rim] / ndimage.maximum_filter(distance, 5)[rim].clip(1)
        for channel, plane in enumerate(paper):
            under = np.broadcast_to(plane, rim.shape)[rim]
            ink = under + (pixels[rim, channel] - under) / cover.clip(0.05)
            pixels[rim, channel] = ink.clip(0, 255).round()
        pixels[rim, 3] = (cover * 255).round()
    pixels[outside] = 0
    return Image.fromarray(pixels)


def _lighting(pixels: NDArray[np.uint8], colour: NDArray[np.float64]) -> list[NDArray[np.float32]]:
    """The paper's red, green and blue at each pixel: planes fitted to the border."""
    border = _border(pixels[..., :3]).astype(float)
    off = np.abs(border - colour).max(axis=1)
    if np.mean(off <= 2) > 0.6:
        return [np.array(value, np.float32) for value in colour]
    height, width = pixels.shape[:2]
    down, across = np.arange(height)[:, None], np.arange(width)[None]
    places = [_border(np.broadcast_to(each, (height, width))) for each in (down, across, 1)]
    bare = off <= SHADED
    fit = np.linalg.lstsq(np.stack(places, axis=1)[bare], border[bare], rcond=None)[0]
    return [(a * down + b * across + c).astype(np.float32) for a, b, c in fit.T]


def _border(array: NDArray[np.generic]) -> NDArray[np.int64]:
    return np.concatenate([array[0], array[-1], array[:, 0], array[:, -1]]).astype(np.int64)
