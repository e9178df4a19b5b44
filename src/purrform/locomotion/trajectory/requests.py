"""What the user asked for along a course, by the wand's time: styles, gaits and actions."""

from dataclasses import dataclass

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.runtime.channels import Channel, Channels

ON_THE_MOVE = ("pant",)  # these need no stand, and play over whatever else the animal does
PAUSING = "pause"  # it is placed and queued as an action is, but the animal only stands
_STALKING = 0.8  # the loss of bounce at which a crouch is wholly a stalk


class Stops(Channels):
    """Reasons to stand, one a row: an action, a pause, or a stay for what is acted there."""

    time: Channel  # the wand's, at the place
    anchored: Channel  # 1 if `wait` counts from arriving there, 0 if from the wand's passing
    wait: Channel
    duration: Channel
    kind: Channel  # `STAY`, `PAUSE_KIND` or `ACTION`, from `stops`
    number: Channel  # among the take's actions; -1 for a stay
    node: Channel  # at which the animal stands, once that has been chosen


@dataclass(frozen=True)
class TimedAction:
    """An action as it is played. One that starts as another ends follows on from it."""

    name: str
    start: float
    end: float


class Sliders(Channels):
    """The sliders of a `Style`, each from -1 to 1."""

    crouch: Channel
    bounce: Channel
    stride: Channel
    energy: Channel

    @property
    def stalk(self) -> Floats:
        """0 to 1: an animal that crouches and takes the spring out of its step is stalking."""
        if self.bounce.min() >= 0:
            return np.zeros(len(self.values))
        return np.asarray(self.crouch.clip(0) * (-self.bounce / _STALKING).clip(0, 1))


@dataclass(frozen=True, eq=False)
class StyleTrack:
    changes: Floats  # when each style begins
    sliders: Floats  # a row of `Sliders` for each style
    spans: tuple[tuple[float, float, int], ...]  # start, end and gait; a later one wins
    limits: tuple[float, ...]  # as `speed_limits` gives them
    agility: float  # how fast the animal can turn, relative to a cat

    def style(self, times: Floats) -> Floats:
        return self.sliders[np.maximum(np.searchsorted(self.changes, times, "right") - 1, 0)]

    def forced(self, times: Floats) -> Ints:
        """The index of the gait forced at some rising times, or -1."""
        gaits = np.full(len(times), -1)
        for start, end, gait in self.spans:
            gaits[np.searchsorted(times, start) : np.searchsorted(times, end, "right")] = gait
        return gaits

    def fastest(self, times: Floats) -> Floats:
        """The speed that the gait allows at some rising times, or one speed for them all."""
        if not any(start <= times[-1] and times[0] <= end for start, end, _ in self.spans):
            return np.array(self.limits[-1:])
        return np.array(self.limits)[self.forced(times)]


def speed_limits(body: BodyModel) -> tuple[float, ...]:
    """The top speed of each gait, and then that of the fastest one that is chosen by speed."""
    fastest = {gait.name: gait.fastest for gait in body.gaits}
    return *fastest.values(), fastest[body.species.ladder[-1].name]
