"""Find where the animal stands of its own accord, because the wand barely moves."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.compiling import kernel, routine
from purrform.geometry.filters import envelope, runs
from purrform.locomotion.chunks import NODE
from purrform.locomotion.routing.ballistics import Leap
from purrform.locomotion.routing.line import Line

_STILL, _DAWDLE = 0.04, 0.075  # a crawl that dips under the first speed lasts until the second
_AMBLE = 0.16  # speed of the few steps that a crawl is gathered into
_DRIFT = 1.6  # how far a crawling wand may get before the animal catches up
SHUFFLE = round(0.45 / NODE)  # nodes: two stands any closer are one
PAUSE = 2.0  # beats: the shortest stand
FIRST_STAND, LAST_STAND = 3.0, 7.0  # beats


def find_rests(
    line: Line, leaps: Sequence[Leap], effort: Floats, edges: Sequence[int]
) -> tuple[Floats, Floats]:
    """Beats spent from each node to the next, and resting at each; NaN where it does not stand.

    `edges` are the nodes between chunks.
    """
    spent, rests = np.diff(line.times), np.full(len(line.times), np.nan)
    zones = np.array([(*leap.zone, leap.speed) for leap in leaps]).reshape(-1, 3)
    slow = spent * _DAWDLE > effort
    crawls = []
    for first, last in pairwise(edges):
        if len(found := slow[first:last].nonzero()[0]):
            low, high = max(first + found[0] - 5, first), min(first + found[-1] + 6, last)
            crawls += (low + runs(envelope(1.0 * slow[low:high], 2) > 0.9)).tolist()
    for start, stop in crawls:
        pieces = math.ceil((stop - start) * NODE / _DRIFT)
        size, longer = divmod(stop - start, pieces)
        for low, high in pairwise(start + n * size + min(n, longer) for n in range(pieces + 1)):
            _gather_crawl(zones, low, high, effort, spent, rests)
    _wait_out(zones, spent, rests)
    _add_rest(rests, 0, FIRST_STAND)
    _add_rest(rests, -1, LAST_STAND)
    return spent, rests


@routine
def _add_rest(rests: Floats, node: int, beats: float) -> None:
    rests[node] = beats if math.isnan(rests[node]) else rests[node] + beats


@kernel
def _gather_crawl(
    zones: Floats, start: int, stop: int, effort: Floats, spent: Floats, rests: Floats
) -> None:
    """Turn time `spent` in some cells into a rest at a node.

    An animal does not glide at a few centimetres a second: it stands, then takes some steps.
    """
    idle = total = most = 0.0
    for cell in range(start, stop):
        idle += max(spent[cell] - effort[cell] / _STILL, 0.0)
    if idle < 0.5:
        return
    slowest = start
    for cell in range(start, stop):
        spare = max(spent[cell] - effort[cell] / _AMBLE, 0.0)
        spent[cell], total = spent[cell] - spare, total + spare
        if spare > most:
            slowest, most = cell, spare
    node = _standing_place(slowest, zones, rests)
    _add_rest(rests, node, total)
    rests[node] = max(rests[node], PAUSE)


@kernel
def _wait_out(zones: Floats, spent: Floats, rests: Floats) -> None:
    """A jump cannot be slow. Over a slow wand, the animal sizes it up for the time it will gain."""
    for jump in range(len(zones)):
        near, quick = int(zones[jump, 0] / NODE), NODE / zones[jump, 2]
        own, spare = spent[max(0, near) : int(zones[jump, 1] / NODE)], 0.0
        for cell in range(len(own)):
            spare += max(own[cell] - quick, 0.0)
        if spare > 1.5 * PAUSE:
            for cell in range(len(own)):
                own[cell] = min(own[cell], quick)
            _add_rest(rests, _standing_place(near, zones, rests), spare)


@routine
def _standing_place(node: int, zones: Floats, rests: Floats) -> int:
    """The node to stand at: never in a jump, nor a shuffle away from another stand."""
    for jump in range(len(zones) - 1, -1, -1):
        if zones[jump, 0] - 0.3 < node * NODE < zones[jump, 1] + 0.8:
            node = max(0, int((zones[jump, 0] - 0.3) / NODE))
    if node >= len(rests) - SHUFFLE:
        return len(rests) - 1
    if node <= SHUFFLE:
        return 0
    for taken in range(node - SHUFFLE, node + SHUFFLE):
        if not math.isnan(rests[taken]):
            return taken
    return node
