"""The compiled entry point. Its stages are the paper's J = L·M·S·C, in order."""

from typing import NamedTuple

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.compiling import kernel, routine
from purrform.geometry.referring import refer
from purrform.geometry.scalar import add, spline_row, vector_at
from purrform.locomotion.solver import acting as a
from purrform.locomotion.solver import goals as g
from purrform.locomotion.solver.corrections import correct_leg, correct_tail, turn_joints
from purrform.locomotion.solver.ends import solve_head, solve_tail
from purrform.locomotion.solver.legs import solve_leg
from purrform.locomotion.solver.posing import Pose, carry_the_rest, new_pose, put_locals
from purrform.locomotion.solver.reaching import steer_paw
from purrform.locomotion.solver.sampling import Mix, add_tracks
from purrform.locomotion.solver.steering import rearing, steer_ends, steer_trunk
from purrform.locomotion.solver.tables import Tables
from purrform.locomotion.solver.trunk import solve_trunk


class Script(NamedTuple):
    """All that one unbroken stretch of a take asks of the body."""

    start: float  # seconds
    rate: float  # ticks a second
    goals: Floats  # one row a tick
    room: Floats  # likewise, if there is any acting
    blocks: Floats  # see `terrain`
    acting: Mix
    live: Mix  # more of it, which is still being recorded


def solve(tables: Tables, script: Script, seconds: Floats, size: float) -> tuple[Floats, Floats]:
    """A `Motion`'s rotations and shifts at some times. `size` is the hip height in metres."""
    rotations, shifts = blank(tables, len(seconds))
    solve_into(tables, script, seconds, size, rotations, shifts)
    return rotations, shifts


def blank(tables: Tables, frames: int) -> tuple[Floats, Floats]:
    shape = frames, len(tables.parents)
    return np.empty((*shape, 4), np.float32), np.empty((*shape, 3), np.float32)


def solve_into(
    tables: Tables, script: Script, seconds: Floats, size: float, rotations: Floats, shifts: Floats
) -> None:
    """Fill in some frames of `blank` arrays. Threads can do so side by side."""
    rows = np.empty(g.WIDTH), np.empty(g.ROOM_WIDTH), np.zeros(a.JOINTS + 3 * len(tables.parents))
    times, pose = np.array(seconds, float), new_pose(tables)
    _solve(tables, script, times, size, pose, rows, rotations, shifts)


@kernel
def _solve(
    tables: Tables,
    script: Script,
    seconds: Floats,
    size: float,
    pose: Pose,
    rows: tuple[Floats, Floats, Floats],
    rotations: Floats,
    shifts: Floats,
) -> None:
    goal, room, act = rows
    animal, posed = refer(tables), refer(pose)
    for frame in range(len(seconds)):
        tick = (seconds[frame] - script.start) * script.rate
        spline_row(script.goals, tick, goal)
        acted = add_tracks(script.acting, seconds[frame], act)
        acted = add_tracks(script.live, seconds[frame], act) or acted
        if acted:
            spline_row(script.room, tick, room)
        _pose(animal, script.blocks, goal, act, room, acted, posed)
        put_locals(posed, size, rotations[frame], shifts[frame])
        for column in range(len(act) if acted else 0):
            act[column] = 0.0


@routine
def _pose(
    tables: Tables, blocks: Floats, goal: Floats, act: Floats, room: Floats, acted: bool, pose: Pose
) -> None:
    for joint in range(len(pose.placed)):
        pose.placed[joint] = pose.swung[joint] = False
    planned = vector_at(goal, g.MASSES), vector_at(goal, g.MASSES + 3)
    if acted:
        steer_trunk(goal, act, room)
    solve_trunk(tables, goal, pose)
    for leg in range(4):
        own = goal[g.LEGS + leg * g.LEG_WIDTH :]
        if acted:
            moved = add(vector_at(goal, g.MASSES + 3 * (leg % 2)), planned[leg % 2], -1.0)
            stance = rearing(act, room), room[g.STILL], moved
            steer_paw(tables, blocks, own, act[a.LEGS + leg * a.LEG_WIDTH :], pose, leg, stance)
        solve_leg(tables, own, pose, leg)

    if acted:
        steer_ends(goal, act)
    solve_head(tables, goal, pose)
    solve_tail(tables, goal, pose)
    carry_the_rest(pose)
    if acted:
        turn_joints(tables, blocks, goal, act, pose)

    for leg in range(4):
        correct_leg(tables, blocks, goal[g.LEGS + leg * g.LEG_WIDTH :], pose, leg)
    correct_tail(tables, blocks, pose)
