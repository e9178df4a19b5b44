"""Put single drawings in the place of some poses."""

import math
from collections.abc import Mapping
from dataclasses import replace

from PIL import Image

from purrform.cycles.reading.placing import is_pixel_art, outline
from purrform.cycles.sprites import Sprites

_SINK = 0.04  # of a cell's height: an outline or a shadow may reach this far below the ground


def with_drawings(sprites: Sprites, drawings: Mapping[int, Image.Image]) -> Sprites:
    images = list(sprites.images)
    for pose, drawing in drawings.items():
        images[pose] = _fitted(drawing, sprites, pose)
    return replace(sprites, images=tuple(images))


def _fitted(drawing: Image.Image, sprites: Sprites, pose: int) -> Image.Image:
    """As large as the pose that it replaces and on the same spot, as far as the cell allows."""
    (width, height), drawn = sprites.cell, outline(drawing) or (0, 0, *drawing.size)
    # One that was drawn over a pose from the sheet is in its place already.
    if drawing.size == sprites.cell and drawn[3] <= sprites.pivot[1] + _SINK * height:
        return drawing
    left, top, right, foot = outline(sprites.images[pose]) or (0, 0, width, height)
    drawing = drawing.crop(drawn)
    alike = math.sqrt((right - left) * (foot - top) / (drawing.width * drawing.height))
    scale = min(alike, (width - 2) / drawing.width, (foot - 1) / drawing.height)
    size = max(round(drawing.width * scale), 1), max(round(drawing.height * scale), 1)
    is_blocky = sprites.pixel_art or (scale > 1 and is_pixel_art([drawing]))
    drawing = drawing.resize(
        size, Image.Resampling.NEAREST if is_blocky else Image.Resampling.LANCZOS
    )
    if sprites.pixel_art:
        drawing.putalpha(drawing.getchannel("A").point(lambda alpha: 255 * (alpha >= 128)))
    cell = Image.new("RGBA", sprites.cell)
    x = min(max((left + right - size[0]) // 2, 1), width - 1 - size[0])
    cell.paste(drawing, (x, foot - size[1]))
    return cell
