"""Rearing up on the hind legs. The units are those of `choreography`."""

import math
from functools import partial

import numpy as np

from purrform.actions.airborne import crouch_of, curve, hung, raised_tail, set_down, take_up
from purrform.actions.choreography import ActionKind, Choreography, dip, get_up, stay
from purrform.actions.pose_timeline import FRONTS, HINDS, Level, PoseTimeline
from purrform.actions.room_to_move import fitting
from purrform.solver.legs import FRONT, HIND, LH

_UP, _BEAT, _DOWN = 3.2, 2.0, 3.8  # time units: to rise, for each stroke of the paws, and to land
_UPRIGHT = 1.25  # radians: the steepest line from the hips to the shoulders
_CENTRE = 0.5  # the share of the way along that line at which its weight is
_MOST_AHEAD = 0.36  # hip heights that the hind paws stand ahead of the hips
_STEPPED = 0.55  # the share of that change which they step; the hips go back by the rest
_CLEAR_TAIL = (0.0, -0.3, -0.7, -0.9, -0.7, -0.4)  # radians that keep a long one off the ground


def _enter(s: PoseTimeline, level: Level, time: float) -> float:
    rising = get_up(s, level)
    s.wait(rising)
    beats = max(int((time - rising - _UP - _DOWN) / _BEAT + 0.01), 1)
    forms = [partial(_rear, share=size * s.poses.rears) for size in (1.0, 0.7, 0.45)]
    return rising + fitting(s, [*forms, partial(_look_up)])(s, beats=beats)


def _look_up(s: PoseTimeline, beats: int = 1) -> float:
    """With no room to rise, it gathers itself, looks up and thinks better of it."""
    s.accent(0.0, _UP + _BEAT, hips=(0, -0.1), hind=-0.14 * crouch_of(s)[HIND], busy=1.0)
    s.accent(0.6, _UP + _BEAT, front=-0.08 * crouch_of(s)[FRONT], ears=(0.3, 0.6))
    s.accent(1.0, _UP + _BEAT, head=(0.1, -0.2, 0.15))
    return _UP + _BEAT


def _rear(s: PoseTimeline, share: float, beats: int = 1) -> float:
    body, (hind, front) = s.body, crouch_of(s)
    rise = float(s.home("front")[0] - s.home("hind")[0])
    rest, span = math.atan2(rise, body.span), math.hypot(rise, body.span)
    pitch = min(rest + share * _UPRIGHT, _UPRIGHT)
    turn, sunk = pitch - rest, 0.12 * hind
    ahead = min(_CENTRE * span * math.cos(pitch), _MOST_AHEAD) - body.stance[LH, 1]
    top, down = span * math.sin(pitch) - rise - sunk, _UP + beats * _BEAT
    fall = float(np.clip(1.7 * math.sqrt(top), 1.0, 1.7))
    land, paws = down + fall, body.species.legs.front.kind == "hoofed"
    raised = 0.7 if paws else 0.4  # the share of that turn which its forelegs follow

    # It dips, brings its hind feet under it, and thrusts off its forelegs.
    s.move(0.0, 0.8, busy=1.0)
    s.accent(0.0, 1.9, neck=(0, 0.35 * s.fit.sag), head=(0, 0.2, 0), arch=0.5)
    for leg, start in zip(HINDS, (0.1, 0.65), strict=True):
        s.step(leg, start, start + 0.7, s.home("spot", leg) + np.array([0.0, _STEPPED * ahead]))
    s.move(0.5, 2.6, hips=(0, (_STEPPED - 1) * ahead))
    s.move(0.3, 1.7, hind=s.home("hind") - 1.7 * sunk)
    s.move(1.7, _UP + 0.3, hind=s.home("hind") - sunk)
    curve(
        s,
        "front",
        (0.0, 0, 0),
        (0.95, -0.14 * front, 0),
        (1.5, 0.0, 0.45 * min(top, 1.0) + 0.1),
        (_UP, top, 0),
        (down, 0.95 * top, -0.05 * top),
        (land, -0.03, -1.2 * top / fall),
        (land + 0.4, -0.03 - 0.15 * front, 0),
        (down + _DOWN - 0.4, 0, 0),
    )
    s.move(1.3, _UP, neck=(0, -0.5 * turn))
    s.move(1.6, _UP + 0.3, head=(0, -0.15 * turn, 0))
    lifted = raised_tail(s, -0.3, -0.2, 0.0, 0.2, 0.4, 0.6)
    s.sweep(0.1, 2.2, tail=np.maximum(lifted, _CLEAR_TAIL))
    for leg, late in zip(FRONTS, (0.0, 0.12), strict=True):
        take_up(s, leg, 1.3 + late, 2.2 + late, hung(s, leg, 0.3, 0.68))
        s.move(1.3 + late, 2.4 + late, (leg,), curl=1.0, toes=0.6)
        s.move(1.9, _UP + late, (leg,), held=hung(s, leg, 0.3 + raised * turn - late, 0.6))
        s.move(down, land - 0.3, (leg,), held=hung(s, leg, 0.35, 0.88), curl=0.2)
        set_down(s, leg, land - 0.55 + late, land + late)
    (_paw_the_air if paws else _look_about)(s, beats)

    # The head lags in the fall, and nods on after the forelegs have stopped the chest.
    s.event(land, "land")
    s.move(down - 0.3, land + 0.2, hips=(0, 0.03))
    s.move(down + 0.3, land + 0.55, neck=(0, 0.35 * s.fit.sag))
    s.move(down + 0.6, land + 0.75, head=(0, 0.22, 0))
    s.accent(land - 0.2, land + 1.0, lids=0.6, ears=(0.4, 0.0))
    for leg, start in zip(HINDS[::-1], (land + 0.3, land + 1.05), strict=True):
        s.step(leg, start, start + 0.8)
    s.restore(land + 0.2, down + _DOWN - 0.2, "hind", "hips")
    s.restore(land + 0.65, down + _DOWN, "neck", "head", "busy")
    s.accent(down, land + 1.2, tail=0.5 * s.fit.flag)
    s.sweep(land - 0.3, down + _DOWN, tail=s.home("tail"))
    return down + _DOWN


