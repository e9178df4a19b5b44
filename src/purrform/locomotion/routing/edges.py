"""Keep a line clear of walls and drops, and square it up to those that it crosses."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease, smooth, spread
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
