"""Which of the lessons' goals the take now meets. A page keeps its own record of those ticked."""

from typing import Literal

from purrform.studio.messages.base import Message, Vec3

GoalName = Literal[
    "walk", "trot", "gallop", "jump", "tail", "head", "mood", "near", "hit", "rear", "swipe"
]


class Goal(Message):
    name: GoalName
    met: bool
    span: tuple[float, float] | None  # seconds of the take in which to act it
    spot: Vec3 | None  # where on the ground a path should end


class Goals(Message):
    """A goal that this animal cannot reach, such as a wag with no tail, is left out."""

    type: Literal["goals"] = "goals"
    revision: int  # of the take that was judged
    goals: list[Goal]
