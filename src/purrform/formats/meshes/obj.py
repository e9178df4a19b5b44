"""Read OBJ, with the materials of its MTL files."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from trimesh.exchange.obj import load_obj

from purrform.files.text import decode_loosely
from purrform.formats.folder import Folder
from purrform.formats.gltf.primitives import check_triangle_count
from purrform.formats.meshes.piece import Piece
from purrform.formats.surfaces import Material, Texture

_STATEMENT = re.compile(r"\n(o|g|usemtl|mtllib)(?: +([^\n]*))?(?=\n)")
_FACE, _INDENT, _COMMENT = map(re.compile, (r"\nf (.*)", r"\n +", r"#.*"))
_OPTIONS = re.compile(r"^(?:-(?:imfchan +\w+|type +\w+|\w+(?: +(?:on|off|[-+.\d]+)(?= ))+) +)*")


def obj_pieces(raw: bytes, folder: Folder) -> list[Piece]:
    text = _plain(raw)
    faces = _FACE.findall(text)
    check_triangle_count(str(folder.model), sum(map(len, map(str.split, faces))) - 2 * len(faces))
    if "-" in "".join(faces):
        text = "\n".join(_counted_from_start(text))

    # trimesh loses names, and the material of a face that follows an `o`. So each pair of an
    # object and a material becomes a numbered object.
    state = {"o": "", "g": "", "usemtl": ""}
    pairs: dict[tuple[str, str], int] = {("", ""): 0}
    libraries: dict[str, None] = {}

    def numbered(found: re.Match[str]) -> str:
        value = (found[2] or "").strip()
        if found[1] == "mtllib":
            libraries[value] = None
            return ""
        state[found[1]] = value
        pair = state["o"] or state["g"], state["usemtl"]
        return f"\no {pairs.setdefault(pair, len(pairs))}"

    text = "o 0" + _STATEMENT.sub(numbered, text)
    loaded = load_obj(io.StringIO(text), skip_materials=True, split_objects=True)
    if "geometry" not in loaded:
        return [Piece("", np.zeros((0, 3), int), loaded["vertices"])]
    materials = _materials(list(libraries), folder)
    pieces = []
    for (name, material), number in pairs.items():
        if mesh := loaded["geometry"].get(str(number)):
            uvs, colours = getattr(mesh["visual"], "uv", None), mesh.get("vertex_colors")
            pieces.append(
                Piece(
                    name,
                    mesh["faces"],
                    mesh["vertices"],
                    mesh.get("vertex_normals"),
                    None if uvs is None else uvs[:, :2],
                    colours / 255 if colours is not None and colours.max() > 2 else colours,
                    materials.get(material, Material(material)),
                )
            )
    return pieces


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


def _counted_from_start(text: str) -> Iterator[str]:
    """A negative index counts back from its own line, and not from the end as trimesh has it."""
    seen = {"v": 0, "vt": 0, "vn": 0}
    for line in text.split("\n"):
        key, _, rest = line.partition(" ")
        if key in seen:
            seen[key] += 1
        elif key == "f":
            corners = (zip(each.split("/"), seen.values(), strict=False) for each in rest.split())
            line = "f " + " ".join(
                "/".join(str(count + 1 + int(n)) if n[:1] == "-" else n for n, count in corner)
                for corner in corners
            )
        yield line


def _materials(libraries: list[str], folder: Folder) -> dict[str, Material]:
    """trimesh's own reader of MTL takes a map's options for part of its name, and opens it."""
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
