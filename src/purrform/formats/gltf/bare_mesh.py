"""A model's visible triangles in one space, with its nodes' transforms and instancing baked in."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.nodes import Tree, label, read_tree
from purrform.formats.gltf.primitives import TRIANGLES, check_triangles, read_triangles
from purrform.geometry import quaternions
from purrform.geometry.arrays import Bools, Floats, Ints

Attributes = dict[str, Floats]  # by their glTF names, with a row for each vertex

_INSTANCING = "EXT_mesh_gpu_instancing"


@dataclass(frozen=True, eq=False)
class Primitive:
    """Triangles of one material, with only the vertices that they use."""

    node: int  # that shows it in the model
    spec: Json  # as the model has it
    attributes: Attributes
    targets: list[Attributes]  # the offsets of each morph target
    morph: list[float]  # the targets' default weights
    triangles: Ints
    double_sided: bool = False  # whatever its material says

    @property
    def points(self) -> Floats:
        """Its vertices as a viewer shows them."""
        points = self.attributes["POSITION"]
        for weight, target in zip(self.morph, self.targets, strict=False):
            if weight and "POSITION" in target:
                points = points + weight * target["POSITION"]
        return points

    def select(self, vertices: Ints, triangles: Ints) -> "Primitive":
        """Some of its vertices, with new triangles that index them."""
        attributes, *targets = (
            {name: values[vertices] for name, values in each.items()}
            for each in (self.attributes, *self.targets)
        )
        return replace(self, attributes=attributes, targets=targets, triangles=triangles)

    def compacted(self) -> "Primitive":
        used = np.bincount(self.triangles.ravel(), minlength=len(self.attributes["POSITION"])) > 0
        if used.all():
            return self
        return self.select(np.flatnonzero(used), (used.cumsum() - 1)[self.triangles])

    def moved(self, matrix: Floats) -> "Primitive":
        """Moved by a (4, 4). Several of those, (n, 4, 4), give a copy for each."""
        matrices = matrix.reshape(-1, 4, 4)
        if np.array_equal(matrices, np.eye(4)[None]):
            return self
        linear = matrices[:, :3, :3].swapaxes(1, 2)  # for rows of coordinates
        is_mirror = (np.linalg.det(linear) < 0)[:, None, None]
        maps = {"POSITION": linear, "TANGENT": linear}
        if "NORMAL" in self.attributes:
            maps["NORMAL"] = np.linalg.pinv(linear).swapaxes(1, 2)
        copies = [
            {name: values[None].repeat(len(matrices), 0) for name, values in each.items()}
            for each in (self.attributes, *self.targets)
        ]
        for name in maps.keys() & copies[0].keys():
            own = copies[0][name]
            values = own[..., :3] @ maps[name]
            # A target's offsets are scaled as the unit vectors that they are added to.
            sizes = 1.0 if name == "POSITION" else np.linalg.norm(values, axis=2, keepdims=True)
            sizes = np.where(sizes, sizes, 1.0)
            own[..., :3], own[..., 3:] = values / sizes, own[..., 3:] * np.where(is_mirror, -1, 1)
            for target in (each for each in copies[1:] if name in each):
                target[name] = target[name] @ maps[name] / sizes
        copies[0]["POSITION"] += matrices[:, None, :3, 3]
        starts = len(self.attributes["POSITION"]) * np.arange(len(matrices))[:, None, None]
        triangles = np.where(is_mirror, self.triangles[:, ::-1], self.triangles) + starts
        attributes, *targets = (
            {name: values.reshape(-1, values.shape[-1]) for name, values in each.items()}
            for each in copies
        )
        return replace(
            self, attributes=attributes, targets=targets, triangles=triangles.reshape(-1, 3)
        )


@dataclass(frozen=True, eq=False)
class BareMesh:
    model: Document  # that it was read from, which has its materials and names
    primitives: list[Primitive]
    is_cut: bool = False  # whether some of the model's triangles were taken out

    @cached_property
    def starts(self) -> Ints:
        """The first vertex of each primitive, and then the number of vertices."""
        return np.cumsum([0, *(len(each.attributes["POSITION"]) for each in self.primitives)])

    @cached_property
    def points(self) -> Floats:
        return np.vstack([each.points for each in self.primitives])

    @cached_property
    def triangles(self) -> Ints:
        pairs = zip(self.primitives, self.starts, strict=False)
        return np.vstack([each.triangles + start for each, start in pairs])

    def moved(self, matrix: Floats) -> "BareMesh":
        return replace(self, primitives=[each.moved(matrix) for each in self.primitives])

    def without(self, triangles: Bools) -> "BareMesh":
        """Its vertices all stay. The inside shows through a cut, so that is drawn too."""
        stops = np.cumsum([len(each.triangles) for each in self.primitives])
        primitives = [
            replace(each, triangles=each.triangles[~lost], double_sided=True)
            if lost.any() and not lost.all()
            else each
            for each, lost in zip(self.primitives, np.split(triangles, stops[:-1]), strict=True)
        ]
        return BareMesh(self.model, primitives, bool(triangles.any()))


def is_bare(model: Document) -> bool:
    """Whether a model shows triangles, and has no skin weights, even on a hidden mesh."""
    tree = read_tree(model)
    nodes = [model.item("nodes", node) for node in tree.parents]
    skinned = (each for node in nodes if "skin" in node for each in _surfaces(model, node))
    if any("JOINTS_0" in primitive["attributes"] for primitive in skinned):
        return False
    return any(_surfaces(model, node) for node in tree.meshes.values())


def read_bare(model: Document) -> BareMesh:
    """All that a bare model shows. Of one with a skin, it is the skin alone, in its bind pose."""
    return _read(model, np.eye(4) if is_bare(model) else None)


def read_shown(model: Document, matrix: Floats) -> BareMesh:
    """All that any model shows, moved by a (4, 4). A skin is left in its bind pose."""
    return _read(model, matrix)


def _read(model: Document, matrix: Floats | None) -> BareMesh:
    """Without a matrix, only the skin is read, as it is stored."""
    tree = read_tree(model)
    shown = [
        (node, primitive)
        for node, spec in tree.meshes.items()
        if matrix is not None or "skin" in spec
        for primitive in _surfaces(model, spec)
    ]
    counts = [_instance_count(model, tree.meshes[node]) for node, _ in shown]
    check_triangles(model, [primitive for _, primitive in shown], counts)
    primitives = []
    for node, spec in shown:
        stored = _primitive(model, node, spec)
        if matrix is not None:
            stored = stored.moved(matrix @ _placings(model, tree, node))
        primitives.append(stored)
        if not np.isfinite(primitives[-1].points.astype("f4")).all():
            raise model.damaged(f"the mesh of {label(model, node)} has a vertex at no place")
    return BareMesh(model, primitives)


def _surfaces(model: Document, node: Json) -> list[Json]:
    """A node's primitives, less points and lines."""
    primitives = model.item("meshes", node["mesh"])["primitives"] if "mesh" in node else []
    return [
        each
        for each in primitives
        if each.get("mode", TRIANGLES) >= TRIANGLES and "POSITION" in each["attributes"]
    ]


