"""Filter a wand's curve into the line that the middle of the trunk follows.

Nodes are evenly spaced in effort rather than distance: turning counts as travel at the radius of
the paws. So a reversal is a row of nodes in one place, and turning on the spot needs no special
case further on.
"""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import ahead, arc_length, lengths, lookup, resample
from purrform.geometry.filters import ease, smooth, smooth_pinned, spread
from purrform.geometry.remembering import Memo, digest
from purrform.locomotion.chunks import NODE, in_chunks, split_long
from purrform.locomotion.routing.edges import berths, push_from_edges
from purrform.locomotion.routing.ground import Ground
from purrform.locomotion.routing.obstacles import Obstacles, go_round

TURN_RADIUS = 0.6  # travel that one radian of turning counts for
_LOOK = 32.0  # beats of the curve seen on either side of a chunk
_FINE = 0.22  # blur of each pass that rounds corners and shrinks jitter away
_PASSES = 5
_COARSE = 1.7  # blur that irons out a walker's sway...
_SWAY = (0.16, 0.32)  # ...fully where it strays by the first of these, and not past the second
_SURGE = 1.2  # beats of blur on the wand's progress, which pulses with each footstep
_NOWHERE = 0.3  # a curve shorter than this is a wand held still
_PIVOT = 0.3  # how far behind the middle of the trunk a tight turn pivots
# Bytes. Most edits leave most of the curve as it was.
_FILTERED: Memo[tuple[Floats, Floats]] = Memo(
    8 << 20, lambda kept: kept[0].nbytes + kept[1].nbytes + 1000
)


@dataclass(frozen=True, eq=False)
class Line:
    points: Floats  # (nodes, 2), x and z
    headings: Floats  # (nodes,), unwrapped
    times: Floats  # (nodes,), when the wand passed
    idle: Bools  # (nodes,), those added in one place, to give a jump on the spot its time
    seams: Ints  # the node that starts each chunk, then the node count

    @property
    def length(self) -> float:
        return (len(self.times) - 1) * NODE

    def at(self, *distances: float) -> Floats:
        return lookup(self.points, np.array(distances) / NODE)

    def reached(self, time: float) -> float:
        """How far along the wand was at one of its times."""
        return min(int(np.searchsorted(self.times, time)) * NODE, self.length)

    def wand_speed(self, distance: float) -> float:
        ends = np.clip([distance - 1.5, distance + 1.5], 0, self.length)
        before, after = lookup(self.times, ends / NODE)
        return float((ends[1] - ends[0]) / max(after - before, 1e-6))

    def turn(self, near: float, far: float) -> float:
        """The range of headings between two distances."""
        first = min(max(0, int(near / NODE)), len(self.times) - 1)
        return float(np.ptp(self.headings[first : max(first, int(far / NODE)) + 1]))

    def efforts(self, nodes: slice) -> tuple[Floats, Floats, Floats]:
        """Distance, turn and their combination, from each of some nodes to the next."""
        distance = lengths(np.diff(self.points[nodes], axis=0))
        turn = np.abs(np.diff(self.headings[nodes]))
        least = np.where(self.idle[nodes][1:], NODE, 1e-6)
        return distance, turn, np.maximum(np.hypot(distance, TURN_RADIUS * turn), least)


def trace(
    times: Floats, points: Floats, anchors: Floats, ground: Ground, obstacles: Obstacles = ()
) -> Line:
    """Trace a curve one chunk at a time, each carrying on from the last one's final node."""
    chunks: list[Floats] = []
    for start, end in pairwise(anchors.tolist()):
        last = chunks[-1][-1] if chunks else None
        nodes = _chunk(times, points, ground, obstacles, start, end, last)
        if len(nodes):
            chunks.append(nodes)
    if not chunks:
        still = np.repeat(go_round(obstacles, points[:1]), 2, axis=0)
        return Line(still, np.zeros(2), times[[0, -1]], np.zeros(2, bool), np.array([0, 2]))
    nodes = np.concatenate(chunks)
    nodes[[0, -1], 3] = times[[0, -1]]
    seams = split_long(np.cumsum([0, *map(len, chunks)]), 20_000)
    shape = in_chunks(lambda window: _polish(nodes[window]), seams, round(8 / NODE))
    return Line(shape[:, :2], shape[:, 2], nodes[:, 3], np.zeros(len(nodes), bool), seams)


