"""Separate one animal from the rest of a model: from other animals, and from a floor or a base."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from purrform.formats.gltf.document import Document
from purrform.formats.gltf.nodes import Tree, read_tree
from purrform.formats.gltf.primitives import keep_triangles
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import unit
from purrform.rig.anatomy_map import Roles
from purrform.rig.joined_mesh import components, edges_of, has_skin, read_joined
from purrform.rig.normalise import places
from purrform.rig.skin import SkinnedMesh

_LEGS = 4
_FEWEST_JOINTS, _FEWEST_OF_A_TOY = 2 * _LEGS, 1 + _LEGS  # that move an animal's skin
_REACH = 0.1  # of an animal's length: how far outside its bounding box its loose parts may lie

_FLOOR = 0.2  # of the way from the paws up to the spine: nothing wholly below this is trunk


class Selection(NamedTuple):
    model: Document  # the one that was given, if it holds no other animal
    others: int = 0  # how many were taken out
    their_nodes: frozenset[int] = frozenset()


@dataclass(frozen=True, eq=False)
class _Group:
    """Triangles that may be a whole animal."""

    triangles: Bools
    joints: set[int]  # the nodes that they follow most
    box: Floats  # (2, 3), their least and greatest corner in the default pose
    slack: float  # their mean distance from those joints

    def shares_joints(self, other: "_Group") -> bool:
        return 2 * len(self.joints & other.joints) > len(self.joints | other.joints)

    def overlaps(self, other: "_Group") -> bool:
        return bool((self.box[0] <= other.box[1]).all() and (other.box[0] <= self.box[1]).all())


def one_animal(
    model: Document, named: Collection[int], is_quadruped: Callable[[Document], bool]
) -> Selection:
    """Keep whatever has a `named` joint, or else the quadruped with the most triangles."""
    with model.distrusted(), np.errstate(all="ignore"):
        if not has_skin(tree := read_tree(model)):
            return Selection(model)
        splitter = _Splitter(model, tree, is_quadruped)
        first = splitter.choose(set(named), by_joints=True)
        if first.others:
            splitter = _Splitter(first.model, read_tree(first.model), is_quadruped)
        second = splitter.choose(set(named), by_joints=False)
    return Selection(
        second.model, first.others + second.others, first.their_nodes | second.their_nodes
    )


def floor_level(paws: Floats, back: Floats) -> tuple[Floats, float]:
    """Up, and the height along it that no floor reaches. `paws` are LH, LF, RH and RF."""
    up = unit(np.cross(paws[0] - paws[3], paws[1] - paws[2]))
    up *= np.sign(up @ (back - paws.mean(0)))
    return up, float(up @ (paws.mean(0) + _FLOOR * (back - paws.mean(0))))


def without_floors(
    meshes: list[SkinnedMesh], tree: Tree, roles: Roles
) -> tuple[list[SkinnedMesh], set[int]]:
    """Leave out what is low and wide, and no part of a leg. Also gives the nodes that hold it."""
    paws = np.array([leg.places(tree.world)[-1] for leg in roles.legs])
    # The joint of a toy's trunk may be anywhere.
    tops = [leg.places(tree.world)[0] for leg in roles.legs if leg.ends is not None]
    back = np.mean(tops or places(tree.world, roles.spine), axis=0)
    up, ceiling = floor_level(paws, back)
    body = set(roles.body) - {roles.spine[0]}

    def is_floor(points: Floats) -> bool:
        if not len(points) or (points @ up).max() > ceiling:
            return False
        return bool(np.ptp(points, axis=0).max() >= np.ptp(paws, axis=0).max())

    kept, holders = [], set[int]()
    for mesh in meshes:
        points, nodes = mesh.positions(tree.world), mesh.movers[mesh.stored.joints]
        loose = [n for n in np.unique(nodes).tolist() if not body & set(tree.lineage(n))]
        floor = np.isin(nodes, loose).all(1)
        if not (floor.all() and is_floor(points)):  # it may still be a part of the animal's mesh
            own = [n for n in loose if is_floor(points[(nodes == n).any(1)])]
            floor = np.isin(nodes, own).all(1)
        holders.update(nodes[floor].ravel().tolist())
        if not floor.all():
            animal = mesh.stored.only(np.asarray(~floor)) if floor.any() else mesh.stored
            kept.append(replace(mesh, stored=animal))
    return (kept, holders) if kept else (meshes, set())


class _Splitter:
    def __init__(
        self, model: Document, tree: Tree, is_quadruped: Callable[[Document], bool]
    ) -> None:
        self._model, self._tree, self._is_quadruped = model, tree, is_quadruped
        self._mesh = mesh = read_joined(model, tree)
        self._points = mesh.posed(tree.world)
        # A vertex with no weights has no place either, so it borrows those of a neighbour.
        weighted = np.diff(mesh.weights.indptr) > 0
        first = mesh.triangles[np.arange(len(mesh.triangles)), weighted[mesh.triangles].argmax(1)]
        self._corners = np.where(weighted[mesh.triangles], mesh.triangles, first[:, None])
        self._placed = weighted[first]  # by triangle
        self._owners = mesh.slots.nodes[mesh.heaviest()]  # by vertex

    def choose(self, named: set[int], *, by_joints: bool) -> Selection:
        """Animals are told apart by their joints, or else by the gaps between them.

        Gaps part copies of a mesh on one skeleton, and skins that meet on one stray bone.
        """
        labels = self._by_joints() if by_joints else self._by_gaps()
        if not (groups := self._groups(labels, _FEWEST_OF_A_TOY if by_joints else _FEWEST_JOINTS)):
            return Selection(self._model)
        groups.sort(key=lambda group: -group.triangles.sum())
        copies = [
            g for g in groups if any(g.shares_joints(o) and o.slack < g.slack for o in groups)
        ]
        groups = [group for group in groups if group not in copies]
        kept = [group for group in groups if group.joints & named]
        animals = [g for g in groups if g not in kept and self._stands(g)]
        if not (kept := kept or animals[:1]):
            return Selection(self._model)
        # A rider or a face has many joints too, but it is not apart from its animal.
        apart = [g for g in groups if by_joints and not any(map(g.overlaps, kept))]
        others = [g for g in dict.fromkeys(animals + apart + copies) if g not in kept]
        if not others:
            return Selection(self._model)
        model = self._only(~self._belonging(others, kept))
        return Selection(model, len(others), self._nodes_of(others, kept))

    def _by_joints(self) -> Ints:
        """Label triangles alike if their joints are joined, by skin or in the node tree."""
        entries, nodes = self._mesh.weights.tocoo(), self._mesh.slots.nodes
        moving = set(np.unique(nodes[entries.col]).tolist())
        above = {n: [a for a in self._tree.lineage(n)[1:] if a in moving] for n in moving}
        owners = self._owners[self._corners]
        links = np.vstack([
            np.array([(node, line[0]) for node, line in above.items() if line], int).reshape(-1, 2),
            np.column_stack([self._owners[entries.row], nodes[entries.col]]),
            edges_of(owners[(owners != owners[:, :1]).any(1)]),
        ])  # fmt: skip
        links = links[~np.isin(links, _shared_roots(above)).any(1)]
        of_node = components(len(self._model.json["nodes"]), links)
        return of_node[owners[:, 0]]

    def _by_gaps(self) -> Ints:
        """Label triangles alike unless an empty slab, square to an axis, lies between them."""
        corners = self._points.astype(np.float32)[self._corners.T]
        low, high = corners.min(0), corners.max(0)
        labels, pending = np.full(len(low), -1), [np.flatnonzero(self._placed)]
        while pending:
            some = pending.pop()
            if len(np.unique(self._owners[self._corners[some, 0]])) < _FEWEST_JOINTS:
                continue
            for axis in range(3):
                some = some[low[some, axis].argsort()]
                reached = np.maximum.accumulate(high[some, axis])
                if len(gaps := np.flatnonzero(low[some[1:], axis] > reached[:-1])):
                    pending += np.split(some, gaps + 1)
                    break
            else:
                labels[some] = some[0]
        return labels

    def _groups(self, labels: Ints, fewest: int) -> list[_Group]:
        """Those with enough joints, in the order of their first triangles, if there are several."""
        labels, nodes = np.where(self._placed, labels, -1), len(self._model.json["nodes"])
        pairs = np.unique(labels * nodes + self._owners[self._corners[:, 0]])
        found, joints = np.unique(pairs // nodes, return_counts=True)
        enough = found[(found >= 0) & (joints >= fewest)]
        marks = sorted((labels == label for label in enough), key=np.argmax)
        groups = [self._group(chosen) for chosen in marks] if len(marks) > 1 else []
        groups = [g for g in groups if len(g.joints) >= _FEWEST_JOINTS or self._stands(g)]
        return groups if len(groups) > 1 else []

    def _group(self, chosen: Bools) -> _Group:
        vertices = np.unique(self._corners[chosen])
        joints, of_vertex = np.unique(self._owners[vertices], return_inverse=True)
        points = self._points[vertices]
        places = np.array([self._tree.world[joint][:3, 3] for joint in joints])
        slack = np.linalg.norm(points - places[of_vertex], axis=1).mean()
        box = np.array([points.min(0), points.max(0)])
        return _Group(chosen, set(joints.tolist()), box, float(slack))

    def _stands(self, group: _Group) -> bool:
        return self._is_quadruped(self._only(group.triangles))

    def _belonging(self, others: list[_Group], kept: list[_Group]) -> Bools:
        """The triangles of some animals, and of loose parts that lie nearer them than the rest."""
        parts = components(len(self._points), edges_of(self._mesh.triangles))
        of_triangle = parts[self._mesh.triangles[:, 0]]

        def on(groups: list[_Group]) -> Bools:
            chosen = np.any([group.triangles for group in groups], axis=0)
            return np.isin(of_triangle, of_triangle[chosen])

        def outside(groups: list[_Group]) -> Floats:
            """How far each triangle's part reaches out of the nearest box, in its lengths."""
            reaches = np.zeros((len(groups), parts.max() + 1))
            for reach, group in zip(reaches, groups, strict=True):
                beyond = abs(self._points - self._points.clip(*group.box)).max(1)
                np.maximum.at(reach, parts, beyond / np.ptp(group.box, axis=0).max())
            return np.asarray(reaches.min(0)[of_triangle])

        loose = self._placed & (outside(others) < np.minimum(outside(kept), _REACH))
        theirs: Bools = (on(others) | loose) & ~on(kept)
        return theirs

    def _nodes_of(self, others: list[_Group], kept: list[_Group]) -> frozenset[int]:
        """The joints of some animals, with the nodes above and below that are theirs alone."""
        lineage = self._tree.lineage
        theirs, ours = (
            {n for g in some for j in g.joints for n in lineage(j)} for some in (others, kept)
        )
        return frozenset(n for n in self._tree.parents if (theirs - ours).intersection(lineage(n)))

    def _only(self, chosen: Bools) -> Document:
        """A copy of the model with some of its triangles."""
        mesh, model = self._mesh, self._model.copy()
        of_triangle = np.searchsorted(mesh.starts, mesh.triangles[:, 0], "right") - 1
        ends = np.searchsorted(of_triangle, np.arange(1, len(mesh.pieces)))
        marks: dict[int, dict[int, Bools]] = {}
        for piece, own in zip(mesh.pieces, np.split(chosen, ends), strict=True):
            if not own.all():
                marks.setdefault(piece.node, {})[piece.primitive] = own
        for node, kept in marks.items():
            keep_triangles(model, node, kept)
        return model


def _shared_roots(above: dict[int, list[int]]) -> list[int]:
    """Top joints with two or more branches that could each be an animal.

    `above` gives the ancestors of each joint that moves skin, among those that do, nearest first.
    """
    parents = {line[0] for line in above.values() if line}
    branches = {node: (line[-1], [node, *line][-2]) for node, line in above.items() if line}
    joints = Counter(branches.values())
    tips = Counter(branch for node, branch in branches.items() if node not in parents)
    tops = Counter(b[0] for b in joints if joints[b] >= _FEWEST_JOINTS and tips[b] >= _LEGS)
    return [top for top, count in tops.items() if count > 1]
