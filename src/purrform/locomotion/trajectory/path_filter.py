"""Filter a wand's curve into the line that the middle of the trunk follows.

Nodes are evenly spaced in effort rather than distance: turning counts as travel at the radius of
the paws. So a reversal is a row of nodes in one place, and turning on the spot needs no special
case further on.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import ahead, arc_length, evenly, lengths, lookup, rates, spaced
from purrform.geometry.filters import ease, smooth, smooth_pinned, spread
from purrform.geometry.vec_quat import clipped, interpolated
from purrform.locomotion.chunks import NODE, in_chunks, split_long
from purrform.locomotion.trajectory.avoidance import berths, go_round, push_from_edges
from purrform.runtime.jit import strided
from purrform.stage.terrain import Terrain

TURN_RADIUS = 0.6  # travel that one radian of turning counts for
_WEIGHTS = np.array([[1.0], [1.0], [TURN_RADIUS]])
_LOOK = 32.0  # beats of the curve seen on either side of a chunk
_FINE = 0.22  # blur of each pass that rounds corners and shrinks jitter away
_PASSES = 5
_COARSE = 1.7  # blur that irons out a walker's sway...
_SWAY = (0.16, 0.32)  # ...fully where it strays by the first of these, and not past the second
_SURGE = 1.2  # beats of blur on the wand's progress, which pulses with each footstep
_NOWHERE = 0.3  # a curve shorter than this is a wand held still
_STRAY = 12.0  # no ground further than this from a curve bears on its line
_PIVOT = 0.3  # how far behind the middle of the trunk a tight turn pivots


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
        return min(int(self.times.searchsorted(time)) * NODE, self.length)

    def wand_speed(self, distance: float) -> float:
        near, far = (clipped(distance + way, 0.0, self.length) for way in (-1.5, 1.5))
        before, after = (interpolated(self.times, end / NODE) for end in (near, far))
        return (far - near) / max(after - before, 1e-6)

    def turn(self, near: float, far: float) -> float:
        """The range of headings between two distances."""
        first = min(max(0, int(near / NODE)), len(self.times) - 1)
        own = self.headings[first : max(first, int(far / NODE)) + 1]
        return float(own.max() - own.min())

    def efforts(self) -> Floats:
        """Rows of distance, turn and their combination, from each node to the next."""
        found = np.empty((3, len(self.times) - 1))
        _measure(self.points, self.headings, self.idle, found)
        return found

    def part(self, first: int, stop: int) -> "Line":
        """Some nodes as a line of their own, whose distances and times start at 0."""
        own, times = slice(first, stop), self.times[first:stop] - self.times[first]
        seams = np.array([0, len(times)])
        return Line(self.points[own], self.headings[own], times, self.idle[own], seams)


@strided("found")
def _measure(points: Floats, headings: Floats, idle: Bools, found: Floats) -> None:
    for cell in range(len(headings) - 1):
        x, z = points[cell + 1, 0] - points[cell, 0], points[cell + 1, 1] - points[cell, 1]
        distance, turn = math.hypot(x, z), abs(headings[cell + 1] - headings[cell])
        found[0, cell], found[1, cell] = distance, turn
        found[2, cell] = max(
            math.hypot(distance, TURN_RADIUS * turn), NODE if idle[cell + 1] else 1e-6
        )


def trace(times: Floats, points: Floats, anchors: Floats, terrain: Terrain) -> Line:
    """Trace a curve one chunk at a time, each carrying on from the last one's final node."""
    chunks: list[Floats] = []  # of x, z and heading
    passed: list[Floats] = []
    for start, end in pairwise(anchors.tolist()):
        first, stop = times.searchsorted([start - _LOOK + 1e-6, end + _LOOK - 1e-6]).tolist()
        seen = slice(max(first - 1, 0), stop + 1)
        last = np.array([*chunks[-1][-1], passed[-1][-1] - start] if chunks else [])
        given = times[seen] - start, points[seen], end - start, last
        nodes, when = _chunk(terrain.around(points[seen], _STRAY), *given)
        if len(nodes):
            chunks.append(nodes)
            passed.append(start + when)
    if not chunks:
        still = np.repeat(go_round(terrain, points[:1]), 2, axis=0)
        return Line(still, np.zeros(2), times[[0, -1]], np.zeros(2, bool), np.array([0, 2]))
    shapes, when = np.concatenate(chunks), np.concatenate(passed)
    when[[0, -1]] = times[[0, -1]]
    seams = split_long(np.cumsum([0, *map(len, chunks)]), 20_000)
    shape = in_chunks(lambda window: _polish(shapes[window]), seams, round(8 / NODE))
    return Line(shape[:, :2], shape[:, 2], when, np.zeros(len(when), bool), seams)


