"""Replan a few seconds about the instant on show, in step with the plan that is showing it.

A `Trail` extrapolates the wand's curve. The new plan is entered where its trunk best matches the
old one's, as in motion matching, and its steps are phase-matched to the old one's.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import ndimage

from purrform.body.bulk import bulk_of
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import ahead, arc_length, b_spline, lengths, lookup, resample
from purrform.geometry.filters import ease
from purrform.locomotion.chunks import CHUNK, TICK, TICKS_PER_UNIT, LazyRows, with_margin
from purrform.locomotion.footsteps import gait_selection
from purrform.locomotion.footsteps.foot_locking import Steps, footprints
from purrform.locomotion.footsteps.footholds import Footing
from purrform.locomotion.footsteps.schedule import schedule
from purrform.locomotion.jump import placement
from purrform.locomotion.jump.placement import JumpRequest
from purrform.locomotion.jump.pose import TimedJump
from purrform.locomotion.planner import time_jumps
from purrform.locomotion.posture import whole_body
from purrform.locomotion.trajectory.path_filter import trace
from purrform.locomotion.trajectory.requests import StyleTrack
from purrform.locomotion.trajectory.root import Route, lay_route
from purrform.locomotion.trajectory.timing import SpeedProfile, plan_speed
from purrform.locomotion.trajectory.way import Way, find_way
from purrform.solver.channels import Goals
from purrform.species.schema import TOP_SPEED
from purrform.stage.stage import Stage
from purrform.stage.terrain import Terrain
from purrform.take.paths import hops_over
from purrform.wand.recording import Recording

_CRUMB, _CRUMBS = 0.25, 24  # hip heights between the points that keep the earlier way, and how many
_FAR = 1.5  # hip heights: a curve that starts further from the animal does not start under it
_LONGEST = 300.0  # hip heights of curve; only a wand that has leapt across the stage gets there
_SEARCH = (10.0,)  # hip heights within which a way round is sought, in the time that there is
_STROLL, _HURRY = 0.5, 1.2  # speeds: along the earlier way at least, and over to a distant start
_SLOWEST, _BRISK = 0.1, 0.6  # speeds: of a wand that is stopping, and well clear of any stand
_MOST_GAIN, _MOST_TURN = 0.4, 0.6  # g, and radians a time unit, that are extrapolated
_LATE, _GESTURE, _SAME_HOP = 0.3, 7.0, 0.5  # seconds: silence that means a stop; a W's search; gap
_KEEPING = (0.4, 1.6)  # rates of the wand's clock between which the animal keeps time with it
_PAST_COST, _HEADING_COST, _SPEED_COST, _JUMP_COST = 0.5, 0.6, 0.5, 0.7  # as hip heights of offset
_LATENESS_COST = 1e-4  # of a squared time unit off the wand's time, in squared hip heights
_JUMP_PHASE = 0.7  # radians a time unit at which a jump's feature turns
# The rest are time units.
_STEP = 0.125  # between the points that are planned from
_BEHIND, _AHEAD, _READY = 12.0, 16.0, 3.0  # planned around the instant on show; and with its body
_SPEEDING, _BRAKING, _TURNING = 1.5, 3.0, 1.2  # for which a wand is expected to go on doing each
_FELT = 9.0  # after its top, for which a jump still shapes the steps
_NOTICE = (3.2, 4.5)  # to get to the top of a jump: at the least, and with ease
_POISE, _JUST_LEFT = 0.55, 1  # before setting off, when no paw has lifted; and after it
_SETTLING, _IMMINENT = 6.0, 1.5  # a swing so far back, or ahead, keeps its phase
_HINDSIGHT, _GATHERING, _RECOVERING = 2.5, 1.5, 4  # matched: the past place, and around a jump
_SAME_LEAD = 4  # a gallop so near the instant on show keeps its leading leg
_BIRTH = 1000.0  # before the clock's 0, at which idle motion begins


@dataclass(frozen=True, eq=False)
class Curve:
    times: Floats
    points: Floats  # (samples, 2), x and z
    jump_requests: tuple[JumpRequest, ...]
    heights: Floats  # the wand's own, or NaN
    since: int  # the sample from which the way is found afresh; those before it are history
    level: float  # of the ground on which the trail began


class Trail:
    """A curve that takes up an animal standing at `place`. Its work is bounded, however it grows.

    `level` is the height of the ground there. `gauge` is the time over which the wand's speed and
    turning are judged.
    """

    def __init__(
        self,
        body: BodyModel,
        place: Floats,
        heading: float,
        first: Floats,
        gauge: float,
        level: float = 0.0,
    ) -> None:
        self._body, self._gauge, self._place = body, gauge, place
        self._level = level
        # A curve has no heading but its travel, so the animal is given a way that it came by.
        came = np.arange(-_CRUMBS, 0)[:, None] * _CRUMB * ahead(np.array(heading))
        self._crumbs = deque(place + came, _CRUMBS)
        self.start = -float(lengths(first - place)) / _HURRY - 1e-6  # when it leaves that place
        self._crumbled = self.start
        self._requests: list[JumpRequest] = []
        self._last_hop = -math.inf

    @staticmethod
    def is_far(place: Floats, first: Floats) -> bool:
        return bool(lengths(first - place) > _FAR)

    def request_jump(self, time: float, rise: float, shown: float) -> None:
        """Ask for a jump. One that is too late to be made in its place is made at once."""
        if self._body.species.jump.rise:
            self._requests.append(JumpRequest(max(time, shown + _NOTICE[0]), rise))

    def watch_heights(self, wand: Recording, stage: Stage, shown: float) -> None:
        """Ask for a jump at each W that has been finished since the last look."""
        recent = slice(int(wand.times.searchsorted(wand.times[-1] - _GESTURE)), None)
        for hop in hops_over(stage, wand.times[recent], wand.positions[recent]):
            if hop.time > self._last_hop + _SAME_HOP:
                self._last_hop = hop.time
                time = max(hop.time / self._body.time_scale, shown + _NOTICE[1])
                self.request_jump(time, hop.height / self._body.size, shown)

    def around(self, wand: Recording, hand: float, shown: float) -> Curve:
        """The curve about the time `shown`, when the wand's own clock is at `hand`."""
        time_scale = self._body.time_scale
        self._requests = [request for request in self._requests if request.time > shown - _FELT]
        newest = float(wand.times[-1]) / time_scale
        is_late = hand - newest > _LATE / time_scale
        known = shown + _AHEAD if is_late else min(newest, shown + _AHEAD)
        first = math.floor((shown - _BEHIND) / _STEP) * _STEP
        times = np.append(np.arange(first, known - _STEP / 2, _STEP), known)
        points = self._at(wand, times)
        self._crumble(wand, first)

        before = np.vstack([*self._crumbs, points[:1]])
        speed = max(float(lengths(points[8] - points[0])) / (8 * _STEP), _STROLL)
        way = arc_length(before)
        earlier = first + (way[:-1] - way[-1]) / speed - 1e-6 * np.arange(len(way) - 1, 0, -1)
        later = np.arange(_STEP, shown + _AHEAD - known, _STEP)
        is_jumping = any(request.time > known for request in self._requests)
        guess = self._guess(wand, known, later, straight=is_jumping)
        points = np.vstack([before[:-1], points, guess])
        way = arc_length(points)
        clock, recent = (
            np.concatenate([earlier, times, known + later]),
            int(wand.times.searchsorted(first * time_scale)),
        )
        own = slice(min(recent, len(wand.times) - 1), None)
        heights = np.interp(
            clock * time_scale, wand.times[own], wand.positions[own, 1], np.nan, np.nan
        )
        return Curve(
            clock,
            points if way[-1] < _LONGEST else resample(way.clip(0, _LONGEST), way, points),
            tuple(self._requests),
            heights / self._body.size,
            len(earlier),
            self._level,
        )

    def _at(self, wand: Recording, at: Floats) -> Floats:
        """Where the curve is at some rising times."""
        body = self._body
        low, high = wand.times.searchsorted(at[[0, -1]] * body.time_scale)
        seen = slice(max(low - 1, 0), high + 1)
        times = np.concatenate([[self.start], wand.times[seen] / body.time_scale])
        points = np.vstack([self._place, wand.positions[seen, ::2] / body.size])
        return resample(at, times, points)

    def _crumble(self, wand: Recording, until: float) -> None:
        """Keep the shape of what has passed, but not its timing. A long stand leaves nothing."""
        if until > self._crumbled:
            for point in self._at(wand, np.arange(self._crumbled, until, _STEP)):
                if math.dist(point, self._crumbs[-1]) >= _CRUMB:
                    self._crumbs.append(point)
            self._crumbled = until

    def _guess(self, wand: Recording, known: float, later: Floats, straight: bool) -> Floats:
        """Where the wand will be, some time units after the last that is known."""
        gauge = self._gauge
        last = self._at(wand, known - gauge * np.array([2.0, 1.0, 0.0]))
        steps = np.diff(last, axis=0) / gauge
        (before, speed), (was, heading) = lengths(steps), np.arctan2(*steps.T)
        gain = np.clip((speed - before) / gauge, -_MOST_GAIN, _MOST_GAIN)
        turn = 0.0 if straight or before < _SLOWEST else math.remainder(heading - was, math.tau)
        turn = min(max(turn / gauge, -_MOST_TURN), _MOST_TURN)

        def grown(lasting: float) -> Floats:
            return np.asarray(lasting * (1 - np.exp(-(later + gauge / 2) / lasting)))

        speeds = np.clip(speed + gain * grown(_SPEEDING if gain > 0 else _BRAKING), 0, TOP_SPEED)
        if not len(later) or speeds[-1] < _SLOWEST:
            speeds *= speeds > _SLOWEST  # it is stopping, or only trembling
        moves = speeds[:, None] * ahead(heading + turn * grown(_TURNING)) * _STEP
        return np.asarray(last[-1] + moves.cumsum(axis=0))


