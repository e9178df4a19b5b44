"""Find a wand's gestures: the W in its height that asks for a jump, and holding still."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, spaced
from purrform.geometry.filters import runs, smooth

_RATE = 30  # samples a second
_DIP, _FAINT_DIP = 0.055, 0.012  # metres under the carried height: one clear dip, and one at least
_PEAK = 0.07  # metres that the middle rises over both dips
_BOBS = 1.5  # and all of those grow so as to stand out from a walker's bob by this much
_WIDTH = (0.25, 3.0)  # seconds from dip to dip
_SHOULDER = 1.5  # seconds within which the wand comes from, and returns to, its carried height
_AROUND = 5.0  # seconds on either side that show how the wand is being carried
_UNEXPLAINED = 0.7  # the least share of a W's shape that is not the ground's
_STAIR_BLUR = 0.1  # seconds by which a curve rounds off the ground's edges
_HOLD_RATE, _HOLD = 20, 10  # samples a second, and how many of them the shortest pause lasts
_TREMOR, _TREMOR_SHARE = 0.025, 0.11  # that a still hand strays in that time: metres, or of a size
_CREEP = 0.5  # the share of that size by which it may creep in the whole pause


@dataclass(frozen=True)
class Hop:
    time: float  # seconds, at the W's middle
    height: float  # metres


def find_hops(
    times: Floats, heights: Floats, ground: Callable[[Floats], Floats] | None = None
) -> list[Hop]:
    """Every W in a recording. Each is judged only against the few seconds around it.

    `ground` gives the ground's height under the curve at some times. A shape that the curve has
    only because it follows that is no W.
    """
    if np.ptp(heights) < _PEAK:
        return []
    clock = np.arange(times[0], times[-1], 1 / _RATE)
    y = smooth(np.interp(clock, times, heights), 0.04 * _RATE)
    turns = _turning_points(y)
    hops, used = [], -1
    for first, peak, second in zip(turns, turns[1:], turns[2:], strict=False):
        wide = _WIDTH[0] <= (second - first) / _RATE <= _WIDTH[1]
        if first >= used and wide and y[peak] - max(y[first], y[second]) >= _PEAK:
            height = _height(y, first, peak, second)
            own = slice(max(2 * first - peak, 0), 2 * second - peak + 1)
            if height and not (ground and _follows(y[own], ground(clock[own]))):
                hops.append(Hop(float(clock[peak]), height))
                used = second + 1
    return hops


def find_pauses(times: Floats, points: Floats, size: float) -> Floats:
    """When a wand is held still in plan, (pauses, 2). `size` is the animal's hip height."""
    clock = np.linspace(0, times[-1], int(times[-1] * _HOLD_RATE + 1e-6) + 1)
    way, tremor = spaced(points, times, clock), min(_TREMOR, _TREMOR_SHARE * size)
    starts, middles, ends = way[:-_HOLD], way[_HOLD // 2 : -_HOLD // 2], way[_HOLD:]
    still = lengths(middles - starts) + lengths(ends - middles) < tremor
    spans = runs(still) + np.array([0, _HOLD - 1])
    crept = lengths(way[spans[:, 1]] - way[spans[:, 0]])
    return np.asarray(clock[spans[crept < _CREEP * size]])


def _follows(y: Floats, ground: Floats) -> bool:
    """Whether the ground's shape accounts for most of a curve's."""
    return bool(np.std(y - smooth(ground, _STAIR_BLUR * _RATE)) < _UNEXPLAINED * np.std(y))


def _turning_points(y: Floats) -> list[int]:
    """Alternate lows and highs, passing over any wobble too small to be a stroke of a W."""
    slope = np.sign(np.diff(y))
    turns: list[int] = []
    low = high = 0
    rising: bool | None = None
    for index in [*(np.flatnonzero(np.diff(slope)) + 1).tolist(), len(y) - 1]:
        low, high = min(low, index, key=y.__getitem__), max(high, index, key=y.__getitem__)
        if rising is not True and y[index] - y[low] > 0.7 * _PEAK:
            turns.append(low)
            rising, high = True, index
        elif rising is not False and y[high] - y[index] > 0.7 * _PEAK:
            turns.append(high)
            rising, low = False, index
    return [*turns, high if rising else low]


def _height(y: Floats, first: int, peak: int, second: int) -> float:
    """How high a jump three turning points ask for; 0 if they are not a W."""
    shoulder, around = round(_SHOULDER * _RATE), round(_AROUND * _RATE)
    before, after = y[max(0, first - around) : first + 1], y[second : second + around]
    context = np.concatenate([before, after])
    carried = float(np.median(context))
    # The quieter stretches show the bob, even when other Ws are near.
    stride = round(0.7 * _RATE)
    ranges = ndimage.maximum_filter1d(context, stride) - ndimage.minimum_filter1d(context, stride)
    bob = float(np.percentile(ranges, 35))
    dips = sorted([carried - y[first], carried - y[second]])
    strokes = before[-shoulder:].max() - y[first], after[:shoulder].max() - y[second]
    is_w = (
        dips[0] >= max(_FAINT_DIP, 0.6 * bob)
        and dips[1] >= max(_DIP, _BOBS * bob * 0.75)
        and y[peak] - max(y[first], y[second]) >= _BOBS * bob
        and min(strokes[0] / (carried - y[first]), strokes[1] / (carried - y[second])) >= 0.5
    )
    rise = y[peak] - carried
    return float(max(rise, 0.45 * (rise + np.mean(dips)))) if is_w else 0.0