def _paw_the_air(s: PoseTimeline, beats: int) -> None:
    """Each forefoot in turn goes up, out and down, and the head tosses."""
    s.accent(1.0, _UP + beats * _BEAT + 1.0, ears=(0.2, 0.9))
    for stroke in range(2 * beats + 1):
        start, side, leg = _UP - 1.1 + stroke * _BEAT / 2, (-1) ** stroke, FRONTS[stroke % 2]
        s.accent(start, start + 1.4, (leg,), held=(0, 0.24, 0.08))
        s.accent(start + 0.45, start + 1.9, (leg,), held=(0, -0.04, 0.24), curl=-0.7)
        s.accent(start, start + 1.8, rolls=(0, 0.07 * side), hips=(0.015 * side, 0))
    for beat in range(0, beats, 2):
        start, side = _UP - 0.7 + beat * _BEAT, (-1) ** (beat // 2)
        s.accent(start, start + 2.8, neck=(0.15 * side, -0.1), jaw=0.35)
        s.accent(start + 0.2, start + 3.0, head=(0.3 * side, -0.3, 0.15 * side))


def _look_about(s: PoseTimeline, beats: int) -> None:
    """It sways to keep its balance, with its paws hanging, and looks to each side."""
    s.accent(1.0, _UP + beats * _BEAT + 1.0, ears=(-0.1, -0.2))
    for beat in range(beats + 1):
        start, side = _UP - 1.2 + beat * (_BEAT - 0.4 / beats), (-1) ** beat
        far = side * (0.8 + 0.2 * math.cos(2.4 * beat))
        s.accent(start, start + 2.4, hips=(0.025 * far, 0), rolls=(0, 0.06 * far), hind=-0.015)
        s.accent(start, start + 2.4, neck=(0.2 * far, 0), head=(0.45 * far, -0.1, -0.1 * far))
        s.accent(start + 0.2, start + 2.2, (FRONTS[beat % 2],), held=(0, 0.14, 0.1), curl=-0.3)
        s.accent(start + 0.3, start + 2.7, wag=-far * s.fit.flag * np.linspace(0.1, 0.5, 6))


_REAR = Choreography(
    _enter,
    stay,
    "standing",
    dip,
    slowest=1.25,
    usual=_UP + _BEAT + _DOWN,
    handover=0.5,
    steps_aside=False,
)
KINDS = {"rear": ActionKind("express", "#d9b8e6", lambda actions: _REAR if actions.rears else None)}
