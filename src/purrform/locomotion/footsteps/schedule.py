"""The contact schedule: when each paw leaves the ground and lands.

One stride clock drives all four legs, each at its gait's offset, so a change of gait can neither
skip nor double a step. The clock is set afresh at every phase reset (a stand, a jump or a seam
between chunks), which keeps the steps between two resets independent of all the others. Phase
matching speeds or slows the clock so that it meets the next reset, or another plan's steps.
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
from purrform.locomotion.footsteps.clip_steps import leg_duty
from purrform.locomotion.footsteps.footholds import Footing
from purrform.locomotion.footsteps.gait_selection import Blend, rhythm
from purrform.locomotion.footsteps.stride_fitting import fit_strides, on_slopes
from purrform.locomotion.jump.pose import TimedJump
from purrform.locomotion.trajectory.root import Route
from purrform.solver.legs import FRONT_LEGS, LH, RH, girdle_of

_SETTLED = 0.2  # hip heights: a paw that lands with less left to go lands where it will stand
_LEAST_TURN = 0.01  # radians to the right that make the right foreleg go first
_OUTSIDE_COST, _GAIN_COST = 0.02, 2  # of starting on the other leg; of a squared change of cadence
_CADENCE_DRIFT = 0.033  # the share by which the cadence drifts
_ONE_GAIT = (0.9, 1.0)  # shares of the main gait in a blend, between which that drift sets in
_STALK_PERIOD, _STALK_DUTY = 0.4, 0.15  # shares: a stalk adds to a stride, and takes from its swing
_CREEPING = (0.7, 0.15)  # speeds: from which a stalk slows the steps, and at which it does in full
# These are strides.
_SEAM_PHASE = 0.061  # any phase would do at which no gait has a paw exactly in mid-swing
_JUMP_PHASES = np.arange(32) / 32  # those that are tried at a jump
_HURRY = 0.15  # a bias for gaining phase, since losing it would overstretch the legs
_SHORTEST_RUN, _JUMP_DRIFT = 0.3, 1.3  # over which phase is gained, and legs pair up for a jump
_MATCH_FADE = (2.0, 0.3)  # from a matched swing: where a leg's own offset starts, and is in full
# The rest are time units.
_MARGIN = 16  # seen beyond a reset
_FREE_RUN = 24.0  # a seam is a reset only this far from any other
_FIRST_STEP, _EARLY = 0.35, 0.3  # from setting off to the first mid-swing, and its leeway
_FIRST_TURN = 3  # after setting off, in which a turn decides the first leg
_SETTLING, _AT_REST = 4.0, 1  # after arriving: the last step is taken, and the trunk has stopped
_LAST_MATCH, _LAST_LANDING = 0.5, 0.3  # before leaving a stand, at the latest
_SHORTEST_STANCE, _SHORTEST_SWING = 0.16, 0.4


@dataclass(frozen=True, eq=False)
class Swings:
    """One leg's time in the air. Stance `k` comes before swing `k`."""

    liftoff_times: Floats
    touchdown_times: Floats
    flights: Bools  # the swing spans a jump


@dataclass(frozen=True)
class _Reset:
    """A phase reset, which lasts from `arrive` to `leave`."""

    kind: Literal["stand", "seam", "jump"]
    arrive: float
    leave: float
    flight: TimedJump | None = None


def schedule(
    footing: Footing,
    route: Route,
    blend: Blend,
    flights: Sequence[TimedJump],
    kept: Floats | None = None,
) -> tuple[Swings, ...]:
    """`kept` carries on another plan's rhythm: a time for each leg to be in mid-swing, or NaN."""
    legs: list[list[Floats]] = [[np.empty((0, 2))] for _ in range(4)]
    flown: list[list[bool]] = [[] for _ in range(4)]
    for start, end in pairwise(_phase_resets(route, flights)):
        for leg, swings in enumerate(_run(footing, route, blend, start, end, kept)):
            legs[leg].append(swings)
            flown[leg] += [False] * len(swings)
            if jump := end.flight:
                legs[leg].append(np.array([[jump.liftoff_times[leg], jump.touchdown_times[leg]]]))
                flown[leg].append(True)
    return tuple(map(_without_overlaps, legs, flown))


