"""Read PLY, binary or text, with its colours or its texture."""

import io
import logging
import re
from typing import Any, Literal

import numpy as np

from purrform.files.text import decode_loosely
from purrform.formats.folder import Folder
from purrform.formats.gltf.primitives import check_triangle_count
from purrform.formats.meshes.piece import Piece
from purrform.formats.surfaces import Material, Texture
from purrform.geometry.arrays import Floats

_FACES = re.compile(r"^element\s+face\s+(\d+)", re.MULTILINE)
_TEXTURE = re.compile(r"^comment\s+TextureFile\s+(.*\S)", re.MULTILINE | re.IGNORECASE)
_BYTES = {"char": 1, "short": 2, "int": 4, "float": 4, "double": 8}  # others name their bits
_REMARK = re.compile(rb"^(?:comment|obj_info).*\n", re.MULTILINE)

logging.getLogger("trimesh").addHandler(logging.NullHandler())


def ply_pieces(raw: bytes, folder: Folder) -> list[Piece]:
    from trimesh.exchange.ply import load_ply  # slow to import

    if b"\n" not in raw and b"\0" not in raw:  # text with the old Mac's line endings
        raw = raw.replace(b"\r", b"\n")
    end = raw.index(b"end_header")
    header = decode_loosely(raw[:end])
    count = sum(map(int, _FACES.findall(header)))
    check_triangle_count(str(folder.model), count)
    if not count:
        return [Piece("", np.zeros((0, 3), int), np.zeros((1, 3)))]
    # trimesh takes the header for UTF-8, which comments often are not.
    raw = _REMARK.sub(b"", raw[:end]) + raw[end:]
    try:
        loaded = load_ply(io.BytesIO(raw), skip_materials=True)
    except ValueError:
        loaded = load_ply(io.BytesIO(_triangulated(raw, folder)), skip_materials=True)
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


def _triangulated(raw: bytes, folder: Folder) -> bytes:
    """A binary file with its polygons cut into fans, since trimesh needs them all of one size."""
    at = raw.index(b"\n", raw.index(b"end_header")) + 1
    start, vertex, face, *_ = raw[:at].decode().replace("end_header", "").split("element ")
    (count, *columns), (polygons, corners) = map(_last_words, (vertex, face))
    if "binary" not in start:
        raise ValueError("the text cannot be parsed")
    end = at + int(count[0]) * sum(_width(kind) for kind, _ in columns)
    vertices, at = raw[at:end], end
    head, step = _width(corners[1]), _width(corners[2])
    order: Literal["big", "little"] = "big" if "big" in start else "little"
    three = (3).to_bytes(head, order)
    triangles: list[bytes] = []
    for _ in range(int(polygons[0])):
        size, at = int.from_bytes(raw[at : at + head], order), at + head
        if (end := at + size * step) > len(raw):
            raise ValueError("the faces are cut short")
        check_triangle_count(str(folder.model), len(triangles) + size - 2, is_whole=False)
        first = three + raw[at : at + step]
        triangles += (first + raw[n : n + 2 * step] for n in range(at + step, end - step, step))
        at = end
    face = f"face {len(triangles)}\nproperty {' '.join(corners)}\nend_header\n"
    return "element ".join((start, vertex, face)).encode() + vertices + b"".join(triangles)


def _last_words(element: str) -> list[list[str]]:
    """The words of each of an element's lines, after the first."""
    return [line.split()[1:] for line in element.strip().splitlines()]


def _width(kind: str) -> int:
    bits = re.search(r"\d+", kind)
    return int(bits[0]) // 8 if bits else _BYTES[kind.removeprefix("u")]
