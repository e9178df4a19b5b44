"""Read OBJ, with the materials of its MTL files.

The text is parsed a block at a time, since trimesh needs fifteen times a file's size in memory.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from purrform.files.text import decode_loosely
from purrform.formats.folder import Folder
from purrform.formats.gltf.primitives import check_triangle_count
from purrform.formats.meshes.piece import Piece
from purrform.formats.polygons import triangulate
from purrform.formats.surfaces import Material, Texture, distinct_rows
from purrform.geometry.arrays import Floats, Ints

_BLOCK = 4_000_000  # characters
_LISTS = {"v ": 6, "vt": 2, "vn": 3}  # with the numbers in a row; a vertex may have a colour
_STATEMENT = re.compile(r"(o|g|usemtl|mtllib)(?: (.*))?")
_INDENT, _COMMENT, _NO_INDEX = map(re.compile, (r"\n +", r"#.*", r"/(?![-\d])"))
_OPTIONS = re.compile(r"^(?:-(?:imfchan +\w+|type +\w+|\w+(?: +(?:on|off|[-+.\d]+)(?= ))+) +)*")


def obj_pieces(raw: bytes, folder: Folder) -> list[Piece]:
    check_triangle_count(str(folder.model), raw.count(b"\nf "), is_whole=False)
    contents = _Contents(str(folder.model))
    for block in _blocks(_plain(raw)):
        contents.add(block.split("\n"))
    vertices, uvs, normals = (np.vstack(contents.lists.pop(key)) for key in _LISTS)
    if not contents.faces or not len(vertices):
        return [Piece("", np.zeros((0, 3), int), vertices[:, :3])]
    materials = _materials(list(contents.libraries), folder)
    pieces = []
    for (name, material), faces in contents.faces.items():
        sizes, corners = map(np.concatenate, zip(*faces, strict=True))
        if corners[:, 0].min() < 0:
            raise ValueError("a face lacks some of its vertices")
        is_listed = (corners[:, 1:] >= 0) & (corners[:, 1:] < (len(uvs), len(normals)))
        has_uvs, has_normals = (bool(column.all()) for column in is_listed.T)
        triangles, _ = triangulate(sizes, vertices[corners[:, 0], :3])
        if has_uvs or has_normals:
            first, indices = distinct_rows(corners[:, [True, has_uvs, has_normals]])
        else:
            _, first, indices = np.unique(corners[:, 0], return_index=True, return_inverse=True)
        own, uv, normal = corners[first].T
        pieces.append(
            Piece(
                name,
                indices[triangles],
                vertices[own, :3],
                normals[normal] if has_normals else None,
                uvs[uv] if has_uvs else None,
                _colours(vertices[own, 3:]),
                materials.get(material, Material(material)),
            )
        )
    return pieces


class _Contents:
    """What a file has stated so far."""

    def __init__(self, name: str) -> None:
        self.lists: dict[str, list[Floats]] = {key: [] for key in _LISTS}
        # By object and material: polygons' sizes, and each corner's row in each list, or -1.
        self.faces: dict[tuple[str, str], list[tuple[Ints, Ints]]] = {}
        self.libraries: dict[str, None] = {}
        self._name, self._triangles, self._rows = name, 0, np.zeros(len(_LISTS), int)
        self._state, self._pair = {"o": "", "g": "", "usemtl": ""}, ("", "")

    def add(self, lines: list[str]) -> None:
        keys = np.array(lines, "U2")
        listed = np.column_stack([keys == key for key in _LISTS])
        for (key, width), chosen in zip(_LISTS.items(), listed.T, strict=True):
            self.lists[key].append(_numbers(list(compress(lines, chosen.tolist())), width))
        rows = self._rows + listed.cumsum(0)
        self._rows = rows[-1]
        faces: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number in np.flatnonzero(~listed.any(1)).tolist():
            if lines[number].startswith("f "):
                faces[self._pair].append(number)
            elif found := _STATEMENT.fullmatch(lines[number]):
                self._set(found[1], (found[2] or "").strip())
        for pair, own in faces.items():
            self._add_faces(pair, [lines[number][2:] for number in own], rows[own])

    def _set(self, key: str, value: str) -> None:
        if key == "mtllib":
            self.libraries[value] = None
        self._state[key] = value
        self._pair = self._state["o"] or self._state["g"], self._state["usemtl"]

    def _add_faces(self, pair: tuple[str, str], lines: list[str], rows: Ints) -> None:
        """`rows` has the lists' lengths at each line, from which a negative index counts back."""
        text, sizes = " ".join(lines), np.array([len(line.split()) for line in lines])
        self._triangles += int((sizes - 2).clip(0).sum())
        check_triangle_count(self._name, self._triangles, is_whole=False)
        widths = np.ones(sizes.sum(), int)
        if "/" in text:
            widths += [corner.count("/") for corner in text.split()]
        given = np.zeros((len(widths), len(_LISTS)), int)
        numbers = _NO_INDEX.sub("/0", text).replace("/", " ")
        given[np.arange(len(_LISTS)) < widths[:, None]] = np.loadtxt([numbers], int)
        corners = np.where(given < 0, given + rows.repeat(sizes, axis=0), given - 1)
        if (kept := sizes > 2).any():
            self.faces.setdefault(pair, []).append((sizes[kept], corners[kept.repeat(sizes)]))


