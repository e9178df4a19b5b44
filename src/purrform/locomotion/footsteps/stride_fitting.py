"""Stride fitting: hurry or hold back the stride clock, so that paws come down on treads.

All four legs shift together, which keeps the gait's order of footfalls. The shift is the cheapest
path through a lattice of places and phases, found by dynamic programming.
"""

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lookup, turned
from purrform.geometry.filters import ease, envelope, runs, smooth
from purrform.locomotion.chunks import TICKS_PER_UNIT, blur
from purrform.locomotion.footsteps.footholds import UNSOUND, Footing, move_cost, storey, uphill
from purrform.locomotion.footsteps.gait_selection import Blend
from purrform.locomotion.trajectory.root import Route
from purrform.solver.legs import girdle_of, side_of

_PLACES, _PHASES = 16, 96  # of the lattice, in a stride
_CHANGES = np.arange(-3, 3)  # phases gained from one place to the next
# Of each, for a stride. Long strides cost more, since they overstretch the legs.
_CHANGE_COSTS = np.where(_CHANGES < 0, 70.0, 45.0) * np.square(_CHANGES * _PLACES / _PHASES)
_MOVED = 4  # places either way in which a print may find a better foothold
_STIFFNESS = 2.0  # times its usual cost, for moving a print that the clock could serve
_SHIFT_BLUR = 2.0  # places
_STEPPED = 0.01  # of `Relief.stepped`, from which the clock is free
_UPHILL, _DOWNHILL = 0.45, 0.25  # the shares by which a grade of 1 quickens the steps
_STEEP_STRIDE, _STEEP = 1.3, (0.2, 0.6)  # a cat's longest in hip heights, and the grades for it
_LONGER, _SPLIT = 0.35, 0.55  # treads that a stride may gain, and strides that a tread may lose
_STRETCH = 1.15  # a tread within this many longest strides takes one, however slowly
_ANTICIPATION = 1.0  # time units by which steps are ready for a speed
_UNDER_WAY, _FLIGHT_BLUR = (0.02, 0.08), 0.5  # speeds over which that sets in; time units


def on_slopes(body: BodyModel, route: Route, window: slice, rate: Floats) -> Floats:
    """Shorten the strides of a cadence wherever the ground slopes, and most of all uphill."""
    grade = route.relief.grade[window]
    if not grade.any():
        return rate
    rate = np.asarray(rate * (1 + np.maximum(_UPHILL * grade, -_DOWNHILL * grade)))
    speed = envelope(route.speed[window], _ANTICIPATION * TICKS_PER_UNIT)
    longest = _STEEP_STRIDE * body.limbs.sweep
    rate += ease(np.abs(grade), *_STEEP) * (speed / longest - rate).clip(0)
    if not (going := route.relief.going[window]).any():
        return rate
    # On a flight a stride is a whole number of treads, or a tread a whole number of strides.
    going = np.where(going > 0, going, np.inf)
    treads = (speed / rate / going).clip(1e-3)
    whole = np.where(
        treads > 1, np.floor(treads + _LONGER), 1 / np.ceil(1 / treads - _SPLIT).clip(1)
    )
    whole = np.where(going < _STRETCH * longest, whole.clip(1), whole)
    gained = (treads / whole - 1) * np.isfinite(going) * ease(speed, *_UNDER_WAY)
    gained *= 1 - route.relief.turning[window]
    return np.asarray(rate * (1 + blur(gained, _FLIGHT_BLUR)))


def fit_strides(
    footing: Footing,
    route: Route,
    blend: Blend,
    first: int,
    cycles: Floats,
    free: tuple[bool, bool],
) -> Floats:
    """Cycles to add to every leg's, (ticks, 4), which start at the route's tick `first`.

    Either side of each stretch of stairs it is a whole number, but for ends that are `free`.
    """
    shifts, clock = np.zeros(len(cycles)), np.maximum.accumulate(cycles.mean(axis=1))
    for start, stop in runs(route.relief.stepped[first : first + len(cycles)] > _STEPPED).tolist():
        places = np.arange(clock[start], clock[stop - 1], 1 / _PLACES)
        if len(places) <= 2 * _MOVED:
            continue
        ticks = np.interp(places, clock[start:stop], np.arange(start, stop))
        phases, costs = np.arange(_PHASES) / _PHASES, np.zeros((len(places), _PHASES))
        for leg, own in enumerate(lookup(cycles, ticks).T):
            # A leg is in mid-stance where its cycle is whole.
            near = (1 - _PLACES * np.abs((own[:, None] + phases + 0.5) % 1 - 0.5)).clip(0)
            costs += near * _foothold_costs(footing, route, blend, leg, first + ticks)[:, None]
        path = (
            _cheapest_path(costs, free[0] and not start, free[1] and stop == len(cycles)) / _PHASES
        )
        # Smoothing is padded, so that the shift still starts and ends as the path does.
        pad = 2 * round(_SHIFT_BLUR)
        eased = smooth(np.pad(path, pad, mode="reflect", reflect_type="odd"), _SHIFT_BLUR / 2)
        shifts[start:] += np.interp(clock[start:], places, eased[pad:-pad])
    return shifts


def _foothold_costs(
    footing: Footing, route: Route, blend: Blend, leg: int, ticks: Floats
) -> Floats:
    """The cost of a leg's best print, if it were in mid-stance at each of some ticks."""
    girdle, grade = girdle_of(leg), lookup(route.relief.grade, ticks)
    now, heading = Blend(blend.gaits, lookup(blend.shares, ticks)), route.girdle_headings[:, girdle]
    forward = (
        footing.body.stance[leg, 1]
        + now.of("lead")[:, girdle]
        + uphill(footing.body, girdle, grade)
    )
    place = np.column_stack([side_of(leg) * now.of("track")[:, girdle], forward])
    yaws = lookup(heading, ticks)
    points = lookup(route.girdles[:, girdle], ticks) + turned(place, yaws)
    costs = footing.costs(leg, points, yaws, storey(route, girdle, ticks))[0]
    others = (np.arange(len(ticks))[:, None] + np.arange(-_MOVED, _MOVED + 1)).clip(
        0, len(ticks) - 1
    )
    moves = turned(points[others] - points[:, None], -yaws[:, None])
    best: Floats = (costs[others] + _STIFFNESS * move_cost(moves)).min(axis=1)
    return np.asarray(best.clip(0, UNSOUND) * (1 - lookup(route.relief.turning, ticks)))


def _cheapest_path(costs: Floats, starts_free: bool, ends_free: bool) -> Floats:
    """Phases gained by each place. `costs` are (places, phases), which wrap round."""
    sources = (np.arange(_PHASES) - _CHANGES[:, None]) % _PHASES
    totals, taken = np.where(np.arange(_PHASES), np.inf, 0.0), np.zeros(costs.shape, np.intp)
    totals = np.zeros(_PHASES) if starts_free else totals
    for place in range(1, len(costs)):
        ways = totals[sources] + _CHANGE_COSTS[:, None] / _PLACES
        taken[place], totals = ways.argmin(axis=0), ways.min(axis=0) + costs[place]
    phase, gains = int(totals.argmin()) if ends_free else 0, np.zeros(len(costs))
    for place in range(len(costs) - 1, 0, -1):
        gains[place] = _CHANGES[taken[place, phase]]
        phase = sources[taken[place, phase], phase]
    return np.asarray(phase + gains.cumsum())
