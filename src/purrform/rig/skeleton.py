"""The engine's skeleton, which has no bone axes; the role of each joint; and motion on it."""

from dataclasses import dataclass

import numpy as np

from purrform.arguments import checked
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats, Ints

LEG_NAMES = ("LH", "LF", "RH", "RF")  # the order of every per-leg array, and of a walk's steps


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

    def subtree(self, joint: int, without: int = -1) -> list[int]:
        """A joint and all that hang from it, parents first, but for the subtree of another."""
        found = [joint]
        for other, parent in enumerate(self.parents.tolist()):
            if parent in found and other != without:
                found.append(other)
        return found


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


@dataclass(frozen=True, eq=False)
class Leg:
    """Joint indices down one leg. Each joint is the parent of the next."""

    blade: int | None  # top of the shoulder blade; hind legs have none
    upper: int  # hip or shoulder
    lower: int  # knee or elbow
    foot: int  # hock or wrist
    toes: int  # ball of the paw
    sole: Floats  # (points, 3) at rest: the convex hull of the skin that moves with the toes
    paw: int  # the joint that really turns the sole: `toes`, or `foot` or `lower` if it has none
    bend: float  # 1 if the joint `lower` points forward as a knee does, -1 if back as an elbow

    @property
    def top(self) -> int:
        """The first joint: the blade if there is one, and otherwise `upper`."""
        return self.upper if self.blade is None else self.blade


@dataclass(frozen=True)
class Eyelid:
    joint: int
    close: tuple[float, float, float]  # the rotation vector that shuts it, in rest axes, radians


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Joint indices by role. Chains run away from the pelvis; pairs are left, then right."""

    root: int  # on the ground; carries travel and heading
    spine: tuple[int, ...]  # pelvis first, chest last
    neck: tuple[int, ...]
    head: int
    tail: tuple[int, ...]
    legs: tuple[Leg, ...]  # in the order of LEG_NAMES
    jaw: int | None = None
    belly: int | None = None  # sinks with each breath
    ears: tuple[int, ...] = ()
    eyes: tuple[int, ...] = ()
    eyelids: tuple[Eyelid, ...] = ()
    has_head: bool = True  # False if `head` is a virtual joint, which moves no skin


def _one_frame(parents: Ints, offsets: Floats, rotations: Floats) -> tuple[Floats, Floats]:
    """`Motion.world` for one frame, in plain floats, which are far quicker than tiny arrays."""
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
