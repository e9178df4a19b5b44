"""Find skin that a stride would tear, and ease the legs' hold on it.

Automatic weights often give a belly to the legs, in patches. As those swing apart, so do
neighbouring vertices. The weight that is taken from the legs there goes to the spine.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths

# How far an edge opens as the legs swing by a radian, in heights of a leg.
_TORN, _MENDED = 0.4, 0.16  # skin is left alone up to the first, and mended down to the second
_LOWEST = 0.3  # of a leg's height: lower skin is the leg's own, whatever it is joined to
_HANGING = 0.5  # the cosine from straight down at which a bone starts the part of a leg that swings
_BLURS = 3
_ROUNDS, _RATE = 40, 0.25  # each round closes this share of the gap between two weights


def swinging_from(joints: Floats, down: Floats) -> int:
    """Which of a leg's joints it swings from: the first whose bone hangs."""
    bones = np.diff(joints, axis=0)
    return int(np.append(bones @ down > _HANGING * lengths(bones), True).argmax())


def eased_shares(
    points: Floats, edges: Ints, shares: Floats, legs: Sequence[Floats], down: Floats
) -> Floats:
    """Each vertex's weight on each leg, (vertices, 4), lowered wherever the skin would tear.

    `legs` are the joints of each, from the one that it swings from.
    """
    tops = np.array([leg[0] for leg in legs])
    ground = float((points[shares.max(axis=1) > 0] @ down).max(initial=-np.inf))
    height = ground - float((tops @ down).mean())
    if not height > 0:
        return shares
    free, eased = ground - points @ down > _LOWEST * height, shares.copy()
    edges = edges[free[edges].all(axis=1)]
    if not len(_open_edges(points, edges, shares, tops, _TORN * height)):
        return shares
    # Skin that several legs share lies between them, so each keeps only its lead over the others.
    eased[free] = (2 * shares - shares.sum(axis=1, keepdims=True)).clip(0)[free]
    both = np.vstack([edges, edges[:, ::-1]]).T
    around = csr_array((np.ones(both.shape[1]), tuple(both)), (len(points),) * 2)
    for _ in range(_BLURS):  # or the border of what is left to the legs would be jagged
        eased = np.minimum(eased, (eased + around @ eased) / (1 + around.sum(axis=1))[:, None])
    for _ in range(_ROUNDS):
        torn = _open_edges(points, edges, eased, tops, _MENDED * height)
        if not len(torn):
            break
        ends, before = np.vstack([torn, torn[:, ::-1]]), eased.copy()
        own, other = before[ends.T]
        np.minimum.at(eased, ends[:, 0], own - _RATE * (own - other).clip(0))
    return eased


def _open_edges(points: Floats, edges: Ints, shares: Floats, tops: Floats, limit: float) -> Ints:
    """The edges that open by more than `limit`, beyond their own length."""
    gaps = np.abs(shares[edges[:, 0]] - shares[edges[:, 1]])
    uneven = gaps.any(axis=1)
    start, end = points[edges[uneven].T]
    levers = lengths((start + end)[:, None] / 2 - tops)
    opening = (gaps[uneven] * levers).sum(axis=1) - lengths(end - start)
    return np.asarray(edges[uneven][opening > limit])
