"""Find a model's plane of symmetry, and rebuild its bone hierarchy from that and from its skin.

The node tree alone cannot be trusted: paws often hang from IK targets, and some rigs are flat.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.spatial import KDTree

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.rig.detect.body import SAME_PLACE, BodyShape

_HUB = 9  # children that make a parent a mere holder of bones
_SLACK = 0.035  # body sizes by which a joint may miss its twin's image
_TRIED = 60  # planes


@dataclass(frozen=True, eq=False)
class Mirror:
    """The plane of symmetry, and which bones are each other's mirror images."""

    normal: Floats
    offset: float
    quality: float  # the share of bones that it explains
    twins: Ints  # by bone; itself, if it has none
    sides: Ints  # by bone: 1 or -1 if it has a twin, else 0

    def across(self, points: Floats) -> Floats:
        """Signed distances from the plane."""
        return points @ self.normal - self.offset

    def central(self, body: BodyShape) -> Bools:
        """Which bones are on the midline."""
        near: Bools = np.abs(self.across((body.centre + body.at) / 2)) < 0.06
        near[self.sides != 0] = False
        return near


@dataclass(frozen=True, eq=False)
class BoneTree:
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


def find_hierarchy(body: BodyShape, mirror: Mirror) -> BoneTree:
    """The spanning tree of the strongest bonds: a trusted parent, or else shared skin."""
    gaps = np.linalg.norm(body.at[:, None] - body.at, axis=2)
    believed = _trusted_parents(body, mirror, gaps)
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

    def rooted(root: int) -> BoneTree:
        order, above = breadth_first_order(edges, root, directed=False)
        parents = {int(bone): max(int(above[bone]), -1) for bone in order}
        children: list[list[int]] = [[] for _ in order]
        below = [[bone] for bone in range(len(order))]
        for bone in [*parents][:0:-1]:
            children[parents[bone]].append(bone)
            below[parents[bone]] += below[bone]
        return BoneTree(parents, children, below, np.array([body.mass[b].sum() for b in below]))

    load = rooted(0).load
    return rooted(int(np.where(load > load[0] / 2, load, np.inf).argmin()))


def find_mirror(body: BodyShape) -> Mirror:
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


def _trusted_parents(body: BodyShape, mirror: Mirror, gaps: Floats) -> list[tuple[int, int]]:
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


def _bonds(body: BodyShape, mirror: Mirror, gaps: Floats, held: list[int]) -> Floats:
    """How strongly the skin joins each two bones. Those `held` already have a parent."""
    apart = np.linalg.norm(body.centre[:, None] - body.centre, axis=2)
    bonds: Floats = body.contact / np.sqrt(np.outer(body.mass, body.mass)) + 1e-5 / (0.01 + apart)
    aside = ~mirror.central(body)
    sides = np.where(mirror.sides, mirror.sides, aside * np.sign(mirror.across(body.centre)))
    opposite, central = np.outer(sides, sides) < 0, np.outer(~aside, ~aside)
    bonds *= np.where(opposite, 1e-3, 1) * np.where(central, 3, 1)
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


def _planes(body: BodyShape) -> list[tuple[Floats, float]]:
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
