"""The rig as the kernel reads it, and the pose that the solver builds, in stage space."""

from typing import Annotated, NamedTuple

import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.vec_quat import (
    Point,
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
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import inlined, routine

BLADE, UPPER, LOWER, FOOT, TOES = range(5)  # the joints of a leg, and the bones that start at them


class KeyPose(Channels):
    """An example pose of one leg, from which the leg IK takes its spare degrees of freedom."""

    angle: Channel  # of the line from the leg's top to its paw, in radians ahead of straight down
    extension: Channel  # that line's length, as a fraction of the leg's
    blade: Channel  # the shoulder blade's angle, likewise in radians
    flex: Channel  # a wrist's in radians; a hock's as a fraction of `ik.zigzag`


class LegBuild(Channels):
    """How one leg of a model does what its kind of leg does. See `solver.leg_kinds`."""

    prop: Channel  # radians of bend that a straight leg keeps under load; 0 for one that yields
    rise: Channel  # fraction of its length that its top rides up the trunk before it bends more
    unlocking: Channel  # radians that it adds to its bend, for each of `LegGoals.curl`
    folding: Channel  # 1 if the wrist folds the further, the more that its leg is drawn up
    standing: Channel  # the distance from the leg's top to its ball, at rest
    strut: Channel  # 1 for a leg that is one bone from the trunk to the ground
    slide: Channel  # fraction of a short step by which a strut's top follows it
    most_slide: Channel  # and how far it does so at most
    flattest: Channel  # radians that a planted foot may lie back from upright
    heel: Channel  # 1 keeps the heel down, until the paw rolls off
    lowest_knee: Channel  # the height of LOWER at which its skin meets the ground; 0 if unknown
    toe_curl: Channel  # the gain of `LegGoals.toe_curl`
    hang: Channel  # 1 if a paw just off the ground turns with its foot, and 0 if it stays level
    sprawled: Channel  # 1 or 0
    plane: Annotated[Channel, 4]  # the rotation of a sprawled leg's plane, at rest
    splay: Channel  # radians by which that is swivelled, to turn the knee out


class JointLimit(Channels):
    """The swing-twist limits of one joint, in radians."""

    bone: Point  # its unit direction at rest
    middle: Channel  # the middle of the range, about X from rest
    most: Point  # the three limits that `geometry.limits.confine` takes


class SolverRig(NamedTuple):
    """Lengths are hip heights. A joint index of -1 stands for a part that the animal lacks."""

    parents: Ints
    ends: Ints  # one past the last joint of each joint's subtree
    rest: Floats  # (joints, 3)
    root: int
    spine: Ints
    spine_shares: Floats  # each joint's place from pelvis (0) to chest (1)
    spine_poses: Floats  # (arches, bends, joints, 3): see `body.spine`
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
    hooves: Ints  # (4,): the joint below a fetlock, where there is one, and otherwise TOES
    builds: Floats  # a `LegBuild` for each leg
    bends: Floats  # (4,): 1 where LOWER is a knee, -1 where it is an elbow
    straight: Floats  # (4,): share of its length that each leg may use beyond the usual
    outsets: Floats  # (4,): how far left of its joint each blade is taken to start
    slides: Floats  # (4,): how freely the top of a leg moves over the trunk, 0 to 1
    bones: Floats  # (4, 4): length of blade, upper, lower and foot
    bone_angles: Floats  # (4, 4): radians ahead of straight down, at rest
    bone_frames: Floats  # (4, 4, 4): the rotation that hangs each bone straight down from rest
    key_poses: Floats  # (4, poses, `KeyPose`)
    soles: Floats  # (4, points, 3), from the ball of the paw
    sole_sizes: Floats  # (4,): the distance to the furthest of those
    girths: Floats  # (4, 4): from the top joint of each bone to the nearest skin
    limited: Ints  # the joints that have limits: the four feet, then the tail's
    joint_limits: Floats  # a `JointLimit` for each of those
    # `body.loose_rig` fills in the rest.
    loose_joints: Ints = np.zeros(
        (0, 2), np.int64
    )  # each, parents first, and its spring in `Goals`
    loose_shapes: Floats = np.zeros((0, 0))  # a `LooseJoint` for each
    capsule_joints: Ints = np.zeros((0, 2), np.int64)  # the joint that carries each end
    capsules: Floats = np.zeros((0, 0))  # a `Capsule` for each, at rest
    # (bones, capsules): how far each bone's end keeps from each. It is negative for an end that is
    # inside at rest, and minus infinity for one that cannot reach.
    loose_berths: Floats = np.zeros((0, 0))
    tail_berths: Floats = np.zeros((0, 0))
    # And `body.clip_poses` these, for an animal with gaits that come from clips.
    clip_poses: Floats = np.zeros((0, 0, 0, 0))  # (gaits, samples, joints, `JointPose`)
    clip_parts: Ints = np.zeros(0, np.int64)  # the stage at which each joint takes them
    clip_hinges: Bools = np.zeros(0, np.bool_)  # whether each joint is one of the model's own
    clip_soles: Floats = np.zeros((0, 0, 0))  # (4, vertices, `SoleVertex`)


class Pose(NamedTuple):
    parents: Ints
    ends: Ints
    rest: Floats  # (joints, 3)
    points: Floats  # (joints, 3)
    world_rotations: Floats  # (joints, 4), from rest
    placed: Bools  # joints that a stage has set; the others follow their parents
    swung: Bools  # joints that have been turned since
    before: Floats  # (joints, 3), the points before single joints were turned
    capsules: Floats  # the rig's, where they were last placed


def new_pose(rig: SolverRig) -> Pose:
    joints = len(rig.parents)
    points, rotations, before = (np.empty((joints, width)) for width in (3, 4, 3))
    placed, swung = np.zeros((2, joints), np.bool_)
    capsules = rig.capsules.copy()
    return Pose(rig.parents, rig.ends, rig.rest, points, rotations, placed, swung, before, capsules)


@routine
def leg_length(rig: SolverRig, leg: int) -> float:
    """Of its bones below the shoulder blade."""
    upper, lower, foot = vector_at(rig.bones[leg], UPPER)
    return upper + lower + foot


@routine
def _carrier(pose: Pose, joint: int) -> int:
    """The nearest joint above this one that has been placed."""
    above = pose.parents[joint]
    while above >= 0 and not pose.placed[above]:
        above = pose.parents[above]
    return int(above)


@inlined
def carried(pose: Pose, joint: int) -> tuple[Vector, Quat]:
    """Forward kinematics: a joint's position and rotation if it only follows its ancestors."""
    return _following(pose, joint, _carrier(pose, joint))


@inlined
def _following(pose: Pose, joint: int, above: int) -> tuple[Vector, Quat]:
    rest = vector_at(pose.rest[joint], 0)
    if above < 0:
        return rest, (0.0, 0.0, 0.0, 1.0)
    rotation = rotation_of(pose, above)
    arm = sub(rest, vector_at(pose.rest[above], 0))
    return add(point_of(pose, above), rotate(rotation, arm)), rotation


@inlined
def place(pose: Pose, joint: int, point: Vector, rotation: Quat) -> None:
    put_vector(pose.points[joint], point)
    put_quat(pose.world_rotations[joint], rotation)
    pose.placed[joint] = True


@inlined
def aim(pose: Pose, joint: int, rotation: Quat) -> None:
    """Set a joint's world rotation, and leave it attached to its parent."""
    place(pose, joint, carried(pose, joint)[0], rotation)


@routine
def point_of(pose: Pose, joint: int) -> Vector:
    return vector_at(pose.points[joint], 0)


@routine
def rotation_of(pose: Pose, joint: int) -> Quat:
    return quat_of(pose.world_rotations[joint])


@routine
def carry_the_rest(pose: Pose) -> None:
    """Place every joint that no stage has placed, by forward kinematics."""
    for joint in range(len(pose.placed)):
        if not pose.placed[joint]:
            point, rotation = carried(pose, joint)
            place(pose, joint, point, rotation)


@routine
def swing(pose: Pose, joint: int, by: Quat) -> None:
    """Rotate a joint of a finished pose, and its subtree, in stage space."""
    pivot = point_of(pose, joint)
    for below in range(joint, pose.ends[joint]):
        point = add(pivot, rotate(by, sub(point_of(pose, below), pivot)))
        place(pose, below, point, multiply(by, rotation_of(pose, below)))
        pose.swung[below] = True


@routine
def put_locals(pose: Pose, size: float, rotations: Floats, shifts: Floats) -> None:
    """Write a finished pose as one frame of a `Motion`: local rotations, and shifts in metres."""
    for joint in range(len(pose.placed)):
        point, rotation = _following(pose, joint, pose.parents[joint])
        back = inverse(rotation)
        put_quat(rotations[joint], multiply(back, rotation_of(pose, joint)))
        shift = sub(point_of(pose, joint), point)
        put_vector(shifts[joint], (0.0, 0.0, 0.0))
        if dot(shift, shift) > 1e-14:  # rounding would give every joint a translation track
            put_vector(shifts[joint], scaled(rotate(back, shift), size))
