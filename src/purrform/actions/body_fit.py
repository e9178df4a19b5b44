"""Retarget the actions' keyframes, which were written for the built-in cat, to another body."""

import math
from dataclasses import dataclass

import numpy as np

from purrform.body.limbs import beyond
from purrform.body.model import BodyModel
from purrform.body.spine import ARCHES
from purrform.runtime.cache import cached_on_owner
from purrform.solver.legs import FRONT, HIND, LF, LH
from purrform.solver.pose import BLADE, FOOT, LOWER, TOES, UPPER

# These are radians.
_NECK, _MOST_NECK, _NECK_DROP = 0.72, 0.3, 0.7  # the cat's slope; the most correction; below level
_BLADE_SWING = 0.2  # from standing to lying
_DROOP, _MOST_DROOP = 1.5, 0.5  # for each tail's length of extra fall, and at most
# These are hip heights.
_ELBOW, _FAR_ELBOW = -0.04, 0.08  # ahead of the girdle: the cat's, and more than one step can add
_LONG = 1.25  # a longer back would bend into a hoop with the same arch
_PROW = 0.15  # any more spine ahead of the front girdle dips when the back arches
_LEAST_NECK, _LEAST_NOSE, _CHIN_CLEAR = 0.05, 0.1, 0.2
# The rest are ratios.
_TAIL, _TAIL_BONES = 3.4, 0.9  # the cat's: length to the radius that it goes round; 1 - 1 / joints
_FALL, _OWN_FLAG = 0.27, 0.4  # of a tail's length that it falls; of its rise lost to its own shape
_LEAST_NOD = 0.2  # of a head that would strike the ground, so that it still shows
_LEAST_WRAP = 0.3  # with any less, a tail would not count as lying on the ground
_SHORTEST = 0.86  # of the distance between the girdles, that arching may leave
_LEAST_ARCH, _ARCH_PER_FLEXIBILITY = 0.3, 1.5
_STOUT, _BIG_HEAD = 2.7, 1.6  # a trunk of fewer half widths, or heads, is too short to curl
_CURL_BY_JOINTS = (2, 5), (0.55, 1.0)  # joints of the spine, and their share of the cat's curl
_HIPS_BY_FLANK, _HIPS_BY_LEG, _CHEST = 1.22, 1.2 * 0.27, 0.85  # lying: to flank, leg and breast
_LEAST_HEEL, _NO_HEEL, _SPARE = 0.1, 0.5, 1.15  # to a hind leg's length; to a folded bone's
_STRUT_HEEL = 0.8  # to its length; it slides out by the rest
LONGEST_LEG, FORWARD_PAW = 0.9, 1.06  # a lying foreleg, to its length; its paw, to the forearm


@dataclass(frozen=True, eq=False)
class BodyFit:
    """Lengths are hip heights. Shares are of what the cat does."""

    arch: float  # share
    curl: float  # share of its bend in sleep; at 0 it sleeps on its breastbone
    lies_flat: bool  # it sleeps stretched out on its side
    neck: float  # radians below its rest that give its neck the slope of the cat's
    lowest_neck: float  # and the most, in laying its head down
    lowest_chest: float  # blades can draw the breast's skin up as fast as it comes down
    sag: float  # share of how far its head hangs, as it pants
    neckless: bool  # as in `BodyModel`
    nod: float  # share of its head's pitch and roll
    wrap: float  # share of the tail's way round the body
    droop: float  # radians steeper than the cat's that its tail falls, to reach the ground
    flag: float  # share of the tail's rise in a stretch
    hips: float  # their height while it lies
    heeled: bool  # its hind legs have hocks to lie on
    heels: float  # how far they are behind the hind paws, once it is down
    elbow: float  # how far ahead of the girdle that lies
    shrugs: bool  # its shoulder blades are long enough to fold its forelegs
    shuffles: bool  # its forelegs lie too far out for one step


