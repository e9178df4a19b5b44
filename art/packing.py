"""Puts the skeleton and the parts into a glTF document, in metres."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from art.parts import Part
from art.weights import strongest_four
from purrform.formats.gltf.document import INDEX_DATA, VERTEX_DATA, Document, Json
from purrform.geometry.arrays import Floats


class Armature(NamedTuple):
    names: Sequence[str]  # parents first, starting with the root
    parents: Sequence[int]
    places: Floats
    anatomy: Json  # its map
    metres: float  # in one unit of the places, and of the parts' points


def _add_skeleton(document: Document, armature: Armature) -> int:
    """Add the joints as the first nodes, and return their skin."""
    places = armature.places * armature.metres
    for index, (name, parent) in enumerate(zip(armature.names, armature.parents, strict=True)):
        node: Json = {"name": name}
        if parent >= 0:
            node["translation"] = (places[index] - places[parent]).round(7).tolist()
            document.item("nodes", parent).setdefault("children", []).append(index)
        document.add("nodes", node)
    inverse_binds = np.tile(np.eye(4), (len(places), 1, 1))
    inverse_binds[:, 3, :3] = -places  # column-major
    skin = {"joints": list(range(len(places))), "skeleton": 0}
    return document.add(
        "skins", skin | {"inverseBindMatrices": document.add_accessor(inverse_binds)}
    )


def _add_material(document: Document, part: Part) -> int:
    surface: Json = {"metallicFactor": 0, "roughnessFactor": part.roughness}
    if part.jpeg is None:
        surface["baseColorFactor"] = [*(round((c / 255) ** 2.2, 4) for c in part.colour), 1]
    else:
        trilinear_clamped = {"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}
        document.json.setdefault("samplers", [trilinear_clamped])
        texture = {"source": document.add_image(part.jpeg, "image/jpeg"), "sampler": 0}
        surface["baseColorTexture"] = {"index": document.add("textures", texture)}
    return document.add("materials", {"name": part.name, "pbrMetallicRoughness": surface})


def _add_primitive(document: Document, part: Part, metres: float) -> Json:
    joints, weights = strongest_four(part.weights)
    arrays = {
        "POSITION": part.points * metres,
        "NORMAL": part.normals,
        "TEXCOORD_0": part.uvs,
        "COLOR_0": part.colours,
        "JOINTS_0": joints.astype(np.uint8),
        "WEIGHTS_0": weights,
    }
    indices = part.triangles.ravel().astype(np.uint16)
    return {
        "attributes": {
            name: document.add_accessor(values, target=VERTEX_DATA, bounds=name == "POSITION")
            for name, values in arrays.items()
            if values is not None
        },
        "indices": document.add_accessor(indices, target=INDEX_DATA),
        "material": _add_material(document, part),
    }


def pack(name: str, armature: Armature, parts: Iterable[Part]) -> Document:
    document = Document()
    document.json["asset"] |= {"generator": "Purrform", "copyright": "CC0 1.0"}
    document.json["extras"] = {"purrform": {"anatomy": armature.anatomy}}
    skin = _add_skeleton(document, armature)
    primitives = [_add_primitive(document, part, armature.metres) for part in parts]
    mesh = document.add("meshes", {"name": name, "primitives": primitives})
    node = document.add("nodes", {"name": name, "mesh": mesh, "skin": skin})
    document.json["scene"] = document.add("scenes", {"nodes": [0, node]})
    return document
