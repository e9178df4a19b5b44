"""The ballistic arc of a jump: how long it lasts, how far it goes and how the body tilts."""

import math
from dataclasses import dataclass
from functools import cached_property

from purrform.species.schema import Jumping

_LEAST_RISE = 0.62  # hip heights that a jump on the level lifts the trunk
_HIGHEST_EDGE = 4.3  # hip heights
_SCRAMBLE = 1.35  # the highest edge that a species gets onto, over its jump's rise
LEDGE = 2.6  # hip heights: the narrowest top that is landed on and jumped from again
RUN_OUT = 0.7  # time units before and after a flight that share its speed and direction
_LEAST_ARC = 0.06  # hip heights that the trunk rises, and falls, in any flight
_TILT_SHARE, _MOST_TILT = 0.62, 0.75  # of the flight's angle, and radians
_TILT_SPEED = 0.8  # a slower flight tilts as one at this speed does


@dataclass(frozen=True)
class JumpArc:
    """A ballistic flight between two distances along a line."""

    start: float
    end: float
    duration: float
    climb: float  # upward speed on leaving
    tilts: tuple[float, float]  # radians nose up on leaving, and nose down on landing
    edge: float | None = None  # the distance of what it clears, if the ground demands it
    directness: float = 1.0  # the length of the flight, over that of the line which it replaces
    lowered: float = 0.0  # from the rise that was asked for, to pass under something

    @property
    def speed(self) -> float:
        return self.directness * (self.end - self.start) / self.duration

    @property
    def middle(self) -> float:
        """The distance that parts what comes before the jump from what comes after it."""
        return (self.start + self.end) / 2 if self.edge is None else self.edge

    @cached_property
    def zone(self) -> tuple[float, float]:
        """The distances between which speed and direction are fixed."""
        return self.start - RUN_OUT * self.speed, self.end + RUN_OUT * self.speed


def rises(ability: Jumping) -> tuple[float, float]:
    """The least and most hip heights by which a jump on the level lifts the trunk."""
    return min(_LEAST_RISE, ability.rise), ability.rise


def highest_edge(ability: Jumping) -> float:
    """In hip heights. An animal that never jumps gets no higher than it can step."""
    return max(min(_HIGHEST_EDGE, _SCRAMBLE * ability.rise), ability.step)


def launch(start: float, speed: float, apex: float, drop: float) -> JumpArc:
    """The arc whose trunk tops out `apex` above its standing height, and lands `drop` lower.

    A tilted trunk leaves and lands higher than it stands, and the tilt follows the flight's
    angle, so the two are settled together.
    """
    up = down = 0.0
    for _ in range(4):
        climb = math.sqrt(2 * max(apex - 0.5 * math.sin(up), _LEAST_ARC))
        sink = math.sqrt(2 * max(apex + drop - 0.5 * math.sin(down), _LEAST_ARC))
        up = min(_TILT_SHARE * math.atan2(climb, max(speed, _TILT_SPEED)), _MOST_TILT)
        down = min(_TILT_SHARE * math.atan2(sink, max(speed, _TILT_SPEED)), _MOST_TILT)
        up *= min(1.0, climb / sink) ** 2  # the animal dives off a ledge without rearing
    return JumpArc(start, start + speed * (climb + sink), climb + sink, climb, (up, down))