def _phase_resets(route: Route, flights: Sequence[TimedJump]) -> list[_Reset]:
    resets = [_Reset("stand", arrive, leave) for arrive, leave in route.stands.tolist()]
    resets += [_Reset("jump", flight.leave, flight.land, flight) for flight in flights]
    busy = np.array([(a.arrive - _FREE_RUN, a.leave + _FREE_RUN) for a in resets])
    seams = route.seams[1:-1] / TICKS_PER_UNIT
    # Seams and flights fall on whole ticks, so rounding must not be what decides.
    within = np.sort(busy[:, 0]).searchsorted(seams - 1e-6)
    within -= np.sort(busy[:, 1]).searchsorted(seams + 1e-6)
    free = (within == 0) & (np.diff(seams, prepend=-math.inf) > _FREE_RUN + 1e-6)
    resets += [_Reset("seam", seam, seam) for seam in seams[free].tolist()]
    return sorted(resets, key=lambda reset: reset.arrive)


def _run(
    footing: Footing, route: Route, blend: Blend, start: _Reset, end: _Reset, kept: Floats | None
) -> list[Floats]:
    """Each leg's lift-off and touch-down times between two resets, (swings, 2)."""
    window = slice(
        max(0, int((start.leave - _MARGIN) * TICKS_PER_UNIT + 1e-6)),
        min(len(route.speed), int((end.arrive + _MARGIN) * TICKS_PER_UNIT + 1e-6)),
    )
    times, now, stops = tick_times(window), blend[window], end.kind == "stand"
    rate, duty = _lively_rhythm(route, blend, window)
    rate = on_slopes(footing.body, route, window, rate)
    clock = rate.cumsum() / TICKS_PER_UNIT
    cycles = (clock - now.of("phases").T).T  # whole at mid-stance

    def at(values: Floats, when: Floats) -> Floats:
        """Each leg's value at its own time."""
        return lookup(values, when * TICKS_PER_UNIT - window.start).diagonal()

    first = start.flight.first_stances if start.flight else np.full(4, start.leave)
    last = end.flight.last_stances if end.flight else np.full(4, end.arrive)
    near, far = np.interp([sum(first) / 4, sum(last) / 4], times, clock)
    strides = max(far - near, _SHORTEST_RUN)
    if start.kind == "stand":
        opening = _setting_off(route, start.leave, at(cycles, first + _FIRST_STEP))
    else:
        opening = _settings(start, near, at(cycles, first))
    closing = None if stops else _settings(end, far, at(cycles, last))
    setting, gain = _lock(opening, closing, strides)
    cycles += (setting + gain * ((clock - near) / strides).clip(0, 1))[:, None]

    # A jump needs pairs of legs together: each drifts to its place over the nearest stride or so.
    drift = min(_JUMP_DRIFT, strides)
    for reset, when, way in ((start, first, 1), (end, last, -1)):
        if reset.flight:
            pinned = np.interp(when, times, clock)[:, None]
            edge = clock.searchsorted(pinned.max() + drift if way > 0 else pinned.min() - drift)
            own = slice(edge) if way > 0 else slice(edge, None)
            shares = ease(clock[own], pinned + way * drift, pinned)
            cycles[own] -= _wrapped(at(cycles, when)) * shares.T
    latest = min(end.arrive + _SETTLING, end.leave - _LAST_MATCH) if stops else last
    low, high = times.searchsorted([first.max(), end.arrive + _SETTLING if stops else last.min()])
    if route.relief.stepped[window][low:high].any():
        free = start.kind == "stand", stops
        shifts = fit_strides(footing, route, blend, window.start + low, cycles[low:high], free)
        cycles += np.pad(shifts, (low, len(times) - high), "edge")[:, None]
    if kept is not None and (legs := (first < kept) & (kept < latest)).any():
        when = np.where(legs, kept, kept[legs].mean())
        fixed = (near if start.flight else -math.inf, far if end.flight else math.inf)
        wanted = 0.5 - at(cycles, when)
        cycles += _match_phase(clock, np.interp(when, times, clock), wanted, legs, fixed)
    np.maximum.accumulate(cycles, axis=0, out=cycles)

    lows = at(cycles, first + (_FIRST_STEP - _EARLY if start.kind == "stand" else 0)).tolist()
    highs, found = at(cycles, last + _MARGIN * stops).tolist(), []
    for leg in range(4):
        middles = np.arange(math.ceil(lows[leg] - 0.5) + 0.5, math.ceil(highs[leg] - 0.5))
        half = (1 - np.interp(middles, cycles[:, leg], leg_duty(now, duty, leg))) / 2
        swings = np.interp([middles - half, middles + half], cycles[:, leg], times).T
        found.append(_settle(route, leg, swings, start, end) if stops else swings)
    return found