def _chunk(
    times: Floats,
    points: Floats,
    ground: Ground,
    obstacles: Obstacles,
    start: float,
    end: float,
    last: Floats | None,
) -> Floats:
    """Nodes (x, z, heading, time) for one span of the wand's time; none if it goes nowhere."""
    low, high = max(times[0], start - _LOOK), min(times[-1], end + _LOOK)
    first, stop = np.searchsorted(times, [low, high])
    seen = slice(max(first - 1, 0), stop + 1)
    when = np.concatenate([[low], times[first:stop], [high]])
    clock = np.linspace(low, high, math.ceil(4 * (high - low)) + 2)
    curve: Floats = resample(when, times[seen], points[seen])
    progress: Floats = np.interp(clock, when, arc_length(curve))
    key = digest(curve, progress, np.array(obstacles)), ground
    curve, progress = _FILTERED.get(key, partial(_filter, curve, progress, ground, obstacles))
    arc = arc_length(curve)
    progress = smooth_pinned(progress, min(_SURGE / (clock[1] - clock[0]), len(clock)))
    near, far = np.interp([start, end], clock, progress)
    if arc[-1] < _NOWHERE or far - near < NODE:
        return np.empty((0, 4))

    step = np.gradient(curve, axis=0)
    headings = np.unwrap(np.arctan2(step[:, 0], step[:, 1]))
    along = np.concatenate([[near], arc[(arc > near) & (arc < far)], [far]])
    nodes = resample(along, arc, np.column_stack([curve, headings]))
    passed = np.clip(np.interp(along, progress, clock), start, end)
    nodes = np.column_stack([nodes, passed])
    nodes[[0, -1], 3] = start, end
    if last is not None:
        # Two windows filter their common ground almost alike; what is left over fades out.
        gap = last[:2] - nodes[0, :2]
        nodes[:, :2] += gap * ease(along, near + 3 + 4 * math.hypot(*gap), near)[:, None]
        nodes[:, 2] += math.tau * round((last[2] - nodes[0, 2]) / math.tau)
        nodes = np.vstack([last, nodes])
    effort = arc_length(nodes[:, :3] * [1, 1, TURN_RADIUS])
    even = resample(_grid(effort[-1]), effort, nodes)
    even[-1] = nodes[-1]
    return even if last is None else even[1:]


def _grid(length: float) -> Floats:
    return np.linspace(0.0, length, max(1, round(length / NODE)) + 1)


def _filter(
    curve: Floats, progress: Floats, ground: Ground, obstacles: Obstacles
) -> tuple[Floats, Floats]:
    """Smooth a curve by distance, carrying some distances along it over to the result.

    Blurring by time would cut a fast pen's corners by metres. Spacing the points afresh for each
    pass lets the scribble of a resting hand collapse to nothing.
    """
    arc = arc_length(curve)
    berth: Floats = np.zeros(len(curve))
    for index in range(_PASSES):
        grid = _grid(arc[-1])
        curve, berth = resample(grid, arc, curve), np.interp(grid, arc, berth)
        if index == 2:
            curve = _unsway(curve)
            berth = berths(ground, curve)
        if index >= 2:
            curve = go_round(obstacles, curve + push_from_edges(ground, curve, berth))
        curve = smooth_pinned(curve, _FINE / NODE)
        arc = arc_length(curve)
        progress = np.interp(progress, grid, arc)
    return curve, progress


def _unsway(curve: Floats) -> Floats:
    # So wide a blur loses nothing on far fewer points, and costs much less there.
    nodes = np.arange(len(curve), dtype=float)
    few = np.linspace(0, nodes[-1], len(curve) // 5 + 2)
    sigma = _COARSE / NODE / max(few[1], 1.0)
    coarse = smooth_pinned(lookup(curve, few), sigma)
    coarse = 2 * coarse - smooth_pinned(coarse, sigma)  # so that circles do not shrink
    strays = spread(lengths(coarse - lookup(curve, few)), 1.5 * sigma)
    share = smooth(ease(strays, _SWAY[1], _SWAY[0]), 0.6 * sigma)
    blended = resample(nodes, few, np.column_stack([coarse, share]))
    return curve + blended[:, 2:] * (blended[:, :2] - curve)


def _polish(nodes: Floats) -> Floats:
    """Round the way into and out of each turn on the spot, and pivot it on the hind legs."""
    headings = smooth(nodes[:, 2], 0.25 / NODE)
    facing = ahead(headings)
    swing = _PIVOT * (facing - smooth_pinned(facing, 1.2 / NODE))
    return np.column_stack([smooth_pinned(nodes[:, :2], 0.2 / NODE) + swing, headings])
