"""The keyframes of each way of lying down, and of getting up, in the units of `choreography`."""

import math

import numpy as np

from purrform.actions import sitting
from purrform.actions.kneeling import Knee, buckle, knee_of, trail, unfold
from purrform.actions.pose_timeline import FRONTS, HINDS, HOVER, Level, PoseTimeline
from purrform.body.proportions import HAUNCH, RIBS
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.solver.legs import FRONT, HIND, LF, LH, RF, RH, girdle_of, side_of
from purrform.solver.pose import FOOT, TOES, UPPER

_STEEPEST = 0.62  # the sine of the pitch that kneeling gives the trunk, at most
_LEANING = 0.45  # the share of its lying lead on the girdle that a wrist has in a kneel
_FURTHEST_BACK = 0.3  # hip heights that a front paw is drawn back, to kneel
_ON_HAUNCH, _ASIDE = (0.85, 0.2), 0.8  # radians that the girdles roll; flanks that the hips shift
# Leg lengths left, up and forward of its hip, of each hind paw. The right one is lain on.
_FOLDED_ASIDE = (-0.14, -0.5, 0.3), (0.1, -0.4, 0.42)
_LEAST_FOLD = 0.45  # the share of their length that a folded thigh and shin still span
_KNEES_UP = 0.3  # radians that they turn against the roll
_OFF_HAUNCH = 2.9  # time units that the hips take before they can rise
_SPRAWL = 0.55  # the least share of a leg's length that a sprawled paw lies out from its socket
_FIRST = {"front": (0.0, 3.4), "hind": (3.8, 0.0), "together": (0.0, 0.5)}  # when each end rises


def lie_down(s: PoseTimeline, level: Level) -> float:
    """Only an animal that lies on its forearms may start from a sit."""
    way, wrist, knee = s.poses.lies_down, _wrist(s), _hind_knee(s)
    if wrist:
        return _kneel(s, wrist)
    if knee:
        return _stretch_out(s, knee)
    if way == "drop" and s.body.limbs.struts[FRONT]:  # they would come out through its back
        return _crouch(s)
    if way == "drop":
        return _drop(s)
    if way == "crouch" and level == "standing":
        return _crouch(s)
    return sitting.lie_like_a_sphinx(s, level)


def rise(s: PoseTimeline) -> float:
    wrist, knee, order, origin = _wrist(s), _hind_knee(s), s.poses.rises, s.origin
    if order == "hind" and s.body.limbs.struts[FRONT]:  # it has no wrists to lean on
        order = "together"
    if order == "front" and not (wrist or knee or s.poses.lies_down == "drop"):
        done = sitting.stand_up(s, "lying")
        s.origin = origin  # so that a phrase which carries on from this one counts from its start
        return done
    front, hind = _FIRST[order]
    early = max(_OFF_HAUNCH - hind, 0.0) if wrist else 0.0
    front, hind = front + early, hind + early
    s.move(0.0, 2.0, busy=1.0, lids=0.0, ears=0.0)
    s.restore(0.0, 3.0, "yaw", "bend", "turns", "rolls")
    if wrist:
        _off_haunch(s)
    else:
        s.move(0.0, 3.0, hips=(0, s.value("hips")[1]))
    s.sweep(0.4, 5.2, wrap=s.home("wrap"))
    s.sweep(hind + 0.8, hind + 5.6, tail=s.home("tail"))
    # The head is thrown up to lift the chest, and down to lift the hips.
    s.accent(front, front + 4.4, neck=(0, -0.25), head=(0, -0.1, 0))
    s.accent(hind, hind + 4.6, neck=(0, 0.45 * s.fit.sag), head=(0, 0.1, 0))
    if wrist and order == "hind":
        _onto_wrists(s, wrist, hind + 0.2, hind + 3.8)
    s.wait(front)
    done = front + (_rise_from_wrists(s, wrist) if wrist else _rise_from_forearms(s))
    s.wait(hind - front)
    last = max(done - 1.6 - hind, 0.0)  # when the last of the trunk can settle
    done = max(done, hind + (_rise_from_knees(s) if knee else _rise_from_hocks(s, last)))
    s.origin = origin
    s.restore(done - 4.6, done - 0.4, "neck", "head", "busy", "arch", "low")
    return done


def _wrist(s: PoseTimeline) -> Knee | None:
    return knee_of(s.body, LF) if s.poses.lies_down == "kneel" else None


def _hind_knee(s: PoseTimeline) -> Knee | None:
    return knee_of(s.body, LH) if s.poses.lies_down == "stretch" else None


def _belly_depth(s: PoseTimeline) -> float:
    """How far the belly hangs below the hips."""
    return float(s.body.heights[HIND] - s.body.proportions.belly)


def _settle(s: PoseTimeline, seated: float, end: float, *regions: int) -> float:
    """Bring the head and the tail to rest, as the hips are `seated` and some regions follow."""
    pose = s.poses.lie
    s.move(end - 5.0, end - 2.0, low=1.0)
    s.move(end - 4.6, end - 0.4, neck=s.neck(pose), head=pose.head, lids=0.12, ears=0.0, busy=0.0)
    s.lay_tail(seated - 5.0, seated, pose.tail)
    s.sweep(seated - 3.0, end, wrap=s.fit.wrap * np.array(pose.wrap))
    s.rest(end, *regions)
    return end


