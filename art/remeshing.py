"""Turns the left half of a field into even triangles, small where the shape needs them.

The method is Botsch and Kobbelt's: split long edges, collapse short ones, flip towards six
neighbours, relax. Vertices on the plane of symmetry stay on it.
"""

import math

import numpy as np
from scipy import ndimage, sparse
from skimage.measure import marching_cubes

from art.fields import Field, gradient, settle, unit
from purrform.geometry.arrays import Floats, Ints

_LOW, _HIGH = np.array([0.0, -6.3, -470.0]), np.array([84.0, 400.0, 300.0])
_CELL = 1.6
_ROUNDS = 12


def edges_of(triangles: Ints) -> Ints:
    """Every triangle's three directed edges."""
    return np.column_stack([triangles.ravel(), np.roll(triangles, -1, 1).ravel()])


def vertex_normals(points: Floats, triangles: Ints) -> Floats:
    corners = points[triangles]
    ahead, behind = unit(np.roll(corners, -1, 1) - corners), unit(np.roll(corners, 1, 1) - corners)
    angles = np.arccos(np.clip((ahead * behind).sum(2, keepdims=True), -1, 1))
    normals = np.zeros_like(points)
    np.add.at(normals, triangles, unit(np.cross(ahead, behind)) * angles)
    return unit(normals)


