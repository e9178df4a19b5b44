"""Path smoothing: filter a wand's curve into the line that the middle of the trunk follows.

Nodes are evenly spaced in effort rather than distance: turning counts as distance at the radius of
the paws. So a reversal is a row of nodes in one place, and turning on the spot needs no special
case further on.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from purrform.body.bulk import Bulk
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import (
    evenly,
    headings_along,
    lengths,
    lookup,
    sines_and_cosines,
    spaced,
)
from purrform.geometry.filters import ease, smooth, smooth_pinned, spread
from purrform.geometry.vec_quat import clipped, interpolated
from purrform.locomotion.chunks import NODE, in_chunks, split_long
from purrform.locomotion.trajectory.avoidance import berths, go_round, has_walls, keep_clear
from purrform.locomotion.trajectory.body_fit import fit_between_walls
from purrform.locomotion.trajectory.clearance import ceilings_and_ducking
from purrform.locomotion.trajectory.storeys import settle
from purrform.locomotion.trajectory.way import Way
from purrform.runtime.jit import lanes, strided
from purrform.stage.terrain import Terrain

_LOOK = 32.0  # time units of the curve that are seen on either side of a chunk
_SURGE_BLUR = 1.2  # time units of blur on the wand's progress, which pulses with each footstep
_SAMPLES = 4  # of that progress, each time unit
_PASSES, _FIRST_AVOIDING = 5, 2  # passes of the fine blur, and the first that avoids obstacles
_LONGEST_CHUNK = 20_000  # nodes
# The rest are hip heights. A blur is a standard deviation.
TURN_RADIUS = 0.6  # the distance that one radian of turning counts for
_FINE_BLUR, _COARSE_BLUR = 0.22, 1.7  # for corners and jitter, and for a walker's sway
_SWAY = (0.16, 0.32)  # a sway up to the first is removed in full, and one past the second is kept
_SWAY_SPAN, _SWAY_BLUR = 1.5, 0.6  # times the coarse blur, over which that is judged and blended
_NOWHERE = 0.3  # a curve shorter than this is a wand held still
_NEARBY = 12.0  # no ground further than this from a curve bears on its line
_GAUGE = 1.5  # the wand's speed is measured over this much on either side
_JOIN, _JOIN_PER_GAP = 3, 4  # a gap at a seam closes over the first, plus the second times the gap
_PIVOT, _PIVOT_BLUR = 0.3, 1.2  # a turn sharper than the blur pivots so far behind the middle
_HEADING_BLUR, _POINT_BLUR, _POLISH_MARGIN = 0.25, 0.2, 8
_LEAD_OUT = (
    1.5  # of idle nodes after a halt, so that no part of the standing body has begun to turn
)
TURN_TIME = 1e-3  # of the wand's, in which those nodes and the turn after them are passed
_WEIGHTS = np.array([[1.0], [1.0], [TURN_RADIUS]])


@dataclass(frozen=True, eq=False)
class Line:
    points: Floats  # (nodes, 2), x and z
    headings: Floats  # (nodes,), unwrapped
    times: Floats  # (nodes,), when the wand passed, with its surges smoothed out
    idle: Bools  # (nodes,), those added in one place: for a jump on the spot, or after a halt
    seams: Ints  # the node that starts each chunk, then the node count
    levels: Floats  # (nodes,), the height of the ground that is walked on
    ceilings: Floats  # (nodes,), the height of whatever is over that, or infinity
    ducking: Floats  # (nodes,), from 0 if the animal is upright to 1 if it is as low as it gets

    @property
    def length(self) -> float:
        return (len(self.times) - 1) * NODE

    def at(self, *distances: float) -> Floats:
        return lookup(self.points, np.array(distances) / NODE)

    def level_at(self, *distances: float) -> Floats:
        """The level of the node nearest to each distance."""
        return self.levels.take([round(distance / NODE) for distance in distances], mode="clip")

    def reached(self, time: float) -> float:
        """How far along the wand was at one of its times."""
        return min(int(self.times.searchsorted(time)) * NODE, self.length)

    def wand_speed(self, distance: float) -> float:
        near, far = (clipped(distance + way, 0.0, self.length) for way in (-_GAUGE, _GAUGE))
        before, after = (interpolated(self.times, end / NODE) for end in (near, far))
        return (far - near) / max(after - before, 1e-6)

    def turn(self, near: float, far: float) -> float:
        """The range of headings between two distances."""
        first = min(max(0, int(near / NODE)), len(self.times) - 1)
        own = self.headings[first : max(first, int(far / NODE)) + 1]
        return float(own.max() - own.min())

    def headroom(self, near: float, far: float) -> float:
        """The least height of a ceiling over the ground, between two distances."""
        first = min(max(0, int(near / NODE)), len(self.times) - 1)
        own = slice(first, max(first, int(far / NODE)) + 1)
        return float((self.ceilings[own] - self.levels[own]).min())

    def efforts(self) -> Floats:
        """Rows of distance, turn and their combination, from each node to the next."""
        found = np.empty((3, len(self.times) - 1))
        _measure(self.points, self.headings, self.idle, found)
        return found


@strided("found")
def _measure(points: Floats, headings: Floats, idle: Bools, found: Floats) -> None:
    for cell in lanes(len(headings) - 1):
        x, z = points[cell + 1, 0] - points[cell, 0], points[cell + 1, 1] - points[cell, 1]
        distance, turn = np.sqrt(x * x + z * z), np.abs(headings[cell + 1] - headings[cell])
        found[0, cell], found[1, cell] = distance, turn
        arc, least = TURN_RADIUS * turn, np.maximum(NODE * idle[cell + 1], 1e-6)
        found[2, cell] = np.maximum(np.sqrt(distance * distance + arc * arc), least)


def trace(
    way: Way,
    phase_resets: Floats,
    terrain: Terrain,
    bulk: Bulk,
    halt: Floats | None = None,
    *,
    backwards: bool = False,
) -> tuple[Line, Floats]:
    """Trace a way in chunks between its phase resets, each from the last one's final node.

    With the x, z, heading and level of a `halt`, the line starts there and turns on the spot.
    Also gives when the wand passed each node, unsmoothed: unlike `Line.times`, that holds at any
    speed.
    """
    times, points, begun = way.times, np.asfortranarray(way.points), float(way.times[0])
    chunks: list[Floats] = []  # rows of x, z, heading, the wand's time smoothed and not, and level
    if halt is not None:
        waiting = np.linspace(begun - TURN_TIME, begun - TURN_TIME / 2, round(_LEAD_OUT / NODE))
        chunks.append(np.insert(np.tile(halt, (len(waiting), 1)), [3, 3], waiting[:, None], 1))
    for start, end in pairwise(phase_resets.tolist()):
        first, stop = times.searchsorted([start - _LOOK + 1e-6, end + _LOOK - 1e-6]).tolist()
        seen = slice(max(first - 1, 0), stop + 1)
        last = chunks[-1][-1] - (0, 0, 0, start, start, 0) if chunks else None
        near = terrain.around(points[seen], _NEARBY)
        levels = None if way.levels is None else way.levels[seen]
        own = Way(times[seen] - start, points[seen], levels)
        if len(nodes := _chunk(near, bulk, own, end - start, last, math.pi * backwards)):
            nodes[:, 3:5] += start
            chunks.append(nodes)
    if not chunks:
        still, ends = np.repeat(go_round(terrain, points[:1]), 2, axis=0), times[[0, -1]]
        levels = np.zeros(2) if way.levels is None else way.levels[[0, 0]]
        shape, storey = _grounded(terrain, bulk, np.c_[still, [0, 0]], levels, False, backwards)
        seams = np.array([0, 2])
        return Line(shape[:, :2], shape[:, 2], ends, np.zeros(2, bool), seams, *storey), ends
    nodes, seams = np.concatenate(chunks), np.cumsum([0, *map(len, chunks)])
    if halt is None:
        nodes[0, 3:5] = begun
    elif len(chunks) > 1:
        seams = np.delete(seams, 1)
    nodes[-1, 3:5] = times[-1]
    when, unsmoothed = nodes[:, 3].copy(), np.maximum.accumulate(nodes[:, 4])
    seams = split_long(seams, _LONGEST_CHUNK)
    shape = in_chunks(lambda window: _polish(nodes[window]), seams, round(_POLISH_MARGIN / NODE))
    shape, storey = _grounded(terrain, bulk, shape, nodes[:, 5], halt is not None, backwards)
    return Line(shape[:, :2], shape[:, 2], when, when < begun, seams, *storey), unsmoothed


def _grounded(
    terrain: Terrain, bulk: Bulk, shape: Floats, levels: Floats, halted: bool, backwards: bool
) -> tuple[Floats, tuple[Floats, Floats, Floats]]:
    """Rows of x, z and heading, clear of walls; and a line's levels, ceilings and ducking."""
    if terrain.is_flat:
        return shape, (np.zeros(len(shape)), np.full(len(shape), np.inf), np.zeros(len(shape)))
    way = -1 if backwards else 1
    shape = fit_between_walls(terrain, bulk, shape, levels, halted=halted, way=way)
    levels = settle(terrain, bulk, shape[:, :2], levels)
    return shape, (levels, *ceilings_and_ducking(terrain, bulk, shape[:, :2], levels))


