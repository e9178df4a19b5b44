"""The range of each limited joint: wrists, ankles and the tail."""

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.anatomy import Anatomy

# Degrees that a foot may lie ahead of the bone above it, for a hock and for a wrist.
_FLEX = ((2.0, 160.0), (-135.0, 52.0))
_FOOT_SIDEWAYS, _FOOT_TWIST = 32.0, 40.0
_TAIL_BASE, _TAIL_TWIST = 95.0, 24.0
# All the other joints of a tail share this many degrees: too few for it to close into a loop.
_TAIL_CURL = 255.0


def joint_ranges(anatomy: Anatomy, rest: Floats, bone_angles: Floats) -> tuple[Ints, Floats]:
    """The four feet and then the tail's joints, and a row for each.

    Columns: the bone's direction (3), the middle of its range as radians about X from rest, and
    the three limits that `geometry.limits.confine` takes.
    """
    bones, degrees = [], []
    for index, leg in enumerate(anatomy.legs):
        low, high = _FLEX[index % 2]
        flex = np.degrees(bone_angles[index, 3] - bone_angles[index, 2])
        low, high = min(low, flex - 5), max(high, flex + 5)
        bones.append(rest[leg.toes] - rest[leg.foot])
        degrees.append((flex - (low + high) / 2, (high - low) / 2, _FOOT_SIDEWAYS, _FOOT_TWIST))
    tail = np.diff(rest[list(anatomy.tail)], axis=0)
    gives = np.interp(np.linspace(0, 1, len(tail)), [0, 0.3, 1], [1.7, 1, 1])
    swings = [_TAIL_BASE, *np.minimum(_TAIL_CURL * gives / max(gives.sum(), 1e-9), _TAIL_BASE)]
    for index in range(len(anatomy.tail)):
        bones.append(tail[min(index, len(tail) - 1)] if len(tail) else np.array([0, 0, -0.1]))
        # A tail that hangs must still be able to lie out behind a rump on the ground.
        hang = max(np.degrees(np.arctan2(-bones[-1][1], -bones[-1][2])), 0.0) * (index == 0)
        degrees.append(
            (min(hang, 90.0), swings[index], swings[index], _TAIL_TWIST + swings[index] / 3)
        )
    joints = np.array([*(leg.foot for leg in anatomy.legs), *anatomy.tail], np.int64)
    directions = np.array(bones) / np.maximum(lengths(np.array(bones)), 1e-9)[:, None]
    return joints, np.column_stack([directions, np.radians(degrees)])
