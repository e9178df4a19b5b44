"""What an action that needs a stand has to provide."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from purrform.locomotion.actions.score import Score

Level = Literal["standing", "sitting", "lying"]


@dataclass(frozen=True)
class Action:
    """Each function writes one phrase, and returns its natural length in beats."""

    enter: Callable[[Score, Level, float], float]  # from some level, with some beats to fill
    leave: Callable[[Score], float]  # as far as `level`, where the next action takes over
    level: Level
    # All that there is time for in a moment: accents on a stand, of a depth from 0 to 1, from
    # beat 0 to beat 1.
    hint: Callable[[Score, float], None]
    slowest: float = 1.3  # times their natural length that its phrases take when there is no hurry


def stay(score: Score) -> float:
    """The way out of an action that is already at its level."""
    return 0.0
