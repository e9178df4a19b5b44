"""Turn quaternion keys into FBX's Euler angles: degrees about X, then Y, then Z."""

import numpy as np

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats

_STRAY = np.radians(0.2)  # how far a rotation may leave the short arc between two keys
_SAFE_STEP = np.radians(3.0)  # no angles that change by less can stray so far
_HALVINGS = 8  # of the time between two keys
_LOCKED = 1e-6  # radians from gimbal lock, within which rounding would decide the angles


def euler_angles(rotation: Floats) -> Floats:
    """The least angles, (3,), of one rotation."""
    x, y, z = _unrolled(rotation[None])[0]
    both = (np.array([[x, y, z], [x + np.pi, np.pi - y, z + np.pi]]) + np.pi) % (2 * np.pi) - np.pi
    return np.asarray(np.degrees(both[abs(both).sum(1).argmin()]))


def euler_keys(times: Floats, rotations: Floats, rest: Floats) -> tuple[Floats, Floats]:
    """Times, and angles without jumps that start near the `rest` angles.

    Readers join angles by straight lines. Near gimbal lock those swing wide of the arc between two
    rotations, so keys are added there.
    """
    start = np.radians(rest)
    rotations = np.vstack([_rotations(start), rotations])
    for halving in range(_HALVINGS + 1):
        angles = _unrolled(rotations, start)[1:]
        spans = np.flatnonzero(abs(np.diff(angles, axis=0)).max(axis=1, initial=0) > _SAFE_STEP)
        if not len(spans):
            break
        before, after = rotations[spans + 1], rotations[spans + 2]
        middles = before + np.where((before * after).sum(1, keepdims=True) < 0, -after, after)
        middles /= np.linalg.norm(middles, axis=1, keepdims=True)
        played = _rotations((angles[spans] + angles[spans + 1]) / 2)
        strays = abs((played * middles).sum(1)) < np.cos(_STRAY / 2)
        if halving == _HALVINGS or not strays.any():
            break
        spans = spans[strays]
        times = np.insert(times, spans + 1, (times[spans] + times[spans + 1]) / 2)
        rotations = np.insert(rotations, spans + 2, middles[strays], axis=0)
    return times, np.degrees(angles)


def _unrolled(rotations: Floats, start: Floats | None = None) -> Floats:
    """Radians, (keys, 3), each as near as can be to the last. `start` has the first key's.

    Half the sum and half the difference of the X and Z angles are the phases of two complex
    numbers, whose sizes give the Y angle. Gimbal lock is where one of those numbers is zero, so
    only that phase is free there, and it keeps its last value.
    """
    x, y, z, w = rotations.T
    numbers = np.array([w - y + 1j * (x + z), w + y + 1j * (x - z)])
    phases = np.angle(numbers)
    if start is not None:
        phases[:, 0] = (start[0] + start[2]) / 2, (start[0] - start[2]) / 2
    known = np.maximum.accumulate(np.arange(len(x)) * (abs(numbers) > _LOCKED), axis=1)
    phases = _nearest(np.take_along_axis(phases, known, axis=1))
    sizes = (numbers * np.exp(-1j * phases)).real
    half = _nearest(np.arctan2(sizes[1], sizes[0]))
    return np.column_stack([phases[0] + phases[1], 2 * half - np.pi / 2, phases[0] - phases[1]])


def _nearest(halves: Floats) -> Floats:
    """Half angles along the last axis, without their jumps of half a turn."""
    halves[..., 1:] -= np.pi * np.round(np.diff(halves) / np.pi).cumsum(axis=-1)
    return halves


def _rotations(angles: Floats) -> Floats:
    x, y, z = (
        np.sin(half) * axis + np.cos(half) * quaternions.IDENTITY
        for half, axis in zip(angles.T[..., None] / 2, np.eye(4), strict=False)
    )
    return quaternions.multiply(z, quaternions.multiply(y, x))
