"""Skin weights for a mesh, from its distance to each bone of an armature."""

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.rig.autorig.armature import Armature
from purrform.rig.autorig.rigged_document import Weights


def skin_weights(points: Floats, triangles: Ints, armature: Armature) -> Weights:
    gaps = np.empty((len(points), len(armature.bones)), "f4")
    for column, joint in enumerate(armature.bones):
        start, end = armature.positions[[joint, armature.ends[joint]]]
        along = (points - start) @ (end - start) / max(((end - start) ** 2).sum(), 1e-30)
        gaps[:, column] = np.linalg.norm(
            points - start - np.outer(along.clip(0, 1), end - start), axis=1
        )
    nearest = gaps.argsort(1)[:, :4]
    gaps = np.take_along_axis(gaps, nearest, 1).clip(1e-20)
    return Weights(armature.bones[nearest], (gaps[:, :1] / gaps) ** 6)