def joined(lines: Sequence[Line]) -> Line:
    """Lines end to end, each in chunks of its own."""
    if len(lines) == 1:
        return lines[0]
    starts = np.cumsum([0, *(len(line.times) for line in lines)])
    return Line(
        np.concatenate([line.points for line in lines]),
        np.concatenate([line.headings for line in lines]),
        np.concatenate([line.times for line in lines]),
        np.concatenate([line.idle for line in lines]),
        np.concatenate(
            [*(a.seams[:-1] + n for a, n in zip(lines, starts, strict=False)), starts[-1:]]
        ),
        np.concatenate([line.levels for line in lines]),
        np.concatenate([line.ceilings for line in lines]),
        np.concatenate([line.ducking for line in lines]),
    )


def straight_on(line: Line, way: int, length: float, speed: float, backwards: bool) -> Line:
    """The nodes that carry a line straight on past its end, or with a `way` of -1 lead into it."""
    end = min(-way, 0)
    along = way * NODE * np.arange(1, round(length / NODE) + 1)[::way]
    heading, count = line.headings[end], len(along)
    return Line(
        line.points[end]
        + np.outer(-along if backwards else along, [math.sin(heading), math.cos(heading)]),
        np.full(count, heading),
        line.times[end] + along / speed,
        np.zeros(count, bool),
        np.array([0, count]),
        np.full(count, line.levels[end]),
        np.full(count, line.ceilings[end]),
        np.full(count, line.ducking[end]),
    )


