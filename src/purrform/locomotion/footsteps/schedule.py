"""When each paw leaves the ground and lands.

One stride clock drives all four legs, each at its gait's offset, so a change of gait can neither
skip nor double a step. The clock is set afresh at every anchor (a stand, a jump or a seam between
chunks), which keeps the steps between two anchors independent of all the others.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lookup
from purrform.geometry.filters import ease
from purrform.locomotion.chunks import TICKS_PER_UNIT, tick_times
from purrform.locomotion.footsteps.gait_selection import Blend, rhythm
from purrform.locomotion.jump.pose import TimedJump
from purrform.locomotion.trajectory.root import Route
from purrform.solver.legs import girdle_of

_MARGIN = 16  # beats seen beyond an anchor
_FREE_RUN = 24.0  # a seam is an anchor only this many beats from any other
_SEAM_PHASE = 0.061  # any phase would do at which no gait has a paw exactly in mid-swing
_FIRST_STEP = 0.35  # beats from setting off to the middle of the first swing
_SETTLED = 0.2  # a paw that lands with less than this left to go lands where it will stand
_SETTLING = 4.0  # beats after arriving within which the last step is taken
_BRIEF = 0.16  # beats: the shortest stance


@dataclass(frozen=True, eq=False)
class Swings:
    """One leg's time in the air. Stance `k` comes before swing `k`."""

    liftoff_times: Floats
    touchdown_times: Floats
    flights: Bools  # the swing spans a jump


@dataclass(frozen=True)
class _Anchor:
    kind: Literal["stand", "seam", "jump"]
    arrive: float
    leave: float
    flight: TimedJump | None = None


def schedule(
    route: Route, blend: Blend, flights: Sequence[TimedJump], kept: Floats | None = None
) -> tuple[Swings, ...]:
    """`kept` carries on another plan's rhythm: a time for each leg to be in mid-swing, or NaN."""
    legs: list[list[Floats]] = [[] for _ in range(4)]  # rows of lift, land, and 1 for a flight
    for start, end in pairwise(_anchors(route, flights)):
        for leg, swings in enumerate(_run(route, blend, start, end, kept)):
            legs[leg].append(np.column_stack([swings, np.zeros(len(swings))]))
            if flight := end.flight:
                legs[leg].append(
                    np.array([[flight.liftoff_times[leg], flight.touchdown_times[leg], 1.0]])
                )
    return tuple(_without_overlaps(np.concatenate(rows)) for rows in legs)


def _anchors(route: Route, flights: Sequence[TimedJump]) -> list[_Anchor]:
    anchors = [_Anchor("stand", arrive, leave) for arrive, leave in route.stands.tolist()]
    anchors += [_Anchor("jump", flight.leave, flight.land, flight) for flight in flights]
    busy = np.array([(a.arrive - _FREE_RUN, a.leave + _FREE_RUN) for a in anchors])
    seams = route.seams[1:-1] / TICKS_PER_UNIT
    # Seams and flights fall on whole ticks, so rounding must not be what decides.
    within = np.sort(busy[:, 0]).searchsorted(seams - 1e-6)
    within -= np.sort(busy[:, 1]).searchsorted(seams + 1e-6)
    free = (within == 0) & (np.diff(seams, prepend=-math.inf) > _FREE_RUN + 1e-6)
    anchors += [_Anchor("seam", seam, seam) for seam in seams[free].tolist()]
    return sorted(anchors, key=lambda anchor: anchor.arrive)


def _run(
    route: Route, blend: Blend, start: _Anchor, end: _Anchor, kept: Floats | None
) -> list[Floats]:
    """Each leg's (lift, land) times between two anchors."""
    window = slice(
        max(0, int((start.leave - _MARGIN) * TICKS_PER_UNIT + 1e-6)),
        min(len(route.speed), int((end.arrive + _MARGIN) * TICKS_PER_UNIT + 1e-6)),
    )
    times = tick_times(window)
    rate, duty, offsets = rhythm(route, blend, window)
    clock = rate.cumsum() / TICKS_PER_UNIT
    cycles = (clock - offsets.T).T  # whole at mid-stance

    def at(values: Floats, when: Floats) -> Floats:
        """Each leg's value at its own time."""
        return lookup(values, when * TICKS_PER_UNIT - window.start).diagonal()

    first, last = np.full(4, start.leave), np.full(4, end.arrive)
    if start.flight:
        first = start.flight.first_stances
    if end.flight:
        last = end.flight.last_stances
    near, far = lookup(
        clock, np.array([sum(first), sum(last)]) * (TICKS_PER_UNIT / 4) - window.start
    )
    strides = max(far - near, 0.3)
    opening = _settings(start, np.interp(start.leave, times, clock), at(cycles, first))
    if start.kind == "stand":
        opening = _setting_off(route, start.leave, at(cycles, first + _FIRST_STEP))
    closing = _settings(end, np.interp(end.arrive, times, clock), at(cycles, last))
    setting, gain = _lock(opening, None if end.kind == "stand" else closing, strides)
    cycles += (setting + gain * ((clock - near) / strides).clip(0, 1))[:, None]

    # A jump needs pairs of legs together: each drifts to its place over the nearest stride or so.
    drift = min(1.3, strides)
    for anchor, when, way in ((start, first, 1), (end, last, -1)):
        if anchor.flight:
            pinned = np.interp(when, times, clock)[:, None]
            cycles -= _wrapped(at(cycles, when)) * ease(clock, pinned + way * drift, pinned).T
    latest = min(end.arrive + _SETTLING, end.leave - 0.5) if end.kind == "stand" else last
    if kept is not None and (own := (first < kept) & (kept < latest)).any():
        when = np.where(own, kept, kept[own].mean())
        fixed = (near if start.flight else -math.inf, far if end.flight else math.inf)
        cycles += _in_step(clock, np.interp(when, times, clock), 0.5 - at(cycles, when), own, fixed)
    np.maximum.accumulate(cycles, axis=0, out=cycles)

    lows = at(cycles, first + (_FIRST_STEP - 0.3 if start.kind == "stand" else 0))
    highs = at(cycles, last + (_MARGIN if end.kind == "stand" else 0))
    found = []
    for leg in range(4):
        middles = np.arange(math.ceil(lows[leg] - 0.5), math.ceil(highs[leg] - 0.5)) + 0.5
        half = (1 - np.interp(middles, cycles[:, leg], duty)) / 2
        swings = np.interp([middles - half, middles + half], cycles[:, leg], times).T
        found.append(_settle(route, leg, swings, start, end) if end.kind == "stand" else swings)
    return found


