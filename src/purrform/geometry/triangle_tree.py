"""A bounding volume hierarchy over a soup of triangles, and the searches that kernels make in it.

Branches are in depth-first order, and each names the one to go on to if it is missed, so a search
needs no stack. +Y is up.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.vec_quat import Vector, cross, dot, hypot, squared, sub
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import inlined, kernel, routine

Corners = tuple[Vector, Vector, Vector]

_LEAF = 4  # the most triangles that are tried one by one
_HEIGHT_WEIGHT = 0.25  # most searches are upright, and gain little from a split by height
_SIZE_WEIGHT = 0.5  # a large triangle is split from small ones, or it would swell all their boxes
_UPRIGHT = 0.02  # the cosine of the slope beyond which a triangle is not over or under anything
_SEAM = 1e-6  # of a triangle's size, by which a level ray may miss it


class Branch(Channels):
    least: Annotated[Channel, 3]  # the box round its triangles
    most: Annotated[Channel, 3]
    after: Channel  # the next branch that is not part of it: for a leaf, the very next
    first: Channel  # its first triangle
    slope: Channel  # the rise over run of its steepest


class TriangleTree(NamedTuple):
    branches: Floats  # a `Branch` for each, and one more whose `first` ends the last leaf
    corners: Floats  # (triangles, 3, 3), in the order of the leaves


class Column(NamedTuple):
    """The surfaces on an upright line that are nearest to some height, or infinity for none.

    A facing is positive for a surface whose front is up, and negative for one whose front is down.
    """

    below: float
    below_facing: float
    above: float
    above_facing: float
    beyond: float  # the next one up from `above`
    beyond_facing: float


def triangle_tree(corners: Floats) -> TriangleTree:
    """Index finite triangles (n, 3, 3). The tree's size depends only on how many there are."""
    if not len(corners):
        return TriangleTree(np.zeros((1, Branch.width)), np.zeros((0, 3, 3)))
    a, b, c = np.asarray(corners, float).swapaxes(0, 1)
    least, most = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    keys = np.empty((len(a), 4))
    keys[:, :3] = (least + most) * (0.5, 0.5 * _HEIGHT_WEIGHT, 0.5)
    keys[:, 3] = _SIZE_WEIGHT * np.maximum(most[:, 0] - least[:, 0], most[:, 2] - least[:, 2])
    del least, most
    order, spans = np.arange(len(a)), np.empty((2 * len(a), 2), np.int64)
    count = _divide(keys, order, spans, np.empty((len(a), 2), np.int64))
    tree = TriangleTree(np.zeros((count + 1, Branch.width)), np.asarray(corners, float)[order])
    _enclose(tree, spans[:count])
    return tree


@kernel
def _divide(keys: Floats, order: Ints, spans: Ints, waiting: Ints) -> int:
    """Sort triangles into branches, and count those. A span is a branch's first and its stop."""
    waiting[0, 0], waiting[0, 1] = 0, len(order)
    count, depth = 0, 1
    while depth:
        depth -= 1
        first, stop = waiting[depth, 0], waiting[depth, 1]
        spans[count, 0], spans[count, 1] = first, stop
        count += 1
        if stop - first <= _LEAF:
            continue
        widest, axis, middle = -1.0, 0, 0.0
        for key in range(4):
            low, high = math.inf, -math.inf
            for row in range(first, stop):
                low, high = min(low, keys[row, key]), max(high, keys[row, key])
            if high - low > widest:
                widest, axis, middle = high - low, key, (low + high) / 2
        split = first
        for row in range(first, stop):
            if keys[row, axis] < middle:
                order[row], order[split] = order[split], order[row]
                for key in range(4):
                    keys[row, key], keys[split, key] = keys[split, key], keys[row, key]
                split += 1
        if not first < split < stop:  # they are all alike
            split = (first + stop) // 2
        waiting[depth, 0], waiting[depth, 1] = split, stop
        waiting[depth + 1, 0], waiting[depth + 1, 1] = first, split
        depth += 2
    return count