def compact(points: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    used, renumbered = np.unique(triangles, return_inverse=True)
    return points[used], renumbered.reshape(-1, 3)


def _contour(field: Field) -> tuple[Floats, Ints]:
    """Marching cubes, sampling finely only near the surface."""
    shape = np.ceil((_HIGH - _LOW) / (4 * _CELL)).astype(int)
    cells = np.indices(tuple(shape)).reshape(3, -1).T
    volume = field(_LOW + (4 * cells + 1.5) * _CELL).reshape(shape)
    volume = ndimage.zoom(volume, 4, order=0, grid_mode=True, mode="nearest")
    near = np.abs(volume) < 6 * _CELL
    volume[near] = field(_LOW + np.argwhere(near) * _CELL)
    points, triangles, _, _ = marching_cubes(volume, 0)  # type: ignore[no-untyped-call]
    return _LOW + points.astype(float) * _CELL, triangles


class _Surface:
    """A triangle mesh open along x = 0, held so that local edits are cheap."""

    def __init__(self, points: Floats, triangles: Ints, sizes: Floats) -> None:
        self.points: list[list[float]] = points.tolist()
        self.sizes: list[float] = sizes.tolist()
        # fans[a][b] = c for each anticlockwise triangle (a, b, c).
        self.fans: list[dict[int, int]] = [{} for _ in self.points]
        for a, b, c in triangles.tolist():
            self._add(a, b, c)

    def _add(self, a: int, b: int, c: int) -> None:
        self.fans[a][b], self.fans[b][c], self.fans[c][a] = c, a, b

    def _remove(self, a: int, b: int, c: int) -> None:
        del self.fans[a][b], self.fans[b][c], self.fans[c][a]

    def _ring(self, a: int) -> set[int]:
        return {*self.fans[a], *self.fans[a].values()}

    def _on_seam(self, a: int) -> bool:
        return self.points[a][0] == 0

    def _stretch(self, a: int, b: int) -> float:
        return 2 * math.dist(self.points[a], self.points[b]) / (self.sizes[a] + self.sizes[b])

    def _edges(self) -> list[tuple[int, int]]:
        fans = self.fans
        return [(a, b) for a, fan in enumerate(fans) for b in fan if a < b or a not in fans[b]]

    def _normal(self, a: int, b: int, c: int) -> tuple[float, float, float]:
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = self.points[a], self.points[b], self.points[c]
        ux, uy, uz, vx, vy, vz = bx - ax, by - ay, bz - az, cx - ax, cy - ay, cz - az
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        length = math.hypot(x, y, z) + 1e-12
        return x / length, y / length, z / length

    def _folds(self, first: tuple[int, int, int], second: tuple[int, int, int]) -> bool:
        return math.dist(self._normal(*first), self._normal(*second)) > 0.9

    def split(self) -> None:
        for a, b in self._edges():
            if self._stretch(a, b) > 4 / 3:
                middle = len(self.points)
                ends = zip(self.points[a], self.points[b], strict=True)
                self.points.append([(u + v) / 2 for u, v in ends])
                self.sizes.append((self.sizes[a] + self.sizes[b]) / 2)
                self.fans.append({})
                for u, v in ((a, b), (b, a)):
                    if (w := self.fans[u].get(v)) is not None:
                        self._remove(u, v, w)
                        self._add(u, middle, w)
                        self._add(middle, v, w)

    def collapse(self) -> None:
        touched: set[int] = set()
        for stretch, a, b in sorted((self._stretch(a, b), a, b) for a, b in self._edges()):
            untouched = a not in touched and b not in touched
            if stretch < 0.8 and untouched and (self._merge(a, b) or self._merge(b, a)):
                touched |= {a, b}

    def _merge(self, a: int, b: int) -> bool:
        """Slide `a` into `b`, unless that would pinch, fold or overstretch the surface."""
        wings = {self.fans[a].get(b), self.fans[b].get(a)} - {None}
        ring = self._ring(a)
        if (self._on_seam(a) and len(wings) != 1) or ring & self._ring(b) != wings:
            return False
        if self._on_seam(b) and not self._on_seam(a) and sum(map(self._on_seam, ring - wings)) > 1:
            return False
        kept = [(u, v) for u, v in self.fans[a].items() if b not in (u, v)]
        if any(self._stretch(b, u) > 1.4 for u in ring) or not kept:
            return False
        if any(self._folds((a, u, v), (b, u, v)) for u, v in kept):
            return False
        for u, v in list(self.fans[a].items()):
            self._remove(a, u, v)
        for u, v in kept:
            self._add(b, u, v)
        return True

    def flip(self) -> None:
        for a, b in self._edges():
            c, d = self.fans[a].get(b), self.fans[b].get(a)
            if c is None or d is None or d in self._ring(c):
                continue
            count = [len(self.fans[v]) * (2 if self._on_seam(v) else 1) for v in (a, b, c, d)]
            if count[0] + count[1] - count[2] - count[3] <= 2:
                continue
            if not (self._on_seam(c) and self._on_seam(d)) and not self._folds(
                (a, d, c), (b, c, d)
            ):
                self._remove(a, b, c)
                self._remove(b, a, d)
                self._add(a, d, c)
                self._add(b, c, d)

    def arrays(self) -> tuple[Floats, Ints]:
        fans = enumerate(self.fans)
        triangles = [(a, b, c) for a, fan in fans for b, c in fan.items() if a < min(b, c)]
        return compact(np.array(self.points), np.array(triangles))


def _relax(field: Field, points: Floats, triangles: Ints, sizes: Floats) -> Floats:
    seam = points[:, 0] == 0
    owners = triangles.ravel(), np.repeat(np.arange(len(triangles)), 3)
    gather = sparse.csr_array((np.ones(triangles.size), owners))
    for _ in range(3):
        a, b, c = points[triangles.T]
        pull = np.linalg.norm(np.cross(b - a, c - a), axis=1) / sizes[triangles].mean(1) ** 2 + 1e-9
        step = gather @ ((a + b + c) / 3 * pull[:, None]) / (gather @ pull)[:, None] - points
        step[seam, 0] = 0
        normals = unit(gradient(field, points))
        step -= normals * (step * normals).sum(1, keepdims=True)
        # On a thin rim the centroid lies deep inside, and a full step would wear the rim away.
        flat = np.linalg.norm(gather @ unit(np.cross(b - a, c - a)), axis=1) / gather.sum(1)
        points = points + step * flat[:, None] ** 4
        points = settle(field, points, 1)
        points[:, 0] = np.where(seam, 0, np.maximum(points[:, 0], 0.1))
    return points


def _sizes(field: Field, largest: Field, points: Floats, triangles: Ints) -> Floats:
    """Edge lengths that follow curvature and change gradually."""
    a, b = edges_of(triangles).T
    normals = unit(gradient(field, points, 0.6))
    lengths = np.linalg.norm(points[a] - points[b], axis=1)
    curvature = np.full(len(points), 1e-6)
    np.maximum.at(curvature, a, np.linalg.norm(normals[a] - normals[b], axis=1) / (lengths + 0.1))
    limit = largest(points)
    sizes: Floats = np.clip(np.sqrt(2.0 / curvature), 0.4 * limit, limit)
    for _ in range(6):
        np.minimum.at(sizes, a, sizes[b] + 0.35 * lengths)
    return sizes


def mesh_left_half(field: Field, largest: Field) -> tuple[Floats, Ints]:
    """Points and triangles for a symmetric field, with edges no longer than about `largest`."""
    points, triangles = _contour(field)
    for _ in range(_ROUNDS):
        surface = _Surface(points, triangles, _sizes(field, largest, points, triangles))
        surface.split()
        surface.collapse()
        surface.flip()
        points, triangles = surface.arrays()
        points = _relax(field, points, triangles, _sizes(field, largest, points, triangles))
    return points, triangles
