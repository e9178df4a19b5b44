"""Flat shapes and text with smooth edges, placed in units of a layout."""

from collections.abc import Sequence
from functools import lru_cache

from PIL import Image, ImageDraw

from purrform.cycles.drawing import Ink, Point
from purrform.cycles.race.lettering import stencil

_FINE = 3


class Pen:
    def __init__(self, picture: Image.Image, scale: float) -> None:
        self.picture, self.scale = picture, scale  # pixels in a unit

    def pixels(self, length: float) -> int:
        return round(length * self.scale)

    def size(self, length: float) -> int:
        return max(self.pixels(length), 1)

    def box(self, x: float, y: float, width: float, height: float, ink: Ink) -> None:
        left, top = self.pixels(x), self.pixels(y)
        right, bottom = self.pixels(x + width), self.pixels(y + height)
        self.picture.paste(ink, (left, top, max(right, left + 1), max(bottom, top + 1)))

    def card(
        self, x: float, y: float, width: float, height: float, ink: Ink, radius: float = 99
    ) -> None:
        self.stamp(x, y, _rounded(self.size(width), self.size(height), self.size(radius)), ink)

    def shadow(self, x: float, y: float, width: float, height: float) -> None:
        """About a centre."""
        mask = _oval(self.size(width), self.size(height))
        self.stamp(x - width / 2, y - height / 2, mask, (40, 30, 50))

    def shape(self, x: float, y: float, side: float, points: Sequence[Point], ink: Ink) -> None:
        """`points` run from 0 to 1 in a square."""
        self.stamp(x, y, _polygon(tuple(points), self.size(side)), ink)

    def stamp(self, x: float, y: float, mask: Image.Image, ink: Ink | Image.Image) -> None:
        self.picture.paste(ink, (self.pixels(x), self.pixels(y)), mask)

    def letters(self, text: str, size: float, *, bold: bool = False) -> Image.Image:
        return stencil(text, self.size(size), bold=bold)

    def write(self, x: float, y: float, mask: Image.Image, ink: Ink, align: float = 0) -> float:
        """Centred on `y`, with the share `align` of its width left of `x`. Gives its right edge."""
        width = self.width(mask)
        self.stamp(x - align * width, y - mask.height / self.scale / 2, mask, ink)
        return x + (1 - align) * width

    def width(self, mask: Image.Image) -> float:
        return mask.width / self.scale


@lru_cache(128)
def _rounded(width: int, height: int, radius: int) -> Image.Image:
    mask = Image.new("L", (width * _FINE, height * _FINE))
    radius = min(radius * _FINE, (min(mask.size) - 2) // 2)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, mask.width - 1, mask.height - 1), radius, 255)
    return mask.reduce(_FINE)


@lru_cache(16)
def _oval(width: int, height: int) -> Image.Image:
    mask = Image.new("L", (width * _FINE, height * _FINE))
    ImageDraw.Draw(mask).ellipse((0, 0, mask.width - 1, mask.height - 1), 46)
    return mask.reduce(_FINE)


@lru_cache(16)
def _polygon(points: tuple[Point, ...], side: int) -> Image.Image:
    mask = Image.new("L", (side * _FINE, side * _FINE))
    ImageDraw.Draw(mask).polygon([(x * mask.width, y * mask.height) for x, y in points], 255)
    return mask.reduce(_FINE)
