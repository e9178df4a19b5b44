"""An even scatter of points over a model's skin, which can be put in any pose."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats, Ints
from purrform.gltf.document import Document, Json
from purrform.gltf.nodes import Tree, local_matrix
from purrform.gltf.triangles import TRIANGLES, check_triangles, read_triangles
from purrform.gltf.weights import read_weights

Pose = dict[int, Floats]  # each node's world matrix

_SAMPLES = 9000
_BY_COUNT = 0.3  # of the samples go by triangle, not by area, so that small toes get some
_AS_BOUND = 0.01  # of its size: a skin that has moved less is in its bind pose


@dataclass(frozen=True, eq=False)
class Surface:
    """A slot is one entry of one skin, or a rigid mesh that hangs from a joint."""

    nodes: Ints  # (slots,), the joint of each
    frames: Ints  # (slots,), the node whose matrix moves each
    skins: Ints  # (slots,), or -1 for a rigid mesh
    unbind: Floats  # (slots, 4, 4)
    local: Floats  # (samples, 3), in the space of each one's mesh
    weights: csr_array  # (samples, slots)
    blend: csr_array  # (samples, slots), the mean weights of each one's triangle
    area: Floats  # (samples,), each one's share of the skin
    detail: Floats  # (samples,), each one's share of the triangles

    def palette(self, pose: Pose) -> Floats:
        return np.array([pose[frame] for frame in self.frames]) @ self.unbind

    def posed(self, pose: Pose) -> Floats:
        return _skinned(self.local, self.weights, self.palette(pose))


def read_surface(model: Document, tree: Tree) -> Surface:
    slots, pieces = _pieces(model, tree)
    check_triangles(model, [primitive for primitive, _, _ in pieces])
    nodes, frames, skins, unbind = (np.array(column) for column in zip(*slots, strict=True))
    meshes = [_mesh(model, *piece) for piece in pieces]
    starts = np.cumsum([0, *(len(points) for points, _, _ in meshes)])
    points = np.vstack([points for points, _, _ in meshes])
    triangles = np.vstack([mesh[1] + start for mesh, start in zip(meshes, starts, strict=False)])
    rows, columns, values = (
        np.concatenate([mesh[2][k] + (starts[n] if k == 0 else 0) for n, mesh in enumerate(meshes)])
        for k in range(3)
    )
    weights = csr_array((values, (rows, columns)), (len(points), len(slots)))

    main = np.bincount(skins + 1, weights.sum(0))[1:].argmax()
    _merge_copies(model, tree, np.flatnonzero(skins == main), nodes, frames, skins, unbind)

    palette = np.array([tree.world[frame] for frame in frames]) @ unbind
    a, b, c = _skinned(points, weights, palette)[triangles.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    if not np.isfinite(areas).all():
        raise model.damaged("a mesh has a vertex at no place")
    counted = (areas > 0) & (weights.sum(1)[triangles].min(1) > 0)
    if not counted.any():
        raise PurrformError(
            f"{model.name} has no surface that its bones move. Check that its mesh has faces "
            "and weights, and that nothing in it is scaled to zero."
        )
    triangles, areas = triangles[counted], areas[counted] / areas[counted].sum()
    chance = (1 - _BY_COUNT) * areas + _BY_COUNT / len(areas)
    chosen = np.searchsorted(np.cumsum(chance), (np.arange(_SAMPLES) + 0.5) / _SAMPLES)
    shares = np.random.default_rng(0).dirichlet(np.ones(3), _SAMPLES).ravel()
    corners = np.repeat(np.arange(_SAMPLES), 3), triangles[chosen].ravel()
    at = csr_array((shares, corners), (_SAMPLES, len(points)))
    mean = csr_array((np.full(len(shares), 1 / 3), corners), at.shape)
    each = 1 / (chance[chosen] * _SAMPLES)
    area, detail = each * areas[chosen], each / len(areas)
    return Surface(
        nodes, frames, skins, unbind, at @ points, at @ weights, mean @ weights, area, detail
    )


def bind_pose(model: Document, tree: Tree, surface: Surface) -> Pose | None:
    """The pose that the main skin was bound in, laid over the default pose, if they differ."""
    mass = surface.area @ surface.weights
    main = np.bincount(surface.skins + 1, mass)[1:].argmax()
    slots = np.flatnonzero((surface.skins == main) & (mass > 0))
    own = np.flatnonzero(surface.weights[:, slots].sum(1) > 0.5)[::20]
    if not len(own) or not np.linalg.det(surface.unbind[slots]).all():
        return None
    # A skin's own space is arbitrary, so take the joint that best explains where the skin is.
    palette, shown = surface.palette(tree.world)[slots], surface.posed(tree.world)[own]
    rigid = surface.local[own] @ palette[:, :3, :3].swapaxes(1, 2) + palette[:, None, :3, 3]
    misses = np.linalg.norm(rigid - shown, axis=2)
    best = misses.mean(1).argmin()
    if misses[best].max() < _AS_BOUND * np.ptp(shown, axis=0).max():
        return None
    space = palette[best].copy()
    scales = np.linalg.norm(space[:3, :3], axis=0)
    if (np.abs(space[:3, :3] / scales).max(0) > 0.94).all():  # undo that joint's own small turn
        space[:3, :3] = np.round(space[:3, :3] / scales) * scales
    bound = {int(surface.nodes[s]): space @ np.linalg.inv(surface.unbind[s]) for s in slots}
    pose: Pose = {}
    for node, parent in tree.parents.items():
        above = np.eye(4) if parent is None else pose[parent]
        pose[node] = bound.get(node, above @ local_matrix(model.item("nodes", node)))
    return pose


def _merge_copies(
    model: Document, tree: Tree, main: Ints, nodes: Ints, frames: Ints, skins: Ints, unbind: Floats
) -> None:
    """Where a skin has its own copy of the joints in the slots `main`, give its slots to those."""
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


def _skinned(points: Floats, weights: csr_array, palette: Floats) -> Floats:
    matrices = (weights @ palette[:, :3].reshape(-1, 12)).reshape(-1, 3, 4)
    moved: Floats = np.einsum("vij,vj->vi", matrices[..., :3], points) + matrices[..., 3]
    return moved


_Slot = tuple[int, int, int, Floats]


def _pieces(model: Document, tree: Tree) -> tuple[list[_Slot], list[tuple[Json, range, bool]]]:
    """The slots, and each primitive with its own slots and whether it is skinned."""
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
            (primitive, span, "skin" in spec)
            for primitive in model.item("meshes", spec["mesh"])["primitives"]
            if primitive.get("mode", TRIANGLES) >= TRIANGLES
            if "skin" not in spec or "JOINTS_0" in primitive["attributes"]
        ]
    if not any(skinned for _, _, skinned in pieces):
        raise _unskinned(model, tree)
    return slots, pieces


def _unskinned(model: Document, tree: Tree) -> PurrformError:
    if any("skin" in model.item("nodes", node) for node in tree.hidden):
        return PurrformError(
            f"{model.name} has a skin only on meshes that are hidden. Make the animal visible, "
            "and export it again."
        )
    if not (meshes := len(tree.meshes)):
        return PurrformError(
            f"{model.name} has no mesh in its scene. Export the animal's mesh with its armature."
        )
    if meshes >= 5 and not model.json.get("skins"):
        return PurrformError(
            f"{model.name} is made of {meshes} rigid parts, with no skin. In Blender, add an "
            "armature with two or more bones in each leg, join the parts, give each part's "
            "vertices to its bone with weight 1, and export it again."
        )
    return PurrformError(
        f"{model.name} has no skin: no bones move its mesh. Rig it first (in Blender, parent the "
        "mesh to an armature With Automatic Weights), and export it with Skinning turned on."
    )


def _mesh(
    model: Document, primitive: Json, slots: range, skinned: bool
) -> tuple[Floats, Ints, tuple[Ints, Ints, Floats]]:
    """Vertices, triangles, and weights as (vertex, slot, value)."""
    attributes = primitive["attributes"]
    points = model.accessor(attributes["POSITION"]).astype(float)
    rigid = np.zeros((len(points), 1), int), np.ones((len(points), 1))
    joints, weights = read_weights(model, attributes) if skinned else rigid
    rows, columns = np.nonzero(weights > 0)
    if (joints[rows, columns] >= len(slots)).any():
        raise model.damaged("a mesh's weights do not match its skin")
    shares = weights[rows, columns] / weights.clip(0).sum(1)[rows]
    triangles = read_triangles(model, primitive, len(points))
    return points, triangles, (rows, joints[rows, columns] + slots.start, shares)
