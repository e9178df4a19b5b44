"""Zero-moment-point correction: shift the trunk so that the ground can really hold it up."""

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.compiling import strided
from purrform.geometry.curves import lengths, rates
from purrform.geometry.filters import smooth, weigh
from purrform.geometry.scalar import clipped
from purrform.locomotion.chunks import BEAT, TICK

_MOST = 0.09  # hip heights; any more would take the trunk off the user's curve
_PAW_RADIUS = 0.03
# Shifting by s moves the point by s - (h / g) s'', and this kernel is that operator's inverse.
_INVERSE = np.exp(-np.abs(np.linspace(-4, 4, 8 * BEAT + 1))) - np.exp(-4)


def zero_moment_point(masses: Floats, floor: Floats) -> tuple[Floats, Floats]:
    """Where in plan the ground must push on equal masses (ticks, n, 3), and how hard, in g."""
    points = masses.transpose(1, 2, 0)  # NumPy is quickest with the long axis last
    push = rates(rates(masses, TICK), TICK).transpose(1, 2, 0)
    push[:, 1] += 1.0
    weight, middle = push[:, 1].mean(axis=0), points[:, ::2].mean(axis=0)
    moment = push[:, 1:2] * (points[:, ::2] - middle) - (points[:, 1:2] - floor) * push[:, ::2]
    return (middle + moment.mean(axis=0) / np.maximum(weight, 0.3)).T, weight


def into_support(points: Floats, paws: Floats, down: Bools) -> Floats:
    """The least move that brings each point over the hull of the planted paws (ticks, 4, 2)."""
    moves = np.zeros((2, len(points))).T
    _into_support(points, paws, down, moves)
    return moves


@strided("moves")
def _into_support(points: Floats, paws: Floats, down: Bools, moves: Floats) -> None:
    for tick in range(len(points)):
        least, outside = np.inf, False
        for first in range(4):
            if not down[tick, first]:
                continue
            x, z = paws[tick, first, 0] - points[tick, 0], paws[tick, first, 1] - points[tick, 1]
            # From outside the hull, some paw has none to its left.
            outermost = True
            for second in range(4):
                if down[tick, second]:
                    dx = paws[tick, second, 0] - paws[tick, first, 0]
                    dz = paws[tick, second, 1] - paws[tick, first, 1]
                    outermost = outermost and x * dz <= z * dx
                    along = clipped(-(x * dx + z * dz) / max(dx * dx + dz * dz, 1e-12), 0.0, 1.0)
                    dx, dz = x + along * dx, z + along * dz
                    if dx * dx + dz * dz < least:
                        least, moves[tick, 0], moves[tick, 1] = dx * dx + dz * dz, dx, dz
            outside = outside or outermost
        if not outside:
            moves[tick, 0] = moves[tick, 1] = 0.0


def correction(masses: Floats, floor: Floats, paws: Floats, down: Bools) -> Floats:
    """A shift in plan for both masses, (ticks, 2)."""
    point, weight = zero_moment_point(masses, floor)
    error = into_support(point, paws, down)
    distance = lengths(error)
    wanted = _MOST * np.tanh(np.maximum(distance - _PAW_RADIUS, 0) / _MOST) * np.clip(weight, 0, 1)
    error *= (wanted / np.maximum(distance, 1e-9))[:, None]
    return smooth(weigh(error, _INVERSE / _INVERSE.sum()), 0.08 * BEAT)
