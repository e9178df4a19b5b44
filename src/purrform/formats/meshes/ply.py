"""Read PLY, binary or text, with its colours or its texture."""

import io
import re
from typing import Any

import numpy as np
from trimesh.exchange.ply import load_ply

from purrform.files.text import decode_loosely
from purrform.formats.folder import Folder
from purrform.formats.gltf.primitives import check_triangle_count
from purrform.formats.meshes.piece import Piece
from purrform.formats.surfaces import Material, Texture
from purrform.geometry.arrays import Floats

_FACES = re.compile(r"^element\s+face\s+(\d+)", re.MULTILINE)
_TEXTURE = re.compile(r"^comment\s+TextureFile\s+(.*\S)", re.MULTILINE | re.IGNORECASE)
_REMARK = re.compile(rb"^(?:comment|obj_info).*\n", re.MULTILINE)


def ply_pieces(raw: bytes, folder: Folder) -> list[Piece]:
    end = raw.index(b"end_header")
    header = decode_loosely(raw[:end])
    count = sum(map(int, _FACES.findall(header)))
    check_triangle_count(str(folder.model), count)
    if not count:
        return [Piece("", np.zeros((0, 3), int), np.zeros((1, 3)))]
    # trimesh takes the header for UTF-8, which comments often are not.
    loaded = load_ply(io.BytesIO(_REMARK.sub(b"", raw[:end]) + raw[end:]), skip_materials=True)
    faces, positions = np.asarray(loaded["faces"], int), np.asarray(loaded["vertices"], float)
    if len(faces) < count:
        raise ValueError("the faces are cut short")

    def of_vertices(values: Any) -> Floats | None:
        """trimesh splits vertices along a texture's seams, but not their other values."""
        return values if values is not None and len(values) == len(positions) else None

    uvs = of_vertices(getattr(loaded.get("visual"), "uv", None))
    normals = of_vertices(loaded.get("vertex_normals")) if uvs is None else None
    colours = of_vertices(loaded.get("vertex_colors"))
    if colours is None and uvs is None and loaded.get("face_colors") is not None:
        corners = faces.ravel()
        colours = np.repeat(loaded["face_colors"], faces.shape[1], axis=0)
        positions, normals = positions[corners], None
        faces = np.arange(len(corners)).reshape(faces.shape)
    if colours is not None and colours.dtype.kind != "f":
        colours = colours / np.iinfo(colours.dtype.name).max
    files = _TEXTURE.findall(header)
    material = Material(texture=Texture((files[0],))) if files else None
    return [Piece("", faces, positions, normals, uvs, colours, material)]
