"""Apply acting to a paw's goal, once the trunk is posed."""

import math

from purrform.geometry.arrays import Floats
from purrform.geometry.vec_quat import (
    Quat,
    Vector,
    add,
    add_scaled,
    blend,
    eased,
    hypot,
    inverse,
    length,
    put_xyz,
    quat_from_ypr,
    rotate,
    scaled,
    soft_limit,
    soft_min,
    sub,
    towards,
    unit,
    vector_at,
    xyz,
)
from purrform.runtime.jit import routine
from purrform.solver.channels import LegGoals, LegOffsets
from purrform.solver.legs import is_front, is_right, side_of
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
    side = side_of(leg)
    out = soft_limit(side * left, inward, outward)
    # A paw behind its leg stays low, and the higher one is raised, the further in front it is.
    behind = eased(forward, 0.35, -0.75)
    up += behind * (soft_min(up, -0.75 if is_front(leg) else -0.6, 0.2) - up)
    out += behind * is_front(leg) * (-soft_min(-out, -0.08, 0.1) - out)  # clear of the ribs
    raised = eased(up, -0.8, -0.3) if is_front(leg) else eased(up, -0.7, -0.1)
    forward += raised * (-soft_min(-forward, -0.5, 0.2) - forward)
    if not is_front(leg):
        return side * out, soft_min(up, 0.35, 0.3), forward
    # Beside the face it passes outside the cheek.
    beside = eased(up, -0.5, 0.0) * eased(forward, 1.2, 0.85)
    return side * (out + beside * (-soft_min(-out, -0.3, 0.15) - out)), up, forward


@routine
def _let_go(act: LegOffsets, top: Vector) -> None:
    """Give a pinned paw back to the gait as the body leaves its place behind."""
    if act.pin <= 1e-9:
        return
    start = sub(scaled(xyz(act.pin_at), 1 / act.pin), top)
    target = add_scaled(start, xyz(act.nudge), 1 / min(1.0, act.pin))
    gone = min(hypot(start[0], start[2]), hypot(target[0], target[2]))
    kept = eased(gone, _LEFT_BEHIND[1], _LEFT_BEHIND[0])
    share = kept + (1 - kept) * min(1.0, act.hold / act.pin)
    act.swivel *= share
    act.pin *= kept
    put_xyz(act.pin_at, scaled(xyz(act.pin_at), kept))
    put_xyz(act.nudge, scaled(xyz(act.nudge), kept))


@routine
def _wanted(
    goal: LegGoals, act: LegOffsets, leg: int, top: Vector, level: Quat, held: Vector
) -> Vector:
    """Where the layers put a paw. `held` is where it would be if the body carried it unmoved."""
    ball = xyz(goal.ball)
    target = towards(ball, held, min(1.0, act.hold))
    if act.pin > 1e-9:
        far = sub(scaled(xyz(act.pin_at), 1 / act.pin), top)
        pinned = add_scaled(top, unit(far), soft_min(length(far), 1.7, 0.3))
        target = towards(target, pinned, min(1.0, act.pin))
    target = add_scaled(
        target, sub(add(top, rotate(level, _DANGLING[int(is_right(leg))])), ball), goal.free
    )
    return add(add(target, rotate(level, xyz(act.carry))), xyz(act.nudge))


@routine
def steer_paw(
    rig: SolverRig,
    blocks: Floats,
    goal: LegGoals,
    act: LegOffsets,
    pose: Pose,
    leg: int,
    stance: tuple[float, float, Vector],
) -> None:
    """`goal` and `act` are the leg's own blocks.

    `stance` is how far the animal is reared, how still it stands, and how far acting has moved
    this leg's girdle.
    """
    rear, still, moved = stance
    released = eased(rear, _LETTING_GO[0], _LETTING_GO[1]) if is_front(leg) else 0.0
    first = rig.legs[leg, BLADE] if rig.legs[leg, BLADE] >= 0 else rig.legs[leg, UPPER]
    top, girdle = carried(pose, first)
    _let_go(act, top)
    free = 1 - (1 - min(1.0, act.hold + act.pin)) * (1 - released)
    # Under a lowered body a swinging paw goes lower too.
    goal.ball.y -= goal.lift * 0.7 * eased(-moved[1], 0.0, 0.45)
    if free <= 0:
        return

    ball, whole = xyz(goal.ball), rig.bones[leg].sum()
    across = rotate(girdle, (1.0, 0.0, 0.0))
    level = quat_from_ypr(math.atan2(-across[2], across[0]), 0.0, 0.0)
    rest = vector_at(rig.rest[rig.legs[leg, TOES]], 0)
    hanging = add(top, rotate(level, sub(rest, vector_at(rig.rest[first], 0))))
    held = towards(hanging, add_scaled(ball, moved, 1 - released), still)
    goal.free = released
    target = _wanted(goal, act, leg, top, level, held)
    frame = blend(level, girdle, 0.55)
    line = _within_reach(rotate(inverse(frame), sub(target, top)), leg, whole)
    # The gait's own paw needs no limit, but one that is far from it does, however lightly held.
    own = eased(free, 0.9, 0.0) * eased(length(sub(target, ball)), 0.5, 0.0)
    target = towards(add(top, rotate(frame, line)), target, own)

    ground = min(support_height(blocks, target, 0.15), top[1] + 0.1)
    along = goal.slope.x * (target[0] - ball[0]) + goal.slope.z * (target[2] - ball[2])
    goal.floor += along + free * (ground - goal.floor - along)
    hover = _HOVER * min(1.0, 2.5 * free)
    lowest = min(ball[1] + along, goal.floor + rest[1]) * (1 - free) + (ground + rest[1]) * free
    height = -soft_min(-target[1], -lowest - hover, 0.5 * hover)
    put_xyz(goal.ball, (target[0], height, target[2]))

    # A paw drawn in curls, and one that reaches out opens.
    folded = eased(length(line) / whole, 0.85, 0.5)
    fold = soft_limit(act.fold, 0.8, 1.0)
    curl = max(-0.3, (0.2 + 1.25 * folded if is_front(leg) else 0.0) + fold)
    goal.curl += free * (curl - goal.curl)
    goal.toe_curl += free * (0.25 + 0.35 * folded + 0.4 * fold - goal.toe_curl)
    goal.air += free * (1 - goal.air)
    goal.flat *= 1 - free
    elbow_out = -0.3 * side_of(leg) * is_front(leg) * free * folded
    goal.swivel += elbow_out + soft_limit(act.swivel, 0.9, 0.9)
    goal.free = free
