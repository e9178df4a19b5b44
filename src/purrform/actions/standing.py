"""The keyframes of standing at rest, in the units of `resting`. It takes the place of a sit."""

from purrform.actions.pose_timeline import Level, PoseTimeline
from purrform.actions.resting import Choreography, get_up
from purrform.solver.legs import LH

_TIPPED = 1.0  # radians that a resting hoof is tipped onto its toe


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
