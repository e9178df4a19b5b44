"""The flight of a jump: how long it lasts, how far it goes and how the body tilts."""

import math
from dataclasses import dataclass
from functools import cached_property

RISES = (0.62, 3.2)  # least and most that a jump on the level lifts the trunk
SPEEDS = (0.35, 2.8)  # over the ground
RUN_OUT = 0.7  # beats before and after a flight that share its speed and direction
TWIST = 0.7  # most radians that the line may turn under a jump
ROOM = 1.6  # least distance between two flights


@dataclass(frozen=True)
class JumpArc:
    """A ballistic flight between two distances along a line."""

    start: float
    end: float
    duration: float
    climb: float  # upward speed on leaving
    tilts: tuple[float, float]  # radians nose up on leaving, and nose down on landing

    @property
    def speed(self) -> float:
        return (self.end - self.start) / self.duration

    @cached_property
    def zone(self) -> tuple[float, float]:
        """The distances between which speed and direction are fixed."""
        return self.start - RUN_OUT * self.speed, self.end + RUN_OUT * self.speed

    def moved(self, by: float) -> "JumpArc":
        return JumpArc(self.start + by, self.end + by, self.duration, self.climb, self.tilts)


def launch(start: float, speed: float, apex: float, drop: float) -> JumpArc:
    """The leap whose trunk tops out `apex` above its standing height, and lands `drop` lower.

    A tilted trunk leaves and lands higher than it stands, and the tilt follows the flight's
    angle, so the two are settled together.
    """
    up = down = 0.0
    for _ in range(4):
        climb = math.sqrt(2 * max(apex - 0.5 * math.sin(up), 0.06))
        sink = math.sqrt(2 * max(apex + drop - 0.5 * math.sin(down), 0.06))
        up = min(0.62 * math.atan2(climb, max(speed, 0.8)), 0.75)
        down = min(0.62 * math.atan2(sink, max(speed, 0.8)), 0.75)
        up *= min(1.0, climb / sink) ** 2  # a drop is dived into, not reared for
    return JumpArc(start, start + speed * (climb + sink), climb + sink, climb, (up, down))
