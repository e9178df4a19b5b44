"""Fit the ways in and out of a run of actions into the time that they have."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.locomotion.cues import Bout
from purrform.locomotion.actions.sit import SIT
from purrform.locomotion.actions.lie import LIE
from purrform.locomotion.actions.sleep import SLEEP
from purrform.locomotion.actions.stretch import STRETCH
from purrform.locomotion.actions.action import Action, Level
from purrform.locomotion.actions.score import Score
from purrform.locomotion.actions.stand import get_up

ACTIONS: dict[str, Action] = {
    "sit": SIT,
    "lie": LIE,
    "sleep": SLEEP,
    "stretch": STRETCH,
}
_BRISK, _QUICKEST = 0.6, 0.48  # times a phrase's natural length: by choice, and if it must
_MOVING = 0.72  # the share of a bout that is spent getting in and out, where it can be
_FULL_HINT = 8.0  # beats

Phrase = Callable[[Score], float]


class _Trial(Score):
    """Only times phrases, for which no paw need find a foothold."""

    def step(
        self, leg: int, start: float, end: float, to: Floats | None = None, high: float = 1.0
    ) -> None:
        pass


def routines(bouts: Sequence[Bout]) -> list[list[Bout]]:
    """Group bouts that follow on from each other, and so have no stand between them."""
    found: list[list[Bout]] = []
    for bout in bouts:
        if not found or bout.start > found[-1][-1].end + 1e-6:
            found.append([])
        found[-1].append(bout)
    return found


def compose(score: Score, bouts: Sequence[Bout]) -> None:
    """Write a routine, which starts and ends in the stand."""
    runs = [list(same) for _, same in groupby(bouts, lambda bout: bout.name)]
    bouts = [Bout(same[0].name, same[0].start, same[-1].end) for same in runs]
    trial = _Trial(score.build, score.site, score.standing)
    phrases: list[Phrase] = []
    natural, starts, scales = [], [], []
    level: Level = "standing"
    for bout in bouts:
        action, beats = ACTIONS[bout.name], bout.end - bout.start
        own: list[Phrase] = [partial(_enter, action, level, beats), action.leave]
        level = action.level
        if bout is bouts[-1]:
            own.append(partial(get_up, level=level))
        lengths = np.array([phrase(trial) for phrase in own])
        # An action with no way out fills its time by itself.
        share = _MOVING if level != "standing" else 1.0
        scale = float(np.clip(share * beats / max(lengths.sum(), 1e-9), _BRISK, action.slowest))
        phrases += own
        natural += lengths.tolist()
        scales += [scale] * len(own)
        starts += [bout.start, *(bout.end - scale * lengths[:0:-1].cumsum()[::-1])]

    spans, first, last = np.multiply(natural, scales), bouts[0].start, bouts[-1].end
    if _QUICKEST * sum(natural) > last - first:
        for bout in bouts:
            score.origin, score.scale = bout.start, bout.end - bout.start
            ACTIONS[bout.name].hint(score, min(1.0, score.scale / _FULL_HINT) ** 1.5)
        return
    if spans.sum() > last - first:
        scales = [(last - first) / sum(natural)] * len(scales)
        spans = np.multiply(natural, scales)
    # A bout that is too short for its phrases borrows from its neighbours.
    before = spans.cumsum() - spans
    idle = np.maximum.accumulate(np.maximum(starts - before, first))
    starts = (before + np.minimum(idle, last - spans.sum())).tolist()
    for phrase, start, scale in zip(phrases, starts, scales, strict=True):
        score.origin, score.scale = start, scale
        phrase(score)


def _enter(action: Action, level: Level, beats: float, score: Score) -> float:
    return action.enter(score, level, beats)
