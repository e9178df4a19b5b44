"""An animal as the flat arrays that the kernel reads. Lengths are hip heights."""

from typing import NamedTuple

from purrform.geometry.arrays import Floats, Ints

BLADE, UPPER, LOWER, FOOT, TOES = range(5)  # columns of `legs`


class Tables(NamedTuple):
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
