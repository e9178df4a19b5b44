"""An even scatter of points over a model's skin, which can be put in any pose."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.gltf.document import Document
from purrform.gltf.nodes import Tree, local_matrix
from purrform.rig.joined_mesh import Slots, read_joined, skinned

Pose = dict[int, Floats]  # each node's world matrix

_SAMPLES = 9000
_BY_COUNT = 0.3  # of the samples go by triangle, not by area, so that small toes get some
_AS_BOUND = 0.01  # of its size: a skin that has moved less is in its bind pose


@dataclass(frozen=True, eq=False)
class Surface:
    slots: Slots
    local: Floats  # (samples, 3), in the space of each one's mesh
    weights: csr_array  # (samples, slots)
    blend: csr_array  # (samples, slots), the mean weights of each one's triangle
    area: Floats  # (samples,), each one's share of the skin
    detail: Floats  # (samples,), each one's share of the triangles

    def posed(self, pose: Pose) -> Floats:
        return skinned(self.local, self.weights, self.slots.palette(pose))


def read_surface(model: Document, tree: Tree) -> Surface:
    mesh = read_joined(model, tree)
    points, triangles, weights = mesh.points, mesh.triangles, mesh.weights
    a, b, c = mesh.posed(tree.world)[triangles.T]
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
    return Surface(mesh.slots, at @ points, at @ weights, mean @ weights, area, detail)


def bind_pose(model: Document, tree: Tree, surface: Surface) -> Pose | None:
    """The pose that the main skin was bound in, laid over the default pose, if they differ."""
    mass = surface.area @ surface.weights
    main = np.bincount(surface.slots.skins + 1, mass)[1:].argmax()
    slots = np.flatnonzero((surface.slots.skins == main) & (mass > 0))
    own = np.flatnonzero(surface.weights[:, slots].sum(1) > 0.5)[::20]
    if not len(own) or not np.linalg.det(surface.slots.unbind[slots]).all():
        return None
    # A skin's own space is arbitrary, so take the joint that best explains where the skin is.
    palette, shown = surface.slots.palette(tree.world)[slots], surface.posed(tree.world)[own]
    rigid = surface.local[own] @ palette[:, :3, :3].swapaxes(1, 2) + palette[:, None, :3, 3]
    misses = np.linalg.norm(rigid - shown, axis=2)
    best = misses.mean(1).argmin()
    if misses[best].max() < _AS_BOUND * np.ptp(shown, axis=0).max():
        return None
    space = palette[best].copy()
    scales = np.linalg.norm(space[:3, :3], axis=0)
    if (np.abs(space[:3, :3] / scales).max(0) > 0.94).all():  # undo that joint's own small turn
        space[:3, :3] = np.round(space[:3, :3] / scales) * scales
    bound = {
        int(surface.slots.nodes[s]): space @ np.linalg.inv(surface.slots.unbind[s]) for s in slots
    }
    pose: Pose = {}
    for node, parent in tree.parents.items():
        above = np.eye(4) if parent is None else pose[parent]
        pose[node] = bound.get(node, above @ local_matrix(model.item("nodes", node)))
    return pose
