"""The compiled entry point: goals in, local rotations and shifts out."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.compiling import kernel
from purrform.geometry.scalar import (
    add,
    inverse,
    length,
    multiply,
    put_turn,
    put_vector,
    rotate,
    scaled,
    turn_of,
    vector_at,
)
from purrform.locomotion.solver import goals as g
from purrform.locomotion.solver.ends import solve_head, solve_tail
from purrform.locomotion.solver.legs import solve_leg
from purrform.locomotion.solver.posing import Pose, carried
from purrform.locomotion.solver.tables import Tables
from purrform.locomotion.solver.trunk import solve_trunk


def solve(tables: Tables, goals: Floats, size: float) -> tuple[Floats, Floats]:
    """A `Motion`'s rotations and shifts for rows of goals. `size` is the hip height in metres."""
    joints = len(tables.parents)
    rotations = np.zeros((len(goals), joints, 4), np.float32)
    shifts = np.zeros((len(goals), joints, 3), np.float32)
    scratch = np.empty((joints, 3)), np.empty((joints, 4)), np.empty(joints, np.bool_)
    pose = Pose(tables.parents, tables.rest, *scratch)
    _solve(tables, np.ascontiguousarray(goals), float(size), pose, rotations, shifts)
    return rotations, shifts


@kernel
def _solve(
    tables: Tables, goals: Floats, size: float, pose: Pose, rotations: Floats, shifts: Floats
) -> None:
    for frame in range(len(goals)):
        goal = goals[frame]
        for joint in range(len(pose.placed)):
            pose.placed[joint] = False
        solve_trunk(tables, goal, pose)
        for leg in range(4):
            start = g.LEGS + leg * g.LEG_WIDTH
            solve_leg(tables, goal[start : start + g.LEG_WIDTH], pose, leg)
        solve_head(tables, goal, pose)
        solve_tail(tables, goal, pose)

        for joint in range(len(pose.placed)):
            rotations[frame, joint, 3] = 1.0
            if pose.placed[joint]:
                point, turn = carried(pose, joint)
                back = inverse(turn)
                put_turn(rotations[frame, joint], multiply(back, turn_of(pose.turns[joint])))
                shift = rotate(back, add(vector_at(pose.points[joint], 0), point, -1.0))
                if length(shift) > 1e-8:  # rounding would give every joint a translation track
                    put_vector(shifts[frame, joint], scaled(shift, size))
