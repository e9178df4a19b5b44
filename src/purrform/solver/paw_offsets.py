"""Apply acting to a paw's goal, once the trunk is posed."""

import math

from purrform.geometry.arrays import Floats
from purrform.geometry.vec_quat import (
    Quat,
    Vector,
    add,
    blend,
    eased,
    hypot,
    inverse,
    length,
    put_vector,
    quat_from_ypr,
    rotate,
    scaled,
    soft_limit,
    soft_min,
    towards,
    unit,
    vector_at,
)
from purrform.runtime.jit import routine
from purrform.solver import acting as a
from purrform.solver import goals as g
from purrform.solver.pose import BLADE, TOES, UPPER, Pose, SolverRig, carried
from purrform.stage.terrain import support_height

_LETTING_GO = (0.2, 0.55)  # the part of a rear over which the front paws leave the ground
_DANGLING = ((0.0, -0.42, 0.55), (0.0, -0.56, 0.5))  # where each hangs then, from its leg's top
_LEFT_BEHIND = (1.3, 3.4)  # the distances over which a place on the stage is given up
_HOVER = 0.09  # how far a freed paw stays off the ground, so that it is not dragged along it


@routine
def _within_reach(line: Vector, leg: int, whole: float) -> Vector:
    """Keep a target, seen from the top of the leg, out of the body and off the joint's pole."""
    size = length(line)
    left, up, forward = scaled(line, soft_min(size, 1.1 * whole, 0.15) / max(size, 1e-9))
    inward, outward = 0.42, 0.85
    side = 1.0 if leg < 2 else -1.0
    out = soft_limit(side * left, inward, outward)
    # A paw behind its leg stays low, and the higher one is raised, the further in front it is.
    behind = eased(forward, 0.35, -0.75)
    up += behind * (soft_min(up, -0.75 if leg % 2 else -0.6, 0.2) - up)
    out += behind * (leg % 2) * (-soft_min(-out, -0.08, 0.1) - out)  # clear of the ribs
    raised = eased(up, -0.8, -0.3) if leg % 2 else eased(up, -0.7, -0.1)
    forward += raised * (-soft_min(-forward, -0.5, 0.2) - forward)
    if leg % 2 == 0:
        return side * out, soft_min(up, 0.35, 0.3), forward
    # Beside the face it passes outside the cheek.
    beside = eased(up, -0.5, 0.0) * eased(forward, 1.2, 0.85)
    return side * (out + beside * (-soft_min(-out, -0.3, 0.15) - out)), up, forward


@routine
def _let_go(act: Floats, top: Vector) -> None:
    """Give a pinned paw back to the gait as the body leaves its place behind."""
    if act[a.PIN] <= 1e-9:
        return
    start = add(scaled(vector_at(act, a.PIN_AT), 1 / act[a.PIN]), top, -1.0)
    target = add(start, vector_at(act, a.NUDGE), 1 / min(1.0, act[a.PIN]))
    gone = min(hypot(start[0], start[2]), hypot(target[0], target[2]))
    kept = eased(gone, _LEFT_BEHIND[1], _LEFT_BEHIND[0])
    share = kept + (1 - kept) * min(1.0, act[a.HOLD] / act[a.PIN])
    act[a.SWIVEL] *= share
    act[a.PIN] *= kept
    for axis in range(3):
        act[a.PIN_AT + axis] *= kept
        act[a.NUDGE + axis] *= kept


