"""Vectors and quaternions (xyzw) as tuples, which kernels keep in registers."""

import math

from purrform.geometry.arrays import Floats
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import inlined, lanes, routine

Vector = tuple[float, float, float]
Quat = tuple[float, float, float, float]

UP, DOWN = (0.0, 1.0, 0.0), (0.0, -1.0, 0.0)

# The sine and cosine of half an angle, by powers of its turns squared. These are Taylor's series,
# economised by Chebyshev's polynomials. Within half a turn either way they miss by under 2e-15.
_SINE = (
    3.1415926535897927, -5.167712780049786, 2.550164039861884, -0.5992645288256148,
    0.08214587882077493, -0.007370364352718201, 0.0004659870919775174, -2.1133714397960313e-05,
)  # fmt: skip
_COSINE = (
    0.9999999999999981, -4.934802200543688, 4.058712126333393, -1.3352627661841194,
    0.23533058834009699, -0.025806532133815882, 0.0019278705119639258, -0.00010041698903468992,
)  # fmt: skip
_ROUNDER = 1.5 * 2.0**52  # adding this and taking it away again leaves the nearest whole number


class Point(Channels):
    """A point or a vector, as channels of a table."""

    x: Channel
    y: Channel
    z: Channel

    @property
    def plan(self) -> Channel:
        """A view of x and z."""
        return self.values[..., ::2]


class PlanVector(Channels):
    """A level vector. In an animal's own frame, x is left and z is forward."""

    x: Channel
    z: Channel


class Ypr(Channels):
    """Angles in radians, as `quat_from_ypr` takes them."""

    yaw: Channel
    pitch: Channel
    roll: Channel


@routine
def xyz(point: Point) -> Vector:
    return point.x, point.y, point.z


@routine
def put_xyz(into: Point, v: Vector) -> None:
    into.x, into.y, into.z = v


@routine
def vector_at(values: Floats, start: int) -> Vector:
    """Plain Python is three times quicker with its own floats than with NumPy's."""
    return float(values[start]), float(values[start + 1]), float(values[start + 2])


@routine
def quat_of(values: Floats) -> Quat:
    return float(values[0]), float(values[1]), float(values[2]), float(values[3])


@routine
def put_vector(into: Floats, v: Vector) -> None:
    into[0], into[1], into[2] = v


@routine
def put_quat(into: Floats, q: Quat) -> None:
    into[0], into[1], into[2], into[3] = q


@routine
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@routine
def sub(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@routine
def add_scaled(a: Vector, b: Vector, times: float) -> Vector:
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


@inlined
def _series(terms: tuple[float, ...], x: float) -> float:
    """Eight terms, grouped so that few steps wait for each other (Estrin's scheme)."""
    a, b, c, d, e, f, g, h = terms
    square = x * x
    low, high = a + b * x + (c + d * x) * square, e + f * x + (g + h * x) * square
    return low + high * (square * square)


@inlined
def sincos(angle: float) -> tuple[float, float]:
    """The sine and the cosine, with no branch or call, so that a loop can do many at once.

    With the C library's in its place, planning and posing a take is over a tenth slower.
    """
    turns = angle * (1 / math.tau)
    turns -= (turns + _ROUNDER) - _ROUNDER
    sin, cos = turns * _series(_SINE, turns * turns), _series(_COSINE, turns * turns)
    return 2 * sin * cos, 1 - 2 * sin * sin


@inlined
def squared(value: float) -> float:
    """Kernels use this, `cubed` and `hypot`, because Python and Numba round their own apart."""
    return value * value


@inlined
def cubed(value: float) -> float:
    return value * value * value


@inlined
def hypot(a: float, b: float) -> float:
    return math.sqrt(a * a + b * b)


@routine
def in_plan(left: float, forward: float, facing: tuple[float, float]) -> tuple[float, float]:
    """Turn a vector from a heading's frame into x and z. `facing` is that heading's `sincos`."""
    return left * facing[1] + forward * facing[0], forward * facing[1] - left * facing[0]


@routine
def clipped(value: float, least: float, most: float) -> float:
    return min(most, max(least, value))


@inlined
def interpolated(values: Floats, index: float) -> float:
    """The value at a fractional index, with the ends held."""
    index = clipped(index, 0.0, len(values) - 1.0)
    low = int(index)
    return float(
        values[low] + (index - low) * (values[min(low + 1, len(values) - 1)] - values[low])
    )


@routine
def spline_weights(u: float) -> tuple[float, float, float, float]:
    """The four weights of a uniform cubic B-spline, `u` of the way through a span."""
    v = 1 - u
    return v * v * v / 6, 2 / 3 - u * u * (1 + v) / 2, 2 / 3 - v * v * (1 + u) / 2, u * u * u / 6


@routine
def spline_row(rows: Floats, index: float, into: Floats) -> None:
    """Sample the B-spline of some rows at a fractional index. It never overshoots them."""
    last = len(rows) - 1
    index = clipped(index, 0.0, float(last))
    low = int(index)
    a, b, c, d = spline_weights(index - low)
    before, after, later = max(low - 1, 0), min(low + 1, last), min(low + 2, last)
    for column in lanes(len(into)):
        into[column] = (
            a * rows[before, column]
            + b * rows[low, column]
            + c * rows[after, column]
            + d * rows[later, column]
        )


@routine
def length(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@routine
def unit(a: Vector) -> Vector:
    return scaled(a, 1.0 / max(length(a), 1e-12))


@inlined
def multiply(a: Quat, b: Quat) -> Quat:
    """The rotation `b` followed by `a`."""
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
        a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@routine
def inverse(q: Quat) -> Quat:
    return -q[0], -q[1], -q[2], q[3]


@inlined
def rotate(q: Quat, v: Vector) -> Vector:
    axis = (q[0], q[1], q[2])
    twice = scaled(cross(axis, v), 2.0)
    return add(add_scaled(v, twice, q[3]), cross(axis, twice))


@inlined
def normalised(q: Quat) -> Quat:
    by = 1.0 / max(math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]), 1e-12)
    return q[0] * by, q[1] * by, q[2] * by, q[3] * by