@cached_on_owner
def body_fit_of(body: BodyModel) -> BodyFit:
    rig, volume, actions = body.solver_rig, body.volume, body.species.actions
    neck = rig.rest[rig.head] - rig.rest[(*rig.neck, rig.head)[0]]
    slope = math.atan2(neck[1], neck[2]) if body.neck > _LEAST_NECK else _NECK
    wrap = body.proportions.tail / (volume.flank + rig.tail_girth) / _TAIL
    wrap *= (1 - 1 / max(len(rig.tail), 1)) / _TAIL_BONES
    face = rig.rest[rig.head, 1:] + body.proportions.face
    stout = body.span < max(_STOUT * volume.flank, _BIG_HEAD * np.ptp(face[:, 0]))
    curls = actions.curls_up and actions.lies_on_forearms and not (stout or body.limbs.struts.any())
    curl = np.interp(len(rig.spine), *_CURL_BY_JOINTS) if curls else 0
    nose = max(face[:, 1].max() - rig.girdles[FRONT, 2], _LEAST_NOSE)
    foot, leg = rig.bones[LH, FOOT], body.reach[LH]
    heeled = foot > _LEAST_HEEL * leg and rig.paws[LH] != rig.legs[LH, LOWER]
    hips = min(_HIPS_BY_FLANK * volume.flank, _HIPS_BY_LEG * leg)
    # An animal that lies stretched out puts its elbows forward, whatever its shoulders are like.
    shrugs = (
        bool(rig.bones[LF, BLADE] > rig.bones[LF, UPPER] / 2) and actions.lies_down != "stretch"
    )
    elbow = _folded_elbow(body) if shrugs else _slanted_elbow(body)
    heels = _SPARE * foot - _hock_behind(body, hips) if heeled else _NO_HEEL * leg
    # A strut lies along the ground from under its socket, and lets the belly right down.
    heels = _STRUT_HEEL * rig.bones[LH, LOWER:].sum() if body.limbs.struts[HIND] else heels
    hips = float(body.heights[HIND] - body.proportions.belly) if body.limbs.struts[HIND] else hips
    elbow = 0.0 if body.limbs.struts[FRONT] else elbow
    prow = max(rig.rest[rig.spine[-1], 2] - rig.girdles[FRONT, 2], _PROW)
    arch = ARCHES[body.spans >= _SHORTEST * body.spans[len(ARCHES) // 2]].max()
    arch = min(arch, _ARCH_PER_FLEXIBILITY * body.species.trunk.flexibility)
    neckless = body.neckless
    chin = (face[:, 0].min() - body.proportions.belly) / nose
    return BodyFit(
        arch=float(np.clip(min(arch, (_LONG / body.span) ** 2, _PROW / prow), _LEAST_ARCH, 1.0)),
        curl=float(curl),
        lies_flat=actions.sleeps_flat and not (neckless or body.limbs.struts.any()),
        neck=float(np.clip(beyond(slope - _NECK), -_MOST_NECK, _MOST_NECK)),
        lowest_neck=slope + _NECK_DROP,
        lowest_chest=_CHEST * volume.breast * shrugs,
        sag=float(np.clip((face[:, 0].min() - _CHIN_CLEAR) / nose, 0.0, 1.0)),
        neckless=neckless,
        nod=float(np.clip(chin, _LEAST_NOD, 1.0)) if neckless else 1.0,
        wrap=float(np.clip(1 + beyond(wrap - 1), _LEAST_WRAP, actions.tail_wrap)),
        droop=_droop(body, hips) if len(rig.tail) else 0.0,
        flag=actions.tail_flag * (1 - _OWN_FLAG * body.own_tail),
        hips=hips,
        heeled=bool(heeled),
        heels=float(heels),
        elbow=elbow,
        shrugs=shrugs,
        shuffles=elbow > _FAR_ELBOW,
    )


def _droop(body: BodyModel, hips: float) -> float:
    """Too much does no harm, since the solver lays a tail along the ground that it meets."""
    rig = body.solver_rig
    base = max(hips, body.volume.flank) + rig.rest[rig.tail[0], 1] - rig.girdles[HIND, 1]
    fall = (base - rig.tail_girth) / max(body.proportions.tail, 0.01)
    coarse = 1 / len(rig.tail) - (1 - _TAIL_BONES)
    return float(np.clip(beyond(_DROOP * (max(fall - _FALL, 0.0) + coarse)), 0.0, _MOST_DROOP))


def _hock_behind(body: BodyModel, hips: float) -> float:
    """A shin that is much longer than its thigh cannot fold with the hock under the hip."""
    bones = body.solver_rig.bones[LH]
    least = _SPARE * max(bones[LOWER] - bones[UPPER], 0.0)
    return math.sqrt(max(least**2 - (hips - body.solver_rig.girths[LH, FOOT]) ** 2, 0.0))


def _folded_elbow(body: BodyModel) -> float:
    """The upper bone folds back from a blade that swings little, as it carries the ribs' skin."""
    rig, bones = body.solver_rig, body.solver_rig.bones[LF]
    blade = rig.bone_angles[LF, BLADE] + _BLADE_SWING
    drop = body.volume.breast - bones[BLADE] * math.cos(blade) - rig.girths[LF, LOWER]
    back = math.sqrt(max(bones[UPPER] ** 2 - drop**2, 0.0))
    return float(beyond(bones[BLADE] * math.sin(blade) - back - _ELBOW))


def _slanted_elbow(body: BodyModel) -> float:
    """One bone has to slant down to the ground, and forwards keeps the paws in sight."""
    rig, bones = body.solver_rig, body.solver_rig.bones[LF]
    drop = body.volume.breast - rig.girths[LF, LOWER]
    slant = math.sqrt(max(bones[:LOWER].sum() ** 2 - drop**2, 0.0))
    height = body.volume.breast - rig.rest[rig.legs[LF, TOES], 1]
    most = math.sqrt(max((LONGEST_LEG * body.reach[LF]) ** 2 - height**2, 0.0))
    return float(min(slant, most - FORWARD_PAW * bones[LOWER:].sum()))
