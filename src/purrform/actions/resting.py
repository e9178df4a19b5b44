"""The keyframes of sitting, lying, sleeping and getting up. The key poses are the species'.

Each line reads: from this time to that, move these channels of a `Posture` to these values, or
accent them by these amounts and back. Times are time units, lengths are hip heights and angles are
radians. Any other channel is a weight from 0 to 1.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from purrform.actions.lying import lie_down, rise
from purrform.actions.pose_timeline import FRONTS, HINDS, HOVER, Level, PoseTimeline
from purrform.actions.repertoire import lies_on_forearms
from purrform.actions.sitting import front_paw, hind_paw, sit_down, stand_up
from purrform.body.proportions import HAUNCH, HEAD, RIBS
from purrform.geometry.arrays import Floats
from purrform.solver.legs import LF, LH, RF

_SHUFFLE = np.array([0.12, 0.16])  # of the hips, into the curl
_BLOCK_TURN = 0.25  # the share of a dozing head's turn aside that a block on the trunk makes


@dataclass(frozen=True)
class Choreography:
    """Each function keys one phrase, and returns its natural length."""

    enter: Callable[[PoseTimeline, Level, float], float]  # from some level, with some time to fill
    leave: Callable[[PoseTimeline], float]  # as far as `level`, where the next action takes over
    level: Level
    hint: Callable[[PoseTimeline, float], None]  # if time is short: accents of a depth, from 0 to 1
    slowest: float = 1.3  # times their natural length that its phrases take when there is no hurry


def stay(timeline: PoseTimeline) -> float:
    """The way out of an action that is already at its level."""
    return 0.0


def get_up(s: PoseTimeline, level: Level) -> float:
    if level == "standing":
        return 0.0
    return rise(s) if level == "lying" else stand_up(s, level)


def _change_level(
    s: PoseTimeline, level: Level, way: Callable[[PoseTimeline, Level], float]
) -> float:
    """An animal that lies with its legs elsewhere than a sit has them stands up between the two."""
    if level == "standing" or lies_on_forearms(s.poses):
        return way(s, level)
    rising = get_up(s, level)
    s.wait(rising)
    length = way(s, "standing")
    s.wait(-rising)
    return rising + length


def _sit_down(s: PoseTimeline, level: Level, time: float) -> float:
    return _change_level(s, level, sit_down)


def _lie_down(s: PoseTimeline, level: Level, time: float) -> float:
    return 0.0 if level == "lying" else _change_level(s, level, lie_down)


def _fall_asleep(s: PoseTimeline, level: Level, time: float) -> float:
    if not s.fit.curl:
        return _doze_off(s, level, time)
    lying = max(0.0, _lie_down(s, level, time) - 1.2)
    s.wait(lying)
    pose, flank, curl = s.poses.sleep, s.body.volume.flank, s.fit.curl
    paws = s.body.reach[LH] * np.array(pose.paws)
    # The hips roll over first. The chest follows them round, and the head goes down last.
    s.move(0.0, 4.6, hind=flank, hips=s.value("hips") + _SHUFFLE, rolls=(1.15, 0.2))
    s.accent(0.0, 5.0, hind=0.09)
    s.move(0.4, 6.4, bend=pose.bend * curl, turns=(-0.5 * curl, 0.55 * curl))
    s.move(0.4, 6.4, arch=pose.arch, yaw=-0.5 * curl, busy=1.0)
    s.move(2.0, 6.6, front=1.3 * flank, rolls=pose.rolls)
    # The hind legs stay folded until the roll has made space for them.
    for hind in HINDS:
        s.carry(hind, 0.2, 3.0, _folded(s, hind))
        s.move(1.8, 5.4, (hind,), held=paws[hind])
    s.move(2.4, 5.6, HINDS, flat=0.0, air=1.0)
    s.move(2.4, 6.0, FRONTS, flat=0.0, air=1.0)
    s.carry(LF, 2.0, 6.2, paws[LF])
    s.carry(RF, 2.4, 6.6, paws[RF])
    s.move(2.5, 6.5, FRONTS, curl=0.8, toes=0.4)
    s.move(1.0, 5.0, HINDS, swivel=-0.1, toes=0.3)
    s.move(6.2, 7.8, range(4), up=0.0)
    s.move(0.2, 6.0, neck=(1.3 * curl, 0.0), head=(1.6 * curl, 0.15, 0.0))
    s.move(4.2, 9.4, neck=np.multiply(pose.neck, (curl, 1)))
    s.move(4.2, 9.4, head=np.multiply(pose.head, (curl, 1, 1)))
    s.accent(2.0, 5.6, lids=0.6)
    s.move(5.4, 9.6, lids=1.0, ears=(0.3, 0.15), asleep=1.0)
    s.lay_tail(0.0, 5.0, pose.tail)
    s.sweep(0.4, 9.0, wrap=s.fit.wrap * np.array(pose.wrap))
    s.rest(10.0, HAUNCH, RIBS, HEAD)
    return lying + 10.0


def _wake(s: PoseTimeline) -> float:
    """An ear, the eyes and the head wake in turn; then it rolls back onto its breastbone."""
    if not s.fit.curl:
        return _wake_from_doze(s)
    s.accent(0.0, 1.4, ears=(0.3, 0.2))
    s.move(0.5, 1.5, range(4), up=HOVER)
    s.move(0.3, 2.2, lids=0.2, asleep=0.0, ears=0.0)
    s.move(0.5, 3.2, neck=(1.2 * s.fit.curl, -0.1), head=(1.3 * s.fit.curl, 0.05, 0.1))
    s.move(1.8, 6.2, neck=s.neck(s.poses.lie), head=s.poses.lie.head, busy=0.0)
    s.move(1.4, 5.2, front=s.body.volume.breast, rolls=(1.0, 0.0))
    s.move(1.6, 6.0, bend=0.0, turns=0.0, arch=s.poses.lie.arch, yaw=0.0)
    s.move(2.6, 6.4, rolls=0.0, hind=s.fit.hips, hips=s.value("hips") - _SHUFFLE)
    for leg, start in ((RF, 1.5), (LF, 2.0)):
        s.step(leg, start, start + 3.8, front_paw(s, leg), high=0.5)
    s.accent(1.8, 6.6, hind=0.09)
    for leg in HINDS:
        s.move(1.6, 4.8, (leg,), held=_folded(s, leg), flat=1.0, air=0.0)
        s.step(leg, 3.6, 6.6, hind_paw(s, leg), high=0.3)
    s.move(3.4, 5.8, FRONTS, flat=1.0)
    s.move(3.0, 6.4, HINDS, swivel=-0.05)
    s.lay_tail(1.6, 6.6, s.poses.lie.tail)
    s.sweep(1.6, 6.6, wrap=s.fit.wrap * np.array(s.poses.lie.wrap))
    s.rest(6.6, RIBS)
    return 6.6


def _doze_off(s: PoseTimeline, level: Level, time: float) -> float:
    lying = max(0.0, _lie_down(s, level, time) - 1.2)
    s.wait(lying)
    pose = s.poses.doze
    # The head nods and is caught once, before it sinks for good beside the forelegs.
    s.accent(1.0, 4.6, lids=0.7, neck=(0, 0.25), head=(0, 0.25, 0))
    s.move(1.2, 7.0, bend=pose.bend * s.fit.arch, arch=pose.arch, busy=1.0)
    s.move(
        3.6,
        9.4,
        neck=pose.neck,
        head=np.multiply(pose.head, (_BLOCK_TURN if s.fit.neckless else 1, 1, 1)),
    )
    s.move(5.0, 9.0, lids=1.0, ears=(0.3, 0.15), asleep=1.0)
    s.rest(10.0, RIBS, HEAD)
    return lying + 10.0


def _wake_from_doze(s: PoseTimeline) -> float:
    s.accent(0.0, 1.4, ears=(0.3, 0.2))
    s.move(0.3, 2.2, lids=0.2, asleep=0.0, ears=0.0)
    pose = s.poses.lie
    s.move(0.8, 4.4, neck=s.neck(pose), head=pose.head, busy=0.0, bend=0.0, arch=pose.arch)
    return 4.4


def _hint_at_sitting(s: PoseTimeline, depth: float) -> None:
    s.accent(0.0, 0.9, hind=-0.45 * depth, hips=(0, -0.16 * depth), arch=0.6 * depth)
    s.accent(0.1, 1.0, front=-0.05 * depth, neck=(0, -0.15 * depth), tail=-0.6 * depth)


def _hint_at_lying(s: PoseTimeline, depth: float) -> None:
    s.accent(0.0, 0.9, hind=-0.36 * depth, arch=0.3 * depth)
    s.accent(0.1, 1.0, front=-0.36 * depth, neck=(0, 0.2 * depth), tail=-0.6 * depth)


def _hint_at_sleeping(s: PoseTimeline, depth: float) -> None:
    _hint_at_lying(s, depth)
    s.accent(0.0, 1.0, lids=1.0, neck=(0, 0.4 * depth), head=(0, 0.35 * depth, 0))


def _folded(s: PoseTimeline, leg: int) -> Floats:
    """A hind paw halfway through the roll, from the hips. The lower one keeps off the floor."""
    place = (0.1, -0.34, 0.27) if leg == LH else (0.04, -0.42, 0.24)
    return np.asarray(s.body.reach[leg] * np.array(place))


SIT = Choreography(_sit_down, stay, "sitting", _hint_at_sitting)
LIE = Choreography(_lie_down, stay, "lying", _hint_at_lying)
SLEEP = Choreography(_fall_asleep, _wake, "lying", _hint_at_sleeping, slowest=1.7)
