"""Collision capsules on the animal's joints, which the stage's bird bounces off."""

import math
from collections.abc import Callable
from itertools import zip_longest

import numpy as np

from purrform.geometry import quaternions
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths
from purrform.rig.model import Rig
from purrform.rig.skeleton import LEG_NAMES, Motion
from purrform.runtime.cache import cached_on_owner

_SNUG = 70  # percent of a joint's skin that lies inside its capsule
_EXTENT = 97  # percent of it that sets the capsule's ends, which leaves out whiskers
_THINNEST = 0.02  # hip heights
_STRAY = 3.0  # hip heights by which acting may carry skin further from the track than at rest
_LOOKS = 10  # at the track, for each span that is tested for nearness


class Colliders:
    """Capsules fitted to a rig's skin, one for each joint of the trunk, head, tail and legs."""

    def __init__(self, rig: Rig) -> None:
        anatomy, rest = rig.anatomy, rig.skeleton.rest
        chains = [("trunk", anatomy.spine), ("head", (*anatomy.neck, anatomy.head))]
        chains += [("tail", anatomy.tail), *(("head", (ear,)) for ear in anatomy.ears)]
        for name, leg in zip(LEG_NAMES, anatomy.legs, strict=True):
            chains.append((name, (leg.upper, leg.lower, leg.foot, leg.toes)))
        bones = [(name, *pair) for name, chain in chains for pair in zip_longest(chain, chain[1:])]

        # Skin on any other joint, such as the jaw, counts with the nearest of these above it.
        carriers = np.arange(len(rest))
        chosen = {joint for _, joint, _ in bones}
        for joint, parent in enumerate(rig.skeleton.parents):
            if joint not in chosen and parent >= 0:
                carriers[joint] = carriers[parent]
        points = np.concatenate([part.positions for part in rig.parts])
        heaviest = [p.owners for p in rig.parts]
        owners = carriers[np.concatenate(heaviest)]

        fits = []
        for _, joint, end in bones:
            bone = None if end is None else rest[end] - rest[joint]
            fits.append(_fit(points[owners == joint] - rest[joint], bone))
        self.parts = tuple(name for name, _, _ in bones)
        self.extent = float(lengths(points).max())  # metres from the root, at rest
        self._joints = [joint for _, joint, _ in bones]
        self._ends = np.array([ends for ends, _ in fits])
        self._radii = np.maximum([radius for _, radius in fits], _THINNEST * rig.hip_height)

    def posed(self, motion: Motion) -> Floats:
        """(frames, parts, 7): two ends in stage space, and a radius."""
        positions, rotations = (values[:, self._joints, None] for values in motion.world())
        capsules = np.empty((len(positions), len(self.parts), 7))
        ends = positions + quaternions.rotate(rotations, self._ends)
        capsules[..., :6], capsules[..., 6] = ends.reshape(*ends.shape[:2], 6), self._radii
        return capsules


def _fit(skin: Floats, bone: Floats | None) -> tuple[Floats, float]:
    """Ends (2, 3) and radius of a capsule along a bone, or else along the skin's longest way."""
    if len(skin) < 4:
        return np.array([np.zeros(3), np.zeros(3) if bone is None else bone]), 0.0
    middle = np.percentile(skin, [100 - _EXTENT, _EXTENT], axis=0).mean(axis=0)
    way = np.linalg.eigh(np.cov(skin.T))[1][:, -1] if bone is None else bone
    way = way / max(float(lengths(way)), 1e-12)
    along = (skin - middle) @ way
    radius = float(np.percentile(lengths(skin - middle - np.outer(along, way)), _SNUG))
    if bone is None:
        half = max(float(np.percentile(np.abs(along), _EXTENT)) - radius, 0.0)
        return middle + np.outer([-half, half], way), radius
    return middle - (middle @ way) * way + np.array([np.zeros(3), bone]), radius


@cached_on_owner
def colliders(rig: Rig) -> Colliders:
    return Colliders(rig)


class PosedAnimal:
    """A planned animal as the bird's playmate. `pose` and `track` are those of its Plan."""

    def __init__(
        self,
        rig: Rig,
        pose: Callable[[Floats], Motion],
        track: Callable[[Floats], tuple[Floats, Floats]],
        cuts: tuple[float, ...],
    ) -> None:
        self._colliders, self._pose, self._track = colliders(rig), pose, track
        self._reach = self._colliders.extent + _STRAY * rig.hip_height
        self.parts, self.cuts = self._colliders.parts, cuts

    def capsules(self, times: Floats) -> Floats:
        return self._colliders.posed(self._pose(times))

    def is_near(self, centre: Floats, radius: float, edges: Floats) -> Bools:
        times = np.linspace(edges[0], edges[-1], (len(edges) - 1) * _LOOKS + 1)
        blocks = np.array_split(times, math.ceil(len(times) / 8192))
        places = np.concatenate([self._track(block)[0] for block in blocks])[:, ::2]
        gaps = lengths(places - centre[::2]) - radius - self._reach
        near = np.minimum(gaps[:-1], gaps[1:]) < lengths(np.diff(places, axis=0))
        return np.asarray(near.reshape(-1, _LOOKS).any(axis=1))
