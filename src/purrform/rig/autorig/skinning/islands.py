"""Take away the heat that a limb gives to the skin of another that it passes through."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.rig.autorig.skinning.limbs import BODY, Limbs
from purrform.rig.autorig.skinning.patches import Patches
from purrform.rig.joined_mesh import components

_RIVAL = 0.5  # of the area of a limb's largest region: one as large as this is no island
_TRACE = 1e-6  # of heat, which an island keeps in case nothing else moves it


def without_islands(patches: Patches, heat: Floats, limbs: Limbs) -> Floats:
    """A limb's heat may only fall, along some way over the skin from where that limb mainly is."""
    kept = np.ones(heat.shape)
    # A piece that is mostly one limb, such as a separate tail, takes no heat from the others.
    shares = limbs.shares(heat) * patches.areas[:, None]
    totals = np.column_stack([np.bincount(patches.pieces, each) for each in shares.T])
    is_owned = totals.max(1) > np.bincount(patches.pieces, patches.areas) / 2
    owners = np.where(is_owned, totals.argmax(1), BODY)[patches.pieces]
    for limb in np.unique(limbs.of_joints):
        own = heat[:, limbs.of_joints == limb].sum(1)
        reached = _bottlenecks(patches.links, own, _mainland(patches, own))
        if limb != BODY:
            reached[(owners != limb) & (owners != BODY)] = 0.0
        kept[:, limbs.of_joints == limb] = (reached / own.clip(_TRACE)).clip(_TRACE)[:, None]
    heat = heat * kept
    return np.asarray(heat / heat.sum(1, keepdims=True).clip(1e-300))


def _mainland(patches: Patches, heat: Floats) -> Bools:
    """On each piece, the largest region that is at least half as hot as its hottest spot."""
    pieces, peaks, largest = patches.pieces, *np.zeros((2, len(heat)))
    np.maximum.at(peaks, pieces, heat)
    is_hot = heat >= peaks[pieces] / 2
    regions = components(len(heat), patches.links[is_hot[patches.links].all(1)])
    areas = np.bincount(regions, patches.areas * is_hot)[regions]
    np.maximum.at(largest, pieces, areas)
    return np.asarray(areas >= _RIVAL * largest[pieces])


def _bottlenecks(links: Ints, values: Floats, starts: Bools) -> Floats:
    """For each node, the least value on the way to it from a start, by the best way."""
    count = len(values)
    # The best ways all lie in the spanning tree of the highest links. A last node joins the starts.
    costs = np.r_[3 - values[links].min(1), np.ones(starts.sum())]
    ends = np.vstack(
        [links, np.column_stack([np.flatnonzero(starts), np.full(starts.sum(), count)])]
    )
    tree = minimum_spanning_tree(csr_array((costs, tuple(ends.T.astype("i4"))), (count + 1,) * 2))
    above = breadth_first_order(tree, count, directed=False)[1]
    above[above < 0] = count
    least = np.r_[values, np.inf]
    while (above != count).any():  # each round looks twice as far up the tree
        least, above = np.minimum(least, least[above]), above[above]
    return np.asarray(least[:-1])
