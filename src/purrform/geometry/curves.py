"""Polylines and splines, and directions on the ground."""

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.compiling import kernel, strided
from purrform.geometry.scalar import interpolated, sincos


def lengths(vectors: Floats) -> Floats:
    if vectors.shape[-1] == 2:  # the usual case, and twice as quick
        x, z = vectors[..., 0], vectors[..., 1]
        return np.sqrt(x * x + z * z)
    result: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return result


def arc_length(points: Floats) -> Floats:
    """Distance along a polyline at each of its points."""
    along = np.zeros(max(len(points), 1))
    lengths(points[1:] - points[:-1]).cumsum(out=along[1:])
    return along


def resample(at: Floats, knots: Floats, values: Floats) -> Floats:
    """Linear interpolation of each column of `values`, with the ends held."""
    rows = np.empty((*np.shape(at), values.shape[1]))
    for column in range(values.shape[1]):
        rows[..., column] = np.interp(at, knots, values[:, column])
    return rows


def lookup(values: Floats, index: Floats) -> Floats:
    """Linear interpolation of rows at fractional indices, with the ends held."""
    index, table = np.asarray(index, float), np.asarray(values, float).reshape(len(values), -1)
    rows = np.empty((index.size, table.shape[1]))
    _look_up(table, index.ravel(), rows)
    return rows.reshape(index.shape + values.shape[1:])


@strided("rows")
def _look_up(values: Floats, index: Floats, rows: Floats) -> None:
    for column in range(values.shape[1]):
        own = values[:, column]
        for row in range(len(index)):
            rows[row, column] = interpolated(own, index[row])


def rows_at(values: Floats, index: Ints) -> Floats:
    """`values[index]`. `take` is several times quicker, but would first copy a view whole."""
    return values.take(index, axis=0) if values.flags.c_contiguous else values[index]


def b_spline(values: Floats, index: Floats) -> Floats:
    """A uniform cubic B-spline on rows (n, columns): smooth to the second derivative."""
    index = np.clip(index, 0, len(values) - 1)
    low = index.astype(np.intp)
    u = index - low
    v = 1 - u
    weights = np.stack([v * v * v, 4 - 3 * u * u * (1 + v), 4 - 3 * v * v * (1 + u), u * u * u], 1)
    rows = np.clip(low[:, None] + np.arange(-1, 3), 0, len(values) - 1)
    mixed: Floats = np.matmul(weights[:, None] / 6, rows_at(values, rows))[:, 0]
    return mixed


def sines_and_cosines(angles: Floats) -> Floats:
    """Both along a new first axis, several times sooner than NumPy gives either."""
    both = np.empty((2, *np.shape(angles)))
    both[0] = angles
    _sines_and_cosines(both.reshape(2, -1))
    return both


@kernel
def _sines_and_cosines(both: Floats) -> None:
    sines, cosines = both[0], both[1]
    for index in range(len(sines)):
        sines[index], cosines[index] = sincos(sines[index])


def ahead(heading: Floats) -> Floats:
    """The plan vector (x, z) that a heading faces. Heading 0 is +Z, and it grows to the left."""
    result = np.empty((*np.shape(heading), 2))
    result[..., 0], result[..., 1] = sines_and_cosines(heading)
    return result


def turned(vectors: Floats, heading: Floats) -> Floats:
    """Plan vectors (left, forward) as (x, z); a negated heading goes the other way."""
    sin, cos = sines_and_cosines(heading)
    left, forward = vectors[..., 0], vectors[..., 1]
    x = left * cos + forward * sin
    result = np.empty((*x.shape, 2))
    result[..., 0], result[..., 1] = x, forward * cos - left * sin
    return result
