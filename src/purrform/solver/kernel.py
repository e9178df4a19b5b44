"""The compiled entry point. Its stages are the paper's J = L·M·S·C, in order."""

from typing import NamedTuple

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.vec_quat import spline_row, spline_weights, sub, xyz
from purrform.runtime.jit import kernel, routine
from purrform.runtime.numba_ref import refer
from purrform.solver.channels import ActingOffsets, Goals, ReachMargin, acting_width
from purrform.solver.corrections import correct_leg, correct_tail, turn_joints
from purrform.solver.head_tail import solve_head, solve_tail
from purrform.solver.leg_ik import solve_leg
from purrform.solver.legs import FRONT, HIND, girdle_of
from purrform.solver.paw_offsets import steer_paw
from purrform.solver.pose import Pose, SolverRig, carry_the_rest, new_pose, put_locals
from purrform.solver.trunk import solve_trunk
from purrform.solver.trunk_offsets import rearing, steer_ends, steer_trunk


class PackedTracks(NamedTuple):
    """Tracks of offsets, packed end to end. Each is zero before its start, and holds its end."""

    times: Floats  # (tracks, 3): start in seconds, samples a second, and when it is over
    shapes: Ints  # (tracks, 4): first value, samples, first column, columns
    columns: Ints
    values: Floats


@routine
def add_tracks(mix: PackedTracks, seconds: float, into: Floats) -> bool:
    """Add every track's offsets at some time, and say whether there were any."""
    found = False
    for track in range(len(mix.times)):
        if not mix.times[track, 0] < seconds < mix.times[track, 2]:
            continue
        found = True
        first, last = mix.shapes[track, 0], mix.shapes[track, 1] - 1
        names, width = mix.shapes[track, 2], mix.shapes[track, 3]
        index = min((seconds - mix.times[track, 0]) * mix.times[track, 1], float(last))
        low = int(index)
        weights = spline_weights(index - low)
        for tap in range(4):
            row = first + width * min(max(low + tap - 1, 0), last)
            for column in range(width):
                into[mix.columns[names + column]] += weights[tap] * mix.values[row + column]
    return found


class SolverInput(NamedTuple):
    """All that one unbroken stretch of a take asks of the body."""

    start: float  # seconds
    rate: float  # ticks a second
    goals: Floats  # one row a tick
    reach_margin: Floats  # likewise, if there is any acting
    blocks: Floats  # see `terrain`
    acting: PackedTracks
    live: PackedTracks  # more of it, which is still being recorded


def solve(
    rig: SolverRig, script: SolverInput, seconds: Floats, size: float
) -> tuple[Floats, Floats]:
    """A `Motion`'s rotations and shifts at some times. `size` is the hip height in metres."""
    rotations, shifts = blank(rig, len(seconds))
    solve_into(rig, script, seconds, size, rotations, shifts)
    return rotations, shifts


def blank(rig: SolverRig, frames: int) -> tuple[Floats, Floats]:
    shape = frames, len(rig.parents)
    return np.empty((*shape, 4), np.float32), np.empty((*shape, 3), np.float32)


def solve_into(
    rig: SolverRig,
    script: SolverInput,
    seconds: Floats,
    size: float,
    rotations: Floats,
    shifts: Floats,
) -> None:
    """Fill in some frames of `blank` arrays. Threads can do so side by side."""
    rows = (
        np.empty(Goals.width),
        np.empty(ReachMargin.width),
        np.zeros(acting_width(len(rig.parents))),
    )
    times, pose = np.array(seconds, float), new_pose(rig)
    _solve(rig, script, times, size, pose, rows, rotations, shifts)


@kernel
def _solve(
    rig: SolverRig,
    script: SolverInput,
    seconds: Floats,
    size: float,
    pose: Pose,
    rows: tuple[Floats, Floats, Floats],
    rotations: Floats,
    shifts: Floats,
) -> None:
    goal, room, act = rows
    animal, posed = refer(rig), refer(pose)
    for frame in range(len(seconds)):
        tick = (seconds[frame] - script.start) * script.rate
        spline_row(script.goals, tick, goal)
        acted = add_tracks(script.acting, seconds[frame], act)
        acted = add_tracks(script.live, seconds[frame], act) or acted
        if acted:
            spline_row(script.reach_margin, tick, room)
        _pose(
            animal, script.blocks, Goals(goal), ActingOffsets(act), ReachMargin(room), acted, posed
        )
        put_locals(posed, size, rotations[frame], shifts[frame])
        for column in range(len(act) if acted else 0):
            act[column] = 0.0


@routine
def _pose(
    rig: SolverRig,
    blocks: Floats,
    goal: Goals,
    act: ActingOffsets,
    room: ReachMargin,
    acted: bool,
    pose: Pose,
) -> None:
    for joint in range(len(pose.placed)):
        pose.placed[joint] = pose.swung[joint] = False
    planned = xyz(goal.masses[HIND]), xyz(goal.masses[FRONT])
    if acted:
        steer_trunk(goal, act, room)
    solve_trunk(rig, goal, pose)
    for leg in range(4):
        own = goal.legs[leg]
        if acted:
            moved = sub(xyz(goal.masses[girdle_of(leg)]), planned[girdle_of(leg)])
            stance = rearing(act, room), room.still, moved
            steer_paw(rig, blocks, own, act.legs[leg], pose, leg, stance)
        solve_leg(rig, own, pose, leg)

    if acted:
        steer_ends(goal, act)
    solve_head(rig, goal, pose)
    solve_tail(rig, goal, pose)
    carry_the_rest(pose)
    if acted:
        turn_joints(rig, blocks, goal, act, pose)

    for leg in range(4):
        correct_leg(rig, blocks, goal.legs[leg], pose, leg)
    correct_tail(rig, blocks, pose)
