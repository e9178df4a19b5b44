"""A weighted mesh with one material: what becomes a glTF primitive."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from purrform.geometry.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    points: Floats
    normals: Floats
    triangles: Ints
    weights: Floats  # (vertices, joints)
    roughness: float
    colour: tuple[int, int, int] = (255, 255, 255)  # sRGB
    uvs: Floats | None = None
    jpeg: bytes | None = None
    colours: Floats | None = None  # (vertices, 3), linear


def encode(pixels: Floats, quality: int) -> bytes:
    """A JPEG of sRGB values from 0 to 255."""
    file = io.BytesIO()
    image = Image.fromarray(np.clip(pixels, 0, 255).round().astype(np.uint8))
    image.save(file, "JPEG", quality=quality, subsampling=0, optimize=True)
    return file.getvalue()
