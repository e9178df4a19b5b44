"""Steer swinging paws round the other legs."""

from collections.abc import Sequence

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import sines_and_cosines
from purrform.geometry.filters import ease, envelope
from purrform.locomotion.chunks import TICKS_PER_UNIT
from purrform.locomotion.footsteps.swing import Paw
from purrform.solver.legs import FRONT, HIND, LF, LH, RF, RH

_GAP = 0.15  # between the middles of two paws
_MOST = 0.22
_LEFTWARDS = np.array([[1.0], [-1.0]])  # times a heading's cosine and sine


def make_way(
    paws: Sequence[Paw], heading: Floats, bend: Floats, speed: Floats, width: float
) -> None:
    """`heading`, `bend` and `speed` are the trunk's. Planted paws never move.

    `width` is a paw's, beside a cat's.
    """
    gap, facing = _GAP * width, sines_and_cosines(heading)
    free = [ease(np.minimum(paw.progress, 1 - paw.progress), 0.0, 0.16) for paw in paws]

    def part(first: int, second: int, needed: Floats, way: Floats) -> None:
        """Move two paws further apart, the first along `way` (2, ticks), as each is free to."""
        needed = needed.clip(0.0, _MOST) * (paws[first].swinging | paws[second].swinging)
        if needed.any():
            move = envelope(needed, 0.2 * TICKS_PER_UNIT) / np.maximum(
                free[first] + free[second], 1.0
            )
            _in_plan(paws[first])[:] += move * free[first] * way
            _in_plan(paws[second])[:] -= move * free[second] * way

    for front, hind, side in ((LF, LH, 1.0), (RF, RH, -1.0)):
        # A hind paw that overtakes the front one passes outside it.
        left, forward = _apart(paws[hind], paws[front], facing)
        needed = (gap - side * left) * ease(forward, -0.42, -0.2) * ease(side * left, -0.3, -0.15)
        part(hind, front, needed, side * _LEFTWARDS * facing[::-1])
    sidling = ease(speed, 0.9, 0.5)  # at speed, paws overtake too fast to dodge fore and aft
    for girdle, pair in ((HIND, (LH, RH)), (FRONT, (LF, RF))):
        facing = sines_and_cosines(heading + (girdle - 0.5) * bend)
        left, forward = _apart(paws[pair[0]], paws[pair[1]], facing)
        # Side by side they part sideways; once crossed, the one that is ahead goes further ahead.
        level = ease(np.abs(forward), 0.34, 0.18)
        beside = (gap - left) * level * ease(left, sidling * 0.15 - 0.27, 0.0)
        part(*pair, beside, _LEFTWARDS * facing[::-1])
        crossed = (0.34 - np.abs(forward)) * ease(left, 0.06, -0.06) * sidling
        part(*pair, crossed, np.tanh(forward / 0.12) * facing)


def _in_plan(paw: Paw) -> Floats:
    """A view of its x and z, (2, ticks)."""
    return np.asarray(paw.goals.ball.plan.T)


def _apart(first: Paw, second: Paw, facing: Floats) -> tuple[Floats, Floats]:
    """How far the first is to the left of the second, and ahead of it."""
    (x, z), (sin, cos) = _in_plan(first) - _in_plan(second), facing
    return x * cos - z * sin, z * cos + x * sin
