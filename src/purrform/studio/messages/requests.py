"""What a page sends over its socket, and what the server says in answer."""

from typing import Annotated, Literal

from pydantic import Field

from purrform.studio.messages.base import (
    BlockSpec,
    Gait,
    Id,
    Index,
    Join,
    Leg,
    LookTarget,
    Message,
    Metres,
    PostSpec,
    Quat,
    Seconds,
    StyleSpec,
    Vec3,
    Words,
)
from purrform.studio.messages.wands import Attend

MAX_BYTES = 1_000_000
Angle = Annotated[float, Field(ge=-7, le=7)]
# Seconds on the stroke's own clock, a position, and a turn as a rotation vector.
Sample = tuple[Seconds, Metres, Metres, Metres, Angle, Angle, Angle]


class BendPath(Message):
    """Pull the point that is nearest to `along` to a place. The path keeps its speed."""

    op: Literal["bend_path"]
    path: Id
    along: Annotated[float, Field(ge=0, le=1)]
    x: Metres
    z: Metres


class EditPath(Message):
    op: Literal["edit_path"]
    path: Id
    speed: float | None = None
    style: StyleSpec | None = None
    join: Join | None = None


class ForceGait(Message):
    """Force a gait on a whole path, or on a span of the take, which may run over several paths.

    Null leaves it to the speed.
    """

    op: Literal["force_gait"]
    path: Id
    gait: Gait | None
    span: tuple[Seconds, Seconds] | None = None


class RemovePath(Message):
    op: Literal["remove_path"]
    path: Id


class AddJump(Message):
    op: Literal["add_jump"]
    time: Seconds


class EditJump(Message):
    op: Literal["edit_jump"]
    jump: Id
    height: float | None = None
    time: Seconds | None = None


class RemoveJump(Message):
    op: Literal["remove_jump"]
    jump: Id


class AddAction(Message):
    op: Literal["add_action"]
    name: str
    time: Seconds


class EditAction(Message):
    """Make it start at `time`, or else put it at the place that is now reached at `spot`."""

    op: Literal["edit_action"]
    action: Id
    name: str | None = None
    time: Seconds | None = None
    spot: Seconds | None = None
    duration: float | None = None


class RemoveAction(Message):
    op: Literal["remove_action"]
    action: Id


class AddMark(Message):
    """Pin the place that is reached at `time`: to that time, or else to `due`."""

    op: Literal["add_mark"]
    time: Seconds
    due: Seconds | None = None


class EditMark(Message):
    """`spot` moves it to the place that is now reached at that time."""

    op: Literal["edit_mark"]
    mark: Id
    due: Seconds | None = None
    spot: Seconds | None = None


class RemoveMark(Message):
    op: Literal["remove_mark"]
    mark: Id


class AddLook(Message):
    op: Literal["add_look"]
    target: LookTarget
    start: Seconds
    end: Seconds


class EditLook(Message):
    op: Literal["edit_look"]
    look: Id
    target: LookTarget | None = None
    start: Seconds | None = None
    end: Seconds | None = None


class RemoveLook(Message):
    op: Literal["remove_look"]
    look: Id


class SetEnds(Message):
    op: Literal["set_ends"]
    starts_moving: bool | None = None
    ends_moving: bool | None = None


class AddBlock(Message):
    op: Literal["add_block"]
    spec: BlockSpec


class EditBlock(Message):
    op: Literal["edit_block"]
    block: Id
    spec: BlockSpec


class RemoveBlock(Message):
    op: Literal["remove_block"]
    block: Id


class SetPost(Message):
    op: Literal["set_post"]
    spec: PostSpec | None


class EditGround(Message):
    op: Literal["edit_ground"]
    scale: float | None = None
    up: Literal["y", "z"] | None = None


class RemoveGround(Message):
    op: Literal["remove_ground"]


class EditLayer(Message):
    op: Literal["edit_layer"]
    layer: Id
    name: str | None = None
    weight: float | None = None
    mute: bool | None = None
    solo: bool | None = None


class RemoveLayer(Message):
    op: Literal["remove_layer"]
    layer: Id


