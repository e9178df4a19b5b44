"""Read STL, binary or text."""

import io

import numpy as np
from trimesh.exchange.stl import load_stl

from purrform.formats.folder import Folder
from purrform.formats.gltf.primitives import check_triangle_count
from purrform.formats.meshes.piece import Piece
from purrform.formats.surfaces import distinct_rows

_HEADER, _FACET = 84, 50  # bytes in a binary file


def stl_pieces(raw: bytes, folder: Folder) -> list[Piece]:
    count = int.from_bytes(raw[_HEADER - 4 : _HEADER], "little")
    if count and _HEADER + count * _FACET <= len(raw):
        raw = raw[: _HEADER + count * _FACET]  # some writers pad the file
    else:
        count = raw.lower().count(b"endfacet")
    check_triangle_count(str(folder.model), count)
    loaded = load_stl(io.BytesIO(raw))
    pieces = []
    for solid in loaded.get("geometry", {"": loaded}).values():
        # STL repeats a vertex in each of its triangles. Equal ones are joined.
        corners = np.asarray(solid["vertices"], float)
        first, faces = distinct_rows(corners)
        name = solid["metadata"].get("name", "")
        pieces.append(Piece(name, faces.reshape(-1, 3), corners[first]))
    return pieces
