"""Write the triangles and materials of another format into a glTF document."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purrform.formats.folder import Folder, last_name
from purrform.formats.gltf.document import INDEX_DATA, VERTEX_DATA, Document, Json
from purrform.formats.gltf.images import set_image
from purrform.geometry.arrays import Floats, Ints

LARGEST = 1e30  # coordinate, well within float32

UNPAINTED = (0.2, 0.22, 0.26)  # a slate grey, which shows against the room


@dataclass(frozen=True)
class Texture:
    paths: tuple[str, ...]  # what the model calls its file, best first
    content: bytes = b""  # if the model embeds it


@dataclass(frozen=True)
class Material:
    name: str = ""
    colour: tuple[float, ...] = UNPAINTED  # linear; a texture that is found replaces it
    opacity: float = 1.0
    texture: Texture | None = None
    normal_map: Texture | None = None
    cut_out: bool = False  # whether the texture's alpha makes holes


class MaterialWriter:
    """Adds each material and each texture to a document once."""

    def __init__(self, document: Document, folder: Folder) -> None:
        self._document, self._folder = document, folder
        self._materials: dict[Material, int] = {}
        self._textures: dict[object, tuple[int, bool]] = {}

    def index(self, material: Material) -> int:
        if material not in self._materials:
            self._materials[material] = self._document.add("materials", self._spec(material))
        return self._materials[material]

    def _spec(self, material: Material) -> Json:
        factor = np.nan_to_num([*material.colour, material.opacity], nan=1).clip(0, 1).tolist()
        surface: Json = {"baseColorFactor": factor, "metallicFactor": 0, "roughnessFactor": 0.9}
        spec: Json = {"name": material.name, "pbrMetallicRoughness": surface, "doubleSided": True}
        if material.texture:
            index, is_found = self._texture(material.texture)
            surface["baseColorTexture"] = {"index": index}
            if is_found:
                factor[:3] = 1, 1, 1
        if material.normal_map:
            index, is_found = self._texture(material.normal_map)
            if is_found:
                spec["normalTexture"] = {"index": index}
        if factor[3] < 1 or material.cut_out:
            spec["alphaMode"] = "BLEND" if factor[3] < 1 else "MASK"
        return spec

    def _texture(self, texture: Texture) -> tuple[int, bool]:
        """A texture's index, and whether its picture was found."""
        file = last_name(next(iter(texture.paths), "")) or "an embedded image"
        places = () if texture.content else map(self._folder.find, texture.paths)
        path = next(filter(None, places), None)
        if (key := texture.content or path or file) not in self._textures:
            image = self._document.add("images", {"name": file})
            content = self._folder.read(path) if path else texture.content
            is_found = set_image(self._document, image, file, content)
            self._textures[key] = self._document.add("textures", {"source": image}), is_found
        return self._textures[key]


def distinct_rows(*columns: NDArray[Any]) -> tuple[Ints, Ints]:
    """The first of each set of equal rows, and which of those each row equals.

    glTF has one index for all of a vertex's values, so corners share a vertex only if all agree.
    """
    table = np.column_stack(columns).astype(float) + 0.0  # so that -0 is 0
    rows = np.ascontiguousarray(table).view(f"V{table[0].nbytes}").ravel()
    _, first, inverse = np.unique(rows, return_index=True, return_inverse=True)
    order = first.argsort()
    return first[order], order.argsort()[inverse]


def add_primitive(
    document: Document,
    triangles: Ints,
    positions: Floats,
    normals: Floats | None = None,
    uvs: Floats | None = None,
    colours: Floats | None = None,
    *,
    has_normal_map: bool = False,
) -> Json:
    """Store one set of triangles. `uvs` start at the bottom left, and `colours` are sRGB."""
    attributes = {"POSITION": positions}
    if normals is not None and np.isfinite(normals).all():
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        if lengths.any():
            attributes["NORMAL"] = np.where(lengths > 0, normals / lengths.clip(1e-30), (0, 1, 0))
    if uvs is not None:
        attributes["TEXCOORD_0"] = np.nan_to_num(uvs).clip(-1e9, 1e9) * (1.0, -1.0) + (0, 1)
        if has_normal_map and "NORMAL" in attributes:
            attributes["TANGENT"] = _tangents(triangles, positions, attributes["NORMAL"], uvs)
    if colours is not None:
        seen = np.nan_to_num(colours[:, :3]).clip(0, 1)
        attributes["COLOR_0"] = np.where(
            seen > 0.04045, ((seen + 0.055) / 1.055) ** 2.4, seen / 12.92
        )
    return {
        "attributes": {
            name: document.add_accessor(values, target=VERTEX_DATA, bounds=name == "POSITION")
            for name, values in attributes.items()
        },
        "indices": document.add_accessor(triangles.ravel().astype("u4"), target=INDEX_DATA),
    }


def _tangents(triangles: Ints, positions: Floats, normals: Floats, uvs: Floats) -> Floats:
    """The way that u grows at each vertex, and the side on which v grows, for a normal map."""
    corners = triangles.reshape(-1, 3)
    edges, steps = (each[corners[:, 1:]] - each[corners[:, :1]] for each in (positions, uvs))
    (u1, v1), (u2, v2) = steps.transpose(1, 2, 0)[..., None]
    first, second = edges.swapaxes(0, 1) * np.sign(u1 * v2 - u2 * v1)
    sums = np.zeros((len(positions), 2, 3))
    ways = np.stack([first * v2 - second * v1, second * u1 - first * u2], axis=1)
    np.add.at(sums, corners, np.nan_to_num(ways, posinf=0, neginf=0)[:, None])
    along = sums[:, 0] - normals * (normals * sums[:, 0]).sum(1, keepdims=True)
    lengths = np.linalg.norm(along, axis=1, keepdims=True)
    along = np.where(lengths > 1e-30, along / lengths.clip(1e-30), (1, 0, 0))
    sides = np.where((np.cross(normals, along) * sums[:, 1]).sum(1) < 0, -1, 1)
    return np.column_stack([along, sides])