@dataclass(frozen=True, eq=False)
class Setting:
    """What all the live plans of one path share."""

    body: BodyModel
    terrain: Terrain
    style_track: StyleTrack


@dataclass(frozen=True, eq=False)
class LivePlan:
    """A short plan. Its methods' times are on the follower's clock, which runs through them all."""

    origin: float  # that clock, at its first tick
    passing: float  # the wand's time at the place where the animal took it up
    behind: float  # time units by which that clock is behind the wand's
    route: Route
    flights: Sequence[TimedJump]
    labels: Ints
    steps: Sequence[Steps]
    rows: LazyRows
    way: Way

    def goals(self, clock: float) -> Floats:
        """A row of goals, and how fast it changes each time unit."""
        ticks = (clock - self.origin) * TICKS_PER_UNIT + np.array([0.0, -0.25, 0.25])
        tick = min(max(int(ticks[0]), 0), len(self.rows) - 1)
        now, before, after = b_spline(self.rows.covering(tick - 2, tick + 4), ticks)
        return np.array([now, (after - before) * 2 * TICKS_PER_UNIT])

    def mid_swings(self, clock: float) -> Floats:
        """The middle of each leg's nearest swing, or NaN if it is not stepping."""
        found, now = np.full(4, np.nan), clock - self.origin
        for leg, steps in enumerate(self.steps):
            middles = ((steps.liftoff_times + steps.touchdown_times) / 2)[~steps.flights] - now
            middles = middles[(middles > -_SETTLING) & (middles < _IMMINENT)]
            if len(middles):
                found[leg] = clock + middles[np.abs(middles).argmin()]
        return found


