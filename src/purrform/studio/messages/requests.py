"""What a page sends over its socket. A request with an `id` is answered by Done or Problem."""

from typing import Annotated, Literal

from pydantic import Field

from purrform.studio.messages.base import Id, Index, Join, Leg, Message, Metres, Seconds
from purrform.studio.messages.edits import Edit
from purrform.studio.messages.wands import Attend

MAX_BYTES = 1_000_000
Angle = Annotated[float, Field(ge=-7, le=7)]
# Seconds on the stroke's own clock, a position, and a turn as a rotation vector.
Sample = tuple[Seconds, Metres, Metres, Metres, Angle, Angle, Angle]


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
    """With `gestures`, heights are kept, and a W in them makes a jump.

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


Request = Annotated[
    Change | Release | Step | Begin | Wand | End | Look | Attend, Field(discriminator="type")
]
