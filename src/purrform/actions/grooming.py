"""Grooming: washing with a forepaw, scratching with a hind one, and nuzzling the flank.

A paw meets the head wherever this body's head has got to, which is found by posing it. The units
are those of `choreography`.
"""

import math

import numpy as np

from purrform.actions.choreography import ActionKind, Choreography, Phrase, from_standing, stay
from purrform.actions.gestures import flick_ears, pulses, swish
from purrform.actions.ground_gaps import frames_of
from purrform.actions.pose_timeline import Level, PoseTimeline, Posture
from purrform.actions.postures import goals_for
from purrform.actions.resting import SIT
from purrform.actions.stooping import muzzle_of
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, turned
from purrform.solver.legs import FRONT, HIND, LF, LH, girdle_of
from purrform.solver.pose import UPPER
from purrform.species.schema import Actions

_WASHING, _SCRATCHING, _NUZZLING = 25.0, 17.0, 22.0  # time units
_SEATING = 14.5  # and those in which it sits down and gets up, either side of the first two
_REACH = 0.5, 0.9  # the least and most of a leg's length from its top to a raised paw
_FAR_EAR = 1.3, 1.6  # back and neck, to a hind leg: from which it curls more, and curls most
_ROUND = 2.3  # radians that the head on a long neck turns to the flank
_LONG_NECK, _FURTHEST_STEP = 0.4, 0.45  # hip heights


def _on_head(s: PoseTimeline, leg: int, left: float, up: float, forward: float) -> Floats:
    """Where to carry a paw for it to meet a point that is given from the head's joint, at rest.

    It stops short where the leg would have to stretch or fold too far.
    """
    body, girdle, rig = s.body, girdle_of(leg), s.body.solver_rig
    posture = Posture(np.concatenate([s.value(name) for name in Posture.fields])[None])
    goals = goals_for(body, s.site, posture)
    frames = frames_of(s, goals).reshape(3, -1, 4)
    facing = s.site.heading + posture.yaw + (girdle - 0.5) * posture.bend + posture.turns[:, girdle]

    def posed(joint: int, offset: Floats) -> Floats:
        arm = frames[:, joint] @ np.append(rig.rest[joint] + offset, 1.0)
        arm -= goals.masses[girdle].values[0] - np.insert(s.site.origin, 1, 0.0)
        arm[::2] = turned(arm[::2], -facing[0])
        arm[:2] = turned(arm[:2], posture.rolls[0, girdle])
        return np.asarray(arm)

    top, length = posed(rig.legs[leg, UPPER], np.zeros(3)), rig.bones[leg, UPPER:].sum()
    line = posed(rig.head, np.array([left, up, forward])) - top
    line[2] = max(line[2], math.sqrt(max((_REACH[0] * length) ** 2 - line[1] ** 2, 0.0)))
    return np.asarray(top + line * min(_REACH[1] * length / max(lengths(line), 1e-6), 1.0))


def _wash(s: PoseTimeline) -> float:
    """It licks a raised forepaw, and twice draws it over its cheek from behind the ear."""
    body, (up, forward) = s.body, muzzle_of(s.body)
    paw, cheek = body.rolling[LF, 0, 0], 0.45 * float(np.ptp(body.proportions.face[:, 0]))
    s.keep("seated")
    s.move(0.0, 1.6, busy=1.0)
    s.move(0.0, 2.4, rolls=(0, -0.1), yaw=s.value("yaw") - 0.05)
    s.move(0.4, 3.4, neck=(0.15, s.fit.neck + 0.15), head=(0.25, 0.5, 0.1), lids=0.75)
    s.keep("licking")
    licked = _on_head(s, LF, 0.02, up - paw - 0.08, 0.95 * forward)
    s.carry(LF, 0.6, 3.4, licked)
    s.move(0.6, 3.0, (LF,), air=1.0, curl=0.9, toes=0.5)
    _lick(s, 3.2, 9.4)

    for start, high in ((9.2, 0.4), (15.6, 1.0)):
        s.move(start, start + 1.8, neck=(0.2, s.fit.neck + 0.45), head=(-0.1, 0.7, -0.5))
        s.move(start, start + 1.4, lids=1.0, ears=(0.4, 0.5))
        brow = _on_head(s, LF, cheek + paw, 0.1 * high, (0.55 - 0.3 * high) * forward)
        s.move(start, start + 1.8, (LF,), held=brow)
        s.accent(start - 0.2, start + 2.0, (LF,), held=(0.08, 0, 0))
        # The head pushes up against the paw as that comes down.
        s.move(start + 1.8, start + 3.7, (LF,), held=licked)
        s.accent(start + 1.6, start + 3.9, (LF,), held=(0.04, 0, 0.05))
        s.go_back("licking", start + 1.9, start + 3.9, "neck", "head", "lids", "ears")
    _lick(s, 12.8, 15.8)

    s.step(LF, 19.4, 22.2, s.kept("seated", "spot", LF), high=0.3)
    s.go_back("seated", 19.6, 22.8, "neck", "head", "lids", "rolls", "yaw")
    _shake_head(s, 21.6)
    s.go_back("seated", 23.0, _WASHING, "busy")
    return _WASHING


