"""Read a model's meshes as parts in stage space, in the rest pose."""

import numpy as np

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats, Ints
from purrform.gltf.document import Document, Json
from purrform.gltf.nodes import Tree, label
from purrform.rig.materials import Wardrobe
from purrform.rig.model import Material, Part

MAX_TRIANGLES = 2_000_000
_TRIANGLES, _STRIP, _FAN = 4, 5, 6  # primitive modes; the others are points and lines


def read_parts(
    document: Document, tree: Tree, nodes: list[int], wardrobe: Wardrobe
) -> tuple[Part, ...]:
    """One part for each primitive that is skinned, or that hangs from one of `nodes`."""
    joint_of = {node: joint for joint, node in enumerate(nodes)}
    carrier: dict[int | None, int] = {None: -1}  # the joint that each node moves with
    for node, parent in tree.parents.items():
        carrier[node] = joint_of.get(node, carrier[parent])

    primitives = [
        (node, primitive)
        for node in tree.parents
        if "mesh" in (spec := document.item("nodes", node))
        if "skin" in spec or carrier[node] >= 0
        for primitive in document.item("meshes", spec["mesh"])["primitives"]
        if primitive.get("mode", _TRIANGLES) >= _TRIANGLES
    ]
    count = sum(_count_triangles(document, primitive) for _, primitive in primitives)
    if count > MAX_TRIANGLES:
        raise PurrformError(
            f"{document.name} has {count:,} triangles, over the limit of {MAX_TRIANGLES:,}. "
            "Simplify its mesh."
        )
    return tuple(
        wardrobe.dress(_part(document, tree, carrier, node, primitive), primitive)
        for node, primitive in primitives
    )


def _part(
    document: Document,
    tree: Tree,
    carrier: dict[int | None, int],
    node: int,
    primitive: Json,
) -> Part:
    attributes = primitive["attributes"]
    points = document.accessor(attributes["POSITION"]).astype(float)
    triangles = _triangles(document, primitive, len(points))
    spec = document.item("nodes", node)
    if "skin" in spec:
        movers, palette = _palette(document, tree, document.item("skins", spec["skin"]))
        slots, weights = _influences(document, attributes)
    else:
        movers, palette = [node], tree.world[node][None]
        slots, weights = np.zeros((len(points), 4), int), np.tile([1.0, 0, 0, 0], (len(points), 1))
    joints = np.array([carrier[mover] for mover in movers])[slots]
    if (joints < 0).any():
        stray = label(document, movers[slots[joints < 0][0]])
        raise PurrformError(
            f"{document.name}: {stray} moves skin but does not hang from the root joint, so it "
            "would be left behind. Make it a descendant of the root."
        )

    blend = sum(weights[:, k, None, None] * palette[slots[:, k], :3] for k in range(4))
    linear, offsets = np.asarray(blend)[..., :3], np.asarray(blend)[..., 3]
    positions = np.einsum("vij,vj->vi", linear, points) + offsets
    if not np.isfinite(positions).all():
        raise document.damaged(f"the mesh of {label(document, node)} has a vertex at no place")
    if np.median(np.linalg.det(linear)) < 0:  # a mirror turns triangles inside out
        triangles = triangles[:, ::-1].copy()
    if "NORMAL" in attributes:
        normals = np.einsum("vij,vj->vi", linear, document.accessor(attributes["NORMAL"]))
    else:
        normals = _smooth_normals(positions, triangles)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
    return Part(positions, normals, None, triangles, joints, weights, Material())


def _palette(document: Document, tree: Tree, skin: Json) -> tuple[list[int], Floats]:
    """A skin's nodes, and the matrix by which each carries a vertex to its place at rest."""
    nodes = skin["joints"]
    palette = np.array([tree.world[node] for node in nodes])
    if "inverseBindMatrices" in skin:
        inverse_binds = document.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
        palette = palette @ inverse_binds[: len(nodes)].swapaxes(1, 2)
    return nodes, palette


def _influences(document: Document, attributes: Json) -> tuple[Ints, Floats]:
    """Each vertex's four heaviest slots in its skin, and their weights."""
    sets = range(max(1, sum(name.startswith("JOINTS_") for name in attributes)))
    slots = np.hstack([document.accessor(attributes[f"JOINTS_{n}"]) for n in sets]).astype(int)
    weights = np.hstack([document.accessor(attributes[f"WEIGHTS_{n}"]) for n in sets]).astype(float)
    heaviest = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    slots, weights = (np.take_along_axis(values, heaviest, 1) for values in (slots, weights))
    if not (weights[:, 0] > 0).all() or (weights < 0).any():
        raise document.damaged("a vertex has no weight, or a negative one")
    return np.where(weights > 0, slots, slots[:, :1]), weights / weights.sum(1, keepdims=True)


def _count_triangles(document: Document, primitive: Json) -> int:
    corners = primitive.get("indices", primitive["attributes"]["POSITION"])
    count: int = document.item("accessors", corners)["count"]
    return count // 3 if primitive.get("mode", _TRIANGLES) == _TRIANGLES else count - 2


def _triangles(document: Document, primitive: Json, vertices: int) -> Ints:
    corners: Ints = np.arange(vertices)
    if "indices" in primitive:
        corners = document.accessor(primitive["indices"])[:, 0].astype(int)
    if corners.min() < 0 or corners.max() >= vertices:
        raise document.damaged("a triangle refers to a vertex that does not exist")
    mode, n = primitive.get("mode", _TRIANGLES), np.arange(len(corners) - 2)
    if mode == _STRIP:
        return corners[np.stack([n, n + 1 + n % 2, n + 2 - n % 2], axis=1)]
    if mode == _FAN:
        return corners[np.stack([n + 1, n + 2, 0 * n], axis=1)]
    return corners.reshape(-1, 3)


def _smooth_normals(positions: Floats, triangles: Ints) -> Floats:
    a, b, c = positions[triangles.T]
    normals = np.zeros_like(positions)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    return normals
