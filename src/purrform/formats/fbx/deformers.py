"""Read the skin and the blend shapes of an FBX mesh."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from purrform.formats.fbx.hierarchy import Hierarchy
from purrform.formats.fbx.objects import Object
from purrform.formats.fbx.records import Damaged, Record
from purrform.geometry.arrays import Floats, Ints

_MOST_WEIGHTS = 16  # on one vertex; lighter ones are dropped


@dataclass(frozen=True, eq=False)
class Skin:
    joints: list[int]  # models
    to_world: Floats  # from the mesh to the file's world, when it was bound
    inverse_binds: Floats  # (joints, 4, 4), from that world to each joint's node
    slots: Ints  # (vertices, a multiple of 4), into `joints`
    weights: Floats  # as `slots`, heaviest first


def read_skin(
    geometry: Object, model: int, tree: Hierarchy, world: Floats, count: int
) -> Skin | None:
    """The skin of a mesh of `count` vertices, if it has weights. `world` is the saved pose."""
    to_joints: dict[int, Floats] = {}  # from the model's space
    binds: dict[int, Floats] = {}  # to the world
    entries = []
    for cluster, joint in _clusters(geometry, tree):
        vertices, weights = cluster.array("Indexes").astype(int), cluster.array("Weights")
        if len(vertices) != len(weights):
            raise Damaged("a bone's weights do not match its vertices")
        kept = (weights > 0) & np.isfinite(weights) & (vertices >= 0) & (vertices < count)
        link = _matrix(cluster, "TransformLink", world[joint] @ tree.to_pivot(joint))
        stored = _matrix(
            cluster, "Transform", np.linalg.pinv(link) @ world[model] @ tree.to_pivot(model)
        )
        if joint not in to_joints and (kept.any() or np.linalg.det(stored) != 0):
            to_joints[joint], binds[joint] = tree.to_pivot(joint) @ stored, link @ stored
        entries.append((vertices[kept], np.full(kept.sum(), joint), weights[kept].astype(float)))
    if not any(len(vertices) for vertices, _, _ in entries):
        return None

    vertices, joints, weights = map(np.concatenate, zip(*entries, strict=True))
    bind = binds[int(np.bincount(joints, weights).argmax())]
    # A vertex with no weights stays with its model, which glTF can only say by making that a joint.
    if len(loose := np.setdiff1d(np.arange(count), vertices)):
        to_joints.setdefault(model, tree.to_pivot(model))
        vertices, joints = np.r_[vertices, loose], np.r_[joints, np.full(len(loose), model)]
        weights = np.r_[weights, np.ones(len(loose))]
    used = sorted(to_joints)
    inverse_binds = np.array([to_joints[joint] for joint in used]) @ np.linalg.inv(bind)
    inverse_binds[:, 3] = 0, 0, 0, 1
    table = _by_vertex(vertices, np.searchsorted(used, joints), weights, count)
    return Skin(used, bind @ tree.geometry(model), inverse_binds, *table)


def read_shapes(geometry: Object, count: int) -> Iterator[tuple[Object, Ints, Floats]]:
    """Each blend channel, with the vertices that its full shape moves, and their moves."""
    for deformer in dict.fromkeys(geometry.children("Deformer", "BlendShape")):
        for channel in dict.fromkeys(deformer.children("Deformer", "BlendShapeChannel")):
            for shape in list(channel.children("Geometry"))[-1:]:
                vertices = shape.record.array("Indexes").astype(int)
                moves = shape.record.array("Vertices").reshape(len(vertices), 3)
                kept = (vertices >= 0) & (vertices < count)
                yield channel, vertices[kept], np.nan_to_num(moves[kept])


def saved_percent(channel: Object) -> float:
    """How much of a blend shape is applied. Blender stores it beside the properties."""
    beside = next(iter(channel.record.get("DeformPercent").values), 0.0)
    return float(np.nan_to_num(channel.number("DeformPercent", beside), posinf=0, neginf=0))


def _clusters(geometry: Object, tree: Hierarchy) -> list[tuple[Record, int]]:
    """The first skin's clusters, each with its bone."""
    for skin in geometry.children("Deformer", "Skin"):
        clusters = dict.fromkeys(skin.children("Deformer"))
        bones = ((each.record, next(each.children("Model"), None)) for each in clusters)
        if found := [(record, tree.index[bone]) for record, bone in bones if bone]:
            return found
    return []


def _matrix(cluster: Record, name: str, default: Floats) -> Floats:
    values = cluster.array(name)
    if not len(values) or not np.isfinite(values).all():
        return default
    return np.vstack([values.reshape(4, 4).T[:3], (0, 0, 0, 1)])


def _by_vertex(vertices: Ints, slots: Ints, weights: Floats, count: int) -> tuple[Ints, Floats]:
    order = np.lexsort((-weights, vertices))
    vertices, slots, weights = vertices[order], slots[order], weights[order]
    ranks = np.arange(len(vertices)) - np.searchsorted(vertices, vertices)
    width = min(_MOST_WEIGHTS, 4 * (ranks.max() // 4 + 1))
    kept = ranks < width
    table = np.zeros((count, width), int), np.zeros((count, width))
    for column, values in zip(table, (slots, weights), strict=True):
        column[vertices[kept], ranks[kept]] = values[kept]
    return table
