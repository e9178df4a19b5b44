"""Unit quaternions, xyzw, on the last axis of arrays that broadcast."""

import numpy as np

from purrform.geometry.arrays import Floats

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation `b` followed by `a`."""
    ax, ay, az, aw = np.moveaxis(a, -1, 0)
    bx, by, bz, bw = np.moveaxis(b, -1, 0)
    return np.stack(
        [
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw,
            aw * bw - ax * bx - ay * by - az * bz,
        ],
        axis=-1,
    )


def about_y(angles: Floats) -> Floats:
    """Rotations about +Y, to the left, by angles in radians."""
    halves = np.asarray(angles)[..., None] / 2
    return np.asarray(np.sin(halves) * [0, 1, 0, 0] + np.cos(halves) * IDENTITY)


def inverse(q: Floats) -> Floats:
    return q * np.array([-1, -1, -1, 1], q.dtype)


def rotate(q: Floats, vectors: Floats) -> Floats:
    vectors = np.asarray(vectors)
    twice = 2 * _cross(q[..., :3], vectors)
    turned: Floats = vectors + q[..., 3:] * twice + _cross(q[..., :3], twice)
    return turned


def _cross(a: Floats, b: Floats) -> Floats:
    """As `np.cross`, whose set-up takes longer than the sums for a single frame."""
    (ax, ay, az), (bx, by, bz) = ((v[..., 0], v[..., 1], v[..., 2]) for v in (a, b))
    x = ay * bz - az * by
    crossed = np.empty((*np.shape(x), 3), np.result_type(a, b))
    crossed[..., 0], crossed[..., 1], crossed[..., 2] = x, az * bx - ax * bz, ax * by - ay * bx
    return crossed


def to_matrix(q: Floats) -> Floats:
    """Rotation matrices, (..., 3, 3), that act on column vectors."""
    x, y, z, w = np.moveaxis(q, -1, 0)
    halves = [
        *(0.5 - y * y - z * z, x * y - z * w, x * z + y * w),
        *(x * y + z * w, 0.5 - x * x - z * z, y * z - x * w),
        *(x * z - y * w, y * z + x * w, 0.5 - x * x - y * y),
    ]
    matrices: Floats = 2 * np.stack(halves, axis=-1).reshape(*q.shape[:-1], 3, 3)
    return matrices


def unroll(track: Floats) -> Floats:
    """Flip signs so that neighbours along the first axis never have a negative dot product."""
    flips = np.where(np.einsum("...i,...i", track[1:], track[:-1])[..., None] < 0, -1, 1)
    return np.concatenate([track[:1], track[1:] * np.cumprod(flips, axis=0).astype(track.dtype)])
