"""Filters along the first axis. All have finite support, so a window gives the whole's result."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.runtime.cache import cached_on_owner
from purrform.runtime.jit import kernel, lanes, routine

SUPPORT = 4.0  # standard deviations
_WIDE = 9.0  # samples: from this sigma on, three running means are as good a blur and far quicker
_FORGETTING = 0.25  # the share of a spring's memory over which its weights fade out
_BLOCK = 1024  # samples that are weighed together, which stay in the fastest cache


def _by_columns(work: Callable[..., None], values: Floats, width: int, *settings: object) -> Floats:
    """Run a filter's kernel, whose window is `width` samples. The result's columns are contiguous.

    The kernel gets a row for each column, room for two padded copies of one, and rows to fill.
    """
    columns, count = np.ascontiguousarray(values.T, float), len(values)
    found = np.empty(columns.shape)
    if found.size:
        spare = np.empty((2, count + width - 1))
        work(columns.reshape(-1, count), spare, found.reshape(-1, count), *settings)
    return found.T


@routine
def _pad(values: Floats, behind: int, pinned: bool, padded: Floats) -> None:
    """Copy values in after `behind` others. The ends are held, or if `pinned` turned about."""
    own, last = padded[behind:], behind + len(values) - 1
    for i in lanes(len(values)):
        own[i] = values[i]
    if pinned:  # one at a time, because a short line takes several reflections
        for i in range(1, behind + 1):
            padded[behind - i] = 2 * padded[behind] - padded[behind + i]
            padded[last + i] = 2 * padded[last] - padded[last - i]
    else:
        padded[:behind], padded[last + 1 :] = values[0], values[-1]


def weigh(values: Floats, weights: Floats, ahead: int | None = None) -> Floats:
    """A weighted sum of the samples about each, with the ends held.

    The last weight is for the sample `ahead` of it. By default the weights are centred.
    With SciPy's `correlate1d` in its place, planning and posing take a quarter longer.
    """
    behind = len(weights) - 1 - (len(weights) // 2 if ahead is None else ahead)
    return _by_columns(_weigh, values, len(weights), weights, behind, False)


@kernel
def _weigh(
    columns: Floats, spare: Floats, sums: Floats, weights: Floats, behind: int, pinned: bool
) -> None:
    fours, padded = len(weights) // 4 * 4, spare[0]
    for column in range(len(sums)):
        _pad(columns[column], behind, pinned, padded)
        for start in range(0, sums.shape[1], _BLOCK):
            block, given = sums[column, start : start + _BLOCK], padded[start:]
            block[:] = 0.0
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
    return _blurred(values, sigma, pinned=False)


def smooth_pinned(values: Floats, sigma: float) -> Floats:
    """Gaussian blur that keeps both end points, and any straight line, where they are."""
    return values if len(values) < 2 else _blurred(values, sigma, pinned=True)


def _blurred(values: Floats, sigma: float, pinned: bool) -> Floats:
    if sigma < _WIDE:
        weights = _gaussian(sigma)
        return _by_columns(_weigh, values, len(weights), weights, len(weights) // 2, pinned)
    return _by_columns(_running_means, values, 2 * round(sigma - 0.5) + 1, pinned)


@kernel
def _running_means(columns: Floats, spare: Floats, means: Floats, pinned: bool) -> None:
    padded, changes = spare[0], spare[1]
    width = len(padded) - means.shape[1] + 1
    for column in range(len(means)):
        own, entering = means[column], padded[width:]
        for turn in range(3):
            _pad(own if turn else columns[column], width // 2, pinned, padded)
            for i in lanes(len(entering)):
                changes[i] = entering[i] - padded[i]
            total = 0.0
            for i in range(width):
                total += padded[i]
            for i in range(len(entering)):
                own[i] = total
                total += changes[i]
            own[-1] = total
        for i in lanes(len(own)):  # only now, so that sums of 0 and 1 leave no trace of rounding
            own[i] /= width * width * width


@lru_cache(maxsize=64)  # at most 73 weights each, which are the same for any take
def _gaussian(sigma: float) -> Floats:
    radius = int(SUPPORT * sigma + 0.5)
    bell = np.exp(-0.5 / (sigma * sigma) * np.arange(-radius, radius + 1) ** 2)
    return np.asarray(bell / bell.sum())


def spread(values: Floats, radius: float) -> Floats:
    """The largest value within `radius` samples."""
    return _by_columns(_spread, values, 2 * math.ceil(radius) + 1)


@kernel
def _spread(columns: Floats, spare: Floats, widest: Floats) -> None:
    """Each pass doubles the span that a sample is the largest of, and two spans make a window."""
    width = spare.shape[1] - widest.shape[1] + 1
    for column in range(len(widest)):
        given, found, span = spare[0], spare[1], 1
        _pad(columns[column], width // 2, False, given)
        while 2 * span < width:
            _larger(given, given[span:], found[: len(given) - 2 * span + 1])
            given, found, span = found, given, 2 * span
        _larger(given, given[width - span :], widest[column])


@routine
def _larger(one: Floats, other: Floats, found: Floats) -> None:
    for i in lanes(len(found)):
        found[i] = np.maximum(one[i], other[i])


def envelope(values: Floats, radius: float) -> Floats:
    """A smooth curve that is nowhere under `values` and feels them `2 * radius` samples away."""
    half = math.ceil(radius)
    return weigh(spread(values, half), _bell(2 * half + 1))


@lru_cache(maxsize=64)
def _bell(width: int) -> Floats:
    """A Hann window that adds up to 1."""
    angles = np.arange(1, width + 1) * (math.tau / (width + 1))
    return np.asarray((1 - np.cos(angles)) / (width + 1))


def ease(values: Floats, start: float | Floats = 0.0, end: float | Floats = 1.0) -> Floats:
    """0 at `start` and 1 at `end`, with level ends."""
    share = np.asarray((values - start) / (end - start)).clip(0.0, 1.0)
    eased = 3 - 2 * share
    share *= share
    eased *= share
    return np.asarray(eased)


def saturate(values: Floats, limit: float) -> Floats:
    """Nearly `values` where they are small, and never beyond the limit either way."""
    # Shaped like a hyperbolic tangent, which would take a twentieth of all planning and posing.
    squares = np.square(values * (1 / limit))
    fourth = squares + 4 / 3
    fourth *= squares
    fourth += 1
    return np.asarray(values / np.sqrt(np.sqrt(fourth)))


def middle_of(pairs: Floats) -> Floats:
    """The mean of each pair, (n, 2). NumPy's own reduction is slow along so short an axis."""
    return (pairs[:, 0] + pairs[:, 1]) / 2


def runs(mask: Bools) -> Ints:
    """The [start, stop) of each run of True, (runs, 2)."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    edges: Ints = (padded[1:] != padded[:-1]).nonzero()[0]
    return edges.reshape(-1, 2)


def lag(values: Floats, width: float) -> Floats:
    """A blur over the last `width` samples only, so that it can run on live input."""
    return weigh(values, _bell(math.ceil(width)), 0)


def delayed(values: Floats, samples: int) -> Floats:
    """Some samples later, with the first one held meanwhile."""
    if not samples:
        return values
    return np.concatenate([values[:1].repeat(samples, axis=0), values])[: len(values)]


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
        return delayed(weigh(target, _impulse(self, step, memory), 0), late)


@cached_on_owner
def _impulse(spring: Spring, step: float, memory: float) -> Floats:
    """The weight of each sample in the memory, the oldest first."""
    impulse = np.diff(spring.step(np.arange(0.0, memory, step)))
    impulse *= np.minimum(1.0, np.linspace(1 / _FORGETTING, 0.0, len(impulse)))
    return np.asarray(impulse[::-1] / impulse.sum())
