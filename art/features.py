"""The small meshes of the face: eyeballs, nose, tongue and whiskers. Modelled in head space."""

import numpy as np
from scipy.spatial.transform import Rotation

from art.eyelids import EYE_RADIUS
from art.fields import emerge, mix, ramp, spline, unit
from art.head import from_ear, skull
from art.parts import Part, encode
from art.remeshing import vertex_normals
from art.skeleton import EYE_CENTRE, INDEX, MIRROR, NAMES, from_head
from purrform.geometry.arrays import Floats, Ints

_GAZE = 14.5  # degrees outwards; irises that face dead ahead look crossed in slanting sockets


def _rigid(count: int, joint: str) -> Floats:
    return np.tile(np.eye(len(NAMES))[INDEX[joint]], (count, 1))


def _tube(rings: int, spokes: int) -> Ints:
    """Triangles for a first pole, then rings of vertices, then a last pole."""
    grid = 1 + np.arange(rings * spokes).reshape(rings, spokes)
    grid = np.vstack([np.zeros(spokes, int), grid, np.full(spokes, grid.size + 1)])
    beside = np.roll(grid, -1, 1)
    first = np.stack([grid[:-1], grid[1:], beside[1:]], -1)[:-1]
    second = np.stack([grid[:-1], beside[1:], beside[:-1]], -1)[1:]
    return np.vstack([first, second]).reshape(-1, 3)


def _ball(latitudes: Floats, spokes: int) -> tuple[Floats, Ints]:
    """A unit ball with rings at these angles in degrees from +Z."""
    around, down = np.meshgrid(np.arange(spokes) * 2 * np.pi / spokes, np.radians(latitudes))
    rings = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)])
    points = np.vstack([[0, 0, 1], rings.reshape(3, -1).T, [0, 0, -1]])
    return points, _tube(len(latitudes), spokes)


def _grid(size: int) -> tuple[Floats, Floats]:
    """The x and y, from -1 to 1 with y up, of each pixel of a square picture."""
    steps = (np.arange(size) + 0.5) * 2 / size - 1
    x, y = np.meshgrid(steps, -steps)
    return x.ravel(), y.ravel()


def _iris(side: float) -> Floats:
    """An eyeball seen from the front."""
    x, y = _grid(512)
    radius, around = np.hypot(x, y), np.arctan2(y, x)
    noise = np.random.default_rng(5).normal(size=150)
    fibres = np.interp(around, np.linspace(-np.pi, np.pi, len(noise)), noise)
    colour = mix((222, 212, 96), (136, 182, 78), ramp(radius + 0.025 * fibres, 0.3, 0.62))
    colour *= 1 + 0.035 * fibres[:, None]
    colour = mix(colour, (214, 226, 120), 0.6 * ramp(np.hypot(x / 1.5, y + 0.45), 0.3, 0))
    colour = mix(colour, (44, 76, 38), ramp(radius, 0.6, 0.74))
    colour = mix(colour, (120, 130, 84), ramp(radius, 0.76, 0.9))
    colour *= 1 - 0.55 * ramp(y, 0.05, 0.58)[:, None]  # the shadow of the brow
    pupil = np.hypot(x / 0.39, y / 0.475)
    colour = mix(colour, (14, 12, 16), ramp(pupil, 1.04, 0.97))
    # Painted, so that the eyes are alive under any light. Both are lit from the same side.
    x = x + side * 0.05
    colour = mix(colour, (255, 255, 255), ramp(np.hypot(x + 0.15, y - 0.21), 0.115, 0.095))
    colour = mix(colour, (235, 245, 240), 0.7 * ramp(np.hypot(x - 0.18, y + 0.2), 0.055, 0.035))
    return colour.reshape(512, 512, 3)


def eyes() -> Part:
    ball, triangles = _ball(np.array([9, 18, 27, 36, 45, 55, 67, 85, 125]), 24)
    left, right = (Rotation.from_euler("y", a, degrees=True).apply(ball) for a in (_GAZE, -_GAZE))
    points = np.vstack([EYE_CENTRE + left * EYE_RADIUS, EYE_CENTRE * MIRROR + right * EYE_RADIUS])
    flat = np.where(ball[:, 2:] > 0, ball[:, :2], unit(ball[:, :2] + (0, 1e-6)))
    uvs = flat * (0.25, -0.5) + (0.25, 0.5)
    return Part(
        "eyes",
        from_head(points),
        np.vstack([left, right]),
        np.vstack([triangles, triangles + len(ball)]),
        np.vstack([_rigid(len(ball), "eye_L"), _rigid(len(ball), "eye_R")]),
        roughness=0.15,
        uvs=np.vstack([uvs, uvs + np.array([0.5, 0])]),
        jpeg=encode(np.hstack([_iris(1), _iris(-1)]), 92),
    )


