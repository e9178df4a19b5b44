"""Lays the skin out flat, and finds the piece of skin under each texel."""

from dataclasses import dataclass

import numba
import numpy as np
import xatlas  # type: ignore[import-not-found]
from scipy import ndimage

from art.fields import ramp
from art.skeleton import from_head
from purrform.geometry.arrays import Floats, Ints

SIZE = 2048


@dataclass(frozen=True, eq=False)
class Atlas:
    sources: Ints  # for each vertex of the cut mesh, the vertex that it copies
    triangles: Ints
    uvs: Floats
    corners: Ints  # (texels, 3): the uncut vertices round each covered texel
    shares: Floats  # (texels, 3): its barycentric coordinates
    nearest: Ints  # (SIZE, SIZE): the closest covered texel, so that gutters hide the seams

    def spread(self, values: Floats) -> Floats:
        """Per-vertex values, interpolated to the covered texels."""
        return np.asarray(np.einsum("tk,tk...->t...", self.shares, values[self.corners]))


@numba.njit(cache=True)
def _rasterise(corners: Floats) -> tuple[Ints, Floats]:
    owners = np.full((SIZE, SIZE), -1)
    shares = np.zeros((SIZE, SIZE, 3))
    for index in range(len(corners)):
        (ax, ay), (bx, by), (cx, cy) = corners[index]
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if area == 0:
            continue
        for y in range(int(min(ay, by, cy)), min(int(max(ay, by, cy)) + 1, SIZE)):
            for x in range(int(min(ax, bx, cx)), min(int(max(ax, bx, cx)) + 1, SIZE)):
                b = ((x + 0.5 - ax) * (cy - ay) - (cx - ax) * (y + 0.5 - ay)) / area
                c = ((bx - ax) * (y + 0.5 - ay) - (x + 0.5 - ax) * (by - ay)) / area
                if min(b, c, 1 - b - c) >= 0:
                    owners[y, x] = index
                    shares[y, x] = 1 - b - c, b, c
    return owners, shares


def unwrap(points: Floats, triangles: Ints) -> Atlas:
    # Swelling the head gives it more texels, since people look there first.
    face = from_head(np.array([0, 0, 10]))
    distance = np.linalg.norm(points - face, axis=1, keepdims=True)
    swollen = points + (points - face) * 55 / np.maximum(distance, 60) * ramp(distance, 600, 60)
    layout = xatlas.Atlas()
    layout.add_mesh(swollen.astype(np.float32), triangles.astype(np.uint32))
    charting, packing = xatlas.ChartOptions(), xatlas.PackOptions()
    charting.max_cost, charting.normal_deviation_weight = 6.0, 1.0
    packing.resolution, packing.padding = SIZE, 8
    layout.generate(charting, packing)
    sources, cut, uvs = layout[0]
    owners, shares = _rasterise(uvs[cut].astype(float) * SIZE)
    covered = owners >= 0
    numbers = np.cumsum(covered).reshape(covered.shape) - 1
    closest = ndimage.distance_transform_edt(~covered, return_distances=False, return_indices=True)
    corners = sources[cut][owners[covered]]
    return Atlas(sources, cut, uvs, corners, shares[covered], numbers[closest[0], closest[1]])
