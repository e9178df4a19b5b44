"""Sit up straight, with the tail round the paws."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.locomotion.actions.action import Action, Level, stay
from purrform.locomotion.actions.score import FRONTS, HINDS, LF, LH, RF, RH, Score
from purrform.locomotion.sizing.bulk import HAUNCH
from purrform.locomotion.sizing.spine import ARCHES

_STEEPEST = 0.93  # the sine of the trunk's pitch


def hind_paw(s: Score, leg: int) -> Floats:
    """Forward and apart from where they stand, which leaves room for the belly between them."""
    ahead = min(0.16, s.habits.heels - 0.1)
    return np.array([(1 - leg) * min(0.9 * s.build.bulk.flank, s.build.sockets[LH] + 0.2), ahead])


def tuck_hind_paws(s: Score) -> None:
    s.step(LH, 0.4, 1.5, hind_paw(s, LH))
    s.step(RH, 1.55, 2.6, hind_paw(s, RH))


def behind_heels(s: Score) -> Floats:
    """A place for the hips, as they come down behind the hind paws."""
    paws = (s.value("spot", LH) + s.value("spot", RH)) / 2
    # Square to the slope, or a hock facing uphill would have to fold further than it can.
    downhill = _rump(s) * s.site.slope
    return np.array([-downhill[0], paws[1] - s.habits.heels - downhill[1]])


def _rump(s: Score) -> float:
    """A first guess at the height of the hips."""
    return min(s.build.bulk.rump, 1.15 * s.habits.hips)


def _sit_down(s: Score, level: Level, beats: float) -> float:
    build, pose, lying = s.build, s.poses.sit, level == "lying"
    # Forelegs that stand straight sit straight, unless the back is too short to reach so high.
    tall = max(0.865 * build.reach[LF] + build.rolling[LF, 0, 0], 0.985 * build.heights[1])
    span = np.interp(pose.arch * s.habits.arch, ARCHES, build.spans)
    tall, rump = min(tall, _rump(s) + _STEEPEST * span), _rump(s)
    if lying:
        s.accent(0.0, 3.6, neck=(0, -0.2), head=(0, -0.12, 0))
        s.move(0.4, 5.6, front=tall, low=0.0)
        s.move(0.8, 5.2, hind=rump, hips=behind_heels(s), arch=pose.arch, rolls=0.0)
        s.move(0.3, 2.6, FRONTS, flat=0.0, swivel=0.0, shrug=0.0)
    else:
        # The weight goes forward to free the hind paws; then the rump drops, and lands softly.
        s.accent(0.0, 3.0, hips=(0, 0.05))
        s.accent(0.0, 5.8, neck=(0, 0.3), head=(0, 0.16, 0), front=-0.06)
        tuck_hind_paws(s)
        s.move(0.8, 4.6, arch=pose.arch, bend=0.0)
        s.move(1.3, 5.2, hind=rump, hips=behind_heels(s))
        s.move(2.4, 5.0, HINDS, flat=1.0)
        s.move(4.0, 7.4, front=tall)
    s.move(1.5, 5.0, HINDS, swivel=-0.05)
    s.accent(4.4, 7.6, arch=0.1, front=-0.025)

    ahead = max(0.19 - 3 * build.tables.straight[LF], 0.7 * build.stance[LF, 1])
    left, right = (s.girdle(1, side * 0.8 * build.stance[LF, 0], ahead) for side in (1, -1))
    first = 0.5 if lying else 2.6
    s.step(LF, first, first + 1.4, s.value("spot", LF) * 0.45 + left * 0.55)
    s.step(RF, first + 1.4, first + 3.0, right)
    s.step(LF, first + 3.1, first + 4.5, left, high=0.8)
    s.move(3.4, 7.6, neck=s.neck(pose), head=pose.head, lids=0.0, ears=0.0, busy=0.0)
    s.lay_tail(0.8, 6.4, pose.tail)
    s.sweep(2.6, 9.0, wrap=s.habits.wrap * np.array(pose.wrap))
    s.rest(9.0, HAUNCH)
    return 9.0


def _hint_at_sitting(s: Score, depth: float) -> None:
    s.accent(0.0, 0.9, hind=-0.45 * depth, hips=(0, -0.16 * depth), arch=0.6 * depth)
    s.accent(0.1, 1.0, front=-0.05 * depth, neck=(0, -0.15 * depth), tail=-0.6 * depth)


SIT = Action(_sit_down, stay, "sitting", _hint_at_sitting)
