"""A way round an obstacle, by Dijkstra's search on a grid of the storeys near it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from purrform.body.bulk import Bulk
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import arc_length, evenly, lengths, resample
from purrform.geometry.filters import ease, smooth_pinned
from purrform.locomotion.trajectory.clearance import push_from_walls, room, tops_of, widened
from purrform.locomotion.trajectory.jump_arc import highest_edge
from purrform.locomotion.trajectory.storeys import SAMPLE, storeys
from purrform.stage.terrain import Terrain

# Lengths, and costs, are hip heights.
_CELL = 0.2
_PINCH = 0.75 * _CELL  # the least room at a node: no thin wall then fits between two neighbours
_COMFORT = 0.8  # beyond its flank, that the animal likes between itself and a wall or a drop
_CRAMPED, _SQUEEZED = 2.0, 12.0  # added to each length's cost: by a wall, and touching one
_CLIMB, _LEAP = 1.5, 40.0  # the cost of each of height, and of an edge that is no easy step
_EASY_STEP = 0.85, 0.15, 0.2  # a share of the highest step, less a height; and the least it is
_CLIFF = 1.5  # the rise over run from which a slope is not walked
_STEEPEST = 0.5  # how far up and down storeys are sought, as a share of the reach
_SKIPPING = 3.0  # the cost of leaving out each length of the curve
_OFF_AIM = 60.0  # the cost of joining the curve on another storey than it was drawn on
_SAME_LEVEL = 0.5
_LEAD_OUT = 5.0  # of curve, over which a detour merges into it
_CORNER = 0.15  # by which a curve may be longer than its chord, where a detour replaces it
_MERGING = 0.6  # the share of that after which it is on the curve
_ROUNDING, _ROUNDINGS = 0.35, 10  # the blur of each pass that rounds a detour, and how many
_ROUNDED_BERTH = 0.55  # beyond the flank, that rounding keeps from a wall
_WAYS = np.array([(x, z) for x in (-1, 0, 1) for z in (-1, 0, 1) if x or z])


def hurdle(bulk: Bulk) -> float:
    """The height from which an edge is more than an easy step."""
    share, less, least = _EASY_STEP
    return min(max(share * bulk.jump.step - less, least), bulk.jump.step)


def straight_run(points: Floats, most: float) -> int:
    """How many samples from the first, within a length, come before a corner that was drawn."""
    own = points[: round(most / SAMPLE) + 1]
    is_straight = lengths(own - own[0]) >= arc_length(own) - _CORNER
    return int(is_straight.sum())


@dataclass(frozen=True, eq=False)
class _Grid:
    """Each storey of each cell is a node. Node 0 stands for all the places that there are not."""

    corner: Floats  # the middle of the first cell
    nodes: Ints  # (storeys, side, side)
    points: Floats  # (nodes, 2)
    levels: Floats
    rooms: Floats  # the distance to a wall or a drop; negative where the animal cannot be
    moves: sparse.csr_array  # the cost from node to node

    def at(self, points: Floats) -> Ints:
        """The nodes at plan points (n, 2), as (storeys, n). The outermost cells have none."""
        cells = np.rint((points - self.corner) / _CELL).clip(0, self.nodes.shape[1] - 1)
        return self.nodes[:, *cells.astype(int).T]

    def on(self, places: Floats) -> Ints:
        """The node at each row of x, z and level."""
        nodes = self.at(places[:, :2])
        off = np.abs(self.levels[nodes] - places[:, 2])
        best = off.argmin(axis=0), np.arange(len(places))
        return np.where(off[best] < _SAME_LEVEL, nodes[best], 0)


def detour(
    terrain: Terrain, bulk: Bulk, start: Floats, curve: Floats, reach: float, *, leaps: bool
) -> tuple[Floats, int] | None:
    """A way from the x, z and level of a `start` to a curve, and the sample at which it joins.

    The `curve` is what lies beyond the obstacle: rows of x, z and any level that it was drawn on.
    The way has rows like the start, `SAMPLE` apart. It strays about `reach` at most, and takes a
    high step or a jump only if it `leaps`.
    """
    grid = _grid(terrain, bulk, curve[0, :2], float(start[2]), reach, leaps)
    near = np.flatnonzero(lengths(grid.points - start[:2]) < bulk.flank + 2 * _CELL)
    near = near[(grid.rooms[near] >= 0) & (np.abs(grid.levels[near] - start[2]) < _SAME_LEVEL)]
    if not len(near):
        return None
    first = int(near[lengths(grid.points[near] - start[:2]).argmin()])
    (costs,), (sources,) = csgraph.dijkstra(grid.moves, indices=[first], return_predecessors=True)
    ends = grid.at(curve[:, :2])
    totals = np.where(grid.rooms[ends] >= bulk.flank, costs[ends], np.inf)
    totals += _OFF_AIM * (np.abs(grid.levels[ends] - curve[:, 2]) > _SAME_LEVEL)
    totals += _SKIPPING * SAMPLE * np.arange(len(curve))
    if not np.isfinite(totals.min()):
        return None
    storey, joins = (int(each) for each in np.unravel_index(totals.argmin(), totals.shape))
    onward = [int(ends[storey, joins])]
    for point in curve[joins + 1 : joins + straight_run(curve[joins:, :2], _LEAD_OUT), :2]:
        node = int(grid.on(np.append(point, grid.levels[onward[-1]])[None])[0])
        if grid.rooms[node] < bulk.flank or not np.isfinite(costs[node]):
            break
        onward.append(node)
    merged = np.column_stack([curve[joins : joins + len(onward), :2], grid.levels[onward]])
    merges = round(_MERGING * (len(onward) - 1))
    chain = [onward[merges]]
    while chain[-1] != first:
        chain.append(int(sources[chain[-1]]))
    places = np.column_stack([grid.points[chain[::-1]], grid.levels[chain[::-1]]])
    corners = _pulled_tight(grid, places, bulk.flank + _COMFORT - _CELL)
    return _spaced(np.vstack([start, corners[1:-1], merged[merges:]])), joins + len(onward) - 1


def rounded(terrain: Terrain, bulk: Bulk, places: Floats) -> Floats:
    """Rows of x, z and level, with their corners as round as the walls allow. The ends stay."""
    for left in range(_ROUNDINGS, 0, -1):
        places = _spaced(places)
        points, along = places[:, :2], np.arange(len(places)) * SAMPLE
        tops = tops_of(bulk, places[:, 2], SAMPLE)
        points = smooth_pinned(points, _ROUNDING / SAMPLE)
        push = push_from_walls(terrain, bulk, points, tops, bulk.flank + _ROUNDED_BERTH)
        push = widened(push, _ROUNDING / SAMPLE) if left > 1 else push
        inner = ease(np.minimum(along, along[::-1]), 0.0, 2 * _ROUNDING)
        places[:, :2] = points + push * inner[:, None]
    return _spaced(places)


def _spaced(places: Floats) -> Floats:
    along = arc_length(places[:, :2])
    return resample(evenly(0, along[-1], math.ceil(along[-1] / SAMPLE) + 2), along, places)


def _grid(
    terrain: Terrain, bulk: Bulk, middle: Floats, level: float, reach: float, leaps: bool
) -> _Grid:
    side = 2 * math.ceil(reach / _CELL) + 1
    corner = (np.rint(middle / _CELL) - side // 2) * _CELL  # cells do not move with the curve
    cells = np.indices((side - 2, side - 2)).reshape(2, -1).T + 1
    climb = _STEEPEST * reach
    floors, ceilings = storeys(terrain, bulk, corner + _CELL * cells, level - climb, level + climb)
    storey, cell = np.isfinite(floors).nonzero()
    nodes = np.zeros((len(floors), side, side), np.intp)
    nodes[storey, *cells[cell].T] = 1 + np.arange(len(cell))
    cells = np.vstack([[1, 1], cells[cell]])
    levels, ceilings = (np.append(np.inf, each[storey, cell]) for each in (floors, ceilings))

    # In each neighbouring cell the animal meets the lowest storey whose ceiling is over its back.
    nexts, flat = np.zeros((len(_WAYS), len(levels)), np.intp), cells @ (side, 1)
    for own, way in zip(nexts, _WAYS @ (side, 1), strict=True):
        for layer in nodes.reshape(len(nodes), -1)[::-1]:
            there = layer[flat + way]
            np.copyto(own, there, where=(there > 0) & (ceilings[there] > levels + bulk.least))
    with np.errstate(invalid="ignore"):
        rises = np.where(nexts > 0, np.abs(levels[nexts] - levels), np.inf)
    steps = _CELL * lengths(_WAYS)[:, None]
    steep = rises > _CLIFF * steps
    is_cliff = steep & np.take_along_axis(steep & np.isfinite(rises), nexts, axis=1)
    is_open = (rises <= (highest_edge(bulk.jump) if leaps else hurdle(bulk))) & ~is_cliff
    is_leap = rises > hurdle(bulk)

    points = corner + _CELL * cells
    climbed = np.where(is_open, nexts, np.arange(len(levels)))
    rooms = _rooms(terrain, bulk, points, levels, climbed)
    is_open &= (rooms >= 0) & (rooms[nexts] >= 0)
    rooms = np.where((is_leap & (nexts > 0)).any(axis=0), np.minimum(rooms, _CELL / 2), rooms)
    for _ in range(math.ceil((bulk.flank + _COMFORT) / _CELL)):
        nearest = np.where(is_open & ~is_leap, rooms[nexts] + steps, np.inf).min(axis=0)
        rooms = np.minimum(rooms, nearest)
    effort = 1 + _CRAMPED * ease(rooms, bulk.flank + _COMFORT, bulk.flank) ** 2
    effort += _SQUEEZED * ease(rooms, bulk.flank + _CELL / 2, bulk.flank - _CELL / 2)
    way, source = is_open.nonzero()
    target = nexts[way, source]
    costs = steps[way, 0] * effort[target] + _CLIMB * rises[way, source]
    moves = (costs + _LEAP * is_leap[way, source], (source, target))
    return _Grid(corner, nodes, points, levels, rooms, sparse.csr_array(moves, (len(levels),) * 2))


def _rooms(terrain: Terrain, bulk: Bulk, points: Floats, levels: Floats, nexts: Ints) -> Floats:
    """How far nodes are from a wall: -1 if too near, and infinity if they are clear of any."""
    reach, tops = bulk.flank + 1.5 * _CELL, levels
    for _ in range(math.ceil(reach / _CELL)):
        tops = np.maximum(tops, tops[nexts].max(axis=0))
    rooms = np.append(0.0, room(terrain, bulk, points[1:], tops[1:], reach))
    rooms[rooms >= reach] = np.inf
    rooms[rooms < max(bulk.flank - _CELL / 2, _PINCH)] = -1.0
    return rooms


def _pulled_tight(grid: _Grid, places: Floats, comfort: float) -> Floats:
    """The corners that are left of a chain of nodes, once straight cuts replace its zigzags."""
    rooms = np.minimum(grid.rooms[grid.on(places)], comfort)

    def is_clear(first: int, last: int) -> bool:
        cut = places[first : last + 1].copy()
        cut[:, :2] = np.linspace(cut[0, :2], cut[-1, :2], len(cut))
        return bool((grid.rooms[grid.on(cut)] >= rooms[first : last + 1] - _CELL / 4).all())

    kept = [0]
    while kept[-1] < len(places) - 1:
        span = len(places) - 1 - kept[-1]
        while span > 1 and not is_clear(kept[-1], kept[-1] + span):
            span = span * 7 // 8
        kept.append(kept[-1] + span)
    return places[kept]
