"""What the post and the bird look like, for pictures and GLBs alike. Metres."""

from dataclasses import replace

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.stage import post as sizes
from purrform.stage.post import Post
from purrform.stage.shapes import (
    TEXELS,
    Mesh,
    Model,
    ball,
    hoop,
    join,
    lathe,
    noise,
    paint,
    rod,
    sheet,
)

_PITCH = 0.024  # of the rope, in heights of the post
_ROPE_TOP = 0.94


def post_model(post: Post) -> Model:
    """With its foot at the origin and its arm along +Z."""
    arm, trunk, top = post.arm / post.height, sizes.TRUNK_RADIUS, sizes.TRUNK_HEIGHT
    base = rod(sizes.BASE_RADIUS, 0.0, sizes.BASE_HEIGHT, 0.022, 40)
    base = replace(base, uvs=4.5 * (base.positions[:, ::2] * (1 + 4 * base.positions[:, 1:2])))
    wood = join(
        [
            rod(1.12 * trunk, _ROPE_TOP - 0.004, top - 0.022, 0.012, 24),
            ball(20).placed((0, top - 0.024, 0), (0.8 * trunk, 0.024, 0.8 * trunk)),
            rod(sizes.ARM_RADIUS, -1.45 * trunk, arm, 0.006, 12).placed((0, 1, 0), 1, (90, 0, 0)),
        ]
    )
    bead = ball().placed((0, 1, arm), 1.6 * sizes.ARM_RADIUS)
    collar = hoop(1.03 * trunk, 0.014, 28).placed((0, sizes.BASE_HEIGHT + 0.004, 0))
    pile = 0.88 + 0.055 * noise(1, 0.9, 0.9) + 0.025 * noise(2, 3, 3)
    model = (
        (base, paint("carpet", 0xD9776F, shade=pile)),
        (_rope(), paint("sisal", 0xF0D7A2, shade=_strands())),
        (wood, paint("wood", 0xB98352, 0.6, 0.9 + 0.05 * noise(3, 22, 1.2))),
        (join([bead, collar]), paint("trim", 0xF6EBD7, 0.7)),
    )
    return tuple((mesh.placed(size=post.height), material) for mesh, material in model)


def _rope() -> Mesh:
    """The trunk: a cylinder with one rope's ridge winding up it."""
    low, across = sizes.BASE_HEIGHT - _PITCH, np.array([0.0, 0.12, 0.5, 0.88])
    turns = int((_ROPE_TOP - low) / _PITCH) + 1
    around, rows = np.meshgrid(np.linspace(0, 1, 19), np.add.outer(range(turns), across).ravel())
    radii = sizes.TRUNK_RADIUS + _PITCH * 0.36 * (2 * np.sqrt(rows % 1 * (1 - rows % 1)) - 1)
    # Each row ends where the next turn begins, so the grid is closed before it is sheared.
    rings = np.stack([np.sin(2 * np.pi * around), 0 * around, np.cos(2 * np.pi * around)], axis=-1)
    points = rings * radii[..., None]
    points[..., 1] = low + _PITCH * rows
    mesh = sheet(points, np.stack([3 * around, rows / 4], axis=-1))
    mesh.positions[:, 1] += _PITCH * around.ravel()
    return mesh


def _strands() -> Floats:
    """Four turns of twisted rope, with a dark groove between each two."""
    down, along = np.mgrid[:TEXELS, :TEXELS] / TEXELS
    ridge = np.abs(np.sin(4 * np.pi * down)) ** 0.5
    twist = np.abs(np.sin(np.pi * (5 * along + 6 * down + 0.06 * noise(4, 4, 9)))) ** 0.6
    return np.asarray((0.62 + 0.38 * ridge) * (0.8 + 0.2 * twist) + 0.025 * noise(5, 0.8, 3))


