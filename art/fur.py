"""The grain of the fur, and the soft shade in the skin's hollows."""

import numpy as np
from scipy import ndimage

from art.fields import mix, ramp, unit
from art.head import ear_share, skin
from art.skeleton import TAIL_DIRECTION, from_head
from purrform.geometry.arrays import Floats


def lie(points: Floats, normals: Floats) -> Floats:
    """The way the hairs point: away from the nose, down the legs, along the tail."""
    x, y, z = points.T
    direction = mix((0, -0.45, -1), (0, -1, -0.15), ramp(y, 215, 120))
    direction = mix(direction, (0, -1, -0.4), ramp(z, 110, 170))
    direction = mix(direction, (0, -0.5, 1), ramp(y, 30, 12))
    direction = mix(direction, TAIL_DIRECTION, ramp(z, -165, -200) * ramp(y, 215, 240))
    from_nose = unit(points - from_head(np.array([0, -12, 56])))
    direction = mix(direction, from_nose, ramp(0.6 * y + 0.8 * z, 285, 320))
    ears = ear_share(np.column_stack([np.abs(x), y, z]))
    direction = mix(direction, np.column_stack([x / 90, 1 + 0 * y, 0 * z]), ears)
    return unit(direction - normals * (direction * normals).sum(1, keepdims=True))


def grain(points: Floats, direction: Floats, width: float, length: float) -> Floats:
    """Noise of unit spread, combed into streaks of about this width and length."""
    lattice = np.random.default_rng(11).normal(size=(97, 101, 103))
    total = np.zeros(len(points))
    for step in np.linspace(-0.5, 0.5, round(length / width)):
        places = (points + direction * step * length) / width
        taken = ndimage.map_coordinates(lattice, places.T, order=1, mode="grid-wrap")
        total += np.cos(2.4 * step) * taken
    return np.asarray(total / total.std())


def occlusion(points: Floats, normals: Floats) -> Floats:
    """0 in the open to 1 in a crevice. Short in reach, because the limbs will move."""
    directions = unit(np.random.default_rng(2).normal(size=(16, 3)))
    hidden = np.zeros(len(points))
    for direction in np.vstack([directions, -directions]):
        ray = unit(normals + 0.8 * direction)
        open_sky = np.maximum((ray * normals).sum(1), 0.3)
        for reach in (4.0, 14.0):
            hidden += np.clip(1 - skin(points + ray * reach) / (reach * open_sky), 0, 1)
    return np.clip(hidden / (4 * len(directions)), 0, 1)
