"""Blend a course's actions over its locomotion. Times are time units, as in `locomotion`."""

import math
import threading
from bisect import bisect
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from purrform.actions.breathing import enliven, pant
from purrform.actions.catalogue import choreography_of
from purrform.actions.ground_contact import Lifts, rest_on_ground
from purrform.actions.low_ceiling import is_low, lying_instead, stay_ducked
from purrform.actions.pose_timeline import Footstep, PoseTimeline, Posture
from purrform.actions.postures import goals_for, standing_timeline
from purrform.actions.sequence import compose, sequences
from purrform.actions.side_step import with_room
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT, tick_times, with_margin
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.planner import StepPlan
from purrform.locomotion.posture import whole_body
from purrform.locomotion.posture.idle import idle_motion
from purrform.locomotion.trajectory.requests import ON_THE_MOVE, TimedAction
from purrform.solver.channels import Goals

_LEG_HANDOVER = 0.4  # time units to take the legs over from the stand
_LEGS = Goals.fields["legs"].columns
_BODY = slice(Goals.fields["root"].columns.stop, _LEGS.start)


class _Staged:
    """A sequence's keyframes. Resting them on the ground is costly, so it waits for a pose."""

    def __init__(self, timeline: PoseTimeline, sequence: Sequence[TimedAction]) -> None:
        self.is_low = is_low(timeline.body, timeline.site)
        sequence = lying_instead(sequence) if self.is_low else sequence
        self.handover = min(
            choreography_of(timeline.poses, each.name).handover for each in sequence
        )
        timeline = with_room(timeline, sequence)
        compose(timeline, sequence)
        self.timeline, self._lock = timeline, threading.Lock()
        self._lifts: Lifts | None = None

    def postures(self, times: Floats) -> Posture:
        with self._lock:
            self._lifts = self._lifts or rest_on_ground(self.timeline)
        return self._lifts.add_to(self.timeline.postures(times), times)


StagedSequences = dict[Hashable, _Staged]  # by their inputs, for one animal on one terrain


