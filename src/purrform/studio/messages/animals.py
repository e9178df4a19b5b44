"""Changing the take's animal, by routes under /api/animal. Each change undoes as one."""

from typing import Annotated, Literal

from pydantic import Field

from purrform.studio.messages.base import Index, Leg, Message, Vec3, Words


class UseCat(Message):
    op: Literal["cat"]


class SetHeight(Message):
    """Of the hips. Null goes back to the size that was guessed."""

    op: Literal["height"]
    height: float | None


class SetPreset(Message):
    """Null goes back to the species that was guessed."""

    op: Literal["preset"]
    preset: str | None


class PinPart(Message):
    """Say which part a joint is on, or with null that there is no such part."""

    op: Literal["pin"]
    animal: str  # the key of the Animal whose joint it is
    part: Leg | Literal["head", "tail"]
    joint: Index | None


class FindAgain(Message):
    """Facing the other way, or else afresh, with no corrections."""

    op: Literal["turn", "forget"]


class MoveJoints(Message):
    """Put some of the fitted joints elsewhere, and bind the skin to them again."""

    op: Literal["joints"]
    mesh: str  # as FittedJoints gives it
    positions: dict[str, Vec3]  # by name, in the space of FittedJoints


class ResetJoints(Message):
    """Put every joint back where it was fitted."""

    op: Literal["reset"]


class AnimalOrder(Message):
    """With `resize`, the room, the paths and their timing keep in proportion to the animal.

    `discard` allows edits to the animal's map, or joints that were moved, to be lost.
    """

    resize: bool
    discard: bool = False
    change: Annotated[
        UseCat | SetHeight | SetPreset | PinPart | FindAgain | MoveJoints | ResetJoints,
        Field(discriminator="op"),
    ]


class Rigging(Message):
    """How far the rigging of a bare mesh has got."""

    type: Literal["rigging"] = "rigging"
    step: str  # in a few words
    share: float  # from 0 to 1


class Recast(Message):
    """What else had to change in the take. If there are `models`, none was used: choose one."""

    key: str | None = None  # of the Animal that it led to
    notes: list[Words] = Field(default_factory=list)
    models: list[str] = Field(default_factory=list)
