"""Which surface of a mesh an animal meets, where several lie over one another.

A mesh is a soup: its boxes may overlap or lack a side, and its faces may be flipped. So the space
under a surface is judged by what stands round it, and the way that faces point is only a hint.
Points are in metres, and `hip` is the animal's hip height.
"""

import math

from purrform.geometry.triangle_tree import Column, TriangleTree, column, level_ray, next_leaf
from purrform.geometry.vec_quat import Vector, add_scaled
from purrform.runtime.jit import routine

# In hip heights.
CRAWL = 0.7  # the least headroom that an animal goes under
_TREAD = 1.2  # the highest that a surface with nothing under it is taken for a step
_SEAM = 0.004  # triangles are this much wider, which closes hairline cracks
_HOLE, _PIT = 0.25, 0.3  # a hole is bridged if it is narrower than the first, and that much deeper

# In metres, since buildings are made for people.
_ROOM, _HALL = 1.8, 5.0  # the least height of a room, and the most if its faces point outwards
_FURNITURE = 1.0  # the tallest wide thing that is still solid with its faces flipped
_BOARD = 0.12  # two faces that are this close are a board, even if both are flipped
_CEILING = 0.4  # the thickest that is taken for one at a glance
_WALL, _PILLAR = 0.6, 3.0  # the thickest tall solid: with any faces, and with all of them outwards
_FAR = 1e4

_HALVINGS = 4  # in the search for a hole's rim
# Opposite ways are in pairs. They are a little off the axes, along which a mesh's seams run.
_WAYS = tuple(
    (math.sin(0.01 + eighth * math.pi / 4), 0.0, math.cos(0.01 + eighth * math.pi / 4))
    for eighth in (0, 4, 2, 6, 1, 5, 3, 7)
)


@routine
def storey(mesh: TriangleTree, floor: float, hip: float, feet: Vector) -> tuple[float, float]:
    """The height of the ground that is met by an animal with its feet here, and of its ceiling.

    `floor` is the level ground under the whole mesh. Feet that are well below it ask for the mesh's
    lowest storey.
    """
    x, level, z = feet
    seam = _SEAM * hip
    found = column(mesh, (x, level + CRAWL * hip, z), seam)
    ground = max(found.below, floor)
    if level - ground > _PIT * hip:
        ground = _bridged(mesh, hip, (x, level + _PIT * hip, z), ground)
    is_buried = level < floor - _PIT * hip and found.below == -math.inf
    while found.above < math.inf:
        base = max(level, ground)
        headroom = found.above - base
        is_next_step = headroom < min(_TREAD * hip, level - ground + seam)
        is_met = is_buried or is_next_step or headroom < CRAWL * hip
        if not (is_met or _is_solid(mesh, hip, (x, base, z), found)):
            break
        found, is_buried = column(mesh, (x, found.above + seam, z), seam), False
        ground = found.below
    if is_buried:  # the mesh has nothing here
        ground = _bridged(mesh, hip, (x, math.inf, z), ground)
    return ground, found.above


@routine
def _bridged(mesh: TriangleTree, hip: float, over: Vector, bottom: float) -> float:
    """The height of the rim, if a point is over a small hole, and otherwise `bottom`."""
    widest, least = _HOLE * hip, bottom + _PIT * hip
    x, y, z = over
    first, stop, _ = next_leaf(
        mesh, (x - widest, least, z - widest), (x + widest, y, z + widest), 0
    )
    if first == stop:  # there is nothing that could be a rim
        return bottom
    for pair in range(0, 4, 2):
        one, near = _rim(mesh, hip, over, _WAYS[pair], least)
        if one <= widest:
            other, far = _rim(mesh, hip, over, _WAYS[pair + 1], least)
            if abs(far - near) < one + other <= widest * (1 + 2 * 0.5**_HALVINGS):
                return near + (far - near) * one / (one + other)
    return bottom


