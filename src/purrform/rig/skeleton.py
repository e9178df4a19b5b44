"""A skeleton without bone axes, and motion on it."""

from dataclasses import dataclass

import numpy as np

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Joints at rest, parents first, in metres, with +Y up, the nose at +Z and the left at +X.

    Every joint's rest frame is taken to be the stage's own, so a model's bone axes and rolls
    never reach the engine; exporters put them back.
    """

    names: tuple[str, ...]
    parents: Ints  # (joints,), -1 for a root
    rest: Floats  # (joints, 3), in stage space

    @property
    def offsets(self) -> Floats:
        """Each joint's rest position less its parent's, (joints, 3)."""
        return self.rest - np.where(self.parents[:, None] < 0, 0.0, self.rest[self.parents])


@dataclass(frozen=True, eq=False)
class Motion:
    """Poses of a skeleton. Identity rotations and zero shifts are the rest pose."""

    skeleton: Skeleton
    times: Floats  # (frames,), seconds into the take
    rotations: Floats  # (frames, joints, 4), xyzw, relative to the parent
    shifts: Floats  # (frames, joints, 3), metres added to the offset, in the parent's frame

    def world(self) -> tuple[Floats, Floats]:
        """Joint positions (frames, joints, 3) and turns from rest (frames, joints, 4)."""
        positions = self.skeleton.offsets + self.shifts
        turns = self.rotations.astype(np.float64)
        if len(turns) == 1:
            return _by_doubling(self.skeleton.parents, positions, turns)
        for joint, parent in enumerate(self.skeleton.parents):
            if parent >= 0:
                arm = quaternions.rotate(turns[:, parent], positions[:, joint])
                positions[:, joint] = positions[:, parent] + arm
                turns[:, joint] = quaternions.multiply(turns[:, parent], turns[:, joint])
        return positions, turns


def _by_doubling(parents: Ints, positions: Floats, turns: Floats) -> tuple[Floats, Floats]:
    """Each pass doubles the ancestors counted. More sums in fewer calls suit one frame."""
    above = parents.copy()
    while len(below := np.flatnonzero(above >= 0)):
        at, turned = positions[:, above[below]], turns[:, above[below]]
        positions[:, below] = at + quaternions.rotate(turned, positions[:, below])
        turns[:, below] = quaternions.multiply(turned, turns[:, below])
        above[below] = above[above[below]]
    return positions, turns
