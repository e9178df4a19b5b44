"""Take triangles out of a document's meshes. Every index into the document stays valid."""

import copy
from collections.abc import Mapping

import numpy as np

from purrform.geometry.arrays import Bools
from purrform.gltf.document import INDEX_DATA, VERTEX_DATA, Document, Json
from purrform.gltf.triangles import read_triangles


def keep_triangles(document: Document, node: int, kept: Mapping[int, Bools]) -> None:
    """Cut a node's mesh down. `kept` marks the triangles of some of its primitives, by index."""
    spec = document.item("nodes", node)
    mesh = copy.deepcopy(document.item("meshes", spec["mesh"]))
    for index, chosen in kept.items():
        if chosen.any() and not chosen.all():
            _cut(document, mesh["primitives"][index], chosen)
    mesh["primitives"] = [
        each
        for index, each in enumerate(mesh["primitives"])
        if index not in kept or kept[index].any()
    ]
    if not mesh["primitives"]:
        _drop_mesh(document, node)
    elif sum(other.get("mesh") == spec["mesh"] for other in document.json["nodes"]) > 1:
        spec["mesh"] = document.add("meshes", mesh)
    else:
        document.json["meshes"][spec["mesh"]] = mesh


def _cut(document: Document, primitive: Json, chosen: Bools) -> None:
    vertices = document.item("accessors", primitive["attributes"]["POSITION"])["count"]
    triangles = read_triangles(document, primitive, vertices)[chosen]
    used, corners = np.unique(triangles.ravel(), return_inverse=True)
    for attributes in (primitive["attributes"], *primitive.get("targets", [])):
        for name, index in attributes.items():
            # Any attribute but the joints may be floats, which need no padding.
            values = document.accessor(index)[used].astype("u2" if "JOINTS" in name else float)
            attributes[name] = document.add_accessor(
                values, target=VERTEX_DATA, bounds=name == "POSITION"
            )
    primitive["indices"] = document.add_accessor(corners.astype("u4"), target=INDEX_DATA)
    primitive.pop("mode", None)  # strips come out as triangles


def _drop_mesh(document: Document, node: int) -> None:
    """With its morph animation, which is not valid on a node that has no mesh."""
    for key in ("mesh", "skin", "weights"):
        document.item("nodes", node).pop(key, None)
    animations = document.json.pop("animations", [])
    for animation in animations:
        animation["channels"] = [
            channel
            for channel in animation["channels"]
            if (channel["target"].get("node"), channel["target"]["path"]) != (node, "weights")
        ]
    if animations := [animation for animation in animations if animation["channels"]]:
        document.json["animations"] = animations
