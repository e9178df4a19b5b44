"""A rig's parts as one mesh that can be posed."""

import numpy as np
from scipy import sparse

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.rig.model import Rig


class Skin:
    """Linear blend skinning as a sparse product, since it is linear in the joints' matrices.

    Posing outside OpenGL serves all the passes of a frame at once, and tells them the bounds.
    """

    def __init__(self, rig: Rig) -> None:
        rest = rig.skeleton.rest
        points = np.concatenate([part.positions for part in rig.parts])
        normals = np.concatenate([part.normals for part in rig.parts])
        joints = np.concatenate([part.joints for part in rig.parts]).astype(np.int32)
        weights = np.concatenate([part.weights for part in rig.parts])
        vertex, slot = np.nonzero(weights)
        joint, weight = joints[vertex, slot], weights[vertex, slot]

        def blend(vectors: Floats, last: float) -> sparse.csr_array:
            values = np.column_stack([vectors * weight[:, None], last * weight]).astype("f4")
            columns = 4 * joint[:, None] + np.arange(4)
            return sparse.csr_array(
                (values.ravel(), (vertex.repeat(4), columns.ravel())),
                shape=(len(points), 4 * len(rest)),
            )

        self._points = blend((points[vertex] - rest[joint]) / rig.hip_height, 1.0)
        self._normals = blend(normals[vertex], 0.0)
        self.count = len(points)

    def pose(self, positions: Floats, turns: Floats) -> tuple[Floats, Floats]:
        """Vertices and their normals, (vertices, 3). Lengths in and out are in hip heights."""
        axes = np.swapaxes(quaternions.to_matrix(turns), 1, 2)
        matrices = np.concatenate([axes, positions[:, None]], axis=1).reshape(-1, 3).astype("f4")
        return self._points @ matrices, self._normals @ matrices
