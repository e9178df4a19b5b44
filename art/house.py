"""Build the house that `--stage house` uses: `uv run python -m art.house`.

The hall is at the origin. Stairs lead along +Z to a landing with a table and a sofa. It is open on
the -X side, like a doll's house, so that a camera can see in. Lengths are in metres.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from purrform.export.scenery import SceneBuilder
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.writer import write_document
from purrform.stage.props import Mesh, ball, join, lathe, noise, paint
from purrform.stage.stage import HOUSE

RISERS, RISE, GOING = 6, 0.16, 0.29
FOOT = 0.9  # the z of the first riser
EDGE = FOOT + (RISERS - 1) * GOING  # and of the last
UP = RISERS * RISE  # the landing's height
OPEN, WALL = -2.4, 1.3  # the x of the open side, and of the long wall
FRONT, BACK = -0.9, 7.2  # the z of the wall with the door, and of the far one
TOP, THICK = 3.3, 0.12  # of the walls


def boards():
    grain = noise(7, 16, 0.6)
    down, across = np.indices(grain.shape)
    board, random = across // 16, np.random.default_rng(3)
    along = (down + random.integers(0, len(grain), 8)[board]) % len(grain)
    seams = (across % 16 == 0) | (along == 0)
    return random.uniform(0.86, 0.97, 8)[board] + 0.012 * grain - 0.12 * seams


def tiles():
    down, across = np.indices((128, 128))
    joints = (down % 64 < 1) | (across % 64 < 1)
    return 0.97 - 0.2 * ((down // 64 + across // 64) % 2) - 0.1 * joints + 0.006 * noise(2, 2, 2)


CLOTH = 0.93 + 0.025 * noise(6, 0.6, 0.6)
# Each material, and the metres that its texture covers.
PAINTS = {
    "boards": (paint("boards", 0xD2AE80, 0.7, boards()), 1.1),
    "tiles": (paint("tiles", 0xE4E2D8, 0.5, tiles()), 0.6),
    "oak": (paint("oak", 0xB98A58, 0.6, 0.93 + 0.02 * noise(9, 14, 0.7)), 0.5),
    "walnut": (paint("walnut", 0x80553A, 0.6, 0.92 + 0.025 * noise(8, 14, 0.7)), 0.5),
    "plaster": (paint("plaster", 0xF4EBDD), 1),
    "panels": (paint("panels", 0xA9C4BC, 0.7), 1),
    "trim": (paint("trim", 0xFBF8F2, 0.6), 1),
    "door": (paint("door", 0xC2564A, 0.5), 1),
    "velvet": (paint("velvet", 0x3F7391, shade=CLOTH), 0.25),
    "mustard": (paint("mustard", 0xEDBB4C, shade=CLOTH), 0.25),
    "runner": (paint("runner", 0x5F8796, shade=CLOTH), 0.25),
    "rug": (paint("rug", 0xEFE6D4, shade=CLOTH), 0.3),
    "clay": (paint("clay", 0xC9785A), 1),
    "leaves": (paint("leaves", 0x5C9457, 0.6), 1),
    "sky": (replace(paint("sky", 0xD5EAF6), unlit=True), 1),
}


def box(x, y, z, radius=0.0):
    """A box from a pair of limits on each axis. `radius` rounds its edges."""
    low, high = np.transpose([x, y, z])
    middle, half = (low + high) / 2, (high - low) / 2
    curve = radius * np.array([0, 0.55, 1] if radius else [0])
    stops = [np.r_[-(size - radius + curve[::-1]), size - radius + curve] for size in half]
    faces = []
    for axis in range(3):
        u, v = (axis + 1) % 3, (axis + 2) % 3
        for side in (-1, 1):
            points = np.zeros((len(stops[u]), len(stops[v]), 3))
            points[..., u], points[..., v] = np.meshgrid(stops[u], stops[v], indexing="ij")
            points[..., axis] = side * half[axis]
            index = np.arange(points[..., 0].size).reshape(points.shape[:2])
            a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
            triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)[:, ::side]
            points = points.reshape(-1, 3)
            core = points.clip(radius - half, half - radius)
            normals = points - core if radius else side * np.eye(3)[[axis] * len(points)]
            normals /= np.linalg.norm(normals, axis=1, keepdims=True)
            points = middle + core + radius * normals
            faces.append(Mesh(points, normals, points[:, [v, u] if axis else [u, v]], triangles))
    return join(faces)


def shell():
    """The floors and the walls."""
    yield "tiles", box((OPEN, WALL), (-0.08, 0), (FRONT - 1.2, EDGE))
    yield "panels", box((OPEN, WALL), (-0.08, UP - 0.04), (EDGE + 0.015, BACK))
    yield "boards", box((OPEN - 0.02, WALL), (UP - 0.04, UP), (EDGE, BACK))
    yield "plaster", box((WALL, WALL + THICK), (-0.08, TOP), (FRONT - THICK, BACK + THICK))
    yield "plaster", box((OPEN, WALL), (-0.08, TOP), (BACK, BACK + THICK))
    for floor, along in (0, (FRONT, EDGE)), (UP, (EDGE, BACK)):
        yield "panels", box((WALL - 0.01, WALL), (floor, floor + 0.95), along)
        yield "trim", box((WALL - 0.025, WALL), (floor, floor + 0.11), along)
        yield "trim", box((WALL - 0.03, WALL), (floor + 0.95, floor + 0.99), along)
    yield "panels", box((OPEN, WALL), (UP, UP + 0.95), (BACK - 0.01, BACK))
    yield "trim", box((OPEN, WALL), (UP, UP + 0.11), (BACK - 0.025, BACK))
    yield "trim", box((OPEN, WALL), (UP + 0.95, UP + 0.99), (BACK - 0.03, BACK))
    yield "sky", box((WALL - 0.012, WALL), (UP + 1.1, UP + 2.05), (3.2, 4.6))
    for z in 3.2, 3.9, 4.6:
        yield "trim", box((WALL - 0.04, WALL), (UP + 1.1, UP + 2.05), (z - 0.03, z + 0.03))
    for y in UP + 1.08, UP + 1.7, UP + 2.05:
        yield "trim", box((WALL - 0.045, WALL), (y - 0.025, y + 0.025), (3.15, 4.65))


def doorway():
    """The front wall, whose door stands open to the porch."""
    through, frame = (FRONT - THICK, FRONT), (FRONT - THICK - 0.02, FRONT + 0.02)
    for across in (-1.5, -0.45), (0.45, WALL):
        yield "plaster", box(across, (0, TOP), through)
        yield "panels", box(across, (0, 0.95), (FRONT, FRONT + 0.01))
        yield "trim", box(across, (0, 0.11), (FRONT, FRONT + 0.018))
        yield "trim", box(across, (0.95, 0.99), (FRONT, FRONT + 0.018))
    yield "plaster", box((-0.45, 0.45), (2.05, TOP), through)
    for x in -0.47, 0.47:
        yield "trim", box((x - 0.04, x + 0.04), (0, 2.03), frame)
    yield "trim", box((-0.51, 0.51), (2.03, 2.11), frame)
    yield "door", box((0.43, 0.47), (0.01, 2.02), (FRONT - 1.0, FRONT - 0.14))
    for height in (0.2, 0.9), (1.1, 1.85):
        yield "door", box((0.415, 0.485), height, (FRONT - 0.86, FRONT - 0.28), 0.012)
    yield "mustard", ball().placed((0.395, 1.0, FRONT - 0.93), 0.03)


def stairs():
    for step in range(1, RISERS + 1):
        front, top = FOOT + (step - 1) * GOING, step * RISE
        yield (
            "runner",
            box((-0.36, 0.36), (top - RISE, top + 0.002), (front - 0.003, front + GOING)),
        )
        if step < RISERS:
            yield "trim", box((-0.5, WALL), (0, top - 0.035), (front + 0.012, EDGE + 0.015))
            yield "oak", box((-0.52, WALL), (top - 0.035, top), (front, front + GOING + 0.015))
    yield "trim", box((-0.5, WALL), (UP - RISE, UP - 0.04), (EDGE + 0.012, EDGE + 0.02))


def table(x=-0.45, z=3.95):
    yield "walnut", box((x - 0.6, x + 0.6), (UP + 0.5, UP + 0.54), (z - 0.4, z + 0.4), 0.015)
    leg = lathe([0, 0.016, 0.017, 0.028, 0], [0, 0, 0.01, 0.505, 0.505], 12)
    for across in -0.52, 0.52:
        for along in -0.32, 0.32:
            yield "walnut", leg.placed((x + across, UP, z + along))
    vase = lathe([0, 0.035, 0.06, 0.06, 0.025, 0.03], [0, 0, 0.04, 0.09, 0.16, 0.19])
    yield "trim", vase.placed((x - 0.2, UP + 0.54, z + 0.1))
    yield "door", box((x - 0.4, x - 0.16), (UP + 0.54, UP + 0.57), (z - 0.28, z - 0.1), 0.004)
    yield "rug", box((x - 1.0, x + 1.0), (UP, UP + 0.002), (z - 0.8, z + 0.8))


def sofa(front=0.3, near=5.0, far=7.0):
    back = WALL - 0.04
    yield "velvet", box((front + 0.02, back), (UP + 0.07, UP + 0.26), (near, far), 0.025)
    yield (
        "velvet",
        box((front, back - 0.15), (UP + 0.25, UP + 0.4), (near + 0.14, far - 0.14), 0.035),
    )
    yield "velvet", box((back - 0.2, back), (UP + 0.2, UP + 0.85), (near + 0.02, far - 0.02), 0.07)
    for z in near, far - 0.16:
        yield "velvet", box((front + 0.01, back), (UP + 0.2, UP + 0.6), (z, z + 0.16), 0.06)
        for x in front + 0.06, back - 0.1:
            yield "walnut", box((x, x + 0.05), (UP, UP + 0.08), (z + 0.055, z + 0.105))
    pillow = box((-0.05, 0.05), (0, 0.36), (-0.19, 0.19), 0.048)
    for name, z in ("rug", near + 0.4), ("panels", far - 0.4):
        yield name, pillow.placed((back - 0.3, UP + 0.4, z), 1, (0, 0, -14))


def plant(*at):
    pot = lathe(
        [0, 0.1, 0.102, 0.14, 0.15, 0.15, 0.13, 0], [0, 0, 0.01, 0.22, 0.22, 0.26, 0.26, 0.24]
    )
    yield "clay", pot.placed(at)
    for n in range(13):
        length = 0.33 - 0.012 * n
        leaf = ball(8).placed((0, length, 0), (0.05, length, 0.008))
        yield "leaves", leaf.placed(np.add(at, (0, 0.2, 0)), 1, (6 + 2.8 * n, 137.5 * n, 0))


def house():
    pieces = {
        "rooms": shell(),
        "door": doorway(),
        "stairs": stairs(),
        "table": table(),
        "sofa": sofa(),
        "plants": [*plant(0.95, 0, 0.35), *plant(0.95, UP, 4.6)],
    }
    document = Document()
    builder, nodes = SceneBuilder(document), []
    for name, meshes in pieces.items():
        groups = defaultdict(list)
        for finish, mesh in meshes:
            groups[finish].append(replace(mesh, uvs=mesh.uvs / PAINTS[finish][1]))
        nodes.append(builder.node(name, tuple((join(v), PAINTS[k][0]) for k, v in groups.items())))
    document.json |= {"scene": 0, "scenes": [{"nodes": nodes}]}
    return document


if __name__ == "__main__":
    write_document(house(), HOUSE)
