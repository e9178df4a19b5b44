"""Pose the neck, the head and its features, and the tail. Angles are radians."""

import math

from purrform.geometry.vec_quat import (
    Quat,
    about,
    add,
    blend,
    eased,
    length,
    multiply,
    pitched,
    quat_from_ypr,
    rotate,
    scaled,
    soft_limit,
    soft_max,
    soft_min,
    squared,
    sub,
    vector_at,
    xyz,
    yawed,
)
from purrform.runtime.channels import Channel
from purrform.runtime.jit import routine
from purrform.solver.channels import TAIL_POINTS, ActingOffsets, Goals
from purrform.solver.legs import FRONT, HIND
from purrform.solver.pose import Pose, SolverRig, aim, carried, place, rotation_of

_NECK_ROLL = 0.6  # fraction of the chest's roll that the neck keeps
_NECK_PEAK = 0.45  # fraction of the way up the neck at which it has exactly its goal's angles
_EAR_ROLL = 0.4  # radians that an ear rolls outwards for each radian that it is laid back
_TAIL_ROOTED = 0.5  # weight with which the tail's first joint follows the pelvis
_TAIL_ROOT = 0.3  # fraction of the tail over which that weight fades

# Limits on the layers' offsets. Those on a sum with the goal always leave the offset some play.
_MOST_YAW, _YAW_PLAY = 1.6, 0.2  # of the head from the chest
_MOST_UP, _MOST_DOWN, _MOST_ROLL = 1.15, 0.8, 0.75  # of the head
_HEAD_LAID = -0.2, 0.3  # pitches of a lying animal's neck, between which its head meets the ground
_LAID_LOSS = 0.99  # fraction of its limits that it then loses
_NECK_YAW, _NECK_PITCH, _EYES_YAW = 0.5, 0.45, 0.12  # fractions of the head's offset that they take
_LOOK_YAW, _BEHIND, _SOFT, _MOST_EYES = (
    1.5,
    2.2,
    0.25,
    0.35,
)  # of a look; past `_BEHIND` it gives up
_CLOSE, _AIMS = 0.3, 3  # hip heights within which a target is too near to follow; passes to aim
_TAIL_HIGHEST, _TAIL_LOWEST, _TAIL_WIDEST = 1.35, -1.2, 1.0  # at the base
_TIP_EXTRA = 0.9  # added to the highest and the widest by the tip
_LIFT_PLAY, _SIDE_PLAY, _MOST_TAIL_TWIST = 0.15, 0.3, 1.2


@routine
def _from_chest(goal: Goals, yaw: float) -> float:
    """A yaw in stage space, as one within half a turn of the chest's."""
    line = sub(xyz(goal.masses[FRONT]), xyz(goal.masses[HIND]))
    aside = yaw - math.atan2(line[0], line[2]) - 0.5 * goal.bend
    return float(aside - math.tau * math.floor(aside / math.tau + 0.5))


@routine
def _freedom(goal: Goals) -> float:
    """1, or next to 0 while the head is laid on the ground."""
    return float(1 - _LAID_LOSS * (1 - goal.mobility) * eased(goal.neck.pitch, *_HEAD_LAID))


@routine
def _neck_goal(goal: Goals) -> Quat:
    roll = _NECK_ROLL * (goal.lean + goal.sways[FRONT].roll)
    return quat_from_ypr(goal.neck.yaw, goal.neck.pitch, roll)


@routine
def look_at(rig: SolverRig, goal: Goals, act: ActingOffsets, pose: Pose) -> None:
    """Turn the goals of the head, the neck and the eyes to any targets, once the trunk is posed."""
    if act.looks[0].weight + act.looks[1].weight < 1e-9:
        return
    base = rig.neck[0] if len(rig.neck) else rig.head
    neck, root = (
        sub(vector_at(rig.rest[rig.head], 0), vector_at(rig.rest[base], 0)),
        carried(pose, base)[0],
    )
    own, free = _from_chest(goal, goal.head.yaw), _freedom(goal)
    neck_yaw, neck_pitch, eyes, yaw, pitch = goal.neck.yaw, goal.neck.pitch, goal.eyes, 0.0, 0.0
    for _ in range(_AIMS):  # turning the neck moves the head, and so changes the angle to a target
        head, yaw, pitch, goal.eyes = add(root, rotate(_neck_goal(goal), neck)), 0.0, 0.0, eyes
        for slot in range(2):
            weight = act.looks[slot].weight
            if weight > 1e-9:
                way = sub(scaled(xyz(act.looks[slot].target), 1 / weight), head)
                level = math.sqrt(way[0] * way[0] + way[2] * way[2])
                aside, down = (
                    _from_chest(goal, math.atan2(way[0], way[2])),
                    math.atan2(-way[1], level),
                )
                # The bearing of a target that is behind, overhead or at the head can flip at once.
                weight *= free * eased(abs(aside), math.pi, _BEHIND)
                turn = soft_max(soft_min(aside, _LOOK_YAW, _SOFT), -_LOOK_YAW, _SOFT)
                nod = soft_max(soft_min(down, _MOST_DOWN, _SOFT), -_MOST_UP, _SOFT)
                turning = weight * eased(level, 0.0, _CLOSE)
                yaw += turning * (turn - own)
                pitch += weight * eased(length(way), 0.0, _CLOSE) * (nod - goal.head.pitch)
                rest = soft_limit(aside - turn + _EYES_YAW * turn, _MOST_EYES, _MOST_EYES)
                goal.eyes += turning * (rest - eyes)
        goal.neck.yaw, goal.neck.pitch = (
            neck_yaw + _NECK_YAW * yaw,
            neck_pitch + _NECK_PITCH * pitch,
        )
    goal.head.yaw += yaw
    goal.head.pitch += pitch


