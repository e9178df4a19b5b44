"""Read STL, binary or text. trimesh would need eight times a text file's size in memory."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np

from purrform.files.text import decode_loosely
from purrform.formats.folder import Folder
from purrform.formats.gltf.primitives import check_triangle_count
from purrform.formats.meshes.piece import Piece
from purrform.formats.surfaces import distinct_rows
from purrform.geometry.arrays import Floats

_HEADER = 84  # bytes in a binary file
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
_SOLID = re.compile(rb"(?<![^\r\n\xbf])[ \t]*solid([^\r\n]*)")  # on a new line, or after a BOM
_VERTEX = re.compile(rb"vertex\s+(\S+)\s+(\S+)\s+(\S+)")


def stl_pieces(raw: bytes, folder: Folder) -> list[Piece]:
    count = int.from_bytes(raw[_HEADER - 4 : _HEADER], "little")
    if count and _HEADER + count * _FACET.itemsize <= len(raw):  # some writers pad the file
        check_triangle_count(str(folder.model), count)
        return [_welded("", np.frombuffer(raw, _FACET, count, _HEADER)["corners"].reshape(-1, 3))]
    return [_welded(*solid) for solid in _solids(raw, folder)]


def _solids(raw: bytes, folder: Folder) -> Iterator[tuple[str, Floats]]:
    """The name and the corners of each solid in a text file."""
    if raw.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raw = decode_loosely(raw).encode()
    text, at, seen = raw.lower(), 0, Counter[str]()
    check_triangle_count(str(folder.model), text.count(b"endfacet"))
    while opening := _SOLID.search(text, at):
        end = text.index(b"endsolid", opening.end())
        numbers = (each.groups() for each in _VERTEX.finditer(text, opening.end(), end))
        corners = np.fromiter(map(float, chain.from_iterable(numbers)), float).reshape(-1, 3)
        if len(corners):
            name = decode_loosely(raw[slice(*opening.span(1))]).strip()
            seen[name] += 1
            yield (name if seen[name] == 1 else f"{name}_{seen[name]}"), corners
        at = end


def _welded(name: str, corners: Floats) -> Piece:
    """STL repeats a vertex in each of its triangles. Equal ones are joined."""
    first, faces = distinct_rows(corners)
    return Piece(name, faces.reshape(-1, 3), corners[first].astype(float))
