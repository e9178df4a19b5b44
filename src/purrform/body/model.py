"""Measure a rig: all that planning and the solver know about an animal."""

from dataclasses import dataclass

import numpy as np

from purrform.body import gait_scaling, spine
from purrform.body.clip_fitting import ClipGait
from purrform.body.clip_poses import with_clip_poses
from purrform.body.leg_bends import kinds_of
from purrform.body.leg_builds import leg_builds
from purrform.body.limbs import Limbs, measure_limbs
from purrform.body.loose_rig import Mount, with_loose_parts
from purrform.body.proportions import BodyVolume, Proportions, measure_volume, proportions_of
from purrform.body.solver_rig import frame_of, solver_rig_of
from purrform.body.species import species_of
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.rig.model import Rig
from purrform.runtime.cache import cached_on_owner
from purrform.solver.legs import FRONT, HIND, LEFT_LEGS
from purrform.solver.pose import BLADE, TOES, SolverRig
from purrform.species.schema import Gait, Species

ROLLS = np.linspace(0.0, 1.2, 25)  # radians that a paw is tipped onto its toes
_NO_NECK, _LEAST_STEP = 0.05, 0.3  # hip heights
# Spans, and the highest riser for each in heights of the belly. A long trunk straddles the nosing.
_BELLIES_IN_RISER = (1.1, 2.0), (2.6, 2.0)


@dataclass(frozen=True, eq=False)
class BodyModel:
    """Apart from `size`, lengths are hip heights. Pairs are by girdle, and fours by leg."""

    size: float  # hip height in metres
    time_scale: float  # seconds in a time unit, which is sqrt(hip height / gravity)
    span: float  # level distance between the girdles
    heights: Floats  # (2,), of the girdles
    spans: Floats  # distance between the girdles at each of `spine.ARCHES`
    sockets: Floats  # (4,), how far left of its girdle each leg starts
    stance: Floats  # (4, 2), each standing paw, left and forward of its girdle
    reach: Floats  # (4,), from the top of each leg to the ball of its paw
    rolling: Floats  # (4, rolls, 2): the ball, up and forward of its print, at each of `ROLLS`
    neck: float  # length
    neckless: bool  # its head is a toy's block on its trunk, which only the chest can raise
    neck_ahead: float  # how far its base is ahead of the front girdle
    chest_pitches: Floats  # at each of `spine.ARCHES`
    proportions: Proportions
    limbs: Limbs
    species: Species
    gaits: tuple[Gait, ...]  # the species' own, in its order, fitted to this body
    clip_gaits: tuple[str, ...]  # those that come from clips, in the order of `ClipGoals.shares`
    neck_carriage: Floats  # radians below its rest, in each of the species' moods
    tail_carriage: Floats  # (moods, points), radians above level
    own_tail: float  # 1 if that is the model's own shape, 0 if it is the species'
    volume: BodyVolume
    solver_rig: SolverRig
    mounts: tuple[Mount, ...]  # of the springs that loose parts follow


@cached_on_owner
def measure(rig: Rig) -> BodyModel:
    anatomy, size = rig.anatomy, rig.hip_height
    frame = frame_of(rig)
    rest, girdles, joints, soles = frame.rest, frame.girdles, frame.joints, frame.soles
    tops, balls = joints[:, BLADE], joints[:, TOES]
    reach = lengths(np.diff(joints, axis=1)).sum(axis=1)
    poses, spans = spine.configurations(rest[list(anatomy.spine)], girdles)
    species, proportions = species_of(rig), proportions_of(rig)
    toeless = np.array([leg.paw == leg.lower for leg in anatomy.legs], float)
    jointed = [leg.paw == leg.toes for leg in anatomy.legs]
    rigid = np.array([rig.binding.nodes[leg.upper] is None for leg in anatomy.legs[LEFT_LEGS]])
    builds, kinds = leg_builds(rig), kinds_of(rig)
    limbs = measure_limbs(
        proportions, joints, reach, soles, toeless, rigid, builds, kinds, hinged=rig.is_hinged
    )
    solver_rig = solver_rig_of(rig, frame, limbs, builds, poses, species.legs)
    solver_rig, mounts = with_loose_parts(rig, solver_rig)
    strides = {n: gait.stride for n, gait in species.gaits.items() if isinstance(gait, ClipGait)}
    solver_rig = with_clip_poses(rig, solver_rig, list(strides.values()))
    neck_base, straight = rest[(*anatomy.neck, anatomy.head)[0]], len(spine.BENDS) // 2
    neck = float(lengths(rest[anatomy.head] - neck_base))
    own = np.tile(girdles, (2, 1))
    tail_carriage, own_tail = gait_scaling.tail_carriage(
        species, proportions, solver_rig.tail_lifts
    )
    span = float(girdles[FRONT, 2] - girdles[HIND, 2])
    return BodyModel(
        size=size,
        time_scale=rig.time_scale,
        span=span,
        heights=girdles[:, 1],
        spans=spans[:, straight],
        sockets=(tops - own)[:, 0],
        stance=(balls - own)[:, ::2],
        reach=reach,
        rolling=np.stack(list(map(_rolling, soles, jointed))),
        neck=neck,
        neckless=(rig.is_toy or rig.is_hinged) and neck < _NO_NECK,
        neck_ahead=float(neck_base[2] - girdles[FRONT, 2]),
        chest_pitches=poses[:, straight, -1, 1],
        proportions=proportions,
        limbs=limbs,
        species=_with_own_step(species, proportions.belly, span),
        gaits=gait_scaling.fit_gaits(species, proportions, limbs),
        clip_gaits=tuple(strides),
        neck_carriage=gait_scaling.neck_carriage(species, proportions),
        tail_carriage=tail_carriage,
        own_tail=own_tail,
        volume=measure_volume(rig, girdles),
        solver_rig=solver_rig,
        mounts=mounts,
    )


def _with_own_step(species: Species, belly: float, span: float) -> Species:
    """A species that walks no riser whose nosing this animal's belly would pass through."""
    most = max(belly * float(np.interp(span, *_BELLIES_IN_RISER)), _LEAST_STEP)
    if species.jump.step <= most:
        return species
    return species.model_copy(update={"jump": species.jump.model_copy(update={"step": most})})


def _rolling(sole: Floats, jointed: bool) -> Floats:
    """Where the ball goes as the paw rolls, without slipping, over whatever touches the ground."""
    if not jointed:  # it tips with the leg, and the solver keeps it out of the ground
        return np.tile([-sole[:, 1].min(), 0.0], (len(ROLLS), 1))
    heights = -(np.outer(np.cos(ROLLS), sole[:, 1]) - np.outer(np.sin(ROLLS), sole[:, 2])).min(1)
    forward = np.concatenate([[0.0], ((heights[1:] + heights[:-1]) / 2 * np.diff(ROLLS)).cumsum()])
    return np.column_stack([heights, forward])
