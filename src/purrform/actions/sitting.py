"""The keyframes of sitting, and of lying down and getting up by way of a sit, as a cat does.

Units are those of `choreography`.
"""

import numpy as np

from purrform.actions.body_fit import FORWARD_PAW
from purrform.actions.pose_timeline import FRONTS, HINDS, Level, PoseTimeline
from purrform.body.proportions import HAUNCH, RIBS
from purrform.body.spine import ARCHES
from purrform.geometry.arrays import Floats
from purrform.solver.legs import FRONT, LF, LH, RF, RH, side_of
from purrform.solver.pose import LOWER

_STEEPEST, _STEEPEST_ON_STRUTS = 0.93, 0.6  # the sine of the trunk's pitch in a sit
_SOCKET_RISE = 0.4  # the share of its drop below the girdle that a strut's socket then loses


def sit_down(s: PoseTimeline, level: Level) -> float:
    body, pose, lying = s.body, s.poses.sit, level == "lying"
    # Forelegs that stand straight sit straight, unless the back is too short to reach so high.
    tall = max(0.865 * body.reach[LF] + body.rolling[LF, 0, 0], 0.985 * body.heights[FRONT])
    span = np.interp(pose.arch * s.fit.arch, ARCHES, body.spans)
    steepest = _STEEPEST_ON_STRUTS if body.limbs.struts[FRONT] else _STEEPEST
    tall -= _SOCKET_RISE * body.limbs.socket_drop[FRONT]
    tall, rump = min(tall, _rump(s) + steepest * span), _rump(s)
    if lying:
        s.accent(0.0, 3.6, neck=(0, -0.2), head=(0, -0.12, 0))
        s.move(0.4, 5.6, front=tall, low=0.0)
        s.move(0.8, 5.2, hind=rump, hips=behind_heels(s), arch=pose.arch, rolls=0.0)
        s.move(0.3, 2.6, FRONTS, flat=0.0, swivel=0.0)
    else:
        # The weight goes forward to free the hind paws; then the rump drops, and lands softly.
        s.accent(0.0, 3.0, hips=(0, 0.05))
        s.accent(0.0, 5.8, neck=(0, 0.3), head=(0, 0.16, 0), front=-0.06)
        tuck_paws(s)
        s.move(0.8, 4.6, arch=pose.arch, bend=0.0)
        s.move(1.3, 5.2, hind=rump, hips=behind_heels(s))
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


def lie_like_a_sphinx(s: PoseTimeline, level: Level) -> float:
    pose, late = s.poses.lie, 0.0
    if level == "standing":
        # It looks at the floor, folds behind, and only then lets its chest down.
        late = 1.8
        s.accent(0.0, 3.0, hips=(0, 0.05))
        tuck_paws(s)
        s.accent(0.6, 7.5, arch=0.4)
        lower_hips(s, 1.2, 5.4)
        s.move(2.4, 5.2, HINDS, flat=1.0)
    else:
        lower_hips(s, 0.8, 5.2)
    s.accent(0.0, 6.0 + late, neck=(0, 0.5), head=(0, 0.3, 0))
    s.wait(late)
    s.move(0.3, 5.8, front=s.body.volume.breast, arch=pose.arch, bend=0.0)
    s.move(0.0, 5.0, HINDS, swivel=-0.05)
    fore_out(s, level)
    s.move(3.5, 6.5, low=1.0)
    s.move(3.0, 7.4, neck=s.neck(pose), head=pose.head, lids=0.12, ears=0.0, busy=0.0)
    s.accent(5.0, 8.0, neck=(0, 0.1), head=(0, 0.05, 0), rolls=(0.06, -0.03))
    s.lay_tail(0.4 - late, 6.0, pose.tail)
    s.sweep(1.5, 8.2, wrap=s.fit.wrap * np.array(pose.wrap))
    s.rest(8.2, RIBS)
    s.wait(-late)  # so that a phrase which carries on from this one counts from its start
    return 8.2 + late


