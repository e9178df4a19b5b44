"""The tie between a roll-free skeleton and the nodes of the model it came from."""

from dataclasses import dataclass

import numpy as np

from purrform.errors import PurrformError
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.gltf.document import Document
from purrform.gltf.nodes import Tree, decompose, label, local_trs

_UNIFORM = 2e-3  # how unequal a scale may be; exporters leave rounding noise in theirs


@dataclass(frozen=True, eq=False)
class Binding:
    """For each joint: its node, the node's transform at rest, and its parent node's frame."""

    document: Document  # stood on the stage. Shared: copy it before changing it.
    model: Document  # likewise, but in its own units and node tree
    stage_to_model: Floats  # (4, 4): a turn, a scale and a shift
    nodes: tuple[int, ...]
    translations: Floats  # (joints, 3), node-local
    rotations: Floats  # (joints, 4), node-local
    stage_to_parent: Floats  # (joints, 4), the rotation into the parent node's axes at rest
    parent_scales: Floats  # (joints,), metres in the parent node's unit; negative if it mirrors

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

    def local_rotations(self, joint: int, rotations: Floats) -> Floats:
        """A joint's rotations in a Motion, (frames, 4), as its node's glTF rotations."""
        before = self.stage_to_parent[joint]
        after = quaternions.multiply(quaternions.inverse(before), self.rotations[joint])
        # before * q * after is linear in q, so one matrix does it for every frame.
        local = rotations @ quaternions.multiply(quaternions.multiply(before, np.eye(4)), after)
        unit: Floats = local / np.linalg.norm(local, axis=-1, keepdims=True)
        return unit

    def local_translations(self, joint: int, shifts: Floats) -> Floats:
        """A joint's shifts in a Motion, (frames, 3), as its node's glTF translations."""
        matrix = quaternions.to_matrix(self.stage_to_parent[joint]) / self.parent_scales[joint]
        local: Floats = self.translations[joint] + shifts @ matrix.T
        return local


def bind(document: Document, tree: Tree, nodes: list[int]) -> Binding:
    """Bind joints to `nodes`. Under an uneven scale a turn would shear, so that is refused."""
    for node in nodes:
        parent = tree.parents[node]
        if parent is not None and not _is_uniform(tree.world[parent]):
            culprit = next(n for n in tree.lineage(parent)[::-1] if not _is_uniform(tree.world[n]))
            raise PurrformError(
                f"{document.name}: {label(document, culprit)} is not scaled equally on all three "
                "axes, so the joints below it cannot turn. Apply its scale and export again."
            )
    rests = [local_trs(document.item("nodes", node)) for node in nodes]
    frames = [decompose(tree.parent_world(node)) for node in nodes]
    return Binding(
        document,
        document,
        np.eye(4),
        tuple(nodes),
        translations=np.array([translation for translation, _, _ in rests]),
        rotations=np.array([rotation for _, rotation, _ in rests]),
        stage_to_parent=quaternions.inverse(np.array([rotation for _, rotation, _ in frames])),
        parent_scales=np.array([scale.mean() for _, _, scale in frames]),
    )


def _is_uniform(matrix: Floats) -> bool:
    stretches = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    return bool(np.ptp(stretches) < _UNIFORM * stretches.max())
