"""Where an animal with no path stands. A ground's origin may be in a wall, or nowhere near it."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.runtime.cache import cached_on_owner
from purrform.stage.ground import Ground
from purrform.stage.stage import Stage

# Lengths are hip heights.
_BODY = 1.6  # the radius that an animal takes up
_OPEN = 4.0  # the radius of free floor beyond which a place is no better
_UNEVEN = 0.45  # the most that the ground may rise or fall within the body's radius
_TALL = 1.6  # the height that must be free
_TRIED = 400  # places on the mesh
_ROUND = np.exp(2j * np.pi * np.arange(8) / 8).view(float).reshape(-1, 2)


def waiting_place(stage: Stage, hip_height: float) -> Floats:
    """In metres. On a ground it is a level, open spot of the lowest storey, near the middle."""
    if stage.ground is None:
        return np.zeros(3)
    return _on_ground(stage.ground, hip_height)


@cached_on_owner
def _on_ground(ground: Ground, size: float) -> Floats:
    terrain, (least, most) = Stage(ground=ground).terrain.in_units_of(size), ground.bounds / size
    middle, points = (least + most)[::2] / 2, _scattered(ground) / size
    levels = terrain.height(points, -np.inf)
    around = terrain.height(points[:, None] + _BODY * _ROUND, levels[:, None])
    uneven = np.abs(around - levels[:, None]).max(axis=1)
    room = terrain.clearance(points, levels + 2 * _UNEVEN, levels + _TALL, _OPEN)
    fits = (uneven < _UNEVEN) & (room > _BODY)
    if not fits.any():  # it waits on the floor beside the ground, facing it
        return np.asarray(size * np.array([middle[0], least[1], least[2] - 2 * _BODY]))
    # Each of these runs from 0 at best to about 1.
    far = lengths(points - middle) / lengths(most[::2] - middle)
    high = (levels - least[1]) / max(most[1] - least[1], _OPEN)
    costs = far + high + (1 - room / _OPEN) + 0.3 * uneven / _UNEVEN
    best = np.where(fits, costs, np.inf).argmin()
    return np.asarray(size * np.array([points[best, 0], levels[best], points[best, 1]]))


def _scattered(ground: Ground) -> Floats:
    """Plan points spread evenly over the mesh, which are the same ones at any scale."""
    a, b, c = ground.corners[..., ::2].swapaxes(0, 1)
    (x0, z0), (x1, z1), random = (b - a).T, (c - a).T, np.random.default_rng(0)
    covered = np.abs(x0 * z1 - x1 * z0).cumsum()
    chosen = covered.searchsorted(random.random(_TRIED) * covered[-1])
    weights = random.dirichlet(np.ones(3), _TRIED)
    return np.asarray(np.einsum("nc,ncx->nx", weights, ground.corners[chosen][..., ::2]))