@kernel
def _enclose(tree: TriangleTree, spans: Ints) -> None:
    """Fill in the branches, from the leaves up."""
    branches = tree.branches
    Branch(branches[len(spans)]).first = len(tree.corners)
    for row in range(len(spans) - 1, -1, -1):
        own, first, stop = Branch(branches[row]), spans[row, 0], spans[row, 1]
        is_leaf, left = stop - first <= _LEAF, Branch(branches[row + 1])
        right = Branch(branches[int(left.after)])
        own.first, own.after = first, float(row + 1) if is_leaf else right.after
        for axis in range(3):
            low = min(left.least[axis], right.least[axis])
            high = max(left.most[axis], right.most[axis])
            if is_leaf:
                low, high = math.inf, -math.inf
                for corner in range(3 * first, 3 * stop):
                    value = tree.corners[corner // 3, corner % 3, axis]
                    low, high = min(low, value), max(high, value)
            own.least[axis], own.most[axis] = low, high
        own.slope = 0.0 if is_leaf else max(left.slope, right.slope)
        for index in range(first, stop if is_leaf else first):
            a, b, c = corners_of(tree, index)
            x, y, z = cross(sub(b, a), sub(c, a))
            own.slope = max(own.slope, hypot(x, z) / abs(y) if y else math.inf)


@inlined
def corners_of(tree: TriangleTree, index: int) -> Corners:
    at = tree.corners
    return (
        (at[index, 0, 0], at[index, 0, 1], at[index, 0, 2]),
        (at[index, 1, 0], at[index, 1, 1], at[index, 1, 2]),
        (at[index, 2, 0], at[index, 2, 1], at[index, 2, 2]),
    )


@inlined
def misses(branch: Branch, least: Vector, most: Vector) -> bool:
    return bool(
        (most[0] < branch.least[0])
        | (branch.most[0] < least[0])
        | (most[2] < branch.least[2])
        | (branch.most[2] < least[2])
        | (most[1] < branch.least[1])
        | (branch.most[1] < least[1])
    )


@inlined
def next_leaf(tree: TriangleTree, least: Vector, most: Vector, row: int) -> tuple[int, int, int]:
    """The span of triangles in the first leaf from `row` on that meets a box, and the next row.

    The span is empty when there are no more.
    """
    branches = tree.branches
    while row < len(branches) - 1:
        own = Branch(branches[row])
        if misses(own, least, most):
            row = int(own.after)
            continue
        row += 1
        if own.after == row:
            return int(own.first), int(Branch(branches[row]).first), row
    return 0, 0, row


@inlined
def _left_of(start: Vector, end: Vector, x: float, z: float) -> float:
    """Twice the area in plan between an edge and a point, positive on an upward face's inside."""
    return (end[2] - start[2]) * (x - start[0]) - (end[0] - start[0]) * (z - start[2])


@inlined
def _crossing(corners: Corners, x: float, z: float, seam: float) -> tuple[float, float]:
    """A triangle's height and facing over a plan point within `seam` of it. No facing is a miss."""
    a, b, c = corners
    u, v, w = _left_of(b, c, x, z), _left_of(c, a, x, z), _left_of(a, b, x, z)
    area = u + v + w
    facing = math.copysign(1.0, area)
    if (
        facing * u < -seam * (abs(c[0] - b[0]) + abs(c[2] - b[2]))
        or facing * v < -seam * (abs(a[0] - c[0]) + abs(a[2] - c[2]))
        or facing * w < -seam * (abs(b[0] - a[0]) + abs(b[2] - a[2]))
        or not min(a[0], b[0], c[0]) - seam <= x <= max(a[0], b[0], c[0]) + seam
        or not min(a[2], b[2], c[2]) - seam <= z <= max(a[2], b[2], c[2]) + seam
    ):
        return 0.0, 0.0
    normal = cross(sub(b, a), sub(c, a))
    if squared(normal[1]) <= squared(_UPRIGHT) * dot(normal, normal):
        return 0.0, 0.0
    height = a[1] + (v * (b[1] - a[1]) + w * (c[1] - a[1])) / area
    return min(max(height, min(a[1], b[1], c[1])), max(a[1], b[1], c[1])), facing


@routine
def column(tree: TriangleTree, point: Vector, seam: float) -> Column:
    """The surfaces under and over a point. Those within `seam` of one another count as one."""
    x, y, z = point
    below, above, beyond = -math.inf, math.inf, math.inf
    below_facing = above_facing = beyond_facing = 0.0
    least, most = (x - seam, -math.inf, z - seam), (x + seam, math.inf, z + seam)
    first, stop, row = next_leaf(tree, least, most, 0)
    while first < stop:
        for index in range(first, stop):
            height, facing = _crossing(corners_of(tree, index), x, z, seam)
            if facing == 0:
                continue
            if height <= y:
                if height > below - seam:
                    below_facing = facing + (below_facing if height < below + seam else 0.0)
                    below = max(below, height)
            elif height < above - seam:
                beyond, beyond_facing, above, above_facing = above, above_facing, height, facing
            elif height < above + seam:
                above, above_facing = min(above, height), above_facing + facing
            elif height < beyond + seam:
                beyond_facing = facing + (beyond_facing if height > beyond - seam else 0.0)
                beyond = min(beyond, height)
        first, stop, row = next_leaf(tree, least, most, row)
    return Column(below, below_facing, above, above_facing, beyond, beyond_facing)


@routine
def level_ray(tree: TriangleTree, start: Vector, way: Vector, reach: float) -> tuple[float, bool]:
    """How far a level ray goes, up to `reach`, and whether it meets the back of a triangle.

    `way` is a unit vector that is along neither X nor Z.
    """
    branches, row, is_back = tree.branches, 0, False
    while row < len(branches) - 1:
        own = Branch(branches[row])
        west, east = (own.least[0] - start[0]) / way[0], (own.most[0] - start[0]) / way[0]
        south, north = (own.least[2] - start[2]) / way[2], (own.most[2] - start[2]) / way[2]
        enters = max(min(west, east), min(south, north), 0.0)
        leaves = min(max(west, east), max(south, north), reach)
        if enters > leaves or not own.least[1] <= start[1] <= own.most[1]:
            row = int(own.after)
            continue
        row += 1
        if own.after != row:
            continue
        for index in range(int(own.first), int(Branch(branches[row]).first)):
            a, b, c = corners_of(tree, index)
            one, other, arm = sub(b, a), sub(c, a), sub(start, a)
            normal, turn = cross(one, other), cross(arm, way)
            closing = dot(normal, way)
            if closing == 0:
                continue
            far = -dot(arm, normal) / closing
            u, v = -dot(other, turn) / closing, dot(one, turn) / closing
            if 0 <= far < reach and min(u, v, 1 - u - v) >= -_SEAM:
                reach, is_back = far, closing > 0
    return reach, is_back


@routine
def nearest_in_plan(start: Vector, end: Vector, x: float, z: float) -> tuple[float, float]:
    """The squared distance in plan from a point to an edge, and the edge's height there."""
    run_x, run_z, arm_x, arm_z = end[0] - start[0], end[2] - start[2], x - start[0], z - start[2]
    share = (arm_x * run_x + arm_z * run_z) / max(run_x * run_x + run_z * run_z, 1e-30)
    share = min(1.0, max(0.0, share))
    square = squared(arm_x - share * run_x) + squared(arm_z - share * run_z)
    return square, start[1] + share * (end[1] - start[1])


@routine
def _at_height(low: Vector, high: Vector, height: float, if_level: float) -> Vector:
    rise = high[1] - low[1]
    share = (height - low[1]) / rise if rise > 0 else if_level
    return low[0] + share * (high[0] - low[0]), height, low[2] + share * (high[2] - low[2])


@routine
def _from_slice(corners: Corners, x: float, z: float, low: float, high: float) -> float:
    """The distance in plan to the part of a triangle that is between two of its own heights."""
    a, b, c = corners
    a, b = (a, b) if a[1] <= b[1] else (b, a)
    b, c = (b, c) if b[1] <= c[1] else (c, b)
    a, b = (a, b) if a[1] <= b[1] else (b, a)
    bottom = _at_height(a, b, low, 0.0) if low <= b[1] else _at_height(b, c, low, 0.0)
    top = _at_height(b, c, high, 1.0) if high >= b[1] else _at_height(a, b, high, 1.0)
    middle = b if low <= b[1] <= high else bottom
    outline = _at_height(a, c, low, 0.0), bottom, middle, top, _at_height(a, c, high, 1.0)
    square, leftmost, rightmost, start = math.inf, 0.0, 0.0, outline[4]
    for end in outline:
        square = min(square, nearest_in_plan(start, end, x, z)[0])
        side = _left_of(start, end, x, z)
        if abs(side) > 1e-12:  # an edge of no length has no sides
            leftmost, rightmost = max(leftmost, side), min(rightmost, side)
        start = end
    return 0.0 if (leftmost > 0) != (rightmost < 0) else math.sqrt(square)


@routine
def distance_in_plan(
    tree: TriangleTree, x: float, z: float, heights: tuple[float, float], reach: float, fade: float
) -> float:
    """From a plan point to whatever is between two heights, up to `reach`.

    A triangle that comes less than `fade` into that band counts as further off, so that the answer
    has no steps as the band moves.
    """
    (low, high), found, row = heights, reach, 0
    while found > 0:
        least, most = (x - found, low, z - found), (x + found, high, z + found)
        first, stop, row = next_leaf(tree, least, most, row)
        if first == stop:
            break
        for index in range(first, stop):
            a, b, c = corners = corners_of(tree, index)
            bottom, top = min(a[1], b[1], c[1]), max(a[1], b[1], c[1])
            within = min(top - low, high - bottom)
            if within > 0:
                apart = _from_slice(corners, x, z, max(low, bottom), min(high, top))
                found = min(found, apart + (reach * (1 - within / fade) if within < fade else 0.0))
    return found
