"""Make a bare mesh shade well: turn its faces outward, and give it normals if it needs them.

Prints and scans often have no normals, or faces that point either way. What an artist has shaded
is left alone, even a shell that is inside out to draw an outline.
"""

from dataclasses import replace

import numpy as np

from purrform.formats.gltf.bare_mesh import BareMesh, Primitive
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.autorig.welded import Welded
from purrform.rig.joined_mesh import components

_FEWEST_SMOOTH = 4000  # triangles: a mesh with fewer is low-poly, and is shaded flat
_FLAT, _CREASE = np.cos(np.radians([0.5, 35]))  # cosines between neighbouring faces
_INSIDE_OUT = 0.5  # by this share of all its pieces' volume, a whole model is inside out
_MOST_WRONG = 0.02  # the share of a primitive's normals that may point into it


def well_shaded(mesh: BareMesh, surface: Welded) -> BareMesh:
    counts = [len(each.triangles) for each in mesh.primitives]
    has_normals = np.repeat(["NORMAL" in each.attributes for each in mesh.primitives], counts)
    flips = _flips(surface, has_normals)
    facing = np.where(flips[:, None], -surface.normals, surface.normals)
    smooth = _smooth_normals(surface, facing) if _is_smooth(surface, facing) else None
    is_open = (surface.edges.uses[surface.edges.of_sides] % 2).max(1)
    primitives, firsts = [], np.cumsum([0, *counts])
    for number, each in enumerate(mesh.primitives):
        own = slice(*firsts[number : number + 2])
        triangles = np.where(flips[own, None], each.triangles[:, ::-1], each.triangles)
        is_sound = _has_sound_normals(each.attributes.get("NORMAL"), triangles, facing[own])
        normals = each.attributes["NORMAL"] if is_sound else None
        if normals is None and smooth is not None:
            normals = smooth[surface.of_vertices[slice(*mesh.starts[number : number + 2])]]
        # Through a hole one sees the back of the far side, and an open sheet has no outside.
        both = bool(is_open[own].any() and (flips[own].any() or not is_sound))
        turned = replace(each, triangles=triangles, double_sided=both)
        primitives.append(_with_normals(turned, normals, are_own=is_sound))
    return BareMesh(mesh.model, primitives)


def _neighbours(surface: Welded) -> tuple[Ints, Ints]:
    """The two sides, each as 3 * triangle + corner, of every edge that just two triangles have."""
    edges, uses = surface.edges.of_sides.ravel(), surface.edges.uses
    sides = np.flatnonzero(uses[edges] == 2)
    first, second = sides[edges[sides].argsort()].reshape(-1, 2).T
    return first, second


def _flips(surface: Welded, has_normals: Bools) -> Bools:
    """Which triangles face inward."""
    count, (first, second) = len(surface.triangles), _neighbours(surface)
    # Each triangle has a front and a back. Neighbours that run along their edge in the same
    # direction join front to back, so each piece falls into its outside and its inside.
    crossed = surface.triangles.ravel()[first] == surface.triangles.ravel()[second]
    fronts = np.column_stack([first // 3, second // 3 + count * crossed])
    backs = (fronts + count) % (2 * count)
    front, back = components(2 * count, np.vstack([fronts, backs])).reshape(2, -1)
    pieces, flips = np.minimum(front, back), front > back
    areas = np.bincount(pieces, surface.areas).clip(1e-300)
    flips ^= (np.bincount(pieces, surface.areas * flips) > areas / 2)[pieces]

    corners = surface.places[surface.triangles[:, 0]]
    middles = np.column_stack([np.bincount(pieces, x * surface.areas) / areas for x in corners.T])
    cones = np.einsum("tx,tx->t", corners - middles[pieces], surface.normals)
    volumes = np.bincount(pieces, np.where(flips, -cones, cones))
    is_inverted = volumes.sum() < -_INSIDE_OUT * abs(volumes).sum()
    return np.asarray(flips ^ ((volumes < 0)[pieces] & (is_inverted | ~has_normals)))


def _is_smooth(surface: Welded, facing: Floats) -> bool:
    """Whether a mesh is dense, and is not made of blocks."""
    if len(facing) < _FEWEST_SMOOTH:
        return False
    first, second = (sides // 3 for sides in _neighbours(surface))
    products = np.einsum("tx,tx->t", facing[first], facing[second])
    sizes = surface.areas[first] * surface.areas[second]
    return bool(2 * (products < _CREASE * sizes).sum() < (products < _FLAT * sizes).sum())


def _smooth_normals(surface: Welded, facing: Floats) -> Floats:
    sums = [np.bincount(surface.triangles.ravel(), x.repeat(3)) for x in facing.T]
    return np.column_stack(sums)


def _has_sound_normals(normals: Floats | None, triangles: Ints, facing: Floats) -> bool:
    if normals is None or not np.isfinite(normals).all():
        return False
    is_wrong = np.einsum("tx,tx->t", normals[triangles[:, 0]], facing) <= 0
    areas = lengths(facing)
    return bool(areas @ is_wrong <= _MOST_WRONG * areas.sum())


def _with_normals(primitive: Primitive, normals: Floats | None, *, are_own: bool) -> Primitive:
    """With none, viewers shade each triangle flat. Tangents only suit the model's own."""
    stale = () if are_own else ("NORMAL", "TANGENT")
    attributes, *targets = (
        {name: values for name, values in each.items() if name not in stale}
        for each in (primitive.attributes, *primitive.targets)
    )
    if normals is not None:
        sizes = lengths(normals)[:, None]
        attributes["NORMAL"] = np.where(sizes > 0, normals / sizes.clip(1e-300), (0, 1, 0))
    # A morph target must hold something.
    targets = [each or {"POSITION": 0 * attributes["POSITION"]} for each in targets]
    return replace(primitive, attributes=attributes, targets=targets)
