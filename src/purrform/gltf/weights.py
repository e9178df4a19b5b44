"""The skin weights of a primitive, over all of its sets of four."""

from itertools import combinations

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.gltf.document import VERTEX_DATA, Document, Json

_ROUNDING = 2e-7  # for each weight of a vertex: what the Khronos validator lets their sum be off by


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
    """Readers that take weights as stored pull a vertex towards the origin by what they lack."""
    for mesh in document.json.get("meshes", []):
        for attributes in (primitive["attributes"] for primitive in mesh["primitives"]):
            if {"POSITION", "JOINTS_0"} <= attributes.keys():
                slots, weights = read_weights(document, attributes)
                slack = _ROUNDING * np.count_nonzero(weights, axis=1)
                if (abs(weights.sum(1) - 1) > slack).any() or weights.min(initial=0) < 0:
                    write_weights(document, attributes, slots, weights)
