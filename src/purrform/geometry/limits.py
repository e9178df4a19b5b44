"""Swing-twist joint limits: a bone may point within an elliptical window, and twist so far."""

import math

from purrform.geometry.vec_quat import (
    Quat,
    Vector,
    about,
    add_scaled,
    cross,
    dot,
    hypot,
    inverse,
    length,
    multiply,
    scaled,
    squared,
    unit,
)
from purrform.runtime.jit import routine


@routine
def _swing_and_twist(rotation: Quat, bone: Vector) -> tuple[Vector, float]:
    """Split a rotation into a twist about a unit `bone`, then a swing, as a rotation vector."""
    sign = -1.0 if rotation[3] < 0 else 1.0
    twist = 2 * math.atan2(
        sign * dot((rotation[0], rotation[1], rotation[2]), bone), sign * rotation[3]
    )
    x, y, z, w = multiply(rotation, inverse(about(scaled(bone, twist))))
    return scaled(unit((x, y, z)), sign * 2 * math.atan2(length((x, y, z)), sign * w)), twist


@routine
def confine(rotation: Quat, bone: Vector, most: Vector) -> tuple[Quat, bool]:
    """The rotation brought within limits, and whether it was outside them.

    `most` is radians either way: swing about the axis nearest X, swing across that, and twist.
    """
    square = squared(0.5 * min(most[0], min(most[1], most[2])))
    if abs(rotation[3]) > 1 - square * (1 / 2 - square * (1 / 24)):  # just over that angle's cosine
        return rotation, False
    swing, twist = _swing_and_twist(rotation, bone)
    hinge = unit(add_scaled((1.0, 0.0, 0.0), bone, -bone[0]))
    excess = hypot(dot(swing, hinge) / most[0], dot(swing, cross(bone, hinge)) / most[1])
    if excess <= 1 and abs(twist) <= most[2]:
        return rotation, False
    twisted = about(scaled(bone, min(most[2], max(-most[2], twist))))
    return multiply(about(scaled(swing, 1 / max(excess, 1.0))), twisted), True
