"""The result of retargeting: how each joint of the engine's skeleton drives a node of the model.

A bound node moves rigidly with its joint, whatever its parent is in the model.
"""

from dataclasses import dataclass

import numpy as np

from purrform.formats.gltf.document import Document, NodeTrack
from purrform.formats.gltf.nodes import Tree, World, decompose, local_trs
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.skeleton import Skeleton

_ROUNDING = 1e-5


@dataclass(frozen=True, eq=False)
class Link:
    """One node that is bound to a joint, in the rest pose."""

    joint: int
    node: int
    base: int  # the joint that its parent node moves with, or -1 if that keeps still
    arm: Floats  # from the joint to the node, in metres; mostly zero
    translation: Floats  # node-local
    rotation: Floats  # node-local
    moved: bool  # whether that translation differs from the model's own
    stage_to_parent: Floats  # the rotation into the parent node's axes
    parent_scale: float  # metres in the parent node's unit; negative if it mirrors

    def local_rotations(self, rotations: Floats) -> Floats:
        """Rotations relative to `base`, (frames, 4), as the node's glTF rotations."""
        before = self.stage_to_parent
        after = quaternions.multiply(quaternions.inverse(before), self.rotation)
        # before * q * after is linear in q, so one matrix does it for every frame.
        local = rotations @ quaternions.multiply(quaternions.multiply(before, np.eye(4)), after)
        unit: Floats = local / lengths(local)[..., None]
        return unit

    def local_translations(self, shifts: Floats) -> Floats:
        """The node's shifts relative to `base`, (frames, 3), as its glTF translations."""
        matrix = quaternions.to_matrix(self.stage_to_parent) / self.parent_scale
        local: Floats = self.translation + shifts @ matrix.T
        return local


@dataclass(frozen=True, eq=False)
class Binding:
    document: Document  # stood on the stage. Shared: copy it before changing it.
    model: Document  # likewise, but in its own units and node tree
    stage_to_model: Floats  # (4, 4): a turn, a scale and a shift
    nodes: tuple[int | None, ...]  # for each joint; None if it is virtual
    carriers: Ints  # for each node, the joint that it moves with, or -1
    links: tuple[Link, ...]
    scales: tuple[NodeTrack, ...]  # one key each, for nodes whose scale is not the model's own

    @property
    def units_per_metre(self) -> float:
        return float(np.linalg.norm(self.stage_to_model[:3, 0]))

    @property
    def up(self) -> Floats:
        """In the model's own world axes."""
        return self.stage_to_model[:3, 1] / self.units_per_metre

    @property
    def forward(self) -> Floats:
        return self.stage_to_model[:3, 2] / self.units_per_metre


def bind(
    model: Document,
    document: Document,
    tree: Tree,
    skeleton: Skeleton,
    nodes: list[int | None],
    rest: World,
    model_to_stage: Floats,
) -> Binding:
    """Bind joints to `nodes`, whose matrices on the stage are `rest` while the skeleton rests.

    `document` is the model once it has been placed by `model_to_stage`.
    """
    joint_of = {node: joint for joint, node in enumerate(nodes) if node is not None}
    above = {ancestor for node in joint_of for ancestor in tree.lineage(node)}
    size = np.ptp(skeleton.rest, axis=0).max()
    carriers = np.full(len(model.json["nodes"]), -1)
    links, scales = [], []
    for node, parent in tree.parents.items():
        base = -1 if parent is None else int(carriers[parent])
        carriers[node] = joint_of.get(node, base)
        if node not in above:
            continue
        frame = model_to_stage if parent is None else rest[parent]
        own_translation, _, own_scale = local_trs(model.item("nodes", node))
        # The node's own mirrored axes are taken out first, since its scale keeps them.
        signs = np.where(own_scale < 0, -1.0, 1.0)
        translation, rotation, scale = decompose(np.linalg.inv(frame) @ rest[node] * (*signs, 1))
        if not np.allclose(scale * signs, own_scale, rtol=10 * _ROUNDING, atol=0):
            scales.append(NodeTrack(node, "scale", (scale * signs)[None]))
        if (joint := joint_of.get(node)) is not None:
            _, axes, stretch = decompose(frame)
            unit, arm = float(stretch.mean()), rest[node][:3, 3] - skeleton.rest[joint]
            moved = bool(abs((translation - own_translation) * unit).max() > _ROUNDING * size)
            arm = arm if abs(arm).max() > _ROUNDING * size else np.zeros(3)
            into = quaternions.inverse(axes)
            links.append(Link(joint, node, base, arm, translation, rotation, moved, into, unit))
    back = np.linalg.inv(model_to_stage)
    return Binding(document, model, back, tuple(nodes), carriers, tuple(links), tuple(scales))
