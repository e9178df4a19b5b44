"""Polylines and splines, and directions on the ground."""

import math

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.vec_quat import clipped, sincos, spline_row
from purrform.runtime.jit import kernel, lanes, strided


def unit(vectors: Floats) -> Floats:
    """Vectors of length 1 along the last axis. One of no length stays so."""
    return np.asarray(vectors / np.maximum(lengths(vectors), 1e-150)[..., None])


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
    columns = np.empty((values.shape[1], *np.shape(at)))
    for column, own in enumerate(values.T):
        columns[column] = np.interp(at, knots, own)
    return np.moveaxis(columns, 0, -1) if columns.ndim > 2 else columns.T


def spaced(points: Floats, knots: Floats, at: Floats) -> Floats:
    """As `resample` but quicker, where `at` is rising and there are two knots or more."""
    rows = np.empty((points.shape[1], len(at))).T
    _walk(points, knots, at, rows)
    return rows


@strided("rows")
def _walk(points: Floats, knots: Floats, at: Floats, rows: Floats) -> None:
    low = 0
    for row in range(len(at)):
        while low < len(knots) - 2 and knots[low + 1] <= at[row]:
            low += 1
        share = clipped((at[row] - knots[low]) / max(knots[low + 1] - knots[low], 1e-300), 0.0, 1.0)
        for axis in range(points.shape[1]):
            start = points[low, axis]
            rows[row, axis] = start + share * (points[low + 1, axis] - start)


def evenly(start: float, stop: float, count: int) -> Floats:
    """As `np.linspace`, whose checks take longer than a few thousand values do."""
    values = np.arange(float(count))
    values *= (stop - start) / max(count - 1, 1)
    if start:
        values += start
    values[count - 1 :] = stop if count > 1 else start
    return values


def rates(values: Floats, step: float = 1.0) -> Floats:
    """As `np.gradient` along the first axis, without its slow checks."""
    found = np.empty_like(values)
    np.subtract(values[2:], values[:-2], out=found[1:-1])
    found[0], found[-1] = 2 * (values[1] - values[0]), 2 * (values[-1] - values[-2])
    found *= 0.5 / step
    return found


def headings_along(points: Floats) -> Floats:
    """The heading of a line of plan points at each, unwrapped."""
    headings: Floats = np.arctan2(*rates(points).T)
    headings[1:] -= math.tau * np.rint((headings[1:] - headings[:-1]) / math.tau).cumsum()
    return headings


def lookup(values: Floats, index: Floats) -> Floats:
    """Linear interpolation of rows at fractional indices, with the ends held."""
    index, table = np.asarray(index, float), np.asarray(values, float).reshape(len(values), -1)
    rows = np.empty((index.size, table.shape[1]))
    _look_up(table, index.ravel(), rows)
    return rows.reshape(index.shape + values.shape[1:])


@strided("rows")
def _look_up(values: Floats, index: Floats, rows: Floats) -> None:
    for column in range(values.shape[1]):
        own, last = values[:, column], len(values) - 1
        for row in lanes(len(index)):
            held = np.fmin(np.fmax(index[row], 0.0), last)  # even if it is NaN
            low = np.int64(held)
            rows[row, column] = own[low] + (held - low) * (
                own[np.minimum(low + 1, last)] - own[low]
            )


def b_spline(values: Floats, index: Floats) -> Floats:
    """A uniform cubic B-spline on rows (n, columns): smooth to the second derivative."""
    rows = np.empty((len(index), values.shape[1]))
    _b_spline(np.asarray(values, float), np.asarray(index, float), rows)
    return rows


@strided("rows")
def _b_spline(values: Floats, index: Floats, rows: Floats) -> None:
    for row in range(len(index)):
        spline_row(values, index[row], rows[row])


def sines_and_cosines(angles: Floats) -> Floats:
    """Both along a new first axis, by `sincos`, which is quicker than NumPy's own."""
    both = np.empty((2, *np.shape(angles)))
    both[0] = angles
    _sines_and_cosines(both.reshape(2, -1))
    return both


@kernel
def _sines_and_cosines(both: Floats) -> None:
    sines, cosines = both[0], both[1]
    for index in lanes(len(sines)):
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