@routine
def _wanted(goal: Floats, act: Floats, leg: int, top: Vector, level: Quat, held: Vector) -> Vector:
    """Where the layers put a paw. `held` is where it would be if the body carried it unmoved."""
    ball = vector_at(goal, g.BALL)
    target = towards(ball, held, min(1.0, act[a.HOLD]))
    if act[a.PIN] > 1e-9:
        far = add(scaled(vector_at(act, a.PIN_AT), 1 / act[a.PIN]), top, -1.0)
        pinned = add(top, unit(far), soft_min(length(far), 1.7, 0.3))
        target = towards(target, pinned, min(1.0, act[a.PIN]))
    target = add(
        target, add(add(top, rotate(level, _DANGLING[leg // 2]), 1.0), ball, -1.0), goal[g.FREE]
    )
    return add(
        add(target, rotate(level, vector_at(act, a.CARRY)), 1.0), vector_at(act, a.NUDGE), 1.0
    )


@routine
def steer_paw(
    rig: SolverRig,
    blocks: Floats,
    goal: Floats,
    act: Floats,
    pose: Pose,
    leg: int,
    stance: tuple[float, float, Vector],
) -> None:
    """`goal` and `act` are the leg's own blocks.

    `stance` is how far the animal is reared, how still it stands, and how far acting has moved
    this leg's girdle.
    """
    rear, still, moved = stance
    released = eased(rear, _LETTING_GO[0], _LETTING_GO[1]) if leg % 2 else 0.0
    first = rig.legs[leg, BLADE] if rig.legs[leg, BLADE] >= 0 else rig.legs[leg, UPPER]
    top, girdle = carried(pose, first)
    _let_go(act, top)
    free = 1 - (1 - min(1.0, act[a.HOLD] + act[a.PIN])) * (1 - released)
    # Under a lowered body a swinging paw goes lower too.
    goal[g.BALL + 1] -= goal[g.LIFT] * 0.7 * eased(-moved[1], 0.0, 0.45)
    if free <= 0:
        return

    ball, whole = vector_at(goal, g.BALL), rig.bones[leg].sum()
    across = rotate(girdle, (1.0, 0.0, 0.0))
    level = quat_from_ypr(math.atan2(-across[2], across[0]), 0.0, 0.0)
    rest = vector_at(rig.rest[rig.legs[leg, TOES]], 0)
    hanging = add(top, rotate(level, add(rest, vector_at(rig.rest[first], 0), -1.0)), 1.0)
    held = towards(hanging, add(ball, moved, 1 - released), still)
    goal[g.FREE] = released
    target = _wanted(goal, act, leg, top, level, held)
    frame = blend(level, girdle, 0.55)
    line = _within_reach(rotate(inverse(frame), add(target, top, -1.0)), leg, whole)
    # The gait's own paw needs no limit, but one that is far from it does, however lightly held.
    own = eased(free, 0.9, 0.0) * eased(length(add(target, ball, -1.0)), 0.5, 0.0)
    target = towards(add(top, rotate(frame, line), 1.0), target, own)

    ground = min(support_height(blocks, target, 0.15), top[1] + 0.1)
    along = goal[g.SLOPE] * (target[0] - ball[0]) + goal[g.SLOPE + 1] * (target[2] - ball[2])
    goal[g.FLOOR] += along + free * (ground - goal[g.FLOOR] - along)
    hover = _HOVER * min(1.0, 2.5 * free)
    lowest = min(ball[1] + along, goal[g.FLOOR] + rest[1]) * (1 - free) + (ground + rest[1]) * free
    height = -soft_min(-target[1], -lowest - hover, 0.5 * hover)
    put_vector(goal[g.BALL :], (target[0], height, target[2]))

    # A paw drawn in curls, and one that reaches out opens.
    folded = eased(length(line) / whole, 0.85, 0.5)
    fold = soft_limit(act[a.FOLD], 0.8, 1.0)
    curl = max(-0.3, (0.2 + 1.25 * folded if leg % 2 else 0.0) + fold)
    goal[g.CURL] += free * (curl - goal[g.CURL])
    goal[g.TOE_CURL] += free * (0.25 + 0.35 * folded + 0.4 * fold - goal[g.TOE_CURL])
    goal[g.AIR] += free * (1 - goal[g.AIR])
    goal[g.FLAT] *= 1 - free
    elbow_out = (0.3 if leg == 3 else -0.3) * (leg % 2) * free * folded
    goal[g.SWIVEL] += elbow_out + soft_limit(act[a.SWIVEL], 0.9, 0.9)
    goal[g.FREE] = free
