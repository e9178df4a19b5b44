"""Cut polygons, which may be concave, into triangles."""

import numpy as np

from purrform.geometry.arrays import Floats, Ints

_MOST_CLIPPED = 64  # corners; a larger polygon is cut as a fan, since clipping is quadratic
_MOST_EARS = 20_000  # in one mesh, since each is a step in Python


def triangulate(sizes: Ints, points: Floats) -> tuple[Ints, Ints]:
    """Triangles of corner numbers, and the polygon that each came from.

    `sizes` counts each polygon's corners, and `points` has the position of every corner.
    """
    starts, counts = sizes.cumsum() - sizes, (sizes - 2).clip(0)
    firsts = counts.cumsum() - counts
    polygons = np.repeat(np.arange(len(sizes)), counts)
    steps = np.arange(len(polygons)) - firsts[polygons]
    triangles = np.column_stack([0 * steps, steps + 1, steps + 2])

    quads = np.flatnonzero(sizes == 4)
    turned = firsts[quads[_splits_better_across(points[starts[quads, None] + np.arange(4)])]]
    triangles[turned], triangles[turned + 1] = (1, 2, 3), (3, 0, 1)

    # A fan is right unless some of its triangles face against the others.
    larger = np.flatnonzero((sizes[polygons] > 4) & (sizes[polygons] <= _MOST_CLIPPED))
    a, b, c = points[(triangles[larger] + starts[polygons[larger], None]).T]
    facing, normals = np.cross(b - a, c - a), np.zeros((len(sizes), 3))
    np.add.at(normals, polygons[larger], facing)
    concave = np.unique(polygons[larger][(facing * normals[polygons[larger]]).sum(1) < 0])
    for each in concave[counts[concave].cumsum() <= _MOST_EARS]:
        outline = points[starts[each] : starts[each] + sizes[each]]
        triangles[firsts[each] : firsts[each] + counts[each]] = _ears(outline, normals[each])
    return triangles + starts[polygons, None], polygons


def _splits_better_across(quads: Floats) -> Ints:
    """Which quads to cut from corner 1 to 3. The shorter diagonal is used unless it is outside."""
    a, b, c, d = quads.swapaxes(0, 1)

    def folds(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
        return np.asarray((np.cross(b - a, c - a) * np.cross(c - a, d - a)).sum(1) < 0)

    is_shorter = ((d - b) ** 2).sum(1) < ((c - a) ** 2).sum(1)
    first, second = folds(a, b, c, d), folds(b, c, d, a)
    return np.flatnonzero(np.where(first == second, is_shorter, first))


def _ears(outline: Floats, normal: Floats) -> list[tuple[int, int, int]]:
    """Clip ears: corners that bend outwards, and whose triangle holds no other corner."""
    axis = int(abs(normal).argmax())
    flat = outline[:, (axis + 1) % 3] + 1j * np.sign(normal[axis]) * outline[:, (axis + 2) % 3]
    places, left, ears = flat.tolist(), list(range(len(outline))), []

    def turn(a: int, b: int, c: int) -> float:
        return float(((places[b] - places[a]).conjugate() * (places[c] - places[a])).imag)

    def is_ear(a: int, b: int, c: int) -> bool:
        others = (p for p in left if places[p] not in (places[a], places[b], places[c]))
        return turn(a, b, c) > 0 and not any(
            turn(a, b, p) >= 0 and turn(b, c, p) >= 0 and turn(c, a, p) >= 0 for p in others
        )

    while len(left) > 2:
        corners = [(left[n - 2], left[n - 1], left[n]) for n in range(len(left))]
        ears.append(next((each for each in corners if is_ear(*each)), corners[0]))
        left.remove(ears[-1][1])
    return ears
