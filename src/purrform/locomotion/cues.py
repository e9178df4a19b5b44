"""Actions such as sitting down, as the planner sees them: asked for, and then timed."""

from dataclasses import dataclass

ACTION_NAMES = ("sit", "lie", "sleep", "stretch", "pant")
ON_THE_MOVE = ("pant",)  # these need no stand, and play over whatever else the animal does


@dataclass(frozen=True)
class Cue:
    """An action that the user asked for, starting as the wand passes `time`, then `wait` later."""

    name: str
    time: float
    wait: float
    duration: float


@dataclass(frozen=True)
class Bout:
    """An action as it is played, in beats. One that starts as another ends follows on from it."""

    name: str
    start: float
    end: float
