"""Read rows at a fractional index, and add up the tracks of many clips."""

from typing import NamedTuple

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.compiling import routine


class Mix(NamedTuple):
    """Tracks of offsets, packed end to end. Each is zero before its start, and holds its end."""

    times: Floats  # (tracks, 3): start in seconds, samples a second, and when it is over
    shapes: Ints  # (tracks, 4): first value, samples, first column, columns
    columns: Ints
    values: Floats


@routine
def _weights(u: float) -> tuple[float, float, float, float]:
    """Of a uniform cubic B-spline, which is smooth and never overshoots."""
    v = 1 - u
    return v * v * v / 6, 2 / 3 - u * u * (1 + v) / 2, 2 / 3 - v * v * (1 + u) / 2, u * u * u / 6


@routine
def sample(rows: Floats, index: float, into: Floats) -> None:
    last = len(rows) - 1
    index = min(max(index, 0.0), float(last))
    low = int(index)
    a, b, c, d = _weights(index - low)
    before, after, later = max(low - 1, 0), min(low + 1, last), min(low + 2, last)
    for column in range(len(into)):
        into[column] = (
            a * rows[before, column]
            + b * rows[low, column]
            + c * rows[after, column]
            + d * rows[later, column]
        )


@routine
def add_tracks(mix: Mix, seconds: float, into: Floats) -> bool:
    """Add every track's offsets at some time, and say whether there were any."""
    found = False
    for track in range(len(mix.times)):
        if not mix.times[track, 0] < seconds < mix.times[track, 2]:
            continue
        found = True
        first, last = mix.shapes[track, 0], mix.shapes[track, 1] - 1
        names, width = mix.shapes[track, 2], mix.shapes[track, 3]
        index = min((seconds - mix.times[track, 0]) * mix.times[track, 1], float(last))
        low = int(index)
        weights = _weights(index - low)
        for tap in range(4):
            row = first + width * min(max(low + tap - 1, 0), last)
            for column in range(width):
                into[mix.columns[names + column]] += weights[tap] * mix.values[row + column]
    return found