def replan(
    setting: Setting, curve: Curve, shown: float, clock: float, last: LivePlan | None, facing: float
) -> LivePlan:
    """Plan a curve so that at `clock` the animal is doing what it does in the `last` plan.

    Where that leaves a choice, as in a stand, it is then at the wand's time `shown`.
    """
    body, terrain, style_track = setting.body, setting.terrain, setting.style_track
    way = _way(setting, curve, last.way if last else None)
    line, _ = trace(way, way.times[[0, -1]], terrain, bulk_of(body))
    placed = placement.place(line, terrain, bulk_of(body), curve.jump_requests)
    timing = plan_speed(placed.line, placed.jump_arcs, style_track)
    route = lay_route(body, placed.line, timing, style_track, placed.jump_arcs)
    flights = time_jumps(body, placed.jump_arcs, timing)
    due = _due(timing, shown)
    now = min(max(due, 0.0), route.duration)
    if last:
        now = _matching(route, flights, now, last, clock - last.origin)
    origin, tick = clock - now, min(round(now * TICKS_PER_UNIT), len(route.speed) - 1)
    # A wand that outruns the animal keeps no time with it, and only their places can be compared.
    passing = max(shown + now - due, last.passing) if last else shown
    if route.speed[tick] > _BRISK:
        passing = float(timing.wand_times[tick])

    # Drift, blinks and glances are drawn for each chunk, so chunks lie on the follower's clock.
    chunks = np.arange(-_BIRTH - origin, route.duration + 2 * CHUNK, CHUNK)
    seams = np.round(chunks * TICKS_PER_UNIT).astype(np.intp)
    turns = math.tau * round((facing - route.heading[tick]) / math.tau)
    route = replace(
        route,
        heading=route.heading + turns,
        gaze=route.gaze + turns,
        girdle_headings=route.girdle_headings + turns,
        drift=replace(route.drift, seams=seams),
    )
    labels = gait_selection.select_gaits(route, body.species)
    if last:
        _keep_the_lead(body, labels, last, clock - last.origin)
    blend = gait_selection.blend(body, route, labels)
    swings = schedule(
        Footing(body, terrain),
        route,
        blend,
        flights,
        last.mid_swings(clock) - origin if last else None,
    )
    steps = footprints(body, route, blend, terrain, swings)

    alive = replace(route, seams=seams)
    carry = partial(whole_body.plan_body, body, alive, blend, terrain, steps, flights)
    block = partial(with_margin, carry, len(labels), whole_body.MARGIN // 2)
    ready = int((now + _READY) * TICKS_PER_UNIT)
    rows = LazyRows([*range(0, len(labels), ready + 1), len(labels)], Goals.width, block)
    rows.covering(0, ready)
    return LivePlan(origin, passing, passing - clock, route, flights, labels, steps, rows, way)


def _way(setting: Setting, curve: Curve, last: Way | None) -> Way:
    """The way along a curve. It goes on from the `last`, and so keeps its storey and its side."""
    if setting.terrain.is_flat:
        return Way(curve.times, curve.points)
    places = np.column_stack([curve.points, np.full(len(curve.times), curve.level)])
    past, since = places[: curve.since + 1], curve.times[curve.since]
    if last and last.levels is not None:
        # The way that it came by is as long as the curve's, but is the one that it took.
        taken, along = np.column_stack([last.points, last.levels]), arc_length(past[:, :2])
        arc = arc_length(last.points)
        past = resample(along - along[-1] + np.interp(since, last.times, arc), arc, taken)
        past[-1, 2] = np.max(last.levels[max(last.times.searchsorted(since) - 1, 0) :][:2])
    onward = np.column_stack([curve.points, curve.heights])[curve.since :]
    onward[0, :2], bulk = past[-1, :2], bulk_of(setting.body)
    way = find_way(setting.terrain, bulk, curve.times[curve.since :], onward, past[-1, 2], _SEARCH)
    assert way.levels is not None
    return Way(
        np.append(curve.times[: curve.since], way.times),
        np.vstack([past[:-1, :2], way.points]),
        np.append(past[:-1, 2], way.levels),
    )


def _due(timing: SpeedProfile, wand: float) -> float:
    """The plan's time that stands for one of the wand's times. In a stand, the two clocks part."""
    rates = np.diff(timing.wand_times) * TICKS_PER_UNIT
    keeping = (np.diff(timing.places) > 0) & (rates > _KEEPING[0]) & (rates < _KEEPING[1])
    steady = np.flatnonzero(ndimage.minimum_filter1d(keeping, TICKS_PER_UNIT // 2))
    if not len(steady):
        return len(rates) * TICK / 2
    tick = steady[min(int(timing.wand_times[steady].searchsorted(wand)), len(steady) - 1)]
    return float(tick * TICK + wand - timing.wand_times[tick])


def _matching(
    route: Route, flights: Sequence[TimedJump], due: float, last: LivePlan, then: float
) -> float:
    """The time on a route that is most like the time `then` of the last plan."""
    wanted = _features(last.route, last.flights, np.array([then]))

    def best(times: Floats) -> float:
        unlike = ((_features(route, flights, times) - wanted) ** 2).sum(axis=1)
        return float(times[(unlike + _LATENESS_COST * (times - due) ** 2).argmin()])

    now = best(best(np.arange(0, route.duration, 2 * TICK)) + np.linspace(-2, 2, 41) * TICK)
    # News of setting off comes late. It is better to leave late than to skip the first step.
    waits = [leave - then for arrive, leave in last.route.stands if arrive < then < leave]
    for arrive, leave in route.stands[:-1].tolist() if waits else []:
        if arrive < now < leave + _JUST_LEFT:
            now = min(now, leave - min(waits[0], _POISE))
    return now


def _features(route: Route, flights: Sequence[TimedJump], times: Floats) -> Floats:
    """What the trunk is doing at some times, as points that are near when they look alike."""
    ticks, jumping = times * TICKS_PER_UNIT, np.zeros((len(times), 2))
    for flight in flights:
        share = ease(times, flight.leave - _GATHERING, flight.leave)
        share *= ease(times, flight.land + _RECOVERING, flight.land)
        jumping += share[:, None] * ahead(_JUMP_PHASE * (times - flight.leave))
    return np.column_stack([
        lookup(route.middle, ticks),
        _PAST_COST * lookup(route.middle, ticks - _HINDSIGHT * TICKS_PER_UNIT),
        _HEADING_COST * ahead(lookup(route.heading, ticks)),
        _SPEED_COST * lookup(route.speed, ticks),
        _JUMP_COST * jumping,
    ])  # fmt: skip


def _keep_the_lead(body: BodyModel, labels: Ints, last: LivePlan, then: float) -> None:
    """A gallop's leading leg is chosen as it begins, which a later plan no longer sees."""
    has_lead, count = gait_selection.leading_gaits(body.species), len(body.gaits)
    first, stop = (int((then + way * _SAME_LEAD) * TICKS_PER_UNIT) for way in (-1, 1))
    near = last.labels[max(first, 0) : stop]
    near = near[has_lead[near]]
    if len(near):
        own = has_lead[labels]
        labels[own] = labels[own] % count + near[0] - near[0] % count
