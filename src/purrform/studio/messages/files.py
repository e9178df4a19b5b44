"""Opening, saving, exporting and the survey. Requests go to routes under /api.

A page names a file only by a `key` from the Library, or by a take's name. Never by a path.
"""

from typing import Annotated, Literal

from pydantic import Field

from purrform.studio.messages.base import Index, Message, Remedy, Seconds, Words

Text = Annotated[str, Field(max_length=1000)]

_Name = Annotated[str, Field(max_length=60)]


class Card(Message):
    """Something that can be opened."""

    key: str
    name: str
    about: str | None = None
    when: float | None = None  # seconds since 1970
    duration: float | None = None


class Library(Message):
    folder: str
    takes: list[Card]  # newest first
    samples: list[Card]
    unsaved: list[Card]  # autosaves that no running studio holds


class FileStatus(Message):
    """The open take. `serial` changes when another takes its place."""

    type: Literal["file"] = "file"
    serial: int
    name: str | None
    place: str | None  # of the file that Save writes
    folder: str  # where a newly named take goes
    unsaved: bool
    offer: Card | None  # unsaved work from an earlier run
    unreadable: str | None  # news of autosaves from earlier runs that cannot be offered
    trouble: str | None  # why autosave is failing


class OpenOrder(Message):
    """`discard` allows unsaved changes to be lost."""

    source: Literal["new", "take", "sample", "unsaved"]
    key: Text = ""
    discard: bool = False


class SaveOrder(Message):
    """With no name, the take goes back to its own file."""

    serial: Index
    name: Text | None = None
    overwrite: bool = False


class OfferAnswer(Message):
    key: Text
    answer: Literal["discard", "later"]


class CurveOrder(Message):
    """How to read a curve that is uploaded."""

    scale: float | None = None
    up: Literal["y", "z"] | None = None
    speed: float = 1.0


class Refusal(Message):
    """Why a route did nothing. A `question` can be answered, and the request made again."""

    text: Words
    remedies: list[Remedy] = Field(default_factory=list)
    question: Literal["unsaved", "unnamed", "exists", "changed", "edited"] | None = None


class ExportOrder(Message):
    """The page makes up a `ticket`, by which it knows the export for its own."""

    ticket: Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]
    format: Literal["glb", "fbx", "bvh", "mp4", "webm", "gif", "png", "purr", "clips", "loop"]
    fps: float | None = None
    size: tuple[int, int] | None = None
    in_place: bool = False  # for clips and a loop, each of which comes as a zip
    span: tuple[Seconds, Seconds] | None = None  # to export or to loop; by default, the whole take
    only: list[str] | None = None  # of the clips; by default, all
    footfalls: bool = False  # beside a GLB or an FBX, which then comes as a zip
    model: Literal["glb", "fbx", "html"] = "glb"  # of the clips or the loop; only clips make a page

    @property
    def is_for_games(self) -> bool:
        return self.format in ("clips", "loop")

    @property
    def is_page(self) -> bool:
        return self.format == "clips" and self.model == "html"

    @property
    def is_zipped(self) -> bool:
        if self.is_for_games:
            return not self.is_page
        return self.format in ("glb", "fbx") and self.footfalls

    @property
    def suffix(self) -> str:
        """Of the file that is downloaded."""
        return ".zip" if self.is_zipped else ".html" if self.is_page else f".{self.format}"


class ExportStatus(Message):
    """The latest export. There is one at a time."""

    type: Literal["export"] = "export"
    ticket: str
    file: str
    phase: Literal["working", "done", "failed", "cancelled"] = "working"
    progress: float | None = None  # from 0 to 1, once it has got going
    left: float | None = None  # seconds
    notes: list[Words] = Field(default_factory=list)  # or why it failed
    remedies: list[Remedy] = Field(default_factory=list)


class SurveyItem(Message):
    """A pair has no text. `options` label the values from `low` upward."""

    key: str
    text: str
    low: int
    options: list[str]


class SurveyForm(Message):
    """`tasks` are the lessons in order, then the whole. Only that last one has `likert`.

    `folder` is where answers are kept, and `code` is one that nobody has used there.
    """

    tasks: list[str]
    ratings: list[SurveyItem]
    pairs: list[SurveyItem]
    likert: list[SurveyItem]
    folder: str
    code: str


class SurveyAnswer(Message):
    task: _Name
    key: _Name
    value: int


class SurveyOrder(Message):
    """Only "keep" uses `answers`, which join those already given."""

    action: Literal["look", "keep", "erase"]
    participant: _Name
    answers: list[SurveyAnswer]


class SurveyRecord(Message):
    """A participant's answers, by task and key. Null if nobody has used the name."""

    given: dict[str, dict[str, int]] | None


class GroundChoice(Message):
    """The reply to an uploaded ground. If there are `models`, none was used: choose one."""

    models: list[str] = Field(default_factory=list)
    note: Words | None = None