def _instancing(node: Json) -> Json:
    """The accessors that place a node's instances, by the keys of a node's transform."""
    given = node.get("extensions", {}).get(_INSTANCING, {}).get("attributes", {})
    return {key.lower(): given[key] for key in ("TRANSLATION", "ROTATION", "SCALE") if key in given}


def _instance_count(model: Document, node: Json) -> int:
    counts = (int(model.item("accessors", each)["count"]) for each in _instancing(node).values())
    return max([1, *counts])


def _placings(model: Document, tree: Tree, node: int) -> Floats:
    """The place of each of a node's instances, (n, 4, 4)."""
    columns = {key: model.accessor(each) for key, each in _instancing(tree.meshes[node]).items()}
    local = np.tile(np.eye(4), (_instance_count(model, tree.meshes[node]), 1, 1))
    if "rotation" in columns:
        turns = columns["rotation"].astype(float).reshape(len(local), 4)
        local[:, :3, :3] = quaternions.to_matrix(turns / np.linalg.norm(turns, axis=1)[:, None])
    if "scale" in columns:
        local[:, :3, :3] *= columns["scale"].reshape(len(local), 1, 3)
    if "translation" in columns:
        local[:, :3, 3] = columns["translation"].reshape(len(local), 3)
    return tree.world[node] @ local


def _primitive(model: Document, node: int, spec: Json) -> Primitive:
    attributes, *targets = (
        {name: model.accessor(index).astype(float) for name, index in each.items()}
        for each in (spec["attributes"], *spec.get("targets", []))
    )
    count = len(attributes["POSITION"])
    if any(len(values) != count for each in (attributes, *targets) for values in each.values()):
        raise model.damaged(f"the attributes of {label(model, node)} differ in length")
    if attributes["POSITION"].shape[1] != 3:
        raise model.damaged(f"the vertices of {label(model, node)} are not three numbers each")
    holder = model.item("nodes", node)
    morph = holder.get("weights") or model.item("meshes", holder["mesh"]).get("weights", [])
    triangles = read_triangles(model, spec, count)
    return Primitive(node, spec, attributes, targets, morph, triangles).compacted()
