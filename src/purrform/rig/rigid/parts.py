"""A model as a list of parts that each move as one: its meshes, or the skin of each joint."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purrform.formats.gltf.document import Document
from purrform.formats.gltf.nodes import Tree
from purrform.formats.gltf.primitives import TRIANGLES, check_triangles, read_triangles
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.detect.body import hints_of
from purrform.rig.joined_mesh import has_skin, read_joined

_SAMPLES, _LEAST_SAMPLES = 6000, 24  # over the whole surface, and on each part
_MOST_CORNERS = 400  # vertices that are kept of each part, besides its extremes
_MOST_PARTS = 5000
_WHOLE = 0.75  # of the surface: the name of a node that holds more is the animal's, not a part's

_WORDS = {
    "fore": "fl fr lf rf",
    "hind": "back bl br hl hr lh rh lb rb rl rr",
    "face": "nose snout muzzle beak mouth eyes horn horns tusk antler",
    "link": "upper lower thigh shin calf knee forearm femur tibia",
}
_HINTS = {word: hint for hint, words in _WORDS.items() for word in words.split()}


@dataclass(frozen=True, eq=False)
class Parts:
    """Points are in the model's world, in its saved pose."""

    model: Document
    tree: Tree
    nodes: list[int]  # by part: the node of its mesh, or its joint
    points: Floats  # (points, 3): samples of the surface and then vertices, part by part
    owners: Ints  # (points,)
    area: Floats  # (points,): each one's share of the surface, which is 0 for a vertex
    triangles: Ints  # (parts,): how many each has

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def starts(self) -> Ints:
        """The first point of each part."""
        return np.searchsorted(self.owners, np.arange(len(self)))

    @cached_property
    def areas(self) -> Floats:
        return np.asarray(np.bincount(self.owners, self.area), float)

    @cached_property
    def below(self) -> dict[int, set[int]]:
        """The parts at or under each node that has any."""
        held: dict[int, set[int]] = {}
        for part, node in enumerate(self.nodes):
            for above in self.tree.lineage(node):
                held.setdefault(above, set()).add(part)
        return held

    @cached_property
    def animated(self) -> set[int]:
        """The nodes that the model's own animations turn."""
        turned = set()
        for animation in self.model.json.get("animations", []):
            for channel in animation["channels"]:
                if channel["target"]["path"] == "rotation":
                    sampler = animation["samplers"][channel["sampler"]]
                    keys = self.model.accessor(sampler["output"])
                    if np.ptp(keys, axis=0).max() > 1e-3:
                        turned.add(channel["target"].get("node"))
        return turned

    def named(self, *hints: str) -> Bools:
        """Which parts have a name that suggests one of these, or are in a group that has."""
        return np.array([not own.isdisjoint(hints) for own in self._hints])

    def group_of(self, part: int, without: Collection[int]) -> int | None:
        """The highest node that holds a part and none of some others."""
        line = self.tree.lineage(self.nodes[part])
        return next((n for n in reversed(line) if self.below[n].isdisjoint(without)), None)

    @cached_property
    def _hints(self) -> list[frozenset[str]]:
        own = {
            node: _hints_in(self.model.item("nodes", node).get("name", ""))
            for node, held in self.below.items()
            if self.areas[[*held]].sum() < _WHOLE
        }
        lines = (self.tree.lineage(node) for node in self.nodes)
        return [frozenset().union(*(own.get(node, ()) for node in line)) for line in lines]


@dataclass(frozen=True, eq=False)
class Boxes:
    """The parts along some axes, with the box around each."""

    parts: Parts
    axes: Floats  # (3, 3), as rows: left, up and forward
    origin: Floats  # along those axes

    @cached_property
    def points(self) -> Floats:
        return self.parts.points @ self.axes.T - self.origin

    @cached_property
    def low(self) -> Floats:
        return np.asarray(np.minimum.reduceat(self.points, self.parts.starts))

    @cached_property
    def high(self) -> Floats:
        return np.asarray(np.maximum.reduceat(self.points, self.parts.starts))

    @cached_property
    def middle(self) -> Floats:
        return (self.low + self.high) / 2

    @cached_property
    def size(self) -> Floats:
        return self.high - self.low

    @cached_property
    def volume(self) -> Floats:
        return np.asarray(self.size.prod(axis=1))

    def points_of(self, parts: Iterable[int]) -> Floats:
        return self.points[np.isin(self.parts.owners, [*parts])]

    def gaps(self, part: int) -> Floats:
        """The distance from a part's box to every box."""
        apart = np.maximum(self.low - self.high[part], self.low[part] - self.high)
        return lengths(apart.clip(0))

    def outside(self, part: int) -> Floats:
        """The distance from a part's box to the middle of every box."""
        return lengths(self.middle - self.middle.clip(self.low[part], self.high[part]))

    def remoteness(self, part: int) -> Floats:
        """Least for the boxes that touch a part and lie in it. A tie goes to the smaller part."""
        return 3 * self.gaps(part) + self.outside(part) + 0.01 * lengths(self.size[part])

    def in_world(self, point: Floats) -> Floats:
        return np.asarray((point + self.origin) @ self.axes)


