"""An A* search on a grid of storeys, which looks at the ground only where the search goes.

Each storey of each cell is a node. Node 0 stands for all the places that there are not. Lengths,
and costs, are hip heights.
"""

import math
from typing import NamedTuple

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.box_tree import next_in
from purrform.geometry.triangle_tree import distance_in_plan
from purrform.geometry.vec_quat import eased, hypot, squared
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import inlined, routine, searching
from purrform.stage.block_table import BlockRow, beside, top_of
from purrform.stage.solids import Solids
from purrform.stage.storeys import storey
from purrform.stage.terrain import Terrain

CELL = 0.2
_PINCH = 0.75 * CELL  # the least room at a node: no thin wall then fits between two neighbours
_COMFORT = 0.8  # beyond its side, that the animal likes between itself and a wall or a drop
_CRAMPED, _SQUEEZED = 2.0, 12.0  # added to each length's cost: by a wall, and touching one
_CLIMB, _LEAP = 1.5, 40.0  # the cost of each of height, and of an edge that is no easy step
_CLIFF = 1.5  # the rise over run from which a slope is not walked
_SKIPPING = 0.3  # the cost of leaving out each sample of the curve
_OFF_AIM = 60.0  # the cost of joining the curve on another storey than it was drawn on
_GREED = 1.3  # the cost that is expected of each length still to go; over 1, fewer nodes are seen
_SAME_LEVEL, _HAIR = 0.5, 1e-3
_SHUNNED = 0.6  # the radius round a place that is to be kept away from
_ARRIVAL, _HEAD_ON = 4, -0.3  # nodes that show which way it comes; the cosine of one that opposes
_STOREYS = 3  # nodes that there is space for, for each cell
_WAYS = (-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)
_UNSEEN = -1


class Limits(NamedTuple):
    """What the animal needs, and what it can do."""

    side: float  # half its width
    turning: float  # the room in which it can turn round
    least: float  # the lowest ceiling
    low: float  # walls are between these two heights
    high: float
    hurdle: float  # the highest easy step
    edge: float  # the highest edge that it may take


class _Node(Channels):
    column: Channel  # of its cell
    row: Channel
    other: Channel  # the next node of the same cell
    level: Channel
    seen_from: Channel  # the level from which it was first met
    ceiling: Channel
    room: Channel  # to a wall or a drop: negative where the animal cannot be, and NaN until seen
    effort: Channel  # the cost of each length there


class Grid(NamedTuple):
    solids: Solids
    hip: float
    limits: Limits
    shunned: Floats  # rows of x, z and level
    west: float  # the middle of the first cell
    south: float
    cells: Ints  # (side, side), the first node of each; the corner's holds the count of nodes
    nodes: Floats
    links: Ints  # (nodes, ways), the node that is met in each neighbouring cell


class _Search(NamedTuple):
    costs: Floats  # of reaching each node; negative once that is final
    sources: Ints
    keys: Floats  # a binary heap, from row 1
    queued: Ints
    firsts: Ints  # (side, side), one more than the first sample of the curve in each cell
    laters: Ints  # and likewise the next in the same cell, for each sample


