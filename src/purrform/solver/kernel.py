"""The solver's entry point: from goals and layer offsets to a pose for each frame.

Its stages are the paper's J = L·M·S·C: locomotion, multi-joint layers, single-joint layers and
corrections.
"""

from typing import NamedTuple

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.vec_quat import spline_row, spline_weights, sub, xyz
from purrform.runtime.jit import kernel, lanes, refer, routine
from purrform.solver.channels import ActingOffsets, Goals, ReachMargin, acting_width
from purrform.solver.clip_poses import ON_TOP, ON_TRUNK, give_way, play_body, play_leg
from purrform.solver.collisions import keep_paw_out, keep_paw_over, place_capsules
from purrform.solver.corrections import correct_leg, correct_tail, rotate_joints
from purrform.solver.head_tail import look_at, offset_head, offset_tail, solve_head, solve_tail
from purrform.solver.legs import FRONT, HIND, girdle_of
from purrform.solver.loose_parts import solve_loose_parts
from purrform.solver.paw_offsets import offset_paw
from purrform.solver.pose import Pose, SolverRig, carry_the_rest, new_pose, put_locals
from purrform.solver.trunk import solve_trunk
from purrform.solver.trunk_offsets import offset_trunk, rearing
from purrform.solver.trunk_room import OPEN, room_for
from purrform.solver.walls import keep_head_clear, keep_leg_clear
from purrform.solver.withdrawal import withdraw
from purrform.stage.solids import Solids, is_empty

_PASSES = 3  # at clearing a body that lies, since a hock follows its paw only in part
_MOBILE = 1 - 1e-9  # a spline through rows of 1 may round to a little less


class PackedTracks(NamedTuple):
    """Tracks of offsets, packed end to end. Each is zero before its start, and holds its end."""

    times: Floats  # (tracks, 3): start in seconds, samples a second, and when it is over
    shapes: Ints  # (tracks, 4): first value, samples, first column, columns
    columns: Ints
    values: Floats


SILENCE = PackedTracks(
    np.empty((0, 3)), np.empty((0, 4), np.int64), np.empty(0, np.int64), np.empty(0, np.float32)
)


class SolverInput(NamedTuple):
    """All that one segment of a take asks of the body."""

    start: float  # seconds
    rate: float  # ticks a second
    goals: Floats  # a row of `Goals` for each tick
    reach_margin: Floats  # a row of `ReachMargin` for each tick, if there is any acting
    solids: Solids  # in hip heights
    acting: PackedTracks
    live: PackedTracks  # more of it, which is still being recorded


def solve(
    rig: SolverRig, given: SolverInput, seconds: Floats, size: float
) -> tuple[Floats, Floats]:
    """A `Motion`'s rotations and shifts at some times. `size` is the hip height in metres."""
    rotations, shifts = blank(rig, len(seconds))
    solve_into(rig, given, seconds, size, rotations, shifts)
    return rotations, shifts


def blank(rig: SolverRig, frames: int) -> tuple[Floats, Floats]:
    shape = frames, len(rig.parents)
    return np.empty((*shape, 4), np.float32), np.empty((*shape, 3), np.float32)


def solve_into(
    rig: SolverRig,
    given: SolverInput,
    seconds: Floats,
    size: float,
    rotations: Floats,
    shifts: Floats,
) -> None:
    """Fill in some frames of `blank` arrays. Threads can do so side by side."""
    widths = Goals.width, ReachMargin.width, acting_width(len(rig.parents))
    rows = tuple(np.zeros(width) for width in widths)
    times, pose = np.array(seconds, float), new_pose(rig)
    _solve(rig, given, times, size, pose, rows, rotations, shifts)


@kernel
def _solve(
    rig: SolverRig,
    given: SolverInput,
    seconds: Floats,
    size: float,
    pose: Pose,
    rows: tuple[Floats, ...],
    rotations: Floats,
    shifts: Floats,
) -> None:
    goal, margin, act = rows
    animal, posed, solids = refer(rig), refer(pose), refer(given.solids)
    for frame in range(len(seconds)):
        tick = (seconds[frame] - given.start) * given.rate
        spline_row(given.goals, tick, goal)
        acted = _add_tracks(given.acting, seconds[frame], act)
        acted = _add_tracks(given.live, seconds[frame], act) or acted
        if acted:
            spline_row(given.reach_margin, tick, margin)
        _pose(animal, solids, Goals(goal), ActingOffsets(act), ReachMargin(margin), acted, posed)
        put_locals(posed, size, rotations[frame], shifts[frame])
        for column in lanes(len(act) if acted else 0):
            act[column] = 0.0


