"""What a leg does in place of a joint that its model lacks: a shoulder blade, or toes."""

import math

from purrform.geometry.arrays import Floats
from purrform.geometry.ik import joined
from purrform.geometry.vec_quat import (
    Quat,
    Vector,
    add_scaled,
    between,
    length,
    rotate,
    scaled,
    soft_min,
    sub,
    tanh,
    unit,
    vector_at,
)
from purrform.runtime.jit import routine
from purrform.solver.channels import LegGoals
from purrform.solver.legs import is_front
from purrform.solver.pose import BLADE, FOOT, TOES, UPPER, SolverRig

SLIDE, YIELD = 0.24, 0.65  # shares of a paw's travel, across and along its leg, that the top takes
SLIDING_REST = 0.95  # share of its length: the straightest that such a leg stands
_MOST_SLIDE, _MOST_YIELD = 0.25, 0.09  # shares of its length
TIGHTEST = 2.55  # radians that an elbow folds before the shoulder gives way instead
_SWINGING = (2.4, 1.3)  # the same as its paw passes under it, for a long upper bone and a short one
_STRAIGHTEST = 0.85  # and when that paw trails
_PAD = 0.008  # points of a sole within about this of the lowest share the weight
_UP = (0.0, 1.0, 0.0)


@routine
def sliding(rig: SolverRig, leg: int, goal: LegGoals, line: Vector) -> Vector:
    """How far the top of a leg follows its paw over the trunk.

    It goes fore and aft with the step, and gives along the leg, which keeps a straight one from
    snapping. `line` runs to the paw; both are in the girdle's frame.
    """
    joints, free = rig.legs[leg], rig.slides[leg] * (1 - goal.flat)
    if free <= 0:
        return 0.0, 0.0, 0.0
    whole = 0.0
    for bone in range(FOOT + 1):
        whole += rig.bones[leg, bone]
    top = joints[BLADE] if joints[BLADE] >= 0 else joints[UPPER]
    rest = sub(vector_at(rig.rest[joints[TOES]], 0), vector_at(rig.rest[top], 0))
    rest = (rest[0] - rig.outsets[leg], rest[1], rest[2])
    step = SLIDE * (line[2] - rest[2]) / whole
    ahead = (0.0, 0.0, free * whole * _MOST_SLIDE * tanh(step / _MOST_SLIDE))
    line = sub(line, ahead)
    # A foreleg that bends forwards does so at the wrist, which stays straighter under load.
    propped = (1 - goal.air) * (is_front(leg) and rig.bends[leg] > 0)
    usual = min(length(rest) / whole, SLIDING_REST) + 0.025 * propped
    stretch = (YIELD + 0.3 * propped) * (length(line) / whole - usual)
    return add_scaled(ahead, unit(line), free * whole * _MOST_YIELD * tanh(stretch / _MOST_YIELD))


@routine
def unlike(first: float, second: float) -> float:
    """0 for bones that fold well against each other, and 1 where one is half the other or less."""
    return min(1.0, max(0.0, 5 * (0.7 - min(first, second) / max(first, second))))


@routine
def short_shin(upper: float, lower: float, foot: float) -> float:
    """1 where a hind leg's thigh and foot are too long to fold against the bone between them."""
    return min(1.0, max(0.0, 7 * (0.6 - lower / (upper + foot))))


@routine
def swinging_fold(upper: float, shank: float, ahead: float) -> float:
    """How far an elbow with no blade above it folds, while its paw is in the air and `ahead` of it.

    Any further and the upper bone would be thrown into the ribs, so the shoulder rises instead.
    """
    fold = _SWINGING[0] + unlike(upper, max(upper, shank)) * (_SWINGING[1] - _SWINGING[0])
    fold += 1.2 * ahead / (upper + shank)
    return soft_min(-soft_min(-fold, -_STRAIGHTEST, 0.2), TIGHTEST, 0.2)


@routine
def making_room(line: Vector, down: Vector, first: float, second: float, tightest: float) -> Vector:
    """How the top of a leg backs away from a paw that is too close for two bones to fold up to.

    Bones of unlike lengths fold flat while the paw is still far off, and would whip round there.
    """
    least, distance = joined(first, second, tightest)[0], length(line)
    margin = min(0.6 * min(first, second), 0.8 * (first + second - least))
    room = -soft_min(-distance, -least, margin) - distance
    # More and more upwards, or it would circle a paw that passes close by.
    return scaled(unit(add_scaled(line, down, 2 * room)), -room)


@routine
def rocking(sole: Floats, turn: Quat) -> Vector:
    """The level move that lets a sole tip over its heel or its toes without their slipping."""
    lowest = 0.0
    for point in range(len(sole)):
        lowest = min(lowest, rotate(turn, vector_at(sole[point], 0))[1])
    contact, total = (0.0, 0.0, 0.0), 1e-12
    for point in range(len(sole)):
        arm = rotate(turn, vector_at(sole[point], 0))
        weight = math.exp((lowest - arm[1]) / _PAD)
        contact, total = add_scaled(contact, arm, weight), total + weight
    contact = scaled(contact, 1 / total)
    flat = rotate(between(rotate(turn, _UP), _UP), contact)
    return flat[0] - contact[0], 0.0, flat[2] - contact[2]
