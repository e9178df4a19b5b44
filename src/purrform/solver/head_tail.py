"""Pose the neck, the head and its features, and the tail."""

from purrform.geometry.vec_quat import (
    Quat,
    about,
    blend,
    multiply,
    quat_from_ypr,
    quat_of,
    scaled,
    vector_at,
)
from purrform.runtime.channels import Channel
from purrform.runtime.jit import routine
from purrform.solver.channels import TAIL_POINTS, Goals
from purrform.solver.legs import FRONT
from purrform.solver.pose import Pose, SolverRig, aim, carried, place


@routine
def _turn_locally(pose: Pose, joint: int, by: Quat) -> None:
    point, turn = carried(pose, joint)
    place(pose, joint, point, multiply(turn, by))


@routine
def solve_head(rig: SolverRig, goal: Goals, pose: Pose) -> None:
    chest = quat_of(pose.world_rotations[rig.spine[-1]])
    neck = quat_from_ypr(goal.neck.yaw, goal.neck.pitch, 0.6 * (goal.lean + goal.sways[FRONT].roll))
    head = quat_from_ypr(goal.head.yaw, goal.head.pitch, goal.head.roll)
    count = len(rig.neck)
    for index in range(count):
        # Chest to neck to head, so that no one joint takes the whole difference.
        share = (index + 0.5) / count
        turn = blend(blend(chest, neck, min(1.0, 0.55 + share)), head, max(0.0, share - 0.45))
        aim(pose, rig.neck[index], turn)
    aim(pose, rig.head, head)

    if rig.jaw >= 0:
        _turn_locally(pose, rig.jaw, quat_from_ypr(0.0, goal.jaw, 0.0))
    for eye in rig.eyes:
        _turn_locally(pose, eye, quat_from_ypr(goal.eyes, 0.0, 0.0))
    for index in range(len(rig.lids)):
        shut = about(scaled(vector_at(rig.lid_turns[index], 0), goal.blink))
        _turn_locally(pose, rig.lids[index], shut)
    for index in range(min(2, len(rig.ears))):
        outwards, back = goal.ears[index].outwards, goal.ears[index].back
        side = 1.0 - 2.0 * index
        _turn_locally(
            pose, rig.ears[index], quat_from_ypr(side * outwards, -back, -0.4 * side * back)
        )


@routine
def _along_tail(values: Channel, share: float) -> float:
    at = share * (TAIL_POINTS - 1)
    low = min(int(at), TAIL_POINTS - 2)
    return float(values[low] + (at - low) * (values[low + 1] - values[low]))


@routine
def solve_tail(rig: SolverRig, goal: Goals, pose: Pose) -> None:
    pelvis, count = quat_of(pose.world_rotations[rig.spine[0]]), len(rig.tail)
    for index in range(count):
        share = index / max(1, count - 1)
        heading = goal.tail_heading + _along_tail(goal.tail_wrap, share)
        lifted = quat_from_ypr(heading, _along_tail(goal.tail_lift, share), 0.0)
        swung = quat_from_ypr(_along_tail(goal.tail_side, share), 0.0, share * goal.tail_twist)
        swung = multiply(swung, quat_from_ypr(0.0, -rig.tail_lifts[index], 0.0))
        # The base is rooted in the pelvis; further out the tail keeps its own line.
        rooted = 0.5 * max(0.0, 1 - share / 0.3) ** 2
        aim(pose, rig.tail[index], blend(multiply(lifted, swung), pelvis, rooted))
