"""Being hit, and dying. The units are those of `choreography`."""

from functools import partial

import numpy as np

from purrform.actions.choreography import ActionKind, Choreography, get_up, stay
from purrform.actions.dying import DEATH
from purrform.actions.easing import jolting
from purrform.actions.pose_timeline import Level, PoseTimeline
from purrform.solver.channels import TAIL_POINTS
from purrform.solver.legs import FRONT, HIND, LF, LH, RF, RH

_LENGTH, _HANDOVER, _STRUCK = 3.5, 0.3, 0.1  # time units
_SLOWEST = 2.2  # a small animal fills the shortest action, or its flinch would pass unseen
_SHOVE = 0.13, 0.24  # hip heights that the hips and the chest are knocked aside
_MOST_YAW = 0.16  # radians that this turns a short trunk
_OUT = np.linspace(0.3, 1.0, TAIL_POINTS)


def _hit(side: int, s: PoseTimeline, level: Level, time: float) -> float:
    """`side` is 1 for a blow on its left, and -1 for one on its right."""
    _flinch(s, side)
    if level != "standing":  # it has no step to take, and scrambles up instead
        s.wait(1.0)
        return 1.0 + get_up(s, level)
    _stagger(s, side)
    return _LENGTH


def _flinch(s: PoseTimeline, side: int) -> None:
    """The ribs give, the head is whipped away, and then it ducks and looks for what hit it."""
    s.event(_STRUCK, "hit")
    supple = s.fit.arch
    with s.eased(jolting):
        s.accent(0.0, 2.2, rolls=(0.1 * side, 0.24 * side), arch=0.6, turns=(0, -0.15 * side))
        s.accent(0.0, 2.0, bend=0.3 * side * supple, lids=1.0, jaw=0.4)
        s.accent(0.05, 2.0, neck=(-0.5 * side, -0.22))
        s.accent(0.12, 2.1, head=(-0.75 * side, -0.4, 0.4 * side))
        s.accent(0.0, 3.3, ears=(0.5, 1.0), busy=1.0)
        s.accent(0.25, 3.4, tail=-0.7 * _OUT)
    s.accent(0.0, 1.2, wag=0.6 * side * _OUT)
    s.accent(0.7, 2.4, wag=-0.45 * side * _OUT**2)
    s.accent(0.8, 3.2, neck=(0.2 * side, 0.35 * s.fit.sag))
    s.accent(1.1, _LENGTH, head=(0.35 * side, 0.15, -0.08 * side))


def _stagger(s: PoseTimeline, side: int) -> None:
    """The far legs step out to catch its weight, and push it back over its prints."""
    hips, chest = _SHOVE
    yaw = min((chest - hips) / s.body.span, _MOST_YAW)
    with s.eased(jolting):
        s.accent(0.0, 2.7, yaw=-yaw * side)
        s.accent(0.0, 3.3, hips=(-hips * side, -0.06))
        s.accent(0.1, 2.9, front=-s.give(FRONT, 0.11))
        s.accent(0.25, 3.4, hind=-s.give(HIND, 0.09))
    fore, hind = (RF, RH) if side > 0 else (LF, LH)
    s.step(fore, 0.1, 0.95, s.home("spot", fore) - (chest * side, 0.03), high=0.8)
    s.step(hind, 0.55, 1.4, s.home("spot", hind) - (1.2 * hips * side, 0.05), high=0.6)
    s.step(fore, 1.65, 2.55, high=0.6)
    s.step(hind, 2.3, 3.2, high=0.5)


def _wince(side: int, s: PoseTimeline, depth: float) -> None:
    """With no time for a step, the blow must still show and be marked."""
    s.event(0.05, "hit")
    depth = max(depth, 0.6)
    with s.eased(jolting):
        s.accent(0.0, 1.0, hips=(-0.08 * side * depth, 0), rolls=(0, 0.2 * side * depth))
        s.accent(0.0, 1.0, neck=(-0.4 * side * depth, 0), head=(-0.6 * side * depth, -0.2, 0))
        s.accent(0.0, 1.0, ears=(0.5, 1.0), lids=1.0)


def _hit_on(side: int) -> ActionKind:
    enter, hint = partial(_hit, side), partial(_wince, side)
    way = Choreography(enter, stay, "standing", hint, _SLOWEST, usual=_LENGTH, handover=_HANDOVER)
    return ActionKind("fight", "#e8a598", lambda _: way)


KINDS: dict[str, ActionKind] = {
    "hit-left": _hit_on(1),
    "hit-right": _hit_on(-1),
    "death": ActionKind("fight", "#a9a3ad", lambda _: DEATH),
}
