"""Where the tabby's stripes run: tapered brush strokes, cast onto the skin from inside."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from art.fields import Vector, emerge, spline, unit
from art.head import skin
from art.skeleton import HEAD_SCALE, TAIL_BASE, TAIL_DIRECTION, from_head
from purrform.geometry.arrays import Floats

_DABS = 160  # along each stroke

# Origins and directions of rays, and the stroke's half width where each leaves the skin.
Stroke = tuple[Floats, Floats, Floats]


def _taper(width: float, start: float = 0.0) -> Floats:
    """A pointed brush; `start` cuts that share off its first point, to begin blunt."""
    return np.asarray(width * np.sin(np.linspace(start, 1, _DABS) * np.pi).clip(0) ** 0.7)


def _wobble(rng: np.random.Generator, size: float, knots: int = 7) -> Floats:
    return spline(rng.normal(0, size, (knots, 1)), _DABS)[:, 0]


def _hoop(centres: Floats, up: Vector, start: float, end: float, widths: Floats) -> Stroke:
    """A stroke round an axis, between angles in degrees from `up` towards the left."""
    angles = np.radians(np.linspace(start, end, _DABS))[:, None]
    return centres, np.cos(angles) * unit(up) + np.sin(angles) * (1, 0, 0), widths


def _trunk(rng: np.random.Generator) -> Iterator[Stroke]:
    along = np.linspace(0, 1, _DABS)
    for n, z in enumerate(np.linspace(-80, 72, 7) + rng.normal(0, 1.5, 7)):
        bow = -13 * np.sin(along * 2.6) + 7 * along + _wobble(rng, 1.5, 7)
        centres = np.column_stack([0 * along, 212 + 0 * along, z + bow])
        widths = _taper(7, 0.3) * (1 + _wobble(rng, 0.18, 10))
        if n % 2:  # every other stripe breaks, and goes on as a dash
            gap = rng.uniform(0.5, 0.66)
            widths = np.interp(along, along * gap, widths, right=0)
            widths += np.interp(along, gap + 0.04 + along * (0.96 - gap), _taper(4.4), left=0)
        yield _hoop(centres, (0, 1, 0), 0, rng.uniform(118, 134), widths)
    for y, z, end in ((228, 120, 50), (244, 146, 112), (262, 166, 96)):
        centres = np.column_stack([0 * along, y - 6 * along, z + _wobble(rng, 1.4)])
        yield _hoop(centres, (0, 1, -0.55), 0, end, _taper(5.8, 0.3))
    back = spline(
        ((0, 285, 195), (0, 240, 150), (0, 220, 40), (0, 235, -90), (0, 250, -190)), _DABS
    )
    yield (
        back,
        np.tile((0, 1, -0.3), (_DABS, 1)),
        (4.8 + _wobble(rng, 0.8, 16)) * np.minimum(0.3 + 5 * along, 1),
    )


def _limbs(rng: np.random.Generator) -> Iterator[Stroke]:
    # Over haunch and shoulder: the half width, then (x, y, z) inside the body.
    for width, *path in (
        (5.4, (0, 262, -106), (22, 250, -110), (34, 226, -106), (38, 200, -90)),
        (5.8, (0, 262, -130), (22, 248, -136), (34, 212, -130), (40, 176, -96)),
        (5.4, (0, 258, -156), (18, 244, -160), (32, 208, -156), (40, 176, -128), (41, 152, -96)),
        (4.4, (24, 200, -174), (36, 166, -156), (40, 142, -128), (40, 132, -108)),
        (5.0, (0, 255, 94), (22, 244, 92), (34, 216, 94), (36, 192, 112)),
        (4.2, (28, 232, 116), (32, 212, 126), (28, 196, 146)),
    ):
        centres = spline(np.array(path) + rng.normal(0, 1.6, (len(path), 3)) * (0, 1, 1), _DABS)
        centres[:, 2] += _wobble(rng, 1.2, 8)
        outward = np.column_stack(
            [centres[:, 0], np.maximum(centres[:, 1] - 228, 0), np.zeros(_DABS)]
        )
        yield (
            centres,
            outward,
            _taper(1.15 * width, 0.3 * (path[0][0] == 0)) * (1 + _wobble(rng, 0.15)),
        )
    # Bracelets: centre, half width, and how far the front is tipped up.
    for centre, width, tip in (
        ((38, 166, 108), 4.6, -0.25),
        ((38, 140, 100), 4.4, -0.2),
        ((37, 116, 98), 3.9, -0.1),
        ((36, 94, 100), 3.1, -0.1),
        ((39, 124, -136), 4.0, -0.5),
        ((37, 104, -152), 3.4, -0.6),
        ((36, 84, -166), 2.6, -0.4),
    ):
        centres = np.add(centre, _wobble(rng, 1.5)[:, None] * (0, 1, 0))
        high = centre[1] > 120
        yield _hoop(
            centres, (0, tip, 1), 0 if high else -70, 165 if high else 215, _taper(1.15 * width)
        )


def _face() -> Iterator[Stroke]:
    # The half width, then places in head space that the stroke passes over.
    for width, *path in (
        (2.6, (0, 27, 30), (0, 35, 17), (0, 38, -5), (0, 28, -30), (0, 8, -42)),
        (2.4, (8, 28, 27), (8.5, 34, 15), (8.5, 38, -4), (11, 27, -29), (14, 6, -40)),
        (1.9, (-0.5, 15, 41), (3.5, 22, 36), (8.5, 31, 23)),
        (2.3, (7.5, 32, 21), (11.5, 26, 30), (13, 18, 37)),
        (1.7, (18, 30, 20), (21, 26, 25), (23, 20.5, 30)),
        (2.6, (31, 2, 30), (39, 1, 20), (45, -3, 6), (44, -11, -10)),
        (2.2, (28, -13, 30), (37, -12.5, 22), (44, -16, 11), (44, -24, 0)),
        (3.0, (20, 26, -24), (24, 12, -33), (28, -8, -32)),
    ):
        directions = spline(path, _DABS)
        yield from_head(0.6 * directions), directions, _taper(width * HEAD_SCALE)


def _stroke_distance(points: Floats) -> Floats:
    """Distance to the edge of the nearest stroke, negative within it. The two sides differ."""
    distance = np.full(len(points), 12.0)
    for seed, side in ((3, 1), (8, -1)):
        rng = np.random.default_rng(seed)
        strokes = zip(*_trunk(rng), *_limbs(rng), *_face(), strict=True)
        origins, directions, widths = (np.concatenate(column) for column in strokes)
        dabs = emerge(skin, origins, directions)[widths > 0.2] * (side, 1, 1)
        here = points[:, 0] * side > -8
        # A fourth coordinate sets thin dabs further off, so that they never hide broad ones.
        radii = widths[widths > 0.2]
        tree = KDTree(np.column_stack([dabs, np.sqrt(radii.max() ** 2 - radii**2)]))
        nearest = tree.query(np.pad(points[here], ((0, 0), (0, 1))), distance_upper_bound=20)[1]
        nearest = np.minimum(nearest, len(dabs) - 1)  # a miss is far from any dab
        gaps = np.linalg.norm(points[here] - dabs[nearest], axis=1) - radii[nearest]
        distance[here] = np.minimum(distance[here], gaps)
    return distance


def stripe_distance(points: Floats) -> Floats:
    """Distance to the nearest stroke or ring of the tail, negative within it."""
    offset = points - TAIL_BASE
    along = offset @ TAIL_DIRECTION
    above = offset @ np.cross((1, 0, 0), TAIL_DIRECTION)
    phase = along + 0.16 * above + 1.6 * np.sin(0.13 * offset[:, 0] + 0.07 * along)
    rings = np.abs(phase % 33 - 16.5) - (5 + 0.012 * along + 0.1 * above)
    on_tail = (along > 4) & (along < 262) & (points[:, 1] > 232)
    return np.minimum(_stroke_distance(points), np.where(on_tail, rings, 12))
