"""Each way of falling asleep from lying, and of waking. Units are those of `choreography`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from purrform.actions.pose_timeline import FRONTS, HINDS, HOVER, PoseTimeline
from purrform.actions.sitting import front_paw, hind_paw
from purrform.body.proportions import HAUNCH, HEAD, RIBS
from purrform.geometry.arrays import Floats
from purrform.solver.legs import LF, LH, RF, is_right

_SHUFFLE = np.array([0.12, 0.16])  # of the hips, into the curl
_BLOCK_TURN = 0.25  # the share of a dozing head's turn aside that a block on the trunk makes
_ROLLING = 0.6  # flanks that the trunk travels for each radian that it rolls


class Way(NamedTuple):
    """Each keys one phrase, and returns its natural length."""

    fall_asleep: Callable[[PoseTimeline], float]
    wake: Callable[[PoseTimeline], float]


def way_of_sleeping(s: PoseTimeline) -> Way:
    if s.poses.withdraws:
        return Way(_withdraw, _come_out)
    if s.fit.curl:
        return Way(_curl_up, _uncurl)
    return Way(_lie_flat, _roll_up) if s.fit.lies_flat else Way(_doze_off, _wake_from_doze)


def _shut_eyes(s: PoseTimeline, start: float, end: float) -> None:
    s.move(start, end, lids=1.0, ears=(0.3, 0.15), asleep=1.0)


def _stir(s: PoseTimeline) -> None:
    s.accent(0.0, 1.4, ears=(0.3, 0.2))
    s.move(0.3, 2.2, lids=0.2, asleep=0.0, ears=0.0)


def _curl_up(s: PoseTimeline) -> float:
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
    s.accent(2.4, 7.4, (RF,), held=(0, 0, 0.25))  # or its wrist would fold up to its shoulder
    s.move(2.5, 6.5, FRONTS, curl=0.8, toes=0.4)
    s.move(1.0, 5.0, HINDS, swivel=-0.1, toes=0.3)
    s.move(6.2, 7.8, range(4), up=0.0)
    s.move(0.2, 6.0, neck=(1.3 * curl, 0.0), head=(1.6 * curl, 0.15, 0.0))
    s.move(4.2, 9.4, neck=np.multiply(pose.neck, (curl, 1)))
    s.move(4.2, 9.4, head=np.multiply(pose.head, (curl, 1, 1)))
    s.accent(2.0, 5.6, lids=0.6)
    _shut_eyes(s, 5.4, 9.6)
    s.lay_tail(0.0, 5.0, pose.tail)
    s.sweep(0.4, 9.0, wrap=s.fit.wrap * np.array(pose.wrap))
    s.rest(10.0, HAUNCH, RIBS, HEAD)
    return 10.0


def _uncurl(s: PoseTimeline) -> float:
    """An ear, the eyes and the head wake in turn; then it rolls back onto its breastbone."""
    _stir(s)
    s.move(0.5, 1.5, range(4), up=HOVER)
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


def _doze_off(s: PoseTimeline) -> float:
    pose = s.poses.doze
    # The head nods and is caught once, before it sinks for good beside the forelegs.
    s.accent(1.0, 4.6, lids=0.7, neck=(0, 0.25), head=(0, 0.25, 0))
    s.move(1.2, 7.0, bend=pose.bend * s.fit.arch, arch=pose.arch, busy=1.0)
    turn = _BLOCK_TURN if s.fit.neckless else 1
    s.move(3.6, 9.4, neck=pose.neck, head=np.multiply(pose.head, (turn, 1, 1)))
    _shut_eyes(s, 5.0, 9.0)
    s.rest(10.0, RIBS, HEAD)
    return 10.0


def _wake_from_doze(s: PoseTimeline) -> float:
    _stir(s)
    pose = s.poses.lie
    s.move(0.8, 4.4, neck=s.neck(pose), head=pose.head, busy=0.0, bend=0.0, arch=pose.arch)
    return 4.4


def _folded(s: PoseTimeline, leg: int) -> Floats:
    """A hind paw halfway through the roll, from the hips. The lower one keeps off the floor."""
    place = (0.1, -0.34, 0.27) if leg == LH else (0.04, -0.42, 0.24)
    return np.asarray(s.body.reach[leg] * np.array(place))


def _lie_flat(s: PoseTimeline) -> float:
    """It keels over with its legs as they lay, and then lets them out. The head goes down last."""
    s.keep("lying")
    body, pose = s.body, s.poses.sleep
    for leg in range(4):
        if not s.value("hold", leg):
            s.pick_up(leg, 1.2, 2.8, left=abs(body.sockets[leg]) * is_right(leg))
    s.keep("rolling")
    flank = body.volume.flank
    hind, front = _ROLLING * flank * (pose.rolls - s.value("rolls"))
    s.move(
        1.8, 6.6, hips=s.value("hips") - (hind, 0), yaw=s.value("yaw") + (hind - front) / body.span
    )
    s.move(1.8, 6.6, rolls=pose.rolls, bend=pose.bend, arch=pose.arch, busy=1.0)
    s.move(3.0, 7.0, hind=flank, front=flank)
    for leg, paw in enumerate(np.array(pose.paws)):
        paw, late = paw * body.reach[leg] + (body.sockets[leg], 0, 0), 0.2 * leg
        s.move(3.0, 7.6 + late, (leg,), held=paw, curl=0.5, toes=0.4, heel=0.0, swivel=0.0)
        s.lay_paw(leg, 7.0, 8.8)
    s.accent(1.0, 6.6, neck=(0.5, -0.15), head=(0.4, 0.0, -0.2))
    s.move(3.0, 9.4, neck=pose.neck, head=pose.head)
    _shut_eyes(s, 5.4, 9.6)
    s.lay_tail(1.0, 6.0, pose.tail)
    s.sweep(1.0, 8.0, wrap=s.fit.wrap * np.array(pose.wrap))
    s.rest(10.0, HAUNCH, RIBS, HEAD)
    return 10.0


def _roll_up(s: PoseTimeline) -> float:
    """It throws its head up, draws its legs in, and rolls back onto its breastbone."""
    _stir(s)
    s.go_back("lying", 0.6, 4.6, "neck", "head")
    s.accent(0.6, 6.4, neck=(0.5, -0.15), head=(0.4, 0.0, 0.0))
    s.go_back("rolling", 0.6, 4.6, "held", "curl", "toes", "heel", "swivel", "up", legs=range(4))
    s.go_back("lying", 1.2, 4.8, "hind", "front")
    s.go_back("lying", 1.6, 6.0, "hips", "yaw", "rolls", "bend", "arch", "busy")
    for leg in range(4):
        if s.kept("lying", "air", leg):
            s.go_back("lying", 5.0, 6.6, "hold", "up", legs=(leg,))
        else:
            s.step(leg, 4.2, 6.8, s.value("spot", leg), high=0.3)
    s.go_back("lying", 5.0, 6.6, "flat", legs=range(4))
    s.sweep(1.6, 6.6, tail=s.kept("lying", "tail"), wrap=s.kept("lying", "wrap"))
    s.rest(6.8, HAUNCH, RIBS)
    return 6.8


def _withdraw(s: PoseTimeline) -> float:
    """It levels its neck and draws it into its shell, and its legs after it."""
    s.keep("lying")
    pose = s.poses.doze
    s.move(1.0, 5.0, neck=s.neck(pose), head=pose.head, busy=1.0)
    for leg in range(4):
        s.lift(leg, 2.0)
    s.move(2.0, 3.6, range(4), up=HOVER / 2, air=1.0)
    s.move(2.8, 9.0, withdrawn=1.0)
    _shut_eyes(s, 5.0, 9.0)
    return 9.0


def _come_out(s: PoseTimeline) -> float:
    _stir(s)
    s.move(0.6, 4.6, withdrawn=0.0)
    s.go_back("lying", 2.4, 6.0, "neck", "head", "busy")
    for leg in range(4):
        s.step(leg, 4.2 + 0.2 * leg, 5.6 + 0.2 * leg, s.value("spot", leg), high=0.2)
    return 6.2
