"""The grids that plans are laid on, and planning one chunk at a time."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.locomotion.changes import Earlier

BEAT = 24  # ticks, the fixed step of time
TICK = 1 / BEAT
NODE = 0.05  # the fixed step along a line, in hip heights
CHUNK = 96.0  # beats of a path's own time between two anchors


def in_chunks(
    plan: Callable[[slice], Floats],
    seams: Ints,
    margin: int,
    earlier: Earlier[Floats] | None = None,
) -> Floats:
    """Join the rows between each pair of seams, planned from a window `margin` rows wider.

    Chunks that are out of a change's reach are copied from the `earlier` rows instead.
    """
    total = int(seams[-1])
    whole: Floats | None = None
    if earlier:
        change, old = earlier.change.widened(margin), earlier.value
        if change.start >= change.stop and len(old) == total:
            return old
        # Whole chunks are planned, as they would be afresh, so that they round the same way.
        first = max(int(seams.searchsorted(change.start, "right")) - 1, 0)
        seams = seams[first : max(int(seams.searchsorted(change.stop)), first) + 1]
        whole, start, stop = np.empty((total, *old.shape[1:])), seams[0], seams[-1]
        whole[:start], whole[stop:] = old[:start], old[len(old) - total + stop :]
    for start, stop in pairwise(seams.tolist()):
        rows = with_margin(plan, total, margin, slice(start, stop))
        if whole is None:
            whole = np.empty((total, *rows.shape[1:]))
        whole[start:stop] = rows
    assert whole is not None, "a plan has at least two seams"
    return whole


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
