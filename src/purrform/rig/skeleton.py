"""A skeleton without bone axes, and motion on it."""

from dataclasses import dataclass

import numpy as np

from purrform.arguments import checked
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


@checked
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
            return _one_frame(self.skeleton.parents, positions[0], turns[0])
        for joint, parent in enumerate(self.skeleton.parents):
            if parent >= 0:
                arm = quaternions.rotate(turns[:, parent], positions[:, joint])
                positions[:, joint] = positions[:, parent] + arm
                turns[:, joint] = quaternions.multiply(turns[:, parent], turns[:, joint])
        return positions, turns


def _one_frame(parents: Ints, offsets: Floats, rotations: Floats) -> tuple[Floats, Floats]:
    """The same sums in plain floats, which are far quicker than arrays of one row."""
    positions, turns = offsets.tolist(), rotations.tolist()
    for joint, parent in enumerate(parents.tolist()):
        if parent < 0:
            continue
        (x, y, z, w), (a, b, c, d) = turns[parent], turns[joint]
        turns[joint] = (
            w * a + x * d + y * c - z * b,
            w * b - x * c + y * d + z * a,
            w * c + x * b - y * a + z * d,
            w * d - x * a - y * b - z * c,
        )
        (u, v, n), (px, py, pz) = positions[joint], positions[parent]
        tx, ty, tz = 2 * (y * n - z * v), 2 * (z * u - x * n), 2 * (x * v - y * u)
        positions[joint] = (
            px + (u + w * tx + (y * tz - z * ty)),
            py + (v + w * ty + (z * tx - x * tz)),
            pz + (n + w * tz + (x * ty - y * tx)),
        )
    return np.array([positions]), np.array([turns])