@inlined
def blend(a: Quat, b: Quat, share: float) -> Quat:
    """Normalised linear interpolation (nlerp) from `a` to `b`, the short way round."""
    keep = 1.0 - share
    if a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] < 0:
        share = -share
    return normalised((
        a[0] * keep + b[0] * share, a[1] * keep + b[1] * share,
        a[2] * keep + b[2] * share, a[3] * keep + b[3] * share,
    ))  # fmt: skip


@routine
def about(rotation: Vector) -> Quat:
    """The quaternion of a rotation vector."""
    sin, cos = sincos(0.5 * length(rotation))
    x, y, z = scaled(unit(rotation), sin)
    return x, y, z, cos


@inlined
def quat_from_ypr(yaw: float, pitch: float, roll: float) -> Quat:
    """Positive angles turn the nose left, tip the nose down and raise the left side."""
    (sy, cy), (sp, cp), (sr, cr) = sincos(0.5 * yaw), sincos(0.5 * pitch), sincos(0.5 * roll)
    return (
        cy * sp * cr + sy * cp * sr,
        sy * cp * cr - cy * sp * sr,
        cy * cp * sr - sy * sp * cr,
        cy * cp * cr + sy * sp * sr,
    )


@routine
def yawed(q: Quat, angle: float) -> Quat:
    """`q` times a `quat_from_ypr` that is all yaw, for a third of the work."""
    (x, y, z, w), (sin, cos) = q, sincos(0.5 * angle)
    return x * cos - z * sin, y * cos + w * sin, z * cos + x * sin, w * cos - y * sin


@routine
def pitched(q: Quat, angle: float) -> Quat:
    """As `yawed`, for a pitch."""
    (x, y, z, w), (sin, cos) = q, sincos(0.5 * angle)
    return x * cos + w * sin, y * cos + z * sin, z * cos - y * sin, w * cos - x * sin


@inlined
def between(a: Vector, b: Vector) -> Quat:
    """The shortest-arc rotation from one unit vector to another that is not its opposite."""
    x, y, z = cross(a, b)
    return normalised((x, y, z, 1.0 + dot(a, b)))


@routine
def soft_min(value: float, limit: float, margin: float) -> float:
    """`value` until it is within `margin` of `limit`, which it then nears but never reaches."""
    if value <= limit - margin:
        return value
    return limit - margin + margin * math.tanh((value - limit + margin) / margin)


@routine
def soft_max(value: float, limit: float, margin: float) -> float:
    """As `soft_min`, for a lower limit."""
    return -soft_min(-value, -limit, margin)


@routine
def soft_limit(value: float, below: float, above: float) -> float:
    """Nearly `value` where it is small, and always between `-below` and `above`."""
    if value == 0:  # as most layers leave most channels
        return value
    limit = max(above if value > 0 else below, 1e-6)
    return limit * math.tanh(value / limit)


@routine
def soft_size(value: float, blur: float) -> float:
    """The absolute value, with its corner at 0 rounded off over `blur`."""
    return hypot(value, blur) - blur


@routine
def eased(value: float, start: float, end: float) -> float:
    """Smoothstep: 0 at `start` and 1 at `end`, which may be the lesser."""
    share = clipped((value - start) / (end - start), 0.0, 1.0)
    return share * share * (3 - 2 * share)


@routine
def carry_on(u: float, distance: float, most: float) -> float:
    """A bump that starts with slope 1 and peaks at no more than `most` over `distance`.

    It lets a paw leave the ground at rest while its body rushes on, without being left behind.
    """
    power = distance / (math.e * most) - 0.5
    return u * (math.pow(max(1 - u, 0.0), power) if power > 2 else (1 - u) * (1 - u))


@routine
def towards(a: Vector, b: Vector, share: float) -> Vector:
    return add_scaled(a, sub(b, a), share)
