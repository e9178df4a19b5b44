"""Measure a rig: all that planning and the solver know about an animal."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from purrform.geometry import scalar
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import arc_length, lengths
from purrform.locomotion.presets import Preset, preset_of
from purrform.locomotion.repertoire import Gait
from purrform.locomotion.sizing import spine, tailoring
from purrform.locomotion.sizing.bulk import Bulk, measure_bulk
from purrform.locomotion.sizing.examples import examples_for
from purrform.locomotion.sizing.figure import Figure, figure_of
from purrform.locomotion.sizing.limbs import Limbs, beyond, measure_limbs
from purrform.locomotion.sizing.ranges import joint_ranges
from purrform.locomotion.solver.tables import Tables
from purrform.rig.anatomy import Anatomy
from purrform.rig.model import Rig

GRAVITY = 9.81  # m/s²
_FUR = 0.03  # hip heights of a tail that the ground may flatten
ROLLS = np.linspace(0.0, 1.2, 25)  # radians that a paw is tipped onto its toes


@dataclass(frozen=True, eq=False)
class Build:
    """Apart from the first two, lengths are hip heights."""

    size: float  # hip height in metres
    beat: float  # seconds
    span: float  # level distance between the girdles
    heights: Floats  # (2,), of the girdles
    spans: Floats  # distance between the girdles at each of `spine.ARCHES`
    sockets: Floats  # (4,), how far left of its girdle each leg starts
    stance: Floats  # (4, 2), each standing paw, left and forward of its girdle
    reach: Floats  # (4,), from the top of each leg to the ball of its paw
    rolling: Floats  # (4, rolls, 2): the ball, up and forward of its print, at each of `ROLLS`
    neck: float  # length
    neck_ahead: float  # how far its base is ahead of the front girdle
    chest_pitches: Floats  # at each of `spine.ARCHES`
    figure: Figure
    limbs: Limbs
    preset: Preset
    gaits: tuple[Gait, ...]  # in the order of `style.GAIT_NAMES`
    neck_carriage: Floats  # radians below its rest, in each of a preset's moods
    tail_carriage: Floats  # (moods, points), radians above level
    own_tail: float  # 1 if that is the model's own shape, 0 if it is the preset's
    bulk: Bulk
    tables: Tables


@functools.lru_cache(maxsize=8)
def measure(rig: Rig) -> Build:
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
    tops, balls = joints[:, 0], joints[:, 4]
    girdles = (tops[:2] + tops[2:]) / 2
    bones = np.diff(joints, axis=1)
    angles = np.arctan2(bones[..., 2], -bones[..., 1])
    most = max(len(leg.sole) for leg in anatomy.legs)
    soles = np.stack([np.resize(leg.sole / size, (most, 3)) for leg in anatomy.legs])
    soles -= balls[:, None]
    backbone = rest[list(anatomy.spine)]
    poses, spans = spine.configurations(backbone, girdles)

    preset, figure = preset_of(rig), figure_of(rig)
    toeless = np.array([leg.paw == leg.lower for leg in anatomy.legs], float)
    limbs = measure_limbs(figure, joints, lengths(bones).sum(axis=1), soles, toeless)
    limited, ranges = joint_ranges(anatomy, rest, angles)
    skin = np.concatenate([part.positions for part in rig.parts]) / size
    tail = rest[list(anatomy.tail)]

    tables = Tables(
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
            [examples_for(lengths(bones[i]), angles[i], i % 2 == 1) for i in range(4)]
        ),
        soles=soles.astype(float),
        # On a sparse mesh the nearest vertex may be further off than the ground.
        girths=np.minimum(
            _girths(skin, joints[:, :4].reshape(-1, 3)).reshape(4, 4), 0.6 * joints[:, :4, 1]
        ),
        limited=limited,
        ranges=ranges,
    )
    neck_base, straight = rest[(*anatomy.neck, anatomy.head)[0]], len(spine.BENDS) // 2
    own = np.tile(girdles, (2, 1))
    tail_carriage, own_tail = tailoring.tail_carriage(preset, figure, tables.tail_lifts)
    return Build(
        size=size,
        beat=math.sqrt(size / GRAVITY),
        span=float(girdles[1, 2] - girdles[0, 2]),
        heights=girdles[:, 1],
        spans=spans[:, straight],
        sockets=(tops - own)[:, 0],
        stance=(balls - own)[:, ::2],
        reach=tables.bones.sum(axis=1),
        rolling=np.stack(
            [
                _rolling(sole, leg.paw == leg.toes)
                for sole, leg in zip(soles, anatomy.legs, strict=True)
            ]
        ),
        neck=float(lengths(rest[anatomy.head] - neck_base)),
        neck_ahead=float(neck_base[2] - girdles[1, 2]),
        chest_pitches=poses[:, straight, -1, 1],
        figure=figure,
        limbs=limbs,
        preset=preset,
        gaits=tailoring.fit_gaits(preset, figure, limbs),
        neck_carriage=tailoring.neck_carriage(preset, figure),
        tail_carriage=tail_carriage,
        own_tail=own_tail,
        bulk=measure_bulk(rig, girdles),
        tables=tables,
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


def _rolling(sole: Floats, jointed: bool) -> Floats:
    """Where the ball goes as the paw rolls, without slipping, over whatever touches the ground."""
    if not jointed:  # it tips with the leg, and the solver keeps it out of the ground
        return np.tile([-sole[:, 1].min(), 0.0], (len(ROLLS), 1))
    heights = -(np.outer(np.cos(ROLLS), sole[:, 1]) - np.outer(np.sin(ROLLS), sole[:, 2])).min(1)
    forward = np.concatenate([[0.0], ((heights[1:] + heights[:-1]) / 2 * np.diff(ROLLS)).cumsum()])
    return np.column_stack([heights, forward])
