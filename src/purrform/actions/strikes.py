"""Biting, swiping, kicking and butting. The units are those of `choreography`."""

from dataclasses import replace
from functools import partial

import numpy as np

from purrform.actions.airborne import crouch_of, hung, length_of, raised_tail, set_down, take_up
from purrform.actions.choreography import ActionKind, Choreography, Phrase, one_shot
from purrform.actions.pose_timeline import FRONTS, HINDS, PoseTimeline
from purrform.actions.room_to_move import fullest
from purrform.solver.legs import LF, LH, RF, RH

_LENGTHS = {"bite": 4.7, "swipe": 5.6, "kick": 4.4, "butt": 4.6}  # time units
_SLOWEST = 1.6  # times those, given the time
_LUNGE = 0.42  # of a leg's length, that the trunk is thrown forward
_SHELLED, _STIFF = 0.4, 0.7  # the shares of that in a shell, and on legs of one piece
_PINNED = (0.35, 0.9)  # the ears, outwards and back
_LASH = np.linspace(0.15, 0.7, 6)  # radians that a tail is swung aside


def _lunge_of(s: PoseTimeline, size: float) -> float:
    legs = min(length_of(s, LH), 1.25 * length_of(s, LF), 1.0)
    legs *= _STIFF if s.body.limbs.struts.any() else 1.0
    return size * _LUNGE * legs * (_SHELLED if s.poses.withdraws else 1.0)


def _stride(s: PoseTimeline, leg: int, start: float, end: float, forward: float) -> None:
    s.step(leg, start, end, s.home("spot", leg) + np.array([0.0, forward]))


def _bristle(s: PoseTimeline, length: float) -> None:
    """The ears go flat, and the tail rises and lashes, until it is over."""
    s.move(0.0, 0.6, busy=1.0)
    s.move(0.0, 0.8, ears=_PINNED, lids=0.25)
    s.restore(length - 1.3, length, "ears", "lids", "busy")
    s.accent(0.2, 0.5 * length, wag=s.fit.flag * _LASH)
    s.accent(0.35 * length, 0.85 * length, wag=-s.fit.flag * _LASH)


def _bite(s: PoseTimeline, size: float, aside: bool = True) -> float:
    """It coils back, springs onto its forepaws with its neck out, snaps, wrenches and backs off."""
    length, lunge, (hind, front) = _LENGTHS["bite"], _lunge_of(s, size), crouch_of(s)
    level = float(np.clip(0.85 * s.body.proportions.neck_rise, 0.1, 0.8))
    _bristle(s, length)
    s.move(0.0, 1.0, hips=(0.02, -0.16), hind=s.home("hind") - 0.15 * hind, arch=0.5)
    s.move(0.1, 1.0, front=s.home("front") - 0.13 * front, turns=(0, 0.08 * aside))
    s.move(0.1, 1.1, neck=(0.12 * aside, -0.2), head=(0, 0.2, 0), jaw=0.2)
    s.sweep(0.0, 1.4, tail=raised_tail(s, 0.1, 0.0, 0.0, 0.1, 0.2, 0.3))

    s.move(0.95, 1.85, hips=(0, lunge), hind=s.home("hind") - 0.08 * hind, arch=-0.5)
    s.accent(0.8, 1.9, front=0.13 * front)
    s.move(1.0, 1.9, HINDS, heel=0.55 * max(size, 0.0))
    _stride(s, LF, 0.95, 1.7, 1.25 * lunge)
    _stride(s, RF, 1.1, 1.9, 0.85 * lunge)
    s.move(1.1, 1.85, neck=(-0.05 * aside, level * size), turns=(0, -0.05 * aside))
    s.move(1.05, 1.6, head=(0, -0.35, 0.2 * aside), jaw=0.7)
    s.move(1.65, 1.95, jaw=0.0)
    s.move(1.6, 2.05, head=(0, 0.18, 0.3 * aside))
    s.event(1.9, "hit")
    s.accent(1.6, 2.7, front=-0.07 * front, lids=0.6)
    s.sweep(1.2, 2.6, tail=raised_tail(s, 0.7, 0.7, 0.6, 0.5, 0.4, 0.3))

    # It tears to one side and the other as it pulls back.
    if aside:
        s.accent(1.95, 2.75, neck=(0.25, 0), head=(0.45, 0, -0.45), rolls=(0, -0.08))
        s.accent(2.4, 3.3, neck=(-0.22, 0), head=(-0.4, 0, 0.15), rolls=(0, 0.06))
    s.move(2.3, 3.8, hips=(0, -0.04), arch=0.2)
    s.restore(2.3, 3.3, "heel", legs=HINDS)
    s.step(LF, 2.6, 3.45)
    s.step(RF, 3.3, 4.1)
    s.restore(2.9, 4.3, "hind", "front", "turns")
    s.restore(3.0, 4.5, "neck")
    s.restore(3.2, length, "head")
    s.restore(3.8, length, "hips", "arch")
    s.sweep(2.8, length, tail=s.home("tail"))
    return length


