"""Pose the neck, the head and its features, and the tail."""

from purrform.geometry.arrays import Floats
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
from purrform.runtime.jit import routine
from purrform.solver import goals as g
from purrform.solver.pose import Pose, SolverRig, aim, carried, place


@routine
def _turn_locally(pose: Pose, joint: int, by: Quat) -> None:
    point, turn = carried(pose, joint)
    place(pose, joint, point, multiply(turn, by))


@routine
def solve_head(rig: SolverRig, goal: Floats, pose: Pose) -> None:
    chest = quat_of(pose.turns[rig.spine[-1]])
    neck = quat_from_ypr(goal[g.NECK], goal[g.NECK + 1], 0.6 * (goal[g.LEAN] + goal[g.SWAYS + 3]))
    head = quat_from_ypr(goal[g.HEAD], goal[g.HEAD + 1], goal[g.HEAD + 2])
    count = len(rig.neck)
    for index in range(count):
        # Chest to neck to head, so that no one joint takes the whole difference.
        share = (index + 0.5) / count
        turn = blend(blend(chest, neck, min(1.0, 0.55 + share)), head, max(0.0, share - 0.45))
        aim(pose, rig.neck[index], turn)
    aim(pose, rig.head, head)

    if rig.jaw >= 0:
        _turn_locally(pose, rig.jaw, quat_from_ypr(0.0, goal[g.JAW], 0.0))
    for eye in rig.eyes:
        _turn_locally(pose, eye, quat_from_ypr(goal[g.EYES], 0.0, 0.0))
    for index in range(len(rig.lids)):
        shut = about(scaled(vector_at(rig.lid_turns[index], 0), goal[g.BLINK]))
        _turn_locally(pose, rig.lids[index], shut)
    for index in range(min(2, len(rig.ears))):
        outwards, back = goal[g.EARS + 2 * index], goal[g.EARS + 2 * index + 1]
        side = 1.0 - 2.0 * index
        _turn_locally(
            pose, rig.ears[index], quat_from_ypr(side * outwards, -back, -0.4 * side * back)
        )


@routine
def _along_tail(goal: Floats, start: int, share: float) -> float:
    at = share * (g.TAIL_POINTS - 1)
    low = min(int(at), g.TAIL_POINTS - 2)
    return float(goal[start + low] + (at - low) * (goal[start + low + 1] - goal[start + low]))


@routine
def solve_tail(rig: SolverRig, goal: Floats, pose: Pose) -> None:
    pelvis, count = quat_of(pose.turns[rig.spine[0]]), len(rig.tail)
    for index in range(count):
        share = index / max(1, count - 1)
        heading = goal[g.TAIL_HEADING] + _along_tail(goal, g.TAIL_WRAP, share)
        lifted = quat_from_ypr(heading, _along_tail(goal, g.TAIL_LIFT, share), 0.0)
        swung = quat_from_ypr(
            _along_tail(goal, g.TAIL_SIDE, share), 0.0, share * goal[g.TAIL_TWIST]
        )
        swung = multiply(swung, quat_from_ypr(0.0, -rig.tail_lifts[index], 0.0))
        # The base is rooted in the pelvis; further out the tail keeps its own line.
        rooted = 0.5 * max(0.0, 1 - share / 0.3) ** 2
        aim(pose, rig.tail[index], blend(multiply(lifted, swung), pelvis, rooted))
