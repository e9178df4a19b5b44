"""Sleep curled up on one side, nose to tail."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.locomotion.actions import doze, lie
from purrform.locomotion.actions.action import Action, Level
from purrform.locomotion.actions.score import FRONTS, HINDS, HOVER, LF, LH, RF, Score
from purrform.locomotion.actions.sit import hind_paw
from purrform.locomotion.sizing.bulk import HAUNCH, HEAD, RIBS

_SHUFFLE = np.array([0.12, 0.16])  # of the hips, into the curl


def _folded(s: Score, leg: int) -> Floats:
    """A hind paw halfway through the roll, from the hips. The lower one keeps off the floor."""
    place = (0.1, -0.34, 0.27) if leg == LH else (0.04, -0.42, 0.24)
    return np.asarray(s.build.reach[leg] * np.array(place))


def _fall_asleep(s: Score, level: Level, beats: float) -> float:
    if not s.habits.curl:
        return doze.doze_off(s, level, beats)
    lying = max(0.0, lie.lie_down(s, level, beats) - 1.2)
    s.wait(lying)
    pose, flank, curl = s.poses.sleep, s.build.bulk.flank, s.habits.curl
    paws = s.build.reach[LH] * np.array(pose.paws)
    # The hips roll over first. The chest follows them round, and the head goes down last.
    s.move(0.0, 4.6, hind=flank, hips=s.value("hips") + _SHUFFLE, rolls=(1.15, 0.2))
    s.accent(0.0, 5.0, hind=0.09)
    s.move(
        0.4,
        6.4,
        bend=pose.bend * curl,
        turns=(-0.5 * curl, 0.55 * curl),
        arch=pose.arch,
        yaw=-0.5 * curl,
        busy=1.0,
    )
    s.move(2.0, 6.6, front=1.3 * flank, rolls=pose.rolls)
    # The hind legs stay folded until the roll has made room for them.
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
    s.move(
        4.2, 9.4, neck=np.multiply(pose.neck, (curl, 1)), head=np.multiply(pose.head, (curl, 1, 1))
    )
    s.accent(2.0, 5.6, lids=0.6)
    s.move(5.4, 9.6, lids=1.0, ears=(0.3, 0.15), asleep=1.0)
    s.lay_tail(0.0, 5.0, pose.tail)
    s.sweep(0.4, 9.0, wrap=s.habits.wrap * np.array(pose.wrap))
    s.rest(10.0, HAUNCH, RIBS, HEAD)
    return lying + 10.0


def _wake(s: Score) -> float:
    """An ear, the eyes and the head wake in turn; then it rolls back onto its breastbone."""
    if not s.habits.curl:
        return doze.wake_from_doze(s)
    s.accent(0.0, 1.4, ears=(0.3, 0.2))
    s.move(0.5, 1.5, range(4), up=HOVER)
    s.move(0.3, 2.2, lids=0.2, asleep=0.0, ears=0.0)
    s.move(0.5, 3.2, neck=(1.2 * s.habits.curl, -0.1), head=(1.3 * s.habits.curl, 0.05, 0.1))
    s.move(1.8, 6.2, neck=s.neck(s.poses.lie), head=s.poses.lie.head, busy=0.0)
    s.move(1.4, 5.2, front=s.build.bulk.breast, rolls=(1.0, 0.0))
    s.move(1.6, 6.0, bend=0.0, turns=0.0, arch=s.poses.lie.arch, yaw=0.0)
    s.move(2.6, 6.4, rolls=0.0, hind=s.habits.hips, hips=s.value("hips") - _SHUFFLE)
    for leg, start in ((RF, 1.5), (LF, 2.0)):
        s.step(leg, start, start + 3.8, lie.front_paw(s, leg), high=0.5)
    s.accent(1.8, 6.6, hind=0.09)
    for leg in HINDS:
        s.move(1.6, 4.8, (leg,), held=_folded(s, leg), flat=1.0, air=0.0)
        s.step(leg, 3.6, 6.6, hind_paw(s, leg), high=0.3)
    s.move(3.4, 5.8, FRONTS, flat=1.0)
    s.move(3.0, 6.4, HINDS, swivel=-0.05)
    s.lay_tail(1.6, 6.6, s.poses.lie.tail)
    s.sweep(1.6, 6.6, wrap=s.habits.wrap * np.array(s.poses.lie.wrap))
    s.rest(6.6, RIBS)
    return 6.6


def _hint_at_sleeping(s: Score, depth: float) -> None:
    lie._hint_at_lying(s, depth)
    s.accent(0.0, 1.0, lids=1.0, neck=(0, 0.4 * depth), head=(0, 0.35 * depth, 0))


SLEEP = Action(_fall_asleep, _wake, "lying", _hint_at_sleeping, slowest=1.7)
