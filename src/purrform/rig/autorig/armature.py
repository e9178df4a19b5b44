"""A skeleton that was fitted to a bare mesh, before any skin is bound to it."""

from dataclasses import dataclass

import numpy as np

from purrform.formats.gltf.document import Json
from purrform.geometry.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Armature:
    """Joints in the model's own world and unit, parents first. The first is the only root.

    Each joint's bone runs to the joint in `ends`. The root has no bone, and nor has the joint that
    marks the tip of a chain, so they move no skin. The names of a pair end in `_L` and `_R`.
    """

    names: tuple[str, ...]
    parents: Ints  # (joints,), -1 for the root
    ends: Ints  # (joints,), -1 where there is no bone
    positions: Floats  # (joints, 3)
    axes: Floats  # (3, 3): the animal's left, up and forward, as rows
    anatomy: Json  # an anatomy map by joint name, without `up` and `forward`
    species: str  # the built-in species that it was fitted as

    @property
    def bones(self) -> Ints:
        """The joints that move skin."""
        return np.flatnonzero(self.ends >= 0)

    @property
    def twins(self) -> Ints:
        """Each joint's fellow on the other side, or itself if it is on the midline."""
        other = {"_L": "_R", "_R": "_L"}
        fellows = (name[:-2] + other.get(name[-2:], name[-2:]) for name in self.names)
        return np.array([self.names.index(name) for name in fellows])
