"""The channels that the solver reads: goals, reach margins and acting offsets, one row an instant.

Lengths are hip heights and angles are radians. Legs and girdles are in the order of `solver.legs`.
"""

from typing import Annotated

from purrform.geometry.vec_quat import PlanVector, Point, Ypr
from purrform.runtime.channels import Channel, Channels

TAIL_POINTS = 6  # evenly spaced from the tail's base to its tip
SPRINGS = 5  # that all of an animal's loose parts share
CLIP_GAITS = 5  # that one animal can take from clips


class Root(Channels):
    position: Point  # on the ground
    heading: Channel


class Sway(Channels):
    yaw: Channel
    roll: Channel


class Neck(Channels):
    yaw: Channel
    pitch: Channel


class Ear(Channels):
    outwards: Channel
    back: Channel


class LegGoals(Channels):
    ball: Point  # the leg IK target: the ball of the paw
    paw: Ypr  # of the toes while they touch the ground
    air: Channel  # 0 while the toes keep those angles, 1 when they hang from the foot
    curl: Channel  # how far the wrist or hock is folded
    toe_curl: Channel
    shrug: Channel  # how far the shoulder blade rides up, or the top of a laid leg that has none
    floor: Channel  # height, under the ball, of the plane that the toes must not sink through
    slope: PlanVector  # that plane's rise along x and z
    lift: Channel  # the part of the ball's height that is the gait's swing, and may be given up
    flat: Channel  # 1 lets the foot lie down behind the toes
    swivel: Channel  # how far the knee or elbow is turned left, about the line of the leg
    slide: Channel  # 0 to 1: how far the top of a strut follows its step, as it does at speed
    free: Channel  # 0 to 1: how far a tool has taken the leg over


class Phase(Channels):
    """An angle round a cycle, times a weight. Unlike the angle itself, it can be blended."""

    cos: Channel
    sin: Channel


class ClipGoals(Channels):
    """The gaits that come from a model's own clips. A row of zeros plays none."""

    shares: Annotated[Channel, CLIP_GAITS]
    body: Phase  # of the stride
    legs: Annotated[Phase, 4]  # half a turn for the stance, and half for the swing


class Goals(Channels):
    """All that locomotion asks of the body. Points and yaws are in stage space."""

    root: Root
    masses: Annotated[Point, 2]  # the trunk's two point masses, one at each girdle
    balance: PlanVector  # added to both masses
    lean: Channel  # roll of the whole trunk
    arch: Channel  # of the spine, from -1 (stretched) to 1 (gathered)
    bend: Channel  # how far the chest is turned left of the pelvis
    sways: Annotated[Sway, 2]  # added to each girdle
    neck: Neck
    head: Ypr
    eyes: Channel  # yaw from the head
    blink: Channel  # 0 open to 1 shut
    ears: Annotated[Ear, 2]  # left, then right
    jaw: Channel  # how far it is open
    breath: Channel  # how far the belly has sunk
    tail_heading: Channel
    tail_lift: Annotated[Channel, TAIL_POINTS]  # angle above level
    tail_side: Annotated[Channel, TAIL_POINTS]  # angle swung to the right
    tail_twist: Channel  # of the tip, about the tail's own length
    tail_wrap: Annotated[Channel, TAIL_POINTS]  # added to the heading
    tail_fringe: Channel  # how far hair that hangs from the tail keeps it off the ground
    springs: Annotated[Point, SPRINGS]  # pushes on loose parts, in gravities, from `tail_heading`
    withdrawn: Channel  # 1 while the head and the legs are drawn into a shell
    mobility: Channel  # 1 while acting may move the trunk, 0 while it lies or an action has it
    clips: ClipGoals
    legs: Annotated[LegGoals, 4]


class ReachMargin(Channels):
    """How far acting may move the trunk before a planted leg runs out of reach."""

    rise: Channel
    sink: Annotated[Channel, 2]  # of each girdle
    spread: Channel  # the furthest that a planted paw is from under its girdle
    still: Channel  # 1 when no paw has just stepped or is about to


class LegOffsets(Channels):
    hold: Channel  # weight with which the body carries the paw, in place of the gait
    pin: Channel  # weight with which the paw is fixed to a point of the stage
    pin_at: Point  # that point, times `pin`
    carry: Point  # added to where it is held
    nudge: Point  # added to where it is pinned, along the stage's axes
    swivel: Channel  # of the knee or elbow, about the line from the leg's top to the paw
    fold: Channel  # of the wrist and toes


class LookAt(Channels):
    weight: Channel
    target: Point  # in stage space, times the weight


class ActingOffsets(Channels):
    """The additive layers, summed. Axes are the animal's left, up and forward.

    A row of zeros changes nothing. The solver limits each sum, so no tool need know of another.
    """

    shift: Point  # of the whole trunk
    arch: Channel
    bend: Channel
    twist: Channel  # roll of the chest on the pelvis
    rear: Channel  # 1 is upright on the hind legs, and -1 a deep bow
    legs: Annotated[LegOffsets, 4]
    looks: Annotated[LookAt, 2]  # two, so that one look can fade into the next
    head: Ypr  # shared with the neck, and added to any look
    head_lag: Neck  # from that to where a spring that follows it has got
    tail_lift: Annotated[Channel, TAIL_POINTS]
    tail_side: Annotated[Channel, TAIL_POINTS]
    tail_twist: Channel
    joints: Annotated[Point, ...]  # a rotation vector for each joint, in its axes at rest


def acting_width(joints: int) -> int:
    """The columns of `ActingOffsets` for a skeleton of so many joints."""
    return ActingOffsets.width + joints * Point.width