def _chunk(
    terrain: Terrain, bulk: Bulk, way: Way, end: float, last: Floats | None, turned: float
) -> Floats:
    """The nodes that follow the `last`, from the wand's time 0 to `end`; none if it stays put.

    Their headings are `turned` by some radians from the way that the curve goes.
    """
    times = way.times
    low, high = max(times[0], -_LOOK), min(times[-1], end + _LOOK)
    when = times.clip(low, high)
    clock = evenly(low, high, math.ceil(_SAMPLES * (high - low) - 1e-6) + 2)
    seen = Way(when, spaced(way.points, times, when), way.levels)
    curve, arc, surging, levels = _filter(terrain, bulk, seen, clock)
    progress = smooth_pinned(surging, min(_SURGE_BLUR / (clock[1] - clock[0]), len(clock)))
    near, far = np.interp([0.0, end], clock, progress)
    if arc[-1] < _NOWHERE or far - near < NODE:
        return np.empty((0, 6))

    headings = headings_along(curve) + turned
    inner = slice(arc.searchsorted(near, "right"), arc.searchsorted(far))
    along = np.concatenate([[near], arc[inner], [far]])
    rows = np.zeros((len(along) + 1, 6), order="F")  # its first row is for the `last`
    nodes = rows[1:]
    nodes[:, :3] = spaced(np.array([*curve.T, headings]).T, arc, along)
    nodes[:, 3] = np.interp(along, progress, clock).clip(0.0, end)
    nodes[0, 3], nodes[-1, 3], nodes[:, 4] = 0.0, end, np.interp(along, surging, clock)
    if levels is not None:
        nodes[:, 5] = np.interp(along, arc, levels)
    if last is not None:
        # Two windows filter their common part almost alike, and the difference fades out.
        gap = last[:2] - nodes[0, :2]
        closed = near + _JOIN + _JOIN_PER_GAP * math.hypot(*gap)
        joining = slice(along.searchsorted(closed))
        nodes[joining, :2] += gap * ease(along[joining], closed, near)[:, None]
        nodes[:, 2] += math.tau * round((last[2] - nodes[0, 2]) / math.tau)
        rows[0], nodes = last, rows
    effort = _arc_length((nodes.T[:3] * _WEIGHTS).T)
    even = spaced(nodes, effort, _grid(effort[-1]))
    even[-1] = nodes[-1]
    return even if last is None else even[1:]


