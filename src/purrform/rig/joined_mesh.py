"""All the visible meshes that a model's joints move, as one mesh with sparse weights."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from purrform.errors import PurrformError
from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.nodes import Tree, World
from purrform.formats.gltf.primitives import (
    TRIANGLES,
    check_triangles,
    read_triangles,
    read_weights,
)
from purrform.geometry.arrays import Floats, Ints
from purrform.rig.skin import joint_nodes

_Slot = tuple[int, int, int, Floats]


class Slots(NamedTuple):
    """A slot is one entry of one skin, or a rigid mesh that hangs from a joint."""

    nodes: Ints  # (slots,), the joint of each
    frames: Ints  # (slots,), the node whose matrix moves each
    skins: Ints  # (slots,), or -1 for a rigid mesh
    unbind: Floats  # (slots, 4, 4)

    def palette(self, pose: World) -> Floats:
        return np.array([pose[frame] for frame in self.frames]) @ self.unbind


class Piece(NamedTuple):
    """One primitive of one node's mesh."""

    node: int
    primitive: int  # its index in the mesh
    slots: range

    def spec(self, model: Document) -> Json:
        mesh = model.item("meshes", model.item("nodes", self.node)["mesh"])
        primitive: Json = mesh["primitives"][self.primitive]
        return primitive


@dataclass(frozen=True, eq=False)
class JoinedMesh:
    slots: Slots
    pieces: list[Piece]
    starts: Ints  # (pieces + 1,), the first vertex of each
    points: Floats  # (vertices, 3), in the space of each one's mesh
    triangles: Ints  # (triangles, 3), piece by piece
    weights: csr_array  # (vertices, slots); a row sums to 1, or is empty

    def posed(self, pose: World) -> Floats:
        return skinned(self.points, self.weights, self.slots.palette(pose))

    def heaviest(self) -> Ints:
        """The slot that each vertex follows most."""
        entries, slots = self.weights.tocoo(), np.zeros(len(self.points), int)
        order = entries.data.argsort(kind="stable")
        slots[entries.row[order]] = entries.col[order]
        return slots


def has_skin(tree: Tree) -> bool:
    """Whether any mesh is skinned."""
    return any("skin" in spec for spec in tree.meshes.values())


def read_joined(model: Document, tree: Tree) -> JoinedMesh:
    joint_nodes(model)  # refuses too many
    entries, pieces = _pieces(model, tree)
    check_triangles(model, [piece.spec(model) for piece in pieces])
    slots = Slots(*(np.array(column) for column in zip(*entries, strict=True)))
    meshes = [_mesh(model, piece) for piece in pieces]
    starts = np.cumsum([0, *(len(points) for points, _, _ in meshes)])
    points = np.vstack([points for points, _, _ in meshes])
    triangles = np.vstack([mesh[1] + start for mesh, start in zip(meshes, starts, strict=False)])
    rows, columns, values = (
        np.concatenate([mesh[2][k] + (starts[n] if k == 0 else 0) for n, mesh in enumerate(meshes)])
        for k in range(3)
    )
    weights = csr_array((values, (rows, columns)), (len(points), len(entries)))
    main = np.bincount(slots.skins + 1, weights.sum(0))[1:].argmax()
    _merge_copies(model, tree, np.flatnonzero(slots.skins == main), slots)
    return JoinedMesh(slots, pieces, starts, points, triangles, weights)


def components(count: int, links: Ints) -> Ints:
    """Label `count` things so that each pair in `links`, (links, 2), has one label."""
    graph = csr_array((np.ones(len(links), bool), tuple(links.T)), (count, count))
    return np.asarray(connected_components(graph, directed=False)[1], int)


