"""Compiled walks along a polyline, for the planner, which makes dozens for each chunk of a path."""

import math

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.compiling import strided
from purrform.geometry.scalar import clipped


def distances(points: Floats) -> Floats:
    """As `curves.arc_length`."""
    along = np.zeros(len(points))
    _add_up(points, along)
    return along


def spaced(points: Floats, knots: Floats, at: Floats) -> Floats:
    """As `curves.resample`, `at` rising places among two knots or more."""
    rows = np.empty((len(at), points.shape[1]))
    _walk(points, knots, at, rows)
    return rows


@strided("along")
def _add_up(points: Floats, along: Floats) -> None:
    total = 0.0
    for row in range(1, len(points)):
        square = 0.0
        for axis in range(points.shape[1]):
            square += (points[row, axis] - points[row - 1, axis]) ** 2
        along[row] = total = total + math.sqrt(square)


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
