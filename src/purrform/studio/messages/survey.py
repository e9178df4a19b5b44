"""The opt-in survey. The page says who is answering; the server keeps no participant."""

from typing import Annotated, Literal

from pydantic import Field

from purrform.studio.messages.base import Message

_Name = Annotated[str, Field(max_length=60)]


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
