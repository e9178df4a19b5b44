"""Read a model's skinned meshes, and find their vertices in any pose."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from purrform.errors import PurrformError
from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.extras import own_extra
from purrform.formats.gltf.nodes import Tree, World, label
from purrform.formats.gltf.primitives import (
    TRIANGLES,
    check_joint_count,
    check_triangles,
    normalised,
    read_triangles,
    read_weights,
)
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.rig.materials import MaterialReader
from purrform.rig.model import Material, Part


@dataclass(frozen=True, eq=False)
class SkinnedMesh:
    """One primitive, as it is stored."""

    node: int
    stored: Part  # in the mesh's own space; its joints are indices into `movers`
    has_normals: bool
    movers: Ints  # its skin's nodes, or its own node if it is rigid
    inverse_binds: Floats  # (movers, 4, 4)

    def positions(self, world: World) -> Floats:
        return self._carried(self._palette(world), self.stored.positions)

    def posed(self, world: World, joint_of: Ints) -> Part:
        """The part in a pose. `joint_of` gives the joint that each node moves with."""
        stored, palette = self.stored, self._palette(world)
        positions, triangles = self._carried(palette, stored.positions), stored.triangles
        if np.median(np.linalg.det(palette[..., :3])[stored.joints[:, 0]]) < 0:
            triangles = triangles[:, ::-1].copy()  # a mirror turns triangles inside out
        if self.has_normals:
            normals = self._carried(palette * (1, 1, 1, 0), stored.normals)
        else:
            normals = _smooth_normals(positions, triangles)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
        joints = joint_of[self.movers][stored.joints]
        return replace(
            stored, positions=positions, normals=normals, triangles=triangles, joints=joints
        )

    def _palette(self, world: World) -> Floats:
        palette: Floats = np.array([world[n][:3] for n in self.movers]) @ self.inverse_binds
        return palette

    def _carried(self, palette: Floats, points: Floats) -> Floats:
        slots, weights = self.stored.joints, self.stored.weights
        blend = np.asarray(sum(weights[:, k, None, None] * palette[slots[:, k]] for k in range(4)))
        carried: Floats = np.einsum("vij,vj->vi", blend[..., :3], points) + blend[..., 3]
        return carried


@dataclass(frozen=True, eq=False)
class SkinPoints:
    """All the vertices of some meshes, in one pose."""

    points: Floats  # (vertices, 3)
    nodes: Ints  # (vertices, 4), heaviest first
    weights: Floats  # (vertices, 4)

    @classmethod
    def of(cls, meshes: list[SkinnedMesh], world: World) -> "SkinPoints":
        return cls(
            np.concatenate([mesh.positions(world) for mesh in meshes]),
            np.concatenate([mesh.movers[mesh.stored.joints] for mesh in meshes]),
            np.concatenate([mesh.stored.weights for mesh in meshes]),
        )

    def where(self, chosen: Bools) -> "SkinPoints":
        return SkinPoints(self.points[chosen], self.nodes[chosen], self.weights[chosen])

    def share(self, nodes: Iterable[int]) -> Floats:
        """How much of each vertex's weight is on some nodes."""
        shares: Floats = (self.weights * np.isin(self.nodes, list(nodes))).sum(1)
        return shares

    def held_by(self, nodes: Iterable[int]) -> Floats:
        """The vertices that move mostly with some nodes; failing that, those that do most."""
        shares = self.share(nodes)
        return self.points[shares > (0.5 if shares.max() > 0.5 else 0.8 * shares.max())]


def read_meshes(
    document: Document, tree: Tree, joints: Collection[int], materials: MaterialReader
) -> list[SkinnedMesh]:
    """Each visible primitive that is skinned, or that hangs from one of `joints`."""
    primitives = [
        (node, primitive)
        for node, spec in tree.meshes.items()
        if "skin" in spec or any(above in joints for above in tree.lineage(node))
        for primitive in document.item("meshes", spec["mesh"])["primitives"]
        if primitive.get("mode", TRIANGLES) >= TRIANGLES
    ]
    check_triangles(document, [primitive for _, primitive in primitives])
    if not primitives:
        raise PurrformError(
            f"{document.name} has no mesh that its joints move. Export it with its skin weights."
        )
    return [_mesh(document, tree, node, primitive, materials) for node, primitive in primitives]


