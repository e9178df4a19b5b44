"""Fit capsules inside an animal's trunk, neck, head and legs, for its other parts to keep out of.

Lengths are hip heights.
"""

import numpy as np

from purrform.body.surface import Surface
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.skeleton import Anatomy
from purrform.solver.loose_rig import Capsule
from purrform.solver.pose import LOWER, TOES, UPPER

_SLICE = 0.2  # share of the span, either side of a station, in which the trunk is measured
_EDGE = 92  # the percentile of the skin that is taken for its outline
_LIMB = 40  # the percentile of the skin's distances from a bone that is its radius
_THINNEST = 0.02
_NEAR_END = 0.6  # share of a bone, from each end, whose skin gives that end's radius

_End = tuple[int, Floats, float]  # the joint that carries it, its centre and its radius


def fit_capsules(
    anatomy: Anatomy, rest: Floats, legs: Ints, surface: Surface, regions: Ints
) -> tuple[Ints, Floats]:
    """The joints that carry each `Capsule`'s ends, and the capsules, in the solver's order.

    `regions` holds the joint of the anatomy that each joint is fixed to, or -1 if it is loose.
    """
    points, owners = surface.samples()

    def skin(*joints: int) -> Floats:
        return np.asarray(points[np.isin(regions[owners], joints)])

    def around(first: int, last: int, own: Floats) -> tuple[_End, _End]:
        near, far = _radii(own, rest[first], rest[last])
        return (first, rest[first], near), (last, rest[last], far)

    trunk = skin(*anatomy.spine, *legs[:, : UPPER + 1][legs[:, : UPPER + 1] >= 0])
    hind, front = rest[legs[:2, UPPER], 2]
    # A thigh is part of the outline only where it lies against the trunk.
    trunk = trunk[trunk[:, 1] > skin(*anatomy.spine)[:, 1].min(initial=rest[legs[0, UPPER], 1])]
    rump, waist, chest = (
        _section(anatomy, rest, trunk, z, _SLICE * abs(front - hind))
        for z in np.linspace(hind, front, 3)
    )
    ends = [*zip(rump, waist, strict=True), *zip(waist, chest, strict=True)]
    ends.append(around((*anatomy.neck, anatomy.head)[0], anatomy.head, skin(*anatomy.neck)))
    ends.append(_head(anatomy.head, rest, skin(anatomy.head)))
    for leg in legs.tolist():
        ends += [around(leg[bone], leg[bone + 1], skin(leg[bone])) for bone in (UPPER, LOWER)]
        ends.append(around(leg[TOES - 1], leg[TOES], skin(*leg[TOES - 1 :])))
    joints = np.array([[end[0] for end in pair] for pair in ends], np.int64)
    return joints, np.array([[(*end[1], end[2]) for end in pair] for pair in ends]).reshape(
        len(ends), Capsule.width
    )


def _section(
    anatomy: Anatomy, rest: Floats, trunk: Floats, station: float, half: float
) -> tuple[_End, _End]:
    """Two circles, one over the other, since a trunk is deeper than it is wide."""
    spine = np.array(anatomy.spine)
    joint = int(spine[max(int(np.searchsorted(rest[spine, 2], station, "right")) - 1, 0)])
    own = trunk[abs(trunk[:, 2] - station) < half]
    own = own if len(own) else rest[[joint]]
    low, high = np.percentile(own[:, 1], [(100 - _EDGE) / 2, (100 + _EDGE) / 2])
    radius = max(min(float(np.percentile(abs(own[:, 0]), _EDGE)), (high - low) / 2), _THINNEST)
    upper, lower = (np.array([0.0, y, station]) for y in (high - radius, low + radius))
    return (joint, upper, radius), (joint, lower, radius)


def _head(joint: int, rest: Floats, skin: Floats) -> tuple[_End, _End]:
    """Along the longest line of its side view."""
    if len(skin) < 3:
        return ((joint, rest[joint], _THINNEST),) * 2
    middle = skin.mean(axis=0) * (0, 1, 1)
    axis = np.linalg.svd((skin - middle) * (0, 1, 1), full_matrices=False)[2][0]
    back, nose = np.percentile((skin - middle) @ axis, [1, 99])
    radii = _radii(skin, middle + back * axis, middle + nose * axis)
    first = middle + min(back + radii[0], 0.0) * axis
    return (joint, first, radii[0]), (joint, middle + max(nose - radii[1], 0.0) * axis, radii[1])


def _radii(skin: Floats, start: Floats, end: Floats) -> tuple[float, float]:
    line = end - start
    along = (skin - start) @ line / max(float(line @ line), 1e-12)
    apart = lengths(skin - start - np.outer(along.clip(0, 1), line))
    near, far = (
        max(float(np.percentile(apart[own], _LIMB)), _THINNEST) if own.any() else _THINNEST
        for own in (along < _NEAR_END, along > 1 - _NEAR_END)
    )
    return near, far