def _lick(s: PoseTimeline, start: float, end: float) -> None:
    """Each stroke goes down with the mouth open and drags up, as the paw gives the other way."""
    for begin, finish in pulses(s, start, end, 1.6):
        time = finish - begin
        s.accent(begin, begin + 0.6 * time, jaw=0.25, head=(0, 0.1, 0), neck=(0, 0.07))
        s.accent(begin + 0.35 * time, finish + 0.1, head=(0, -0.2, 0))
        s.accent(begin + 0.3 * time, finish, (LF,), held=(0, -0.025, 0))


def _scratch(s: PoseTimeline) -> float:
    """It leans away, curls its head round to a hind paw, and scratches in two bursts."""
    body, seated = s.body, s.poses.sits
    if seated and body.limbs.struts[HIND]:  # such a leg lies under it, where it would not show
        return _wash(s)
    cheek = 0.45 * float(np.ptp(body.proportions.face[:, 0]))
    s.keep("seated")
    s.move(0.0, 1.6, busy=1.0)
    flick_ears(s, 0.0)
    far = float(np.interp((body.span + body.neck) / body.reach[LH], _FAR_EAR, (0.0, 1.0)))
    s.move(0.3, 3.2, rolls=(0.18, 0.1), bend=0.75 + 0.35 * far, yaw=0.08)
    s.accent(0.3, _SCRATCHING - 1.0, hips=(-0.05 * (not seated), 0), hind=0.1 * seated)
    s.move(0.6, 3.6, front=0.9 * s.value("front"), arch=1.0)
    s.move(0.8, 3.8, neck=(1.05 + 0.8 * far, s.fit.neck + 0.5 + 0.2 * far), lids=0.8)
    s.move(0.6, 3.6, head=(0.75 + 0.5 * far, 0.05, -0.6))
    s.move(1.0, 3.0, ears=(0.4, 0.4))
    ear = _on_head(s, LH, cheek + body.rolling[LH, 0, 0], -0.05, -0.1)
    # It stays outside the foreleg, and the curve of the ribs.
    ear[0] = max(ear[0], max(body.volume.flank, body.stance[LF, 0] + 0.1) + 0.35 * ear[2])
    # It goes out low and then swings up, since a straight way would fold the leg against its hip.
    low = ear[0] + 0.2, -0.1, max(ear[2], 0.65 * body.reach[LH])
    s.carry(LH, 0.8, 3.0, low)
    s.move(2.3, 4.2, (LH,), held=ear)
    for start in (1.0, 12.6):  # the hock goes round the hip, which lifts to make room
        s.accent(start, start + 2.0, (LH,), spot=(0.3, 0))
        s.accent(start - 1.2, start + 3.2, hind=0.12 * seated)
    s.move(11.7, 13.3, (LH,), held=low)
    s.move(1.2, 3.4, (LH,), air=1.0, swivel=0.2, toes=0.3)
    s.move(1.7, 3.2, (LH,), flat=0.0)
    stroke = 0.04, -0.2 * ear[1] - 0.08, -0.2 * ear[2]
    for start, end in ((3.8, 8.2), (9.0, 12.0)):
        for begin, finish in pulses(s, start, end, 0.85):
            s.accent(begin, finish, (LH,), held=stroke)
            s.accent(begin + 0.2, finish + 0.2, head=(0.03, 0, 0.06), rolls=(0.015, 0.01))
    s.accent(7.4, 13.0, head=(-0.15, -0.3, -0.1), jaw=0.12)  # it finds the spot

    s.step(LH, 12.0, 15.2, s.kept("seated", "spot", LH) if seated else None, high=0.3)
    s.go_back("seated", 12.7, 14.2, "flat", "swivel", legs=(LH,))
    s.go_back("seated", 12.4, 15.6, "rolls", "bend", "yaw", "front", "arch")
    s.go_back("seated", 12.0, 14.8, "neck", "head", "lids", "ears")
    _shake_head(s, 13.8)
    s.go_back("seated", 15.0, _SCRATCHING, "busy")
    return _SCRATCHING


