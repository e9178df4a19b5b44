"""Turn the bones' heat into four weights for each vertex."""

import numpy as np
from scipy.spatial import KDTree

from purrform.geometry.arrays import Floats
from purrform.rig.autorig.armature import Armature
from purrform.rig.autorig.rigged_document import Weights
from purrform.rig.autorig.skinning.heat import diffuse, steady
from purrform.rig.autorig.skinning.islands import without_islands
from purrform.rig.autorig.skinning.limbs import Limbs
from purrform.rig.autorig.skinning.patches import Patches, patches_of
from purrform.rig.autorig.welded import Welded

_ALONG = 100  # patches along the mesh's longest side
# Heat spreads further than an artist's weights do, so a weight is a power of it.
_CONTRAST = 2.5  # among the bones of one limb, or of the body
_LIMB_CONTRAST = 1.5  # between a limb and the body, where the skin must stretch most
_SMALL = 0.1  # of the mesh's size: a loose piece that is smaller is hard
_INFLUENCES, _FAINTEST = 4, 0.002  # the most weights of a vertex, and the least that is kept
_BATCH = 100_000  # places at once, which bounds the memory


def skin_weights(surface: Welded, armature: Armature) -> Weights:
    """The weights of each of the surface's places."""
    patches = patches_of(surface, surface.size / _ALONG)
    limbs = Limbs(armature)
    heat = _with_loose_pieces(patches, without_islands(patches, diffuse(patches, armature), limbs))
    patches, heat = limbs.unfused(patches, _normalised(heat))
    weights = _normalised(limbs.apart(_sharpened(heat, limbs)))
    weights = limbs.with_stiff_soles(patches, limbs.untorn(patches, weights))
    weights = _hardened(patches, weights, armature)
    batches = (slice(start, start + _BATCH) for start in range(0, len(surface.places), _BATCH))
    found = [_heaviest(patches.blend(batch) @ weights) for batch in batches]
    return Weights(*(np.vstack(column) for column in zip(*found, strict=True)))


def _normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(1, keepdims=True))


def _sharpened(heat: Floats, limbs: Limbs) -> Floats:
    alike = limbs.of_joints[:, None] == limbs.of_joints
    powers = heat**_CONTRAST
    return _normalised(powers / (powers @ alike).clip(1e-300) * (heat @ alike) ** _LIMB_CONTRAST)


def _with_loose_pieces(patches: Patches, heat: Floats) -> Floats:
    """A piece that has no heat takes that of the skin beside it, most where it is nearest."""
    cold = ~heat.any(1)
    if cold.any():
        gaps, nearest = KDTree(patches.centres[~cold]).query(patches.centres[cold])
        grips = patches.areas[cold] * patches.pitch**2 / np.maximum(gaps, patches.pitch) ** 4
        loose = np.flatnonzero(cold)
        heat[cold] = steady(
            patches.conductance[loose][:, loose], grips[:, None] * heat[~cold][nearest]
        )
    return heat


def _hardened(patches: Patches, weights: Floats, armature: Armature) -> Floats:
    """Each small piece moves as a whole, unless it spans a joint."""
    pieces = patches.pieces
    low, high = np.full((2, pieces.max() + 1, 3), [[[np.inf]], [[-np.inf]]])
    np.minimum.at(low, pieces, patches.centres)
    np.maximum.at(high, pieces, patches.centres)
    is_hard = (high - low).max(1) < _SMALL * patches.surface.size
    for joint in armature.positions[armature.bones]:
        is_hard &= ((joint < low) | (joint > high)).any(1)
    sums = np.zeros((len(low), weights.shape[1]))
    np.add.at(sums, pieces, weights * patches.areas[:, None])
    return np.where(is_hard[pieces, None], _normalised(sums)[pieces], weights)


def _heaviest(weights: Floats) -> Weights:
    """Each loses the weight of the first that is left out, so none jumps as the order changes."""
    joints = np.argsort(-weights, axis=1)[:, : _INFLUENCES + 1]
    shares = np.take_along_axis(weights, joints, 1)
    shares = (shares[:, :-1] - shares[:, -1:].clip(_FAINTEST)).clip(0)
    shares[:, 0] += 1e-9
    return Weights(joints[:, :-1].astype("u2"), _normalised(shares).astype("f4"))
