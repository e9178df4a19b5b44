"""Sample a model's skin, and reduce one pose of it to bones and the skin that each moves."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from purrform.errors import PurrformError
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.nodes import Tree, local_matrix
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.rig.joined_mesh import Slots, read_joined, skinned

Pose = dict[int, Floats]  # each node's world matrix

_SAMPLES = 9000
_BY_COUNT = 0.3  # of the samples go by triangle, not by area, so that small toes get some
_AS_BOUND = 0.01  # of its size: a skin that has moved less is in its bind pose

_WORDS = {
    "head": "head skull kopf tete cabeza cabeca testa atama golova 頭 头 голова",
    "neck": "neck hals cou cuello pescoco collo kubi 首 颈 шея",
    "tail": "tail schwanz schweif queue cola cauda rabo coda shippo 尻尾 尾 хвост",
    "jaw": "jaw chin mandible kiefer machoire mandibula",
    "ear": "ear ears ohr oreille oreja orelha orecchio mimi 耳",
    "eye": "eye eyeball auge oeil ojo olho occhio 目 глаз",
    "fore": "front fore foreleg frontleg arm upperarm forearm hand finger clavicle scapula elbow",
    "hind": "hind rear hindleg backleg",
    "leg": "leg foot paw hoof toe toes thigh shin calf ankle bein pata patte",
    "extra": "wing horn antler tusk rein reins saddle stirrup mane rib ribs belly stomach breast "
    "tongue whisker lid eyelid brow eyebrow fin rider face nose hair lip teeth",
}
_HINTS = {word: hint for hint, words in _WORDS.items() for word in words.split()}

SAME_PLACE = 0.012  # body sizes within which two joints are at one place
_FAINT = 0.08  # a joint whose heaviest weight is less moves no skin to speak of
_NEARBY = 0.1  # how much skin that only lies close counts, against skin that is joined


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


@dataclass(frozen=True, eq=False)
class BodyShape:
    """A model in one pose. Lengths are in body sizes: the skin's RMS distance from its middle."""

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
        """Whether `bone` is below `other` in the model's own node tree."""
        return self.nodes[other] in self.tree.lineage(self.nodes[bone])[1:]

    def children_of(self, node: int) -> list[int]:
        return [*self.model.item("nodes", node).get("children", [])]

    def bone_near(self, node: int) -> int:
        return int(np.linalg.norm(self.at - self.places[node], axis=1).argmin())


def body_in(pose: Pose, model: Document, tree: Tree, surface: Surface) -> BodyShape:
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
    return BodyShape(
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


def spread(points: Floats) -> Floats:
    """Standard deviations along the points' principal axes, least first."""
    middled = points - points.mean(0)
    deviations: Floats = np.linalg.eigvalsh(middled.T @ middled / len(points)).clip(1e-12) ** 0.5
    return deviations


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


def hints_of(name: object) -> frozenset[str]:
    """The body parts that a node's name suggests, in any of several languages."""
    plain = "".join(c for c in unicodedata.normalize("NFD", str(name)) if not "\u0300" <= c < "Ͱ")
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain[:200])
    return frozenset(_HINTS[w] for w in re.findall(r"[^\W\d_]+", spaced.lower()) if w in _HINTS)