def _chunk(
    terrain: Terrain, times: Floats, points: Floats, end: float, last: Floats
) -> tuple[Floats, Floats]:
    """Nodes (x, z, heading) and their times, from the wand's 0 to `end`; none if it goes nowhere.

    They carry on from the `last` node and its time, unless that is empty.
    """
    low, high = max(times[0], -_LOOK), min(times[-1], end + _LOOK)
    when = times.clip(low, high)
    clock = evenly(low, high, math.ceil(4 * (high - low) - 1e-6) + 2)
    curve = spaced(points, times, when)
    progress: Floats = np.interp(clock, when, arc_length(curve))
    curve, progress = _filter(curve, progress, terrain)
    arc = arc_length(curve)
    progress = smooth_pinned(progress, min(_SURGE / (clock[1] - clock[0]), len(clock)))
    near, far = np.interp([0.0, end], clock, progress)
    if arc[-1] < _NOWHERE or far - near < NODE:
        return np.empty((0, 3)), np.empty(0)

    step = rates(curve)
    headings = np.arctan2(step[:, 0], step[:, 1])
    headings[1:] -= math.tau * np.rint((headings[1:] - headings[:-1]) / math.tau).cumsum()
    along = np.concatenate([[near], arc[(arc > near) & (arc < far)], [far]])
    nodes = spaced(np.array([*curve.T, headings]).T, arc, along)
    passed = np.clip(np.interp(along, progress, clock), 0.0, end)
    nodes = np.column_stack([nodes, passed])
    nodes[[0, -1], 3] = 0.0, end
    if len(last):
        # Two windows filter their common ground almost alike; what is left over fades out.
        gap = last[:2] - nodes[0, :2]
        nodes[:, :2] += gap * ease(along, near + 3 + 4 * math.hypot(*gap), near)[:, None]
        nodes[:, 2] += math.tau * round((last[2] - nodes[0, 2]) / math.tau)
        nodes = np.vstack([last, nodes])
    effort = arc_length((nodes.T[:3] * _WEIGHTS).T)
    even = spaced(nodes, effort, _grid(effort[-1]))
    even[-1] = nodes[-1]
    even = even[1:] if len(last) else even
    return even[:, :3].copy(), even[:, 3].copy()


def _grid(length: float) -> Floats:
    return evenly(0.0, length, max(1, round(length / NODE)) + 1)


def _filter(curve: Floats, progress: Floats, terrain: Terrain) -> tuple[Floats, Floats]:
    """Smooth a curve by distance, carrying some distances along it over to the result.

    Blurring by time would cut a fast pen's corners by metres. Spacing the points afresh for each
    pass lets the scribble of a resting hand collapse to nothing.
    """
    arc = arc_length(curve)
    berth: Floats = np.empty(0)
    for index in range(_PASSES):
        grid = _grid(arc[-1])
        curve = spaced(curve, arc, grid)
        if index == 2:
            curve = _unsway(curve)
            berth = berths(terrain, curve)
        elif index > 2:
            berth = np.interp(grid, arc, berth)
        if index >= 2:
            curve = go_round(terrain, curve + push_from_edges(terrain, curve, berth))
        curve = smooth_pinned(curve, _FINE / NODE)
        arc = arc_length(curve)
        progress = lookup(arc, progress / max(grid[1], 1e-300))
    return curve, progress


def _unsway(curve: Floats) -> Floats:
    # So wide a blur loses nothing on far fewer points, and costs much less there.
    nodes = np.arange(len(curve), dtype=float)
    few = evenly(0, nodes[-1], len(curve) // 5 + 2)
    sigma = _COARSE / NODE / max(few[1], 1.0)
    coarse = smooth_pinned(lookup(curve, few), sigma)
    coarse = 2 * coarse - smooth_pinned(coarse, sigma)  # so that circles do not shrink
    strays = spread(lengths(coarse - lookup(curve, few)), 1.5 * sigma)
    share = smooth(ease(strays, _SWAY[1], _SWAY[0]), 0.6 * sigma)
    blended = lookup(np.column_stack([coarse, share]), nodes / max(few[1], 1e-300))
    return curve + blended[:, 2:] * (blended[:, :2] - curve)


def _polish(nodes: Floats) -> Floats:
    """Round the way into and out of each turn on the spot, and pivot it on the hind legs."""
    headings = smooth(nodes[:, 2], 0.25 / NODE)
    facing = ahead(headings)
    swing = _PIVOT * (facing - smooth_pinned(facing, 1.2 / NODE))
    return np.column_stack([smooth_pinned(nodes[:, :2], 0.2 / NODE) + swing, headings])