def bird_model(post: Post) -> Model:
    """With its middle at the origin and its beak along +Z. It is laid out in its own radii."""
    drop = ball(14, 0.35)
    head, loop = np.array([0.0, 0.62, 0.55]), sizes.LOOP / sizes.BIRD_RADIUS

    def feather(
        root: tuple[float, ...], size: tuple[float, ...], angles: tuple[float, ...]
    ) -> Mesh:
        """A drop that is `size` wide, long and thick, with its narrow end at `root`."""
        return drop.placed((0, size[1], 0), size, (180, 0, 0)).placed(root, 1, angles)

    def on_head(way: tuple[float, float, float], out: float, size: tuple[float, ...]) -> Mesh:
        """A flattened ball that faces out of each side of the head."""
        x, y, z = np.array(way) / np.linalg.norm(way)
        angles = np.degrees([-np.arcsin(y), np.arctan2(x, z), 0])
        return ball(12).placed(head + out * np.array([x, y, z]), size, angles).paired()

    body = [
        ball(24, 0.2).placed((0, -0.05, -0.14), (0.9, 1.12, 0.88), (-78, 0, 0)),
        ball(24).placed(head, 0.64),
    ]
    wings = [
        drop.placed((0.86, 0.06 - 0.17 * n, -0.3 + 0.06 * n), (0.15, 0.68 - 0.1 * n, 0.3), angles)
        for n, angles in enumerate([(-72, -10, 8), (-88, -10, 4), (-104, -8, -4)])
    ]
    crest = [feather((0, 1.15, 0.66), (0.07, 0.24, 0.1), (tilt, 0, 0)) for tilt in (-12, 26)]
    cone = lathe([0, 0.2, 0.19, 0.12, 0.035, 0], [0, 0, 0.1, 0.28, 0.43, 0.45], 12)
    beak = cone.placed(head + np.array([0, -0.04, 0.54]), (1.15, 1, 0.9), (96, 0, 0))
    legs = rod(0.045, -1.18, -0.7, 0.02, 6).placed((0.27, 0, 0.08))
    feet = ball(8).placed((0.27, -1.17, 0.17), (0.13, 0.06, 0.2))

    def plume(rise: float, side: float, length: float) -> Mesh:
        blade = feather((0, 0, 0), (0.11, length, 0.24), (0, 0, 0)).placed(degrees=(0, side, 0))
        return blade.placed((0, 0.12, -0.95), 1, (rise - 90, -side / 3, 0))

    felt = 0.94 + 0.03 * noise(6, 0.7, 0.7)
    model = (
        (join(body), paint("felt", 0x2F9BE8, shade=felt)),
        (ball(28).placed((0, -0.2, 0.33), (0.72, 0.7, 0.74)), paint("breast", 0xFFF4DC)),
        (join(wings).paired(), paint("wings", 0x1F5FC4)),
        (join([beak, legs.paired(), feet.paired()]), paint("beak", 0xFFB020, 0.55)),
        (on_head((0.72, 0.22, 0.66), 0.57, (0.2, 0.21, 0.1)), paint("eye whites", 0xFFFFFF)),
        (on_head((0.68, 0.21, 0.7), 0.63, (0.125, 0.135, 0.07)), paint("eyes", 0x14161E, 0.2)),
        (
            join(
                [plume(48, 40, 0.85).paired(), on_head((0.85, -0.27, 0.45), 0.6, (0.14, 0.1, 0.05))]
            ),
            paint("pink feathers", 0xF5418F),
        ),
        (join([plume(24, 25, 1.02).paired(), *crest]), paint("yellow feathers", 0xFFDA33)),
        (plume(0, 40, 0.85).paired(), paint("green feathers", 0x35C97A)),
        (
            hoop(0.17, 0.04, 12).placed((0, loop - 0.2, -0.03), (1, 1, 1), (0, 0, 90)),
            paint("loop", 0xF6EBD7),
        ),
    )
    return tuple((mesh.placed(size=sizes.BIRD_RADIUS * post.height), m) for mesh, m in model)
