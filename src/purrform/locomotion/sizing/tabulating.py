"""Lay an animal out as the tables that the solver reads. Lengths are hip heights."""

import math
from typing import NamedTuple

import numpy as np

from purrform.geometry import scalar
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import arc_length, lengths
from purrform.locomotion.sizing import spine
from purrform.locomotion.sizing.examples import examples_for
from purrform.locomotion.sizing.limbs import Limbs, beyond
from purrform.locomotion.sizing.ranges import joint_ranges
from purrform.locomotion.solver.tables import Tables
from purrform.rig.anatomy import Anatomy
from purrform.rig.model import Rig
from purrform.species.schema import Legs

_FUR = 0.03  # how much of a tail the ground may flatten


class Frame(NamedTuple):
    """An animal's joints at rest."""

    rest: Floats  # (joints, 3)
    legs: Ints  # as in `Tables`, and likewise the next three
    outsets: Floats
    girdles: Floats
    soles: Floats
    joints: Floats  # (4, 5, 3), of the legs. One with no blade has its top twice.


def frame_of(rig: Rig) -> Frame:
    anatomy, size = rig.anatomy, rig.hip_height
    rest = np.ascontiguousarray(rig.skeleton.rest / size, dtype=float)
    legs = np.array([
        (-1 if leg.blade is None else leg.blade, leg.upper, leg.lower, leg.foot, leg.toes)
        for leg in anatomy.legs
    ], np.int64)  # fmt: skip
    joints = rest[np.where(legs < 0, legs[:, 1:2], legs)]
    # A blade that slants outwards swings as an upright one would, from further out.
    outsets = beyond(joints[:, 1, 0] - joints[:, 0, 0])
    joints[:, 0, 0] += outsets
    most = max(len(leg.sole) for leg in anatomy.legs)
    soles = np.stack([np.resize(leg.sole / size, (most, 3)) for leg in anatomy.legs])
    soles -= joints[:, 4, None]
    return Frame(rest, legs, outsets, (joints[:2, 0] + joints[2:, 0]) / 2, soles, joints)


def tabulate(rig: Rig, frame: Frame, limbs: Limbs, poses: Floats, key_poses: Legs) -> Tables:
    """`poses` is the spine's database."""
    anatomy, (rest, legs, outsets, girdles, soles, joints) = rig.anatomy, frame
    bones = np.diff(joints, axis=1)
    angles = np.arctan2(bones[..., 2], -bones[..., 1])
    limited, ranges = joint_ranges(anatomy, rest, angles)
    skin = np.concatenate([part.positions for part in rig.parts]) / rig.hip_height
    backbone, tail = rest[list(anatomy.spine)], rest[list(anatomy.tail)]
    return Tables(
        parents=_indices(*rig.skeleton.parents.tolist()),
        ends=_subtree_ends(rig.skeleton.parents),
        rest=rest,
        root=int(anatomy.root),
        spine=_indices(*anatomy.spine),
        spine_shares=spine.shares_along(backbone),
        spine_poses=poses,
        girdles=girdles,
        neck=_indices(*anatomy.neck),
        head=int(anatomy.head),
        tail=_indices(*anatomy.tail),
        tail_lifts=_tail_lifts(anatomy, rest),
        tail_bone=float(arc_length(tail)[-1]) / max(len(tail) - 1, 1),
        tail_girth=_tail_girth(float(_girths(skin, tail).max(initial=0.0)), _under_tail(rig, rest)),
        jaw=-1 if anatomy.jaw is None else int(anatomy.jaw),
        belly=-1 if anatomy.belly is None else int(anatomy.belly),
        ears=_indices(*anatomy.ears),
        eyes=_indices(*anatomy.eyes),
        lids=_indices(*(lid.joint for lid in anatomy.eyelids)),
        lid_turns=np.array([lid.close for lid in anatomy.eyelids], float).reshape(-1, 3),
        legs=legs,
        paws=_indices(*(leg.paw for leg in anatomy.legs)),
        bends=np.array([leg.bend for leg in anatomy.legs], float),
        straight=np.tile(limbs.straight, 2),
        outsets=outsets,
        slides=np.tile(limbs.slides, 2),
        bones=lengths(bones),
        bone_angles=angles,
        bone_frames=np.array([[_hanging(bone) for bone in leg] for leg in bones]),
        examples=np.stack(
            [examples_for(key_poses, lengths(bones[i]), angles[i], i % 2 == 1) for i in range(4)]
        ),
        soles=soles.astype(float),
        sole_sizes=lengths(soles).max(axis=1).astype(float),
        # On a sparse mesh the nearest vertex may be further off than the ground.
        girths=np.minimum(
            _girths(skin, joints[:, :4].reshape(-1, 3)).reshape(4, 4), 0.6 * joints[:, :4, 1]
        ),
        limited=limited,
        ranges=ranges,
    )


def _indices(*joints: int) -> Ints:
    return np.array(joints, np.int64)


def _subtree_ends(parents: Ints) -> Ints:
    ends = np.arange(1, len(parents) + 1, dtype=np.int64)
    for joint in range(len(parents) - 1, 0, -1):
        ends[parents[joint]] = max(ends[parents[joint]], ends[joint])
    return ends


def _girths(skin: Floats, joints: Floats) -> Floats:
    return np.array([lengths(skin - joint).min() for joint in joints], float)


def _tail_girth(nearest: float, under: float) -> float:
    """The skin nearest to the joints misses a brush that bulges between them."""
    return min(under, float(np.clip(under - _FUR, nearest, 1.5 * nearest)))


def _under_tail(rig: Rig, rest: Floats) -> float:
    """How far the skin hangs below the tail's bones, but for the first, which is in the rump."""
    depths = []
    for joint, lift in zip(rig.anatomy.tail[1:], _tail_lifts(rig.anatomy, rest)[1:], strict=True):
        for part in rig.parts:
            own = part.positions[(part.weights * (part.joints == joint)).sum(axis=1) > 0.4]
            depths += list((rest[joint] - own / rig.hip_height) @ (0, np.cos(lift), np.sin(lift)))
    return max(depths, default=math.inf)


def _hanging(bone: Floats) -> scalar.Turn:
    """The turn that points a bone straight down, with its hinge along X."""
    level = scalar.attitude(0.0, math.atan2(bone[2], -bone[1]), 0.0)
    direction = scalar.unit(scalar.rotate(level, scalar.vector_at(bone, 0)))
    return scalar.multiply(scalar.between(direction, (0.0, -1.0, 0.0)), level)


def _tail_lifts(anatomy: Anatomy, rest: Floats) -> Floats:
    bones = np.diff(rest[list(anatomy.tail)], axis=0)
    lifts = np.arctan2(bones[:, 1], -bones[:, 2]) if len(bones) else np.zeros(1)
    return np.concatenate([lifts, lifts[-1:]])[: len(anatomy.tail)]