def _wrapped(cycles: Floats) -> Floats:
    return cycles - np.round(cycles)


def _in_step(
    clock: Floats, when: Floats, wanted: Floats, own: Bools, fixed: tuple[float, float]
) -> Floats:
    """Cycles to add so that some legs gain what is `wanted`, each `when` the clock says.

    What they share lasts, but for the clock's `fixed` ends. What is left fades within two strides.
    """
    shared = float(np.angle(np.exp(1j * math.tau * wanted[own]).sum())) / math.tau
    if shared > 0.35 and fixed[1] < math.inf:
        shared -= 1  # before a jump, hurrying is safer than dragging
    apart = np.where(own, _wrapped(wanted - shared), 0.0)
    since = clock[:, None] - when
    before, after = np.maximum(when - fixed[0], 0.3), np.maximum(fixed[1] - when, 0.3)
    share = np.clip(1 - np.maximum(-since / before, since / after), 0, 1)
    return np.asarray(share * (shared + apart * ease(np.abs(since), 2.0, 0.3)))


def _settings(anchor: _Anchor, clock: float, cycles: Floats) -> tuple[Floats, Floats]:
    """Amounts that could be added to the clock at a seam or a jump, and the cost of each."""
    if anchor.kind == "jump":
        settings = np.arange(32) / 32
        return settings, (_wrapped(cycles + settings[:, None]) ** 2).sum(axis=1)
    return np.array([_SEAM_PHASE - clock]), np.zeros(1)


def _setting_off(route: Route, time: float, cycles: Floats) -> tuple[Floats, Floats]:
    """A foreleg goes first, and for choice the one on the inside of the turn."""
    before, after = lookup(route.gaze, np.array([time, time + 3]) * TICKS_PER_UNIT)
    right = before + after < 2 * lookup(route.heading, np.array([time * TICKS_PER_UNIT]))[0] - 0.01
    return 0.5 - cycles[[1, 3]], 0.02 * np.array([right, not right], float)


def _lock(
    opening: tuple[Floats, Floats], closing: tuple[Floats, Floats] | None, strides: float
) -> tuple[float, float]:
    """The clock's setting at the start of a run, and the strides it must gain by the end."""
    if closing is None:
        return float(opening[0][opening[1].argmin()]), 0.0
    # Hurrying is safer than dragging, which would overstretch the legs.
    gains = _wrapped(closing[0] - opening[0][:, None] - 0.15) + 0.15
    costs = opening[1][:, None] + closing[1] + 2 * (gains / strides) ** 2
    row, column = np.unravel_index(costs.argmin(), costs.shape)
    return float(opening[0][row]), float(gains[row, column])


def _settle(route: Route, leg: int, swings: Floats, start: _Anchor, stand: _Anchor) -> Floats:
    """Keep stepping until the paw is where it will stand, if the stand lasts long enough."""
    travel = route.travel[:, girdle_of(leg)]
    since = start.flight.touchdown_times[leg] if start.flight else start.leave
    landed = np.concatenate([[since], swings[:-1, 1]])[: len(swings)]
    goal = lookup(travel, np.array([min(stand.arrive + 1, stand.leave) * TICKS_PER_UNIT]))
    needed = goal - lookup(travel, landed * TICKS_PER_UNIT) > _SETTLED
    return swings[needed & (swings[:, 1] < stand.leave - 0.3)]


def _without_overlaps(rows: Floats) -> Swings:
    """Leave a stance between any two swings. A jump's times are fixed, so its neighbours yield."""
    lifts, lands, flights = rows[:, 0].copy(), rows[:, 1].copy(), rows[:, 2] > 0
    lands[:-1] = np.where(flights[:-1], lands[:-1], np.minimum(lands[:-1], lifts[1:] - _BRIEF))
    lifts[1:] = np.where(flights[1:], lifts[1:], np.maximum(lifts[1:], lands[:-1] + _BRIEF))
    keep = flights | (lands - lifts > 0.4)
    return Swings(lifts[keep], lands[keep], flights[keep])
