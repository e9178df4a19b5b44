"""High steps: retime a pair of legs on stairs that are high for the animal.

Evenly timed, one leg would fold flat on a step while the other still stretched to the step below.
So the two step more nearly together, as in a half-bound. Heights are hip heights.
"""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lookup
from purrform.geometry.filters import ease
from purrform.locomotion.chunks import TICKS_PER_UNIT
from purrform.locomotion.footsteps.schedule import Swings
from purrform.locomotion.trajectory.relief import Relief
from purrform.locomotion.trajectory.root import Route

_PAIRING, _BRIEFER = 0.33, 0.09  # shares of a swing: a stance on a high step moves, and loses
_UNEVEN, _HIGH_RISE = (0.08, 0.35), (0.3, 0.7)  # off the pair's level, and climbed, for those
_FOLLOWS, _TOO_HIGH = 0.45, (0.45, 0.85)  # the share of a climb after which the other paw follows
_LONGEST_PAIRED, _SHORTEST_STANCE = 9.0, 0.8  # time units: a longer stance is a stand


def paired(route: Route, swings: Swings, heights: Floats, above: Floats) -> Swings:
    """Bring a leg's stances nearer its partner's. Its prints are `above` that leg's by so much."""
    lifts, lands = swings.liftoff_times.copy(), swings.touchdown_times.copy()
    if len(lifts) < 2:
        return swings
    relief = Relief(lookup(route.relief.values, (lands[:-1] + lifts[1:]) / 2 * TICKS_PER_UNIT))
    above, rises = above[1:-1], np.abs(np.diff(heights))
    free = relief.stepped * ~(swings.flights[:-1] | swings.flights[1:])
    free *= lifts[1:] - lands[:-1] < _LONGEST_PAIRED
    swing = np.minimum((lands - lifts)[:-1], (lands - lifts)[1:]) * free
    later = _PAIRING * swing * np.sign(above * relief.grade) * ease(np.abs(above), *_UNEVEN)
    briefer = _BRIEFER * swing * ease(np.maximum(rises[:-1], rises[1:]), *_HIGH_RISE)
    lands[:-1] += later + briefer
    lifts[1:] += later - briefer
    return Swings(lifts, lands, swings.flights)


def following(own: Swings, heights: Floats, other: Swings, theirs: Floats) -> Swings:
    """Leave a low step before the `other` paw is up on a high one, so that the girdle can rise.

    Going down is the same, backwards in time. `heights` and `theirs` are those of the prints.
    """
    lifts = _left_early(own, heights, other, theirs)
    back, other = _reversed(Swings(lifts, own.touchdown_times, own.flights)), _reversed(other)
    return Swings(lifts, -_left_early(back, heights[::-1], other, theirs[::-1])[::-1], own.flights)


def _reversed(swings: Swings) -> Swings:
    return Swings(-swings.touchdown_times[::-1], -swings.liftoff_times[::-1], swings.flights[::-1])


def _left_early(own: Swings, heights: Floats, other: Swings, theirs: Floats) -> Floats:
    """A leg's lift-off times."""
    lifts = own.liftoff_times
    if not len(other.flights):
        return lifts
    latest = (other.liftoff_times.searchsorted(lifts) - 1).clip(0)
    start, end = other.liftoff_times[latest], other.touchdown_times[latest]
    climbs = (theirs[latest + 1] > theirs[latest]) & ~other.flights[latest] & ~own.flights
    high = ease(theirs[latest + 1] - heights[:-1], *_TOO_HIGH) * climbs
    early = (lifts - start - _FOLLOWS * (end - start)).clip(0, _FOLLOWS * (end - start))
    stood = lifts - np.append(-np.inf, own.touchdown_times)[:-1]
    return np.asarray(lifts - np.minimum(high * early, (stood - _SHORTEST_STANCE).clip(0)))
