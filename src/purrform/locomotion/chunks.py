"""The grids that plans are laid on, and planning one chunk at a time."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats, Ints

BEAT = 24  # ticks, the fixed step of time
TICK = 1 / BEAT
NODE = 0.05  # the fixed step along a line, in hip heights
CHUNK = 96.0  # beats of a path's own time between two anchors


def in_chunks(plan: Callable[[slice], Floats], seams: Ints, margin: int) -> Floats:
    """Join the rows between each pair of seams, planned from a window `margin` rows wider."""
    total = int(seams[-1])
    windows = (slice(start, stop) for start, stop in pairwise(seams.tolist()))
    chunks = [with_margin(plan, total, margin, window) for window in windows]
    return np.concatenate(chunks, out=np.empty((total, *chunks[0].shape[1:])))


def with_margin(plan: Callable[[slice], Floats], total: int, margin: int, rows: slice) -> Floats:
    """Some of `total` rows, planned from a window `margin` rows wider."""
    low = max(0, rows.start - margin)
    return plan(slice(low, min(total, rows.stop + margin)))[rows.start - low : rows.stop - low]


def split_long(seams: Ints, longest: int) -> Ints:
    """Add seams, evenly, wherever two are more than `longest` rows apart."""
    if np.diff(seams).max() <= longest:
        return seams
    pieces = [
        np.linspace(start, stop, -((start - stop) // longest), endpoint=False).astype(np.intp)
        for start, stop in pairwise(seams.tolist())
    ]
    return np.concatenate([*pieces, seams[-1:]])


def beats(window: slice) -> Floats:
    """The time of each tick in a window."""
    return np.arange(window.start, window.stop) * TICK
