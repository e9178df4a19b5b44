"""Bend a line round things that can be neither stood on nor jumped."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead, lengths
from purrform.geometry.filters import ease, runs
from purrform.locomotion.chunks import NODE
from purrform.stage.terrain import Terrain

_ROOM = 1.0  # between a circle and the middle of the trunk, which leaves room for a nose
_SWERVE = 1.6  # standard deviation of a detour along the line, in berths
_DEAD_ON = 2 * NODE  # a line that misses the centre by less goes round to its left


def go_round(terrain: Terrain, points: Floats) -> Floats:
    """Move points, one node apart, out of each circle's berth, on the side that they favour."""
    for x, z, radius in terrain.obstacles.tolist():
        centre, berth = np.array([x, z]), radius + _ROOM
        if lengths(points - centre).min() < berth:
            points = centre + _skirt(_swerve(points - centre, berth), berth)
    return points


def _swerve(points: Floats, berth: float) -> Floats:
    """One gentle detour for each pass of the origin, which starts well before it."""
    points, sigma = points.copy(), _SWERVE * berth / NODE
    for start, stop in runs(lengths(points) < berth):
        if start == 0 or stop == len(points):  # the line ends here, so it stops short instead
            points[start:stop] = points[start if start else stop - 1]
            continue
        nearest = start + int(lengths(points[start:stop]).argmin())
        way, through = points[nearest], points[stop] - points[start - 1]
        depth = max(berth - float(lengths(way)), 0.0)
        if lengths(through) < 0.5 * berth:  # it turns back, and does so sooner
            way = points[start - 1]
        elif lengths(way) < _DEAD_ON:
            way = np.array([through[1], -through[0]])
        nodes = np.arange(
            max(nearest - int(4 * sigma), 0), min(nearest + int(4 * sigma), len(points))
        )
        bump = np.exp(-0.5 * np.square((nodes - nearest) / sigma))
        bump *= ease(nodes / start) * ease((len(points) - 1 - nodes) / (len(points) - stop))
        points[nodes] += np.outer(bump, way * depth / lengths(way))
    return points


def _skirt(points: Floats, berth: float) -> Floats:
    """Lay whatever is still too close, such as a loop or a scribble, along the berth's edge."""
    points = points.copy()
    for start, stop in runs(lengths(points) < berth):
        first, last = np.unwrap(np.arctan2(*points[start:stop].T))[[0, -1]]
        points[start:stop] = berth * ahead(np.linspace(first, last, stop - start))
    return points
