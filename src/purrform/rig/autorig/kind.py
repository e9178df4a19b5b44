"""Measure a bare mesh as a rig's proportions are measured, so that its species can be guessed."""

import numpy as np

from purrform.geometry.curves import arc_length, lengths
from purrform.rig.autorig.backbone import Forequarters
from purrform.rig.autorig.figure import Figure
from purrform.rig.autorig.joints import Joints
from purrform.species.schema import Proportion

_HIPS = 0.5  # share of the way from belly to back. Stubby legs are given lower ones.
_SOLE = 0.05  # hip heights


def proportions(figure: Figure, fore: Forequarters, joints: Joints) -> dict[Proportion, float]:
    """Lengths are hip heights."""
    hind, front = joints.hind[0], joints.front[0]
    floor, (head, nose) = figure.floor, joints.head
    rump = figure.sections[0]
    height = max(hind[0, 1], rump.belly + _HIPS * rump.depth) - floor
    back = np.mean([section.back for section in figure.sections]) - floor
    soles = []
    for end in (0, 1):
        legs = [figure.solid.points[limb.voxels] for limb in figure.limbs[end::2]]
        leg = min(legs, key=lambda points: points[:, 1].min())
        soles.append(np.ptp(leg[leg[:, 1] <= leg[:, 1].min() + _SOLE * height], axis=0).clip(1))
    forward = (nose - head) * (1, 0, 1) / max(float(lengths((nose - head)[::2])), 1e-9)
    skull, face = np.vstack([nose, figure.solid.points[fore.voxels]]) - head, nose - head
    skull = skull[(skull @ face >= 0) & (lengths(np.cross(skull, face)) <= 0.7 * (face @ face))]
    along, across = skull @ forward, skull @ np.cross(forward, (0, 1, 0))
    length = max(np.ptp(along), 1.0)
    return {
        "span": (front[0, 2] - hind[0, 2]) / height,
        "belly": (np.mean([section.belly for section in figure.sections]) - floor) / back,
        "neck": float(lengths(head - joints.neck[0])) / height,
        "tail": arc_length(joints.tail)[-1] / height,
        "foot": soles[1][2] / height,
        "roundness": soles[1][0] / soles[1][2],
        "wrist": (front[3, 1] - floor) / height,
        "blunt": np.ptp(across[along >= along.max() - length / 4]) / length,
        "back": back / height,
        "head": (head[1] - floor) / height,
        "chin": (min(head[1] + skull[:, 1].min(), fore.hanging[-1, 1]) - floor) / height,
        "hind_foot": soles[0][2] / height,
        "hock": (hind[2, 1] - floor) / height,
        "stance": float(np.ptp(joints.hind[:, 3, 0]) / 2 / height),
    }
