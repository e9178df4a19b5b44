"""An animal's loose parts and capsules, as the kernel reads them. Lengths are hip heights."""

from typing import Annotated

from purrform.geometry.vec_quat import Point
from purrform.runtime.channels import Channel, Channels

# The order of the capsules. The trunk has four, and each leg one for each of three bones.
NECK_CAPSULE, HEAD_CAPSULE, LEG_CAPSULES, CAPSULES_PER_LEG = 4, 5, 6, 3
CAPSULES_PER_GIRDLE = 2  # of the trunk's, from the hind end


class Ball(Channels):
    centre: Point
    radius: Channel


class Capsule(Channels):
    """The hull of two balls."""

    ends: Annotated[Ball, 2]


class LooseJoint(Channels):
    """Arms are from the joint, at rest. A push is an acceleration in gravities."""

    bone: Point  # the arm to the next joint, or to the tip
    tip: Point  # the arm to the end of the whole part
    give: Channel  # radians that it turns for a push of 1 across the bone
    most: Channel  # the limit on that turn; for a lump, on its shift
    slide: Channel  # how far a lump shifts for a push of 1. It is 0 in a chain.
    droop: Channel  # the share of its weight that the modelled shape does not yet show
    girth: Channel  # from its line to the ground that it lies on; negative if it never meets any
    bones: Channel  # how many joints, from this one on, keep the tip off the ground
    away: Channel  # the heading along which the ground lays it out, from its host's
    on_head: Channel  # 1 if the head carries it, else 0
