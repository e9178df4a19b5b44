"""How an action is written: as phrases of keyframes, on a `PoseTimeline`.

Each line of keyframes reads: from this time to that, move these channels of a `Posture` to these
values, or accent them by these amounts and back. Times are time units, lengths are hip heights and
angles are radians. Any other channel is a weight from 0 to 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from purrform.actions.lying import rise
from purrform.actions.pose_timeline import Level, PoseTimeline
from purrform.actions.sitting import stand_up
from purrform.species.schema import Actions

Phrase = Callable[[PoseTimeline], float]  # it keys some moves, and returns their natural length
Group = Literal["rest", "feed", "express", "fight", "own"]

_PROMPT = 0.5  # time units


class Trip(NamedTuple):
    """The time units of an action that leaps away and comes back. A game's clip stays away."""

    whole: float  # in which it goes furthest
    out: float  # after which it stands there


@dataclass(frozen=True)
class Choreography:
    """One way of doing an action."""

    enter: Callable[[PoseTimeline, Level, float], float]  # from some level, with some time to fill
    leave: Phrase  # as far as `level`, where the next action takes over
    level: Level
    hint: Callable[[PoseTimeline, float], None]  # if time is short: accents of a depth, from 0 to 1
    slowest: float = 1.3  # times their natural length that its phrases take when there is no hurry
    hold: Phrase | None = None  # repeated between those two. It ends in the posture it began in.
    usual: float | None = None  # time units that show it well
    handover: float = 2.5  # time units in which it takes the body over from the stand
    steps_aside: bool = True  # to find room. If not, it fits itself to the room that it has.
    trip: Trip | None = None


@dataclass(frozen=True)
class ActionKind:
    """An action that a take can ask of any animal."""

    group: Group
    colour: str  # of its band, on the timeline and in footfall diagrams
    way: Callable[[Actions], Choreography | None]  # a species' way, or None if it never does it
    clip: str | None = None  # its name among a game's clips, if that is not its own


def stay(timeline: PoseTimeline) -> float:
    """The way out of an action that is already at its level."""
    return 0.0


def get_up(s: PoseTimeline, level: Level) -> float:
    """Key the way up, and leave the phrase's clock where it was."""
    if level == "standing":
        return 0.0
    origin = s.origin
    length = rise(s) if level == "lying" else stand_up(s, level)
    s.origin = origin
    return length


def from_standing(phrase: Phrase) -> Callable[[PoseTimeline, Level, float], float]:
    """A way into an action, which first stands up if need be."""

    def enter(s: PoseTimeline, level: Level, time: float) -> float:
        rising = get_up(s, level)
        s.wait(rising)
        return rising + phrase(s)

    return enter


def dip(s: PoseTimeline, depth: float) -> None:
    """The hint at an action that has none of its own."""
    s.accent(0.0, 1.0, hind=-0.1 * depth, front=-0.15 * depth, neck=(0, 0.4 * depth))


def one_shot(phrase: Phrase, length: float) -> Choreography:
    """A phrase of some natural length that starts and ends in the stand, and plays once."""
    return Choreography(
        from_standing(phrase), stay, "standing", dip, slowest=1.0, usual=length, handover=_PROMPT
    )