def _kneel(s: PoseTimeline, wrist: Knee) -> float:
    """It gathers its feet with its nose low, drops onto its wrists, and lets its hind end down."""
    body, pose = s.body, s.poses.lie
    s.move(0.0, 3.0, neck=(0, 0.55 * s.fit.sag), head=(0, 0.15, 0), busy=1.0, bend=0.0)
    s.move(0.2, 3.0, hind=0.96 * s.home("hind"), arch=0.6)
    sitting.tuck_paws(s)
    hips = sitting.behind_heels(s)
    paws = hips[1] + body.span + wrist.ahead - wrist.below
    paws = max(paws, body.span + body.stance[LF, 1] - _FURTHEST_BACK)
    s.step(LF, 1.0, 2.3, np.array([1.1 * body.stance[LF, 0], paws]), high=0.6)
    s.step(RF, 2.35, 3.5, np.array([1.1 * body.stance[RF, 0], paws - 0.04]), high=0.6)
    buckle(s, LF, wrist, 3.2, 5.4)
    buckle(s, RF, wrist, 4.0, 6.0)
    _onto_wrists(s, wrist, 2.9, 5.6)
    s.move(3.2, 6.4, neck=(0, 0.0), head=(0, 0.0, 0))
    s.move(6.2, 9.8, hind=_over_hocks(s), hips=hips, arch=pose.arch)
    # It tips onto its right haunch, which leaves both hind feet to its left.
    aside = _ASIDE * body.volume.flank
    s.move(6.6, 8.8, HINDS, flat=1.0, swivel=0.1)
    s.move(7.0, 10.4, front=body.volume.breast)
    for leg, paw in zip(HINDS, _FOLDED_ASIDE, strict=True):
        s.pick_up(leg, 8.6, 10.8)
        s.move(9.0, 12.0, (leg,), held=_aside(s, leg, paw))
        s.move(8.8, 11.6, (leg,), swivel=_KNEES_UP * side_of(leg), toes=0.3)
        s.lay_paw(leg, 11.0, 12.4)
    s.move(8.8, 12.4, hips=hips - (aside, 0), yaw=aside / body.span, rolls=_ON_HAUNCH)
    s.move(9.8, 12.4, hind=1.1 * body.volume.flank)
    s.accent(8.6, 12.0, neck=(0, 0.14))
    return _settle(s, 9.8, 12.6, HAUNCH, RIBS)


def _aside(s: PoseTimeline, leg: int, paw: tuple[float, float, float]) -> Floats:
    """A place for a hind paw that is clear of the belly, and not too near for its leg to fold."""
    bones, (left, up, forward) = s.body.solver_rig.bones[leg], s.body.reach[leg] * np.array(paw)
    line = np.array([left, min(up, -_belly_depth(s)) if leg == LH else up, forward])
    line *= max(1.0, (bones[FOOT] + _LEAST_FOLD * bones[UPPER:FOOT].sum()) / lengths(line))
    line[0] += s.body.sockets[leg]
    return line


def _off_haunch(s: PoseTimeline) -> None:
    """Roll back over the hind feet, and plant them."""
    s.move(0.0, 1.2, HINDS, up=HOVER)
    s.move(0.0, 2.0, hind=_over_hocks(s))
    s.move(0.0, 2.8, hips=sitting.behind_heels(s))
    s.move(1.2, 2.6, HINDS, flat=1.0, swivel=0.1)
    for leg in HINDS:
        s.step(leg, 0.8, 3.4, s.value("spot", leg), high=0.2)


def _over_hocks(s: PoseTimeline) -> float:
    """The height of the hips on folded hind legs."""
    return max(s.fit.hips, 0.75 * _belly_depth(s))


def _onto_wrists(s: PoseTimeline, wrist: Knee, start: float, end: float) -> None:
    """Carry the chest to over the wrists, with the hind legs standing."""
    span, lead = s.body.span, _LEANING * wrist.ahead
    front = _kneeling_height(s, wrist, lead)
    hind = min(0.96 * s.home("hind")[0], front + _STEEPEST * span)
    chest = s.value("spot", LF)[1] + wrist.below - lead
    level = math.sqrt(max(span**2 - (hind - front) ** 2, span**2 / 4))
    s.move(start, end, front=front, hind=hind, hips=(0, chest - level))


def _kneeling_height(s: PoseTimeline, wrist: Knee, lead: float) -> float:
    """Of the front girdle, with the wrists on the ground some way ahead of it."""
    return math.sqrt(max(wrist.upright**2 - lead**2, s.body.volume.breast**2))


