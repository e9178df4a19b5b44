"""Plan a few seconds about the instant on show, in step with the plan that is showing it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import ndimage

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import ahead, b_spline, lookup
from purrform.geometry.filters import ease
from purrform.locomotion.carrying import body
from purrform.locomotion.chunks import BEAT, CHUNK, TICK, with_margin
from purrform.locomotion.groundwork import route_and_flights
from purrform.locomotion.jumping import Flight
from purrform.locomotion.lazy import LazyRows
from purrform.locomotion.manner import Manner
from purrform.locomotion.routing import leaps
from purrform.locomotion.routing.line import trace
from purrform.locomotion.routing.pace import Pace, pace
from purrform.locomotion.routing.route import Route
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.solver import goals as g
from purrform.locomotion.stepping import gaits
from purrform.locomotion.stepping.footprints import Steps, footprints
from purrform.locomotion.stepping.schedule import schedule
from purrform.stage.terrain import Terrain
from purrform.take.following.trail import Curve

_READY = 3.0  # beats of rows that are planned at once
_POISE = 0.55  # beats before setting off, when the first paw has yet to lift
_SETTLING = 6.0  # beats for which a step is remembered, so that the last ones stay as they were
_BRISK = 0.6  # a speed that is well clear of any stand
_HINDSIGHT = 2.5  # beats
_PUNCTUAL = 1e-4  # cost of a beat squared off the wand's time, beside a hip height squared
_BIRTH = 1000.0  # beats before the clock's 0 at which signs of life begin


@dataclass(frozen=True, eq=False)
class Setting:
    """What all the stretches of one path share."""

    build: Build
    terrain: Terrain
    manner: Manner


@dataclass(frozen=True, eq=False)
class Stretch:
    """A short plan. Its methods' times are on the follower's clock, which runs through them all."""

    origin: float  # that clock, at its first tick
    passing: float  # the wand's time at the place where the animal took it up
    behind: float  # beats by which that clock is behind the wand's
    route: Route
    flights: Sequence[Flight]
    labels: Ints
    steps: Sequence[Steps]
    rows: LazyRows

    def goals(self, clock: float) -> Floats:
        """A row of goals, and how fast it changes each beat."""
        ticks = (clock - self.origin) * BEAT + np.array([0.0, -0.25, 0.25])
        tick = min(max(int(ticks[0]), 0), len(self.rows) - 1)
        now, before, after = b_spline(self.rows.covering(tick - 2, tick + 4), ticks)
        return np.array([now, (after - before) * 2 * BEAT])

    def mid_swings(self, clock: float) -> Floats:
        """The middle of each leg's nearest swing, or NaN if it is not stepping."""
        found, now = np.full(4, np.nan), clock - self.origin
        for leg, steps in enumerate(self.steps):
            middles = ((steps.lifts + steps.lands) / 2)[~steps.flights] - now
            middles = middles[(middles > -_SETTLING) & (middles < 1.5)]
            if len(middles):
                found[leg] = clock + middles[np.abs(middles).argmin()]
        return found


