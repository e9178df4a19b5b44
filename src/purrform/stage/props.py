"""What the post and the bird look like, for pictures and GLBs alike. Metres."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from scipy import ndimage
from scipy.spatial.transform import Rotation

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths, unit
from purrform.rig.model import Material
from purrform.stage import stage as sizes
from purrform.stage.stage import Post, Stage

TARGETS = ("bow_x", "bow_y", "bow_z", "shorten")  # the string's morph targets
_TEXELS = 128  # along each side of a texture
_PITCH, _ROPE_TOP = 0.024, 0.94  # of the rope round the post, in heights of the post
_RADIUS = 0.0026  # of the string, likewise
_ROWS = 17  # of vertices along the string
_GIVE = 0.004  # fraction of the string by which a fast swing seems slack between steps


@dataclass(frozen=True, eq=False)
class Mesh:
    positions: Floats  # (vertices, 3)
    normals: Floats
    uvs: Floats  # (vertices, 2)
    triangles: Ints  # anticlockwise seen from outside

    def placed(
        self, at: ArrayLike = 0.0, size: ArrayLike = 1.0, degrees: ArrayLike = (0, 0, 0)
    ) -> "Mesh":
        """Scaled, turned about X, then Y, then Z, and moved."""
        turn = Rotation.from_euler("xyz", np.asarray(degrees, float), degrees=True).as_matrix()
        scale = np.asarray(size, float)
        positions = (self.positions * scale) @ turn.T + np.asarray(at, float)
        return replace(self, positions=positions, normals=unit((self.normals / scale) @ turn.T))

    def paired(self) -> "Mesh":
        """With its mirror image across x = 0."""
        flip = np.array([-1.0, 1.0, 1.0])
        twin = Mesh(self.positions * flip, self.normals * flip, self.uvs, self.triangles[:, ::-1])
        return join([self, twin])


Model = tuple[tuple[Mesh, Material], ...]


def join(meshes: Iterable[Mesh]) -> Mesh:
    parts = list(meshes)
    starts = np.cumsum([0] + [len(part.positions) for part in parts[:-1]])
    return Mesh(
        np.concatenate([part.positions for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.uvs for part in parts]),
        np.concatenate([p.triangles + start for p, start in zip(parts, starts, strict=True)]),
    )


def _sheet(points: Floats, uvs: Floats) -> Mesh:
    """A surface through a grid (rows, columns, 3) whose last column meets its first.

    Seen from outside, columns run to the right and rows upwards.
    """
    rows, columns, _ = points.shape
    closed = points[:, :-1]
    across = np.roll(closed, -1, axis=1) - np.roll(closed, 1, axis=1)
    across = np.concatenate([across, across[:, :1]], axis=1)
    for row, beside in (0, 1), (-1, -2):  # a row that is a single point has no direction of its own
        across[row] += 1e-3 * across[beside]
    normals = unit(np.cross(unit(across), np.gradient(points, axis=0)))
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    return Mesh(points.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2), triangles)


def lathe(radii: ArrayLike, heights: ArrayLike, sides: int = 20) -> Mesh:
    """An outline, from the bottom up, turned about +Y. The texture wraps once each way."""
    radius, height = (values[:, None] for values in np.broadcast_arrays(radii, heights))
    u, v = np.meshgrid(np.linspace(0, 1, sides + 1), np.linspace(0, 1, len(radius)))
    x, z = radius * np.sin(2 * np.pi * u), radius * np.cos(2 * np.pi * u)
    return _sheet(np.stack([x, height + 0 * u, z], axis=-1), np.stack([u, v], axis=-1))


def ball(sides: int = 16, taper: float = 0.0) -> Mesh:
    """A unit sphere. With `taper` it is a drop, narrower towards +Y."""
    angles = np.linspace(0, np.pi, sides * 3 // 4 + 1)
    return lathe(np.sin(angles) * (1 + taper * np.cos(angles)), -np.cos(angles), sides)


def _rod(radius: float, low: float, high: float, bevel: float, sides: int = 20) -> Mesh:
    """A closed cylinder along +Y with rounded edges."""
    angles = np.linspace(0, np.pi / 2, 5)
    radii = np.r_[0, 0.97 * (radius - bevel), radius - bevel + bevel * np.sin(angles)]
    rises = np.r_[0, 0, bevel - bevel * np.cos(angles)]
    return lathe(np.r_[radii, radii[::-1]], np.r_[low + rises, high - rises[::-1]], sides)


def _hoop(radius: float, thickness: float, sides: int = 20) -> Mesh:
    """A ring round +Y."""
    angles = np.linspace(-np.pi, np.pi, 9)
    return lathe(radius + thickness * np.cos(angles), thickness * np.sin(angles), sides)


def noise(seed: int, down: float, across: float) -> Floats:
    """A tile of unit variance, blurred by so many texels each way."""
    white = np.random.default_rng(seed).normal(size=(_TEXELS, _TEXELS))
    field = ndimage.gaussian_filter(white, (down, across), mode="wrap")
    return np.asarray(field / field.std())


def paint(name: str, srgb: int, roughness: float = 0.95, shade: Floats | None = None) -> Material:
    """A material of the colour 0xRRGGBB, darkened where a tile of `shade` is under 1."""
    red, green, blue = (((srgb >> shift & 255) / 255) ** 2.2 for shift in (16, 8, 0))
    texture = None
    if shade is not None:
        file = io.BytesIO()
        Image.fromarray((255 * shade.clip(0, 1)).astype("u1")).convert("RGB").save(file, "PNG")
        texture = file.getvalue()
    return Material(name, (red, green, blue, 1.0), texture, roughness)


def post_model(post: Post) -> Model:
    """With its foot at the origin and its arm along +Z."""
    arm, trunk, top = post.arm / post.height, sizes.TRUNK_RADIUS, sizes.TRUNK_HEIGHT
    base = _rod(sizes.BASE_RADIUS, 0.0, sizes.BASE_HEIGHT, 0.022, 40)
    base = replace(base, uvs=4.5 * (base.positions[:, ::2] * (1 + 4 * base.positions[:, 1:2])))
    wood = join(
        [
            _rod(1.12 * trunk, _ROPE_TOP - 0.004, top - 0.022, 0.012, 24),
            ball(20).placed((0, top - 0.024, 0), (0.8 * trunk, 0.024, 0.8 * trunk)),
            _rod(sizes.ARM_RADIUS, -1.45 * trunk, arm, 0.006, 12).placed((0, 1, 0), 1, (90, 0, 0)),
        ]
    )
    bead = ball().placed((0, 1, arm), 1.6 * sizes.ARM_RADIUS)
    collar = _hoop(1.03 * trunk, 0.014, 28).placed((0, sizes.BASE_HEIGHT + 0.004, 0))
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
    mesh = _sheet(points, np.stack([3 * around, rows / 4], axis=-1))
    mesh.positions[:, 1] += _PITCH * around.ravel()
    return mesh


def _strands() -> Floats:
    """Four turns of twisted rope, with a dark groove between each two."""
    down, along = np.mgrid[:_TEXELS, :_TEXELS] / _TEXELS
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
    legs = _rod(0.045, -1.18, -0.7, 0.02, 6).placed((0.27, 0, 0.08))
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
            _hoop(0.17, 0.04, 12).placed((0, loop - 0.2, -0.03), (1, 1, 1), (0, 0, 90)),
            paint("loop", 0xF6EBD7),
        ),
    )
    return tuple((mesh.placed(size=sizes.BIRD_RADIUS * post.height), m) for mesh, m in model)


def cord_model(post: Post) -> tuple[Mesh, Material, Floats]:
    """The taut string, its material, and each target's move of each vertex, (4, vertices, 3).

    It hangs down -Y from the arm's tip, and is turned to point at the bird and bent by its morph
    targets. So a GLB animates it with one node, and pictures show the very same shape.
    """
    length = _length(post)
    mesh = lathe(_RADIUS * post.height, np.linspace(-length, 0, _ROWS), 6)
    along = -mesh.positions[:, 1] / length
    moves = np.zeros((len(TARGETS), len(along), 3))
    moves[range(3), :, range(3)] = length * 4 * along * (1 - along)
    moves[3, :, 1] = length * along
    return mesh, paint("string", 0xB5473F), moves


def cord_pose(
    post: Post, stage: Stage, positions: Floats, rotations: Floats
) -> tuple[Floats, Floats]:
    """For poses of the bird: the string's rotations (n, 4) and its targets' weights (n, 4)."""
    tip, length = post.tip(stage), _length(post)
    up = np.array([0.0, 1.0, 0.0])
    chords = positions + quaternions.rotate(rotations, sizes.LOOP * post.height * up) - tip
    spans = lengths(chords)
    ways = chords / np.maximum(spans, 1e-12)[:, None]
    turns = np.column_stack([-ways[:, 2], 0 * spans, ways[:, 0], 1 - ways[:, 1]])
    turns[lengths(turns) < 1e-6] = 1, 0, 0, 0  # straight up
    turns /= lengths(turns)[:, None]

    # It sags straight down, but bows aside as it nears the vertical, to stay clear of the bird.
    aside = 0.8 * post.ahead[::-1] * (1, 0, -1) - 0.6 * post.ahead
    sags = 2.5 * ways[:, 1:2] ** 4 * aside - up
    sags /= lengths(sags)[:, None]
    slack = np.maximum((1 - _GIVE) * length - spans, 0.0)
    bows = sags * _depths(chords, sags, slack)[:, None]
    local = quaternions.rotate(quaternions.inverse(turns), bows)
    return turns, np.column_stack([local / length, 1 - spans / length])


def _length(post: Post) -> float:
    return post.string - sizes.LOOP * post.height


def _depths(chords: Floats, sags: Floats, slack: Floats) -> Floats:
    """How far each parabola must bow to be longer than its chord by the slack, by bisection."""
    loose, depths = np.flatnonzero(slack), np.zeros(len(slack))
    if not len(loose):
        return depths
    wanted = lengths(chords[loose]) + slack[loose]
    slopes = 4 * np.linspace(-1, 1, 2 * _ROWS - 1)[1::2, None] * sags[loose, None]
    low, high = np.zeros(len(loose)), wanted / 2
    for _ in range(16):
        middle = (low + high) / 2
        short = lengths(chords[loose, None] + middle[:, None, None] * slopes).mean(axis=1) < wanted
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    depths[loose] = low
    return depths
