"""Obstacle avoidance: keep a line clear of walls, drops and posts."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead, lengths
from purrform.geometry.filters import ease, runs, smooth, spread
from purrform.locomotion.chunks import NODE
from purrform.stage.terrain import Terrain

STEP_UP = 0.3  # the highest edge that is stepped over rather than jumped
# Room between an edge and the middle of the trunk: to pass it, to turn beside it, and to turn
# just after jumping it.
_PASSING, _TURNING, _LANDING = 0.75, 1.7, 2.9
_GAIN = 0.65  # under 1, so that points pushed along the line keep their order
_TURNS = np.linspace(0, 2 * np.pi, 12, endpoint=False)
WAYS = np.column_stack([np.sin(_TURNS), np.cos(_TURNS)])  # `ahead` would compile on import
_RADII = np.linspace(0, 1, 13)


def berths(terrain: Terrain, points: Floats) -> Floats:
    """The room that each of some points, one node apart, should have around it."""
    sparse = points[::10]
    reach = np.full(len(sparse), _LANDING + 1)
    if (
        terrain.is_bare(sparse, reach[0])
        or np.ptp(_around(terrain, sparse, reach, _RADII[::2])) == 0
    ):
        return np.zeros(len(points))  # open, level ground
    step = np.gradient(points, axis=0)
    heading = np.unwrap(np.arctan2(step[:, 0], step[:, 1]))
    turn = spread(heading, 1.0 / NODE) + spread(-heading, 1.0 / NODE)
    crosses = np.abs(np.diff(terrain.height(points), prepend=terrain.height(points[:1]))) > STEP_UP
    wide = _TURNING + (_LANDING - _TURNING) * spread(1.0 * crosses, 3.0 / NODE)
    return smooth(_PASSING + (wide - _PASSING) * ease(turn, 0.9, 1.7), 0.3 / NODE)


def push_from_edges(terrain: Terrain, points: Floats, berth: Floats) -> Floats:
    """A move for each point that takes it away from nearby edges, on its own side of them."""
    push = np.zeros_like(points)
    if not berth.any():
        return push
    # Most points have level ground all round, which a few coarse rings are enough to show.
    rings = _around(terrain, points[::6], 1.3 * berth[::6], _RADII[::4])
    near = np.repeat(np.ptp(rings, axis=(1, 2)) > STEP_UP, 6)[: len(points)]
    if not near.any():
        return push
    edge = np.abs(np.diff(_around(terrain, points[near], berth[near], _RADII), axis=2)) > STEP_UP
    depth = np.where(edge.any(axis=2), 1 - _RADII[edge.argmax(axis=2)], 0.0) * berth[near, None]
    share = depth.max(axis=1) / np.maximum(depth.sum(axis=1), 1e-9)
    push[near] = -_GAIN * share[:, None] * (depth @ WAYS)
    return smooth(push, 0.12 / NODE)


def _around(terrain: Terrain, points: Floats, reach: Floats, radii: Floats) -> Floats:
    """Heights along rays from each point, (points, ways, radii)."""
    rays = WAYS[:, None] * radii[:, None]
    # Flattened, because NumPy is slow to broadcast along a last axis of 2.
    places = np.tile(points, rays.size // 2) + np.outer(reach, rays)
    return terrain.height(places.reshape(len(points), *rays.shape))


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
