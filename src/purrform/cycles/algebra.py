"""Poses are the integers mod 12, and each cycle is a coset: a start and a step."""

import math
from dataclasses import dataclass

from purrform.arguments import checked
from purrform.errors import PurrformError, require_known

POSES = 12


@checked
@dataclass(frozen=True)
class Cycle:
    """The poses that are reached from `start` by adding `step`, mod 12."""

    start: int
    step: int

    def __post_init__(self) -> None:
        for name, value in (("start", self.start), ("step", self.step)):
            if not (isinstance(value, int) and 0 <= value < POSES):
                raise PurrformError(
                    f"A cycle's {name} must be a whole number from 0 to 11, not {value!r}."
                )

    @property
    def poses(self) -> tuple[int, ...]:
        """In the order that they play."""
        count = POSES // math.gcd(self.step, POSES)
        return tuple((self.start + n * self.step) % POSES for n in range(count))

    def __contains__(self, pose: object) -> bool:
        return pose in self.poses


CYCLES = {"walk": Cycle(0, 3), "run": Cycle(1, 2), "tired": Cycle(2, 6), "sleep": Cycle(4, 6)}
SHARED = tuple(pose for pose in CYCLES["walk"].poses if pose in CYCLES["run"])


@checked
@dataclass(frozen=True)
class Player:
    """A character's whole state: the pose on show, and the step to the next."""

    pose: int = 0
    step: int = 3

    def __post_init__(self) -> None:
        if not any(self._is_in(cycle) for cycle in CYCLES.values()):
            raise PurrformError(
                f"No cycle has pose {self.pose!r} and a step of {self.step!r}. "
                f"Begin with Player.of(name), for one of {', '.join(CYCLES)}."
            )

    @staticmethod
    @checked
    def of(activity: str) -> "Player":
        """At the start of walk, run, tired or sleep."""
        require_known("activity", activity, CYCLES)
        return Player(CYCLES[activity].start, CYCLES[activity].step)

    @property
    def activity(self) -> str:
        return next(name for name, cycle in CYCLES.items() if self._is_in(cycle))

    @checked
    def advance(self, activity: str | None = None) -> "Player":
        """The next pose, on the way to an activity.

        Between walking and running it carries on to a shared pose, and changes its step there.
        Tired and sleep share no pose with anything, so they are cut to and from at once.
        """
        step = self.step
        if activity is not None:
            start, wanted = Player.of(activity), CYCLES[activity]
            if self.pose in wanted:
                step = wanted.step
            elif not any(pose in wanted for pose in CYCLES[self.activity].poses):
                return start
        return Player((self.pose + step) % POSES, step)

    def _is_in(self, cycle: Cycle) -> bool:
        return isinstance(self.pose, int) and self.step == cycle.step and self.pose in cycle
