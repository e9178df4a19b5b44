"""Balance: shift the trunk's masses so that their zero-moment point nears the support polygon."""

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths, rates
from purrform.geometry.filters import saturate, weigh
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT, blur
from purrform.runtime.jit import strided

_LEAST_WEIGHT = 0.3  # g: below this, the zero-moment point would run away
_SHIFT_BLUR = 0.08  # time units
_MOST_SHIFT, _PAW_RADIUS = 0.09, 0.03  # hip heights; any more shift would leave the user's curve
# Shifting by s moves the point by s - (h / g) s'', and this kernel is that operator's inverse.
_INVERSE = np.exp(-np.abs(np.linspace(-4, 4, 8 * TICKS_PER_UNIT + 1))) - np.exp(-4)
_INVERSE /= _INVERSE.sum()


def balance_shift(masses: Floats, floor: Floats, paws: Floats, down: Bools) -> Floats:
    """A shift in plan for both masses, (ticks, 2), that helps to keep them over the paws."""
    point, weight = zero_moment_point(masses, floor)
    error = into_support(point, paws, down)
    distance = lengths(error)
    wanted = saturate(np.maximum(distance - _PAW_RADIUS, 0), _MOST_SHIFT) * weight.clip(0, 1)
    error *= (wanted / np.maximum(distance, 1e-9))[:, None]
    return blur(weigh(error, _INVERSE), _SHIFT_BLUR)


def zero_moment_point(masses: Floats, floor: Floats) -> tuple[Floats, Floats]:
    """Where in plan the ground must push on equal masses (ticks, n, 3), and how hard, in g."""
    points = masses.transpose(1, 2, 0)  # NumPy is quickest with the long axis last
    push = rates(rates(masses, TICK), TICK).transpose(1, 2, 0)
    push[:, 1] += 1.0
    weight, middle = push[:, 1].mean(axis=0), points[:, ::2].mean(axis=0)
    moment = push[:, 1:2] * (points[:, ::2] - middle) - (points[:, 1:2] - floor) * push[:, ::2]
    return (middle + moment.mean(axis=0) / np.maximum(weight, _LEAST_WEIGHT)).T, weight


def into_support(points: Floats, paws: Floats, down: Bools) -> Floats:
    """The least move that brings each point over the hull of the planted paws (ticks, 4, 2)."""
    moves = np.zeros((2, len(points))).T
    _into_support(points, paws, down, moves)
    return moves


@strided("moves")
def _into_support(points: Floats, paws: Floats, down: Bools, moves: Floats) -> None:
    for tick in range(len(points)):
        least, outside, move = np.inf, False, (0.0, 0.0)
        for first in range(4):
            if not down[tick, first]:
                continue
            x, z = paws[tick, first, 0] - points[tick, 0], paws[tick, first, 1] - points[tick, 1]
            if x * x + z * z < least:
                least, move = x * x + z * z, (x, z)
            # From outside the hull, some paw has none to its left.
            outermost = True
            for second in range(4):
                if second != first and down[tick, second]:
                    dx = paws[tick, second, 0] - paws[tick, first, 0]
                    dz = paws[tick, second, 1] - paws[tick, first, 1]
                    outermost = outermost and x * dz <= z * dx
                    along, square = -(x * dx + z * dz), dx * dx + dz * dz
                    if second > first and 0 < along < square:
                        dx, dz = x + along / square * dx, z + along / square * dz
                        if dx * dx + dz * dz < least:
                            least, move = dx * dx + dz * dz, (dx, dz)
            outside = outside or outermost
        if outside:
            moves[tick, 0], moves[tick, 1] = move
