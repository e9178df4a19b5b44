"""Polylines and splines, and directions on the ground."""

import numpy as np

from purrform.geometry.arrays import Floats, Ints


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
    index = np.minimum(np.maximum(index, 0), len(values) - 1)
    low = index.astype(np.intp)
    share = (index - low).reshape(index.shape + (1,) * (values.ndim - 1))
    first = rows_at(values, low)
    mixed: Floats = first + share * (rows_at(values, np.minimum(low + 1, len(values) - 1)) - first)
    return mixed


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


def ahead(heading: Floats) -> Floats:
    """The plan vector (x, z) that a heading faces. Heading 0 is +Z, and it grows to the left."""
    result = np.empty((*np.shape(heading), 2))
    result[..., 0], result[..., 1] = np.sin(heading), np.cos(heading)
    return result


def turned(vectors: Floats, heading: Floats) -> Floats:
    """Plan vectors (left, forward) as (x, z); a negated heading goes the other way."""
    sin, cos = np.sin(heading), np.cos(heading)
    left, forward = vectors[..., 0], vectors[..., 1]
    x = left * cos + forward * sin
    result = np.empty((*x.shape, 2))
    result[..., 0], result[..., 1] = x, forward * cos - left * sin
    return result
