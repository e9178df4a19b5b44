"""Zero-moment-point correction: shift the trunk so that the ground can really hold it up."""

from itertools import combinations

import numpy as np
from scipy import ndimage

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths
from purrform.geometry.filters import smooth
from purrform.locomotion.chunks import BEAT, TICK

_MOST = 0.09  # hip heights; any more would take the trunk off the user's curve
_PAW_RADIUS = 0.03
_FIRST, _SECOND = np.array(list(combinations(range(4), 2))).T
_TRIANGLES = ((0, 3, 1), (0, 4, 2), (1, 5, 2), (3, 5, 4))  # as indices of those pairs


def zero_moment_point(masses: Floats, floor: Floats) -> tuple[Floats, Floats]:
    """Where in plan the ground must push on equal masses (ticks, n, 3), and how hard, in g."""
    push = np.gradient(np.gradient(masses, TICK, axis=0), TICK, axis=0)
    push[..., 1] += 1.0
    weight = push[..., 1].mean(axis=1)
    middle = masses[..., ::2].mean(axis=1)
    above = masses[..., 1] - floor[:, None]
    moment = (
        push[..., 1:2] * (masses[..., ::2] - middle[:, None]) - above[..., None] * push[..., ::2]
    )
    return middle + moment.mean(axis=1) / np.maximum(weight, 0.3)[:, None], weight


def into_support(points: Floats, paws: Floats, down: Bools) -> Floats:
    """The least move that brings each point over the hull of the planted paws (ticks, 4, 2)."""
    # A lifted paw stands in for a planted one, which leaves the hull as it is.
    stand_in = paws[np.arange(len(paws)), down.argmax(axis=1)]
    corners = np.where(down[..., None], paws, stand_in[:, None]) - points[:, None]
    start, edge = corners[:, _FIRST], corners[:, _SECOND] - corners[:, _FIRST]
    along = -np.einsum("tei,tei->te", start, edge) / np.maximum(lengths(edge) ** 2, 1e-12)
    moves = start + np.clip(along, 0, 1)[..., None] * edge
    move = moves[np.arange(len(moves)), lengths(moves).argmin(axis=1)]
    sides = np.sign(start[..., 0] * edge[..., 1] - start[..., 1] * edge[..., 0])
    inside = np.any(
        [abs(sides[:, a] + sides[:, b] - sides[:, c]) == 3 for a, b, c in _TRIANGLES], 0
    )
    result: Floats = np.where((inside | ~down.any(axis=1))[:, None], 0.0, move)
    return result


def correction(masses: Floats, floor: Floats, paws: Floats, down: Bools) -> Floats:
    """A shift in plan for both masses, (ticks, 2)."""
    point, weight = zero_moment_point(masses, floor)
    error = into_support(point, paws, down)
    distance = lengths(error)
    wanted = _MOST * np.tanh(np.maximum(distance - _PAW_RADIUS, 0) / _MOST) * np.clip(weight, 0, 1)
    error *= (wanted / np.maximum(distance, 1e-9))[:, None]
    # Shifting by s moves the point by s - (h / g) s'', and this kernel is that operator's inverse.
    kernel = np.exp(-np.abs(np.linspace(-4, 4, 8 * BEAT + 1))) - np.exp(-4)
    shift = ndimage.convolve1d(error, kernel / kernel.sum(), axis=0, mode="nearest")
    return smooth(shift, 0.08 * BEAT)
