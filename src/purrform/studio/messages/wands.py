"""Readings of wands on their way to a page, and what the page says back to them."""

from typing import Annotated, Literal

from pydantic import Field

from purrform.studio.messages.base import Message, Quat, Vec3

WandKind = Literal["phone", "headset", "gamepad", "tracker"]
Words = Annotated[str, Field(max_length=1000)]


class Reading(Message):
    """A wand at one instant, in the room's axes: metres, +Y up and -Z ahead. It points along -Z.

    `stamp` is in ms, from when the device measured it. The buttons are as held. `pad` is a touch
    pad's or a stick's place, from -1 to 1, right and up; it is null when let go.
    """

    stamp: float
    position: Vec3 | None
    orientation: Quat | None
    act: bool
    camera: bool
    menu: bool
    jump: bool = False
    pad: tuple[float, float] | None = None


class Relayed(Message):
    """News of one wand. Its stamps are on its own clock. `command` comes after the readings."""

    type: Literal["relayed"] = "relayed"
    id: str
    name: str
    kind: WandKind
    link: Literal["live", "lost", "closed"]
    readings: list[Reading]
    command: str | None


class WandCommand(Message):
    """An entry of the radial menu, clockwise from the top. `icon` is a path on a grid of 24."""

    id: Words
    label: Words
    icon: Words
    on: bool
    enabled: bool


class WandStatus(Message):
    """What a wand would do now. `tool` and `act` are words to show: its name, and its button's."""

    tool: Words
    act: Words
    drawing: bool
    recording: bool
    playing: bool
    gears: Annotated[list[Words], Field(max_length=3)]  # the gaits that a pad's rings are named for
    commands: Annotated[list[WandCommand], Field(max_length=32)]


class Attend(Message):
    """A page's status. One that `claims` the wands, as when it gets the focus, is sent them."""

    type: Literal["attend"]
    claims: bool
    status: WandStatus
