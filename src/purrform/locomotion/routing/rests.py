"""Find where the animal stands of its own accord, because the wand barely moves."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.filters import envelope, runs
from purrform.locomotion.chunks import NODE
from purrform.locomotion.routing.ballistics import Leap
from purrform.locomotion.routing.line import Line
from purrform.locomotion.routing.stops import SHUFFLE

_STILL, _DAWDLE = 0.04, 0.075  # a crawl that dips under the first speed lasts until the second
_AMBLE = 0.16  # speed of the few steps that a crawl is gathered into
_DRIFT = 1.6  # how far a crawling wand may get before the animal catches up
PAUSE = 2.0  # beats: the shortest stand
FIRST_STAND, LAST_STAND = 3.0, 7.0  # beats


def find_rests(
    line: Line, leaps: Sequence[Leap], effort: Floats, edges: Sequence[int]
) -> tuple[Floats, Floats]:
    """Beats spent from each node to the next, and resting at each; NaN where it does not stand.

    `edges` are the nodes between chunks.
    """
    spent, rests = np.diff(line.times), np.full(len(line.times), np.nan)
    slow = spent * _DAWDLE > effort
    for first, last in pairwise(edges):
        if len(found := slow[first:last].nonzero()[0]):
            low, high = max(first + found[0] - 5, first), min(first + found[-1] + 6, last)
            for start, stop in (low + runs(envelope(1.0 * slow[low:high], 2) > 0.9)).tolist():
                _gather_crawl(leaps, np.arange(start, stop), effort, spent, rests)
    for leap in leaps:
        _wait_out(leap, leaps, spent, rests)
    rests[0] = _rest_at(rests, 0) + FIRST_STAND
    rests[-1] = _rest_at(rests, -1) + LAST_STAND
    return spent, rests


def _rest_at(rests: Floats, node: int) -> float:
    return 0.0 if math.isnan(rests[node]) else float(rests[node])


def _gather_crawl(
    leaps: Sequence[Leap], crawl: Ints, effort: Floats, spent: Floats, rests: Floats
) -> None:
    """Turn time `spent` in some cells into `rests` at nodes.

    An animal does not glide at a few centimetres a second: it stands, then takes some steps.
    """
    pieces = math.ceil(len(crawl) * NODE / _DRIFT)
    for cells in np.array_split(crawl, pieces) if pieces > 1 else [crawl]:
        if np.maximum(spent[cells] - effort[cells] / _STILL, 0).sum() < 0.5:
            continue
        spare = np.maximum(spent[cells] - effort[cells] / _AMBLE, 0)
        spent[cells] -= spare
        node = _standing_place(int(cells[spare.argmax()]), leaps, rests)
        rests[node] = max(_rest_at(rests, node) + spare.sum(), PAUSE)


def _wait_out(leap: Leap, leaps: Sequence[Leap], spent: Floats, rests: Floats) -> None:
    """A jump cannot be slow. Over a slow wand, the animal sizes it up for the time it will gain."""
    near, far = leap.zone
    own = spent[max(0, int(near / NODE)) : int(far / NODE)]
    spare = np.maximum(own - NODE / leap.speed, 0)
    if spare.sum() > 1.5 * PAUSE:
        own -= spare
        node = _standing_place(int(near / NODE), leaps, rests)
        rests[node] = _rest_at(rests, node) + spare.sum()


def _standing_place(node: int, leaps: Sequence[Leap], rests: Floats) -> int:
    """The node to stand at: never in a jump, nor a shuffle away from another stand."""
    for leap in reversed(leaps):
        near, far = leap.zone
        if near - 0.3 < node * NODE < far + 0.8:
            node = max(0, int((near - 0.3) / NODE))
    if node >= len(rests) - SHUFFLE:
        return len(rests) - 1
    if node <= SHUFFLE:
        return 0
    taken = np.flatnonzero(~np.isnan(rests[node - SHUFFLE : node + SHUFFLE]))
    return node - SHUFFLE + int(taken[0]) if len(taken) else node
