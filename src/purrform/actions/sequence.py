"""Fit the ways in and out of a sequence of actions into the time that they have."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from purrform.actions.pose_timeline import Level, PoseTimeline
from purrform.actions.repertoire import AT_EASE
from purrform.actions.resting import LIE, SIT, SLEEP, Choreography, get_up
from purrform.actions.standing import STAND_AT_EASE, step_back, step_home
from purrform.actions.stretch import STRETCH
from purrform.geometry.arrays import Floats
from purrform.locomotion.trajectory.requests import TimedAction

_ACTIONS = {"sit": SIT, "lie": LIE, "sleep": SLEEP, "stretch": STRETCH, AT_EASE: STAND_AT_EASE}
_BRISK, _QUICKEST = 0.6, 0.48  # times a phrase's natural length: by choice, and if it must
_MOVING = 0.72  # the share of an action that is spent getting in and out, where it can be
_FULL_HINT, _HINT_POWER = 8.0, 1.5  # time units for a hint of full depth, and how a shorter fades

Phrase = Callable[[PoseTimeline], float]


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
    runs = [list(same) for _, same in groupby(actions, lambda action: action.name)]
    actions = [TimedAction(same[0].name, same[0].start, same[-1].end) for same in runs]
    trial = _Trial(timeline.body, timeline.site, timeline.standing, timeline.start)
    steps_aside = timeline.start is not timeline.standing
    phrases: list[Phrase] = []
    natural, starts, scales = [], [], []
    level: Level = "standing"
    for action in actions:
        choreography, time = _ACTIONS[action.name], action.end - action.start
        own: list[Phrase] = [partial(_enter, choreography, level, time), choreography.leave]
        level = choreography.level
        if action is actions[-1]:
            own.append(partial(get_up, level=level))
        if steps_aside and action is actions[0]:
            own[0] = partial(_enter_aside, choreography, time)
        if steps_aside and action is actions[-1]:
            own.append(step_back)
        lengths = np.array([phrase(trial) for phrase in own])
        # An action with no way out fills its time by itself.
        share = _MOVING if level != "standing" else 1.0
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
            _ACTIONS[action.name].hint(timeline, depth)
        return
    if spans.sum() > last - first:
        scales = [(last - first) / sum(natural)] * len(scales)
        spans = np.multiply(natural, scales)
    # An action that is too short for its phrases borrows from its neighbours.
    before = spans.cumsum() - spans
    idle = np.maximum.accumulate(np.maximum(starts - before, first))
    starts = (before + np.minimum(idle, last - spans.sum())).tolist()
    for phrase, start, scale in zip(phrases, starts, scales, strict=True):
        timeline.origin, timeline.scale = start, scale
        phrase(timeline)


def _enter(choreography: Choreography, level: Level, time: float, timeline: PoseTimeline) -> float:
    return choreography.enter(timeline, level, time)


def _enter_aside(choreography: Choreography, time: float, timeline: PoseTimeline) -> float:
    stepping = step_home(timeline)
    timeline.wait(stepping)
    return stepping + choreography.enter(timeline, "standing", time - 2 * stepping)
