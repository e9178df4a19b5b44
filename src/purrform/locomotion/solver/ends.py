"""Pose the neck, the head and its features, and the tail."""

from purrform.geometry.arrays import Floats
from purrform.geometry.compiling import routine
from purrform.geometry.scalar import (
    Turn,
    about,
    attitude,
    blend,
    multiply,
    scaled,
    turn_of,
    vector_at,
)
from purrform.locomotion.solver import goals as g
from purrform.locomotion.solver.posing import Pose, aim, carried, place
from purrform.locomotion.solver.tables import Tables


@routine
def _turn_locally(pose: Pose, joint: int, by: Turn) -> None:
    point, turn = carried(pose, joint)
    place(pose, joint, point, multiply(turn, by))


@routine
def solve_head(tables: Tables, goal: Floats, pose: Pose) -> None:
    chest = turn_of(pose.turns[tables.spine[-1]])
    neck = attitude(goal[g.NECK], goal[g.NECK + 1], 0.6 * (goal[g.LEAN] + goal[g.SWAYS + 3]))
    head = attitude(goal[g.HEAD], goal[g.HEAD + 1], goal[g.HEAD + 2])
    count = len(tables.neck)
    for index in range(count):
        # Chest to neck to head, so that no one joint takes the whole difference.
        share = (index + 0.5) / count
        turn = blend(blend(chest, neck, min(1.0, 0.55 + share)), head, max(0.0, share - 0.45))
        aim(pose, tables.neck[index], turn)
    aim(pose, tables.head, head)

    if tables.jaw >= 0:
        _turn_locally(pose, tables.jaw, attitude(0.0, goal[g.JAW], 0.0))
    for eye in tables.eyes:
        _turn_locally(pose, eye, attitude(goal[g.EYES], 0.0, 0.0))
    for index in range(len(tables.lids)):
        shut = about(scaled(vector_at(tables.lid_turns[index], 0), goal[g.BLINK]))
        _turn_locally(pose, tables.lids[index], shut)
    for index in range(min(2, len(tables.ears))):
        outwards, back = goal[g.EARS + 2 * index], goal[g.EARS + 2 * index + 1]
        side = 1.0 - 2.0 * index
        _turn_locally(
            pose, tables.ears[index], attitude(side * outwards, -back, -0.4 * side * back)
        )


@routine
def _along_tail(goal: Floats, start: int, share: float) -> float:
    at = share * (g.TAIL_POINTS - 1)
    low = min(int(at), g.TAIL_POINTS - 2)
    return float(goal[start + low] + (at - low) * (goal[start + low + 1] - goal[start + low]))


@routine
def solve_tail(tables: Tables, goal: Floats, pose: Pose) -> None:
    pelvis, count = turn_of(pose.turns[tables.spine[0]]), len(tables.tail)
    for index in range(count):
        share = index / max(1, count - 1)
        heading = goal[g.TAIL_HEADING] + _along_tail(goal, g.TAIL_WRAP, share)
        lifted = attitude(heading, _along_tail(goal, g.TAIL_LIFT, share), 0.0)
        swung = attitude(_along_tail(goal, g.TAIL_SIDE, share), 0.0, share * goal[g.TAIL_TWIST])
        swung = multiply(swung, attitude(0.0, -tables.tail_lifts[index], 0.0))
        # The base is rooted in the pelvis; further out the tail keeps its own line.
        rooted = 0.5 * max(0.0, 1 - share / 0.3) ** 2
        aim(pose, tables.tail[index], blend(multiply(lifted, swung), pelvis, rooted))
