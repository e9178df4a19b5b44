"""Join the bones as the flesh does, which is not always as the node tree does."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from purrform.geometry.arrays import Floats
from purrform.rig.finding.body import Body
from purrform.rig.finding.symmetry import Mirror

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


def link(body: Body, mirror: Mirror) -> Links:
    """The spanning tree of the strongest bonds: a believable parent, or else shared skin."""
    gaps = np.linalg.norm(body.at[:, None] - body.at, axis=2)
    apart = np.linalg.norm(body.centre[:, None] - body.centre, axis=2)
    bonds = body.contact / np.sqrt(np.outer(body.mass, body.mass)) + 1e-5 / (0.01 + apart)
    sides = np.outer(mirror.sides, mirror.sides)
    middle = mirror.sides == 0
    bonds *= np.where(sides < 0, 1e-3, 1) * np.where(np.outer(middle, middle), 3, 1)
    bonds /= 0.3 + gaps
    costs = 1 + 1 / (bonds + bonds[mirror.twins][:, mirror.twins])
    for bone, parent in _believed(body, mirror, gaps):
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


def _believed(body: Body, mirror: Mirror, gaps: Floats) -> list[tuple[int, int]]:
    """Bones and their parents in the node tree, unless another bone plainly lies between."""
    bone_of = {node: bone for bone, node in enumerate(body.nodes)}
    above = [
        [bone_of[n] for n in body.tree.lineage(node)[1:] if n in bone_of] for node in body.nodes
    ]
    beyond = np.eye(len(above), dtype=bool)
    for bone, line in enumerate(above):
        beyond[line, bone] = True
    broods = np.bincount([line[0] for line in above if line], minlength=len(above))
    believed = []
    for bone, line in enumerate(above):
        if not line or broods[line[0]] >= _HUB:
            continue
        parent, touch = line[0], body.contact[beyond[bone]].sum(0)
        span = gaps[bone, parent]
        rivals = ~beyond[bone] & (np.maximum(gaps[bone], gaps[parent]) < 0.97 * span)
        rivals &= (mirror.sides == 0) | (mirror.sides == mirror.sides[bone])
        rivals &= touch > 8 * touch[parent]
        # Joints that move no skin may bridge the gap, as in a spine whose middle has no weights.
        bridge = body.places[body.tree.lineage(body.nodes[bone])[1]]
        near, far = np.linalg.norm(body.at[[bone, parent]] - bridge, axis=1)
        bridged = min(near, far) > 0.1 * span and near + far < 1.15 * span
        if rivals.any() and not bridged:
            believed.append((bone, int(np.where(rivals, touch, 0).argmax())))
        elif bridged or touch[parent] > 0 or span < 0.5:
            believed.append((bone, parent))
    return believed