def _numbers(lines: list[str], width: int) -> Floats:
    """The numbers that follow each line's key, as far as all lines have them, and then NaN."""
    table = np.full((len(lines), width), np.nan)
    if lines:
        count = min(width, min(map(len, map(str.split, lines))) - 1)
        table[:, :count] = np.loadtxt(lines, usecols=range(1, count + 1), ndmin=2)
    return table


def _colours(values: Floats) -> Floats | None:
    if np.isnan(values).any():
        return None
    return values / 255 if values.max() > 2 else values


def _blocks(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield text[start:end]
        start = end


def _plain(raw: bytes) -> str:
    """Text with one statement on each line, and no indents or comments."""
    text = f"\n{decode_loosely(raw)}\n"
    # Looking for a character is much quicker than a replacement that finds nothing.
    for old, new in (("\r\n", "\n"), ("\r", "\n"), ("\\\n", " "), ("\t", " ")):
        text = text.replace(old, new) if old[0] in text else text
    return _COMMENT.sub(_unless_in_name, _INDENT.sub("\n", text))


def _unless_in_name(comment: re.Match[str]) -> str:
    """A name may hold a #, as 3ds Max's "Material #25" does."""
    text, at = comment.string, comment.start()
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return comment[0] if line and not line.startswith(("v", "f ")) else ""


def _materials(libraries: list[str], folder: Folder) -> dict[str, Material]:
    paths: list[Path | None] = []
    for named in libraries:  # one name with spaces, or several names
        whole = folder.find(named.strip('"'))
        paths += [whole] if whole else map(folder.find, named.split())
    if libraries and not any(paths):  # the pair was renamed
        paths = [folder.find(folder.model.with_suffix(".mtl").name)]
    tables: dict[str, dict[str, str]] = {}
    for path in dict.fromkeys(filter(None, paths)):
        table: dict[str, str] = {}
        for line in _plain(folder.read(path)).split("\n"):
            key, _, value = line.partition(" ")
            if key.lower() == "newmtl":
                table = tables.setdefault(value.strip(), {})
            table[key.lower()] = value.strip()
    return {name: _material(name, table) for name, table in tables.items()}


def _material(name: str, table: dict[str, str]) -> Material:
    values: dict[str, Any] = {}
    with suppress(KeyError, ValueError):
        values["colour"] = tuple(np.broadcast_to(np.array(table["kd"].split()[:3], float), 3))
    with suppress(KeyError, ValueError):
        values["opacity"] = float(table["d"]) or 1.0  # some writers mean opaque by 0
    for field, key in (("texture", "map_kd"), ("normal_map", "norm")):
        if table.get(key):
            values[field] = Texture((_OPTIONS.sub("", table[key]).strip('"'),))
    return Material(name, cut_out="map_d" in table, **values)
