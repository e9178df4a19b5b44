"""Signed distance fields, negative inside, and the small maths that goes with them."""

from collections.abc import Callable, Sequence

import numba
import numpy as np
from scipy.interpolate import CubicSpline

from purrform.geometry.arrays import Floats

Field = Callable[[Floats], Floats]  # (n, 3) points to (n,) values
Vector = Sequence[float] | Floats


def unit(vectors: Vector) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(np.asarray(vectors) / np.maximum(lengths, 1e-12))


def ramp(values: Floats, zero: float | Floats, one: float | Floats) -> Floats:
    """A smooth step that is 0 at `zero` and 1 at `one`, whichever is the greater."""
    t = np.clip((values - zero) / (one - zero), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def mix(a: Vector, b: Vector, share: Floats) -> Floats:
    """Rows that go from `a` to `b` as `share` (n,) goes from 0 to 1."""
    return np.asarray(a + np.subtract(b, a) * share[:, None])


def fold(points: Floats) -> Floats:
    """The points, with those on the right mirrored to the left."""
    return np.column_stack([np.abs(points[:, 0]), points[:, 1:]])


def spline(rows: Sequence[Vector] | Floats, count: int) -> Floats:
    """`count` rows along a smooth curve through the given ones."""
    curve = CubicSpline(np.linspace(0, 1, len(rows)), np.array(rows, float), bc_type="natural")
    return np.asarray(curve(np.linspace(0, 1, count)))


def blend(a: Floats, b: Floats, reach: float | Floats) -> Floats:
    """The union of two shapes, filleted wherever both are within `reach`."""
    overlap = np.maximum(1 - np.abs(a - b) / reach, 0)
    return np.asarray(np.minimum(a, b) - overlap**3 * reach / 6)


def carve(shape: Floats, hollow: Floats, reach: float | Floats) -> Floats:
    return -blend(-shape, hollow, reach)


def ellipsoid(points: Floats, centre: Vector, radii: Vector) -> Floats:
    scaled = (points - centre) / radii
    size = np.linalg.norm(scaled, axis=1)
    slope = np.linalg.norm(scaled / radii, axis=1)
    return np.asarray((size - 1) * (size + 1e-9) / (slope + 1e-9 / min(radii)))


def sweep(points: Floats, *stations: Vector) -> Floats:
    """A limb through stations of (x, y, z, radius seen from the side, half width along x)."""
    rows = spline(stations, 2 if len(stations) == 2 else 5 * len(stations))
    # Beyond the reach of any blend, the distance to the bounding box is as good and far quicker.
    low, high = rows[:, :3].min(0), rows[:, :3].max(0)
    outside = np.maximum(np.abs(points - (low + high) / 2) - (high - low) / 2, 0)
    distance: Floats = np.linalg.norm(outside, axis=1) - rows[:, 3:].max()
    near = distance < 40
    distance[near] = _cones(points[near], rows)
    return distance


@numba.njit(cache=True)
def _cones(points: Floats, rows: Floats) -> Floats:
    nearest = np.full(len(points), np.inf)
    for k in range(len(rows) - 1):
        ax, ay, az, radius, width = rows[k]
        dx, dy, dz, growth, widening = rows[k + 1] - rows[k]
        length = np.sqrt(dx * dx + dy * dy + dz * dz)
        taper = min(max(growth / length, -0.95), 0.95)
        lean = taper / np.sqrt(1 - taper * taper)
        for i in range(len(points)):
            x, y, z = points[i, 0] - ax, points[i, 1] - ay, points[i, 2] - az
            along = (x * dx + y * dy + z * dz) / length
            across = np.sqrt(max(x * x + y * y + z * z - along * along, 0))
            t = min(max((along + lean * across) / length, 0), 1)
            r, w = radius + t * growth, width + t * widening
            u, v = ((x - t * dx) / w) ** 2, ((y - t * dy) ** 2 + (z - t * dz) ** 2) / r**2
            size = np.sqrt(u + v) + 1e-9
            nearest[i] = min(nearest[i], (size - 1) * size / np.sqrt(u / w**2 + v / r**2 + 1e-20))
    return nearest


def gradient(field: Field, points: Floats, step: float = 0.2) -> Floats:
    slopes = [field(points + offset) - field(points - offset) for offset in step * np.eye(3)]
    return np.column_stack(slopes) / (2 * step)


def settle(field: Field, points: Floats, rounds: int = 2) -> Floats:
    """Points near the surface, moved onto it."""
    for _ in range(rounds):
        slope = gradient(field, points)
        distance = field(points) / np.maximum(np.linalg.norm(slope, axis=1), 0.5)
        points = points - unit(slope) * np.clip(distance, -2, 2)[:, None]
    return points


def emerge(field: Field, origins: Floats, directions: Floats) -> Floats:
    """Where rays that start inside a shape first leave it."""
    directions = unit(directions)
    points = origins + np.zeros_like(directions)
    for _ in range(40):
        points = points - directions * np.clip(0.7 * field(points), -5, 5)[:, None]
    return points