def _nuzzle(s: PoseTimeline) -> float:
    """It bends round to nibble at its flank, and then rubs its face on an outstretched foreleg."""
    body, sag = s.body, s.fit.sag
    turn = float(np.interp(body.neck, (0.0, _LONG_NECK), (0.7, _ROUND)))
    level = max(body.proportions.neck_rise, 0.2) * sag
    long = float(np.interp(body.neck, (_LONG_NECK, 2 * _LONG_NECK), (0.0, 1.0)))
    s.move(0.0, 2.0, busy=1.0)
    flick_ears(s, 0.0)
    swish(s, 0.2, 5.5, 0.9)
    s.move(0.6, 4.8, head=((1 + 0.5 * long) * turn, 0.45 * sag, -0.2))
    s.move(
        1.0, 5.2, neck=((0.68 + 0.3 * long) * turn, level + 0.3 * long), ears=(0.3, 0.5), lids=0.6
    )
    s.move(1.2, 5.4, bend=0.55, hips=(-0.05, 0), yaw=0.08 / body.span, rolls=(0, 0.05))
    for start, end in ((4.8, 7.6), (8.2, 10.4)):
        s.accent(start - 0.6, end + 0.6, head=(0.12, 0, 0), neck=(0.08, 0))
        for begin, finish in pulses(s, start, end, 0.95):
            s.accent(begin, finish, head=(0.05, 0.13, 0), jaw=0.18)

    s.move(10.2, 14.0, head=(0.0, 1.0 * sag, -0.3))
    s.move(10.0, 13.8, neck=(0.12 * turn, level + 0.5 * turn * sag))
    s.move(10.2, 14.0, bend=0.1, yaw=0.0, hips=(-0.04, -0.06), front=s.home("front") - 0.08)
    # The leg goes out along the line from its top to the muzzle.
    _, up, forward = _on_head(s, LF, 0.0, *muzzle_of(body))
    out = min(forward * body.heights[FRONT] / max(-up, 0.1), _FURTHEST_STEP)
    s.step(LF, 11.0, 13.2, s.girdle(FRONT, body.stance[LF, 0] + 0.06, out))
    for begin, finish in pulses(s, 13.4, 17.6, 1.4):
        s.accent(begin, finish, neck=(0, 0.1), head=(0.06, 0.2, 0))
    swish(s, 12.0, 18.0, -0.6)
    s.restore(16.8, 21.0, "neck", "head", "ears", "lids", "front")
    s.step(LF, 17.8, 19.6, high=0.8)
    s.restore(17.6, 21.2, "bend", "hips", "rolls")
    _shake_head(s, 18.9)
    s.restore(20.0, _NUZZLING, "busy")
    return _NUZZLING


def _shake_head(s: PoseTimeline, start: float) -> None:
    for number, (begin, end) in enumerate(pulses(s, start, start + 2.6, 0.8)):
        way = (-1) ** number * (1 - 0.25 * number)
        s.accent(begin, end + 0.3, head=(0.1 * way, 0, 0.3 * way), ears=(0.2, 0.1))


def _hint(s: PoseTimeline, depth: float) -> None:
    s.accent(0.0, 0.9, head=(0.9 * depth, 0.3 * depth * s.fit.sag, 0), lids=0.6 * depth)
    s.accent(0.1, 1.0, neck=(0.6 * depth, 0.3 * depth * s.fit.sag), bend=0.3 * depth)


def _seated(phrase: Phrase, length: float) -> Choreography:
    def enter(s: PoseTimeline, level: Level, time: float) -> float:
        sitting = 0.0 if level == "sitting" else SIT.enter(s, level, time)
        s.wait(sitting)
        return sitting + phrase(s)

    return Choreography(enter, stay, "sitting", _hint, 1.2, usual=length + _SEATING)


def _standing(phrase: Phrase, length: float) -> Choreography:
    return Choreography(from_standing(phrase), stay, "standing", _hint, 1.3, usual=length)


def _way(actions: Actions) -> Choreography | None:
    if actions.grooms == "never":
        return None
    if actions.grooms == "nuzzle":
        return _standing(_nuzzle, _NUZZLING)
    own = (_wash, _WASHING) if actions.grooms == "lick" else (_scratch, _SCRATCHING)
    return _seated(*own) if actions.sits else _standing(*own)


KINDS: dict[str, ActionKind] = {"groom": ActionKind("express", "#e0c0e4", _way)}
