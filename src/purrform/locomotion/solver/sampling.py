"""Add up the tracks of many clips."""

from typing import NamedTuple

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.compiling import routine
from purrform.geometry.scalar import spline_weights


class Mix(NamedTuple):
    """Tracks of offsets, packed end to end. Each is zero before its start, and holds its end."""

    times: Floats  # (tracks, 3): start in seconds, samples a second, and when it is over
    shapes: Ints  # (tracks, 4): first value, samples, first column, columns
    columns: Ints
    values: Floats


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
        weights = spline_weights(index - low)
        for tap in range(4):
            row = first + width * min(max(low + tap - 1, 0), last)
            for column in range(width):
                into[mix.columns[names + column]] += weights[tap] * mix.values[row + column]
    return found