class EditClip(Message):
    """`trim` is in seconds of the clip's recording. To trim its head in place, move `start` too."""

    op: Literal["edit_clip"]
    clip: Id
    start: Seconds | None = None
    trim: tuple[float, float] | None = None
    speed: float | None = None
    loops: float | None = None
    gain: float | None = None
    smoothing: float | None = None
    hold: bool | None = None
    stands: bool | None = None  # whether the animal stands where the clip starts until it is over


class RemoveClip(Message):
    """A layer goes with its last clip."""

    op: Literal["remove_clip"]
    clip: Id


Edit = Annotated[
    BendPath
    | EditPath
    | ForceGait
    | RemovePath
    | AddJump
    | EditJump
    | RemoveJump
    | AddAction
    | EditAction
    | RemoveAction
    | AddMark
    | EditMark
    | RemoveMark
    | AddLook
    | EditLook
    | RemoveLook
    | SetEnds
    | AddBlock
    | EditBlock
    | RemoveBlock
    | SetPost
    | EditGround
    | RemoveGround
    | EditLayer
    | RemoveLayer
    | EditClip
    | RemoveClip,
    Field(discriminator="op"),
]


class Done(Message):
    """Sent after the State that the request led to. `time` is where the change can be seen."""

    type: Literal["done"] = "done"
    id: int
    time: float | None = None
    added: int | None = None  # the id of what it added
    note: Words | None = None  # what else the user should know


class Problem(Message):
    type: Literal["problem"] = "problem"
    id: int | None
    text: Words


class BirdPose(Message):
    position: Vec3
    rotation: Quat
    lean: Quat  # of the string, about the arm's tip
    bends: list[float]  # the string's morph weights


class Frame(Message):
    """One pose. Rotations and shifts are flat, joint by joint, as in a Motion."""

    type: Literal["frame"] = "frame"
    time: float
    rotations: list[float]
    shifts: list[float]
    centre: Vec3  # the ground under the trunk, free of any gait: what a camera follows
    heading: float
    bird: BirdPose | None
    grip: Vec3 | None


class Change(Message):
    """An edit. A preview of one is shown in place of the page's last, until a Release."""

    type: Literal["change", "preview"]
    id: Index
    edit: Edit


class Release(Message):
    """End a drag: make the edit that was last previewed, or drop it."""

    type: Literal["release"]
    id: Index
    keep: bool


class Step(Message):
    type: Literal["undo", "redo"]
    id: Index


class PathStroke(Message):
    """With `gestures`, a W in its heights makes a jump. On a ground they also tell the storey.

    While a `live` one is open, a Look that has a `hand` shows the animal following it.
    """

    kind: Literal["path"]
    join: Join
    gestures: bool = False
    live: bool = False


class ActStroke(Message):
    """Acting with a tool from `start`, while the take plays at `rate`. A rehearsal is not kept."""

    kind: Literal["rehearse", "record"]
    tool: str
    leg: Leg | None
    joint: str | None
    start: Seconds
    rate: Annotated[float, Field(ge=0.05, le=4)]
    until: Seconds | None = None  # the clip is trimmed to end no later
    wraps: bool = False  # at `until` the take goes back to 0, and acting goes on up to `start`
    replaces: Id | None = None  # a clip that is silent meanwhile, and goes if this one is kept


class Begin(Message):
    """Open a stroke, which gathers wand samples until it ends or its page goes away."""

    type: Literal["begin"]
    stroke: Annotated[PathStroke | ActStroke, Field(discriminator="kind")]


class Wand(Message):
    """More of the open stroke. `jumps` are on its clock too."""

    type: Literal["wand"]
    samples: list[Sample]
    jumps: list[Seconds] = Field(default_factory=list)


class End(Message):
    type: Literal["end"]
    id: Index
    keep: bool


class Look(Message):
    """Ask for a Frame. `hand` is the time on the open stroke's clock."""

    type: Literal["look"]
    time: Seconds
    hand: Seconds | None = None
    grip: Index | None = None  # a joint whose place is wanted, as it is without that stroke
    laps: bool = False  # if the take has no path, the animal goes round the room instead


Request = Annotated[
    Change | Release | Step | Begin | Wand | End | Look | Attend, Field(discriminator="type")
]
