"""A pose under construction, in stage space."""

from typing import NamedTuple

import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.compiling import inlined, routine
from purrform.geometry.scalar import (
    Turn,
    Vector,
    add,
    dot,
    inverse,
    multiply,
    put_turn,
    put_vector,
    rotate,
    scaled,
    turn_of,
    vector_at,
)
from purrform.locomotion.solver.tables import Tables


class Pose(NamedTuple):
    parents: Ints
    ends: Ints
    rest: Floats  # (joints, 3)
    points: Floats  # (joints, 3)
    turns: Floats  # (joints, 4), from rest
    placed: Bools  # joints that a stage has set; the others follow their parents
    swung: Bools  # joints that have been turned since
    before: Floats  # (joints, 3), the points before single joints were turned


def new_pose(tables: Tables) -> Pose:
    joints = len(tables.parents)
    points, turns, before = (np.empty((joints, width)) for width in (3, 4, 3))
    placed, swung = np.zeros((2, joints), np.bool_)
    return Pose(tables.parents, tables.ends, tables.rest, points, turns, placed, swung, before)


@routine
def carrier(pose: Pose, joint: int) -> int:
    """The nearest joint above this one that has been placed."""
    above = pose.parents[joint]
    while above >= 0 and not pose.placed[above]:
        above = pose.parents[above]
    return int(above)


@inlined
def carried(pose: Pose, joint: int) -> tuple[Vector, Turn]:
    """Where a joint is, and how it is turned, if it only follows what is above it."""
    return _following(pose, joint, carrier(pose, joint))


@inlined
def _following(pose: Pose, joint: int, above: int) -> tuple[Vector, Turn]:
    rest = vector_at(pose.rest[joint], 0)
    if above < 0:
        return rest, (0.0, 0.0, 0.0, 1.0)
    turn = turn_of(pose.turns[above])
    arm = add(rest, vector_at(pose.rest[above], 0), -1.0)
    return add(vector_at(pose.points[above], 0), rotate(turn, arm), 1.0), turn


@inlined
def place(pose: Pose, joint: int, point: Vector, turn: Turn) -> None:
    put_vector(pose.points[joint], point)
    put_turn(pose.turns[joint], turn)
    pose.placed[joint] = True


@inlined
def aim(pose: Pose, joint: int, turn: Turn) -> None:
    """Turn a joint, leaving it attached."""
    place(pose, joint, carried(pose, joint)[0], turn)


@routine
def point_of(pose: Pose, joint: int) -> Vector:
    return pose.points[joint, 0], pose.points[joint, 1], pose.points[joint, 2]


@routine
def carry_the_rest(pose: Pose) -> None:
    """Place every joint that no stage has."""
    for joint in range(len(pose.placed)):
        if not pose.placed[joint]:
            point, turn = carried(pose, joint)
            place(pose, joint, point, turn)


@routine
def swing(pose: Pose, joint: int, by: Turn) -> None:
    """Turn a joint of a whole pose about the stage's axes, with all that it carries."""
    pivot = point_of(pose, joint)
    for below in range(joint, pose.ends[joint]):
        point = add(pivot, rotate(by, add(point_of(pose, below), pivot, -1.0)), 1.0)
        place(pose, below, point, multiply(by, turn_of(pose.turns[below])))
        pose.swung[below] = True


@routine
def put_locals(pose: Pose, size: float, rotations: Floats, shifts: Floats) -> None:
    """Write a whole pose as one frame of a `Motion`."""
    for joint in range(len(pose.placed)):
        point, turn = _following(pose, joint, pose.parents[joint])
        back = inverse(turn)
        put_turn(rotations[joint], multiply(back, turn_of(pose.turns[joint])))
        shift = add(point_of(pose, joint), point, -1.0)
        put_vector(shifts[joint], (0.0, 0.0, 0.0))
        if dot(shift, shift) > 1e-14:  # rounding would give every joint a translation track
            put_vector(shifts[joint], scaled(rotate(back, shift), size))
