"""The keyframes of bringing the muzzle to the ground, and of moving it about there.

How far the neck, the head and the chest must go is found by posing the skin. Units are those of
`choreography`.
"""

import math

import numpy as np

from purrform.actions.ground_gaps import frames_of, skin_gaps
from purrform.actions.pose_timeline import FRONTS, PoseTimeline, Posture
from purrform.actions.postures import goals_for
from purrform.body.model import BodyModel
from purrform.body.proportions import HEAD, RIBS
from purrform.geometry.arrays import Floats
from purrform.solver.legs import FRONT, LF, RF

DOWN, UP = 6.0, 5.6  # time units that it takes each way

# These are radians.
_NECK_DROP, _MOST_NECK = 0.9, 2.35  # below level, and from its rest
_STEEPER = (0.3, 0.4), (0.0, 0.5)  # two lengths of neck, and how much further each goes if it must
_STUB_NECK, _NECK_PER_LENGTH = 0.5, 4.5  # that no neck at all bends, and more for each hip height
_MUZZLE_DROPS = 0.95, 1.4  # below level, over forelegs that bend and over straight ones
_NODS = 0.3, 1.2  # the head's least and most pitch
_MUZZLE_WAY = 0.4  # below level: the muzzle is the furthest part of the head that way
# These are hip heights.
_TOUCH, _HOPELESS = 0.018, 0.12  # from the ground to a muzzle: that is on it, and never will be
_MOST_SHRUG = 0.14, 0.04  # under forelegs that bend, and straight ones, which ride up unasked
_DROPS, _SPREADS = (0.22, 0.4), (0.3, 0.5)  # of the chest, for a stride and a straddle; their steps
_UNCROUCHED, _MOST_CROUCH = 0.16, 0.22  # the chest's drop that the hips start to follow; their most
_LEVERS = 0.75, 1.3  # the least and most that count, from the neck's base to the muzzle
# The rest are ratios.
_DEPTHS = np.linspace(0.0, 2.0, 21)  # at 1 the neck is right down, and at 2 the chest is too
_BOW = 1.4  # the depth at which it then stops
_CHEST = (0.0, 0.12, 0.65)  # of its height that the chest drops, at depths of 0, 1 and 2
_STEEPEST = 0.4  # that it drops below the hips before they follow, in spans
# Each forepaw's step to the left and forward, as shares of what a straight leg would need.
_CROUCHING = (0.2, 0.2), (-0.2, -0.15)
_STRIDING = (0.35, 0.8), (-0.15, -0.8)
_STRADDLING = (0.75, 0.6), (-0.75, 0.1)


def muzzle_of(body: BodyModel) -> Floats:
    """Up and forward of the head's joint, at rest."""
    face = body.proportions.face
    return np.asarray(face[(face @ (-math.sin(_MUZZLE_WAY), math.cos(_MUZZLE_WAY))).argmax()])


def stands_on_props(body: BodyModel) -> bool:
    """Whether its forelegs stay straight under load, so that it spreads them to get lower."""
    return body.species.legs.front.kind in ("hoofed", "pillar") or bool(body.limbs.struts[FRONT])


def stoop(s: PoseTimeline, steps: bool = True) -> float:
    """Bring the muzzle to the ground.

    It looks down first. The neck follows, and the chest comes last, as the forelegs give way.
    """
    down = _stooped(s, np.array([_depth(s)]))[0]
    s.move(0.0, 2.0, busy=1.0, bend=0.0)
    s.accent(0.0, 2.0, neck=(0, -0.07), ears=(-0.1, -0.2))
    s.move(0.1, 3.4, head=(0, 0.7 * down.head.pitch, 0))
    s.move(2.6, DOWN, head=down.head.values)
    s.move(0.5, 5.4, neck=down.neck.values)
    s.accent(1.0, 5.6, neck=(0.1, 0), head=(0.14, 0, 0))
    s.move(0.6, 4.6, hips=down.hips, hind=down.hind, arch=down.arch)
    s.accent(0.2, 3.4, hips=(-0.035, 0), rolls=(0, 0.04))
    s.move(1.4, 5.8, front=down.front)
    s.move(1.4, 5.8, FRONTS, shrug=down.legs[LF].shrug)
    if steps or stands_on_props(s.body):
        s.step(LF, 0.7, 2.4, down.legs[LF].spot, high=0.8)
        s.step(RF, 2.5, 4.2, down.legs[RF].spot, high=0.7)
    return DOWN


def straighten(s: PoseTimeline) -> float:
    """The chest pushes up, the neck follows, and the head trails and then tips a little too far."""
    s.restore(0.0, 3.4, "front")
    s.restore(0.0, 3.4, "shrug", legs=FRONTS)
    s.restore(0.3, 4.4, "hips", "hind", "arch")
    s.restore(0.1, 3.9, "neck")
    s.restore(0.7, 4.3, "head")
    s.accent(2.4, UP, neck=(0, -0.1), head=(0, -0.08, 0))
    s.accent(0.6, 3.6, hips=(0.03, 0))
    s.step(RF, 1.3, 2.9, high=0.7)
    s.step(LF, 3.1, 4.8, high=0.8)
    s.restore(1.5, 5.0, "ears", "lids", "jaw")
    s.restore(3.0, UP, "busy", "bend")
    s.sweep(0.6, UP, tail=s.home("tail"))
    return UP


