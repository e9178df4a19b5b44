"""The keyframes of stepping aside, and of standing at rest, which takes the place of a sit.

Units are those of `choreography`.
"""

import math

from purrform.actions.choreography import Choreography, get_up
from purrform.actions.pose_timeline import Level, PoseTimeline
from purrform.solver.legs import LF, LH, RF, RH

_TIPPED = 1.0  # radians that a resting hoof is tipped onto its toe
_LONGEST_STEP = 0.45  # hip heights
_ROUND, _SWING = 3.6, 1.2  # time units in which all four paws step, and one does


def step_home(s: PoseTimeline) -> float:
    """Shuffle to the standing place, leading with the legs on that side."""
    way = s.home("hips") - s.value("hips")
    rounds = math.ceil(math.hypot(*way) / _LONGEST_STEP)
    order = (LH, LF, RH, RF) if way[0] > 0 else (RH, RF, LH, LF)
    s.move(0.0, _ROUND * rounds + 0.4, hips=s.home("hips"))
    for number in range(rounds):
        left = way * (rounds - 1 - number) / rounds
        for turn, leg in enumerate(order):
            start = _ROUND * (number + turn / 4)
            to = s.home("spot", leg) - left if left.any() else None
            s.step(leg, start, start + _SWING, to, high=0.7)
    return _ROUND * rounds + 0.4


def step_back(s: PoseTimeline) -> float:
    """Return to the prints from which it stepped aside."""
    s.standing = s.start
    return step_home(s)


def _enter(s: PoseTimeline, level: Level, time: float) -> float:
    rising = get_up(s, level)
    s.wait(rising)
    s.move(0.3, 5.0, neck=(0, 0.5 * s.fit.sag), head=(0, 0.12 * s.fit.sag, 0))
    s.move(1.0, 5.0, lids=0.4, ears=(0.45, 0.2))
    # The weight goes onto one hind leg, and the other hip drops as its leg goes slack.
    s.move(0.0, 3.4, hips=(-0.04, 0), hind=0.985 * s.home("hind"), rolls=(-0.07, 0))
    if s.body.species.legs.hind.kind == "hoofed":
        s.move(1.2, 4.2, (LH,), heel=_TIPPED)
    return rising + 5.0


def _leave(s: PoseTimeline) -> float:
    s.restore(0.0, 2.6, "neck", "head", "lids", "ears")
    s.restore(0.2, 2.2, "heel", legs=(LH,))
    s.restore(0.6, 3.2, "hips", "hind", "rolls")
    return 3.2


def _hint(s: PoseTimeline, depth: float) -> None:
    s.accent(0.0, 1.0, neck=(0, 0.3 * depth * s.fit.sag), lids=0.4 * depth)


STAND_AT_EASE = Choreography(_enter, _leave, "standing", _hint)
