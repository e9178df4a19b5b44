"""The rig as the kernel reads it, and a pose of it under construction, in stage space."""

from typing import NamedTuple

import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.vec_quat import (
    Quat,
    Vector,
    add,
    dot,
    inverse,
    multiply,
    put_quat,
    put_vector,
    quat_of,
    rotate,
    scaled,
    sub,
    vector_at,
)
from purrform.runtime.jit import inlined, routine

BLADE, UPPER, LOWER, FOOT, TOES = range(5)  # columns of `legs`


class SolverRig(NamedTuple):
    """A joint index of -1 stands for a part that the animal lacks."""

    parents: Ints
    ends: Ints  # each joint carries those after it and before this one
    rest: Floats  # (joints, 3)
    root: int
    spine: Ints
    spine_shares: Floats  # each joint's place from pelvis (0) to chest (1)
    spine_poses: Floats  # (arches, bends, joints, 3): see `locomotion.sizing.spine`
    girdles: Floats  # (2, 3): the point masses at rest
    neck: Ints
    head: int
    tail: Ints
    tail_lifts: Floats  # each bone's angle above level at rest
    tail_bone: float  # their mean length
    tail_girth: float  # from their line to the skin
    jaw: int
    belly: int
    ears: Ints
    eyes: Ints
    lids: Ints
    lid_turns: Floats  # (lids, 3), rotation vectors
    legs: Ints  # (4, 5)
    paws: Ints  # (4,): the joint that turns each sole, which is TOES if the model has one
    bends: Floats  # (4,): 1 where LOWER is a knee, -1 where it is an elbow
    straight: Floats  # (4,): share of its length that each leg may use beyond the usual
    outsets: Floats  # (4,): how far left of its joint each blade is taken to start
    slides: Floats  # (4,): how freely the top of a leg moves over the trunk, 0 to 1
    bones: Floats  # (4, 4): length of blade, upper, lower and foot
    bone_angles: Floats  # (4, 4): radians ahead of straight down, at rest
    bone_frames: Floats  # (4, 4, 4): the turn that hangs each bone straight down from rest
    examples: Floats  # (4, examples, 4): see `locomotion.sizing.examples`
    soles: Floats  # (4, points, 3), from the ball of the paw
    sole_sizes: Floats  # (4,): the distance to the furthest of those
    girths: Floats  # (4, 4): from the top joint of each bone to the nearest skin
    limited: Ints  # with `ranges`: see `locomotion.sizing.ranges`
    ranges: Floats


class Pose(NamedTuple):
    parents: Ints
    ends: Ints
    rest: Floats  # (joints, 3)
    points: Floats  # (joints, 3)
    world_rotations: Floats  # (joints, 4), from rest
    placed: Bools  # joints that a stage has set; the others follow their parents
    swung: Bools  # joints that have been turned since
    before: Floats  # (joints, 3), the points before single joints were turned


def new_pose(rig: SolverRig) -> Pose:
    joints = len(rig.parents)
    points, turns, before = (np.empty((joints, width)) for width in (3, 4, 3))
    placed, swung = np.zeros((2, joints), np.bool_)
    return Pose(rig.parents, rig.ends, rig.rest, points, turns, placed, swung, before)


@routine
def carrier(pose: Pose, joint: int) -> int:
    """The nearest joint above this one that has been placed."""
    above = pose.parents[joint]
    while above >= 0 and not pose.placed[above]:
        above = pose.parents[above]
    return int(above)


@inlined
def carried(pose: Pose, joint: int) -> tuple[Vector, Quat]:
    """Where a joint is, and how it is turned, if it only follows what is above it."""
    return _following(pose, joint, carrier(pose, joint))


@inlined
def _following(pose: Pose, joint: int, above: int) -> tuple[Vector, Quat]:
    rest = vector_at(pose.rest[joint], 0)
    if above < 0:
        return rest, (0.0, 0.0, 0.0, 1.0)
    turn = quat_of(pose.world_rotations[above])
    arm = sub(rest, vector_at(pose.rest[above], 0))
    return add(vector_at(pose.points[above], 0), rotate(turn, arm)), turn


@inlined
def place(pose: Pose, joint: int, point: Vector, turn: Quat) -> None:
    put_vector(pose.points[joint], point)
    put_quat(pose.world_rotations[joint], turn)
    pose.placed[joint] = True


@inlined
def aim(pose: Pose, joint: int, turn: Quat) -> None:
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
def swing(pose: Pose, joint: int, by: Quat) -> None:
    """Turn a joint of a whole pose about the stage's axes, with all that it carries."""
    pivot = point_of(pose, joint)
    for below in range(joint, pose.ends[joint]):
        point = add(pivot, rotate(by, sub(point_of(pose, below), pivot)))
        place(pose, below, point, multiply(by, quat_of(pose.world_rotations[below])))
        pose.swung[below] = True


@routine
def put_locals(pose: Pose, size: float, rotations: Floats, shifts: Floats) -> None:
    """Write a whole pose as one frame of a `Motion`."""
    for joint in range(len(pose.placed)):
        point, turn = _following(pose, joint, pose.parents[joint])
        back = inverse(turn)
        put_quat(rotations[joint], multiply(back, quat_of(pose.world_rotations[joint])))
        shift = sub(point_of(pose, joint), point)
        put_vector(shifts[joint], (0.0, 0.0, 0.0))
        if dot(shift, shift) > 1e-14:  # rounding would give every joint a translation track
            put_vector(shifts[joint], scaled(rotate(back, shift), size))
