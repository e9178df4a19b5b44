"""A model in one pose, reduced to the bones that move skin and the skin that each moves."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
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


def hints_of(name: object) -> frozenset[str]:
    plain = "".join(c for c in unicodedata.normalize("NFD", str(name)) if not "\u0300" <= c < "Ͱ")
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain[:200])
    return frozenset(_HINTS[w] for w in re.findall(r"[^\W\d_]+", spaced.lower()) if w in _HINTS)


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


_HUB = 9  # children that make a parent a mere holder of bones


@dataclass(frozen=True, eq=False)
class Links:
    """A tree over the bones, rooted in the middle of the body."""

    parents: dict[int, int]  # parents first; the root's is -1
    children: list[list[int]]
    below: list[list[int]]  # by bone: itself and all beyond it
    load: Floats  # by bone: the mass of those

    def lineage(self, bone: int) -> list[int]:
        line = [bone]
        while self.parents[line[-1]] >= 0:
            line.append(self.parents[line[-1]])
        return line

    def path(self, start: int, end: int) -> list[int]:
        up, down = self.lineage(start), self.lineage(end)
        shared = len(set(up) & set(down))
        return up[: len(up) - shared + 1] + down[: len(down) - shared][::-1]


def link(body: Body, mirror: "Mirror") -> Links:
    """The spanning tree of the strongest bonds: a believable parent, or else shared skin."""
    gaps = np.linalg.norm(body.at[:, None] - body.at, axis=2)
    believed = _believed(body, mirror, gaps)
    bonds = _bonds(body, mirror, gaps, [bone for bone, _ in believed])
    # Each side lends its evidence to the other, except for limbs posed out of their twins' image.
    imaged = (mirror.sides != 0) | mirror.central(body)
    images = np.where(np.outer(imaged, imaged), bonds[mirror.twins][:, mirror.twins], bonds)
    costs = 2 + 1 / (bonds + images)
    if mirror.quality > 0.3:  # the backbone holds together first, and limbs then join it
        central = np.ix_(*[mirror.central(body)] * 2)
        costs[central] = 2 - 1 / costs[central]
    for bone, parent in believed:
        costs[bone, parent] = costs[parent, bone] = 0.5
    np.fill_diagonal(costs, 0)
    edges = minimum_spanning_tree(costs)

    def rooted(root: int) -> Links:
        order, above = breadth_first_order(edges, root, directed=False)
        parents = {int(bone): max(int(above[bone]), -1) for bone in order}
        children: list[list[int]] = [[] for _ in order]
        below = [[bone] for bone in range(len(order))]
        for bone in [*parents][:0:-1]:
            children[parents[bone]].append(bone)
            below[parents[bone]] += below[bone]
        return Links(parents, children, below, np.array([body.mass[b].sum() for b in below]))

    load = rooted(0).load
    return rooted(int(np.where(load > load[0] / 2, load, np.inf).argmin()))


def _bonds(body: Body, mirror: "Mirror", gaps: Floats, held: list[int]) -> Floats:
    """How strongly the skin joins each two bones. Those `held` already have a parent."""
    apart = np.linalg.norm(body.centre[:, None] - body.centre, axis=2)
    bonds: Floats = body.contact / np.sqrt(np.outer(body.mass, body.mass)) + 1e-5 / (0.01 + apart)
    aside = ~mirror.central(body)
    sides = np.where(mirror.sides, mirror.sides, aside * np.sign(mirror.across(body.centre)))
    bonds *= np.where(np.outer(sides, sides) < 0, 1e-3, 1) * np.where(
        np.outer(~aside, ~aside), 3, 1
    )
    # Along a limb, a bone's skin lies towards the next joint. Neighbouring limbs only touch.
    leans = body.centre - body.at
    leans /= np.linalg.norm(leans, axis=1, keepdims=True).clip(1e-9)
    aims = np.einsum("ik,ijk->ij", leans, body.at - body.at[:, None]) / gaps.clip(1e-9)
    aims = np.where(gaps < 0.05, 1, np.maximum(aims, aims.T))
    bonds *= np.where(np.outer(aside, aside), 0.02 + 2 * aims.clip(0) ** 2, 1)
    # A chain is joined to the rest by its first bone.
    loose = ~np.isin(np.arange(len(gaps)), held)
    seeks = loose[:, None] & (aside[:, None] | ~aside)
    bonds *= np.where(seeks | seeks.T, 1, 0.01) / (0.3 + gaps)
    return bonds


def _believed(body: Body, mirror: "Mirror", gaps: Floats) -> list[tuple[int, int]]:
    """Bones and their parents in the node tree, unless another bone plainly lies between."""
    bone_of = {node: bone for bone, node in enumerate(body.nodes)}
    above = [
        [bone_of[n] for n in body.tree.lineage(node)[1:] if n in bone_of] for node in body.nodes
    ]
    beyond = np.eye(len(above), dtype=bool)
    for bone, line in enumerate(above):
        beyond[line, bone] = True
    broods = np.bincount([line[0] for line in above if line], minlength=len(above))
    # A paw that hangs from an IK target starts where the shin's end marker is.
    carriers = {n for node in body.nodes for n in body.tree.lineage(node)}
    marks = [(b, n) for b, node in enumerate(body.nodes) for n in body.children_of(node)]
    marks = [(b, n) for b, n in marks if n not in carriers and broods[b] < _HUB]
    marked = np.array([body.places[n] for _, n in marks]).reshape(-1, 3)
    believed = []
    for bone, line in enumerate(above):
        near = np.flatnonzero(np.linalg.norm(marked - body.at[bone], axis=1) < SAME_PLACE)
        ends = [marks[k][0] for k in near if not beyond[bone, marks[k][0]]]
        if ends := [b for b in ends if body.contact[bone, b] > 0 and gaps[bone, b] > SAME_PLACE]:
            believed.append((bone, max(ends, key=lambda b: body.contact[bone, b])))
            continue
        if not line or broods[line[0]] >= _HUB:
            continue
        parent, touch = line[0], body.contact[beyond[bone]].sum(0)
        span = gaps[bone, parent]
        rivals = ~beyond[bone] & (np.maximum(gaps[bone], gaps[parent]) < 0.97 * span)
        rivals &= (mirror.sides == 0) | (mirror.sides == mirror.sides[bone])
        rivals &= touch > 8 * touch[parent]
        # Joints that move no skin may bridge the gap, as in a spine whose middle has no weights.
        bridge = body.places[body.tree.lineage(body.nodes[bone])[1]]
        legs = np.linalg.norm(body.at[[bone, parent]] - bridge, axis=1)
        bridged = legs.min() > 0.1 * span and legs.sum() < 1.15 * span
        if rivals.any() and not bridged:
            believed.append((bone, int(np.where(rivals, touch, 0).argmax())))
        elif bridged or touch[parent] > 0 or span < 0.5:
            believed.append((bone, parent))
    return believed


_SLACK = 0.035  # body sizes by which a joint may miss its twin's image
_TRIED = 60  # planes


@dataclass(frozen=True, eq=False)
class Mirror:
    normal: Floats
    offset: float
    quality: float  # the share of bones that it explains
    twins: Ints  # by bone; itself, if it has none
    sides: Ints  # by bone: 1 or -1 if it has a twin, else 0

    def across(self, points: Floats) -> Floats:
        """Signed distances from the plane."""
        return points @ self.normal - self.offset

    def central(self, body: Body) -> Bools:
        """Which bones are on the midline."""
        near: Bools = np.abs(self.across((body.centre + body.at) / 2)) < 0.06
        near[self.sides != 0] = False
        return near


def find_mirror(body: Body) -> Mirror:
    """Try the planes between pairs of like bones, and keep the one that explains the most."""
    # A bone is its joint and the middle of its skin, since twins may start from one point.
    marks = np.hstack([body.at, 0.4 * body.centre])
    index, own = KDTree(marks), np.arange(len(marks))
    say = body.mass**0.3 / (body.mass**0.3).sum()
    best = Mirror(np.array([1.0, 0, 0]), 0.0, 0.0, own, 0 * own)
    for normal, offset in _planes(body):
        at, centre = (p - 2 * np.outer(p @ normal - offset, normal) for p in (body.at, body.centre))
        misses, twins = map(np.asarray, index.query(np.hstack([at, 0.4 * centre])))
        paired = (misses < 2 * _SLACK) & (twins != own) & (twins[twins] == own)
        across = (body.at + body.centre) @ normal - 2 * offset
        paired &= (across * across[twins] < 0) & (np.abs(across - across[twins]) > 1.2 * _SLACK)
        quality = float(say @ np.exp(-np.square(misses / (1.5 * _SLACK))))
        if quality > best.quality and paired.any():
            sides = np.where(paired, np.sign(across), 0).astype(int)
            best = Mirror(normal, offset, quality, np.where(paired, twins, own), sides)
    return best


def _planes(body: Body) -> list[tuple[Floats, float]]:
    heavy = np.argsort(-body.mass)[:150]
    a, b = heavy[np.array(np.triu_indices(len(heavy), 1))]
    apart = body.at[a] - body.at[b]
    widths = np.linalg.norm(apart, axis=1).clip(1e-9)
    normals = apart / widths[:, None]
    offsets = (normals * (body.at[a] + body.at[b])).sum(1) / 2
    # Twins have as much skin, lying alike, and their plane passes through the body's middle.
    image = body.centre[b] - 2 * ((normals * body.centre[b]).sum(1) - offsets)[:, None] * normals
    doubt = np.abs(offsets) + np.linalg.norm(image - body.centre[a], axis=1)
    doubt += 0.1 * np.abs(np.log(body.mass[a] / body.mass[b])) + (widths < 2 * _SLACK)
    planes: dict[tuple[float, ...], tuple[Floats, float]] = {}
    for n in np.argsort(doubt)[:_TRIED]:
        key = tuple(np.round(np.abs([*normals[n], offsets[n]]), 2))
        planes.setdefault((*key, *np.sign(normals[n] * normals[n, 0])), (normals[n], offsets[n]))
    return list(planes.values())