def joint_nodes(model: Document) -> set[int]:
    """The joints of a model's skins, or the nodes that its rigid parts turn on."""
    nodes = {node for skin in model.json.get("skins", []) for node in skin["joints"]}
    nodes = nodes | pivot_nodes(model)
    check_joint_count(model.name, len(nodes))
    return nodes


def pivot_nodes(model: Document) -> set[int]:
    """The nodes that a model of rigid parts was found to turn on."""
    listed = own_extra(model, "joints")
    nodes = range(len(model.json.get("nodes", [])))
    return {n for n in listed if type(n) is int and n in nodes} if type(listed) is list else set()


def _smooth_normals(positions: Floats, triangles: Ints) -> Floats:
    a, b, c = positions[triangles.T]
    normals = np.zeros_like(positions)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    return normals


def _mesh(
    document: Document, tree: Tree, node: int, primitive: Json, materials: MaterialReader
) -> SkinnedMesh:
    attributes, spec = primitive["attributes"], document.item("nodes", node)
    points = _morphed(document, spec, primitive, "POSITION")
    triangles = read_triangles(document, primitive, len(points))
    skin: Json = document.item("skins", spec["skin"]) if "skin" in spec else {"joints": [node]}
    if "skin" in spec:
        slots, weights = _influences(document, attributes)
    else:
        slots, weights = np.zeros((len(points), 4), int), np.tile([1.0, 0, 0, 0], (len(points), 1))
    movers = np.array(skin["joints"], int)
    inverse_binds = np.tile(np.eye(4), (len(movers), 1, 1))
    if "inverseBindMatrices" in skin:
        columns = document.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
        inverse_binds = columns[: len(movers)].swapaxes(1, 2).astype(float)
    has_normals = "NORMAL" in attributes
    normals = _morphed(document, spec, primitive, "NORMAL") if has_normals else points
    part = Part(points, normals, None, triangles, slots, weights, Material())
    mesh = SkinnedMesh(node, materials.apply(part, primitive), has_normals, movers, inverse_binds)
    if not np.isfinite(mesh.positions(tree.world)).all():
        raise document.damaged(f"the mesh of {label(document, node)} has a vertex at no place")
    return mesh


def _morphed(document: Document, node: Json, primitive: Json, name: str) -> Floats:
    """An attribute with its morph targets at their default weights, as a viewer shows it."""
    values = document.accessor(primitive["attributes"][name]).astype(float)
    weights = node.get("weights") or document.item("meshes", node["mesh"]).get("weights", [])
    for weight, target in zip(weights, primitive.get("targets", []), strict=False):
        if weight and name in target:
            values += weight * document.accessor(target[name])
    return values


def _influences(document: Document, attributes: Json) -> tuple[Ints, Floats]:
    """Each vertex's four heaviest slots in its skin, and their weights."""
    slots, weights = read_weights(document, attributes)
    heaviest = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    slots = np.take_along_axis(slots, heaviest, 1)
    weights = np.take_along_axis(weights, heaviest, 1)
    if (weights < 0).any():
        raise document.damaged("a vertex has a negative weight")
    return np.where(weights > 0, slots, slots[:, :1]), normalised(weights)


def sphere_directions(count: int) -> Floats:
    """Evenly spread unit vectors, on a golden-angle spiral, for finding the outermost skin."""
    y = np.linspace(-1, 1, count)
    angle, radius = np.pi * (3 - np.sqrt(5)) * np.arange(count), np.sqrt(1 - y * y)
    return np.stack([radius * np.cos(angle), y, radius * np.sin(angle)], axis=1)
