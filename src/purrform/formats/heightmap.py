"""Read a heightmap PNG as a mesh, centred on the origin, with black at height 0."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from purrform.errors import LARGEST_SIDE, PurrformError
from purrform.formats.gltf.document import Document
from purrform.formats.surfaces import add_primitive
from purrform.geometry.arrays import Floats

_SIZE = 20.0  # metres along the picture's longer side
_HEIGHT = 2.0  # metres from black to white
_MOST_POINTS = 513  # along the longer side, which makes half a million triangles
_FINEST = 4  # cells between two pixels of a small picture, so that its hills are round
_BLURS = (8, 4, 4, 2, 2, 1, 1)  # points; each evens out terraces about twice that wide


def read_heightmap(raw: bytes, path: Path) -> Document:
    """Seen from above, the picture has +X to its right and +Z at its bottom."""
    image, white = _brightness(raw, path)
    pixels = np.array(image.size)
    extent = _SIZE * (pixels - 1) / (pixels.max() - 1)
    cells = min(_FINEST * (int(pixels.max()) - 1), _MOST_POINTS - 1)
    columns, rows = np.maximum(np.rint(extent / _SIZE * cells).astype(int), 1) + 1
    if pixels.max() > _MOST_POINTS:
        image = image.resize((columns, rows), Image.Resampling.BILINEAR)
    levels = _without_terraces(np.asarray(image, float), 1.0 if white == 255 else 0.0)
    zoom = np.divide((rows, columns), levels.shape)
    smooth = ndimage.zoom(levels, zoom, order=3, mode="nearest")
    # A spline rings beside a cliff, so it is held within the pixels round each point.
    least, most = (
        ndimage.zoom(extreme(levels, 3), zoom, order=0, mode="nearest")
        for extreme in (ndimage.minimum_filter, ndimage.maximum_filter)
    )
    return _grid(smooth.clip(least, most) * _HEIGHT / white, extent, path)


def _brightness(raw: bytes, path: Path) -> tuple[Image.Image, int]:
    """The picture in floats, and the value of white."""
    too_large = PurrformError(
        f"{path} is over the limit of {LARGEST_SIDE:,} pixels a side for a heightmap. Shrink it."
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(raw), formats=["PNG"])
            if max(image.size) > LARGEST_SIDE:
                raise too_large
            if min(image.size) < 2:
                raise PurrformError(f"{path} is too small: a heightmap needs 2 pixels each way.")
            return image.convert("F"), 65535 if image.mode.startswith("I") else 255
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError) as error:
        raise PurrformError(
            f"{path} cannot be read as a heightmap: it is empty, damaged or not a PNG. "
            "Save it again as a PNG."
        ) from error


def _without_terraces(levels: Floats, step: float) -> Floats:
    """Smoother levels that would round to the same ones, so that cliffs stay sharp."""
    smooth = levels
    for blur in _BLURS if step else ():
        smooth = ndimage.gaussian_filter(smooth, blur, mode="nearest")
        smooth = smooth.clip(levels - step / 2, levels + step / 2)
    return smooth


def _grid(heights: Floats, extent: Floats, path: Path) -> Document:
    rows, columns = heights.shape
    x, z = np.linspace(-0.5, 0.5, columns) * extent[0], np.linspace(-0.5, 0.5, rows) * extent[1]
    points = np.stack(np.broadcast_arrays(x, heights, z[:, None]), axis=-1).reshape(-1, 3)
    along_z, along_x = np.gradient(heights, z, x)
    normals = np.stack([-along_x, np.ones_like(heights), -along_z], axis=-1).reshape(-1, 3)
    index = np.arange(heights.size).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    document = Document(name=str(path))
    primitive = add_primitive(document, np.stack([a, b, c, a, c, d], axis=-1), points, normals)
    document.add("meshes", {"name": path.stem, "primitives": [primitive]})
    document.add("nodes", {"name": path.stem, "mesh": 0})
    document.json |= {
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "extras": {"purrform": {"source": {"format": "png"}}},
    }
    return document
