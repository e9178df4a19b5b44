"""Fit the ways in and out of a sequence of actions into the time that they have."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

import numpy as np

from purrform.actions.catalogue import choreography_of
from purrform.actions.choreography import Choreography, Phrase, get_up
from purrform.actions.pose_timeline import Level, PoseTimeline
from purrform.actions.repeats import repeat
from purrform.actions.standing import step_back, step_home
from purrform.geometry.arrays import Floats
from purrform.locomotion.trajectory.requests import TimedAction

_BRISK, _QUICKEST = 0.6, 0.48  # times a phrase's natural length: by choice, and if it must
_MOVING = 0.72  # the share of an action that is spent getting in and out, where it can be
_FULL_HINT, _HINT_POWER = 8.0, 1.5  # time units for a hint of full depth, and how a shorter fades


class _Trial(PoseTimeline):
    """A timeline that only measures phrases, so its paws need find no footholds."""

    def step(
        self, leg: int, start: float, end: float, to: Floats | None = None, high: float = 1.0
    ) -> None:
        pass


def sequences(actions: Sequence[TimedAction]) -> list[list[TimedAction]]:
    """Group actions that follow on from each other, and so have no stand between them."""
    found: list[list[TimedAction]] = []
    for action in actions:
        if not found or action.start > found[-1][-1].end + 1e-6:
            found.append([])
        found[-1].append(action)
    return found


def compose(timeline: PoseTimeline, actions: Sequence[TimedAction]) -> None:
    """Key a sequence, which starts and ends in the stand."""
    actions = _merged(timeline, actions)
    trial = _Trial(timeline.body, timeline.site, timeline.standing, timeline.start)
    steps_aside = timeline.start is not timeline.standing
    phrases: list[Phrase] = []
    holds: dict[int, Phrase] = {}  # by the phrase that each comes after
    natural, starts, scales = [], [], []
    level: Level = "standing"
    for action in actions:
        choreography, time = choreography_of(timeline.poses, action.name), action.end - action.start
        if choreography.hold:
            holds[len(phrases)] = choreography.hold
        own: list[Phrase] = [partial(_enter, choreography, level, time), choreography.leave]
        level = choreography.level
        if action is actions[-1]:
            own.append(partial(get_up, level=level))
        if steps_aside and action is actions[0]:
            own[0] = partial(_enter_aside, choreography, time)
        if steps_aside and action is actions[-1]:
            own.append(step_back)
        lengths = np.array([phrase(trial) for phrase in own])
        # An action with no pose to rest in fills its time by itself.
        is_busy = level == "standing" or (level == "sitting" and choreography.usual)
        share = 1.0 if is_busy and not choreography.hold else _MOVING
        scale = min(max(share * time / max(lengths.sum(), 1e-9), _BRISK), choreography.slowest)
        phrases += own
        natural += lengths.tolist()
        scales += [scale] * len(own)
        starts += [action.start, *(action.end - scale * lengths[:0:-1].cumsum()[::-1])]

    spans, first, last = np.multiply(natural, scales), actions[0].start, actions[-1].end
    if _QUICKEST * sum(natural) > last - first:
        for action in actions:
            timeline.origin, timeline.scale = action.start, action.end - action.start
            depth = min(1.0, timeline.scale / _FULL_HINT) ** _HINT_POWER
            choreography_of(timeline.poses, action.name).hint(timeline, depth)
        return
    if spans.sum() > last - first:
        scales = [(last - first) / sum(natural)] * len(scales)
        spans = np.multiply(natural, scales)
    # An action that is too short for its phrases borrows from its neighbours.
    before = spans.cumsum() - spans
    idle = np.maximum.accumulate(np.maximum(starts - before, first))
    starts = (before + np.minimum(idle, last - spans.sum())).tolist()
    for number, (phrase, start, scale) in enumerate(zip(phrases, starts, scales, strict=True)):
        timeline.origin, timeline.scale = start, scale
        phrase(timeline)
        if hold := holds.get(number):
            repeat(timeline, trial, hold, start + spans[number], starts[number + 1])


def _merged(timeline: PoseTimeline, actions: Sequence[TimedAction]) -> list[TimedAction]:
    """A held action that follows itself goes on, while one that plays once plays again."""
    merged: list[TimedAction] = []
    for name, group in groupby(actions, lambda action: action.name):
        same, way = list(group), choreography_of(timeline.poses, name)
        is_once = way.usual and not way.hold
        merged += same if is_once else [TimedAction(name, same[0].start, same[-1].end)]
    return merged


def _enter(choreography: Choreography, level: Level, time: float, timeline: PoseTimeline) -> float:
    return choreography.enter(timeline, level, time)


def _enter_aside(choreography: Choreography, time: float, timeline: PoseTimeline) -> float:
    stepping = step_home(timeline)
    timeline.wait(stepping)
    return stepping + choreography.enter(timeline, "standing", time - 2 * stepping)