def _arc_length(points: Floats) -> Floats:
    """As `curves.arc_length`, compiled: NumPy's passes over it take a twentieth of an edit."""
    along = np.zeros(len(points))
    _add_up(points, along)
    return along


@strided("along")
def _add_up(points: Floats, along: Floats) -> None:
    steps = along[1:]
    for axis in range(points.shape[1]):
        for row in lanes(len(steps)):
            step = points[row + 1, axis] - points[row, axis]
            steps[row] += step * step
    total = 0.0
    for row in range(len(steps)):
        total += math.sqrt(steps[row])
        steps[row] = total


def _grid(length: float) -> Floats:
    return evenly(0.0, length, max(1, round(length / NODE)) + 1)


def _filter(
    terrain: Terrain, bulk: Bulk, way: Way, clock: Floats
) -> tuple[Floats, Floats, Floats, Floats | None]:
    """A way smoothed by distance, its arc lengths, the wand's at each time of `clock`, and levels.

    Blurring by time would cut a fast pen's corners by metres. Spacing the points afresh for each
    pass lets the scribble of a resting hand collapse to nothing.
    """
    curve, levels, arc = way.points, way.levels, _arc_length(way.points)
    berth: Floats = np.zeros(len(arc))
    progress: Floats = np.interp(clock, way.times, arc)
    is_walled = False
    for index in range(_PASSES):
        grid = _grid(arc[-1])
        curve = spaced(curve, arc, grid)
        if index == _FIRST_AVOIDING:
            curve = _unsway(curve)
        if levels is not None:
            levels, berth = spaced(np.array([levels, berth]).T, arc, grid).T
            if index == _FIRST_AVOIDING:
                berth = berths(terrain, bulk, curve, levels)
            is_walled = is_walled if index else has_walls(terrain, bulk, curve, levels)
            if is_walled or berth.any():
                curve = keep_clear(terrain, bulk, curve, levels, berth)
        if index >= _FIRST_AVOIDING:
            curve = go_round(terrain, curve)
        curve = smooth_pinned(curve, _FINE_BLUR / NODE)
        arc = _arc_length(curve)
        progress = lookup(arc, progress / max(grid[1], 1e-300))
    return curve, arc, progress, levels


def _unsway(curve: Floats) -> Floats:
    """Remove the side-to-side sway of a person who walks with the wand."""
    # So wide a blur loses nothing on far fewer points, and costs much less there.
    few = evenly(0, len(curve) - 1, len(curve) // 5 + 2)
    sparse, sigma = lookup(curve, few), _COARSE_BLUR / NODE / max(few[1], 1.0)
    coarse = smooth_pinned(sparse, sigma)
    coarse = 2 * coarse - smooth_pinned(coarse, sigma)  # so that circles do not shrink
    strays = spread(lengths(coarse - sparse), _SWAY_SPAN * sigma)
    share = smooth(ease(strays, _SWAY[1], _SWAY[0]), _SWAY_BLUR * sigma)
    found = spaced(np.array([*coarse.T, share]).T, few, np.arange(float(len(curve))))
    return curve + found[:, 2:] * (found[:, :2] - curve)


def _polish(nodes: Floats) -> Floats:
    """Round the way into and out of each turn on the spot, and pivot it on the hind legs."""
    headings = smooth(nodes[:, 2], _HEADING_BLUR / NODE)
    facing = sines_and_cosines(headings).T
    swing = _PIVOT * (facing - smooth_pinned(facing, _PIVOT_BLUR / NODE))
    return np.array([*(smooth_pinned(nodes[:, :2], _POINT_BLUR / NODE) + swing).T, headings]).T
