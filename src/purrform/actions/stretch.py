"""The keyframes of a stretch, in the units of `choreography`.

It is a deep bow with a yawn and then, given time, a rock forward with a hind leg out behind. An
animal that never bows reaches out with its neck instead.
"""

import numpy as np

from purrform.actions.body_fit import LONGEST_LEG
from purrform.actions.choreography import Choreography, get_up, stay
from purrform.actions.pose_timeline import FRONTS, Level, PoseTimeline
from purrform.geometry.arrays import Floats
from purrform.solver.legs import FRONT, LF, LH, RF, RH, side_of
from purrform.solver.pose import LOWER

_BOW, _ROCK = 16.0, 11.0  # time units, with the shortest hold
_STEEPEST = 0.55  # the sine of the trunk's pitch in a bow
_STRUT_OUT = 0.5  # the share of its length that a foreleg of one piece steps out
_LONGEST_HOLD, _PAUSE = 6.0, 2  # time units: of a bow, and to spare before a rock is added
_LEISURE = 1.25  # it plans for less time than it has, and so moves more slowly
_STIFF_LEAN = 0.3  # the share of a cat's rock forward that an animal which never bows makes
_BETWEEN = (60.0, 160.0)  # time units that it stands before stretching again


def _enter(s: PoseTimeline, level: Level, time: float) -> float:
    origin, used = s.origin, get_up(s, level)
    time /= _LEISURE
    random = np.random.default_rng(0)
    legs, first = 2 * s.poses.stretches_hind_legs, _bow if s.poses.lies_on_forearms else _reach
    while True:
        s.origin = origin
        s.wait(used)
        rocks = int(np.clip((time - used - _BOW - _PAUSE) // _ROCK, 0, legs))
        hold = float(np.clip(time - used - _BOW - rocks * _ROCK, 0, _LONGEST_HOLD))
        first(s, hold)
        for leg in (LH, RH)[:: random.choice([1, -1]) if used > _BETWEEN[0] else 1][:rocks]:
            _rock(s, leg)
        used += _BOW + hold + rocks * _ROCK
        gap = random.uniform(*_BETWEEN)
        if used + gap + _BOW > time:
            return used
        used += gap


def _raised(s: PoseTimeline, *lifts: float) -> Floats:
    """The share of a tail's rise that this species uses."""
    return np.asarray(s.home("tail") + s.fit.flag * (np.array(lifts) - s.home("tail")))


def _bow(s: PoseTimeline, hold: float) -> None:
    body, pose = s.body, s.poses.bow
    # Long legs under a short back keep the chest, and so the elbows, off the ground.
    chest = max(body.volume.breast, float(s.home("hind")[0]) - _STEEPEST * body.span)
    flat = float(np.interp(chest - body.volume.breast, (0.03, 0.2), (1.0, 0.0)))
    ahead = 0.42 * body.reach[LF] + 0.6 * max(s.fit.elbow, 0.0)
    most = np.sqrt(max((LONGEST_LEG * body.reach[LF]) ** 2 - chest**2, 0.0)) - body.stance[LF, 1]
    if body.limbs.struts[FRONT]:  # it cannot fold, so it lies out at full length
        flat, ahead, most = 1.0, body.solver_rig.bones[LF, LOWER] * _STRUT_OUT, np.inf
    out = body.stance + np.array([0, body.span + min(ahead, most - 0.25 * body.span)])
    # It gathers itself, walks its front paws out, and sinks back away from them.
    s.accent(0.0, 3.4, arch=0.3, hips=(0, 0.06), neck=(0, 0.3), head=(0, 0.2, 0))
    s.move(0.0, 3.0, busy=1.0, bend=0.0)
    s.step(LF, 0.7, 2.4, out[LF])
    s.step(RF, 2.45, 4.0, out[RF] + (0.0, 0.04))
    s.move(0.6, 3.6, front=0.84 * s.home("front"))
    s.move(2.8, 6.6, front=chest, hips=(0, -0.12), arch=pose.arch)
    s.move(2.8, 6.6, hind=1.04 * s.home("hind"))
    s.move(3.6, 5.6, FRONTS, flat=flat)
    s.move(2.8, 6.0, low=1.0)
    s.move(3.0, 6.8, neck=s.neck(pose), head=pose.head)
    s.sweep(1.5, 8.0, tail=_raised(s, *pose.tail))
    s.accent(5.0, 12.0 + hold, hips=(0, -0.06), front=-0.02)

    _yawn(s, hold)

    s.wait(10.0 + hold)
    s.restore(0.0, 3.4, "hips", "hind", "arch", "low")
    s.restore(0.7, 2.4, "flat", legs=FRONTS)
    s.move(0.2, 2.8, front=0.84 * s.home("front"))
    s.restore(2.2, 5.6, "front", "neck", "head", "busy", "bend")
    s.accent(0.4, 5.4, neck=(0, 0.25), arch=0.2)
    s.step(RF, 2.2, 3.8)
    s.step(LF, 3.8, 5.4)
    s.sweep(0.8, 6.0, tail=s.home("tail"))
    s.wait(6.0)


def _reach(s: PoseTimeline, hold: float) -> None:
    """It leans forward over its planted feet, with its neck long and its nose out."""
    s.move(0.0, 3.0, busy=1.0, bend=0.0)
    s.accent(0.0, 3.6, hips=(0, -0.04), neck=(0, -0.15), head=(0, 0.2, 0))
    s.move(2.0, 6.4, hips=(0, 0.12), arch=0.5 * s.poses.bow.arch, neck=(0, 0.4 * s.fit.sag))
    s.sweep(1.5, 8.0, tail=_raised(s, *s.poses.rock.tail))
    _yawn(s, hold)
    s.wait(10.0 + hold)
    s.restore(0.6, 4.6, "hips", "arch")
    s.restore(2.2, 5.6, "neck", "head", "busy", "bend")
    s.sweep(0.8, 6.0, tail=s.home("tail"))
    s.wait(6.0)


def _yawn(s: PoseTimeline, hold: float) -> None:
    """It opens slowly, strains, and shuts with a snap."""
    shut = 10.4 + 0.6 * hold
    s.move(4.8, 7.8, jaw=0.48, lids=1.0, ears=(0.5, 0.6), head=(0, -0.42, 0.06))
    s.accent(7.0, shut, head=(0.05, -0.1, 0.08), ears=(0.1, 0.15))
    s.move(shut - 1.2, shut, jaw=0.0)
    s.move(shut - 0.8, shut + 1.6, lids=0.0, ears=0.0, head=(0, 0.05, 0))


def _rock(s: PoseTimeline, leg: int) -> None:
    pose, side, reach = s.poses.rock, side_of(leg), s.body.reach[leg]
    lean = 1.0 if s.poses.lies_on_forearms else _STIFF_LEAN
    s.move(0.0, 3.8, hips=(-0.05 * side, 0.36 * lean), hind=(1 - 0.14 * lean) * s.home("hind"))
    s.move(0.0, 3.8, busy=1.0)
    s.move(0.4, 4.2, neck=pose.neck, head=pose.head, rolls=(0.12 * side, 0), lids=0.65)
    s.move(0.0, 3.8, front=0.99 * s.home("front"), arch=pose.arch)
    s.sweep(0.5, 5.5, tail=_raised(s, *pose.tail))
    trailing = (-0.4, -0.98) if s.poses.lies_on_forearms else (-0.68, -0.8)
    s.carry(leg, 1.6, 5.0, (s.body.stance[leg, 0], *(reach * np.array(trailing))))
    s.move(1.6, 4.0, (leg,), air=1.0)
    s.move(3.0, 5.6, (leg,), toes=0.7)
    for start in (5.0, 5.7, 6.4):  # it trembles at full stretch
        s.accent(start, start + 0.7, (leg,), up=0.014, toes=-0.15)
    s.step(leg, 7.2, 10.0, high=0.6)
    s.restore(7.0, 10.8, "hips", "hind", "front", "arch", "rolls", "neck", "head", "lids", "busy")
    s.sweep(7.0, _ROCK, tail=s.home("tail"))
    s.wait(_ROCK)


def _hint(s: PoseTimeline, depth: float) -> None:
    if s.poses.lies_on_forearms:
        s.accent(0.0, 0.95, front=-0.4 * depth, hips=(0, -0.15 * depth), arch=-depth)
    s.accent(0.1, 1.0, jaw=0.45 * depth, lids=depth, head=(0, -0.3 * depth, 0), tail=0.4 * depth)


STRETCH = Choreography(_enter, stay, "standing", _hint)
