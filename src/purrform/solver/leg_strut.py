"""Pose a strut: a leg that is one piece from the trunk to the ground.

It swings from its socket, and its sole rocks on the ground. It cannot fold, so it shortens by
rising into the trunk, which hides its top. Lengths are hip heights and angles are radians.
"""

import math

from purrform.geometry.vec_quat import (
    UP,
    Quat,
    Vector,
    add,
    add_scaled,
    between,
    dot,
    inverse,
    length,
    multiply,
    quat_from_ypr,
    rotate,
    scaled,
    soft_min,
    sub,
    unit,
    vector_at,
    xyz,
)
from purrform.runtime.jit import routine
from purrform.solver.channels import LegGoals
from purrform.solver.leg_missing_joints import rocking
from purrform.solver.pose import FOOT, LOWER, TOES, Pose, SolverRig, aim, carried, place

# Soft limits, each with the width of its softened zone.
_WIDEST = 0.92, 0.2  # the sine of its swing from rest
_PLANTED_DROP = 0.25, 0.1  # of its length: how far its top leaves its socket for a planted foot
_AIR_DROP = 0.0, 0.04  # and for one in the air
_PASSES = 3  # its turn decides where its sole is, and the other way round


@routine
def _direction(goal: LegGoals, girdle: Quat, line: Vector, rest: Vector) -> Vector:
    """The way that it points. `line` is from its socket to its ball, and `rest` as it stands."""
    size, down = length(rest), unit(rotate(girdle, rest))
    # Only the step across it counts, so that lifting the foot does not turn it.
    across = scaled(add_scaled(line, down, -dot(line, down)), 1 / size)
    sine = soft_min(length(across), *_WIDEST)
    way = add_scaled(scaled(down, math.sqrt(1 - sine * sine)), across, sine / max(length(across), 1e-9))
    if goal.free > 0:  # it points at a paw that a tool holds, unless that is close by its socket
        aimed = unit(add_scaled(line, way, size * max(0.0, 1 - length(line) / size) ** 2))
        way = add_scaled(way, sub(aimed, way), goal.free)
    sin, cos = math.sin(goal.paw.yaw), math.cos(goal.paw.yaw)
    level = unit((sin, goal.slope.x * sin + goal.slope.z * cos, cos))
    return unit(add_scaled(scaled(way, 1 - abs(goal.flat)), level, goal.flat))


@routine
def _turned(goal: LegGoals, girdle: Quat, rest: Vector, way: Vector) -> Quat:
    """Its rotation from rest. A planted sole keeps its heading while the trunk turns over it."""
    upright = quat_from_ypr(goal.paw.yaw, 0.0, 0.0)
    ahead = rotate(inverse(girdle), rotate(upright, (1.0, 0.0, 0.0)))
    twist = (1 - goal.free) * math.atan2(-ahead[2], ahead[0])
    frame = multiply(girdle, quat_from_ypr(twist, 0.0, 0.0))
    return multiply(between(unit(rotate(frame, rest)), way), frame)


@routine
def _lowest(rig: SolverRig, leg: int, goal: LegGoals, rotation: Quat) -> float:
    """How far its lowest point is above its ball, over the slope of the ground."""
    up, lowest = rotate(inverse(rotation), (-goal.slope.x, 1.0, -goal.slope.z)), 0.0
    for point in range(rig.soles.shape[1]):
        lowest = min(lowest, dot(up, vector_at(rig.soles[leg, point], 0)))
    return lowest


@routine
def solve_strut(rig: SolverRig, goal: LegGoals, pose: Pose, leg: int) -> None:
    """Its virtual upper bone stays as the trunk carries it."""
    joints = rig.legs[leg]
    pose.placed[joints[LOWER]] = False
    socket, girdle = carried(pose, joints[LOWER])
    rest = sub(vector_at(rig.rest[joints[TOES]], 0), vector_at(rig.rest[joints[LOWER]], 0))
    size, ball, rotation = length(rest), xyz(goal.ball), girdle
    # The goal's height is that of the ball of a level sole. A tipped one keeps that clearance.
    under = max(goal.ball.y - rig.rest[joints[TOES], 1], goal.floor)
    for _ in range(_PASSES):
        rotation = _turned(goal, girdle, rest, _direction(goal, girdle, sub(ball, socket), rest))
        ball = add_scaled(xyz(goal.ball), rocking(rig.soles[leg], rotation), 1 - goal.air)
        ball = (ball[0], under - _lowest(rig, leg, goal, rotation), ball[2])

    shift, down = sub(sub(ball, rotate(rotation, rest)), socket), unit(rotate(girdle, rest))
    drop, loose = dot(shift, down) / size, max(goal.air, goal.free) * (1 - abs(goal.flat))
    planted = add_scaled(shift, down, size * (soft_min(drop, *_PLANTED_DROP) - drop))
    hanging = scaled(down, size * soft_min(drop, *_AIR_DROP) * (1 - goal.free))
    top = add(socket, add_scaled(planted, sub(hanging, planted), loose))
    sunk = goal.floor - top[1] - rotate(rotation, rest)[1] - _lowest(rig, leg, goal, rotation)
    place(pose, joints[LOWER], add_scaled(top, UP, max(sunk, 0.0)), rotation)
    aim(pose, joints[FOOT], rotation)
    aim(pose, joints[TOES], rotation)
