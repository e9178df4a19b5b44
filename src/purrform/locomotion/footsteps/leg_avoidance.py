"""Self-collision avoidance: steer swinging paws round the other legs. Planted paws never move."""

from collections.abc import Sequence

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import sines_and_cosines
from purrform.geometry.filters import ease, envelope, saturate
from purrform.locomotion.chunks import TICKS_PER_UNIT
from purrform.locomotion.footsteps.swing import Paw
from purrform.solver.legs import FRONT, HIND, LF, LH, RF, RH
from purrform.species.schema import Pair

_FREEING = 0.16  # the share of a swing, at each end, over which a paw becomes free to dodge
# The widest move in hip heights, and the time units by which it starts early.
_DODGE, _DETOUR = (0.22, 0.2), (0.45, 0.25)
_SLOW = (0.9, 0.5)  # paws dodge fore and aft from the first speed down, and fully at the second
# The rest are hip heights between two paws. A rule fades in from the first of a pair to the second.
_GAP = 0.15  # between the middles of a cat's paws
_OVERTAKING, _OUTSIDE = (-0.42, -0.2), (-0.3, -0.15)  # a hind paw ahead of the front, and outside
_ABREAST, _CROSSED = (0.34, 0.18), (0.06, -0.06)  # a pair fore and aft, and side to side
_UNCROSSING, _SLOW_UNCROSSING = -0.27, 0.15  # a pair that is crossed by less parts sideways
_CLEAR_LEAD = 0.12  # a paw that is this far ahead of the other passes in front
_LEFTWARDS = np.array([[1.0], [-1.0]])  # times a heading's cosine and sine


def make_way(
    paws: Sequence[Paw], heading: Floats, bend: Floats, speed: Floats, width: float
) -> None:
    """`heading`, `bend` and `speed` are the trunk's. `width` is a paw's, relative to a cat's."""
    gap, facing = _GAP * width, sines_and_cosines(heading)
    free = [ease(np.minimum(paw.progress, 1 - paw.progress), 0.0, _FREEING) for paw in paws]

    def part(first: int, second: int, needed: Floats, way: Floats, dodge: Pair = _DODGE) -> None:
        """Move two paws further apart, the first along `way` (2, ticks), as each is free to."""
        needed = needed.clip(0.0, dodge[0]) * (paws[first].swinging | paws[second].swinging)
        if needed.any():
            move = envelope(needed, dodge[1] * TICKS_PER_UNIT)
            move /= np.maximum(free[first] + free[second], 1.0)
            _dodge(paws[first], move * free[first] * way)
            _dodge(paws[second], -move * free[second] * way)

    for front, hind, side in ((LF, LH, 1.0), (RF, RH, -1.0)):
        # A hind paw that overtakes the front one passes outside it.
        left, forward = _apart(paws[hind], paws[front], facing)
        needed = (gap - side * left) * ease(forward, *_OVERTAKING) * ease(side * left, *_OUTSIDE)
        part(hind, front, needed, side * _LEFTWARDS * facing[::-1])
    sidling = ease(speed, *_SLOW)  # at speed, paws overtake too fast to dodge fore and aft
    for girdle, pair in ((HIND, (LH, RH)), (FRONT, (LF, RF))):
        facing = sines_and_cosines(heading + (girdle - 0.5) * bend)
        left, forward = _apart(paws[pair[0]], paws[pair[1]], facing)
        # Crossed legs cannot change which is in front, so a paw goes round on its own side to pass.
        passing = np.flatnonzero((forward[1:] * forward[:-1] < 0) & (left[1:] < gap / 2)) + 1
        if len(passing):
            detour = np.zeros(len(left))
            detour[passing] = (gap - left[passing]) * ease(left[passing], gap / 2, 0.0)
            part(*pair, detour, _LEFTWARDS * facing[::-1], _DETOUR)
            left, forward = _apart(paws[pair[0]], paws[pair[1]], facing)
        # Side by side they part sideways; once crossed, the one that is ahead goes further ahead.
        level = ease(np.abs(forward), *_ABREAST)
        beside = (gap - left) * level * ease(left, sidling * _SLOW_UNCROSSING + _UNCROSSING, 0.0)
        part(*pair, beside, _LEFTWARDS * facing[::-1])
        crossed = (_ABREAST[0] - np.abs(forward)) * ease(left, *_CROSSED) * sidling
        if crossed.max() > 0:
            part(*pair, crossed, saturate(forward / _CLEAR_LEAD, 1.0) * facing)


def _dodge(paw: Paw, move: Floats) -> None:
    """Move a paw in plan, (2, ticks), but never into a riser."""
    if paw.hemmed.any():
        move = move - paw.hemmed * (move * paw.hemmed).sum(axis=0).clip(0)
    _in_plan(paw)[:] += move


def _in_plan(paw: Paw) -> Floats:
    """A view of its x and z, (2, ticks)."""
    return np.asarray(paw.goals.ball.plan.T)


def _apart(first: Paw, second: Paw, facing: Floats) -> tuple[Floats, Floats]:
    """How far the first is to the left of the second, and ahead of it."""
    (x, z), (sin, cos) = _in_plan(first) - _in_plan(second), facing
    return x * cos - z * sin, z * cos + x * sin
