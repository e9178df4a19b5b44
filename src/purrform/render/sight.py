"""Lines of sight past a ground from a file, which may have walls, ceilings and hills anywhere."""

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths
from purrform.stage.terrain import Terrain

_SHARES = np.linspace(0.1, 1.04, 12)  # of the way from the animal to the eye
_RISES = (0.0, 0.15, 0.35, 0.6)  # by which an eye may climb, as shares of its distance


def is_hidden(terrain: Terrain, marks: Floats, eyes: Floats) -> Bools:
    """Whether the ground comes between marks and eyes, (..., 3) each."""
    marks, runs = np.broadcast_arrays(marks, eyes - marks)
    points = marks[..., None, :] + _SHARES[:, None] * runs[..., None, :]
    # Upright cylinders that touch one another hold the line, so a wall of no thickness is met.
    half_step = (_SHARES[1] - _SHARES[0]) / 2
    rise, radius = half_step * abs(runs[..., 1:2]), half_step * lengths(runs[..., ::2]).max()
    heights = points[..., 1]
    is_free = terrain.is_free(points[..., ::2], heights - rise, heights + rise, float(radius))
    return np.asarray(~is_free.all(axis=-1))


def climb_to_see(terrain: Terrain, marks: Floats, eyes: Floats) -> Floats:
    """How far eyes (..., 3) must rise to see all of some marks (..., n, 3), or else infinity."""
    marks, eyes = (each.copy() for each in np.broadcast_arrays(marks, eyes[..., None, :]))
    distances = lengths((eyes - marks)[..., ::2]).mean(axis=-1)
    climbs = np.full(distances.shape, np.inf)
    for rise in _RISES:
        if (left := np.isinf(climbs)).any():
            raised = eyes[left] + rise * distances[left][:, None, None] * (0.0, 1.0, 0.0)
            hidden = is_hidden(terrain, marks[left], raised).any(axis=-1)
            climbs[left] = np.where(hidden, np.inf, rise * distances[left])
    return climbs
