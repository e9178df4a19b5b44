"""Simple meshes and tiling textures, from which the props are put together."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from scipy import ndimage
from scipy.spatial.transform import Rotation

from purrform.geometry.arrays import Floats, Ints
from purrform.rig.model import Material

TEXELS = 128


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
        return replace(self, positions=positions, normals=_unit((self.normals / scale) @ turn.T))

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


def sheet(points: Floats, uvs: Floats) -> Mesh:
    """A surface through a grid (rows, columns, 3) whose last column meets its first.

    Seen from outside, columns run to the right and rows upwards.
    """
    rows, columns, _ = points.shape
    closed = points[:, :-1]
    across = np.roll(closed, -1, axis=1) - np.roll(closed, 1, axis=1)
    across = np.concatenate([across, across[:, :1]], axis=1)
    for row, beside in (0, 1), (-1, -2):  # a row that is a single point has no direction of its own
        across[row] += 1e-3 * across[beside]
    normals = _unit(np.cross(_unit(across), np.gradient(points, axis=0)))
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    return Mesh(points.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2), triangles)


def lathe(radii: ArrayLike, heights: ArrayLike, sides: int = 20) -> Mesh:
    """An outline, from the bottom up, turned about +Y. The texture wraps once each way."""
    radius, height = (values[:, None] for values in np.broadcast_arrays(radii, heights))
    u, v = np.meshgrid(np.linspace(0, 1, sides + 1), np.linspace(0, 1, len(radius)))
    x, z = radius * np.sin(2 * np.pi * u), radius * np.cos(2 * np.pi * u)
    return sheet(np.stack([x, height + 0 * u, z], axis=-1), np.stack([u, v], axis=-1))


def ball(sides: int = 16, taper: float = 0.0) -> Mesh:
    """A unit sphere. With `taper` it is a drop, narrower towards +Y."""
    angles = np.linspace(0, np.pi, sides * 3 // 4 + 1)
    return lathe(np.sin(angles) * (1 + taper * np.cos(angles)), -np.cos(angles), sides)


def rod(radius: float, low: float, high: float, bevel: float, sides: int = 20) -> Mesh:
    """A closed cylinder along +Y with rounded edges."""
    angles = np.linspace(0, np.pi / 2, 5)
    radii = np.r_[0, 0.97 * (radius - bevel), radius - bevel + bevel * np.sin(angles)]
    rises = np.r_[0, 0, bevel - bevel * np.cos(angles)]
    return lathe(np.r_[radii, radii[::-1]], np.r_[low + rises, high - rises[::-1]], sides)


def hoop(radius: float, thickness: float, sides: int = 20) -> Mesh:
    """A ring round +Y."""
    angles = np.linspace(-np.pi, np.pi, 9)
    return lathe(radius + thickness * np.cos(angles), thickness * np.sin(angles), sides)


def noise(seed: int, down: float, across: float) -> Floats:
    """A tile of unit variance, blurred by so many texels each way."""
    white = np.random.default_rng(seed).normal(size=(TEXELS, TEXELS))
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


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