def plan_stretch(
    setting: Setting, curve: Curve, shown: float, clock: float, last: Stretch | None, facing: float
) -> Stretch:
    """Plan a curve so that at `clock` the animal is doing what it does in the `last` stretch.

    Where that leaves a choice, as in a stand, it is then at the wand's time `shown`.
    """
    build, terrain, manner = setting.build, setting.terrain, setting.manner
    line = trace(curve.times, curve.points, curve.times[[0, -1]], terrain)
    placed = leaps.place(line, terrain, curve.wishes)
    timing = pace(placed.line, placed.leaps, (), manner)
    route, flights = route_and_flights(build, placed.line, placed.leaps, timing, manner)
    due = _due(timing, shown)
    now = min(max(due, 0.0), route.duration)
    if last:
        now = _matching(route, flights, now, last, clock - last.origin)
    origin, tick = clock - now, min(round(now * BEAT), len(route.speed) - 1)
    # A wand that outruns the animal keeps no time with it, and only their places can be compared.
    passing = max(shown + now - due, last.passing) if last else shown
    if route.speed[tick] > _BRISK:
        passing = float(timing.wand_times[tick])

    turns = math.tau * round((facing - route.heading[tick]) / math.tau)
    route = replace(
        route,
        heading=route.heading + turns,
        gaze=route.gaze + turns,
        girdle_headings=route.girdle_headings + turns,
    )
    labels = gaits.select_gaits(route, build.species)
    if last:
        _keep_the_lead(build, labels, last, clock - last.origin)
    blend = gaits.blend(build, route, labels)
    swings = schedule(route, blend, flights, last.mid_swings(clock) - origin if last else None)
    steps = footprints(build, route, blend, terrain, swings)

    # Blinks and glances are drawn for each chunk, so the chunks are laid on the follower's clock.
    chunks = np.arange(-_BIRTH - origin, route.duration + 2 * CHUNK, CHUNK)
    alive = replace(route, seams=np.round(chunks * BEAT).astype(np.intp))
    carry, ticks = (
        partial(body.plan_body, build, alive, blend, terrain, steps, flights),
        len(labels),
    )
    rows = LazyRows(
        ticks,
        g.WIDTH,
        int((now + _READY) * BEAT) + 1,
        partial(with_margin, carry, ticks, body.MARGIN // 2),
    )
    rows.covering(int(now * BEAT) - 3, int((now + _READY) * BEAT))
    return Stretch(origin, passing, passing - clock, route, flights, labels, steps, rows)


def _due(timing: Pace, wand: float) -> float:
    """The beat that stands for one of the wand's times. In a stand, the two clocks part."""
    rates = np.diff(timing.wand_times) * BEAT
    keeping = (np.diff(timing.places) > 0) & (rates > 0.4) & (rates < 1.6)
    steady = np.flatnonzero(ndimage.minimum_filter1d(keeping, BEAT // 2))
    if not len(steady):
        return len(rates) * TICK / 2
    tick = steady[min(int(timing.wand_times[steady].searchsorted(wand)), len(steady) - 1)]
    return float(tick * TICK + wand - timing.wand_times[tick])


def _bearing(route: Route, flights: Sequence[Flight], times: Floats) -> Floats:
    """What the trunk is doing at some times, as points that are near when they look alike."""
    ticks, leaping = times * BEAT, np.zeros((len(times), 2))
    for flight in flights:
        share = ease(times, flight.leave - 1.5, flight.leave)
        share *= ease(times, flight.land + 4, flight.land)
        leaping += share[:, None] * ahead(0.7 * (times - flight.leave))
    return np.column_stack([
        lookup(route.middle, ticks),
        0.5 * lookup(route.middle, ticks - _HINDSIGHT * BEAT),
        0.6 * ahead(lookup(route.heading, ticks)),
        0.5 * lookup(route.speed, ticks),
        0.7 * leaping,
    ])  # fmt: skip


def _matching(
    route: Route, flights: Sequence[Flight], due: float, last: Stretch, then: float
) -> float:
    """The beat of a route that is most like the beat `then` of the last stretch."""
    wanted = _bearing(last.route, last.flights, np.array([then]))

    def best(times: Floats) -> float:
        unlike = ((_bearing(route, flights, times) - wanted) ** 2).sum(axis=1)
        return float(times[(unlike + _PUNCTUAL * (times - due) ** 2).argmin()])

    now = best(best(np.arange(0, route.duration, 2 * TICK)) + np.linspace(-2, 2, 41) * TICK)
    # News of setting off comes late. It is better to leave late than to skip the first step.
    waits = [leave - then for arrive, leave in last.route.stands if arrive < then < leave]
    for arrive, leave in route.stands[:-1].tolist() if waits else []:
        if arrive < now < leave + 1:
            now = min(now, leave - min(waits[0], _POISE))
    return now


def _keep_the_lead(build: Build, labels: Ints, last: Stretch, then: float) -> None:
    """A gallop's leading leg is chosen as it begins, which a later stretch no longer sees."""
    has_lead, count = gaits.leading_gaits(build.species), len(build.gaits)
    near = last.labels[max(int((then - 4) * BEAT), 0) : int((then + 4) * BEAT)]
    near = near[has_lead[near]]
    if len(near):
        own = has_lead[labels]
        labels[own] = labels[own] % count + near[0] - near[0] % count