def _swipe(s: PoseTimeline, size: float) -> float:
    """It sits back, rises with one forepaw cocked, and falls forward behind the blow."""
    length, lunge, (hind, front) = _LENGTHS["swipe"], _lunge_of(s, size), crouch_of(s)
    rise = 0.36 * min(s.body.span, 1.1)
    _bristle(s, length)
    s.accent(0.0, 1.2, front=-0.1 * front, neck=(0, 0.2))
    s.move(0.0, 1.6, hips=(0.04, -0.2), hind=s.home("hind") - 0.24 * hind, arch=0.4)
    s.move(0.6, 1.9, front=s.home("front") + rise - 0.12 * hind)
    s.move(0.5, 1.8, turns=(0, -0.3), rolls=(0, -0.3), jaw=0.5)
    s.move(0.6, 1.9, neck=(-0.1, -0.15), head=(0.05, 0.12, -0.15))
    cocked = 1.3 + 0.7 * s.body.species.trunk.flexibility  # a heavy shoulder swings out, not up
    take_up(s, RF, 0.5, 1.6, hung(s, RF, 1.1, 0.55, 0.25))
    s.move(1.0, 1.95, (RF,), held=hung(s, RF, cocked, 0.6, 0.45))
    s.accent(0.5, 2.2, (RF,), curl=0.7)
    take_up(s, LF, 0.8, 1.7, hung(s, LF, 0.55, 0.68))
    s.move(0.8, 1.7, (LF,), curl=0.8, toes=0.4)
    s.sweep(0.0, 2.0, tail=raised_tail(s, 0.0, 0.1, 0.3, 0.5, 0.7, 0.9))

    # The hips go first, then the shoulder, and the paw last.
    s.move(1.6, 2.7, hips=(0, 0.6 * lunge), hind=s.home("hind") - 0.08 * hind, arch=-0.2)
    s.move(1.8, 2.9, turns=(0, 0.35), rolls=(0, 0.25))
    s.move(1.9, 3.1, front=s.home("front") - 0.15 * front)
    s.move(1.95, 3.05, (RF,), held=hung(s, RF, 0.8, 0.72, -0.16))
    s.accent(1.9, 3.1, (RF,), held=(0, 0.08, 0.3 * size * length_of(s, RF)))
    s.move(2.4, 3.2, (RF,), curl=0.7, toes=0.6)
    s.event(2.5, "hit")
    set_down(s, LF, 2.05, 2.75, 0.7 * lunge)
    s.move(2.0, 3.1, neck=(0.2, 0.35 * s.fit.sag), head=(0.12, 0.1, 0.2))
    s.move(2.6, 3.6, jaw=0.1)
    s.sweep(1.8, 3.4, tail=raised_tail(s, 0.8, 0.8, 0.7, 0.5, 0.3, 0.1))

    s.move(3.05, 3.7, (RF,), held=hung(s, RF, 0.25, 0.72))
    set_down(s, RF, 3.4, 4.1)
    s.restore(3.1, 4.8, "hips", "turns", "rolls", "arch")
    s.step(LF, 4.1, 5.05)
    s.restore(3.5, 5.2, "hind", "front")
    s.restore(3.7, length, "neck", "head", "jaw")
    s.sweep(3.4, length, tail=s.home("tail"))
    return length


