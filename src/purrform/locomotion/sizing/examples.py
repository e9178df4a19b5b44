"""Key poses of the step cycle, from which the leg solver learns how a leg folds.

A leg has more joints than a paw's position can decide. The solver finds the key poses whose paws
lie nearest its target, blends what they do with the spare joints, and closes the rest analytically.
"""

import math

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.ik import zigzag
from purrform.locomotion.sizing.limbs import beyond
from purrform.species.schema import Legs


def examples_for(legs: Legs, bones: Floats, rest_angles: Floats, front: bool) -> Floats:
    """The key poses and the rest pose, on bones of these lengths: one row each.

    Columns: the paw's angle from the top of the leg, its distance as a share of the leg's length,
    the blade's angle, and the foot's flex. A wrist's flex is in radians. A hock's is a share of
    the flex that would hold thigh and foot parallel, so that it opens as the leg runs out.
    """
    leg = legs.front if front else legs.hind
    poses = np.vstack([np.radians(list(leg.poses.values())), rest_angles])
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
    # The key poses go with one way of standing, so they move by as much as this leg's differs.
    examples[:-1, 2:] += beyond(examples[-1, 2:] - leg.standing) * [front, 1]
    return examples
