"""Build the `SolverRig` of a retargeted rig, with its joint limits. Lengths are hip heights."""

import math
from typing import NamedTuple

import numpy as np

from purrform.body import spine
from purrform.body.leg_bends import Bend, bends_of, kinds_of
from purrform.body.leg_builds import hoof_of
from purrform.body.limbs import Limbs, beyond
from purrform.geometry import quaternions, vec_quat
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import arc_length, lengths
from purrform.geometry.ik import zigzag
from purrform.rig.model import Rig
from purrform.rig.skeleton import Anatomy
from purrform.solver.legs import HIND, LEFT_LEGS, RIGHT_LEGS, girdle_of, is_front
from purrform.solver.pose import (
    BLADE,
    FOOT,
    LOWER,
    TOES,
    UPPER,
    JointLimit,
    KeyPose,
    LegBuild,
    SolverRig,
)
from purrform.species.schema import Legs

# Joint limits, in degrees.
_FLEX = (2.0, 160.0), (-135.0, 52.0)  # of a foot ahead of the bone above it: a hock, and a wrist
_KNEELING = -178.0  # of the wrist of any leg but a digitigrade one
_PAST_STRAIGHT = -30.0  # of the hock of a straight leg, which must not stand at its limit
_OVER_HEEL = 70.0  # how far a forearm may lean over a flat foot, beyond its rest
_SPRAWLED_PLAY = 90.0  # each way, for a foot that does not hinge about X
_FLEX_PLAY = 5.0  # the least either side of the rest pose
_FOOT_SIDEWAYS, _FOOT_TWIST = 32.0, 40.0
_TAIL_BASE = 95.0  # the swing of the tail's first joint
_TAIL_CURL = 255.0  # shared by all its other joints: too little for it to close into a loop
_TAIL_TWIST, _TWIST_PER_SWING = 24.0, 1 / 3
_TAIL_GIVES = (0, 0.3, 1), (1.7, 1, 1)  # fractions along the tail, and relative swings there

_HOCK_FLEX = 0.3, 1.2  # the range of a key pose's, as fractions of `zigzag`
_STRAIGHT_WRIST = -0.07, 0.03  # the range of a hoofed or pillar foreleg's, in radians
_PAST_CLIPS = 0.17  # radians that any other may lie outside the range of the model's own clips
_LEAST_ZIGZAG = 0.1  # radians
_THICKEST = 0.6  # fraction of its height that a leg joint's girth may be
_FUR = 0.03  # how much of a tail the ground may flatten
_BUSHIEST = 1.5  # times the distance from a tail's joints to the nearest skin
_OWN_SKIN = 0.4  # the skin weight above which a vertex belongs to a joint of the tail


class Frame(NamedTuple):
    """An animal's joints at rest."""

    rest: Floats  # (joints, 3)
    legs: Ints  # as in `SolverRig`, and likewise the next three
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
    joints = rest[np.where(legs < 0, legs[:, [UPPER]], legs)]
    # A blade that slants outwards swings as an upright one would, from further out.
    outsets = beyond(joints[:, UPPER, 0] - joints[:, BLADE, 0])
    joints[:, BLADE, 0] += outsets
    most = max(len(leg.sole) for leg in anatomy.legs)
    soles = np.stack([np.resize(leg.sole / size, (most, 3)) for leg in anatomy.legs])
    soles -= joints[:, TOES, None]
    return Frame(
        rest,
        legs,
        outsets,
        (joints[LEFT_LEGS, BLADE] + joints[RIGHT_LEGS, BLADE]) / 2,
        soles,
        joints,
    )