def _kick(s: PoseTimeline, size: float) -> float:
    """It drops its head, bucks onto its forelegs, and lashes out with both hind feet."""
    length, (hind, front) = _LENGTHS["kick"], crouch_of(s)
    buck = size * 0.46 * min(s.body.span, 1.0)
    low = min(s.body.proportions.neck_rise + 0.15, 0.75) * s.fit.sag
    _bristle(s, length)
    s.accent(0.0, 1.1, neck=(0.2, -0.2), head=(0.4, -0.1, 0))  # a look behind
    s.move(0.0, 0.75, hind=s.home("hind") - 0.15 * hind, hips=(0, -0.05), arch=0.7)
    s.move(0.5, 1.5, neck=(0.05, low), head=(0.1, 0.45 * s.fit.sag, 0))
    s.move(0.5, 1.5, front=s.home("front") - 0.1 * front, hips=(0, 0.14))
    s.move(0.75, 1.85, hind=s.home("hind") + buck)
    s.move(1.3, 1.9, arch=-0.7, rolls=(0.14, 0))
    s.move(1.85, 3.0, hind=s.home("hind") - 0.12 * hind)
    for leg, late, high in ((LH, 0.0, 1.5), (RH, 0.1, 1.3)):
        take_up(s, leg, 0.95 + late, 1.4 + late, hung(s, leg, -0.15, 0.6))
        s.move(0.95 + late, 1.4 + late, (leg,), toes=0.6)
        s.move(1.35 + late, 1.85 + late, (leg,), held=hung(s, leg, -high * size, 1.04, 0.04))
        s.move(1.95 + late, 2.55 + late, (leg,), held=hung(s, leg, -0.35, 0.72))
        set_down(s, leg, 2.3 + late, 2.75 + late)
    s.event(1.8, "hit")
    s.sweep(0.6, 1.9, tail=np.maximum(s.home("tail"), (1.1, 0.9, 0.5, 0.1, -0.2, -0.3)))
    s.accent(1.7, 3.1, tail=np.linspace(0.0, 0.9, 6))  # its tip flies on as the rump drops

    s.move(2.0, 3.1, arch=0.3, rolls=(-0.04, 0), hips=(0, -0.03))
    s.restore(2.3, 3.4, "front")
    s.move(2.2, 3.4, neck=(0, -0.12))
    s.move(2.4, 3.6, head=(0, -0.12, 0))
    s.restore(3.0, 4.1, "hind", "arch", "rolls", "hips")
    s.restore(3.5, length, "neck", "head")
    s.sweep(1.9, 3.9, tail=s.home("tail"))
    return length


def _butt(s: PoseTimeline, size: float) -> float:
    """It drops its head and leans back, drives forward behind its brow, and tosses."""
    length, lunge, (hind, front) = _LENGTHS["butt"], _lunge_of(s, size), crouch_of(s)
    low = min(s.body.proportions.neck_rise + 0.6, 1.2) * max(s.fit.sag, 0.4)
    bow = float(np.interp(s.body.neck, (0.1, 0.4), (0.3, 0.18)))  # for want of a neck to lower
    _bristle(s, length)
    s.move(0.0, 1.1, hips=(0, -0.18), hind=s.home("hind") - 0.04 * hind, arch=0.8)
    s.move(0.1, 1.2, front=s.home("front") - bow * front, neck=(-0.08, low))
    s.move(0.25, 1.35, head=(-0.1, 0.5 + 0.6 * s.fit.sag, -0.15))
    s.sweep(0.2, 2.0, tail=np.maximum(s.home("tail"), (0.7, 0.6, 0.3, 0.0, -0.2, -0.3)))

    s.move(1.1, 2.0, hips=(0, lunge), arch=-0.2)
    _stride(s, RF, 1.05, 1.7, 0.9 * lunge)
    _stride(s, LF, 1.35, 2.0, 1.2 * lunge)
    s.move(1.2, 2.0, HINDS, heel=0.5 * size)
    s.event(1.9, "hit")
    s.accent(1.5, 2.3, lids=0.6)

    # The forelegs straighten under the toss, and the horns hook to one side.
    s.move(1.8, 2.45, front=s.home("front"), rolls=(0, 0.12), turns=(0, 0.12))
    s.move(1.8, 2.55, neck=(0.25, -0.45 * size))
    s.move(1.9, 2.65, head=(0.3, -0.5 * size, 0.45))
    s.accent(2.0, 3.4, jaw=0.25)
    s.accent(2.5, 3.9, front=-0.06 * front)

    s.move(2.5, 3.9, hips=(0, -0.03))
    s.restore(2.5, 3.4, "heel", legs=HINDS)
    for leg, start in zip(FRONTS, (2.7, 3.35), strict=True):
        s.step(leg, start, start + 0.75)
    s.move(2.7, 3.8, neck=(-0.05, 0.15))
    s.move(2.85, 3.95, head=(-0.1, 0.15, -0.08))
    s.restore(2.8, 4.2, "hind", "arch", "rolls", "turns")
    s.restore(3.85, length, "hips", "neck", "head")
    s.sweep(2.5, length, tail=s.home("tail"))
    return length


_WAYS = {"bite": _bite, "swipe": _swipe, "kick": _kick, "butt": _butt}


def strike_forms(way: str) -> list[Phrase]:
    """From the fullest to the smallest, which is a straight snap on the spot."""
    own = [partial(_WAYS[way], size=size) for size in (1.0, 0.6)]
    return [*own, *(partial(_bite, size=size, aside=False) for size in (1.0, 0.5, -0.15))]


def _attack(way: str) -> Choreography:
    phrase = partial(fullest, forms=strike_forms(way))
    return replace(one_shot(phrase, _LENGTHS[way]), slowest=_SLOWEST, steps_aside=False)


_STRIKES = {way: _attack(way) for way in _WAYS}
KINDS = {"attack": ActionKind("fight", "#e89a8c", lambda actions: _STRIKES[actions.attacks])}
