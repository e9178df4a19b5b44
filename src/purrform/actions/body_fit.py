"""How an animal's build changes its postures, which were written for the built-in cat."""

import math
from dataclasses import dataclass

import numpy as np

from purrform.body.limbs import beyond
from purrform.body.model import BodyModel
from purrform.body.spine import ARCHES
from purrform.runtime.cache import cached_on_owner
from purrform.solver.pose import BLADE, FOOT, LOWER, TOES, UPPER

# The cat's, in hip heights and radians.
_NECK, _ELBOW, _HIPS = 0.72, -0.04, 0.27  # slope; ahead of the girdle; lying, of the leg's length
_TAIL, _TAIL_BONES = 3.4, 0.9  # length over the radius that it goes round; 1 less 1 / its joints
_FALL = 0.27  # of its length, that the tail comes down while it lies
_BLADE_SWING = 0.2  # from standing to lying
_SHORTEST = 0.86  # of its length, that arching may leave between the girdles
_STOUT, _BIG_HEAD = 2.7, 1.6  # a trunk of fewer half widths, or heads, is too short to curl
_LONG = 1.25  # a longer back would make a hoop of the same arch
_PROW = 0.15  # any more spine ahead of the front girdle dives when the back arches
_LEAST_WRAP = 0.3  # any less, and a tail would not count as lying on the ground


@dataclass(frozen=True, eq=False)
class BodyFit:
    """Lengths are hip heights. Shares are of what the cat does."""

    arch: float  # share
    curl: float  # share of its bend in sleep; at 0 it sleeps on its breastbone
    neck: float  # radians below its rest that give its neck the slope of the cat's
    lowest_neck: float  # and the most, in laying its head down
    lowest_chest: float  # blades can draw the breast's skin up as fast as it comes down
    sag: float  # share of how far its head hangs, as it pants
    wrap: float  # share of the tail's way round the body
    droop: float  # radians steeper than the cat's that its tail falls, to reach the ground
    flag: float  # share of the tail's rise in a stretch
    hips: float  # their height while it lies
    heels: float  # how far they are behind the hind paws, once it is down
    elbow: float  # how far ahead of the girdle that lies
    shrugs: bool  # its shoulder blades are long enough to fold its forelegs
    shuffles: bool  # its forelegs lie too far out for one step


@cached_on_owner
def body_fit_of(body: BodyModel) -> BodyFit:
    solver_rig, volume, actions = body.solver_rig, body.volume, body.species.actions
    neck = (
        solver_rig.rest[solver_rig.head] - solver_rig.rest[(*solver_rig.neck, solver_rig.head)[0]]
    )
    slope = math.atan2(neck[1], neck[2]) if body.neck > 0.05 else _NECK
    joints = max(len(solver_rig.tail), 1)
    wrap = body.proportions.tail / (volume.flank + solver_rig.tail_girth) / _TAIL
    wrap *= (1 - 1 / joints) / _TAIL_BONES
    foot = solver_rig.bones[0, FOOT]
    face = solver_rig.rest[solver_rig.head, 1:] + body.proportions.face
    stout = body.span < max(_STOUT * volume.flank, _BIG_HEAD * np.ptp(face[:, 0]))
    nose = max(face[:, 1].max() - solver_rig.girdles[1, 2], 0.1)
    roomy = ARCHES[body.spans >= _SHORTEST * body.spans[len(ARCHES) // 2]]
    heeled = foot > 0.1 * body.reach[0] and solver_rig.paws[0] != solver_rig.legs[0, LOWER]
    hips = min(1.22 * volume.flank, 1.2 * _HIPS * body.reach[0])
    shrugs = bool(solver_rig.bones[1, BLADE] > 0.5 * solver_rig.bones[1, UPPER])
    elbow = _folded_elbow(body) if shrugs else _slanted_elbow(body)
    prow = max(solver_rig.rest[solver_rig.spine[-1], 2] - solver_rig.girdles[1, 2], _PROW)
    arch = min(
        roomy.max(), 1.5 * body.species.trunk.flexibility, (_LONG / body.span) ** 2, _PROW / prow
    )
    curls = actions.curls_up and not stout
    return BodyFit(
        arch=float(np.clip(arch, 0.3, 1.0)),
        curl=float(np.interp(len(solver_rig.spine), (2, 5), (0.55, 1.0))) if curls else 0.0,
        neck=float(np.clip(_unlike(slope - _NECK), -0.3, 0.3)),
        lowest_neck=slope + 0.7,
        lowest_chest=0.85 * volume.breast * shrugs,
        sag=float(np.clip((face[:, 0].min() - 0.2) / nose, 0.0, 1.0)),
        wrap=float(np.clip(1 + _unlike(wrap - 1), _LEAST_WRAP, actions.tail_wrap)),
        droop=_droop(body, hips),
        flag=actions.tail_flag * (1 - 0.4 * body.own_tail),
        hips=hips,
        heels=float(1.15 * foot - _hock_behind(body, hips) if heeled else 0.5 * body.reach[0]),
        elbow=elbow,
        shrugs=shrugs,
        shuffles=elbow > 0.08,
    )


def _unlike(difference: float) -> float:
    return float(beyond(difference))


def _droop(body: BodyModel, hips: float) -> float:
    """Too much does no harm, since the solver lays a tail along the ground that it meets."""
    solver_rig = body.solver_rig
    if not len(solver_rig.tail):
        return 0.0
    base = (
        max(hips, body.volume.flank)
        + solver_rig.rest[solver_rig.tail[0], 1]
        - solver_rig.girdles[0, 1]
    )
    fall = (base - solver_rig.tail_girth) / max(body.proportions.tail, 0.01)
    coarse = 1 / len(solver_rig.tail) - (1 - _TAIL_BONES)
    return float(np.clip(_unlike(1.5 * max(fall - _FALL, 0.0) + 1.5 * coarse), 0.0, 0.5))


def _hock_behind(body: BodyModel, hips: float) -> float:
    """A shin that is much longer than its thigh cannot fold with the hock under the hip."""
    bones = body.solver_rig.bones[0]
    least = 1.15 * max(bones[LOWER] - bones[UPPER], 0.0)
    return math.sqrt(max(least**2 - (hips - body.solver_rig.girths[0, FOOT]) ** 2, 0.0))


def _folded_elbow(body: BodyModel) -> float:
    """The upper bone folds back from a blade that swings little, as it carries the ribs' skin."""
    solver_rig, bones = body.solver_rig, body.solver_rig.bones[1]
    blade = solver_rig.bone_angles[1, BLADE] + _BLADE_SWING
    drop = body.volume.breast - bones[BLADE] * math.cos(blade) - solver_rig.girths[1, LOWER]
    back = math.sqrt(max(bones[UPPER] ** 2 - drop**2, 0.0))
    return _unlike(bones[BLADE] * math.sin(blade) - back - _ELBOW)


def _slanted_elbow(body: BodyModel) -> float:
    """One bone has to slant down to the ground, and forwards keeps the paws in sight."""
    solver_rig, bones = body.solver_rig, body.solver_rig.bones[1]
    drop = body.volume.breast - solver_rig.girths[1, LOWER]
    slant = math.sqrt(max(bones[:LOWER].sum() ** 2 - drop**2, 0.0))
    height = body.volume.breast - solver_rig.rest[solver_rig.legs[1, TOES], 1]
    most = math.sqrt(max((0.9 * body.reach[1]) ** 2 - height**2, 0.0))
    return float(min(slant, most - 1.06 * bones[LOWER:].sum()))
