"""The node tree of a document, and its transforms. Matrices act on column vectors."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from purrform.formats.gltf.document import Document, Json
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats

VISIBILITY = "KHR_node_visibility"
_ROUNDING = 1.002  # the ratio of a scale's axes that exporters' noise explains

World = Mapping[int, Floats]  # a pose: each node's (4, 4) matrix
TRS_PATHS = ("translation", "rotation", "scale")  # in the order of `local_trs`


@dataclass(frozen=True, eq=False)
class Tree:
    """The nodes of a document's default scene, at rest."""

    parents: dict[int, int | None]  # by node, depth first
    world: dict[int, Floats]  # by node, (4, 4)
    hidden: set[int]  # nodes that are marked invisible, and all below them
    meshes: dict[int, Json]  # the nodes that show a mesh

    def lineage(self, node: int) -> list[int]:
        """The node, its parent, and so on up."""
        line = [node]
        while (parent := self.parents[line[-1]]) is not None:
            line.append(parent)
        return line

    def parent_world(self, node: int) -> Floats:
        parent = self.parents[node]
        return np.eye(4) if parent is None else self.world[parent]


def read_tree(document: Document) -> Tree:
    tree = Tree({}, {}, set(), {})
    scene = document.json.get("scene", 0)
    tops = document.item("scenes", scene).get("nodes", []) if document.json.get("nodes") else []
    pending: list[tuple[int, int | None]] = [(top, None) for top in reversed(tops)]
    while pending:
        index, parent = pending.pop()
        node = document.item("nodes", index)
        if index in tree.parents:
            raise document.damaged(f"{label(document, index)} has two parents, or is in a loop")
        tree.parents[index] = parent
        with np.errstate(all="ignore"):
            tree.world[index] = tree.parent_world(index) @ local_matrix(node)
        if not np.isfinite(tree.world[index]).all():
            raise document.damaged(f"the transform of {label(document, index)} is not finite")
        visibility = node.get("extensions", {}).get(VISIBILITY, {})
        if parent in tree.hidden or visibility.get("visible") is False:
            tree.hidden.add(index)
        elif "mesh" in node:
            tree.meshes[index] = node
        pending += [(child, index) for child in reversed(node.get("children", []))]
    return tree


def label(document: Document, index: int) -> str:
    """A node as a message names it."""
    name = document.item("nodes", index).get("name")
    return f"node {index} ({name!r})" if name else f"node {index}"


def local_matrix(node: Json) -> Floats:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    translation, rotation, scale = local_trs(node)
    matrix = np.eye(4)
    matrix[:3, :3] = quaternions.to_matrix(rotation) * scale
    matrix[:3, 3] = translation
    return matrix


def local_trs(node: Json) -> tuple[Floats, Floats, Floats]:
    """A node's translation, unit rotation (xyzw) and scale, however it stores them."""
    if "matrix" in node:
        return decompose(local_matrix(node))
    rotation = np.array(node.get("rotation", quaternions.IDENTITY), float).reshape(4)
    return (
        np.array(node.get("translation", (0, 0, 0)), float).reshape(3),
        rotation / np.linalg.norm(rotation),
        np.array(node.get("scale", (1, 1, 1)), float).reshape(3),
    )


def set_trs(node: Json, translation: Floats, rotation: Floats, scale: Floats) -> None:
    node.pop("matrix", None)
    node.update(translation=translation.tolist(), rotation=rotation.tolist(), scale=scale.tolist())


def is_even(matrix: Floats) -> bool:
    return unevenness(matrix) < _ROUNDING


def unevenness(matrix: Floats) -> float:
    """The ratio of a transform's greatest stretch to its least."""
    stretches = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    return float(stretches[0] / stretches[-1]) if stretches[-1] > 0 else np.inf


def decompose(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Translation, rotation and scale of a matrix without shear. A mirror negates the scale."""
    linear = matrix[:3, :3]
    scale = np.linalg.norm(linear, axis=0) * (-1 if np.linalg.det(linear) < 0 else 1)
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = linear / np.where(scale == 0, 1, scale)
    # Each row is the quaternion times one of its own components; the largest is the most exact.
    products = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    rotation = products[products.diagonal().argmax()]
    return matrix[:3, 3], rotation / np.linalg.norm(rotation), scale