def solver_rig_of(
    rig: Rig, frame: Frame, limbs: Limbs, builds: LegBuild, poses: Floats, key_poses: Legs
) -> SolverRig:
    """`poses` is the database of `body.spine`."""
    anatomy, (rest, legs, outsets, girdles, soles, joints) = rig.anatomy, frame
    bones = np.diff(joints, axis=1)
    # The bones of a sprawled leg are measured in its own plane.
    planes = np.where(builds.sprawled[:, None] > 0, builds.plane, quaternions.IDENTITY)
    into = quaternions.inverse(np.stack([planes] * 4, axis=1))
    into[:, BLADE] = quaternions.IDENTITY
    bones = quaternions.rotate(into, bones)
    sizes, angles = lengths(bones), np.arctan2(bones[..., 2], -bones[..., 1])
    hanging = np.array([[_hanging(bone) for bone in leg] for leg in bones])
    limited, limits = _joint_limits(rig, builds, rest, angles)
    bends = 2 * bends_of(rig)
    skin = np.concatenate([part.positions for part in rig.parts]) / rig.hip_height
    backbone, tail = rest[list(anatomy.spine)], rest[list(anatomy.tail)]
    return SolverRig(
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
        hooves=_indices(*(hoof_of(rig, leg) for leg in range(4))),
        builds=builds.values,
        bends=np.array([bend.way for bend in bends]),
        straight=np.tile(limbs.straight, 2),
        outsets=outsets,
        slides=np.tile(limbs.slides, 2),
        bones=sizes,
        bone_angles=angles,
        bone_frames=np.ascontiguousarray(quaternions.multiply(hanging, into)),
        key_poses=_stacked(
            [_key_poses(key_poses, i, sizes[i], angles[i], bends[i]) for i in range(4)]
        ),
        soles=soles.astype(float),
        sole_sizes=lengths(soles).max(axis=1).astype(float),
        # On a sparse mesh the nearest vertex may be further off than the ground.
        # All of a strut's skin is in its sole.
        girths=np.minimum(
            _girths(skin, joints[:, :TOES].reshape(-1, 3)).reshape(4, 4),
            _THICKEST * joints[:, :TOES, 1] * (1 - builds.strut[:, None]),
        ),
        limited=limited,
        joint_limits=limits.values,
    )


def _joint_limits(
    rig: Rig, builds: LegBuild, rest: Floats, bone_angles: Floats
) -> tuple[Ints, JointLimit]:
    """The four feet and then the tail's joints, and the limits of each."""
    anatomy, bones, degrees = rig.anatomy, [], []
    for index, leg in enumerate(anatomy.legs):
        girdle = girdle_of(index)
        (low, high), kind, seen = _FLEX[girdle], kinds_of(rig)[girdle], bends_of(rig)[girdle].foot
        if is_front(index) and kind != "digitigrade":
            low = _KNEELING
        if builds.prop[index]:
            low = min(low, _PAST_STRAIGHT)
        if seen:  # a flex is a bend with the other sign
            low, high = min(low, -math.degrees(seen[1])), max(high, -math.degrees(seen[0]))
        flex = np.degrees(bone_angles[index, FOOT] - bone_angles[index, LOWER])
        high = max(high, min(flex + _OVER_HEEL, _FLEX[HIND][1]) * builds.heel[index])
        low, high = min(low, flex - _FLEX_PLAY), max(high, flex + _FLEX_PLAY)
        bones.append(rest[leg.toes] - rest[leg.foot])
        hinged = flex - (low + high) / 2, (high - low) / 2, _FOOT_SIDEWAYS, _FOOT_TWIST
        degrees.append((0.0, *[_SPRAWLED_PLAY] * 3) if kind == "sprawled" else hinged)
    tail = np.diff(rest[list(anatomy.tail)], axis=0)
    gives = np.interp(np.linspace(0, 1, len(tail)), *_TAIL_GIVES)
    swings = [_TAIL_BASE, *np.minimum(_TAIL_CURL * gives / max(gives.sum(), 1e-9), _TAIL_BASE)]
    for index, swing in enumerate(swings[: len(anatomy.tail)]):
        bones.append(tail[min(index, len(tail) - 1)] if len(tail) else np.array([0, 0, -1.0]))
        # A tail that hangs must still be able to lie out behind a rump on the ground.
        hang = max(np.degrees(np.arctan2(-bones[-1][1], -bones[-1][2])), 0.0) * (index == 0)
        degrees.append((min(hang, 90.0), swing, swing, _TAIL_TWIST + _TWIST_PER_SWING * swing))
    joints = _indices(*(leg.foot for leg in anatomy.legs), *anatomy.tail)
    directions = np.array(bones) / np.maximum(lengths(np.array(bones)), 1e-9)[:, None]
    return joints, JointLimit(np.column_stack([directions, np.radians(degrees)]))


