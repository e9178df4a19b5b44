"""The bird under poses that no plan holds yet: a live performance, or standing on past the end."""

import math

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.rig.skeleton import Motion
from purrform.stage.bird import Bird
from purrform.stage.swinging import RATE, TURN, VELOCITY
from purrform.take.playing import Colliders

_LONGEST = 0.5  # seconds between two frames, beyond which the animal is not swept across the gap


class LiveBird:
    """Steps on from a state as frames arrive, with the animal moving evenly between them."""

    def __init__(self, bird: Bird, colliders: Colliders, state: Floats) -> None:
        self.bird, self._colliders, self._state = bird, colliders, state
        self._capsules: Floats | None = None
        self._owed = 0.0  # steps

    def follow(self, motion: Motion, seconds: float) -> tuple[Floats, Floats]:
        """The bird's position (1, 3) and rotation (1, 4) at a frame `seconds` after the last."""
        self._owed += min(max(seconds, 0.0), _LONGEST) * RATE
        steps = math.floor(self._owed)
        if steps:
            self._owed -= steps
            capsules = self._near(motion)
            last = self._capsules
            if last is None or len(last) != len(capsules) or seconds > _LONGEST:
                last = capsules
            shares = np.arange(steps + 1)[:, None, None] / steps
            self._state = self.bird.advance(self._state, last + shares * (capsules - last))[-1]
            self._capsules = capsules
        return self._state[None, :TURN], self._state[None, TURN:VELOCITY]

    def _near(self, motion: Motion) -> Floats:
        root = motion.skeleton.rest[0] + motion.shifts[0, 0]
        if lengths((root - self.bird.tip)[::2]) > self.bird.reach + 2 * self._colliders.extent:
            return np.empty((0, 7))
        capsules: Floats = self._colliders.posed(motion)[0]
        return capsules
