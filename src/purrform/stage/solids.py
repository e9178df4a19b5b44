"""The terrain as kernels read it, and what they ask of it about one point.

A pose knows no earlier frame, so every answer changes smoothly as the point moves. The solver asks
in hip heights, and the bird in metres.
"""

import math
from typing import NamedTuple

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.box_tree import next_in
from purrform.geometry.triangle_tree import (
    Branch,
    TriangleTree,
    column,
    corners_of,
    distance_in_plan,
    misses,
    nearest_in_plan,
    next_leaf,
    triangle_tree,
)
from purrform.geometry.vec_quat import (
    UP,
    Vector,
    add_scaled,
    clipped,
    cross,
    dot,
    eased,
    hypot,
    length,
    scaled,
    squared,
    sub,
    unit,
    vector_at,
)
from purrform.runtime.jit import inlined, routine
from purrform.stage.block_table import WALL_SLOPE, BlockRow, beside, block_table, distance_to_block

_WALL_BLEND = 0.15  # of height
_STEEPEST = 0.5  # the cosine of the slope from which a triangle is a wall
_SKIRT = 0.4  # how far the sloped side of a mesh's ledge reaches
_OVERHEAD = 10.0  # how far a surface of a mesh is lowered, for each unit that it is too high


class Solids(NamedTuple):
    """The default is the flat stage."""

    blocks: Floats = block_table([])
    capsules: Floats = np.zeros((0, 7))  # the post: rows of two ends and a radius
    mesh: TriangleTree = triangle_tree(np.zeros((0, 3, 3)))  # in metres
    unit: float = 1.0  # metres in a unit of all the rest
    floor: float = 0.0


@inlined
def is_empty(solids: Solids) -> bool:
    """Whether there is nothing but the floor."""
    return len(solids.blocks) + len(solids.capsules) + len(solids.mesh.corners) == 0


@routine
def wall_nearness(solids: Solids, point: Vector, berth: float, highest: float) -> float:
    """1 in a solid that rises over `highest`, falling to 0 at `berth` from it in plan.

    What is above both `highest` and the point is passed under.
    """
    blocks, (x, y, z), size = solids.blocks, point, solids.unit
    area = x - berth, z - berth, x + berth, z + berth
    nearness, row = 0.0, next_in(blocks, area, 0)
    while row < len(blocks):
        apart, top = beside(BlockRow(blocks[row]), point)
        nearness = max(nearness, eased(apart, berth, 0.0) * _wall_share(top, highest))
        row = next_in(blocks, area, row + 1)
    band = size * highest, size * (max(y, highest) + 2 * _WALL_BLEND)
    apart = distance_in_plan(
        solids.mesh, size * x, size * z, band, size * berth, size * _WALL_BLEND
    )
    apart /= size
    for index in range(len(solids.capsules)):
        gap = _from_capsule(solids.capsules[index], (x, max(y, highest + berth), z))[0]
        apart = min(apart, gap)
    return max(nearness, eased(apart, berth, 0.0))


@routine
def _wall_share(top: float, highest: float) -> float:
    """A block becomes a wall by degrees, so that nothing pops as the animal rises or sinks."""
    return 0.0 if top < highest else eased(top, highest, highest + _WALL_BLEND)


@routine
def support_height(solids: Solids, point: Vector, berth: float, seen_from: Vector) -> float:
    """The ground under a point, with tops reaching `berth` past their edges and sides sloped.

    Only a surface whose top is `seen_from` some place counts. The rest are walls, or other storeys.
    """
    blocks, ground = solids.blocks, solids.floor
    if len(solids.mesh.corners):
        ground = _support_of_mesh(solids, point, berth, seen_from)
    area = point[0] - berth, point[2] - berth, point[0] + berth, point[2] + berth
    height, row = ground, next_in(blocks, area, 0)
    while row < len(blocks):
        apart, top = beside(BlockRow(blocks[row]), point)
        sloped = top - WALL_SLOPE * max(0.0, apart - berth)
        share = _wall_share(beside(BlockRow(blocks[row]), seen_from)[1], seen_from[1])
        height = max(height, sloped + share * (ground - sloped))
        row = next_in(blocks, area, row + 1)
    return height


