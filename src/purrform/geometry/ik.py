"""Analytic two-bone IK, for a limb that bends in one plane.

Angles are measured in that plane from the line between the limb's root and its target,
positive towards the front.
"""

import math

from purrform.geometry.vec_quat import sincos
from purrform.runtime.jit import routine


@routine
def corner(a: float, b: float, opposite: float) -> float:
    """The angle between two sides of a triangle; 0 or pi where the third cannot close it."""
    cosine = (a * a + b * b - opposite * opposite) / max(2.0 * a * b, 1e-12)
    return math.acos(min(1.0, max(-1.0, cosine)))


@routine
def two_bones(upper: float, lower: float, distance: float, bend: float) -> tuple[float, float]:
    """The angles of two bones that span `distance`. `bend` is 1 for a knee, -1 for an elbow."""
    return bend * corner(upper, distance, lower), -bend * corner(lower, distance, upper)


@routine
def joined(first: float, second: float, flex: float) -> tuple[float, float]:
    """Two bones held at an angle, as one: its length, and its angle from the first."""
    sin, cos = sincos(flex)
    along, across = first + second * cos, second * sin
    return math.sqrt(along * along + across * across), math.atan2(across, along)


@routine
def joined_length(first: float, second: float, flex: float) -> float:
    """The length that `joined` gives, for less work."""
    return math.sqrt(max(first * first + second * (second + 2 * first * sincos(flex)[1]), 0.0))


@routine
def zigzag(upper: float, lower: float, foot: float, distance: float) -> float:
    """How far both joints flex when three bones span `distance`, first and last parallel."""
    return math.pi - corner(upper + foot, lower, distance)