def _stretch_out(s: PoseTimeline, knee: Knee) -> float:
    """It puts its hind legs out behind and kneels on them, and then walks its front feet out."""
    body = s.body
    s.move(0.0, 2.5, busy=1.0, bend=0.0)
    hips = min(max(_belly_depth(s), s.fit.hips), knee.upright)
    thigh = body.solver_rig.bones[LH, UPPER]
    back = knee.below + math.sqrt(max(thigh**2 - (hips - knee.ball) ** 2, 0.0))
    for leg, start, end in ((LH, 0.4, 4.0), (RH, 3.2, 6.0)):
        trail(s, leg, knee, start, end, np.array([1.1 * body.stance[leg, 0], -0.1 - back]))
    s.move(0.8, 5.0, hind=hips, hips=(0, -0.1), arch=s.poses.lie.arch)
    s.accent(0.5, 7.0, neck=(0, 0.2))
    s.wait(4.6)
    s.move(0.3, 5.8, front=body.volume.breast)
    sitting.fore_out(s, "standing")
    s.wait(-4.6)
    return _settle(s, 5.0, 12.4, HAUNCH, RIBS)


def _crouch(s: PoseTimeline) -> float:
    """Both ends sink together, over feet that are drawn in under the body."""
    s.accent(0.0, 5.0, neck=(0, 0.3), head=(0, 0.15, 0))
    sitting.tuck_paws(s)
    sitting.lower_hips(s, 1.0, 5.0)
    s.move(1.0, 5.2, front=s.body.volume.breast, arch=s.poses.lie.arch, bend=0.0)
    s.move(2.0, 4.8, HINDS, flat=1.0, swivel=-0.05)
    rig = s.body.solver_rig
    # Any other paw would tip up as its forearm lay down.
    if rig.paws[LF] == rig.legs[LF, TOES] or s.body.limbs.struts[FRONT]:
        s.step(LF, 1.6, 3.0, sitting.front_paw(s, LF), high=0.5)
        s.step(RF, 3.0, 4.4, sitting.front_paw(s, RF), high=0.5)
        s.move(2.6, 5.2, FRONTS, flat=1.0)
    return _settle(s, 5.0, 7.2, RIBS)


def _drop(s: PoseTimeline) -> float:
    """It sinks onto its belly between its feet, which it spreads if they are in the way."""
    body = s.body
    for leg, start in ((LF, 0.2), (RH, 0.7), (RF, 1.6), (LH, 2.1)):
        out = abs(body.sockets[leg]) + _SPRAWL * body.reach[leg]
        if out > abs(body.stance[leg, 0]):
            spot = s.girdle(girdle_of(leg), side_of(leg) * out, body.stance[leg, 1])
            s.step(leg, start, start + 1.4, spot, high=0.6)
    sink = body.proportions.belly
    s.move(1.2, 5.0, hind=s.home("hind") - sink, arch=s.poses.lie.arch, bend=0.0)
    s.move(1.6, 5.4, front=s.home("front") - sink)
    return _settle(s, 5.0, 7.2, HAUNCH, RIBS)


def _rise_from_wrists(s: PoseTimeline, wrist: Knee) -> float:
    body = s.body
    if s.poses.rises == "hind":  # it is kneeling, and steps up onto one foot and then the other
        unfold(s, LF, 0.0, 2.0)
        s.accent(0.9, 3.2, (LF,), curl=0.36 * wrist.fold)
        s.restore(0.8, 4.3, "front")
        unfold(s, RF, 1.5, 3.9)
        return 4.6
    # It props its chest on forelegs that are put out in front, and then stands over them.
    s.move(0.0, 2.4, front=_kneeling_height(s, wrist, wrist.ahead))
    unfold(s, LF, 0.4, 2.8)
    s.accent(1.7, 3.9, (LF,), curl=0.3 * wrist.fold)
    unfold(s, RF, 1.2, 3.8)
    s.move(1.4, 4.4, front=min(0.88 * s.home("front")[0], s.fit.hips + 0.8 * body.span))
    s.restore(4.4, 7.2, "front")
    return 7.2


def _rise_from_forearms(s: PoseTimeline) -> float:
    early = sitting.draw_in(s) if s.value("flat", LF) and s.poses.lies_down != "crouch" else 0.0
    s.step(LF, early + 0.9, early + 2.3, high=0.6)
    s.step(RF, early + 2.4, early + 3.8, high=0.7)
    s.move(0.3, early + 2.6, FRONTS, flat=0.0)
    s.restore(early / 2 + 0.3, early + 4.2, "front")
    return early + 4.6


def _rise_from_hocks(s: PoseTimeline, last: float) -> float:
    """The hind paws step back to their prints once the front has risen too, at `last`."""
    s.restore(0.4, 2.8, "flat", "swivel", legs=HINDS)
    kneels = s.poses.rises == "hind" and _wrist(s)
    s.restore(*((last - 2.4, last + 0.8) if kneels else (0.2, 3.8)), "hips", "hind")
    last = max(last, 3.4)
    s.step(LH, last, last + 1.2)
    s.step(RH, last + 1.25, last + 2.5)
    return last + 2.8


def _rise_from_knees(s: PoseTimeline) -> float:
    s.wait(1.5)
    unfold(s, LH, 0.0, 3.0)
    s.restore(0.6, 5.0, "hips", "hind")
    unfold(s, RH, 2.6, 5.2)
    return 7.4
