"""Read and edit a mesh's primitives: their triangles and their skin weights."""

import copy
from collections.abc import Iterable, Mapping
from itertools import combinations, repeat

import numpy as np

from purrform.errors import PurrformError
from purrform.formats.gltf.document import INDEX_DATA, VERTEX_DATA, Document, Json
from purrform.geometry.arrays import Bools, Floats, Ints

_MAX_TRIANGLES, _MAX_JOINTS = 2_000_000, 1000
TRIANGLES, _STRIP, _FAN = 4, 5, 6  # primitive modes; the others are points and lines

_ROUNDING = 2e-7  # for each weight of a vertex: what the Khronos validator lets their sum be off by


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


def check_triangles(
    document: Document, primitives: Iterable[Json], copies: Iterable[int] | None = None
) -> None:
    """Refuse primitives, with so many `copies` of each, that hold too many triangles to read."""
    count = 0
    for primitive, times in zip(primitives, copies or repeat(1), strict=False):
        accessor = primitive.get("indices", primitive["attributes"]["POSITION"])
        corners = document.item("accessors", accessor)["count"]
        own = corners // 3 if primitive.get("mode", TRIANGLES) == TRIANGLES else corners - 2
        count += times * own
    check_triangle_count(document.name, count)


def check_triangle_count(name: str, count: int, *, is_whole: bool = True) -> None:
    """Unless `is_whole`, the count is of as much of the model as has been read."""
    if count > _MAX_TRIANGLES:
        least = "" if is_whole else "at least "
        raise PurrformError(
            f"{name} has {least}{count:,} triangles, over the limit of {_MAX_TRIANGLES:,}. "
            "Simplify its mesh."
        )


def check_joint_count(name: str, count: int) -> None:
    if count > _MAX_JOINTS:
        raise PurrformError(
            f"{name} has {count:,} joints, over the limit of {_MAX_JOINTS:,}. "
            "Export only the bones that deform it."
        )


def read_triangles(document: Document, primitive: Json, vertices: int) -> Ints:
    corners: Ints = np.arange(vertices)
    if "indices" in primitive:
        corners = document.accessor(primitive["indices"])[:, 0].astype(int)
    if corners.min() < 0 or corners.max() >= vertices:
        raise document.damaged("a triangle refers to a vertex that does not exist")
    mode, n = primitive.get("mode", TRIANGLES), np.arange(len(corners) - 2)
    if mode == _STRIP:
        return corners[np.stack([n, n + 1 + n % 2, n + 2 - n % 2], axis=1)]
    if mode == _FAN:
        return corners[np.stack([n + 1, n + 2, 0 * n], axis=1)]
    return corners.reshape(-1, 3)


def read_weights(document: Document, attributes: Json) -> tuple[Ints, Floats]:
    """Each vertex's slots in its skin, and their weights as stored. With none stored, zeros."""
    vertices = len(document.accessor(attributes["POSITION"]))
    sets = range(sum(name.startswith("JOINTS_") for name in attributes))
    if not sets:
        return np.zeros((vertices, 4), int), np.zeros((vertices, 4))
    slots = np.hstack([document.accessor(attributes[f"JOINTS_{n}"]) for n in sets]).astype(int)
    weights = np.hstack([document.accessor(attributes[f"WEIGHTS_{n}"]) for n in sets]).astype(float)
    if not slots.shape == weights.shape == (vertices, 4 * len(sets)):
        raise document.damaged("a mesh's weights do not match its vertices")
    if not np.isfinite(weights).all():
        raise document.damaged("a vertex has a weight that is not a number")
    return slots, weights


def normalised(weights: Floats) -> Floats:
    """Rows that sum to 1. An empty one is not valid glTF, but viewers give it to its first slot."""
    weights = weights.clip(0)
    weights[~weights.any(1), 0] = 1.0
    shares: Floats = weights / weights.sum(1, keepdims=True)
    return shares


def write_weights(document: Document, attributes: Json, slots: Ints, weights: Floats) -> None:
    """Give a primitive new accessors, with weights that sum to 1 and no joint twice in a vertex."""
    weights = normalised(weights)
    for first, later in combinations(range(slots.shape[1]), 2):
        twice = slots[:, first] == slots[:, later]
        weights[twice, first] += weights[twice, later]
        weights[twice, later] = 0.0
    slots = np.where(weights > 0, slots, 0).astype("u2")
    for n in range(slots.shape[1] // 4):
        for name, values in (("JOINTS", slots), ("WEIGHTS", weights)):
            four = values[:, 4 * n : 4 * n + 4]
            attributes[f"{name}_{n}"] = document.add_accessor(four, target=VERTEX_DATA)


def normalise_weights(document: Document) -> None:
    """Make all weights sum to 1. Otherwise some readers pull a vertex towards the origin."""
    for mesh in document.json.get("meshes", []):
        for attributes in (primitive["attributes"] for primitive in mesh["primitives"]):
            if {"POSITION", "JOINTS_0"} <= attributes.keys():
                slots, weights = read_weights(document, attributes)
                slack = _ROUNDING * np.count_nonzero(weights, axis=1)
                if (abs(weights.sum(1) - 1) > slack).any() or weights.min(initial=0) < 0:
                    write_weights(document, attributes, slots, weights)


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
    """Take a node's mesh away, with its morph animation, which is not valid without one."""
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