@routine
def offset_head(goal: Goals, act: ActingOffsets) -> None:
    """Add the layers' offsets to the goals of the head, the neck and the eyes."""
    aside, clear = _from_chest(goal, goal.head.yaw), _freedom(goal)
    right, left = max(_YAW_PLAY, _MOST_YAW + aside), max(_YAW_PLAY, _MOST_YAW - aside)
    yaw = soft_limit(act.head.yaw, right, left)
    pitch = soft_limit(act.head.pitch, _MOST_UP, _MOST_DOWN * clear)
    goal.neck.yaw += _NECK_YAW * yaw
    goal.neck.pitch += _NECK_PITCH * pitch
    goal.head.yaw += yaw
    goal.head.pitch += pitch
    goal.head.roll += clear * soft_limit(act.head.roll, _MOST_ROLL, _MOST_ROLL)
    goal.eyes += _EYES_YAW * yaw


@routine
def offset_tail(goal: Goals, act: ActingOffsets) -> None:
    """Add the layers' offsets to the goals of the tail."""
    for point in range(TAIL_POINTS):
        extra = _TIP_EXTRA * point / (TAIL_POINTS - 1)
        lift, side, widest = goal.tail_lift[point], goal.tail_side[point], _TAIL_WIDEST + extra
        down, up = lift - _TAIL_LOWEST, max(_LIFT_PLAY, _TAIL_HIGHEST + extra - lift)
        left, right = max(_SIDE_PLAY, widest + side), max(_SIDE_PLAY, widest - side)
        goal.tail_lift[point] += soft_limit(act.tail_lift[point], down, up)
        goal.tail_side[point] += soft_limit(act.tail_side[point], left, right)
    goal.tail_twist += soft_limit(act.tail_twist, _MOST_TAIL_TWIST, _MOST_TAIL_TWIST)


@routine
def _rotate_locally(pose: Pose, joint: int, by: Quat) -> None:
    point, rotation = carried(pose, joint)
    place(pose, joint, point, multiply(rotation, by))


@routine
def solve_head(rig: SolverRig, goal: Goals, pose: Pose) -> None:
    chest = rotation_of(pose, rig.spine[-1])
    neck = _neck_goal(goal)
    head = quat_from_ypr(goal.head.yaw, goal.head.pitch, goal.head.roll)
    count = len(rig.neck)
    for index in range(count):
        # Blend from chest to neck to head, so that no one joint takes the whole difference.
        past = (index + 0.5) / count - _NECK_PEAK
        rotation = blend(blend(chest, neck, min(1.0, 1 + past)), head, max(0.0, past))
        aim(pose, rig.neck[index], rotation)
    aim(pose, rig.head, head)

    if rig.jaw >= 0:
        _rotate_locally(pose, rig.jaw, quat_from_ypr(0.0, goal.jaw, 0.0))
    for eye in rig.eyes:
        _rotate_locally(pose, eye, quat_from_ypr(goal.eyes, 0.0, 0.0))
    for index in range(len(rig.lids)):
        shut = about(scaled(vector_at(rig.lid_turns[index], 0), goal.blink))
        _rotate_locally(pose, rig.lids[index], shut)
    for index in range(min(2, len(rig.ears))):
        outwards, back = goal.ears[index].outwards, goal.ears[index].back
        side = 1.0 - 2.0 * index
        _rotate_locally(
            pose, rig.ears[index], quat_from_ypr(side * outwards, -back, -_EAR_ROLL * side * back)
        )


@routine
def _along_tail(values: Channel, share: float) -> float:
    at = share * (TAIL_POINTS - 1)
    low = min(int(at), TAIL_POINTS - 2)
    return float(values[low] + (at - low) * (values[low + 1] - values[low]))


@routine
def tail_curl(goal: Goals, share: float) -> float:
    """How far the tail is turned to the right of straight back, at a fraction of its length."""
    return _along_tail(goal.tail_wrap, share) + _along_tail(goal.tail_side, share)


@routine
def solve_tail(rig: SolverRig, goal: Goals, pose: Pose) -> None:
    pelvis, count = rotation_of(pose, rig.spine[0]), len(rig.tail)
    for index in range(count):
        share = index / max(1, count - 1)
        heading = goal.tail_heading + _along_tail(goal.tail_wrap, share)
        rotation = quat_from_ypr(heading, _along_tail(goal.tail_lift, share), 0.0)
        rotation = yawed(rotation, _along_tail(goal.tail_side, share))
        if goal.tail_twist != 0:
            rotation = multiply(rotation, quat_from_ypr(0.0, 0.0, share * goal.tail_twist))
        rotation = pitched(rotation, -rig.tail_lifts[index])
        if share < _TAIL_ROOT:  # the base is rooted in the pelvis; the rest keeps its own line
            rotation = blend(rotation, pelvis, _TAIL_ROOTED * squared(1 - share / _TAIL_ROOT))
        aim(pose, rig.tail[index], rotation)