def nose() -> Part:
    ball, triangles = _ball(np.array([15, 30, 48, 68, 90, 125]), 24)
    x, y, z = ball.T
    # A rounded triangle, point down, that wraps back round the muzzle.
    shape = np.column_stack([6 * x * (1 + 0.5 * y), 4.1 * y + 1.7 * x**2 - 0.7 * y**2, 3.4 * z])
    shape[:, 2] -= 0.04 * shape[:, 0] ** 2 + 0.05 * shape[:, 1] ** 2
    points = from_head(shape + np.array([0, -11.9, 50.9]))
    u, v = _grid(128)
    colour = mix((214, 118, 118), (240, 158, 150), ramp(v, -0.8, 0.6))
    nostril = np.hypot((np.abs(u) - 0.62) / 0.33, (v + 0.42 - 0.3 * np.abs(u)) / 0.22)
    colour = mix(colour, (120, 52, 56), ramp(nostril, 1.2, 0.5))
    colour = mix(colour, (170, 84, 88), ramp(np.abs(u), 0.08, 0) * ramp(v, 0, -0.6))
    normals, weights = vertex_normals(points, triangles), _rigid(len(points), "head")
    uvs, jpeg = ball[:, :2] * (0.49, -0.49) + 0.5, encode(colour.reshape(128, 128, 3), 92)
    return Part("nose", points, normals, triangles, weights, 0.5, uvs=uvs, jpeg=jpeg)


def tongue() -> Part:
    ball, triangles = _ball(np.array([20, 42, 70, 105, 145]), 12)
    shape = ball * (6.5, 1.6, 11.5)
    shape[:, 1] += 0.9 * np.abs(ball[:, 0])  # the groove down its middle
    points = from_head(shape + np.array([0, -22.4, 33]))
    normals, weights = vertex_normals(points, triangles), _rigid(len(points), "jaw")
    return Part("tongue", points, normals, triangles, weights, 0.4, (232, 122, 132))


def _strand(line: Floats, radii: Floats) -> tuple[Floats, Ints]:
    """A three-sided hair along a line, ending in a point."""
    around = np.arange(3)[:, None] * 2 * np.pi / 3
    along = unit(np.diff(line, axis=0))
    side = unit(np.cross(along, (0, 0, 1)))[:, None]
    circle = side * np.cos(around) + np.cross(side, along[:, None]) * np.sin(around)
    tube = (line[:-1, None] + radii[:, None, None] * circle).reshape(-1, 3)
    return np.vstack([line[0] - along[0], tube, line[-1]]), _tube(len(radii), 3)


def whiskers() -> Part:
    """The whiskers, and the wisps that grow across each ear."""
    # Each has the (x, y) of its root, then the offsets of its middle and its tip.
    hairs = (
        ((12, -15.5), (22, 5, 1), (46, 5, -6)),
        ((14, -17.5), (25, 1.5, 1), (52, -4, -7)),
        ((13, -19.5), (24, -2.5, 3), (49, -13, -3)),
        ((12, -21.5), (20, -6, 2), (39, -20, -4)),
    )
    # Each has its root, middle and tip in ear space.
    wisps = (
        ((-14, 7, 0), (-7, 8, 2.5), (1, 13, 2)),
        ((-14, 9, 0), (-7, 12, 2), (0, 19, 1)),
        ((-13, 12, 0), (-8, 16, 1.5), (-3, 23, 1)),
        ((-11, 16, 0), (-7.5, 20, 1), (-4, 26, 0.5)),
    )
    lines = []
    for (x, y), middle, tip in hairs:
        root = emerge(skull, np.array([x, y, 40.0]), np.array([[0, 0, 1.0]]))[0] - (0.6, 0, 0.6)
        path = root + spline(((0, 0, 0), middle, tip), 9)
        lines.append((path, np.linspace(0.34, 0.13, 8), ("head", "head")))
    for wisp in wisps:
        path = from_ear(spline(wisp, 5))
        lines.append((path, np.array([0.9, 0.8, 0.55, 0.3]), ("ear_L", "ear_R")))
    points, triangles, weights = np.empty((0, 3)), np.empty((0, 3), int), []
    for path, radii, joints in lines:
        for line, joint in zip((path, path * MIRROR), joints, strict=True):
            strand, faces = _strand(line, radii)
            triangles = np.vstack([triangles, faces + len(points)])
            points = np.vstack([points, from_head(strand)])
            weights.append(_rigid(len(strand), joint))
    # Leaning the normals up and forward keeps the undersides from drawing dark lines.
    normals = unit(vertex_normals(points, triangles) + np.array([0, 0.7, 0.7]))
    return Part("whiskers", points, normals, triangles, np.vstack(weights), 0.8, (250, 234, 212))