def _key_poses(legs: Legs, leg: int, bones: Floats, rest_angles: Floats, bend: Bend) -> Floats:
    """Rows of `KeyPose`: the species' poses retargeted to these bone lengths, then the rest pose.

    A hock's flex is relative, so that it opens as the leg runs out of reach.
    """
    own, rows = legs.front if is_front(leg) else legs.hind, []
    for angles in np.vstack([np.radians(list(own.poses.values())), rest_angles]):
        forward, down = bones @ np.sin(angles), bones @ np.cos(angles)
        distance, flex = math.hypot(forward, down), angles[FOOT] - angles[LOWER]
        if not is_front(leg):
            parallel = zigzag(bones[UPPER], bones[LOWER], bones[FOOT], distance)
            flex = np.clip(flex / max(parallel, _LEAST_ZIGZAG), *_HOCK_FLEX)
        rows.append((math.atan2(forward, down), distance / bones.sum(), angles[BLADE], flex))
    keys = KeyPose(np.array(rows))
    # The key poses go with one way of standing, so they move by as much as this leg's differs.
    blade, flex = beyond(np.subtract((keys.blade[-1], keys.flex[-1]), own.standing))
    keys.blade[:-1] += blade * is_front(leg)
    keys.flex[:-1] += flex
    if is_front(leg) and bend.way < 0 and own.kind in ("hoofed", "pillar"):
        keys.flex = keys.flex.clip(*_STRAIGHT_WRIST)
    elif is_front(leg) and bend.foot:
        keys.flex = keys.flex.clip(-bend.foot[1] - _PAST_CLIPS, -bend.foot[0] + _PAST_CLIPS)
    return keys.values


def _stacked(tables: list[Floats]) -> Floats:
    """Tables of `KeyPose` in one array. Shorter ones are filled up with rows far out of reach."""
    stack = np.zeros((len(tables), max(map(len, tables)), KeyPose.width))
    KeyPose(stack).extension = 1e3
    for rows, table in zip(stack, tables, strict=True):
        rows[: len(table)] = table
    return stack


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
    return min(under, float(np.clip(under - _FUR, nearest, _BUSHIEST * nearest)))


def _under_tail(rig: Rig, rest: Floats) -> float:
    """How far the skin hangs below the tail's bones, but for the first, which is in the rump."""
    depths = []
    for joint, lift in zip(rig.anatomy.tail[1:], _tail_lifts(rig.anatomy, rest)[1:], strict=True):
        for part in rig.parts:
            own = part.positions[(part.weights * (part.joints == joint)).sum(axis=1) > _OWN_SKIN]
            depths += list((rest[joint] - own / rig.hip_height) @ (0, np.cos(lift), np.sin(lift)))
    return max(depths, default=math.inf)


def _hanging(bone: Floats) -> vec_quat.Quat:
    """The rotation that points a bone straight down, with its hinge along X."""
    level = vec_quat.quat_from_ypr(0.0, math.atan2(bone[2], -bone[1]), 0.0)
    direction = vec_quat.unit(vec_quat.rotate(level, vec_quat.vector_at(bone, 0)))
    return vec_quat.multiply(vec_quat.between(direction, vec_quat.DOWN), level)


def _tail_lifts(anatomy: Anatomy, rest: Floats) -> Floats:
    bones = np.diff(rest[list(anatomy.tail)], axis=0)
    lifts = np.arctan2(bones[:, 1], -bones[:, 2]) if len(bones) else np.zeros(1)
    return np.concatenate([lifts, lifts[-1:]])[: len(anatomy.tail)]