def _lively_rhythm(route: Route, blend: Blend, window: slice) -> tuple[Floats, Floats]:
    """The gait's cadence and duty factor, as drift and stalking change them."""
    rate, duty = rhythm(route, blend, window)
    # A change of gait alters the cadence enough by itself.
    settled = ease(blend.shares[window].max(axis=1), *_ONE_GAIT)
    rate *= 1 + _CADENCE_DRIFT * settled * route.drift.cadence(window)
    if (stalk := route.style[window].stalk).any():
        # Only legs that take turns can linger. A hop lasts as long as it must.
        phases = blend[window].of("phases")
        stalk *= 2 * np.abs(_wrapped(phases[:, LH] - phases[:, RH]))
        stalk *= ease(route.speed[window], *_CREEPING)
        rate, duty = rate / (1 + _STALK_PERIOD * stalk), duty + _STALK_DUTY * stalk * (1 - duty)
    return rate, duty


def _wrapped(cycles: Floats) -> Floats:
    return cycles - np.rint(cycles)


def _match_phase(
    clock: Floats, when: Floats, wanted: Floats, legs: Bools, fixed: tuple[float, float]
) -> Floats:
    """Phase matching: cycles to add so that some legs gain what is `wanted`, each at its `when`.

    The legs' mean gain lasts, but for the clock's `fixed` ends. Each leg's own part fades out.
    """
    shared = float(np.angle(np.exp(1j * math.tau * wanted[legs]).sum())) / math.tau
    if shared > 0.5 - _HURRY and fixed[1] < math.inf:
        shared -= 1  # before a jump, hurrying is safer than dragging
    apart, since = np.where(legs, _wrapped(wanted - shared), 0.0), clock[:, None] - when
    before, after = np.maximum([when - fixed[0], fixed[1] - when], _SHORTEST_RUN)
    share = np.clip(1 - np.maximum(-since / before, since / after), 0, 1)
    return np.asarray(share * (shared + apart * ease(np.abs(since), *_MATCH_FADE)))


def _settings(reset: _Reset, clock: float, cycles: Floats) -> tuple[Floats, Floats]:
    """Amounts that could be added to the clock at a seam or a jump, and the cost of each."""
    if reset.kind == "jump":
        return _JUMP_PHASES, (_wrapped(cycles + _JUMP_PHASES[:, None]) ** 2).sum(axis=1)
    return np.array([_SEAM_PHASE - clock]), np.zeros(1)


def _setting_off(route: Route, time: float, cycles: Floats) -> tuple[Floats, Floats]:
    """The same at a stand: a foreleg goes first, for choice the one on the inside of the turn."""
    ticks = np.array([time, time + _FIRST_TURN]) * TICKS_PER_UNIT
    right = lookup(route.gaze, ticks).sum() < 2 * lookup(route.heading, ticks)[0] - _LEAST_TURN
    return 0.5 - cycles[FRONT_LEGS], _OUTSIDE_COST * np.array([right, not right], float)


def _lock(
    opening: tuple[Floats, Floats], closing: tuple[Floats, Floats] | None, strides: float
) -> tuple[float, float]:
    """The clock's setting at the start of a run, and the strides it must gain by the end."""
    if closing is None:
        return float(opening[0][opening[1].argmin()]), 0.0
    gains = _wrapped(closing[0] - opening[0][:, None] - _HURRY) + _HURRY
    costs = opening[1][:, None] + closing[1] + _GAIN_COST * (gains / strides) ** 2
    row, column = np.unravel_index(costs.argmin(), costs.shape)
    return float(opening[0][row]), float(gains[row, column])


def _settle(route: Route, leg: int, swings: Floats, start: _Reset, stand: _Reset) -> Floats:
    """Keep stepping until the paw is where it will stand, if the stand lasts long enough."""
    covered = route.covered[:, girdle_of(leg)]
    since = start.flight.touchdown_times[leg] if start.flight else start.leave
    rested = min(stand.arrive + _AT_REST, stand.leave)
    reached = lookup(covered, np.concatenate([[rested, since], swings[:, 1]]) * TICKS_PER_UNIT)
    needed: Bools = reached[0] - reached[1:-1] > _SETTLED
    return swings[needed & (swings[:, 1] < stand.leave - _LAST_LANDING)]


def _without_overlaps(swings: Sequence[Floats], flown: Sequence[bool]) -> Swings:
    """Leave a stance between any two swings. A jump's times are fixed, so its neighbours yield."""
    (lifts, lands), flights = np.concatenate(swings).T, np.array(flown, bool)
    np.minimum(lands[:-1], lifts[1:] - _SHORTEST_STANCE, out=lands[:-1], where=~flights[:-1])
    np.maximum(lifts[1:], lands[:-1] + _SHORTEST_STANCE, out=lifts[1:], where=~flights[1:])
    keep = flights | (lands - lifts > _SHORTEST_SWING)
    return Swings(lifts[keep], lands[keep], flights[keep])
