"""How the leg IK makes up for a missing shoulder blade or toes, and for bones of uneven length.

Lengths are hip heights and angles are radians.
"""

import math

from purrform.geometry.arrays import Floats
from purrform.geometry.ik import joined_length
from purrform.geometry.vec_quat import (
    UP,
    Quat,
    Vector,
    add_scaled,
    between,
    clipped,
    length,
    rotate,
    scaled,
    soft_max,
    soft_min,
    sub,
    unit,
    vector_at,
)
from purrform.runtime.jit import routine
from purrform.solver.channels import LegGoals
from purrform.solver.pose import BLADE, TOES, UPPER, LegBuild, SolverRig, leg_length

# The top of a leg slides over the trunk, across the leg and along it.
SLIDE, YIELD = 0.24, 0.65  # fractions of the paw's travel that it follows, in those directions
_MOST_SLIDE, _MOST_YIELD = 0.25, 0.09  # fractions of the leg's length
SLIDING_REST = 0.95  # the greatest extension at which such a leg stands

# Ratios of bone lengths, from one that folds well to one that does not.
_UNEVEN_PAIR = 0.7, 0.5  # the shorter of two bones to the longer
_SHORT_SHIN = 0.6, 0.6 - 1 / 7  # the shin to the thigh and foot together

TIGHTEST = 2.55  # how far an elbow folds before the shoulder gives way instead
_PASSING_FOLD = 2.4, 1.3  # the same as its paw swings under it, for a long and a short upper bone
_FOLD_AHEAD = 1.2  # added to that for each leg's length that the paw is ahead
_TRAILING_FOLD = 0.85  # the least that it then comes to, as the paw trails
_FOLD_SOFTNESS = 0.2
_RETREAT_ZONE = 0.6, 0.8  # at most these fractions of the shorter bone, and of the range of reach
_RETREAT_RISE = 2.0  # how far the retreat veers upwards, for each unit of its length
_PAD = 0.008  # points of a sole within about this of the lowest share the weight


@routine
def sliding(rig: SolverRig, leg: int, goal: LegGoals, line: Vector) -> Vector:
    """How far the top of a leg follows its paw over the trunk.

    It goes fore and aft with the step, and gives along the leg, which keeps a straight one from
    snapping. `line` runs to the paw; both are in the girdle's frame.
    """
    joints, free = rig.legs[leg], rig.slides[leg] * (1 - abs(goal.flat))
    if free <= 0:
        return 0.0, 0.0, 0.0
    whole = rig.bones[leg, BLADE] + leg_length(rig, leg)
    top = joints[BLADE] if joints[BLADE] >= 0 else joints[UPPER]
    rest = sub(vector_at(rig.rest[joints[TOES]], 0), vector_at(rig.rest[top], 0))
    rest = (rest[0] - rig.outsets[leg], rest[1], rest[2])
    step = SLIDE * (line[2] - rest[2]) / whole
    ahead = (0.0, 0.0, free * whole * _MOST_SLIDE * math.tanh(step / _MOST_SLIDE))
    if LegBuild(rig.builds[leg]).prop > 0:  # `propped` moves it along the leg
        return ahead
    line = sub(line, ahead)
    stretch = YIELD * (length(line) / whole - min(length(rest) / whole, SLIDING_REST))
    return add_scaled(
        ahead, unit(line), free * whole * _MOST_YIELD * math.tanh(stretch / _MOST_YIELD)
    )


@routine
def _ramp(value: float, start: float, end: float) -> float:
    return clipped((value - start) / (end - start), 0.0, 1.0)


@routine
def length_mismatch(first: float, second: float) -> float:
    """0 for bones that fold well against each other, and 1 where one is half the other or less."""
    return _ramp(min(first, second) / max(first, second), *_UNEVEN_PAIR)


@routine
def short_shin(upper: float, lower: float, foot: float) -> float:
    """1 where a hind leg's thigh and foot are too long to fold against the bone between them."""
    return _ramp(lower / (upper + foot), *_SHORT_SHIN)


@routine
def swinging_fold(upper: float, shank: float, ahead: float) -> float:
    """How far an elbow with no blade above it folds, while its paw is in the air and `ahead` of it.

    Any further and the upper bone would be thrown into the ribs, so the shoulder rises instead.
    """
    long, short = _PASSING_FOLD
    fold = long + length_mismatch(upper, max(upper, shank)) * (short - long)
    fold += _FOLD_AHEAD * ahead / (upper + shank)
    return soft_min(soft_max(fold, _TRAILING_FOLD, _FOLD_SOFTNESS), TIGHTEST, _FOLD_SOFTNESS)


@routine
def retreat(line: Vector, down: Vector, first: float, second: float, tightest: float) -> Vector:
    """How the top of a leg backs away from a paw that is too close for two bones to fold up to.

    Bones of uneven length fold flat while the paw is still far off, and would whip round there.
    """
    least, distance = joined_length(first, second, tightest), length(line)
    over_bone, over_range = _RETREAT_ZONE
    margin = min(over_bone * min(first, second), over_range * (first + second - least))
    back = soft_max(distance, least, margin) - distance
    # It veers upwards, or it would circle a paw that passes close by.
    return scaled(unit(add_scaled(line, down, _RETREAT_RISE * back)), -back)


@routine
def rocking(sole: Floats, rotation: Quat) -> Vector:
    """The level move that lets a sole tip over its heel or its toes without their slipping."""
    lowest = 0.0
    for point in range(len(sole)):
        lowest = min(lowest, rotate(rotation, vector_at(sole[point], 0))[1])
    contact, total = (0.0, 0.0, 0.0), 1e-12
    for point in range(len(sole)):
        arm = rotate(rotation, vector_at(sole[point], 0))
        weight = math.exp((lowest - arm[1]) / _PAD)
        contact, total = add_scaled(contact, arm, weight), total + weight
    contact = scaled(contact, 1 / total)
    flat = rotate(between(rotate(rotation, UP), UP), contact)
    return flat[0] - contact[0], 0.0, flat[2] - contact[2]