def stand_up(s: PoseTimeline, level: Level) -> float:
    early = draw_in(s) if level == "lying" else 0.0
    if level == "lying":
        # The chest comes up first, on forelegs drawn in under it.
        s.accent(0.0, 3.6 + early, neck=(0, -0.22), head=(0, -0.1, 0))
        s.wait(early)
        s.step(LF, 0.1, 1.6, high=0.6)
        s.step(RF, 1.7, 3.3, high=0.8)
        s.move(0.3, 2.6, FRONTS, flat=0.0, swivel=0.0)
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


def tuck_paws(s: PoseTimeline) -> None:
    s.step(LH, 0.4, 1.5, hind_paw(s, LH))
    s.step(RH, 1.55, 2.6, hind_paw(s, RH))


def lower_hips(s: PoseTimeline, start: float, end: float) -> None:
    """The haunches rest on the heels, and not on the ground."""
    s.move(start, end, hind=s.fit.hips, hips=behind_heels(s))


def fore_out(s: PoseTimeline, level: Level) -> None:
    """Walk the front paws out, in shorter steps if they have far to go."""

    def partway(leg: int, share: float) -> Floats:
        return s.value("spot", leg) + share * (front_paw(s, leg) - s.value("spot", leg))

    if s.fit.shuffles:
        s.step(LF, 0.3, 1.6, partway(LF, 0.5), high=0.6)
        s.step(RF, 1.65, 2.9, partway(RF, 0.78), high=0.7)
        s.step(LF, 2.95, 4.2, front_paw(s, LF), high=0.55)
        s.step(RF, 4.25, 5.4, front_paw(s, RF), high=0.45)
    else:
        if level == "sitting":
            s.step(LF, 0.5, 1.9, partway(LF, 0.5))
        s.step(RF, 1.9, 3.5, front_paw(s, RF), high=0.8)
        s.step(LF, 3.5, 5.0, front_paw(s, LF), high=0.55)
    s.move(3.0, 5.8, FRONTS, flat=1.0)


def draw_in(s: PoseTimeline) -> float:
    """Bring forelegs that lie far out to where one step will do. Returns the time taken."""
    if not s.fit.shuffles:
        return 0.0
    for leg, start, share in ((RF, 0.0, 0.78), (LF, 1.2, 0.55), (RF, 2.4, 0.3)):
        near = s.girdle(FRONT, *s.body.stance[leg])
        s.step(leg, start, start + 1.2, near + share * (front_paw(s, leg) - near), high=0.5)
    s.move(0.3, 3.0, FRONTS, flat=0.0)
    s.move(0.4, 4.4, front=(s.value("front") + s.home("front")) / 2)
    return 3.5


def hind_paw(s: PoseTimeline, leg: int) -> Floats:
    """Forward and apart from where they stand, which leaves space for the belly between them."""
    ahead = min(0.16, s.fit.heels - 0.1)
    apart = min(0.9 * s.body.volume.flank, s.body.sockets[LH] + 0.2)
    return np.array([side_of(leg) * apart, ahead])


def front_paw(s: PoseTimeline, leg: int) -> Floats:
    """Where a paw lies when its elbow is on the ground. One is a little ahead of the other."""
    forearm = s.body.solver_rig.bones[leg, LOWER:].sum()
    ahead = s.fit.elbow + forearm * (FORWARD_PAW if leg == RF else 0.96)
    return s.girdle(FRONT, 1.15 * s.body.stance[leg, 0], ahead)


def behind_heels(s: PoseTimeline) -> Floats:
    """A place for the hips, as they come down behind the hind paws."""
    paws = (s.value("spot", LH) + s.value("spot", RH)) / 2
    # Square to the slope, or a hock facing uphill would have to fold further than it can.
    downhill = _rump(s) * s.site.slope
    return np.array([-downhill[0], paws[1] - s.fit.heels - downhill[1]])


def _rump(s: PoseTimeline) -> float:
    """A first guess at the height of the hips."""
    return min(s.body.volume.rump, 1.15 * s.fit.hips)
