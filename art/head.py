"""The shape of the head, in head space, and of the whole skin.

The skin is sculpted with the mouth open, so that it has an inside; `shut_mouth` closes it.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from art.body import body
from art.fields import blend, carve, ellipsoid, fold, mix, ramp, sweep
from art.skeleton import EAR_BASE, EYE_CENTRE, HEAD_SCALE, JAW_HINGE, from_head, to_head
from art.weights import diffuse
from purrform.geometry.arrays import Floats, Ints

_GAPE = Rotation.from_euler("x", 28, degrees=True).as_matrix()
_EAR_AXES = Rotation.from_euler("yxz", (38, 10, -24), degrees=True).as_matrix()


def to_ear(q: Floats) -> Floats:
    """Ear space: +Y towards the tip, +Z out of the opening, +X away from the crown."""
    return np.asarray((q - EAR_BASE) @ _EAR_AXES)


def from_ear(e: Floats) -> Floats:
    return np.asarray(EAR_BASE + e @ _EAR_AXES.T)


def ear_cone(e: Floats) -> Floats:
    """The solid of which the ear is the back wall."""
    return sweep(
        e, (0, -4, 2, 18, 20), (0, 11, 2, 14.5, 17.5), (0, 24, 2, 9, 11.3), (0, 36, 1.5, 3.4, 3.6)
    )


def ear_depth(e: Floats) -> Floats:
    """Distance behind the plane of the ear's rim."""
    return 6.5 - 0.1 * e[:, 1] - e[:, 2]


def ear(q: Floats) -> Floats:
    e = to_ear(q)
    wall = np.abs(ear_cone(e) + 1.6) - 1.6
    return carve(wall, ear_depth(e), 3)


def skull(q: Floats) -> Floats:
    """The head without ears or lower jaw."""
    shape = ellipsoid(q, (0, 1, 2), (43.5, 37.5, 40))
    shape = blend(shape, ellipsoid(q, (19, -14, 5), (28, 22.5, 28)), 10)  # cheek
    shape = blend(shape, ellipsoid(q, (30, -13, 0), (18, 16.5, 21)), 7)  # its ruff
    shape = blend(shape, ellipsoid(q, (19, 11, 23), (15, 12, 14)), 8)  # brow
    shape = blend(shape, ellipsoid(q, EYE_CENTRE, (17.6, 17.6, 16)), 6)  # room for the eyeball
    bridge = sweep(q, (0, 8, 29, 10, 10), (0, -5, 37, 8, 8), (0, -11.5, 45, 6.6, 6.6))
    shape = blend(shape, bridge, 8)
    shape = blend(shape, ellipsoid(q, (0, -17, 31), (19, 10, 15)), 8)  # root of the muzzle
    shape = blend(shape, ellipsoid(q, (7.2, -18.8, 42.5), (10.6, 8.2, 9.8)), 4)  # whisker pad
    return carve(shape, ellipsoid(q, (0, -31, 33), (12, 9, 13)), 3)  # palate


def jaw(q: Floats) -> Floats:
    """The lower jaw, shut."""
    bone = ellipsoid(q, (0, -26, 19), (19, 11.5, 24))
    shape = blend(bone, ellipsoid(q, (0, -26.5, 37.5), (10, 7.6, 10.5)), 6)
    return carve(shape, -22.5 + 0.012 * q[:, 0] ** 2 - q[:, 1] + np.maximum(24 - q[:, 2], 0), 3)


def _shut(q: Floats) -> Floats:
    return np.asarray(JAW_HINGE + (q - JAW_HINGE) @ _GAPE)


def head(q: Floats) -> Floats:
    shape = blend(skull(q), jaw(_shut(q)), np.interp(q[:, 2], (16, 32), (12, 2.5)))
    shape = carve(shape, ellipsoid(to_ear(q), (0, 10, 0), (12, 13, 10)), 7)
    return blend(shape, ear(q), 4)


def skin(points: Floats) -> Floats:
    """The field of the whole cat, in millimetres."""
    p = fold(points)
    shape = body(p)
    near = (p[:, 2] > 120) & (p[:, 1] > 190)
    shape[near] = blend(shape[near], head(to_head(p[near])) * HEAD_SCALE, 14)
    return shape


def jaw_share(points: Floats) -> Floats:
    """How much each point of the open-mouthed left half moves with the jaw."""
    q = to_head(points)
    lower = jaw(_shut(q))
    width = np.interp(q[:, 2], (14, 33), (14, 2.5))
    return ramp(skull(q) - lower, -width, width) * ramp(lower, 12, 1) * ramp(q[:, 2], -8, 16)


def ear_share(points: Floats) -> Floats:
    q = to_head(points)
    return ramp(skull(q), 0, 9) * ramp(ear(q), 6, 1) * ramp(to_ear(q)[:, 1], -6, 6)


def shut_mouth(points: Floats, triangles: Ints, share: Floats) -> Floats:
    shut = mix(points, from_head(_shut(to_head(points))), share)
    # Shutting puckers the corner of the mouth into a frown; iron it out.
    corner = ramp(ellipsoid(to_head(shut), (21, -25, 27), (6, 6, 7)), 6, -1)
    return mix(shut, diffuse(shut, triangles, shut, 2.6), corner)
