"""Filters along the first axis. All have finite support, so a window gives the whole's result."""

import functools
import math

import numpy as np
from scipy import ndimage

from purrform.geometry.arrays import Bools, Floats, Ints

SUPPORT = 4.0  # standard deviations
_WIDE = 9.0  # from here on, three running means are as good a blur and far quicker


def smooth(values: Floats, sigma: float) -> Floats:
    """Gaussian blur, `sigma` in samples, with the ends held."""
    if sigma < _WIDE:
        return ndimage.gaussian_filter1d(values, sigma, axis=0, mode="nearest", truncate=SUPPORT)
    for _ in range(3):
        values = ndimage.uniform_filter1d(values, 2 * round(sigma - 0.5) + 1, 0, mode="nearest")
    return values


def smooth_pinned(values: Floats, sigma: float) -> Floats:
    """Gaussian blur that keeps both end points, and any straight line, where they are."""
    if len(values) < 2:
        return values
    pad = math.ceil(SUPPORT * sigma) + 1
    padded = values
    while len(padded) < len(values) + 2 * pad:  # a short line takes several reflections
        before, after = padded[pad:0:-1], padded[-2 : -pad - 2 : -1]
        padded = np.concatenate([2 * padded[0] - before, padded, 2 * padded[-1] - after])
    start = (len(padded) - len(values)) // 2
    return smooth(padded, sigma)[start : start + len(values)]


def spread(values: Floats, radius: float) -> Floats:
    """The largest value within `radius` samples."""
    widest: Floats = ndimage.maximum_filter1d(
        values, 2 * math.ceil(radius) + 1, axis=0, mode="nearest"
    )
    return widest


def envelope(values: Floats, radius: float) -> Floats:
    """A smooth curve that is nowhere under `values` and feels them `2 * radius` samples away."""
    half = math.ceil(radius)
    return ndimage.convolve1d(spread(values, half), _bell(2 * half + 1), axis=0, mode="nearest")


@functools.cache
def _bell(width: int) -> Floats:
    window = np.hanning(width + 2)[1:-1]
    return np.asarray(window / window.sum())


def ease(values: Floats, start: float | Floats = 0.0, end: float | Floats = 1.0) -> Floats:
    """0 at `start` and 1 at `end`, with level ends."""
    share = np.minimum(np.maximum((values - start) / (end - start), 0.0), 1.0)
    eased: Floats = share * share * (3 - 2 * share)
    return eased


def saturate(values: Floats, limit: float) -> Floats:
    """Nearly `values` where they are small, and never beyond the limit either way."""
    return np.asarray(limit * np.tanh(values / limit))


def runs(mask: Bools) -> Ints:
    """The [start, stop) of each run of True, (runs, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def lag(values: Floats, width: float) -> Floats:
    """A blur over the last `width` samples only, starting from 0: it can run on live input."""
    window = _bell(math.ceil(width))
    return ndimage.convolve1d(values, window, axis=0, mode="constant", origin=-(len(window) // 2))
