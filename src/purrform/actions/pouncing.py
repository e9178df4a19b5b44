"""A pounce, in the units of `choreography`.

An action ends where it began, so the animal then backs to its place. It leaps as far as it has
time to come back from. A game's clip is cut from the longest leap, before it backs.
"""

import math
from functools import partial

import numpy as np

from purrform.actions.airborne import (
    crouch_of,
    curve,
    hung,
    length_of,
    raised_tail,
    set_down,
    take_up,
    travel,
)
from purrform.actions.choreography import ActionKind, Choreography, Trip, dip, get_up, stay
from purrform.actions.pose_timeline import FRONTS, HINDS, Level, PoseTimeline
from purrform.actions.room_to_move import fullest
from purrform.actions.strikes import strike_forms
from purrform.body.bulk import bulk_of
from purrform.solver.legs import LF, LH, RF, RH

# Time units.
_TAKEOFF, _LEAP = 3.6, 9.0  # into the pounce; and until it stands again
_PUSH, _BRAKE = 0.75, 0.9  # on the hind legs before the flight, and on the forelegs after it
_ROUND = 2.2  # in which all four paws step back
_FLIGHT = 1.35, 1.9  # of the shortest leap and the longest
# Hip heights.
_BACK_STEP, _LONGEST = 0.55, 4.4
_HIGH_JUMP = 2.0  # a species with this much `rise` has the longest flight
# The rest are ratios and counts.
_BODY_LENGTHS, _USUAL_ROUNDS = 1.1, 2
_OVER_PAWS = 0.42  # of a leg's length: the most that the trunk travels over it as it pushes
_WIGGLES = 0.7  # the trunk's flexibility from which it treads before it leaps


def _enter(s: PoseTimeline, level: Level, time: float) -> float:
    rising = get_up(s, level)
    s.wait(rising)
    strike = strike_forms(s.poses.attacks)
    bulk = bulk_of(s.body)
    longest = min(_BODY_LENGTHS * (bulk.nose + bulk.rump), _LONGEST)
    rounds = max(int((time - rising - _LEAP) / _ROUND + 0.01), _USUAL_ROUNDS)
    leaps = [
        partial(_pounce, far=min(count * _BACK_STEP, longest), longest=longest)
        for count in sorted({rounds, _USUAL_ROUNDS, 1}, reverse=True)
    ]
    return rising + fullest(s, [*leaps, *strike])


def _pounce(s: PoseTimeline, far: float, longest: float) -> float:
    spring = min(s.body.species.jump.rise / _HIGH_JUMP, 1.0)
    flight = float(np.interp(far / longest * (1 + spring) / 2, (0, 1), _FLIGHT))
    flight = max(flight, math.sqrt(far))  # a long, low animal would skim the ground
    _gather(s)
    _fly(s, far, flight)
    _strike(s, _TAKEOFF + flight)
    s.wait(_LEAP)
    return _LEAP + _back_home(s, far)


def _gather(s: PoseTimeline) -> None:
    """It sinks with its eyes on its prey, and shifts its weight back. `_fly` has the heights."""
    s.move(0.0, 0.8, busy=1.0, ears=(-0.15, -0.2))
    s.move(0.1, 1.5, neck=(0, 0.7 * s.body.proportions.neck_rise * s.fit.sag), head=(0, -0.05, 0))
    s.accent(0.3, _TAKEOFF + 0.2, hips=(0, -0.1))
    s.accent(1.8, _TAKEOFF, hips=(0, -0.07))
    s.move(1.0, 2.9, arch=0.55)
    s.sweep(0.0, 1.8, tail=raised_tail(s, -0.1, -0.2, -0.1, 0.0, 0.2, 0.5))
    if s.body.species.trunk.flexibility < _WIGGLES:
        return
    for beat, leg in enumerate((LH, RH, LH)):
        start, side = 0.9 + 0.55 * beat, (-1) ** beat
        s.accent(start, start + 0.8, (leg,), heel=0.5)
        s.accent(start, start + 0.9, rolls=(0.16 * side, 0), turns=(0.14 * side, 0))
        s.accent(start + 0.2, start + 1.2, wag=side * s.fit.flag * np.linspace(0.0, 0.6, 6))


