"""What every page is told when it joins, and again whenever it changes."""

from typing import Literal

from purrform.actions.choreography import Group
from purrform.studio.messages.base import (
    BlockSpec,
    Gait,
    Join,
    Leg,
    LookTarget,
    Message,
    PostSpec,
    Remedy,
    StyleSpec,
    Vec3,
    Words,
)

Part = Literal["head", "tail", "back", "body", "LH", "LF", "RH", "RF"]
Limb = Literal["spine", "head", "tail", "LH", "LF", "RH", "RF"]

GoalName = Literal[
    "walk", "trot", "gallop", "jump", "tail", "head", "mood", "near", "hit", "rear", "swipe"
]


class Starting(Message):
    """The engine is not ready yet."""

    type: Literal["starting"] = "starting"
    compiling: bool


class Compiling(Message):
    """The engine works, but slowly, until it has been compiled."""

    type: Literal["compiling"] = "compiling"
    share: float | None  # from 0 to 1, and none once it is done


class JointInfo(Message):
    name: str
    label: str  # its name in plain words
    title: str  # of a layer that turns it
    parent: int  # -1 for the root
    rest: Vec3  # in stage space
    part: Part | None  # what a click on its skin picks
    limb: Limb | None  # what it moves as


class FittedJoint(Message):
    name: str
    label: str  # its name in plain words
    position: Vec3
    parent: int  # -1 if no bone leads to it
    twin: int  # its fellow on the other side, or itself if it is on the midline
    limb: Limb
    is_tip: bool  # whether it only marks where a bone ends


class FittedJoints(Message):
    """The joints that Purrform gave a bare mesh, in the pose in which that was modelled.

    The axes are the animal's left, up and forward. The box round the mesh has its middle at the
    origin, and its longest side is 1.
    """

    mesh: str  # changes only if the mesh does in that space, and not when a joint is moved
    joints: list[FittedJoint]
    are_moved: bool  # whether any is not where it was fitted


class GaitInfo(Message):
    name: Gait
    summary: str  # one line for Help, on what it is
    colour: str  # as #rrggbb
    chosen: bool  # whether this animal picks it by speed


class Gear(Message):
    """One of the three speeds that a hand, a stick or a key asks for, and the gait that results."""

    gait: Gait
    speed_from: float  # metres a second


class ActionInfo(Message):
    name: str
    group: Group


class Animations(Message):
    """An artist's clips that an animal could use as gaits and actions."""

    own: int  # how many its own model has
    file: str | None  # the name of another file whose clips are in use
    in_use: bool


class Animal(Message):
    """The take's animal. Its `key` changes when the animal does."""

    type: Literal["animal"] = "animal"
    key: str
    model: str  # changes only if its skin or skeleton does, so a page can keep what it has loaded
    name: str
    is_own: bool  # whether it came from a user's model
    notes: list[Words]
    remedies: list[Remedy]  # sizes that the notes offer
    doubts: list[Limb]
    lacks: dict[str, str]  # for each part that it has not, why its tool cannot be used
    preset: str | None  # if one was chosen; the name of a user's file is not among `presets`
    likeness: str  # the preset that is guessed for it
    presets: list[str]
    hip_height: float
    joints: list[JointInfo]
    fitted: FittedJoints | None  # if it came with no skeleton
    grips: dict[str, int]  # for each part, the joint by which a hand holds it
    gaits: list[GaitInfo]  # slowest first
    gears: tuple[Gear, Gear, Gear]  # slow, medium and fast
    highest_edge: float  # that it can get onto or off
    highest_step: float  # that it walks up or down, without a jump
    headroom: float  # the lowest ceiling that it can pass under
    flank: float  # half its width
    jumps: bool  # whether its kind ever does
    styles: dict[str, StyleSpec]
    actions: list[ActionInfo]
    animations: Animations
    clips: list[str]  # that it has for a game


class JumpState(Message):
    id: int
    time: float
    position: Vec3  # on the ground
    height: float


class PathPoint(Message):
    along: float  # the share of the path's length that comes before it
    time: float
    position: Vec3


class PathState(Message):
    id: int
    start: float
    end: float
    speed: float
    join: Join
    style: StyleSpec
    gait: Gait  # what is forced on it, or else "free" or "mixed"
    points: list[PathPoint]  # handles to bend it by
    jumps: list[JumpState]


class ActionState(Message):
    id: int
    name: str
    time: float  # when it starts
    duration: float
    over: bool  # whether it needs no stop, and plays over whatever else is going on
    position: Vec3


class MarkState(Message):
    id: int
    due: float  # when the animal is to be there
    time: float  # when it is: the same, unless that is out of reach
    position: Vec3


class LookState(Message):
    id: int
    start: float
    end: float
    target: LookTarget | None  # none if it is a block that the stage lacks
    position: Vec3 | None  # of the target at rest, if the stage has it


class ClipState(Message):
    id: int
    start: float
    duration: float  # in the take: (trim[1] - trim[0]) / speed * loops
    length: float  # of its whole recording
    trim: tuple[float, float]
    speed: float
    loops: float
    gain: float
    smoothing: float
    hold: bool
    stands: bool  # whether the animal stands until it is over
    sketch: list[float]  # the wand's main movement, from -1 to 1, evenly over the whole recording


class LayerState(Message):
    id: int
    name: str
    tool: str
    leg: Leg | None
    joint: str | None
    weight: float
    mute: bool
    solo: bool
    dormant: bool  # the animal lacks the part that it moves
    clips: list[ClipState]


class Span(Message):
    start: float
    end: float
    name: str  # stand, a gait, jump, or an action


class Route(Message):
    """Where the trunk goes, every `step` seconds from 0."""

    step: float
    points: list[float]  # flat x, y, z on the ground
    headings: list[float]
    lifts: list[float]  # metres above that, in a jump


class GroundState(Message):
    """The page's model of it has `least` at its origin, and a longest side of 1."""

    key: str  # of that model
    name: Words
    scale: float
    up: Literal["y", "z"] | None  # None if its format states that
    least: Vec3  # with `most`, the box round it, in metres
    most: Vec3
    notes: list[Words]


class State(Message):
    """The take as it now plays. With no paths, the animal stands at the route's one point.

    An id stays with its part of the take through every edit, Undo and Redo.
    """

    type: Literal["state"] = "state"
    revision: int
    opened: int  # counts the takes that have been opened or begun
    duration: float
    undo: str | None  # what would be undone, in words
    redo: str | None
    paths: list[PathState]
    actions: list[ActionState]
    layers: list[LayerState]
    marks: list[MarkState]
    looks: list[LookState]
    starts_moving: bool
    ends_moving: bool
    blocks: list[BlockSpec]
    block_ids: list[int]  # in the same order
    post: PostSpec | None
    ground: GroundState | None
    route: Route
    cuts: list[float]  # when the animal is suddenly elsewhere
    gaits: list[Span]
    stances: list[list[float]]  # for LH, LF, RH and RF: flat touch-down and lift-off times
    prints: list[list[float]]  # likewise: flat x, y, z, one print for each stance
    notes: list[Words]
    remedies: list[Remedy]


class Goal(Message):
    name: GoalName
    met: bool
    span: tuple[float, float] | None  # seconds of the take in which to act it
    spot: Vec3 | None  # where on the ground a path should end


class Goals(Message):
    """A goal that this animal cannot reach, such as a wag with no tail, is left out."""

    type: Literal["goals"] = "goals"
    revision: int  # of the take that was judged
    goals: list[Goal]
