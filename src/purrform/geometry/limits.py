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
    sincos,
    unit,
)
from purrform.runtime.jit import routine


@routine
def swing_and_twist(turn: Quat, bone: Vector) -> tuple[Vector, float]:
    """Split a turn into a twist about a unit `bone`, then a swing, given as a rotation vector."""
    sign = -1.0 if turn[3] < 0 else 1.0
    twist = 2 * math.atan2(sign * dot((turn[0], turn[1], turn[2]), bone), sign * turn[3])
    x, y, z, w = multiply(turn, inverse(about(scaled(bone, twist))))
    return scaled(unit((x, y, z)), sign * 2 * math.atan2(length((x, y, z)), sign * w)), twist


@routine
def confine(turn: Quat, bone: Vector, most: Vector) -> tuple[Quat, bool]:
    """The turn brought within limits, and whether it was outside them.

    `most` is radians either way: swing about the axis nearest X, swing across that, and twist.
    """
    if abs(turn[3]) > sincos(0.5 * min(most[0], min(most[1], most[2])))[1]:
        return turn, False
    swing, twist = swing_and_twist(turn, bone)
    hinge = unit(add_scaled((1.0, 0.0, 0.0), bone, -bone[0]))
    excess = hypot(dot(swing, hinge) / most[0], dot(swing, cross(bone, hinge)) / most[1])
    if excess <= 1 and abs(twist) <= most[2]:
        return turn, False
    twisted = about(scaled(bone, min(most[2], max(-most[2], twist))))
    return multiply(about(scaled(swing, 1 / max(excess, 1.0))), twisted), True
