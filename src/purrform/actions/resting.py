"""The keyframes of sitting, lying, sleeping and getting up. The key poses are the species'.

Each line reads: from this time to that, move these channels of a `Posture` to these values, or
accent them by these amounts and back. Times are time units, lengths are hip heights and angles are
radians. Any other channel is a weight from 0 to 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from purrform.actions.body_fit import FORWARD_PAW
from purrform.actions.pose_timeline import FRONTS, HINDS, HOVER, PoseTimeline
from purrform.body.proportions import HAUNCH, HEAD, RIBS
from purrform.body.spine import ARCHES
from purrform.geometry.arrays import Floats
from purrform.solver.legs import FRONT, LF, LH, RF, RH, side_of
from purrform.solver.pose import LOWER

Level = Literal["standing", "sitting", "lying"]
_STEEPEST = 0.93  # the sine of the trunk's pitch in a sit
_SHUFFLE = np.array([0.12, 0.16])  # of the hips, into the curl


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


def _sit_down(s: PoseTimeline, level: Level, time: float) -> float:
    body, pose, lying = s.body, s.poses.sit, level == "lying"
    # Forelegs that stand straight sit straight, unless the back is too short to reach so high.
    tall = max(0.865 * body.reach[LF] + body.rolling[LF, 0, 0], 0.985 * body.heights[FRONT])
    span = np.interp(pose.arch * s.fit.arch, ARCHES, body.spans)
    tall, rump = min(tall, _rump(s) + _STEEPEST * span), _rump(s)
    if lying:
        s.accent(0.0, 3.6, neck=(0, -0.2), head=(0, -0.12, 0))
        s.move(0.4, 5.6, front=tall, low=0.0)
        s.move(0.8, 5.2, hind=rump, hips=_behind_heels(s), arch=pose.arch, rolls=0.0)
        s.move(0.3, 2.6, FRONTS, flat=0.0, swivel=0.0, shrug=0.0)
    else:
        # The weight goes forward to free the hind paws; then the rump drops, and lands softly.
        s.accent(0.0, 3.0, hips=(0, 0.05))
        s.accent(0.0, 5.8, neck=(0, 0.3), head=(0, 0.16, 0), front=-0.06)
        _tuck_paws(s)
        s.move(0.8, 4.6, arch=pose.arch, bend=0.0)
        s.move(1.3, 5.2, hind=rump, hips=_behind_heels(s))
        s.move(2.4, 5.0, HINDS, flat=1.0)
        s.move(4.0, 7.4, front=tall)
    s.move(1.5, 5.0, HINDS, swivel=-0.05)
    s.accent(4.4, 7.6, arch=0.1, front=-0.025)

    ahead = max(0.19 - 3 * body.solver_rig.straight[LF], 0.7 * body.stance[LF, 1])
    left, right = (s.girdle(FRONT, side * 0.8 * body.stance[LF, 0], ahead) for side in (1, -1))
    first = 0.5 if lying else 2.6
    s.step(LF, first, first + 1.4, s.value("spot", LF) * 0.45 + left * 0.55)
    s.step(RF, first + 1.4, first + 3.0, right)
    s.step(LF, first + 3.1, first + 4.5, left, high=0.8)
    s.move(3.4, 7.6, neck=s.neck(pose), head=pose.head, lids=0.0, ears=0.0, busy=0.0)
    s.lay_tail(0.8, 6.4, pose.tail)
    s.sweep(2.6, 9.0, wrap=s.fit.wrap * np.array(pose.wrap))
    s.rest(9.0, HAUNCH)
    return 9.0


def _lie_down(s: PoseTimeline, level: Level, time: float) -> float:
    if level == "lying":
        return 0.0
    pose, late = s.poses.lie, 0.0
    if level == "standing":
        # It looks at the floor, folds behind, and only then lets its chest down.
        late = 1.8
        s.accent(0.0, 3.0, hips=(0, 0.05))
        _tuck_paws(s)
        s.accent(0.6, 7.5, arch=0.4)
        _lower_hips(s, 1.2, 5.4)
        s.move(2.4, 5.2, HINDS, flat=1.0)
    else:
        _lower_hips(s, 0.8, 5.2)
    s.accent(0.0, 6.0 + late, neck=(0, 0.5), head=(0, 0.3, 0))
    s.wait(late)
    s.move(0.3, 5.8, front=s.body.volume.breast, arch=pose.arch, bend=0.0)
    s.move(0.0, 5.0, HINDS, swivel=-0.05)
    _fore_out(s, level)
    s.move(3.5, 6.5, low=1.0)
    s.move(3.0, 7.4, neck=s.neck(pose), head=pose.head, lids=0.12, ears=0.0, busy=0.0)
    s.accent(5.0, 8.0, neck=(0, 0.1), head=(0, 0.05, 0), rolls=(0.06, -0.03))
    s.lay_tail(0.4 - late, 6.0, pose.tail)
    s.sweep(1.5, 8.2, wrap=s.fit.wrap * np.array(pose.wrap))
    s.rest(8.2, RIBS)
    s.wait(-late)  # so that a phrase which carries on from this one counts from its start
    return 8.2 + late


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
        s.step(leg, start, start + 3.8, _front_paw(s, leg), high=0.5)
    s.accent(1.8, 6.6, hind=0.09)
    for leg in HINDS:
        s.move(1.6, 4.8, (leg,), held=_folded(s, leg), flat=1.0, air=0.0)
        s.step(leg, 3.6, 6.6, _hind_paw(s, leg), high=0.3)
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
    s.move(3.6, 9.4, neck=pose.neck, head=pose.head)
    s.move(5.0, 9.0, lids=1.0, ears=(0.3, 0.15), asleep=1.0)
    s.rest(10.0, RIBS, HEAD)
    return lying + 10.0


def _wake_from_doze(s: PoseTimeline) -> float:
    s.accent(0.0, 1.4, ears=(0.3, 0.2))
    s.move(0.3, 2.2, lids=0.2, asleep=0.0, ears=0.0)
    pose = s.poses.lie
    s.move(0.8, 4.4, neck=s.neck(pose), head=pose.head, busy=0.0, bend=0.0, arch=pose.arch)
    return 4.4


def get_up(s: PoseTimeline, level: Level) -> float:
    if level == "standing":
        return 0.0
    early = _draw_in(s) if level == "lying" else 0.0
    if level == "lying":
        # The chest comes up first, on forelegs drawn in under it.
        s.accent(0.0, 3.6 + early, neck=(0, -0.22), head=(0, -0.1, 0))
        s.wait(early)
        s.step(LF, 0.1, 1.6, high=0.6)
        s.step(RF, 1.7, 3.3, high=0.8)
        s.move(0.3, 2.6, FRONTS, flat=0.0, swivel=0.0, shrug=0.0)
        s.restore(0.5, 5.0, "front", "low")
        s.accent(1.0, 5.4, arch=0.35)
        s.wait(1.3)
    else:
        # Head and chest lean out over the front paws, and the hips follow.
        s.accent(0.0, 4.6, front=-0.09)
        s.restore(0.5, 4.0, "front", "low")
        s.step(LF, 0.8, 2.2)
        s.step(RF, 2.25, 3.7)
    s.accent(0.0, 5.0, neck=(0, 0.36), head=(0, 0.1, 0))
    s.restore(0.4, 4.4, "hips", "yaw", "bend", "turns", "rolls")
    s.restore(0.8, 4.6, "hind")
    s.restore(1.2, 5.0, "arch")
    s.restore(0.5, 2.8, "flat", "swivel", legs=HINDS)
    s.accent(2.4, 6.4, hips=(0, 0.05))
    s.step(LH, 3.8, 5.0)
    s.step(RH, 5.05, 6.3)
    s.restore(2.0, 6.0, "neck", "head", "lids", "ears", "busy")
    s.sweep(0.4, 5.2, wrap=s.home("wrap"))
    s.sweep(1.8, 6.6, tail=s.home("tail"))
    return early + 6.6 + 1.3 * (level == "lying")


def _hint_at_sitting(s: PoseTimeline, depth: float) -> None:
    s.accent(0.0, 0.9, hind=-0.45 * depth, hips=(0, -0.16 * depth), arch=0.6 * depth)
    s.accent(0.1, 1.0, front=-0.05 * depth, neck=(0, -0.15 * depth), tail=-0.6 * depth)


def _hint_at_lying(s: PoseTimeline, depth: float) -> None:
    s.accent(0.0, 0.9, hind=-0.36 * depth, arch=0.3 * depth)
    s.accent(0.1, 1.0, front=-0.36 * depth, neck=(0, 0.2 * depth), tail=-0.6 * depth)


def _hint_at_sleeping(s: PoseTimeline, depth: float) -> None:
    _hint_at_lying(s, depth)
    s.accent(0.0, 1.0, lids=1.0, neck=(0, 0.4 * depth), head=(0, 0.35 * depth, 0))


def _tuck_paws(s: PoseTimeline) -> None:
    s.step(LH, 0.4, 1.5, _hind_paw(s, LH))
    s.step(RH, 1.55, 2.6, _hind_paw(s, RH))


def _lower_hips(s: PoseTimeline, start: float, end: float) -> None:
    """The haunches rest on the heels, and not on the ground."""
    s.move(start, end, hind=s.fit.hips, hips=_behind_heels(s))


def _fore_out(s: PoseTimeline, level: Level) -> None:
    """Walk the front paws out, in shorter steps if they have far to go."""

    def partway(leg: int, share: float) -> Floats:
        return s.value("spot", leg) + share * (_front_paw(s, leg) - s.value("spot", leg))

    if s.fit.shuffles:
        s.step(LF, 0.3, 1.6, partway(LF, 0.5), high=0.6)
        s.step(RF, 1.65, 2.9, partway(RF, 0.78), high=0.7)
        s.step(LF, 2.95, 4.2, _front_paw(s, LF), high=0.55)
        s.step(RF, 4.25, 5.4, _front_paw(s, RF), high=0.45)
    else:
        if level == "sitting":
            s.step(LF, 0.5, 1.9, partway(LF, 0.5))
        s.step(RF, 1.9, 3.5, _front_paw(s, RF), high=0.8)
        s.step(LF, 3.5, 5.0, _front_paw(s, LF), high=0.55)
    s.move(3.0, 5.8, FRONTS, flat=1.0)


def _draw_in(s: PoseTimeline) -> float:
    """Bring forelegs that lie far out to where one step will do. Returns the time taken."""
    if not s.fit.shuffles:
        return 0.0
    for leg, start, share in ((RF, 0.0, 0.78), (LF, 1.2, 0.55), (RF, 2.4, 0.3)):
        near = s.girdle(FRONT, *s.body.stance[leg])
        s.step(leg, start, start + 1.2, near + share * (_front_paw(s, leg) - near), high=0.5)
    s.move(0.3, 3.0, FRONTS, flat=0.0)
    s.move(0.4, 4.4, front=(s.value("front") + s.home("front")) / 2)
    return 3.5


def _hind_paw(s: PoseTimeline, leg: int) -> Floats:
    """Forward and apart from where they stand, which leaves space for the belly between them."""
    ahead = min(0.16, s.fit.heels - 0.1)
    apart = min(0.9 * s.body.volume.flank, s.body.sockets[LH] + 0.2)
    return np.array([side_of(leg) * apart, ahead])


def _front_paw(s: PoseTimeline, leg: int) -> Floats:
    """Where a paw lies when its elbow is on the ground. One is a little ahead of the other."""
    forearm = s.body.solver_rig.bones[leg, LOWER:].sum()
    ahead = s.fit.elbow + forearm * (FORWARD_PAW if leg == RF else 0.96)
    return s.girdle(FRONT, 1.15 * s.body.stance[leg, 0], ahead)


def _folded(s: PoseTimeline, leg: int) -> Floats:
    """A hind paw halfway through the roll, from the hips. The lower one keeps off the floor."""
    place = (0.1, -0.34, 0.27) if leg == LH else (0.04, -0.42, 0.24)
    return np.asarray(s.body.reach[leg] * np.array(place))


def _behind_heels(s: PoseTimeline) -> Floats:
    """A place for the hips, as they come down behind the hind paws."""
    paws = (s.value("spot", LH) + s.value("spot", RH)) / 2
    # Square to the slope, or a hock facing uphill would have to fold further than it can.
    downhill = _rump(s) * s.site.slope
    return np.array([-downhill[0], paws[1] - s.fit.heels - downhill[1]])


def _rump(s: PoseTimeline) -> float:
    """A first guess at the height of the hips."""
    return min(s.body.volume.rump, 1.15 * s.fit.hips)


SIT = Choreography(_sit_down, stay, "sitting", _hint_at_sitting)
LIE = Choreography(_lie_down, stay, "lying", _hint_at_lying)
SLEEP = Choreography(_fall_asleep, _wake, "lying", _hint_at_sleeping, slowest=1.7)
