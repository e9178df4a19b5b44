"""An under-damped proportional-derivative controller, in closed form."""

import math
from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.filters import weigh
from purrform.runtime.cache import cached_on_owner


@dataclass(frozen=True)
class Spring:
    """x'' = rate² (target - x) - 2 damping rate x', with 0 < damping < 1."""

    rate: float  # radians per unit of time
    damping: float

    def step(self, time: Floats) -> Floats:
        """The response, from rest, to a target that goes from 0 to 1 at time 0."""
        time = np.maximum(time, 0.0)
        decay, ring = self.damping * self.rate, self.rate * math.sqrt(1 - self.damping**2)
        wave = np.cos(ring * time) + decay / ring * np.sin(ring * time)
        response: Floats = 1 - np.exp(-decay * time) * wave
        return response

    def follow(self, target: Floats, step: float, memory: float, late: int = 0) -> Floats:
        """Track a target sampled every `step`, forgetting all that is older than `memory`.

        It sees the target some samples `late`.
        """
        return weigh(target, _impulse(self, step, memory, late), 0)


@cached_on_owner
def _impulse(spring: Spring, step: float, memory: float, late: int) -> Floats:
    """The weight of each sample in the memory, the oldest first."""
    impulse = np.diff(spring.step(np.arange(0.0, memory, step)))
    impulse *= np.minimum(1.0, np.linspace(4.0, 0.0, len(impulse)))  # no jolt as it forgets
    return np.pad(impulse[::-1] / impulse.sum(), (0, late))
