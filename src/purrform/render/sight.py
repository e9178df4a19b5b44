"""Lines of sight past a ground from a file, which may have walls, ceilings and hills anywhere."""

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths
from purrform.stage.terrain import Terrain

_SIGHT = (0.1, 1.04)  # the shares of the way from the animal to the eye that must be clear
_COARSE, _FINE = 12, 48  # steps along it; with fewer, it must pass things by a wider margin
_RISES = (0.0, 0.15, 0.35, 0.6)  # by which an eye may climb, as shares of its distance


def share_hidden(terrain: Terrain, marks: Floats, eyes: Floats) -> Floats:
    """The share of some marks (..., n, 3) that the ground hides from eyes (..., 3)."""
    return np.asarray(_is_hidden(terrain, marks, eyes[..., None, :], _FINE).mean(axis=-1))


def _is_hidden(terrain: Terrain, marks: Floats, eyes: Floats, steps: int) -> Bools:
    """Whether the ground comes between marks and eyes, (..., 3) each."""
    marks, runs = np.broadcast_arrays(marks, eyes - marks)
    shares = np.linspace(*_SIGHT, steps)
    points = marks[..., None, :] + shares[:, None] * runs[..., None, :]
    # Upright cylinders that touch one another hold the line, so a wall of no thickness is met.
    half_step = (shares[1] - shares[0]) / 2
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
            hidden = _is_hidden(terrain, marks[left], raised, _COARSE).any(axis=-1)
            climbs[left] = np.where(hidden, np.inf, rise * distances[left])
    return climbs
