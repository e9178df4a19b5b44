"""Lay a course's actions over its locomotion."""

import math
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from purrform.actions.breathing import enliven, pant
from purrform.actions.ground_contact import Lifts, rest_on_ground
from purrform.actions.pose_timeline import Footstep, PoseTimeline, Posture
from purrform.actions.postures import goals_for, standing_timeline
from purrform.actions.sequence import compose, sequences
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.filters import ease
from purrform.locomotion.chunks import TICKS_PER_UNIT, tick_times
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.posture.idle import idle_motion
from purrform.locomotion.trajectory.requests import ON_THE_MOVE, TimedAction
from purrform.solver.channels import Goals
from purrform.stage.terrain import Terrain

_HANDOVER = (2.5, 0.4)  # beats to take the body over from the stand, and the legs
_LEGS = Goals.fields["legs"].columns
_BODY = slice(Goals.fields["root"].columns.stop, _LEGS.start)


class _StagedSequence:
    """A routine's score. Resting it on the ground is costly, and waits until it is posed."""

    def __init__(self, timeline: PoseTimeline, sequence: Sequence[TimedAction]) -> None:
        compose(timeline, sequence)
        self.timeline, self._lock = timeline, threading.Lock()
        self._lifts: Lifts | None = None

    def postures(self, times: Floats) -> Posture:
        with self._lock:
            if self._lifts is None:
                self._lifts = rest_on_ground(self.timeline)
        return self._lifts.add_to(self.timeline.postures(times), times)


StagedSequences = dict[
    Hashable, _StagedSequence
]  # by all that each was made from, for one animal on one terrain


class ActionPlan:
    """A course's actions. `plain` gives new rows of goals without them, for any window.

    Scenes are added to `staged`, and taken from `known` if they are there.
    """

    def __init__(
        self,
        body: BodyModel,
        terrain: Terrain,
        actions: Sequence[TimedAction],
        steps: Sequence[Steps],
        seams: Ints,
        plain: Callable[[slice], Floats],
        staged: StagedSequences,
        known: StagedSequences,
    ) -> None:
        self._body, self._terrain, self._steps = body, terrain, steps
        self._seams, self.plain = seams, plain
        self._overlays = [action for action in actions if action.name in ON_THE_MOVE]
        standing = sequences([action for action in actions if action.name not in ON_THE_MOVE])
        self._sequences = [_settled(sequence, steps) for sequence in standing]
        self._stagings: dict[int, _StagedSequence] = {}
        self._shared, self._known = staged, known

    def over(self, plain: Floats, window: slice) -> Floats:
        """A window's rows of goals, with the actions laid over them."""
        goals, free = Goals(plain.copy()), np.ones(len(plain))
        for number, (sequence, _) in enumerate(self._sequences):
            start, end = sequence[0].start, sequence[-1].end
            ticks, rows = _overlap(window, start, end)
            if ticks.start >= ticks.stop:
                continue
            staging, times, base = self._staging(number), tick_times(ticks), goals[rows]
            postures = staging.postures(times)
            own = goals_for(self._body, staging.timeline.site, postures)
            enliven(
                own,
                base,
                postures,
                times,
                idle_motion(self._seams, ticks),
                staging.timeline.fit.wrap**2,
            )
            inside = np.minimum(times - start, end - times)[:, None]
            for columns, handover in zip((_BODY, _LEGS), _HANDOVER, strict=True):
                share = ease(inside, 0.0, min(handover, (end - start) / 2))
                base.values[:, columns] += share * (
                    own.values[:, columns] - base.values[:, columns]
                )
            free[rows] = 1 - postures.busy
        for action in self._overlays:
            ticks, rows = _overlap(window, action.start, action.end)
            if ticks.start < ticks.stop:
                pant(self._body, goals[rows], tick_times(ticks), action, free[rows])
        return goals.values

    def steps(self) -> tuple[Steps, ...]:
        """The course's steps, with those that the actions take."""
        staged = map(self._staging, range(len(self._sequences)))
        footsteps = [step for staging in staged for step in staging.timeline.footsteps]
        return tuple(
            _with_footsteps(own, [step for step in footsteps if step.leg == leg])
            for leg, own in enumerate(self._steps)
        )

    def _staging(self, number: int) -> _StagedSequence:
        """A routine, staged from the stand in its middle."""
        if number not in self._stagings:
            sequence, middle = self._sequences[number]
            stances = [(leg, np.searchsorted(leg.touchdown_times, middle)) for leg in self._steps]
            prints = np.array([np.insert(leg.points[k], 1, leg.heights[k]) for leg, k in stances])
            soles = np.array([leg.ypr[k] for leg, k in stances])
            tick, body, terrain = round(middle * TICKS_PER_UNIT), self._body, self._terrain
            stand = self.plain(slice(tick, tick + 1))[0]
            key = sequence, stand.tobytes(), prints.tobytes(), soles.tobytes()
            staging = self._known.get(key) or _StagedSequence(
                standing_timeline(body, terrain, Goals(stand), prints, soles), sequence
            )
            self._stagings[number] = self._shared[key] = staging
        return self._stagings[number]


def _settled(
    sequence: Sequence[TimedAction], steps: Sequence[Steps]
) -> tuple[tuple[TimedAction, ...], float]:
    """A routine that waits for the last paw, late after a turn on the spot; and its middle."""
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
