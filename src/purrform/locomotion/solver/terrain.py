"""The ground, for parts of the body that a tool has taken off their planned way."""

from purrform.geometry.arrays import Floats
from purrform.geometry.compiling import routine
from purrform.geometry.scalar import Vector, hypot

_WALL = 4.0  # walls count as slopes this steep, so that a paw climbs one and does not pop onto it


@routine
def height_at(blocks: Floats, point: Vector, berth: float) -> float:
    """Ground height under a point, with each block's top reaching `berth` past its edges.

    A row of `blocks` is x, z, the heading's sine and cosine, length, width, and its two heights.
    """
    height = 0.0
    for row in range(len(blocks)):
        dx, dz = point[0] - blocks[row, 0], point[2] - blocks[row, 1]
        sin, cos, span = blocks[row, 2], blocks[row, 3], blocks[row, 4]
        along, across = dx * sin + dz * cos, dx * cos - dz * sin
        beyond = max(0.0, abs(along) - span / 2), max(0.0, abs(across) - blocks[row, 5] / 2)
        share = min(1.0, max(0.0, along / span + 0.5))
        top = blocks[row, 6] + share * (blocks[row, 7] - blocks[row, 6])
        height = max(height, top - _WALL * max(0.0, hypot(beyond[0], beyond[1]) - berth))
    return height