def read_parts(model: Document, tree: Tree) -> Parts | None:
    """None if there are too few to be a body and four legs, or too many to be made by hand."""
    surfaces = _by_joint(model, tree) if has_skin(tree) else _by_mesh(model, tree)
    areas = {
        node: lengths(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        for node, corners in surfaces.items()
    }
    nodes = [node for node, each in areas.items() if 0 < each.sum() < np.inf]
    if not 5 <= len(nodes) <= _MOST_PARTS:
        return None
    whole = sum(areas[node].sum() for node in nodes)
    points, shares = zip(*(_sampled(surfaces[n], areas[n] / whole) for n in nodes), strict=True)
    owners = np.repeat(np.arange(len(nodes)), [len(each) for each in points])
    counts = np.array([len(surfaces[node]) for node in nodes])
    return Parts(model, tree, nodes, np.vstack(points), owners, np.concatenate(shares), counts)


def read_surfaces(model: Document, tree: Tree) -> dict[int, dict[int, Floats]]:
    """Triangles in the world, (triangles, 3, 3), by node and by primitive of its mesh."""
    primitives = [
        (node, index, primitive)
        for node, spec in tree.meshes.items()
        for index, primitive in enumerate(model.item("meshes", spec["mesh"])["primitives"])
        if primitive.get("mode", TRIANGLES) >= TRIANGLES
    ]
    check_triangles(model, [primitive for *_, primitive in primitives])
    surfaces: dict[int, dict[int, Floats]] = {}
    for node, index, primitive in primitives:
        matrix = tree.world[node]
        points = model.accessor(primitive["attributes"]["POSITION"]) @ matrix[:3, :3].T
        triangles = read_triangles(model, primitive, len(points))
        surfaces.setdefault(node, {})[index] = (points + matrix[:3, 3])[triangles]
    return surfaces


def _by_mesh(model: Document, tree: Tree) -> dict[int, Floats]:
    surfaces = read_surfaces(model, tree)
    return {node: np.concatenate([*own.values()]) for node, own in surfaces.items()}


def _by_joint(model: Document, tree: Tree) -> dict[int, Floats]:
    """A triangle between two joints goes to the one with less skin, so a leg has all its sides."""
    mesh = read_joined(model, tree)
    corners = mesh.posed(tree.world)[mesh.triangles]
    weighted = (np.diff(mesh.weights.indptr) > 0)[mesh.triangles].all(axis=1)
    held = mesh.slots.nodes[mesh.heaviest()][mesh.triangles]
    areas = lengths(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    sizes = np.bincount(held[weighted].ravel(), areas[weighted].repeat(3), held.max() + 1)
    owners = held[np.arange(len(held)), sizes[held].argmin(axis=1)]
    return {n: corners[weighted & (owners == n)] for n in np.unique(owners[weighted]).tolist()}


def _sampled(corners: Floats, areas: Floats) -> tuple[Floats, Floats]:
    """Points on some triangles, and the area that each stands for."""
    count = max(round(_SAMPLES * areas.sum()), _LEAST_SAMPLES)
    chosen = np.searchsorted(areas.cumsum(), areas.sum() * (np.arange(count) + 0.5) / count)
    shares = np.random.default_rng(0).dirichlet(np.ones(3), count)
    samples = np.einsum("sk,skj->sj", shares, corners[chosen])
    vertices = corners.reshape(-1, 3)
    extremes = vertices[np.concatenate([vertices.argmin(axis=0), vertices.argmax(axis=0)])]
    points = np.vstack([samples, extremes, vertices[:: 1 + len(vertices) // _MOST_CORNERS]])
    return points, np.where(np.arange(len(points)) < count, areas.sum() / count, 0.0)


def _hints_in(name: object) -> frozenset[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)[:200]).lower()
    words = re.findall(r"[a-z]+", re.sub(r"\b([lr])[._]([fbh])\b", r"\1\2", spaced))  # as in L.F
    return hints_of(name) | {_HINTS[word] for word in words if word in _HINTS}
