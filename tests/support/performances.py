"""A plain path and a plain clip, from which the studio's tests build their takes."""

import numpy as np

import purrform

_TIMES = np.linspace(0, 2, 41)
WAG = purrform.curve_from_points(_TIMES, np.outer(np.sin(np.pi * _TIMES), [0.1, 0, 0]))


def straight(seconds, x=0.0):
    """A walk along +Z, at half a metre a second."""
    times = np.linspace(0, seconds, 10 * seconds)
    return purrform.curve_from_points(times, np.outer(times, [0, 0, 0.5]) + np.array([x, 0, 0]))
