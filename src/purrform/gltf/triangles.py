"""The triangles of a mesh's primitives."""

from collections.abc import Iterable

import numpy as np

from purrform.errors import PurrformError
from purrform.geometry.arrays import Ints
from purrform.gltf.document import Document, Json

MAX_TRIANGLES = 2_000_000
TRIANGLES, _STRIP, _FAN = 4, 5, 6  # primitive modes; the others are points and lines


def check_triangles(document: Document, primitives: Iterable[Json]) -> None:
    """Refuse too many, before any is read."""
    count = 0
    for primitive in primitives:
        accessor = primitive.get("indices", primitive["attributes"]["POSITION"])
        corners = document.item("accessors", accessor)["count"]
        count += corners // 3 if primitive.get("mode", TRIANGLES) == TRIANGLES else corners - 2
    if count > MAX_TRIANGLES:
        raise PurrformError(
            f"{document.name} has {count:,} triangles, over the limit of {MAX_TRIANGLES:,}. "
            "Simplify its mesh."
        )


def read_triangles(document: Document, primitive: Json, vertices: int) -> Ints:
    corners: Ints = np.arange(vertices)
    if "indices" in primitive:
        corners = document.accessor(primitive["indices"])[:, 0].astype(int)
    if corners.min() < 0 or corners.max() >= vertices:
        raise document.damaged("a triangle refers to a vertex that does not exist")
    mode, n = primitive.get("mode", TRIANGLES), np.arange(len(corners) - 2)
    if mode == _STRIP:
        return corners[np.stack([n, n + 1 + n % 2, n + 2 - n % 2], axis=1)]
    if mode == _FAN:
        return corners[np.stack([n + 1, n + 2, 0 * n], axis=1)]
    return corners.reshape(-1, 3)