def edges_of(triangles: Ints) -> Ints:
    return triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def _merge_copies(model: Document, tree: Tree, main: Ints, slots: Slots) -> None:
    """Where a skin has its own copy of the joints in the slots `main`, give its slots to those."""
    nodes, frames, skins, unbind = slots
    places = np.array([tree.world[node][:3, 3] for node in nodes])
    names = np.array([str(model.item("nodes", int(node)).get("name")) for node in nodes])
    near = 1e-3 * np.ptp(places[main], axis=0).max()
    for skin in np.unique(skins[skins >= 0]):
        own = np.flatnonzero((skins == skin) & ~np.isin(nodes, nodes[main]))
        gaps = np.linalg.norm(places[own, None] - places[main], axis=2)
        if len(own) < 4 or (gaps.min(1) < near).mean() < 0.9:
            continue
        unlike = (names[own, None] != names[main]) + 0.5 * (own[:, None] - own[0] != main - main[0])
        for slot, twin in zip(own, nodes[main[(gaps + near * unlike).argmin(1)]], strict=True):
            unbind[slot] = np.linalg.pinv(tree.world[twin]) @ tree.world[nodes[slot]] @ unbind[slot]
            nodes[slot] = frames[slot] = twin


def skinned(points: Floats, weights: csr_array, palette: Floats) -> Floats:
    matrices = (weights @ palette[:, :3].reshape(-1, 12)).reshape(-1, 3, 4)
    moved: Floats = np.einsum("vij,vj->vi", matrices[..., :3], points) + matrices[..., 3]
    return moved


def _pieces(model: Document, tree: Tree) -> tuple[list[_Slot], list[Piece]]:
    slots: list[_Slot] = []
    spans: dict[int, range] = {}
    for index in sorted({spec["skin"] for spec in tree.meshes.values() if "skin" in spec}):
        skin = model.item("skins", index)
        unbind = np.tile(np.eye(4), (len(skin["joints"]), 1, 1))
        if "inverseBindMatrices" in skin:
            unbind = model.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
        if lost := [node for node in skin["joints"] if node not in tree.parents]:
            raise model.damaged(f"its skin uses node {lost[0]!r}, which is not in the scene")
        spans[index] = range(len(slots), len(slots) + len(skin["joints"]))
        slots += [(node, node, index, unbind[n]) for n, node in enumerate(skin["joints"])]

    joints = {slot[0] for slot in slots}
    pieces = []
    for node, spec in tree.meshes.items():
        carrier = next((n for n in tree.lineage(node) if n in joints), None)
        if "skin" not in spec and carrier is None:
            continue  # scenery
        if "skin" not in spec and carrier is not None:
            slots.append((carrier, node, -1, np.eye(4)))
        span = spans[spec["skin"]] if "skin" in spec else range(len(slots) - 1, len(slots))
        pieces += [
            Piece(node, index, span)
            for index, primitive in enumerate(model.item("meshes", spec["mesh"])["primitives"])
            if primitive.get("mode", TRIANGLES) >= TRIANGLES
        ]
    bound = [piece for piece in pieces if "skin" in tree.meshes[piece.node]]
    if not any("JOINTS_0" in piece.spec(model)["attributes"] for piece in bound):
        raise _unskinned(model, tree)
    return slots, pieces


def _unskinned(model: Document, tree: Tree) -> PurrformError:
    if any("skin" in model.item("nodes", node) for node in tree.hidden):
        return PurrformError(
            f"{model.name} has a skin only on meshes that are hidden. Make the animal visible, "
            "and export it again."
        )
    if not tree.meshes:
        return PurrformError(
            f"{model.name} has no mesh in its scene. Export the animal's mesh with its armature."
        )
    return PurrformError(
        f"{model.name} has no skin: no bones move its mesh. Rig it first (in Blender, parent the "
        "mesh to an armature With Automatic Weights), and export it with Skinning turned on."
    )


def _mesh(model: Document, piece: Piece) -> tuple[Floats, Ints, tuple[Ints, Ints, Floats]]:
    """Vertices, triangles, and weights as (vertex, slot, value)."""
    primitive, slots = piece.spec(model), piece.slots
    attributes, is_skinned = primitive["attributes"], "skin" in model.item("nodes", piece.node)
    points = model.accessor(attributes["POSITION"]).astype(float)
    rigid = np.zeros((len(points), 1), int), np.ones((len(points), 1))
    joints, weights = read_weights(model, attributes) if is_skinned else rigid
    rows, columns = np.nonzero(weights > 0)
    if (joints[rows, columns] >= len(slots)).any():
        raise model.damaged("a mesh's weights do not match its skin")
    shares = weights[rows, columns] / weights.clip(0).sum(1)[rows]
    triangles = read_triangles(model, primitive, len(points))
    return points, triangles, (rows, joints[rows, columns] + slots.start, shares)
