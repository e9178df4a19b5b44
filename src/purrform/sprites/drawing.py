"""What the clock, the race, the diagram and the template draw with."""

from functools import lru_cache

from PIL import ImageFont

Colour = tuple[int, int, int]  # sRGB, from 0 to 255
Ink = str | tuple[int, ...]  # any colour that Pillow takes
Point = tuple[float, float]

PAPER, INK, SOFT_INK = "#fffaf2", "#3d2f27", "#756254"
CYCLE_COLOURS = {"walk": "#2577b8", "run": "#c2452d", "tired": "#9a6a00", "sleep": "#6f4bb8"}


@lru_cache(16)
def font(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own, so that pictures are the same on every machine."""
    return ImageFont.load_default(pixels)