@routine
def _support_of_mesh(solids: Solids, point: Vector, berth: float, seen_from: Vector) -> float:
    mesh, size = solids.mesh, solids.unit
    (x, _, z), eye, berth = scaled(point, size), scaled(seen_from, size), size * berth
    # What is straight below leaves few triangles that are high enough to matter.
    height = max(size * solids.floor, column(mesh, (x, eye[1], z), 0.0).below)
    reach, row = berth + size * _SKIRT, 0
    highest = eye[1] + size * _SKIRT + 2 * hypot(x - eye[0], z - eye[2])
    while True:
        least, most = (x - reach, height + 1e-9, z - reach), (x + reach, highest, z + reach)
        first, stop, row = next_leaf(mesh, least, most, row)
        if first == stop:
            return height / size
        for index in range(first, stop):
            a, b, c = corners_of(mesh, index)
            aside = max(min(a[0], b[0], c[0]) - x, x - max(a[0], b[0], c[0]), berth)
            aside = max(min(a[2], b[2], c[2]) - z, z - max(a[2], b[2], c[2]), aside)
            if max(a[1], b[1], c[1]) - WALL_SLOPE * (aside - berth) <= height:  # even at best
                continue
            normal = cross(sub(b, a), sub(c, a))
            if squared(normal[1]) <= squared(_STEEPEST) * dot(normal, normal):
                continue
            square, top = _nearest_over(a, b, c, normal, x, z)
            too_high = max(0.0, -dot(sub(eye, a), normal) / normal[1])
            top -= WALL_SLOPE * max(0.0, math.sqrt(square) - berth) + _OVERHEAD * too_high
            if square < reach * reach:
                height = max(height, top)


@routine
def most_over_plane(
    solids: Solids, centre: Vector, up: Vector, radius: float, berth: float, eye: float
) -> float:
    """A bound on how far `support_height` is over a plane, within `radius` of its centre in plan.

    The plane's normal `up` has a y of 1, and each point is seen from straight above, at `eye`.
    """
    steep, mesh, size = hypot(up[0], up[2]), solids.mesh, solids.unit
    if len(solids.blocks) or steep >= WALL_SLOPE:
        return math.inf
    at, near, reach = (
        scaled(centre, size),
        size * (radius + berth),
        size * (radius + berth + _SKIRT),
    )
    least = at[0] - reach, -math.inf, at[2] - reach
    most = at[0] + reach, size * (eye + _SKIRT), at[2] + reach
    found = size * (solids.floor + steep * radius) - at[1]
    first, stop, row = next_leaf(mesh, least, most, 0)
    while first < stop:
        for index in range(first, stop):
            a, b, c = corners_of(mesh, index)
            aside = max(min(a[0], b[0], c[0]) - at[0], at[0] - max(a[0], b[0], c[0]), near)
            aside = max(min(a[2], b[2], c[2]) - at[2], at[2] - max(a[2], b[2], c[2]), aside)
            over = max(dot(up, a), dot(up, b), dot(up, c)) - dot(up, at)
            found = max(found, over - (WALL_SLOPE - steep) * (aside - near))
        first, stop, row = next_leaf(mesh, least, most, row)
    return found / size + steep * berth


@routine
def _is_over(a: Vector, b: Vector, c: Vector, normal: Vector, point: Vector) -> bool:
    """Whether a point is inside a triangle, seen along its normal."""
    for start, end in ((a, b), (b, c), (c, a)):
        if dot(cross(sub(end, start), sub(point, start)), normal) < 0:
            return False
    return True


@routine
def _nearest_over(
    a: Vector, b: Vector, c: Vector, normal: Vector, x: float, z: float
) -> tuple[float, float]:
    """The squared distance in plan to a triangle that is not upright, and its height there."""
    height = a[1] - (normal[0] * (x - a[0]) + normal[2] * (z - a[2])) / normal[1]
    if _is_over(a, b, c, normal, (x, height, z)):
        return 0.0, height
    square = math.inf
    for start, end in ((a, b), (b, c), (c, a)):
        own, there = nearest_in_plan(start, end, x, z)
        if own < square:
            square, height = own, there
    return square, height


@routine
def from_segment(point: Vector, a: Vector, b: Vector) -> tuple[Vector, float]:
    """From the nearest point of a segment to `point`, and how far along the segment that is."""
    run, arm = sub(b, a), sub(point, a)
    share = clipped(dot(arm, run) / max(dot(run, run), 1e-18), 0.0, 1.0)
    return add_scaled(arm, run, -share), share


