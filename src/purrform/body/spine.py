"""The database of spine configurations, indexed by foot position and path curvature.

One axis runs from paws stretched apart (-1) to paws gathered together (1), the other from a
bend to the right to a bend to the left. Each entry shares its bend among the joints as a beam of
uneven stiffness would, and is turned so that the line between the girdles points straight ahead.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, lengths
from purrform.solver.legs import FRONT, HIND
from purrform.solver.trunk import MOST_BEND

ARCHES, BENDS = np.linspace(-1, 1, 17), np.linspace(-MOST_BEND, MOST_BEND, 9)
_ROUND, _HOLLOW = 1.3, 0.42  # radians over the whole back, fully gathered and fully stretched
# How readily the back gives from pelvis to chest: the loin arches, and the ribs bend sideways.
_GIVES_UP, _GIVES_SIDEWAYS = (1.25, 1.3, 1.15, 0.8, 0.4), (0.6, 0.9, 1.1, 1.2, 1.1)


def shares_along(joints: Floats) -> Floats:
    """Each joint's fraction of the way along a chain."""
    arc = arc_length(joints)
    return arc / max(arc[-1], 1e-9)


def configurations(joints: Floats, girdles: Floats) -> tuple[Floats, Floats]:
    """Each joint's yaw, pitch and roll (arches, bends, joints, 3), and the girdles' distance apart.

    `joints` (n, 3) and `girdles` (2, 3) are rest positions.
    """
    shares = shares_along(joints)

    def cumulative(gives: tuple[float, ...]) -> Floats:
        each = np.interp(shares[1:], np.linspace(0, 1, len(gives)), gives)
        return np.concatenate([[0.0], each.cumsum() / max(each.sum(), 1e-9)])

    # A parabola through both extremes has no kink where rounding turns to hollowing.
    total = (_ROUND + _HOLLOW) / 2 * ARCHES + (_ROUND - _HOLLOW) / 2 * ARCHES**2
    poses = np.zeros((len(ARCHES), len(BENDS), len(joints), 3))
    poses[..., 0] = np.outer(BENDS, cumulative(_GIVES_SIDEWAYS) - 0.5)
    poses[..., 1] = np.outer(total, cumulative(_GIVES_UP) - 0.5)[:, None]

    bones = np.diff(np.vstack([joints, girdles[FRONT]]), axis=0)
    bones[0] += joints[0] - girdles[HIND]
    rest = girdles[FRONT] - girdles[HIND]
    for _ in range(4):
        matrices = Rotation.from_euler("YXZ", poses.reshape(-1, 3)).as_matrix()
        chords = np.einsum("abjmn,jn->abm", matrices.reshape(*poses.shape, 3), bones)
        slope = np.arcsin(chords[..., 1] / lengths(chords)) - np.arcsin(rest[1] / lengths(rest))
        poses[..., 0] -= np.arctan2(chords[..., 0], chords[..., 2])[..., None]
        poses[..., 1] += slope[..., None]
    return poses, lengths(chords)
