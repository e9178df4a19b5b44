"""Easing curves for keyframes that are sharper than a plain move or accent.

Each is given how far through its time a change is, from 0 to 1, and returns the share of it that
shows. One for a move ends at 1, and one for an accent ends at 0.
"""

from collections.abc import Callable

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease

Easing = Callable[[Floats], Floats]

_IMPACT = 0.18  # the share of a fall's time in which the ground stops it
_ONSET = 0.24  # the share of a jolt's time in which it reaches its peak
_FADE = 0.35  # the share of a swinging's time in which it builds up, and in which it dies away


def falling(through: Floats) -> Floats:
    """A move that gathers speed evenly, and is stopped short."""
    return np.where(
        through < 1 - _IMPACT, through**2 / (1 - _IMPACT), 1 - (1 - through) ** 2 / _IMPACT
    )


def bouncing(through: Floats) -> Floats:
    """An accent that follows a thrown body's arc, with its two corners rounded."""
    edge = np.minimum(through, 1 - through)
    return np.asarray(4 * through * (1 - through) * ease(edge, 0.0, _IMPACT))


def jolting(through: Floats) -> Floats:
    """An accent that comes at once, and wears off slowly."""
    return np.asarray(ease(through, 0.0, _ONSET) * ease(through, 1.0, _ONSET))


def swinging(cycles: float, phase: float = 0.0) -> Easing:
    """An accent that goes to and fro. `phase` is the cycles by which it is ahead."""

    def share(through: Floats) -> Floats:
        swell = ease(np.minimum(through, 1 - through), 0.0, _FADE)
        return np.asarray(swell * np.sin(2 * np.pi * (cycles * through + phase)))

    return share
