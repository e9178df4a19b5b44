"""Key poses of the step cycle, from which the leg solver learns how a leg folds.

A leg has more joints than a paw's position can decide. The solver finds the key poses whose paws
lie nearest its target, blends what they do with the spare joints, and closes the rest analytically.
"""

import math

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.ik import zigzag
from purrform.locomotion.sizing.limbs import beyond

# Degrees ahead of straight down, in the girdle's frame: blade, upper bone, lower bone, foot.
# F, E1, E2 and E3 are the usual phases of a step: flex, extend to land, yield and push.
_HIND = {
    "E2 touch down": (0, 52, -10, 42),
    "E2 yield": (0, 40, -42, 26),
    "E3 carry": (0, 20, -56, 4),
    "E3 push": (0, -8, -56, -22),
    "F fold": (0, 26, -80, 4),
    "F pass": (0, 54, -58, 40),
    "E1 extend": (0, 66, -22, 56),
    "gathered": (0, 88, -15, 74),
    "stretched": (0, -38, -74, -52),
    "crouched": (0, 70, -70, 56),
}
_FRONT = {
    "E2 touch down": (58, -2, 36, 41),
    "E2 yield": (43, -38, 16, 28),
    "E3 carry": (27, -58, -6, 6),
    "E3 push": (12, -58, -30, -30),
    "F fold": (20, -78, 12, 12),
    "F pass": (38, -65, 48, 48),
    "E1 extend": (56, -25, 62, 62),
    "gathered": (2, -80, -52, -54),
    "stretched": (74, 35, 72, 74),
    "crouched": (46, -78, 50, 58),
}
_CAT_STANDS = ((0.0, 0.845), (0.66, 0.148))  # the last two columns of its hind and front rest pose


def examples_for(bones: Floats, rest_angles: Floats, front: bool) -> Floats:
    """The key poses and the rest pose, on bones of these lengths: one row each.

    Columns: the paw's angle from the top of the leg, its distance as a share of the leg's length,
    the blade's angle, and the foot's flex. A wrist's flex is in radians. A hock's is a share of
    the flex that would hold thigh and foot parallel, so that it opens as the leg runs out.
    """
    poses = np.vstack([np.radians(list((_FRONT if front else _HIND).values())), rest_angles])
    rows = []
    for angles in poses:
        forward, down = bones @ np.sin(angles), bones @ np.cos(angles)
        distance, flex = math.hypot(forward, down), angles[3] - angles[2]
        if not front:
            flex = min(
                1.2, max(0.3, flex / max(zigzag(bones[1], bones[2], bones[3], distance), 0.1))
            )
        rows.append((math.atan2(forward, down), distance / bones.sum(), angles[0], flex))
    examples = np.array(rows)
    # The key poses are a cat's, so they are moved by as much as this leg stands differently.
    examples[:-1, 2:] += beyond(examples[-1, 2:] - _CAT_STANDS[front]) * [front, 1]
    return examples
