"""The Sprites view. Requests go to routes under /api/sprites; its status comes over the socket."""

from typing import Annotated, Literal

from pydantic import Field

from purrform.studio.messages.base import Message

Source = Literal["animal", "cowgirl", "vampire", "own"]


class SpriteOptions(Message):
    source: Source
    cues: bool
    cell: Annotated[int, Field(ge=16, le=512)] | None  # pixels a side; the source's own if None
    pixel_art: bool
    directions: Literal[1, 4, 8]  # this and `frames` are for the animal's download
    frames: Annotated[int, Field(ge=4, le=32)] | None  # in each full cycle


class SpritesStatus(Message):
    """`revision` changes whenever the poses or the options do."""

    type: Literal["sprites"] = "sprites"
    revision: int
    progress: float | None  # from 0 to 1, while the animal is being drawn


class Seat(Message):
    """The left, top, width and height of a cell, in radii of the dial, about its plate."""

    box: tuple[float, float, float, float]
    is_dark: bool


class Poses(Message):
    images: list[str]  # data URLs
    cell: tuple[int, int]
    pixel_art: bool
    seconds: dict[str, float]  # that each pose of a cycle is shown
    hours: list[Seat]
    middle: Seat
    shadow: tuple[float, float, float]
    notes: list[str]


class SpritesView(Message):
    options: SpriteOptions
    animal: str
    own: str | None  # the name of the user's drawings, if there are any
    replaced: dict[str, list[int]]  # the hours that hold a dropped drawing, for each source
    poses: Poses | None
    trouble: str | None  # why there are none


class SentFiles(Message):
    """The names and sizes of the files that follow one another in a request's body."""

    files: Annotated[list[tuple[str, Annotated[int, Field(ge=0)]]], Field(min_length=1)]


class RaceOutcome(Message):
    standings: list[tuple[str, int]]  # names and steps, the winner first
    synthetic: bool
    notes: list[str]
