"""Lay a course's actions over its locomotion."""

import math
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from purrform.actions.breathing import enliven, pant
from purrform.actions.ground_contact import Lifts, rest_on_ground
from purrform.actions.pose_timeline import Footstep, PoseTimeline, Posture
from purrform.actions.postures import blank_score, goals_for
from purrform.actions.sequence import compose, routines
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.filters import ease
from purrform.locomotion.chunks import TICKS_PER_UNIT, beats
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.posture.idle import idle_motion
from purrform.locomotion.trajectory.requests import ON_THE_MOVE, TimedAction
from purrform.solver.channels import Goals
from purrform.stage.terrain import Terrain

_HANDOVER = (2.5, 0.4)  # beats to take the body over from the stand, and the legs
_LEGS = Goals.fields["legs"].columns
_BODY = slice(Goals.fields["root"].columns.stop, _LEGS.start)


class _Scene:
    """A routine's score. Resting it on the ground is costly, and waits until it is posed."""

    def __init__(self, score: PoseTimeline, routine: Sequence[TimedAction]) -> None:
        compose(score, routine)
        self.score, self._lock = score, threading.Lock()
        self._lifts: Lifts | None = None

    def postures(self, times: Floats) -> Posture:
        with self._lock:
            if self._lifts is None:
                self._lifts = rest_on_ground(self.score)
        return self._lifts.add_to(self.score.postures(times), times)


Scenes = dict[Hashable, _Scene]  # by all that each was made from, for one animal on one terrain


class Performance:
    """A course's actions. `plain` gives new rows of goals without them, for any window.

    Scenes are added to `scenes`, and taken from `known` if they are there.
    """

    def __init__(
        self,
        body: BodyModel,
        terrain: Terrain,
        actions: Sequence[TimedAction],
        steps: Sequence[Steps],
        seams: Ints,
        plain: Callable[[slice], Floats],
        scenes: Scenes,
        known: Scenes,
    ) -> None:
        self._build, self._terrain, self._steps = body, terrain, steps
        self._seams, self.plain = seams, plain
        self._overlays = [action for action in actions if action.name in ON_THE_MOVE]
        standing = routines([action for action in actions if action.name not in ON_THE_MOVE])
        self._routines = [_settled(routine, steps) for routine in standing]
        self._scenes: dict[int, _Scene] = {}
        self._shared, self._known = scenes, known

    def over(self, plain: Floats, window: slice) -> Floats:
        """A window's rows of goals, with the actions laid over them."""
        goals, free = Goals(plain.copy()), np.ones(len(plain))
        for number, (routine, _) in enumerate(self._routines):
            start, end = routine[0].start, routine[-1].end
            ticks, rows = _overlap(window, start, end)
            if ticks.start >= ticks.stop:
                continue
            scene, times, base = self._scene(number), beats(ticks), goals[rows]
            postures = scene.postures(times)
            own = goals_for(self._build, scene.score.site, postures)
            enliven(
                own, base, postures, times, idle_motion(self._seams, ticks), scene.score.fit.wrap**2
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
                pant(self._build, goals[rows], beats(ticks), action, free[rows])
        return goals.values

    def steps(self) -> tuple[Steps, ...]:
        """The course's steps, with those that the actions take."""
        scenes = map(self._scene, range(len(self._routines)))
        footsteps = [step for scene in scenes for step in scene.score.footsteps]
        return tuple(
            _with_footsteps(own, [step for step in footsteps if step.leg == leg])
            for leg, own in enumerate(self._steps)
        )

    def _scene(self, number: int) -> _Scene:
        """A routine, staged from the stand in its middle."""
        if number not in self._scenes:
            routine, middle = self._routines[number]
            stances = [(leg, np.searchsorted(leg.lands, middle)) for leg in self._steps]
            prints = np.array([np.insert(leg.points[k], 1, leg.heights[k]) for leg, k in stances])
            soles = np.array([leg.attitudes[k] for leg, k in stances])
            tick, body, terrain = round(middle * TICKS_PER_UNIT), self._build, self._terrain
            stand = self.plain(slice(tick, tick + 1))[0]
            key = routine, stand.tobytes(), prints.tobytes(), soles.tobytes()
            scene = self._known.get(key) or _Scene(
                blank_score(body, terrain, Goals(stand), prints, soles), routine
            )
            self._scenes[number] = self._shared[key] = scene
        return self._scenes[number]


def _settled(
    routine: Sequence[TimedAction], steps: Sequence[Steps]
) -> tuple[tuple[TimedAction, ...], float]:
    """A routine that waits for the last paw, late after a turn on the spot; and its middle."""
    first, middle = routine[0], (routine[0].start + routine[-1].end) / 2
    stances = [(leg, np.searchsorted(leg.lands, middle)) for leg in steps]
    landed = max((leg.lands[k - 1] for leg, k in stances if k), default=first.start)
    start = min(max(first.start, landed), (first.start + first.end) / 2)
    return (replace(first, start=start), *routine[1:]), middle


def _overlap(window: slice, start: float, end: float) -> tuple[slice, slice]:
    """The ticks of a window that lie between two times, and the same counted from its start."""
    first = max(window.start, math.ceil(start * TICKS_PER_UNIT))
    stop = min(window.stop, math.ceil(end * TICKS_PER_UNIT))
    return slice(first, stop), slice(first - window.start, stop - window.start)


def _with_footsteps(steps: Steps, added: Sequence[Footstep]) -> Steps:
    if not added:
        return steps
    lifts = [step.lift for step in added]
    at = np.searchsorted(steps.lifts, lifts)
    return Steps(
        lifts=np.insert(steps.lifts, at, lifts),
        lands=np.insert(steps.lands, at, [step.land for step in added]),
        flights=np.insert(steps.flights, at, False),
        points=np.insert(steps.points, at + 1, [step.point for step in added], axis=0),
        heights=np.insert(steps.heights, at + 1, [step.height for step in added]),
        attitudes=np.insert(steps.attitudes, at + 1, [step.attitude for step in added], axis=0),
        travel=np.insert(steps.travel, at + 1, steps.travel[at]),
    )
