"""A seeded random take: stretches of each gait, with turns, pauses and jumps.

It is made in hip heights and time units, so it suits an animal of any size. Every draw comes from
`Random.random`, the one sequence that Python keeps the same in all its versions.
"""

import math
import random
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from purrform.body.species import species_of
from purrform.layers.clips import Place
from purrform.locomotion.style import Style
from purrform.rig.model import Rig
from purrform.species.schema import MOODS, Species
from purrform.take.document import Take
from purrform.take.paths import Action, Jump
from purrform.wand.recording import Recording

Item = TypeVar("Item")

_STEP = 0.25  # time units between samples
# In g, and in radians per time unit.
# All are well inside the planner's limits, so it keeps the timing.
_PUSH, _BRAKE, _CORNERING, _TURNING = 0.22, 0.28, 0.3, 0.3
_RANGE = 45.0  # hip heights from the start, beyond which it tends to turn back
_ABOUT_TURN = 2.0  # radians, beyond which either way round will do
_ENDING = 10.5  # time units that a take stands at its start and its end together
_SITTING = 5.0  # time units to settle before a sit and to set off after it


def wander(rig: Rig, seed: int, seconds: float) -> Take:
    """A take that has come to a stand by `seconds`, and lasts at least that long."""
    size, time_scale = rig.hip_height, rig.time_scale
    roamer = _Roamer(seed, seconds / time_scale - _ENDING)
    style = Style(*(roamer.between(-0.3, 0.3) for _ in range(4)))
    roamer.roam(species_of(rig))
    roamer.stop(until=seconds / time_scale)
    x, z = size * np.array(roamer.places).T
    curve = Recording(np.arange(len(x)) * _STEP * time_scale, np.c_[x, np.zeros(len(x)), z])
    jumps = [Jump(at * time_scale, height * size) for at, height in roamer.jumps]
    rest = "sit" if species_of(rig).actions.sits else "lie"
    sits = tuple(
        Action(rest, Place(0, at * time_scale), lasts * time_scale) for at, lasts in roamer.sits
    )
    return Take(rig, actions=sits).with_path(curve, jumps=jumps, find_jumps=False, style=style)


def _speeds(species: Species) -> dict[str, tuple[float, float]]:
    """For each gait that the animal picks by speed, a range of speeds at which it does."""
    slowest, *others = species.ladder
    speeds, low = {}, (slowest.name, min(0.25, 0.5 * slowest.fastest))
    for gait in others:
        down, up = gait.band or (0.0, 0.0)
        speeds[low[0]] = low[1], max(low[1], 0.95 * down)
        low = gait.name, 1.08 * up
    return {**speeds, low[0]: (low[1], min(low[1] + 0.8, 0.95 * species.ladder[-1].fastest))}


class _Roamer:
    """A point that is steered bout by bout, and eases into each speed and turn."""

    def __init__(self, seed: int, duration: float) -> None:
        self._random = random.Random(seed)
        self._end = duration
        self._heading = self._outset = self.between(-math.pi, math.pi)
        self._speed = self._turning = self._bend = 0.0
        self.places = [(0.0, 0.0)]
        self.jumps: list[tuple[float, float]] = []  # when, and how high
        self.sits: list[tuple[float, float]] = []  # when, and how long

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self._random.random()

    def roam(self, species: Species) -> None:
        speeds, slowest = _speeds(species), species.ladder[0].name
        run_ups = [
            speeds.get(species.gait_like(mood).name, speeds[slowest])[0] for mood in MOODS[1:]
        ]
        self._locomotion(self.between(*speeds[slowest]), self.between(3, 10))
        jumps = ["jump"] if species.jump.rise else []
        for bout in self._shuffled([*speeds, slowest, "pause", *jumps]):
            if self._left <= 0:
                return
            if bout == "pause":
                self._pause()
            elif bout == "jump":
                self._jump(self.between(*run_ups), species.jump.rise)
            else:
                self._locomotion(self.between(*speeds[bout]), self.between(10, 26))

    def stop(self, until: float) -> None:
        while self._speed or self._now < until:
            self._step(0.0, 0.0)

    @property
    def _now(self) -> float:
        return (len(self.places) - 1) * _STEP

    @property
    def _left(self) -> float:
        """Time units until it must start braking."""
        return self._end - self._now - self._speed / _BRAKE - 2 * bool(self._speed)

    def _shuffled(self, items: Sequence[Item]) -> Iterator[Item]:
        """Shuffled round after round, so that even a short outing has some of everything."""
        last = None
        while True:
            for item in sorted(items, key=lambda _: self._random.random()):
                if item != last:
                    yield (last := item)

    def _locomotion(self, speed: float, duration: float) -> None:
        """Reach a speed and keep it up, through bends and straights."""
        end = self._now + abs(speed - self._speed) / _PUSH + duration
        while self._now < end and self._left > 0:
            aim, until = self._aim(), min(end, self._now + self.between(7, 18))
            self._bend, keenness = aim - self._heading, self.between(0.1, 0.35)
            while self._now < until and self._left > 0:
                self._step(speed, keenness * (aim - self._heading))

    def _aim(self) -> float:
        x, z = self.places[-1]
        if math.hypot(x, z) > _RANGE * self.between(0.6, 1.4):
            homeward = math.remainder(math.atan2(-x, -z) - self._heading, math.tau)
            is_winding = homeward * (self._heading - self._outset) > 0
            if is_winding and abs(homeward) > _ABOUT_TURN and math.hypot(x, z) < 1.5 * _RANGE:
                homeward -= math.copysign(math.tau, homeward)  # a figure of eight, not a circle
            return self._heading + homeward + self.between(-0.6, 0.6)
        # Bends mostly alternate, or else chance would send some outings round and round.
        side = math.copysign(1, self.between(-0.8, 0.2) * (self._bend or self.between(-1, 1)))
        return self._heading + side * 2.6 * self.between(0.1, 1) * self.between(0.2, 1)

    def _pause(self) -> None:
        self.stop(until=self._now)
        is_sitting, duration = self.between(0, 1) < 0.3, self.between(6, 14)
        if is_sitting and self._left > duration + 24:
            # The planner holds the wand for a sit, so its time comes off the end of the curve.
            self.sits.append((self._now, duration + 14))
            self._end -= duration + 14 + _SITTING
            duration = 2.0
        self.stop(until=min(self._now + duration, self._end))

    def _jump(self, speed: float, highest: float) -> None:
        """A straight run-up, the flight, and a straight landing."""
        run_up, landing = abs(speed - self._speed) / _PUSH + 6, 7.0
        height = min(self.between(0.65, 1.4), 0.99 * highest)
        if self._now + run_up + landing + speed / _BRAKE + 2 < self._end:
            self.jumps.append((self._now + run_up, height))
            for _ in range(round((run_up + landing) / _STEP)):
                self._step(speed, 0.0)

    def _step(self, speed: float, turning: float) -> None:
        self._speed += _STEP * min(max(0.8 * (speed - self._speed), -_BRAKE), _PUSH)
        if not speed and self._speed < 0.03:
            self._speed = 0.0
        # Slow, it turns no tighter than its own length; fast, no harder than its paws grip.
        most = min(_TURNING, self._speed / 1.6, _CORNERING / max(self._speed, 0.1))
        self._turning += _STEP * 0.8 * (min(max(turning, -most), most) - self._turning)
        self._heading += _STEP * self._turning
        (x, z), ahead = self.places[-1], _STEP * self._speed
        self.places.append(
            (x + ahead * math.sin(self._heading), z + ahead * math.cos(self._heading))
        )
