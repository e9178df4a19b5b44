"""High steps: retime a pair of legs on stairs that are high for the animal.

Evenly timed, one leg would fold flat on a step while the other still stretched to the step below.
So the two step more nearly together, as in a half-bound. Heights are hip heights.
"""

from collections.abc import Sequence

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lookup
from purrform.geometry.filters import ease, runs
from purrform.locomotion.chunks import TICKS_PER_UNIT
from purrform.locomotion.footsteps.footholds import Footing, Wishes
from purrform.locomotion.footsteps.schedule import Swings
from purrform.locomotion.trajectory.relief import Relief
from purrform.locomotion.trajectory.root import Route

_PAIRING, _BRIEFER = 0.33, 0.09  # shares of a swing: a stance on a high step moves, and loses
_UNEVEN, _HIGH_RISE = (0.08, 0.35), (0.3, 0.7)  # off the pair's level, and climbed, for those
_FOLLOWS, _TOO_HIGH = 0.25, (0.45, 0.72)  # the share of a climb after which the other paw follows
_LONGER = 0.45  # the share of that climb which the follower's swing may gain
_ASTRIDE = 0.45  # a riser that is any higher is taken by both paws of a pair at once
_RISER_COST, _ASTRIDE_COST, _OTHER_TREAD = 6.0, 30.0, 1.0  # on the scale of a foothold's cost
_LONGEST_PAIRED, _SHORTEST_STANCE = 9.0, 0.4  # time units: a longer stance is a stand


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


def shared_treads(
    footing: Footing,
    legs: tuple[int, int],
    wishes: tuple[Wishes, Wishes],
    swings: Sequence[Swings],
    heights: Sequence[Floats],
    resting: Floats,
) -> list[Floats]:
    """The heights of a pair's prints, changed where they would be left astride a high riser.

    Once one paw has taken such a riser, the other's next step takes it too. So they are never
    astride at the `resting` times.
    """
    lands = np.concatenate([np.append(-np.inf, own.touchdown_times) for own in swings])
    flown = np.concatenate([np.append(False, own.flights) for own in swings])
    order, levels, count = lands.argsort(kind="stable"), np.concatenate(heights), len(heights[0])
    on_stairs = (np.concatenate([own.on_stairs for own in wishes]) & ~flown)[order]
    is_last = np.zeros(len(order), bool)  # to land before a stand
    is_last[lands[order].searchsorted(resting) - 1] = True
    for start, stop in runs(on_stairs).tolist():
        rows, lasts = order[start:stop], is_last[start:stop]
        rises = np.diff(levels[rows], prepend=levels[rows[0]])
        taken = np.abs(rises) > _ASTRIDE
        turns_back = np.ptp(np.sign(rises[taken])) if taken.any() else 0
        if not turns_back and not (taken & (lasts | np.roll(taken, 1))).any():
            continue
        found = [
            footing.around(legs[side], wishes[side][np.array([row - side * count])])
            for row, side in zip(rows.tolist(), (1 * (rows >= count)).tolist(), strict=True)
        ]
        costs, tries = (np.concatenate([each[part] for each in found]) for part in (1, 2))
        # A stand that is square already was placed for those treads.
        square = lasts & ~taken
        moving = np.where(square | np.roll(square, -1), _ASTRIDE_COST, _OTHER_TREAD)
        costs += moving[:, None] * (np.abs(tries - levels[rows, None]) > _ASTRIDE)
        levels[rows] = _never_astride(costs, tries, lasts)
    return np.split(levels, [count])


def _never_astride(costs: Floats, heights: Floats, is_last: Bools) -> Floats:
    """The cheapest of some heights for each print, (prints, tries), in the order of landing."""
    count, sources = costs.shape[1], []
    totals = np.append(costs[0], np.full(count, np.inf))  # beside the last print, and then astride
    for row in range(1, len(costs)):
        apart = np.abs(heights[row, :, None] - heights[row - 1]) > _ASTRIDE
        beside = np.where(apart, np.inf, 0.0)
        across = np.where(apart, _RISER_COST + _ASTRIDE_COST * is_last[row], np.inf)
        ways = totals + np.block([[beside, beside], [across, across + _ASTRIDE_COST]])
        sources.append(ways.argmin(axis=1))
        totals = ways.min(axis=1) + np.tile(costs[row], 2)
    path = [totals.argmin()]
    for source in reversed(sources):
        path.append(source[path[-1]])
    return np.asarray(heights[np.arange(len(costs)), np.array(path[::-1]) % count])


def together(pair: tuple[Swings, Swings], heights: tuple[Floats, Floats]) -> list[Swings]:
    """Have each paw leave a low step before the other is up on a high one, so the girdle can rise.

    Going down is the same, backwards in time. `heights` are those of the prints.
    """
    times = [np.array([own.liftoff_times, own.touchdown_times]) for own in pair]
    for way in (1, -1):
        for low, high in ((0, 1), (1, 0)):
            _close_up(
                times[low],
                times[high],
                (heights[low][::way], heights[high][::way]),
                (pair[low].flights[::way], pair[high].flights[::way]),
            )
        times = [-own[::-1, ::-1] for own in times]
    return [Swings(own[0], own[1], was.flights) for own, was in zip(times, pair, strict=True)]


def _close_up(
    own: Floats, other: Floats, heights: tuple[Floats, Floats], flights: tuple[Bools, Bools]
) -> None:
    """Hasten a leg's swings, and delay those of the `other` that climb just before them.

    Both are rows of lift-off and touch-down times, which are changed in place.
    """
    if not other.size:
        return
    begun = other[0].searchsorted(own[0])
    latest = (begun - 1).clip(0)
    (start, end), (mine, theirs) = other[:, latest], heights
    climbs = (theirs[latest + 1] > theirs[latest]) & ~flights[1][latest] & ~flights[0]
    climbs &= np.diff(begun, prepend=0) > 0  # only the first swing after each climb
    high = ease(theirs[latest + 1] - mine[:-1], *_TOO_HIGH) * climbs
    late = high * (own[0] - start - _FOLLOWS * (end - start)).clip(0, _LONGEST_PAIRED)
    before = (own[0] - np.append(-np.inf, own[1])[:-1] - _SHORTEST_STANCE).clip(0)
    after = (np.append(other[0], np.inf)[latest + 1] - end - _SHORTEST_STANCE).clip(0)
    # A swing may lengthen a little. Beyond that, the two swings move towards each other.
    longer = np.minimum(np.minimum(late, _LONGER * (end - start)), before)
    sooner = np.minimum(np.maximum((late - longer) / 2, late - longer - after), before - longer)
    own[0] -= longer + sooner
    own[1] -= sooner
    other[:, latest[late > 0]] += np.minimum(late - longer - sooner, after)[late > 0]
