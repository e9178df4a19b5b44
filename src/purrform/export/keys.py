"""Pose a plan at evenly spaced times, for the formats that store keys."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.playback.plan import Plan, pose_once

Progress = Callable[[int, int], None]  # called with the work done and the work in all

DEFAULT_FPS = 60.0
_MAX_KEYS = 150_000_000  # frames times joints; at 28 bytes each, about the 4 GB a GLB can hold
_BLOCK = 250_000  # frames times joints posed at once, which bounds the solver's working memory


@dataclass(frozen=True, eq=False)
class Keys:
    """A Motion laid out joint by joint. Key n is at start + n / fps seconds."""

    start: float
    fps: float
    rotations: Floats  # (joints, frames, 4)
    shifts: dict[int, Floats]  # (frames, 3), for the root and for the other joints that shift

    @property
    def frames(self) -> int:
        return int(self.rotations.shape[1])


def pose_keys(
    plan: Plan, fps: float, span: tuple[float, float], progress: Progress | None = None
) -> Keys:
    """Keys from the start of `span` up to the first at or past its end."""
    start, end = span
    frames = frame_count(end - start, fps)
    joints = len(plan.rig.skeleton.names)
    refuse_too_many(frames, joints)
    keys = Keys(start, fps, np.empty((joints, frames, 4), "f4"), {0: np.zeros((frames, 3), "f4")})
    step = _BLOCK // joints
    for first in range(0, frames, step):
        last = min(first + step, frames)
        times = start + np.arange(first, last) / fps
        motion = plan.pose(times) if frames <= step else pose_once(plan, times)
        keys.rotations[:, first:last] = motion.rotations.swapaxes(0, 1)
        for joint in np.flatnonzero(motion.shifts.any(axis=(0, 2))).tolist():
            if joint not in keys.shifts:
                keys.shifts[joint] = np.zeros((frames, 3), "f4")
            keys.shifts[joint][first:last] = motion.shifts[:, joint]
        if progress:
            progress(last, frames)
    return keys


def frame_count(seconds: float, fps: float) -> int:
    return max(1, math.ceil(seconds * fps - 1e-6)) + 1


def refuse_too_many(frames: int, joints: int) -> None:
    if frames * joints > _MAX_KEYS:
        raise PurrformError(
            f"{frames:,} frames of {joints} joints is over the limit of {_MAX_KEYS:,} keys. "
            "Use a lower frame rate."
        )