def grid_round(
    terrain: Terrain, limits: Limits, middle: Floats, reach: float, shunned: Floats
) -> Grid:
    """An empty grid. Its memory is not touched until it is needed."""
    side = 2 * math.ceil(reach / CELL) + 1
    west, south = ((np.rint(middle / CELL) - side // 2) * CELL).tolist()  # the same for any curve
    nodes = np.empty((_STOREYS * side**2, _Node.width))
    links, cells = np.empty((len(nodes), len(_WAYS)), np.intp), np.zeros((side, side), np.intp)
    nodes[0], links[0] = -1.0, 0
    _Node(nodes[0]).level = np.inf
    return Grid(terrain.solids, terrain.hip, limits, shunned, west, south, cells, nodes, links)


def cheapest_way(grid: Grid, start: Floats, curve: Floats) -> tuple[Floats, int] | None:
    """The corners of a way from a `start` to a curve, and the sample at which it joins.

    All have rows of x, z and level. The curve's level is NaN where any storey will do.
    """
    count = len(grid.nodes)
    sources, queued = np.empty((2, count), np.intp)
    samples = np.zeros(grid.cells.shape, np.intp), np.empty(len(curve), np.intp)
    search = _Search(np.zeros(count), sources, np.empty(count), queued, *samples)
    kept, joins = _find(grid, search, tuple(start.tolist()), np.array(curve, order="C"))
    if not kept:
        return None
    own = _Node(grid.nodes[queued[:kept]])
    x, z = grid.west + CELL * own.column, grid.south + CELL * own.row
    return np.column_stack([x, z, own.level]), joins


@searching
def _find(grid: Grid, search: _Search, start: tuple[float, ...], curve: Floats) -> tuple[int, int]:
    """How many corners it leaves at the start of `search.queued`, and the sample that is joined."""
    for sample in range(len(curve) - 1, -1, -1):
        column, row = _cell_of(grid, curve[sample, 0], curve[sample, 1])
        search.laters[sample], search.firsts[column, row] = search.firsts[column, row], sample + 1
    first = _nearest_node(grid, start[0], start[1], start[2])
    if not first:
        return 0, 0
    node, joins = _explore(grid, search, first, curve)
    count = 0
    while node:
        search.queued[count] = node
        node, count = search.sources[node], count + 1
    chain = search.queued[:count]
    for index in range(count // 2):
        chain[index], chain[count - 1 - index] = chain[count - 1 - index], chain[index]
    return _pull_tight(grid, chain), joins


@routine
def _explore(grid: Grid, search: _Search, first: int, curve: Floats) -> tuple[int, int]:
    """The node and the sample at which the curve is best joined. The node is 0 if there is none."""
    costs, limits = search.costs, grid.limits
    goal = (curve[0, 0] - grid.west) / CELL, (curve[0, 1] - grid.south) / CELL
    costs[first], search.sources[first] = _HAIR, 0  # a cost of 0 marks a node that is not reached
    search.keys[1], search.queued[1] = 0.0, first
    size, best, end, joins = 1, math.inf, 0, 0
    while size and search.keys[1] < best:
        node = search.queued[1]
        size = _pop(search.keys, search.queued, size)
        cost, own = costs[node], _Node(grid.nodes[node])
        if cost < 0:
            continue
        costs[node] = -cost
        sample = search.firsts[int(own.column), int(own.row)] - 1
        while sample >= 0 and own.room >= limits.side - CELL / 2:
            total = cost + _SKIPPING * sample
            total += _OFF_AIM if abs(own.level - curve[sample, 2]) > _SAME_LEVEL else 0.0
            if total < best and _can_join(grid, search.sources, node, curve, sample):
                best, end, joins = total, node, sample
            sample = search.laters[sample] - 1
        for way in range(len(_WAYS)):
            there = _step(grid, node, way)
            if not there or costs[there] < 0 or _room(grid, there) < 0:
                continue
            other = _Node(grid.nodes[there])
            rise = abs(other.level - own.level)
            total = cost + _run(way) * other.effort + _CLIMB * rise + _LEAP * (rise > limits.hurdle)
            if (costs[there] == 0 or total < costs[there]) and size < len(search.keys) - 1:
                costs[there], search.sources[there] = total, node
                left = CELL * math.sqrt(
                    squared(other.column - goal[0]) + squared(other.row - goal[1])
                )
                size = _push(search.keys, search.queued, size, total + _GREED * left, there)
    return end, joins


@routine
def _can_join(grid: Grid, sources: Ints, node: int, curve: Floats, sample: int) -> bool:
    """Not if the animal would meet the curve head on, with no room to turn round."""
    own, before = _Node(grid.nodes[node]), node
    for _ in range(_ARRIVAL):
        before = sources[before] if sources[before] else before
    came, later = _Node(grid.nodes[before]), min(sample + _ARRIVAL, len(curve) - 1)
    x, z = own.column - came.column, own.row - came.row
    on_x, on_z = curve[later, 0] - curve[sample, 0], curve[later, 1] - curve[sample, 1]
    is_along = x * on_x + z * on_z >= _HEAD_ON * hypot(x, z) * hypot(on_x, on_z)
    return bool(is_along or own.room >= min(grid.limits.turning, grid.limits.side + _COMFORT))


@routine
def _push(keys: Floats, queued: Ints, size: int, key: float, node: int) -> int:
    at = size + 1
    while at > 1 and keys[at // 2] > key:
        keys[at], queued[at] = keys[at // 2], queued[at // 2]
        at //= 2
    keys[at], queued[at] = key, node
    return size + 1


@routine
def _pop(keys: Floats, queued: Ints, size: int) -> int:
    at = 1
    while 2 * at < size:
        child = 2 * at + int(2 * at + 1 < size and keys[2 * at + 1] < keys[2 * at])
        if keys[child] >= keys[size]:
            break
        keys[at], queued[at] = keys[child], queued[child]
        at = child
    keys[at], queued[at] = keys[size], queued[size]
    return size - 1


@routine
def _pull_tight(grid: Grid, chain: Ints) -> int:
    """Replace a chain's zigzags by straight cuts. It counts the corners, and puts them first."""
    kept, at = min(len(chain), 1), 0
    while at < len(chain) - 1:
        span = len(chain) - 1 - at
        while span > 1 and not _is_clear(grid, chain, at, span):
            span = span * 7 // 8
        at += span
        chain[kept] = chain[at]
        kept += 1
    return kept


@routine
def _is_clear(grid: Grid, chain: Ints, at: int, span: int) -> bool:
    """Whether a straight cut keeps to the chain's levels, and has as much room all along."""
    node, comfort = chain[at], grid.limits.side + _COMFORT - CELL
    first, last = _Node(grid.nodes[node]), _Node(grid.nodes[chain[at + span]])
    for index in range(1, span + 1):
        own, peer = _Node(grid.nodes[node]), _Node(grid.nodes[chain[at + index]])
        x = np.rint(first.column + (last.column - first.column) * index / span) - own.column
        z = np.rint(first.row + (last.row - first.row) * index / span) - own.row
        if x or z:
            way = int(3 * x + z + 4)
            node = _step(grid, node, way - int(way > 4))
        is_level = abs(_Node(grid.nodes[node]).level - peer.level) < _SAME_LEVEL
        if not is_level or _room(grid, node) < min(peer.room, comfort) - CELL / 4:
            return False
    return True


@routine
def _cell_of(grid: Grid, x: float, z: float) -> tuple[int, int]:
    """The outermost cells have no nodes, and stand for all that is beyond."""
    most = len(grid.cells) - 1.0
    column, row = np.rint((x - grid.west) / CELL), np.rint((z - grid.south) / CELL)
    return int(min(max(column, 0.0), most)), int(min(max(row, 0.0), most))


@routine
def _nearest_node(grid: Grid, x: float, z: float, level: float) -> int:
    """The nearest to a place that the animal can be at, or 0."""
    found, least = 0, grid.limits.side + 2 * CELL
    (west, south), (east, north) = (
        _cell_of(grid, x - least, z - least),
        _cell_of(grid, x + least, z + least),
    )
    for column in range(west, east + 1):
        for row in range(south, north + 1):
            node = _met(grid, column, row, level)
            apart = hypot(grid.west + CELL * column - x, grid.south + CELL * row - z)
            is_level = abs(_Node(grid.nodes[node]).level - level) < _SAME_LEVEL
            if apart < least and is_level and _room(grid, node) >= 0:
                found, least = node, apart
    return found


@inlined
def _run(way: int) -> float:
    return CELL * math.sqrt(2.0) if _WAYS[way][0] and _WAYS[way][1] else CELL


@inlined
def _link(grid: Grid, node: int, way: int) -> int:
    if grid.links[node, way] == _UNSEEN:
        own, (x, z) = _Node(grid.nodes[node]), _WAYS[way]
        grid.links[node, way] = _met(grid, int(own.column) + x, int(own.row) + z, own.level)
    return int(grid.links[node, way])


@inlined
def _step(grid: Grid, node: int, way: int) -> int:
    """The node in a neighbouring cell, or 0 if the edge is too high or the slope too steep."""
    there, steep = _link(grid, node, way), _CLIFF * _run(way)
    level = _Node(grid.nodes[there]).level
    rise = abs(level - _Node(grid.nodes[node]).level)
    if not rise <= grid.limits.edge:
        return 0
    if rise > steep:
        beyond = _Node(grid.nodes[_link(grid, there, way)]).level
        return 0 if steep < abs(beyond - level) < math.inf else there
    return there


@inlined
def _room(grid: Grid, node: int) -> float:
    if math.isnan(_Node(grid.nodes[node]).room):
        _measure(grid, node)
    return float(_Node(grid.nodes[node]).room)


@routine
def _measure(grid: Grid, node: int) -> None:
    """Find a node's room, and so its effort."""
    own, limits = _Node(grid.nodes[node]), grid.limits
    x, z = grid.west + CELL * own.column, grid.south + CELL * own.row
    # What the animal can climb nearby is no wall, but it keeps away from the edges.
    top, edge = own.level, limits.side + _COMFORT
    for way in range(len(_WAYS)):
        here, run, gone = node, _run(way), 0.0
        while here and gone + run < limits.side + _COMFORT + CELL / 2:
            there = _step(grid, here, way)
            level = _Node(grid.nodes[there]).level
            if abs(level - _Node(grid.nodes[here]).level) > limits.hurdle:
                edge = min(edge, gone + run / 2)
            if there and gone * CELL / run < limits.side + 1.5 * CELL:
                top = max(top, level)
            here, gone = there, gone + run
    wall = _clearance(
        grid.solids, x, z, top + limits.low, top + limits.high, limits.side + _COMFORT
    )
    own.room = min(wall, edge) if wall >= max(limits.side - CELL / 2, _PINCH) else -1.0
    for place in range(len(grid.shunned)):
        across = hypot(grid.shunned[place, 0] - x, grid.shunned[place, 1] - z)
        if max(across, abs(grid.shunned[place, 2] - own.level)) < _SHUNNED:
            own.room = -1.0
    own.effort = 1 + _CRAMPED * squared(eased(own.room, limits.side + _COMFORT, limits.side))
    own.effort += _SQUEEZED * eased(own.room, limits.side + CELL / 2, limits.side - CELL / 2)


@routine
def _met(grid: Grid, column: int, row: int, level: float) -> int:
    """The node of a cell that is met from a level: the lowest whose ceiling is over the back."""
    cells, least = grid.cells, grid.limits.least
    if not 0 < min(column, row) <= max(column, row) < len(cells) - 1:
        return 0
    node = cells[column, row]
    while node:
        own = _Node(grid.nodes[node])
        is_beside = abs(own.level - level) < least / 2 and own.ceiling > level + least
        if is_beside or abs(own.seen_from - level) < CELL / 2:
            return int(node)
        node = int(own.other)
    x, z = grid.west + CELL * column, grid.south + CELL * row
    floor, ceiling = _ground(grid.solids, grid.hip, x, z, level)
    while ceiling < max(floor, level) + least:
        floor, ceiling = _ground(grid.solids, grid.hip, x, z, ceiling + _HAIR)
    node = cells[column, row]
    while node and abs(_Node(grid.nodes[node]).level - floor) > least / 2:
        node = int(_Node(grid.nodes[node]).other)
    if node or cells[0, 0] == len(grid.nodes) - 1:
        return int(node)
    cells[0, 0] = node = cells[0, 0] + 1
    own = _Node(grid.nodes[node])
    own.column, own.row, own.other = float(column), float(row), float(cells[column, row])
    own.level, own.seen_from, own.ceiling, own.room = floor, level, ceiling, math.nan
    cells[column, row] = node
    for way in range(len(_WAYS)):
        grid.links[node, way] = _UNSEEN
    return int(node)


@routine
def _ground(solids: Solids, hip: float, x: float, z: float, level: float) -> tuple[float, float]:
    """`Terrain.height` and `Terrain.ceiling` for one point."""
    top, area, unit = -math.inf, (x, z, x, z), solids.unit
    row = next_in(solids.blocks, area, 0)
    while row < len(solids.blocks):
        top = max(top, top_of(BlockRow(solids.blocks[row]), x, z))
        row = next_in(solids.blocks, area, row + 1)
    if not len(solids.mesh.corners):
        return max(top, 0.0), math.inf
    feet = unit * x, unit * max(level, top), unit * z
    floor, ceiling = storey(solids.mesh, unit * solids.floor, hip, feet)
    return max(floor / unit, top), ceiling / unit


@routine
def _clearance(solids: Solids, x: float, z: float, low: float, high: float, reach: float) -> float:
    """`Terrain.clearance` for one point."""
    unit, area = solids.unit, (x - reach, z - reach, x + reach, z + reach)
    band = unit * low, unit * high
    apart = distance_in_plan(solids.mesh, unit * x, unit * z, band, unit * reach, 0.0)
    found = apart / unit if apart < unit * reach else reach
    row = next_in(solids.blocks, area, 0)
    while row < len(solids.blocks):
        apart, top = beside(BlockRow(solids.blocks[row]), (x, 0.0, z))
        found = min(found, apart) if top > low else found
        row = next_in(solids.blocks, area, row + 1)
    return found
