"""Find the plinth or the floor that a mesh stands on, and take it away."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components

from purrform.formats.gltf.bare_mesh import BareMesh, Primitive
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.rig.autorig.voxels import voxelise

_VOXELS = 112  # along the longest side
_FLAT = 0.02  # share of the mesh's size, within which a floor is flat
_FLOOR = 1.5  # a floor is at least this many times as long or as wide as what stands on it
_HIGHEST = 0.35  # share of the whole height that a plinth may have
_WIDER, _BODY, _PAWS = 3.0, 2.0, 2.2  # areas of the plinth, the body and the paws, over the legs'


def plinth_cuts(mesh: BareMesh) -> Floats:
    """The planes that part an animal from what it stands on, as rows of up (3) and a height.

    Only a plinth that is level in the file's own axes is found.
    """
    cuts = []
    while cut := _floor(mesh.points, mesh.triangles) or _plinth(mesh.points, mesh.triangles):
        cuts.append([*cut[0], _flat_top(mesh.points[mesh.triangles], *cut)])
        mesh = above_cuts(mesh, np.array(cuts[-1:]))
    return np.reshape(cuts, (-1, 4))


def above_cuts(mesh: BareMesh, cuts: Floats) -> BareMesh:
    """The animal alone, with its soles closed."""
    for cut in cuts:
        kept = (_above(each, cut[:3], float(cut[3])) for each in mesh.primitives)
        mesh = BareMesh(mesh.model, [each for each in kept if each is not None])
    return mesh


def _floor(points: Floats, triangles: Ints) -> tuple[Floats, float] | None:
    """Up, and the height of a flat sheet that is too wide to share a grid with the animal."""
    extent = np.ptp(points, axis=0)
    for axis, way in product(range(3), (1, -1)):
        heights = way * points[:, axis]
        tops = heights[triangles].max(1)
        flat = tops <= heights.min() + _FLAT * extent[axis]
        if flat.any() and not flat.all():
            rest = np.ptp(points[np.unique(triangles[~flat])], axis=0)
            spread = np.delete(extent / rest.clip(1e-30), axis)
            if spread.max() > _FLOOR and spread.min() > 1:
                return way * np.eye(3)[axis], float(tops[flat].max())
    return None


def _plinth(points: Floats, triangles: Ints) -> tuple[Floats, float] | None:
    """Up, and the height of the top of one wide solid from which several legs rise to a body."""
    voxels = voxelise(points, triangles, np.ptp(points, axis=0).max() / _VOXELS)
    for axis, way in product(range(3), (1, -1)):
        slices = np.moveaxis(voxels.solid, axis, 0)[::way]
        if (top := _top(slices)) is not None:
            centre = voxels.origin[axis] + voxels.pitch * np.arange(len(slices))[::way][top]
            return way * np.eye(3)[axis], float(way * centre - voxels.pitch / 2)
    return None


def _top(slices: Bools) -> int | None:
    """The first slice that is clear of a plinth."""
    areas = slices.sum((1, 2))
    low = areas[: len(areas) * 3 // 5]
    narrowest = np.minimum.accumulate(low[::-1])[::-1]  # at or above each slice
    base = int((low / narrowest.clip(1))[: round(_HIGHEST * len(areas))].argmax())
    waist = base + int(low[base:].argmin())
    least = areas[waist]
    if not (least and areas[base] > _WIDER * least):
        return None

    def pieces(level: int) -> Ints:
        return np.bincount(ndimage.label(slices[level], np.ones((3, 3)))[0].ravel())[1:]

    legs = len(pieces(waist))
    if legs < 3 or pieces(base).max() < 0.9 * areas[base]:
        return None
    if pieces(waist + int(areas[waist:].argmax())).max() < _BODY * least:
        return None  # the legs end in four paws, so the animal is upside down
    clear = (k for k in range(base, waist + 1) if areas[k] <= _PAWS * least)
    return next((k for k in clear if min(4, legs) <= len(pieces(k)) <= max(4, legs)), None)


def _flat_top(corners: Floats, up: Floats, level: float) -> float:
    """The exact height of a plinth's top, if that is flat, so that the soles on it are kept."""
    heights, size = corners @ up, np.ptp(corners.reshape(-1, 3), axis=0).max()
    tops = heights.max(1)
    near = np.flatnonzero((tops <= level) & (tops > level - 3 * size / _VOXELS))
    a, b, c = corners[near].swapaxes(0, 1)
    areas, steps = np.abs(np.cross(b - a, c - a) @ up), np.rint(tops[near] / (1e-4 * size))
    levels, kinds = np.unique(steps, return_inverse=True)
    totals = np.bincount(kinds, areas, len(levels))
    wide = np.flatnonzero(totals > 0.3 * areas.sum())
    if not len(wide) or totals[wide[-1] + 1 :].sum() > 0.1 * areas.sum():
        return level
    return float(tops[near][kinds == wide[-1]].max())


def _above(primitive: Primitive, up: Floats, level: float) -> Primitive | None:
    """What rises above a level. Its lower corners are lifted to that, and the holes are capped."""
    depths = level - primitive.points @ up
    triangles = primitive.triangles[(depths[primitive.triangles] < 0).any(1)]
    if not len(triangles):
        return None
    positions = primitive.attributes["POSITION"] + depths.clip(0)[:, None] * up
    edges = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=-1).reshape(-1, 2)
    rim = edges[(depths[edges] >= 0).all(1)]
    if len(rim):
        # Each hole gets a fan from one of its own corners, so that no vertex is added.
        ends = np.unique(positions[rim.ravel()], axis=0, return_inverse=True)[1].reshape(-1, 2)
        links = sparse.coo_array((np.ones(len(rim)), ends.T), (ends.max() + 1,) * 2)
        holes = connected_components(links, directed=False)[1][ends[:, 0]]
        hubs = rim[np.unique(holes, return_index=True)[1], 0][holes]
        fans = np.column_stack([rim[:, ::-1], hubs])
        triangles = np.vstack([triangles, fans[(rim != hubs[:, None]).all(1)]])
    attributes = primitive.attributes | {"POSITION": positions}
    return replace(primitive, attributes=attributes, triangles=triangles).compacted()
