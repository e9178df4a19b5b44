"""Colours, a font and small picture operations that the sprites, the clock and the race share."""

import base64
import io
import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import resvg_py
from PIL import Image, ImageFont

Colour = tuple[int, int, int]  # sRGB, from 0 to 255
Ink = str | tuple[int, ...]  # any colour that Pillow takes
Point = tuple[float, float]
Box = tuple[int, int, int, int]  # left, top, right and bottom, in pixels

PAPER, INK, SOFT_INK = "#fffaf2", "#3d2f27", "#756254"
CYCLE_COLOURS = {"walk": "#2577b8", "run": "#c2452d", "tired": "#9a6a00", "sleep": "#6f4bb8"}


@lru_cache(16)
def font(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own, so that pictures are the same on every machine."""
    return ImageFont.load_default(pixels)


def rasterised(svg: str, **options: Any) -> Image.Image:
    """An SVG of our own as RGBA. `options` are resvg's."""
    png = resvg_py.svg_to_bytes(svg_string=svg, **options)
    return Image.open(io.BytesIO(bytes(png))).convert("RGBA")


def encoded(image: Image.Image, kind: str = "PNG", **options: Any) -> bytes:
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def data_url(content: bytes, kind: str = "png") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def box_round(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def resized(image: Image.Image, size: tuple[int, int], scale: float, crisp: bool) -> Image.Image:
    """`crisp` pixel art first grows by a whole number, so that its pixels stay square and even."""
    if not crisp:
        return image.resize(size, Image.Resampling.LANCZOS)
    blocks = image.width * math.ceil(scale), image.height * math.ceil(scale)
    return image.resize(blocks, Image.Resampling.NEAREST).resize(size, Image.Resampling.HAMMING)