@routine
def _rim(
    mesh: TriangleTree, hip: float, over: Vector, way: Vector, least: float
) -> tuple[float, float]:
    """How far it is to ground that is over `least`, or infinity, and that ground's height."""
    near, far = 0.0, _HOLE * hip
    rim = column(mesh, add_scaled(over, way, far), _SEAM * hip).below
    if rim < least:
        return math.inf, rim
    for _ in range(_HALVINGS):
        middle = (near + far) / 2
        height = column(mesh, add_scaled(over, way, middle), _SEAM * hip).below
        near, far, rim = (middle, far, rim) if height < least else (near, middle, height)
    return far, rim


@routine
def _is_solid(mesh: TriangleTree, hip: float, base: Vector, found: Column) -> bool:
    """Whether the space from a point up to the next surface is inside something."""
    headroom, is_top = found.above - base[1], found.above_facing > 0
    # A top with something lying on it faces both ways, which adds up to neither.
    is_tall = found.above - found.below > (_ROOM if found.above_facing >= 0 else _FURNITURE)
    thickest = _BOARD if is_top else _CEILING if is_tall and found.below > -math.inf else _ROOM
    is_slab = _is_slab(mesh, hip, base, found, thickest)
    is_low = headroom < _TREAD * hip
    if is_slab and not is_low:
        return False
    if not is_slab and (found.below == -math.inf or (is_top and is_low)):
        return True  # a hill, or the tread of a stair
    start = base[0], base[1] + CRAWL * hip / 2, base[2]
    aloft = base[0], found.above - _BOARD, base[2]  # over the furniture, with its narrow gaps
    if is_tall and not (_is_under_hill(mesh, hip, start, found) or _is_narrow(mesh, aloft, is_top)):
        return False
    # Under a face that says it is a top, fewer walls are proof enough, and one may be missing.
    is_trusted = is_top and not is_slab
    spare = int(is_trusted)
    for index in range(4 if is_trusted else 8):
        far, is_back = level_ray(mesh, start, _WAYS[index], _FAR)
        if far < _FAR:
            # A wall of the room that the thing stands in is not one of its own.
            inside = add_scaled(start, _WAYS[index], max(0.0, far - 4 * _SEAM * hip))
            there = column(mesh, inside, _SEAM * hip)
            is_alike = there.below > found.below - _BOARD and there.above < math.inf
            is_own = (is_trusted and is_back) or (is_tall and there.above < found.above + _BOARD)
            if (is_alike and is_own) or there.above - there.below <= _ROOM:
                continue
        spare -= 1
        if spare < 0:
            return False
    return True


@routine
def _is_slab(mesh: TriangleTree, hip: float, base: Vector, found: Column, thickest: float) -> bool:
    """Whether the next surface up has one facing the other way within `thickest` above it."""
    facing, highest = found.above_facing, found.above + thickest
    # Where boards overlap, as the treads of a stair may, several undersides come before a top.
    while facing < 0 and found.beyond_facing < 0 and found.beyond < highest:
        found = column(mesh, (base[0], found.above + _SEAM * hip, base[2]), _SEAM * hip)
    return facing * found.beyond_facing < 0 and found.beyond < highest


@routine
def _is_under_hill(mesh: TriangleTree, hip: float, start: Vector, found: Column) -> bool:
    """Whether a point is between a bottom and a top that are not those of a plain room."""
    if found.below_facing >= 0 or found.above_facing <= 0:
        return False
    beside = column(mesh, add_scaled(start, _WAYS[4], _BOARD), _SEAM * hip).above
    return found.above - found.below > _HALL or _SEAM * hip < abs(beside - found.above) < _BOARD


@routine
def _is_narrow(mesh: TriangleTree, start: Vector, is_top: bool) -> bool:
    """Whether a point is between two faces that are close enough to be those of one tall solid."""
    widest = _PILLAR if is_top else _WALL
    for pair in range(0, 4, 2):
        one, is_back = level_ray(mesh, start, _WAYS[pair], widest)
        if one < widest:
            other, is_also_back = level_ray(mesh, start, _WAYS[pair + 1], widest)
            if one + other < (widest if is_back and is_also_back else _WALL):
                return True
    return False