@routine
def _add_tracks(tracks: PackedTracks, seconds: float, into: Floats) -> bool:
    """Add every track's offsets at some time, and say whether there were any."""
    found = False
    for track in range(len(tracks.times)):
        if not tracks.times[track, 0] < seconds < tracks.times[track, 2]:
            continue
        found = True
        first, last = tracks.shapes[track, 0], tracks.shapes[track, 1] - 1
        names, width = tracks.shapes[track, 2], tracks.shapes[track, 3]
        index = min((seconds - tracks.times[track, 0]) * tracks.times[track, 1], float(last))
        low = int(index)
        weights = spline_weights(index - low)
        for column in range(width):
            value = 0.0
            for tap in range(4):
                row = first + width * min(max(low + tap - 1, 0), last)
                value += weights[tap] * float(tracks.values[row + column])
            into[tracks.columns[names + column]] += value
    return found


@routine
def _keep_paws_out(rig: SolverRig, goal: Goals, pose: Pose) -> None:
    place_capsules(rig, pose)
    for leg in range(4):
        if goal.legs[leg].free > 0 and keep_paw_out(rig, goal, pose, leg):
            play_leg(rig, goal.clips, goal.legs[leg], pose, leg)
    for _ in range(_PASSES if goal.mobility < _MOBILE else 0):
        place_capsules(rig, pose)
        for leg in range(4):
            if goal.legs[leg].free > 0 and keep_paw_over(rig, goal, pose, leg):
                play_leg(rig, goal.clips, goal.legs[leg], pose, leg)


@routine
def _pose(
    rig: SolverRig,
    solids: Solids,
    goal: Goals,
    act: ActingOffsets,
    margin: ReachMargin,
    acted: bool,
    pose: Pose,
) -> None:
    for joint in range(len(pose.placed)):
        pose.placed[joint] = pose.swung[joint] = False
    planned = xyz(goal.masses[HIND]), xyz(goal.masses[FRONT])
    has_walls, rear = not is_empty(solids), 0.0
    if acted:
        room = room_for(rig, solids, goal, act, pose) if has_walls else OPEN
        offset_trunk(goal, act, margin, room)
        rear = rearing(act, margin)
    solve_trunk(rig, goal, pose)
    play_body(rig, goal.clips, pose, ON_TRUNK)
    for leg in range(4):
        own = goal.legs[leg]
        if acted:
            moved = sub(xyz(goal.masses[girdle_of(leg)]), planned[girdle_of(leg)])
            give_way(goal.clips.legs[leg], moved)
            offset_paw(rig, solids, own, act.legs[leg], pose, leg, (rear, margin.still, moved))
        play_leg(rig, goal.clips, own, pose, leg)

    if acted:
        look_at(rig, goal, act, pose)
        offset_head(goal, act)
        offset_tail(goal, act)
    solve_head(rig, goal, pose)
    if (
        acted
        and max(goal.legs[0].free, goal.legs[1].free, goal.legs[2].free, goal.legs[3].free) > 0
    ):
        _keep_paws_out(rig, goal, pose)
    solve_tail(rig, goal, pose)
    carry_the_rest(pose)
    play_body(rig, goal.clips, pose, ON_TOP)
    if goal.withdrawn > 0:
        withdraw(rig, goal.withdrawn, pose)
    if acted:
        rotate_joints(rig, solids, goal, act, pose)

    for leg in range(4):
        if has_walls:
            keep_leg_clear(rig, solids, goal, pose, leg)
        correct_leg(rig, solids, goal.legs[leg], pose, leg)
    place_capsules(rig, pose)
    if has_walls and keep_head_clear(rig, solids, pose):
        place_capsules(rig, pose)
    correct_tail(rig, solids, goal, pose)
    solve_loose_parts(rig, solids, goal, act, pose)
