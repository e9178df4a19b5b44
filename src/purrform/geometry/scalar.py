"""Vectors and quaternions (xyzw) as tuples, which kernels keep in registers."""

import math

from purrform.geometry.arrays import Floats
from purrform.geometry.compiling import routine

Vector = tuple[float, float, float]
Turn = tuple[float, float, float, float]


@routine
def vector_at(values: Floats, start: int) -> Vector:
    return values[start], values[start + 1], values[start + 2]


@routine
def turn_of(values: Floats) -> Turn:
    return values[0], values[1], values[2], values[3]


@routine
def put_vector(into: Floats, v: Vector) -> None:
    into[0], into[1], into[2] = v


@routine
def put_turn(into: Floats, q: Turn) -> None:
    into[0], into[1], into[2], into[3] = q


@routine
def add(a: Vector, b: Vector, times: float) -> Vector:
    """`a + b * times`."""
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


@routine
def scaled(a: Vector, by: float) -> Vector:
    return a[0] * by, a[1] * by, a[2] * by


@routine
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@routine
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@routine
def hypot(a: float, b: float) -> float:
    """C's own guards against overflow, which takes it several times as long."""
    return math.sqrt(a * a + b * b)


@routine
def tanh(value: float) -> float:
    """Exact to about 1e-16, though not in its last digits near 0, and quicker than C's."""
    return 1.0 - 2.0 / (math.exp(2.0 * min(value, 20.0)) + 1.0)


@routine
def length(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@routine
def unit(a: Vector) -> Vector:
    return scaled(a, 1.0 / max(length(a), 1e-12))


@routine
def multiply(a: Turn, b: Turn) -> Turn:
    """The rotation `b` followed by `a`."""
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
        a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@routine
def inverse(q: Turn) -> Turn:
    return -q[0], -q[1], -q[2], q[3]


@routine
def rotate(q: Turn, v: Vector) -> Vector:
    axis = (q[0], q[1], q[2])
    twice = scaled(cross(axis, v), 2.0)
    return add(add(v, twice, q[3]), cross(axis, twice), 1.0)


@routine
def normalised(q: Turn) -> Turn:
    by = 1.0 / max(math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]), 1e-12)
    return q[0] * by, q[1] * by, q[2] * by, q[3] * by


@routine
def blend(a: Turn, b: Turn, share: float) -> Turn:
    """From `a` to `b` the short way."""
    keep = 1.0 - share
    if a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] < 0:
        share = -share
    return normalised((
        a[0] * keep + b[0] * share, a[1] * keep + b[1] * share,
        a[2] * keep + b[2] * share, a[3] * keep + b[3] * share,
    ))  # fmt: skip


@routine
def about(rotation: Vector) -> Turn:
    """The turn of a rotation vector."""
    half = 0.5 * length(rotation)
    x, y, z = scaled(unit(rotation), math.sin(half))
    return x, y, z, math.cos(half)


@routine
def _half(angle: float) -> tuple[float, float]:
    """The sine and cosine of half an angle, which is very often 0."""
    return (math.sin(0.5 * angle), math.cos(0.5 * angle)) if angle else (0.0, 1.0)


@routine
def attitude(yaw: float, pitch: float, roll: float) -> Turn:
    """Positive angles turn the nose left, tip the nose down and raise the left side."""
    (sy, cy), (sp, cp), (sr, cr) = _half(yaw), _half(pitch), _half(roll)
    return (
        cy * sp * cr + sy * cp * sr,
        sy * cp * cr - cy * sp * sr,
        cy * cp * sr - sy * sp * cr,
        cy * cp * cr + sy * sp * sr,
    )


@routine
def between(a: Vector, b: Vector) -> Turn:
    """The least turn from one unit vector to another that is not its opposite."""
    x, y, z = cross(a, b)
    return normalised((x, y, z, 1.0 + dot(a, b)))


@routine
def soft_min(value: float, limit: float, margin: float) -> float:
    """`value` until it is within `margin` of `limit`, which it then nears but never reaches."""
    if value <= limit - margin:
        return value
    return limit - margin + margin * tanh((value - limit + margin) / margin)


@routine
def soft_limit(value: float, below: float, above: float) -> float:
    """Nearly `value` where it is small, and always between `-below` and `above`."""
    limit = max(above if value > 0 else below, 1e-6)
    return limit * tanh(value / limit)


@routine
def soft_size(value: float, blur: float) -> float:
    """The absolute value, with its corner at 0 rounded off over `blur`."""
    return hypot(value, blur) - blur


@routine
def eased(value: float, start: float, end: float) -> float:
    """0 at `start` and 1 at `end`, with level ends."""
    share = min(1.0, max(0.0, (value - start) / (end - start)))
    return share * share * (3 - 2 * share)


@routine
def towards(a: Vector, b: Vector, share: float) -> Vector:
    return add(a, add(b, a, -1.0), share)
