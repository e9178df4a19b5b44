"""A model in one pose, reduced to the bones that move skin and the skin that each moves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.gltf.document import Document
from purrform.gltf.nodes import Tree
from purrform.rig.finding.hints import hints_of
from purrform.rig.finding.surface import Pose, Surface

SAME_PLACE = 0.012  # body sizes within which two joints are at one place
_FAINT = 0.08  # a joint whose heaviest weight is less moves no skin to speak of
_NEARBY = 0.1  # how much skin that only lies close counts, against skin that is joined


@dataclass(frozen=True, eq=False)
class Body:
    """Lengths are in body sizes: the root mean square of the skin's distance from its middle."""

    model: Document
    tree: Tree
    places: dict[int, Floats]  # of every node
    nodes: list[int]  # by bone
    hints: list[frozenset[str]]  # by bone
    at: Floats  # (bones, 3), their joints
    mass: Floats  # (bones,), each one's share of the skin's area
    detail: Floats  # (bones,), and of its triangles
    centre: Floats  # (bones, 3), of its skin
    skin: list[Ints]  # by bone, the points that it moves most
    joined: Floats  # (bones, bones), how much skin two bones share
    contact: Floats  # the same, and how much of their skin lies close together
    points: Floats  # (points, 3)
    area: Floats  # (points,)

    def skin_of(self, bones: Sequence[int]) -> Floats:
        return self.points.take(np.concatenate([self.skin[bone] for bone in bones]), axis=0)

    def centre_of(self, bones: Sequence[int]) -> Floats:
        centre: Floats = np.average(self.centre[[*bones]], axis=0, weights=self.mass[[*bones]])
        return centre

    def hinted(self, bones: Sequence[int], *hints: str) -> bool:
        return any(self.hints[bone].intersection(hints) for bone in bones)

    def hangs_from(self, bone: int, other: int) -> bool:
        """Whether it does so in the model's own node tree."""
        return self.nodes[other] in self.tree.lineage(self.nodes[bone])[1:]

    def children_of(self, node: int) -> list[int]:
        return [*self.model.item("nodes", node).get("children", [])]

    def bone_near(self, node: int) -> int:
        return int(np.linalg.norm(self.at - self.places[node], axis=1).argmin())


def unit(vector: Floats) -> Floats:
    scaled: Floats = vector / max(float(np.linalg.norm(vector)), 1e-12)
    return scaled


def spread(points: Floats) -> Floats:
    """Standard deviations along the points' principal axes, least first."""
    middled = points - points.mean(0)
    deviations: Floats = np.linalg.eigvalsh(middled.T @ middled / len(points)).clip(1e-12) ** 0.5
    return deviations


def body_in(pose: Pose, model: Document, tree: Tree, surface: Surface) -> Body:
    joints, of_slot = np.unique(surface.slots.nodes, return_inverse=True)
    merge = csr_array((np.ones(len(of_slot)), (np.arange(len(of_slot)), of_slot)))
    weights = (surface.weights @ merge).astype(np.float32).toarray()
    points = surface.posed(pose)
    kept = ~_floors(points, weights)
    bones = np.flatnonzero(weights[kept].max(0) > _FAINT)
    points, weights, area = points[kept], weights[kept][:, bones], surface.area[kept]
    area = area / area.sum()
    middle = area @ points
    size = np.sqrt(area @ np.square(points - middle).sum(1))
    points = (points - middle) / size
    places = {node: (matrix[:3, 3] - middle) / size for node, matrix in pose.items()}

    sparse = csr_array(weights)
    mass = area @ sparse
    blend = (surface.blend @ merge)[np.flatnonzero(kept)][:, bones]
    joined = (blend.T @ (blend * area[:, None])).toarray()
    neighbours = KDTree(points).query(points, [2, 4, 6, 9])[1].clip(max=len(points) - 1)
    close = sum((sparse.T @ (sparse[column] * area[:, None])).toarray() for column in neighbours.T)
    contact = joined + _NEARBY * (close + np.transpose(close)) / 8
    np.fill_diagonal(joined, 0)
    np.fill_diagonal(contact, 0)
    nodes = joints[bones].tolist()
    return Body(
        model,
        tree,
        places,
        nodes,
        hints=[hints_of(model.item("nodes", node).get("name", "")) for node in nodes],
        at=np.array([places[node] for node in nodes]),
        mass=mass,
        detail=surface.detail[kept] @ sparse,
        centre=sparse.T @ (points * area[:, None]) / mass[:, None],
        skin=[np.flatnonzero(column >= 0.5 * column.max()) for column in weights.T],
        joined=joined,
        contact=contact,
        points=points,
        area=area,
    )


def _floors(points: Floats, weights: Floats) -> Bools:
    """The points of any broad slab that one joint moves alone: a floor, a base or a shadow."""
    found = np.zeros(len(points), bool)
    for column in weights.T:
        own = column > 0.999
        if 50 < own.sum() < len(points) - 50 and own.sum() > 0.98 * (column > 0).sum():
            thin, narrow, _ = spread(points[own])
            if thin < 0.15 * narrow and narrow > spread(points[~own])[0]:
                found |= own
    return found if found.mean() < 0.95 else np.zeros(len(points), bool)
