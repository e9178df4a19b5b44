"""The Sprites view. Requests go to routes under /api/sprites; its status comes over the socket."""

from typing import Annotated, Literal

from pydantic import Field

from purrform.studio.messages.base import Message, Remedy, Words

Source = Literal["animal", "cowgirl", "vampire", "own"]


class SpriteOptions(Message):
    """What the user has not chosen is None, and follows the character."""

    source: Source
    drawings: str | None = None  # the key of a set of the user's own; the newest if None
    cues: bool | None
    cell: Annotated[int, Field(ge=16, le=2040)] | None  # pixels a side
    pixel_art: bool
    directions: Literal[1, 4, 8]  # this and `frames` are for the animal's download
    frames: Annotated[int, Field(ge=4, le=32)] | None  # in each full cycle


class GameSheetOrder(Message):
    """A download of the animal in some game clips or, if none is named, in its usual cycles."""

    clips: Annotated[list[str], Field(max_length=1000)]
    pitch: Annotated[float, Field(ge=0, le=90)]  # degrees that the camera looks down
    directions: Literal[1, 4, 8]
    cell: Annotated[int, Field(ge=16, le=2040)]
    fps: Annotated[float, Field(ge=1, le=60)] | None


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
    notes: list[Words]
    remedies: list[Remedy]


class SpritesView(Message):
    options: SpriteOptions
    animal: str
    clips: list[str]  # the animal's game clips
    sets: list[tuple[str, str]]  # the keys and names of the user's own drawings, oldest first
    character: str  # the key of the one on show, by which its poses are replaced
    replaced: list[int]  # the hours that hold a dropped drawing
    poses: Poses | None
    trouble: Words | None  # why there are none


class SentFiles(Message):
    """The names and sizes of the files that follow one another in a request's body."""

    files: Annotated[list[tuple[str, Annotated[int, Field(ge=0)]]], Field(min_length=1)]


class RaceOrder(Message):
    day: str | None = None
    date_order: str | None = None
    timezones: list[str | None] = Field(default_factory=list)  # one for each competitor


class RaceNote(Message):
    text: Words
    competitor: int | None  # whose file it is about
    remedies: list[Remedy]


class RaceOutcome(Message):
    standings: list[tuple[str, int]] = Field(default_factory=list)  # names and steps, winner first
    days: list[str | None] = Field(default_factory=list)  # that each raced, if its file has dates
    synthetic: bool = False
    notes: list[RaceNote] = Field(default_factory=list)
    trouble: RaceNote | None = None  # why there is no race
