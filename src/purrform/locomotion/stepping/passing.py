"""Steer swinging paws round the other legs."""

from collections.abc import Sequence

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import turned
from purrform.geometry.filters import ease, envelope
from purrform.locomotion.chunks import BEAT
from purrform.locomotion.solver import goals as g
from purrform.locomotion.stepping.paws import Paw

_GAP = 0.15  # between the middles of two paws
_MOST = 0.22


def make_way(
    paws: Sequence[Paw], heading: Floats, bend: Floats, speed: Floats, width: float
) -> None:
    """`heading`, `bend` and `speed` are the trunk's. Planted paws never move.

    `width` is a paw's, beside a cat's.
    """
    gap = _GAP * width
    for front, hind, side in ((1, 0, 1.0), (3, 2, -1.0)):
        # A hind paw that overtakes the front one passes outside it.
        left, forward = _apart(paws[hind], paws[front], heading)
        needed = (gap - side * left) * ease(forward, -0.42, -0.2) * ease(side * left, -0.3, -0.15)
        _part(paws[hind], paws[front], needed, turned(np.array([side, 0.0]), heading))
    sidling = ease(speed, 0.9, 0.5)  # at speed, paws overtake too fast to dodge fore and aft
    for girdle in (0, 1):
        facing = heading + (girdle - 0.5) * bend
        first, second = paws[girdle], paws[girdle + 2]
        left, forward = _apart(first, second, facing)
        # Side by side they part sideways; once crossed, the one that is ahead goes further ahead.
        beside = (
            (gap - left)
            * ease(np.abs(forward), 0.34, 0.18)
            * ease(left, sidling * 0.15 - 0.27, 0.0)
        )
        _part(first, second, beside, turned(np.array([1.0, 0.0]), facing))
        crossed = (0.34 - np.abs(forward)) * ease(left, 0.06, -0.06) * sidling
        _part(first, second, crossed, turned(np.outer(np.tanh(forward / 0.12), [0, 1]), facing))


def _apart(first: Paw, second: Paw, heading: Floats) -> Floats:
    plan = slice(g.BALL, g.BALL + 3, 2)
    return turned(first.goals[:, plan] - second.goals[:, plan], -heading).T


def _part(first: Paw, second: Paw, needed: Floats, way: Floats) -> None:
    """Move two paws `needed` further apart, the first along `way`, as far as each is free to."""
    free = [ease(np.minimum(paw.progress, 1 - paw.progress), 0.0, 0.16) for paw in (first, second)]
    needed = np.clip(needed, 0.0, _MOST) * (first.swinging | second.swinging)
    if needed.any():
        move = envelope(needed, 0.2 * BEAT) / np.maximum(free[0] + free[1], 1.0)
        first.goals[:, g.BALL : g.BALL + 3 : 2] += (move * free[0])[:, None] * way
        second.goals[:, g.BALL : g.BALL + 3 : 2] -= (move * free[1])[:, None] * way
