"""Filters along the first axis. All have finite support, so a window gives the whole's result."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.runtime.cache import cached_on_owner
from purrform.runtime.jit import kernel, lanes

SUPPORT = 4.0  # standard deviations
_WIDE = 9.0  # samples: from this sigma on, three running means are as good a blur and far quicker
_FORGETTING = 0.25  # the share of a spring's memory over which its weights fade out
_BLOCK = 1024  # samples that are weighed together, which stay in the fastest cache


def weigh(values: Floats, weights: Floats, ahead: int | None = None) -> Floats:
    """A weighted sum of the samples about each, with the ends held. Its columns are contiguous.

    The last weight is for the sample `ahead` of it. By default the weights are centred.
    With SciPy's `correlate1d` in its place, planning and posing take a quarter longer.
    """
    ahead = len(weights) // 2 if ahead is None else ahead
    behind, count, columns = len(weights) - 1 - ahead, len(values), values.T
    sums = np.zeros(columns.shape)
    if sums.size:
        padded = np.empty((*columns.shape[:-1], count + len(weights) - 1))
        padded[..., :behind], padded[..., behind + count :] = columns[..., :1], columns[..., -1:]
        padded[..., behind : behind + count] = columns
        _weigh(padded.reshape(-1, padded.shape[-1]), weights, sums.reshape(-1, count))
    return sums.T


@kernel
def _weigh(padded: Floats, weights: Floats, sums: Floats) -> None:
    fours = len(weights) // 4 * 4
    for column in range(len(sums)):
        for start in range(0, sums.shape[1], _BLOCK):
            block, given = sums[column, start : start + _BLOCK], padded[column, start:]
            for tap in range(0, fours, 4):  # four at a time spares most loads and stores
                a, b, c, d = weights[tap], weights[tap + 1], weights[tap + 2], weights[tap + 3]
                own = given[tap:]
                for i in lanes(len(block)):
                    block[i] += a * own[i] + b * own[i + 1] + c * own[i + 2] + d * own[i + 3]
            for tap in range(fours, len(weights)):
                a, own = weights[tap], given[tap:]
                for i in lanes(len(block)):
                    block[i] += a * own[i]


def smooth(values: Floats, sigma: float) -> Floats:
    """Gaussian blur, `sigma` in samples, with the ends held."""
    if sigma < _WIDE:
        return weigh(values, _gaussian(sigma))
    blurred = np.array(values, float, order="F")
    for _ in range(3):
        ndimage.uniform_filter1d(blurred, 2 * round(sigma - 0.5) + 1, 0, blurred, "nearest")
    return blurred


def _gaussian(sigma: float) -> Floats:
    radius = int(SUPPORT * sigma + 0.5)
    bell = np.exp(-0.5 / (sigma * sigma) * np.arange(-radius, radius + 1) ** 2)
    return np.asarray(bell / bell.sum())


def smooth_pinned(values: Floats, sigma: float) -> Floats:
    """Gaussian blur that keeps both end points, and any straight line, where they are."""
    if len(values) < 2:
        return values
    pad, padded = math.ceil(SUPPORT * sigma) + 1, np.ascontiguousarray(values.T)
    while padded.shape[-1] < len(values) + 2 * pad:  # a short line takes several reflections
        before = 2 * padded[..., :1] - padded[..., pad:0:-1]
        after = 2 * padded[..., -1:] - padded[..., -2 : -pad - 2 : -1]
        padded = np.concatenate([before, padded, after], axis=-1)
    start = (padded.shape[-1] - len(values)) // 2
    return smooth(padded.T, sigma)[start : start + len(values)]


def spread(values: Floats, radius: float) -> Floats:
    """The largest value within `radius` samples."""
    # SciPy spends longer choosing an output than filtering a short window, so it is given one.
    widest = np.empty(values.shape, order="F")
    ndimage.maximum_filter1d(values, 2 * math.ceil(radius) + 1, 0, widest, "nearest")
    return widest


def envelope(values: Floats, radius: float) -> Floats:
    """A smooth curve that is nowhere under `values` and feels them `2 * radius` samples away."""
    half = math.ceil(radius)
    return weigh(spread(values, half), _bell(2 * half + 1))


def _bell(width: int) -> Floats:
    """A Hann window that adds up to 1."""
    angles = np.arange(1, width + 1) * (math.tau / (width + 1))
    return np.asarray((1 - np.cos(angles)) / (width + 1))


def ease(values: Floats, start: float | Floats = 0.0, end: float | Floats = 1.0) -> Floats:
    """0 at `start` and 1 at `end`, with level ends."""
    share = np.asarray((values - start) / (end - start)).clip(0.0, 1.0)
    return np.asarray(share * share * (3 - 2 * share))


def saturate(values: Floats, limit: float) -> Floats:
    """Nearly `values` where they are small, and never beyond the limit either way."""
    # Shaped like a hyperbolic tangent, which would take a twentieth of all planning and posing.
    squares = np.square(values / limit)
    return np.asarray(values / np.sqrt(np.sqrt(1 + squares * (4 / 3 + squares))))


def middle_of(pairs: Floats) -> Floats:
    """The mean of each pair, (n, 2). NumPy's own reduction is slow along so short an axis."""
    return (pairs[:, 0] + pairs[:, 1]) / 2


def runs(mask: Bools) -> Ints:
    """The [start, stop) of each run of True, (runs, 2)."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def lag(values: Floats, width: float) -> Floats:
    """A blur over the last `width` samples only, starting from 0: it can run on live input."""
    from_zero = np.concatenate([np.zeros_like(values[:1]), values])
    return weigh(from_zero, _bell(math.ceil(width)), 0)[1:]


@dataclass(frozen=True)
class Spring:
    """x'' = rate² (target - x) - 2 damping rate x', with 0 < damping < 1."""

    rate: float  # radians per unit of time
    damping: float

    def step(self, time: Floats) -> Floats:
        """The response, from rest, to a target that goes from 0 to 1 at time 0."""
        time = np.maximum(time, 0.0)
        decay, ring = self.damping * self.rate, self.rate * math.sqrt(1 - self.damping**2)
        wave = np.cos(ring * time) + decay / ring * np.sin(ring * time)
        response: Floats = 1 - np.exp(-decay * time) * wave
        return response

    def follow(self, target: Floats, step: float, memory: float, late: int = 0) -> Floats:
        """Track a target sampled every `step`, forgetting all that is older than `memory`.

        It sees the target some samples `late`.
        """
        return weigh(target, _impulse(self, step, memory, late), 0)


@cached_on_owner
def _impulse(spring: Spring, step: float, memory: float, late: int) -> Floats:
    """The weight of each sample in the memory, the oldest first."""
    impulse = np.diff(spring.step(np.arange(0.0, memory, step)))
    impulse *= np.minimum(1.0, np.linspace(1 / _FORGETTING, 0.0, len(impulse)))
    return np.pad(impulse[::-1] / impulse.sum(), (0, late))
