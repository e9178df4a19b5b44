"""Keep a line clear of walls and drops that it does not cross, and square it up to those it does."""

from collections.abc import Callable

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead

Ground = Callable[[Floats], Floats]  # heights under plan points (..., 2)

STEP_UP = 0.38  # the highest edge that is stepped over rather than jumped
_BERTH = 0.85  # room that the body wants between its middle and an edge
_GAIN = 0.7  # under 1, so that points pushed along the line keep their order
_WAYS = ahead(np.linspace(0, 2 * np.pi, 12, endpoint=False))


def push_from_edges(ground: Ground, points: Floats, berth: float = _BERTH) -> Floats:
    """A move for each point that takes it away from nearby edges, on its own side of them."""
    push, radii = np.zeros_like(points), np.linspace(0, berth, 9)
    # Most points have level ground all round, which two coarse rings are enough to show.
    rings = ground(points[::4, None, None] + _WAYS[:, None] * radii[::4, None] * 1.25)
    near = np.repeat(np.ptp(rings, axis=(1, 2)) > STEP_UP, 4)[: len(points)]
    if near.any():
        rays = ground(points[near, None, None] + _WAYS[:, None] * radii[:, None])
        edge = np.abs(np.diff(rays, axis=2)) > STEP_UP
        depth = np.where(edge.any(axis=2), berth - radii[edge.argmax(axis=2)], 0.0)
        away = -depth @ _WAYS
        share = depth.max(axis=1) / np.maximum(depth.sum(axis=1), 1e-9)
        push[near] = _GAIN * away * share[:, None]
    return push
