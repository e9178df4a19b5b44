"""Bend loose parts by their springs and their weight, and keep them off the ground and the body.

Lengths are hip heights, angles are radians and pushes are gravities.
"""

import math

from purrform.geometry.vec_quat import (
    DOWN,
    Vector,
    about,
    add,
    add_scaled,
    clipped,
    cross,
    eased,
    hypot,
    length,
    put_vector,
    quat_from_ypr,
    rotate,
    scaled,
    sincos,
    soft_max,
    soft_min,
    unit,
    xyz,
)
from purrform.runtime.jit import routine
from purrform.solver.channels import ActingOffsets, Goals
from purrform.solver.collisions import deflect, out_of_body
from purrform.solver.loose_rig import LooseJoint
from purrform.solver.pose import Pose, SolverRig, point_of, rotation_of, swing
from purrform.solver.walls import steer_clear
from purrform.stage.solids import Solids, is_empty, support_height

_MOST_PUSH = 1.5
_LAG = 1.5  # how far a chain trails an acted head: its `give` times this, of the head's lag
# The ground tips a bone from straight down by the arc cosine of its headroom, in its own lengths.
# That has no finite slope at 1, so from this headroom a straight line takes over.
_GRAZING, _TIPPING = 0.95, 5.0  # the second is radians for each length
_MOST_TIP, _SOFT = 1.4, 0.15
_TRAILING = -2.6, -1.2  # angles from straight down, between which the ground comes to tip a bone


@routine
def _limited(vector: Vector, most: float) -> Vector:
    return scaled(vector, most / hypot(most, length(vector)))


@routine
def solve_loose_parts(
    rig: SolverRig, solids: Solids, goal: Goals, act: ActingOffsets, pose: Pose
) -> None:
    """The pose is otherwise finished, and its capsules are placed."""
    heading = quat_from_ypr(goal.tail_heading, 0.0, 0.0)
    for index in range(len(rig.loose_joints)):
        joint, shape = rig.loose_joints[index, 0], LooseJoint(rig.loose_shapes[index])
        push = _limited(rotate(heading, xyz(goal.springs[rig.loose_joints[index, 1]])), _MOST_PUSH)
        if shape.slide > 0:  # a belly that is lain on keeps still
            shift = scaled(_limited(scaled(push, shape.slide), shape.most), goal.mobility)
            for below in range(joint, pose.ends[joint]):
                put_vector(pose.points[below], add(point_of(pose, below), shift))
            continue
        # The modelled shape already bears its weight, so only a change in that bends it.
        borne = rotate(rotation_of(pose, pose.parents[joint]), DOWN)
        push = add_scaled(add(push, DOWN), borne, shape.droop - 1)
        turn = cross(unit(rotate(rotation_of(pose, joint), xyz(shape.tip))), push)
        if shape.on_head > 0 and (act.head_lag.yaw != 0 or act.head_lag.pitch != 0):
            sin, cos = sincos(goal.head.yaw)
            lag = act.head_lag.pitch * cos, act.head_lag.yaw, -act.head_lag.pitch * sin
            turn = add_scaled(turn, lag, _LAG)
        swing(pose, joint, about(_limited(scaled(turn, shape.give), shape.most)))
        if shape.girth < 0:
            continue
        bone = rotate(rotation_of(pose, joint), xyz(shape.bone))
        out, depth = out_of_body(pose, add(point_of(pose, joint), bone), rig.loose_berths[index])
        if depth > 0:
            deflect(pose, joint, bone, out)
        if not is_empty(solids):
            bone = rotate(rotation_of(pose, joint), xyz(shape.bone))
            steer_clear(solids, pose, joint, bone, shape.girth, length(bone), 1.0)
        away = shape.away + (goal.head.yaw if shape.on_head > 0 else goal.tail_heading)
        # Each joint does its share for the tip, so that the part curls as it nears the ground.
        _lay_out(solids, pose, joint, xyz(shape.tip), shape.girth, away, 1 / shape.bones)
        if xyz(shape.bone) != xyz(shape.tip):
            _lay_out(solids, pose, joint, xyz(shape.bone), shape.girth, away, 1.0)


@routine
def _lay_out(
    solids: Solids, pose: Pose, joint: int, arm: Vector, girth: float, away: float, share: float
) -> None:
    """Tip an arm towards the heading `away`, by a share of what takes its end off the ground.

    It always goes the one way, since a hanging bone that chose the nearer would flip between them.
    """
    start, (x, y, z) = point_of(pose, joint), rotate(rotation_of(pose, joint), arm)
    sin, cos = sincos(away)
    ahead, ground = x * sin + z * cos, support_height(solids, add(start, (x, y, z)), 0.0, start)
    headroom = (start[1] - ground - girth) / max(hypot(ahead, y), 1e-9)
    least = math.acos(clipped(headroom, -0.5, _GRAZING)) - _TIPPING * max(headroom - _GRAZING, 0.0)
    angle = math.atan2(ahead, -y)
    by = soft_min(soft_max(least - angle, 0.0, _SOFT), _MOST_TIP, _MOST_TIP / 2)
    by *= share * eased(angle, *_TRAILING)
    if by > 1e-6:
        swing(pose, joint, about((-by * cos, 0.0, by * sin)))
