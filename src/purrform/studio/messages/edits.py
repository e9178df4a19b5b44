"""Changes to the take. A field that is left out stays as it is."""

from typing import Annotated, Literal

from pydantic import Field

from purrform.studio.messages.base import (
    BlockSpec,
    Gait,
    Index,
    Join,
    Message,
    Metres,
    PostSpec,
    Seconds,
    StyleSpec,
)


class BendPath(Message):
    """Pull one of a path's points to a place. The path keeps its speed."""

    op: Literal["bend_path"]
    path: Index
    point: Index
    x: Metres
    z: Metres


class EditPath(Message):
    op: Literal["edit_path"]
    path: Index
    speed: float | None = None
    style: StyleSpec | None = None
    join: Join | None = None


class ForceGait(Message):
    """Force a gait on a whole path, or on a span of the take. Null leaves it to the speed."""

    op: Literal["force_gait"]
    path: Index
    gait: Gait | None
    span: tuple[Seconds, Seconds] | None = None


class RemovePath(Message):
    op: Literal["remove_path"]
    path: Index


class AddJump(Message):
    op: Literal["add_jump"]
    time: Seconds


class EditJump(Message):
    op: Literal["edit_jump"]
    path: Index
    jump: Index
    height: float | None = None
    time: Seconds | None = None


class RemoveJump(Message):
    op: Literal["remove_jump"]
    path: Index
    jump: Index


class AddAction(Message):
    op: Literal["add_action"]
    name: str
    time: Seconds


class EditAction(Message):
    op: Literal["edit_action"]
    action: Index
    name: str | None = None
    time: Seconds | None = None
    duration: float | None = None


class RemoveAction(Message):
    op: Literal["remove_action"]
    action: Index


class AddBlock(Message):
    op: Literal["add_block"]
    spec: BlockSpec


class EditBlock(Message):
    op: Literal["edit_block"]
    block: Index
    spec: BlockSpec


class RemoveBlock(Message):
    op: Literal["remove_block"]
    block: Index


class SetPost(Message):
    op: Literal["set_post"]
    spec: PostSpec | None


class EditLayer(Message):
    op: Literal["edit_layer"]
    layer: Index
    name: str | None = None
    weight: float | None = None
    mute: bool | None = None
    solo: bool | None = None


class RemoveLayer(Message):
    op: Literal["remove_layer"]
    layer: Index


class EditClip(Message):
    """`trim` is in seconds of the clip's recording. To trim its head in place, move `start` too."""

    op: Literal["edit_clip"]
    layer: Index
    clip: Index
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
    layer: Index
    clip: Index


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
