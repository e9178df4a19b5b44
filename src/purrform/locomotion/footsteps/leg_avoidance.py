"""Self-collision avoidance: steer swinging paws round the other legs. Planted paws never move."""

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import sines_and_cosines
from purrform.geometry.filters import ease, envelope, saturate
from purrform.geometry.vec_quat import eased
from purrform.locomotion.chunks import TICKS_PER_UNIT
from purrform.locomotion.footsteps.swing import Paws
from purrform.runtime.jit import routine, strided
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

_Legs = tuple[int, int]


def make_way(paws: Paws, heading: Floats, bend: Floats, speed: Floats, width: float) -> None:
    """`width` is a paw's, relative to a cat's. The rest are the trunk's, as in `Trunk`."""
    gap, plan, swinging = _GAP * width, paws.goals.ball.plan.T, paws.swinging.T
    facing = sines_and_cosines(heading)
    for front, hind, side in ((LF, LH, 1.0), (RF, RH, -1.0)):
        # A hind paw that overtakes the front one passes outside it.
        pair = (hind, front) if side > 0 else (front, hind)
        outside, forward = _apart(plan, pair, facing)
        forward *= side
        near = (forward > _OVERTAKING[0]) & (outside < gap) & (swinging[hind] | swinging[front])
        outside, forward = outside[near], forward[near]
        needed = (gap - outside) * ease(forward, *_OVERTAKING) * ease(outside, *_OUTSIDE)
        _part(paws, pair, near, needed, facing)
    for girdle, pair in ((HIND, (LH, RH)), (FRONT, (LF, RF))):
        _part_pair(paws, pair, sines_and_cosines(heading + (girdle - 0.5) * bend), speed, gap)


def _part_pair(paws: Paws, pair: _Legs, facing: Floats, speed: Floats, gap: float) -> None:
    """Keep a girdle's left and right paws apart."""
    plan, swinging = paws.goals.ball.plan.T, paws.swinging[:, pair[0]] | paws.swinging[:, pair[1]]
    left, forward = _apart(plan, pair, facing)
    # Crossed legs cannot change which is in front, so a paw goes round on its own side to pass.
    passing = (left < gap / 2) & swinging
    passing[0], passing[1:] = False, passing[1:] & (forward[1:] * forward[:-1] < 0)
    if passing.any():
        detour = (gap - left[passing]) * ease(left[passing], gap / 2, 0.0)
        _part(paws, pair, passing, detour, facing, _DETOUR)
        left, forward = _apart(plan, pair, facing)
    # Side by side they part sideways; once crossed, the one that is ahead goes further ahead.
    near = (np.abs(forward) < _ABREAST[0]) & (left < max(gap, _CROSSED[0])) & swinging
    if not near.any():
        return
    left, lead = left[near], np.abs(forward[near])
    sidling = ease(speed[near], *_SLOW)  # at speed, paws overtake too fast to dodge fore and aft
    uncrossed = ease(left, sidling * _SLOW_UNCROSSING + _UNCROSSING, 0.0)
    _part(paws, pair, near, (gap - left) * ease(lead, *_ABREAST) * uncrossed, facing)
    if (crossed := (_ABREAST[0] - lead) * ease(left, *_CROSSED) * sidling).any():
        turned_right = np.array([-facing[1], facing[0]])
        _part(paws, pair, near, crossed, saturate(forward / _CLEAR_LEAD, 1.0) * turned_right)


def _apart(plan: Floats, pair: _Legs, facing: Floats) -> tuple[Floats, Floats]:
    """How far one paw is to the left of another, and ahead of it. `plan` is (2, legs, ticks)."""
    (x, z), (sin, cos) = plan[:, pair[0]] - plan[:, pair[1]], facing
    return x * cos - z * sin, z * cos + x * sin


def _part(
    paws: Paws, pair: _Legs, ticks: Bools, needed: Floats, facing: Floats, dodge: Pair = _DODGE
) -> None:
    """Move two paws further apart about some ticks, the first to the left of a `facing`."""
    if needed.max(initial=0) > 0:
        moves: Floats = np.zeros(len(ticks))
        moves[ticks] = needed.clip(0.0, dodge[0])
        moves = envelope(moves, dodge[1] * TICKS_PER_UNIT)
        _dodge(pair, moves, facing, paws.progress, paws.hemmed, paws.goals.ball.plan)


@strided("plan")
def _dodge(
    pair: _Legs, moves: Floats, facing: Floats, progress: Floats, hemmed: Floats, plan: Floats
) -> None:
    """Share each move between two paws as they are free to make it, but never into a riser."""
    for tick in range(len(moves)):
        if moves[tick] > 0:
            first, second = _freedom(progress[tick, pair[0]]), _freedom(progress[tick, pair[1]])
            move = moves[tick] / max(first + second, 1.0)
            for leg, left in ((pair[0], move * first), (pair[1], -move * second)):
                x, z = left * facing[1, tick], -left * facing[0, tick]
                into = max(x * hemmed[tick, leg, 0] + z * hemmed[tick, leg, 1], 0.0)
                plan[tick, leg, 0] += x - into * hemmed[tick, leg, 0]
                plan[tick, leg, 1] += z - into * hemmed[tick, leg, 1]


@routine
def _freedom(progress: float) -> float:
    return eased(min(progress, 1 - progress), 0.0, _FREEING)