def _fly(s: PoseTimeline, far: float, flight: float) -> None:
    """The middle of the trunk falls freely, while it tips from nose up to nose down."""
    leave, land, (hind, front) = _TAKEOFF, _TAKEOFF + flight, crouch_of(s)
    speed = far / (flight + (_PUSH + _BRAKE) / 2)
    pushed = min(speed * _PUSH / 2, _OVER_PAWS * length_of(s, LH))
    braked = min(speed * _BRAKE / 2, _OVER_PAWS * length_of(s, LF))
    speed = (far - pushed - braked) / flight
    travel(
        s,
        (leave - 2 * pushed / speed, 0, 0),
        (leave, pushed, speed),
        (land, far - braked, speed),
        (land + 2 * braked / speed, far, 0),
    )
    # The lower end of the trunk is just within reach of the ground, as it leaves and as it lands.
    tilt, up = 0.36 * min(s.body.span, 1.2), flight / 2
    trailing, reaching = 0.3 * pushed**2 + 0.04, 0.6 * braked**2 + 0.05
    tip, drift = tilt / flight, (trailing - reaching) / flight
    hind_down = land + 0.5
    curve(
        s,
        "hind",
        (0.0, 0, 0),
        (1.5, -0.2 * hind, -0.03 * hind),
        (leave - 0.55, -0.32 * hind, 0),
        (leave, -trailing, up + drift + tip),
        (land, tilt - reaching, -up + drift + tip),
        (hind_down + 0.55, -0.2 * hind, 0),
        (_LEAP - 0.6, 0, 0),
    )
    curve(
        s,
        "front",
        (0.0, 0, 0),
        (1.3, -0.3 * front, -0.02 * front),
        (leave - 1.05, -0.33 * front, 0),
        (leave, tilt - trailing, up + drift - tip),
        (land, -reaching, -up + drift - tip),
        (land + 0.5, -reaching - 0.2 * front, 0),
        (land + 1.5, -0.18 * front, 0.05),
        (_LEAP - 0.2, 0, 0),
    )
    s.event(leave, "takeoff")
    s.move(leave - _PUSH, leave + 0.3, arch=-0.8)
    s.move(land - 0.6, land + 0.6, arch=0.7)
    for leg, late in zip(FRONTS, (0.0, 0.08), strict=True):
        take_up(s, leg, leave - 0.72 + late, leave - 0.05 + late, hung(s, leg, 0.4, 0.6))
        s.accent(leave - 0.7, leave + 0.7 * flight, (leg,), curl=1.0, toes=0.5)
        s.move(leave, land - 0.45, (leg,), held=hung(s, leg, 1.05, 0.92, 0.06))
        set_down(s, leg, land - 0.6 + late, land + late, far)
    for leg, late in zip(HINDS, (0.0, 0.08), strict=True):
        behind = math.atan2(s.body.stance[leg, 1] - pushed - 0.15, length_of(s, leg))
        take_up(s, leg, leave - 0.14, leave + 0.5, hung(s, leg, behind, 1.0))
        s.accent(leave, land, (leg,), toes=0.7, held=(0, 0.15, -0.1))
        s.move(leave + 0.45 * flight, land + 0.2, (leg,), held=hung(s, leg, 0.1, 0.68))
        set_down(s, leg, hind_down - 0.45 + late, hind_down + late, far)
    s.sweep(leave - 0.6, leave + 0.8, tail=raised_tail(s, -0.2, -0.2, -0.2, -0.1, 0.0, 0.1))
    s.sweep(leave + 0.8, land + 0.7, tail=raised_tail(s, 0.9, 1.0, 1.0, 0.9, 0.8, 0.6))


def _strike(s: PoseTimeline, land: float) -> None:
    """Its head follows its paws down onto the prey, and then it stands up."""
    low = min(s.body.proportions.neck_rise, 0.65) * s.fit.sag
    s.move(_TAKEOFF - _PUSH, _TAKEOFF + 0.3, neck=(0, 0.0), ears=(0.3, 0.8))
    s.move(_TAKEOFF + 0.3, land - 0.2, head=(0, 0.25, 0), jaw=0.55)
    s.move(land - 0.6, land + 0.7, neck=(0, low))
    s.move(land - 0.1, land + 0.8, head=(0, 0.45 * s.fit.sag, 0.15))
    s.move(land + 0.3, land + 0.7, jaw=0.0)
    s.event(land, "hit")
    s.accent(land, land + 1.2, lids=0.7)
    s.accent(land + 0.7, land + 1.6, neck=(0.15, 0), head=(0.3, 0, -0.3))
    s.accent(land + 1.2, land + 2.2, neck=(-0.12, 0), head=(-0.25, 0, 0.1))
    s.restore(land + 0.9, _LEAP - 0.4, "arch")
    s.restore(land + 1.4, _LEAP - 0.2, "neck", "ears")
    s.restore(land + 1.7, _LEAP, "head")
    s.sweep(land + 0.9, _LEAP, tail=s.home("tail"))


def _back_home(s: PoseTimeline, far: float) -> float:
    """It backs by diagonal pairs, with its head low."""
    rounds = math.ceil(far / _BACK_STEP - 1e-6)
    length, speed = rounds * _ROUND, far / (rounds * _ROUND - 0.6)
    travel(
        s,
        (0.0, 0, 0),
        (0.6, -0.3 * speed, -speed),
        (length - 0.6, 0.3 * speed - far, -speed),
        (length, -far, 0),
    )
    for beat in range(2 * rounds):
        start, side = beat * _ROUND / 2, (-1) ** beat
        left = np.array([0.0, far * (rounds - 1 - beat // 2) / rounds])
        for leg, late in zip(((LF, RH), (RF, LH))[beat % 2], (0.0, 0.1), strict=True):
            to = s.home("spot", leg) + left if left.any() else None
            s.step(leg, start + 0.05 + late, start + 0.95 + late, to, high=0.8)
        s.accent(start, start + _ROUND / 2, rolls=(-0.05 * side, 0.05 * side), front=-0.015)
    hind, front = 0.05 * crouch_of(s)
    s.move(0.0, 0.9, hind=s.home("hind") - hind, front=s.home("front") - front)
    s.accent(0.0, length, neck=(0, 0.3 * s.fit.sag))
    s.restore(length - 1.0, length, "hind", "front", "busy")
    return length


_POUNCE = Choreography(
    _enter,
    stay,
    "standing",
    dip,
    slowest=1.0,
    usual=_LEAP + _USUAL_ROUNDS * _ROUND,
    handover=0.5,
    steps_aside=False,
    trip=Trip(_LEAP + (_LONGEST / _BACK_STEP + 1) * _ROUND, _LEAP),
)
KINDS = {
    "pounce": ActionKind("fight", "#e8b27c", lambda actions: _POUNCE if actions.pounces else None)
}
