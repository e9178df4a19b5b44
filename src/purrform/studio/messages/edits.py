"""Changes to the take. A field that is left out stays as it is."""

from typing import Annotated, Literal

from pydantic import Field

from purrform.studio.messages.base import (
    BlockSpec,
    Gait,
    Id,
    Join,
    Message,
    Metres,
    PostSpec,
    Seconds,
    StyleSpec,
)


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
    """Force a gait on a whole path, or on a span of the take. Null leaves it to the speed."""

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
    op: Literal["edit_action"]
    action: Id
    name: str | None = None
    time: Seconds | None = None
    duration: float | None = None


class RemoveAction(Message):
    op: Literal["remove_action"]
    action: Id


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
    | AddBlock
    | EditBlock
    | RemoveBlock
    | SetPost
    | EditLayer
    | RemoveLayer
    | EditClip
    | RemoveClip,
    Field(discriminator="op"),
]
