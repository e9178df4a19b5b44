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
    blend,
    clipped,
    dot,
    inverse,
    length,
    multiply,
    quat_from_ypr,
    rotate,
    scaled,
    sincos,
    soft_max,
    soft_min,
    squared,
    sub,
    unit,
    vector_at,
    xyz,
)
from purrform.runtime.jit import routine
from purrform.solver.channels import LegGoals
from purrform.solver.leg_missing_joints import rocking
from purrform.solver.pose import FOOT, LOWER, TOES, LegBuild, Pose, SolverRig, aim, carried, place

# Soft limits, each with the width of its softened zone.
_WIDEST = 0.92, 0.2  # the sine of its swing from rest
_PLANTED_DROP = 0.15, 0.05  # of its length: how far its top leaves its socket for a planted foot
_AIR_DROP = 0.0, 0.04  # and for one in the air
_AIR_RISE = -0.35, 0.12  # and how far that rises into the trunk, beyond the dip of its sole
_STEEPEST_LAID = 0.9  # the sine of the slope of a leg that is being laid down
_PRESS = 0.004  # a sole within this of the ground is left where it is
_EDGE = 0.028, 0.09  # the dip over which the edge of a sole is rounded: planted, and in the air
_PASSES = 3  # its turn decides where its sole is, and the other way round


@routine
def _slide(build: LegBuild, goal: LegGoals, girdle: Quat, line: Vector, rest: Vector) -> Vector:
    """How far its top follows the step. A broad sole then rolls more slowly from heel to toe."""
    step = build.slide * (rotate(inverse(girdle), line)[2] - rest[2])
    ahead = build.most_slide * math.tanh(step / build.most_slide)
    return rotate(girdle, (0.0, 0.0, ahead * goal.slide * (1 - goal.free)))


@routine
def _direction(goal: LegGoals, girdle: Quat, line: Vector, rest: Vector) -> Vector:
    """The way that it points. `line` is from its socket to its ball, and `rest` as it stands."""
    size, down = length(rest), unit(rotate(girdle, rest))
    # Only the step across it counts, so that lifting the foot does not turn it.
    across = scaled(add_scaled(line, down, -dot(line, down)), 1 / size)
    sine = soft_min(length(across), *_WIDEST)
    way = add_scaled(
        scaled(down, math.sqrt(1 - sine * sine)), across, sine / max(length(across), 1e-9)
    )
    if goal.free > 0:  # it points at a paw that a tool holds, unless that is close by its socket
        aimed = unit(add_scaled(line, way, size * squared(max(0.0, 1 - length(line) / size))))
        way = add_scaled(way, sub(aimed, way), goal.free)
    if goal.flat > 0:  # it slides out in front, as far as its socket has come down
        rise = clipped(-line[1] / size, 0.0, _STEEPEST_LAID)
        sin, cos = sincos(goal.paw.yaw)
        level = unit((sin, goal.slope.x * sin + goal.slope.z * cos, cos))
        laid = add_scaled(scaled(level, math.sqrt(1 - rise * rise)), UP, -rise)
        way = add_scaled(way, sub(laid, way), goal.flat)
    return unit(way)


@routine
def _turned(goal: LegGoals, girdle: Quat, rest: Vector, way: Vector) -> Quat:
    """Its rotation from rest. A planted sole keeps its heading while the trunk turns over it."""
    frame = blend(quat_from_ypr(goal.paw.yaw, 0.0, 0.0), girdle, goal.free)
    return multiply(between(unit(rotate(frame, rest)), way), frame)


@routine
def _lowest(rig: SolverRig, leg: int, goal: LegGoals, rotation: Quat) -> float:
    """How far its lowest point is above its ball, over the slope of the ground."""
    up, lowest = rotate(inverse(rotation), (-goal.slope.x, 1.0, -goal.slope.z)), 0.0
    for point in range(rig.soles.shape[1]):
        lowest = min(lowest, dot(up, vector_at(rig.soles[leg, point], 0)))
    # A flat sole would jerk the leg as it tips from heel to toe, so its edges give a little.
    level = -rig.rest[rig.legs[leg, TOES], 1]
    give = _EDGE[0] + goal.air * (_EDGE[1] - _EDGE[0])
    return float(level + (lowest - level) * math.tanh(abs(lowest - level) / give))


@routine
def solve_strut(rig: SolverRig, goal: LegGoals, pose: Pose, leg: int) -> None:
    """Its virtual upper bone stays as the trunk carries it."""
    joints = rig.legs[leg]
    pose.placed[joints[LOWER]] = False
    socket, girdle = carried(pose, joints[LOWER])
    rest = sub(vector_at(rig.rest[joints[TOES]], 0), vector_at(rig.rest[joints[LOWER]], 0))
    size, ball, rotation = length(rest), xyz(goal.ball), girdle
    socket = add(socket, _slide(LegBuild(rig.builds[leg]), goal, girdle, sub(ball, socket), rest))
    # The goal's height is that of the ball of a level sole. A tipped one keeps that clearance.
    under = goal.ball.y - rig.rest[joints[TOES], 1]
    for _ in range(_PASSES):
        line = sub((ball[0], ball[1] - goal.flat * (ball[1] - goal.ball.y), ball[2]), socket)
        rotation = _turned(goal, girdle, rest, _direction(goal, girdle, line, rest))
        ball = add_scaled(xyz(goal.ball), rocking(rig.soles[leg], rotation), 1 - goal.air)
        ball = (ball[0], under - _lowest(rig, leg, goal, rotation), ball[2])

    shift, down = sub(sub(ball, rotate(rotation, rest)), socket), unit(rotate(girdle, rest))
    drop, loose = (
        dot(shift, down) / size,
        1 - (1 - max(goal.air, goal.free)) * squared(1 - goal.flat),
    )
    planted = add_scaled(shift, down, size * (soft_min(drop, *_PLANTED_DROP) - drop))
    dip = (ball[1] - goal.ball.y) / size  # of the edge of a tipped sole
    drop = soft_max(soft_min(drop, *_AIR_DROP), _AIR_RISE[0] - dip, _AIR_RISE[1])
    hanging = scaled(down, size * drop * (1 - goal.free) * (1 - goal.flat))
    top = add(socket, add_scaled(planted, sub(hanging, planted), loose))
    sunk = goal.floor - top[1] - rotate(rotation, rest)[1] - _lowest(rig, leg, goal, rotation)
    place(
        pose, joints[LOWER], add_scaled(top, UP, soft_max(sunk - _PRESS, 0.0, _PRESS / 2)), rotation
    )
    aim(pose, joints[FOOT], rotation)
    aim(pose, joints[TOES], rotation)
