"""Write the triangles and materials of another format into a glTF document."""

from dataclasses import dataclass

import numpy as np

from purrform.formats.folder import Folder, last_name
from purrform.formats.gltf.document import INDEX_DATA, VERTEX_DATA, Document, Json
from purrform.formats.gltf.images import set_image
from purrform.geometry.arrays import Floats, Ints


@dataclass(frozen=True)
class Texture:
    paths: tuple[str, ...]  # what the model calls its file, best first
    content: bytes = b""  # if the model embeds it


@dataclass(frozen=True)
class Material:
    name: str = ""
    colour: tuple[float, ...] = (0.8, 0.8, 0.8)  # linear; a texture that is found replaces it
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


def add_primitive(
    document: Document,
    triangles: Ints,
    positions: Floats,
    normals: Floats | None = None,
    uvs: Floats | None = None,
    colours: Floats | None = None,
) -> Json:
    """Store one set of triangles. `uvs` start at the bottom left, and `colours` are sRGB."""
    attributes = {"POSITION": positions}
    if normals is not None and np.isfinite(normals).all():
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        if lengths.any():
            attributes["NORMAL"] = np.where(lengths > 0, normals / lengths.clip(1e-30), (0, 1, 0))
    if uvs is not None:
        attributes["TEXCOORD_0"] = np.nan_to_num(uvs).clip(-1e9, 1e9) * (1.0, -1.0) + (0, 1)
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