class ActionPlan:
    """A course's goals. Staged sequences are added to `staged`, and reused from `known`."""

    def __init__(
        self, body: BodyModel, plan: StepPlan, staged: StagedSequences, known: StagedSequences
    ) -> None:
        self.body, self.step_plan, self._shared, self._known = body, plan, staged, known
        actions = plan.speed_profile.actions
        self._overlays = [action for action in actions if action.name in ON_THE_MOVE]
        standing = sequences([action for action in actions if action.name not in ON_THE_MOVE])
        self._sequences = [_settled(sequence, plan.steps) for sequence in standing]
        self._staged: dict[int, _Staged] = {}

    def plain(self, window: slice) -> Floats:
        """New rows of goals for a window, without the actions."""
        plan = self.step_plan
        given = self.body, plan.route, plan.blend, plan.terrain, plan.steps, plan.flights
        carry = partial(whole_body.plan_body, *given)
        return with_margin(carry, len(plan.labels), whole_body.MARGIN, window, whole_body.AHEAD)

    def over(self, plain: Floats, window: slice) -> Floats:
        """A window's rows of goals, with the actions laid over them."""
        goals, free = Goals(plain.copy()), np.ones(len(plain))
        first = bisect(self._sequences, window.start * TICK, key=lambda each: each[0][-1].end)
        stop = bisect(self._sequences, window.stop * TICK, key=lambda each: each[0][0].start)
        for number in range(first, stop):
            sequence = self._sequences[number][0]
            start, end = sequence[0].start, sequence[-1].end
            ticks, rows = _overlap(window, start, end)
            if ticks.start >= ticks.stop:
                continue
            staged, times, base = self._stage(number), tick_times(ticks), goals[rows]
            postures, idle = staged.postures(times), idle_motion(self.step_plan.route.seams, ticks)
            own = goals_for(self.body, staged.timeline.site, postures)
            enliven(own, base, postures, times, idle, staged.timeline.fit)
            if staged.is_low:
                stay_ducked(self.body, own, base)
            inside, change = np.minimum(times - start, end - times), own.values - base.values
            for columns, handover in ((_BODY, staged.handover), (_LEGS, _LEG_HANDOVER)):
                share = ease(inside, 0.0, min(handover, (end - start) / 2))
                base.values[:, columns] += share[:, None] * change[:, columns]
            free[rows] = 1 - postures.busy
        for action in self._overlays:
            ticks, rows = _overlap(window, action.start, action.end)
            if ticks.start < ticks.stop:
                pant(self.body, goals[rows], tick_times(ticks), action, free[rows])
        return goals.values

    def timelines(self) -> list[PoseTimeline]:
        """The keyframes of each sequence of actions."""
        return [self._stage(number).timeline for number in range(len(self._sequences))]

    def steps(self) -> tuple[Steps, ...]:
        """The course's steps, with those that the actions take."""
        footsteps = [step for each in self.timelines() for step in each.footsteps]
        return tuple(
            _with_footsteps(own, [step for step in footsteps if step.leg == leg])
            for leg, own in enumerate(self.step_plan.steps)
        )

    def _stage(self, number: int) -> _Staged:
        """Key a sequence, starting from the standing pose at its middle."""
        if number not in self._staged:
            (sequence, middle), plan = self._sequences[number], self.step_plan
            stances = [(leg, np.searchsorted(leg.touchdown_times, middle)) for leg in plan.steps]
            prints = np.array([np.insert(leg.points[k], 1, leg.heights[k]) for leg, k in stances])
            soles = np.array([leg.ypr[k] for leg, k in stances])
            tick = round(middle * TICKS_PER_UNIT)
            stand = self.plain(slice(tick, tick + 1))[0]
            key = sequence, stand.tobytes(), prints.tobytes(), soles.tobytes()
            self._staged[number] = self._shared[key] = self._known.get(key) or _Staged(
                standing_timeline(self.body, plan.terrain, Goals(stand), prints, soles), sequence
            )
        return self._staged[number]


def _settled(
    sequence: Sequence[TimedAction], steps: Sequence[Steps]
) -> tuple[tuple[TimedAction, ...], float]:
    """A sequence that waits for the last paw to land after a turn on the spot, and its middle."""
    first, middle = sequence[0], (sequence[0].start + sequence[-1].end) / 2
    stances = [(leg, np.searchsorted(leg.touchdown_times, middle)) for leg in steps]
    landed = max((leg.touchdown_times[k - 1] for leg, k in stances if k), default=first.start)
    start = min(max(first.start, landed), (first.start + first.end) / 2)
    return (replace(first, start=start), *sequence[1:]), middle


def _overlap(window: slice, start: float, end: float) -> tuple[slice, slice]:
    """The ticks of a window that lie between two times, and the same counted from its start."""
    first = max(window.start, math.ceil(start * TICKS_PER_UNIT))
    stop = min(window.stop, math.ceil(end * TICKS_PER_UNIT))
    return slice(first, stop), slice(first - window.start, stop - window.start)


def _with_footsteps(steps: Steps, added: Sequence[Footstep]) -> Steps:
    if not added:
        return steps
    lifts = [step.lift for step in added]
    at = np.searchsorted(steps.liftoff_times, lifts)
    return Steps(
        liftoff_times=np.insert(steps.liftoff_times, at, lifts),
        touchdown_times=np.insert(steps.touchdown_times, at, [step.land for step in added]),
        flights=np.insert(steps.flights, at, False),
        points=np.insert(steps.points, at + 1, [step.point for step in added], axis=0),
        heights=np.insert(steps.heights, at + 1, [step.height for step in added]),
        ypr=np.insert(steps.ypr, at + 1, [step.ypr for step in added], axis=0),
        covered=np.insert(steps.covered, at + 1, steps.covered[at]),
    )
