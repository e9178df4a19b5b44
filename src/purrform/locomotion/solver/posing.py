"""A pose under construction, in stage space."""

from typing import NamedTuple

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.compiling import routine
from purrform.geometry.scalar import (
    Turn,
    Vector,
    add,
    put_turn,
    put_vector,
    rotate,
    turn_of,
    vector_at,
)


class Pose(NamedTuple):
    parents: Ints
    rest: Floats  # (joints, 3)
    points: Floats  # (joints, 3)
    turns: Floats  # (joints, 4), from rest
    placed: Bools  # joints that a stage has set; the others follow their parents


@routine
def carrier(pose: Pose, joint: int) -> int:
    """The nearest joint above this one that has been placed."""
    above = pose.parents[joint]
    while above >= 0 and not pose.placed[above]:
        above = pose.parents[above]
    return int(above)


@routine
def carried(pose: Pose, joint: int) -> tuple[Vector, Turn]:
    """Where a joint is, and how it is turned, if it only follows what is above it."""
    above, rest = carrier(pose, joint), vector_at(pose.rest[joint], 0)
    if above < 0:
        return rest, (0.0, 0.0, 0.0, 1.0)
    turn = turn_of(pose.turns[above])
    arm = add(rest, vector_at(pose.rest[above], 0), -1.0)
    return add(vector_at(pose.points[above], 0), rotate(turn, arm), 1.0), turn


@routine
def place(pose: Pose, joint: int, point: Vector, turn: Turn) -> None:
    put_vector(pose.points[joint], point)
    put_turn(pose.turns[joint], turn)
    pose.placed[joint] = True


@routine
def aim(pose: Pose, joint: int, turn: Turn) -> None:
    """Turn a joint, leaving it attached."""
    place(pose, joint, carried(pose, joint)[0], turn)