@routine
def direction(v: Vector) -> Vector:
    return unit(v) if length(v) > 1e-9 else UP


@routine
def _from_capsule(row: Floats, point: Vector) -> tuple[float, Vector]:
    away, _ = from_segment(point, vector_at(row, 0), vector_at(row, 3))
    return length(away) - row[6], direction(away)


@routine
def _from_mesh(
    solids: Solids, point: Vector, reach: float, seen_from: Vector, walls_only: bool
) -> tuple[float, Vector]:
    """The distance from the mesh, up to `reach`, and the way from it. A mesh has no inside."""
    mesh, size = solids.mesh, solids.unit
    at, eye = scaled(point, size), scaled(seen_from, size)
    found, out, row = size * reach, UP, 0
    while row < len(mesh.branches) - 1:
        branch, box = Branch(mesh.branches[row]), (found, found, found)
        if misses(branch, sub(at, box), add_scaled(at, box, 1.0)) or (
            walls_only and _is_open_ground(branch, eye)
        ):
            row = int(branch.after)
            continue
        row += 1
        # Only a leaf starts before the next branch does.
        for index in range(int(branch.first), int(Branch(mesh.branches[row]).first)):
            a, b, c = corners_of(mesh, index)
            normal = cross(sub(b, a), sub(c, a))
            square = dot(normal, normal)
            is_ground = squared(normal[1]) > squared(_STEEPEST) * square
            if square == 0 or (
                walls_only and is_ground and dot(sub(eye, a), normal) * normal[1] > 0
            ):
                continue
            away = scaled(normal, dot(sub(at, a), normal) / square)
            if length(away) < found and not _is_over(a, b, c, normal, at):
                away = sub(at, a)
                for start, end in ((a, b), (b, c), (c, a)):
                    own = from_segment(at, start, end)[0]
                    away = own if dot(own, own) < dot(away, away) else away
            if length(away) < found:
                found, out = length(away), away
    return (reach, UP) if found == size * reach else (found / size, direction(out))


@inlined
def _is_open_ground(branch: Branch, eye: Vector) -> bool:
    """Whether no triangle of a branch is a wall, and a place is surely over the plane of each."""
    slope, rise = branch.slope, eye[1] - branch.most[1]
    if rise <= 0 or squared(_STEEPEST) * (1 + squared(slope)) >= 1:
        return False
    x = max(eye[0] - branch.least[0], branch.most[0] - eye[0])
    z = max(eye[2] - branch.least[2], branch.most[2] - eye[2])
    return bool(rise > slope * hypot(x, z))


@routine
def nearest_wall(
    solids: Solids, point: Vector, reach: float, seen_from: Vector
) -> tuple[float, Vector]:
    """The distance to a wall, a ceiling or the post, up to `reach`, and the way from it.

    Ground whose top is `seen_from` some place is left to `support_height`.
    """
    found, out = _from_mesh(solids, point, reach, seen_from, True)
    for index in range(len(solids.capsules)):
        gap, way = _from_capsule(solids.capsules[index], point)
        if gap < found:
            found, out = gap, way
    blocks = solids.blocks
    area = point[0] - reach, point[2] - reach, point[0] + reach, point[2] + reach
    row = next_in(blocks, area, 0)
    while row < len(blocks):
        block = BlockRow(blocks[row])
        share = _wall_share(beside(block, seen_from)[1], seen_from[1] - _WALL_BLEND / 3)
        if share > 0:
            gap, way = distance_to_block(block, point)
            gap += (1 - share) * (reach - gap)
            if gap < found:
                found, out = gap, way
        row = next_in(blocks, area, row + 1)
    return found, out


@routine
def solid_count(solids: Solids) -> int:
    return len(solids.capsules) + len(solids.blocks) + 2


@routine
def distance_to_solid(
    solids: Solids, solid: int, point: Vector, reach: float
) -> tuple[float, Vector]:
    """The distance from one of the solids, negative inside it, and the normal that leads out.

    They are the capsules, the blocks, the mesh and the floor. Beyond `reach` it may be too short.
    """
    block = solid - len(solids.capsules)
    if block < 0:
        return _from_capsule(solids.capsules[solid], point)
    if block < len(solids.blocks):
        return distance_to_block(BlockRow(solids.blocks[block]), point)
    if block == len(solids.blocks):
        return _from_mesh(solids, point, reach, point, False)
    return point[1] - solids.floor, UP