def bob(s: PoseTimeline, start: float, end: float, height: float, tuck: float = 0.0) -> None:
    """Lift a lowered muzzle by about some height and put it back. `tuck` draws the chin in."""
    neck, head, front = _raising(s, height)
    late = 0.1 * (end - start)
    s.accent(start, end - late, neck=(0, neck), front=front)
    s.accent(start + late, end, head=(0, head + tuck, 0))


def raise_muzzle(s: PoseTimeline, start: float, end: float, height: float) -> None:
    """Lift it by about some height, or lower it again by a negative one."""
    neck, head, front = _raising(s, height)
    late = 0.15 * (end - start)
    s.move(
        start, end - late, neck=np.add(s.value("neck"), (0, neck)), front=s.value("front") + front
    )
    s.move(start + late, end, head=np.add(s.value("head"), (0, head, 0)))


def cast(s: PoseTimeline, start: float, end: float, aside: float) -> None:
    """Swing the muzzle to the left by about some distance, and back. The shoulders go with it."""
    turn, late = aside / _lever(s.body), 0.08 * (end - start)
    s.accent(start, end - late, head=(1.2 * turn, 0, 0))
    s.accent(start + late, end, neck=(turn, 0), yaw=0.12 * aside / s.body.span, bend=0.4 * turn)


def nod(s: PoseTimeline, start: float, end: float, by: float) -> None:
    """Tip the head down and back. Where no bone moves it, the back does so instead."""
    s.accent(start, end, head=(0, by, 0))
    if _is_headless(s.body):
        s.accent(start, end, front=-0.3 * by, arch=0.3 * by)


def _is_headless(body: BodyModel) -> bool:
    return not body.volume.skins[HEAD].shape[0]


def _lever(body: BodyModel) -> float:
    return float(np.clip(body.neck + np.hypot(*muzzle_of(body)), *_LEVERS))


def _raising(s: PoseTimeline, height: float) -> tuple[float, float, float]:
    """The changes to the neck's pitch, the head's and the chest's height."""
    turn = -height / _lever(s.body)
    chest = 0.7 if _is_headless(s.body) else np.interp(s.body.neck, (0.0, 0.4), (0.4, 0.2))
    return 1.3 * turn, 0.9 * turn, float(chest * height)


def _stooped(s: PoseTimeline, depths: Floats) -> Posture:
    body, rows = s.body, Posture(np.tile(s.standing, (len(depths), 1)))
    bent, (up, forward), propped = depths.clip(0, 1), muzzle_of(body), stands_on_props(body)
    drop = np.interp(depths, (0, 1, 2), _CHEST) * body.heights[FRONT]
    steeper = np.interp(body.neck, *_STEEPER) * np.interp(depths, (0.8, 1.5), (0, 1))
    slope = steeper + max(body.proportions.neck_rise, 0.0) + _NECK_DROP
    rows.neck.pitch = bent * slope.clip(
        0, min(_MOST_NECK, _STUB_NECK + _NECK_PER_LENGTH * body.neck)
    )
    rows.head.pitch = bent * np.clip(_MUZZLE_DROPS[propped] + math.atan2(up, forward), *_NODS)
    rows.front -= drop
    crouch = (drop - _UNCROUCHED).clip(0, _MOST_CROUCH) * (not propped)
    rows.hind -= np.maximum(crouch, (drop - _STEEPEST * body.span).clip(0, _MOST_CROUCH))
    rows.arch += np.interp(depths, (0, 1, 1.5), (0, 0.4, 1.0 if propped else 0.6))
    # Bent forelegs let it lean out past its paws, which are then clear of its chin.
    rows.hips[:, 1] += (0.0 if propped else 0.45) * drop
    shrug = np.minimum(0.6 * drop, _MOST_SHRUG[propped])
    for leg, way in zip(FRONTS, _bracing(body, drop - shrug), strict=True):
        rows.legs[leg].shrug = shrug
        rows.legs[leg].spot += way
        rows.legs[leg].floor += way @ s.site.slope
    return rows


def _bracing(body: BodyModel, drops: Floats) -> Floats:
    """(forelegs, drops, 2): the steps that let the chest come down so far between the paws."""
    spread = np.sqrt(drops * (2 * body.heights[FRONT] - drops))
    spread = np.minimum(spread, np.interp(drops, _DROPS, _SPREADS))
    ways = np.array(_CROUCHING)[:, None]
    if stands_on_props(body):
        least = float(body.species.actions.eats == "browse")  # one built to reach up straddles
        wide = np.interp(drops, _DROPS, (least, 1))[:, None]
        ways = (1 - wide) * np.array(_STRIDING)[:, None] + wide * np.array(_STRADDLING)[:, None]
    return np.asarray(ways * spread[:, None])


def _depth(s: PoseTimeline) -> float:
    """The depth at which the muzzle touches, or the breast would, or else a bow."""
    frames = frames_of(s, goals_for(s.body, s.site, _stooped(s, _DEPTHS)))
    head, breast = skin_gaps(s, frames, [HEAD, RIBS]).T
    spare = np.minimum(head - _TOUCH, breast - min(_TOUCH, breast[0] - _TOUCH))
    if spare.min() > _HOPELESS:
        return _BOW
    return float(np.interp(0.0, -np.minimum.accumulate(spare), _DEPTHS))
