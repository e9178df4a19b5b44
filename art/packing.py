"""Puts the skeleton and the parts into a glTF document, in metres."""

from collections.abc import Iterable

import numpy as np

from art.eyelids import CLOSE_LOWER, CLOSE_UPPER
from art.parts import Part
from art.skeleton import (
    FRONT_LEG,
    HIND_LEG,
    INDEX,
    MIRROR,
    NAMES,
    NECK,
    PARENTS,
    PLACE,
    SPINE,
    TAIL,
)
from art.weights import strongest_four
from purrform.formats.gltf.document import INDEX_DATA, VERTEX_DATA, Document, Json

_METRES = 0.001


def _anatomy() -> Json:
    roles = ("blade", "upper", "lower", "foot", "toes")
    legs = {
        side + end: {
            role: INDEX[f"{name}_{side}"]
            for role, name in zip(roles[-len(names) :], names, strict=True)
        }
        for side in "LR"
        for end, names in (("H", HIND_LEG), ("F", FRONT_LEG))
    }
    eyelids = [
        {"joint": INDEX[f"eyelid_{lid}_{side}"], "close": (close * flip).round(5).tolist()}
        for side, flip in (("L", np.ones(3)), ("R", -MIRROR))
        for lid, close in (("upper", CLOSE_UPPER), ("lower", CLOSE_LOWER))
    ]
    chains = {"spine": SPINE, "neck": NECK, "tail": TAIL}
    pairs = {"ears": ("ear_L", "ear_R"), "eyes": ("eye_L", "eye_R")}
    return {
        **{name: INDEX[name] for name in ("root", "head", "jaw", "belly")},
        **{role: [INDEX[name] for name in names] for role, names in (chains | pairs).items()},
        "legs": legs,
        "eyelids": eyelids,
    }


def _add_skeleton(document: Document) -> int:
    """Add the joints as the first nodes, and return their skin."""
    places = np.array([PLACE[name] for name in NAMES]) * _METRES
    for index, (name, parent) in enumerate(zip(NAMES, PARENTS, strict=True)):
        node: Json = {"name": name}
        if parent >= 0:
            node["translation"] = (places[index] - places[parent]).round(7).tolist()
            document.item("nodes", parent).setdefault("children", []).append(index)
        document.add("nodes", node)
    inverse_binds = np.tile(np.eye(4), (len(NAMES), 1, 1))
    inverse_binds[:, 3, :3] = -places  # column-major
    skin = {"joints": list(range(len(NAMES))), "skeleton": 0}
    return document.add(
        "skins", skin | {"inverseBindMatrices": document.add_accessor(inverse_binds)}
    )


def _add_material(document: Document, part: Part) -> int:
    surface: Json = {"metallicFactor": 0, "roughnessFactor": part.roughness}
    if part.jpeg is None:
        surface["baseColorFactor"] = [*(round((c / 255) ** 2.2, 4) for c in part.colour), 1]
    else:
        texture = {"source": document.add_image(part.jpeg, "image/jpeg"), "sampler": 0}
        surface["baseColorTexture"] = {"index": document.add("textures", texture)}
    return document.add("materials", {"name": part.name, "pbrMetallicRoughness": surface})


def _add_primitive(document: Document, part: Part) -> Json:
    joints, weights = strongest_four(part.weights)
    arrays = {
        "POSITION": part.points * _METRES,
        "NORMAL": part.normals,
        "TEXCOORD_0": part.uvs,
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


def pack(parts: Iterable[Part]) -> Document:
    document = Document()
    document.json["asset"] |= {"generator": "Purrform", "copyright": "CC0 1.0"}
    document.json["extras"] = {"purrform": {"anatomy": _anatomy()}}
    trilinear_clamped = {"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}
    document.add("samplers", trilinear_clamped)
    skin = _add_skeleton(document)
    primitives = [_add_primitive(document, part) for part in parts]
    mesh = document.add("meshes", {"name": "cat", "primitives": primitives})
    node = document.add("nodes", {"name": "cat", "mesh": mesh, "skin": skin})
    document.json["scene"] = document.add("scenes", {"nodes": [INDEX["root"], node]})
    return document
